/* The PMU of a Neoverse N2 r0p0: which counters hold an event, and what it counts. */
#include "sim/kernel/hardware.h"

#define CPU_CYCLES 0x11

static const struct generic generics[] = {
    {HARDWARE(CPU_CYCLES), CPU_CYCLES, ANY_DESIGN},
    {HARDWARE(INSTRUCTIONS), 0x08, ANY_DESIGN},
    {HARDWARE(CACHE_REFERENCES), 0x04, ANY_DESIGN},
    {HARDWARE(CACHE_MISSES), 0x03, ANY_DESIGN},
    {HARDWARE(BRANCH_INSTRUCTIONS), 0x21, ANY_DESIGN},
    {HARDWARE(BRANCH_MISSES), 0x10, ANY_DESIGN},
    {HARDWARE(BUS_CYCLES), 0x1d, ANY_DESIGN},
    {HARDWARE(STALLED_CYCLES_FRONTEND), 0x23, ANY_DESIGN},
    {HARDWARE(STALLED_CYCLES_BACKEND), 0x24, ANY_DESIGN},
    {CACHE(L1D, READ, ACCESS), 0x04, ANY_DESIGN},
    {CACHE(L1D, READ, MISS), 0x03, ANY_DESIGN},
    {CACHE(L1I, READ, ACCESS), 0x14, ANY_DESIGN},
    {CACHE(L1I, READ, MISS), 0x01, ANY_DESIGN},
    {CACHE(LL, READ, ACCESS), 0x36, ANY_DESIGN},
    {CACHE(LL, READ, MISS), 0x37, ANY_DESIGN},
    {CACHE(DTLB, READ, ACCESS), 0x25, ANY_DESIGN},
    {CACHE(DTLB, READ, MISS), 0x05, ANY_DESIGN},
    {CACHE(ITLB, READ, ACCESS), 0x26, ANY_DESIGN},
    {CACHE(ITLB, READ, MISS), 0x02, ANY_DESIGN},
    {CACHE(BPU, READ, ACCESS), 0x12, ANY_DESIGN},
    {CACHE(BPU, READ, MISS), 0x10, ANY_DESIGN},
    {0},
};

#define EVENT(name, code)                                                                          \
    {                                                                                              \
        "events/" #name, "event=" #code, ANY_DESIGN                                                \
    }

static const struct attribute attributes[] = {
    {"format/event", "config:0-15", ANY_DESIGN},
    {"format/long", "config1:0", ANY_DESIGN},
    {"format/rdpmc", "config1:1", ANY_DESIGN},
    {"caps/slots", "0x00000005", ANY_DESIGN},
    EVENT(l1i_cache_refill, 0x0001),
    EVENT(l1i_tlb_refill, 0x0002),
    EVENT(l1d_cache_refill, 0x0003),
    EVENT(l1d_cache, 0x0004),
    EVENT(l1d_tlb_refill, 0x0005),
    EVENT(inst_retired, 0x0008),
    EVENT(br_mis_pred, 0x0010),
    EVENT(cpu_cycles, 0x0011),
    EVENT(br_pred, 0x0012),
    EVENT(mem_access, 0x0013),
    EVENT(l1i_cache, 0x0014),
    EVENT(l2d_cache, 0x0016),
    EVENT(l2d_cache_refill, 0x0017),
    EVENT(inst_spec, 0x001b),
    EVENT(bus_cycles, 0x001d),
    EVENT(br_retired, 0x0021),
    EVENT(br_mis_pred_retired, 0x0022),
    EVENT(stall_frontend, 0x0023),
    EVENT(stall_backend, 0x0024),
    EVENT(l1d_tlb, 0x0025),
    EVENT(l1i_tlb, 0x0026),
    EVENT(dtlb_walk, 0x0034),
    EVENT(itlb_walk, 0x0035),
    EVENT(ll_cache_rd, 0x0036),
    EVENT(ll_cache_miss_rd, 0x0037),
    EVENT(op_retired, 0x003a),
    EVENT(op_spec, 0x003b),
    EVENT(stall_slot_backend, 0x003d),
    EVENT(stall_slot_frontend, 0x003e),
    EVENT(stall_slot, 0x003f),
    EVENT(cnt_cycles, 0x4004),
    EVENT(stall_backend_mem, 0x4005),
    {0},
};

static struct constraint constrain(const struct core *core, uint64_t code)
{
    uint64_t general = BIT(core->general) - 1;

    return (struct constraint){code == CPU_CYCLES ? FIXED_COUNTER(1) | general : general, false};
}

static double count_memory(uint64_t code, const struct sim_work *work)
{
    const struct sim_traffic *load = &work->load, *store = &work->store;
    struct sim_traffic all = sim_all_traffic(work);

    switch (code) {
    case 0x04:
    case 0x13:
    case 0x25: return load->accesses + store->accesses;
    case 0x03: return load->l1_misses + store->l1_misses;
    case 0x40: return load->accesses;
    case 0x41: return store->accesses;
    case 0x42: return load->l1_misses;
    case 0x43: return store->l1_misses;
    case 0x14:
    case 0x26: return work->code.accesses;
    case 0x01: return work->code.l1_misses;
    case 0x16: return all.l1_misses;
    case 0x17: return all.l2_misses;
    case 0x36: return load->l2_misses;
    case 0x37: return load->l3_misses;
    case 0x05: return work->load_tlb.misses + work->store_tlb.misses;
    case 0x34: return work->load_tlb.walks + work->store_tlb.walks;
    case 0x02: return work->code_tlb.misses;
    case 0x35: return work->code_tlb.walks;
    default: return 0;
    }
}

static double count(const struct core *core, uint64_t code, const struct sim_work *work)
{
    const double speculation = 1.1; /* executed for each one that retires */
    double mispredicts = speculation * work->mispredicts.all;
    double refill = core->width * mispredicts; /* the slots of one cycle after each */
    double erratum = work->cycles;
    double frontend = work->frontend + refill + erratum, backend = work->backend + 3 * refill;
    double memory_stalls = sim_load_stalls(work) + work->stalls.store;

    switch (code) {
    case CPU_CYCLES:
    case 0x1d: return work->cycles;
    case 0x4004: return work->reference_cycles;
    case 0x08: return work->instructions;
    case 0x1b: return speculation * work->instructions;
    case 0x3a: return work->retiring;
    case 0x3b: return work->retiring + work->bad_spec - 4 * refill;
    case 0x3d: return backend;
    case 0x3e: return frontend;
    case 0x3f: return frontend + backend;
    case 0x23: return work->stalls.frontend;
    case 0x24: return memory_stalls + work->stalls.core;
    case 0x4005: return sim_load_stalls(work);
    case 0x21: return work->branches.all;
    case 0x22: return work->mispredicts.all;
    case 0x12: return speculation * work->branches.all;
    case 0x10: return mispredicts;
    case 0x78: return work->branches.all - work->branches.returns - work->branches.indirect;
    case 0x79: return work->branches.returns;
    case 0x7a: return work->branches.indirect;
    case 0x70: return work->load.accesses;
    case 0x71: return work->store.accesses;
    case 0x75: return sim_fp_instructions(work, SIM_SCALAR);
    case 0x74: return (1 - SIM_SVE_SHARE) * sim_fp_instructions(work, SIM_128_BIT);
    case 0x8006: return SIM_SVE_SHARE * sim_fp_instructions(work, SIM_128_BIT);
    case 0x80c0: return SIM_SVE_SHARE * sim_all_flops(work); /* its vectors have 128 bits */
    case 0x80c1: return (1 - SIM_SVE_SHARE) * sim_all_flops(work);
    default: return count_memory(code, work);
    }
}

const struct vendor sim_arm = {NULL, 0xffff, CPU_CYCLES, generics, attributes, constrain, count};
