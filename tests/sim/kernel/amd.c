/* AMD's core PMU: which counters hold an event, and what it counts. */
#include "sim/kernel/hardware.h"

#define UMASK_BITS UINT64_C(0xff00)
#define FLOP_EVENT 0x03

static const struct generic generics[] = {
    {HARDWARE(CPU_CYCLES), 0x76, ANY_DESIGN},
    {HARDWARE(INSTRUCTIONS), 0xc0, ANY_DESIGN},
    {HARDWARE(CACHE_REFERENCES), 0xff60, ANY_DESIGN},
    {HARDWARE(CACHE_MISSES), 0x964, ANY_DESIGN},
    {HARDWARE(BRANCH_INSTRUCTIONS), 0xc2, ANY_DESIGN},
    {HARDWARE(BRANCH_MISSES), 0xc3, ANY_DESIGN},
    {HARDWARE(STALLED_CYCLES_FRONTEND), 0x287, ZEN1},
    {HARDWARE(STALLED_CYCLES_FRONTEND), 0xa9, ZEN3 | ZEN4},
    {HARDWARE(STALLED_CYCLES_BACKEND), 0x187, ZEN1},
    {CACHE(L1D, READ, ACCESS), 0x40, ANY_DESIGN},
    {CACHE(L1D, READ, MISS), 0xc860, ANY_DESIGN},
    {CACHE(L1I, READ, ACCESS), 0x80, ANY_DESIGN},
    {CACHE(L1I, READ, MISS), 0x81, ANY_DESIGN},
    {CACHE(DTLB, READ, ACCESS), 0xff45, ANY_DESIGN},
    {CACHE(DTLB, READ, MISS), 0xf045, ANY_DESIGN},
    {CACHE(ITLB, READ, ACCESS), 0x84, ANY_DESIGN},
    {CACHE(ITLB, READ, MISS), 0xff85, ANY_DESIGN},
    {CACHE(BPU, READ, ACCESS), 0xc2, ANY_DESIGN},
    {CACHE(BPU, READ, MISS), 0xc3, ANY_DESIGN},
    {0},
};

static const struct attribute attributes[] = {
    {"format/event", "config:0-7,32-35", ANY_DESIGN},
    {"format/umask", "config:8-15", ANY_DESIGN},
    {"format/edge", "config:18", ANY_DESIGN},
    {"format/inv", "config:23", ANY_DESIGN},
    {"format/cmask", "config:24-31", ANY_DESIGN},
    {"caps/max_precise", "0", ANY_DESIGN},
    {"events/cpu-cycles", "event=0x76", ANY_DESIGN},
    {"events/instructions", "event=0xc0", ANY_DESIGN},
    {"events/cache-references", "event=0x60,umask=0xff", ANY_DESIGN},
    {"events/cache-misses", "event=0x64,umask=0x09", ANY_DESIGN},
    {"events/branch-instructions", "event=0xc2", ANY_DESIGN},
    {"events/branch-misses", "event=0xc3", ANY_DESIGN},
    {"events/stalled-cycles-frontend", "event=0x87,umask=0x02", ZEN1},
    {"events/stalled-cycles-frontend", "event=0xa9", ZEN3 | ZEN4},
    {"events/stalled-cycles-backend", "event=0x87,umask=0x01", ZEN1},
    {0},
};

static struct constraint constrain(const struct core *core, uint64_t code)
{
    if ((code & 0xf000000ff) == FLOP_EVENT)
        return (struct constraint){BIT(0) | BIT(2) | BIT(4), true};
    return (struct constraint){BIT(core->general) - 1, false};
}

/* Of all operations: additions, multiplications, divisions and fused multiply-adds. */
static double flop_share(uint64_t umask)
{
    return if_bit(umask, 1, 0.27) + if_bit(umask, 2, 0.21) + if_bit(umask, 4, 0.02) +
           if_bit(umask, 8, 0.5);
}

static double count_flops(const struct core *core, uint64_t umask, const struct sim_work *work)
{
    if (core->design != ZEN1)
        return flop_share(umask) * sim_all_flops(work);
    return flop_share(umask) * sim_flops(work, SIM_SINGLE) +
           flop_share(umask >> 4) * sim_flops(work, SIM_DOUBLE);
}

static double count_fp_by_width(uint64_t umask, const struct sim_work *work)
{
    double count = 0;

    for (enum sim_width width = SIM_SCALAR; width < SIM_WIDTHS; width++)
        count += if_bit(umask, BIT(2 + width), sim_fp_instructions(work, width));
    return count;
}

/* The unit mask is two selectors: of scalar operations, then of vector ones. */
static double count_fp_by_type(uint64_t umask, const struct sim_work *work)
{
    static const double shares[16] = {0, 0.3, 0.06, 0.28, 0.33, 0.02, 0.01, [0xf] = 1};
    double scalar = sim_fp_instructions(work, SIM_SCALAR);

    return shares[umask & 0xf] * scalar + shares[umask >> 4] * count_fp_by_width(0x38, work);
}

static double count_l2_requests(uint64_t umask, const struct sim_work *work)
{
    return if_bit(umask, 0x80, work->load.l1_misses) + if_bit(umask, 0x40, work->store.l1_misses) +
           if_bit(umask, 0x10, work->code.l1_misses) +
           if_bit(umask, 0x02, work->prefetch.l1_misses);
}

static double l2_hits(const struct sim_traffic *traffic)
{
    return traffic->l1_misses - traffic->l2_misses;
}

static double count_l2_outcomes(uint64_t umask, const struct sim_work *work)
{
    return if_bit(umask, 0x01, work->code.l2_misses) + if_bit(umask, 0x02, l2_hits(&work->code)) +
           if_bit(umask, 0x08, work->load.l2_misses + work->store.l2_misses) +
           if_bit(umask, 0x10, l2_hits(&work->store)) + if_bit(umask, 0x40, l2_hits(&work->load));
}

static double count_fills(uint64_t umask, const struct sim_traffic *traffic)
{
    return if_bit(umask, 0x01, l2_hits(traffic)) +
           if_bit(umask, 0x02, traffic->l2_misses - traffic->l3_misses) +
           if_bit(umask, 0x08, 0.8 * traffic->l3_misses) +
           if_bit(umask, 0x40, 0.2 * traffic->l3_misses);
}

/* Four bits, one for each size of page. */
static double page_share(uint64_t umask)
{
    return if_bit(umask, 1, 0.8) + if_bit(umask, 2, 0.1) + if_bit(umask, 4, 0.1);
}

static double count_data_tlb(uint64_t umask, const struct sim_work *work)
{
    double walks = work->load_tlb.walks + work->store_tlb.walks;
    double hits = work->load_tlb.misses + work->store_tlb.misses - walks;

    return page_share(umask) * hits + page_share(umask >> 4) * walks;
}

/* Families of events whose unit mask picks the parts to add. */
static double count_family(const struct core *core, uint64_t code, const struct sim_work *work)
{
    uint64_t umask = (code & UMASK_BITS) >> 8;
    const struct sim_traffic *prefetch = &work->prefetch;

    switch (code & ~UMASK_BITS) {
    case FLOP_EVENT: return count_flops(core, umask, work);
    case 0x08: return ON(ZEN4, count_fp_by_width(umask, work));
    case 0x0a: return ON(ZEN4, count_fp_by_type(umask, work));
    case 0x29:
        return if_bit(umask, 1, work->load.accesses) + if_bit(umask, 2, work->store.accesses);
    case 0x43: return count_fills(umask, &work->load) + count_fills(umask, &work->store);
    case 0x45: return count_data_tlb(umask, work);
    case 0x4b:
        return if_bit(umask, 1, work->software_prefetches.t0 + work->software_prefetches.t1) +
               if_bit(umask, 2, work->software_prefetches.write) +
               if_bit(umask, 4, work->software_prefetches.nta);
    case 0x60: return count_l2_requests(umask, work);
    case 0x64: return count_l2_outcomes(umask, work);
    case 0x70: return if_bit(umask, 1, l2_hits(prefetch));
    case 0x71: return if_bit(umask, 1, prefetch->l2_misses - prefetch->l3_misses);
    case 0x72: return if_bit(umask, 1, prefetch->l3_misses);
    case 0x85: return (core->design == ZEN1 ? 1 : page_share(umask)) * work->code_tlb.walks;
    case 0xae:
        return ON(ZEN3 | ZEN4, if_bit(umask, 1, work->stalls.core) +
                                   if_bit(umask, 2, work->stalls.load_queue) +
                                   if_bit(umask, 4, work->stalls.store));
    case 0xaf: return if_bit(umask, core->design == ZEN1 ? 0x40 : 0x20, work->stalls.retire_queue);
    default: return 0;
    }
}

static double count(const struct core *core, uint64_t code, const struct sim_work *work)
{
    double memory_stalls = sim_load_stalls(work) + work->stalls.store;

    switch (code) {
    case 0x76: return work->cycles;
    case 0x100000120: return ON(ZEN4, work->reference_cycles);
    case 0xc0: return work->instructions;
    case 0xc1: return work->retiring;
    case 0x1000000c2: return ON(ZEN4, work->heavy);
    case 0x7aa: return ON(ZEN4, work->retiring + work->bad_spec);
    case 0x1000001a0: return ON(ZEN4, work->frontend);
    case 0x1060001a0: return ON(ZEN4, work->fetch_latency / core->width);
    case 0x100001ea0: return ON(ZEN4, work->backend);
    case 0x1000060a0: return ON(ZEN4, work->sibling_slots);
    case 0x2d6:
        return ON(ZEN4,
                  sim_load_stalls(work) * work->backend / (work->busy > 0 ? work->memory : 1));
    case 0xa2d6: return ON(ZEN4, sim_load_stalls(work));
    case 0x96: return ON(ZEN4, work->machine_clears);
    case 0x287: return ON(ZEN1, work->stalls.frontend);
    case 0x187: return ON(ZEN1, memory_stalls + work->stalls.core);
    case 0xa9: return ON(ZEN3 | ZEN4, work->stalls.frontend);
    case 0xc2: return work->branches.all;
    case 0xc3: return work->mispredicts.all;
    case 0xc4: return work->branches.taken;
    case 0xd1: return work->branches.conditional;
    case 0x1000000c9: return ON(ZEN4, work->branches.all - work->branches.conditional);
    case 0x1000000c7: return ON(ZEN3 | ZEN4, work->mispredicts.conditional);
    case 0xc8: return work->branches.returns;
    case 0xc9: return work->mispredicts.returns;
    case 0xca: return work->mispredicts.indirect;
    case 0xcc: return ON(ZEN3 | ZEN4, work->branches.indirect);
    case 0x7cb:
    case 0x4cb: return count_fp_by_width(0x3c, work);
    case 0x40: return ON(ZEN1 | ZEN3, work->load.accesses + work->store.accesses);
    case 0x80: return ON(ZEN1 | ZEN3, work->code.accesses);
    case 0x81: return ON(ZEN1 | ZEN3, work->code.l1_misses);
    case 0x100001f8e: return ON(ZEN3 | ZEN4, work->code.accesses);
    case 0x10000188e: return ON(ZEN3 | ZEN4, work->code.l1_misses);
    case 0x20000078f: return ON(ZEN3 | ZEN4, work->code.accesses);
    case 0x20000048f: return ON(ZEN3 | ZEN4, work->decoded);
    case 0x352: return work->software_prefetches.wasted;
    case 0x84: return work->code_tlb.misses - work->code_tlb.walks;
    default: return count_family(core, code, work);
    }
}

const struct vendor sim_amd = {
    "AuthenticAMD", 0xfff84ffff, 0x76, generics, attributes, constrain, count,
};
