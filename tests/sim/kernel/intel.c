/* Intel's core PMUs: which counters hold an event, and what it counts. */
#include <math.h>

#include "sim/kernel/hardware.h"

#define COVES (WILLOW_COVE | GOLDEN_COVE)
#define EARLY (SKYLAKE | WILLOW_COVE)
#define BIG (SKYLAKE | COVES)

/* Offcore events, whose response mask the kernel keeps elsewhere. */
#define OFFCORE_LOADS (BIT(62) | 0x1b7)
#define OFFCORE_LOAD_MISSES (BIT(63) | 0x1b7)

enum metric { RETIRING, BAD_SPEC, FRONTEND, BACKEND, LEVEL_1_METRICS, METRICS = 8 };

static const struct generic generics[] = {
    {HARDWARE(CPU_CYCLES), 0x3c, ANY_DESIGN},
    {HARDWARE(INSTRUCTIONS), 0xc0, ANY_DESIGN},
    {HARDWARE(CACHE_REFERENCES), 0x4f2e, ANY_DESIGN},
    {HARDWARE(CACHE_MISSES), 0x412e, ANY_DESIGN},
    {HARDWARE(BRANCH_INSTRUCTIONS), 0xc4, ANY_DESIGN},
    {HARDWARE(BRANCH_MISSES), 0xc5, ANY_DESIGN},
    {HARDWARE(BUS_CYCLES), 0x13c, ANY_DESIGN},
    {HARDWARE(REF_CPU_CYCLES), 0x300, ANY_DESIGN},
    {CACHE(L1D, READ, ACCESS), 0x81d0, ANY_DESIGN},
    {CACHE(L1D, READ, MISS), 0x151, EARLY},
    {CACHE(L1D, READ, MISS), 0xe124, GOLDEN_COVE},
    {CACHE(L1D, WRITE, ACCESS), 0x82d0, ANY_DESIGN},
    {CACHE(L1I, READ, ACCESS), 0x380, GRACEMONT},
    {CACHE(L1I, READ, MISS), 0x283, EARLY},
    {CACHE(L1I, READ, MISS), 0xe424, GOLDEN_COVE},
    {CACHE(L1I, READ, MISS), 0x280, GRACEMONT},
    {CACHE(LL, READ, ACCESS), OFFCORE_LOADS, ANY_DESIGN},
    {CACHE(LL, READ, MISS), OFFCORE_LOAD_MISSES, ANY_DESIGN},
    {CACHE(DTLB, READ, ACCESS), 0x81d0, ANY_DESIGN},
    {CACHE(DTLB, READ, MISS), 0xe08, EARLY | GRACEMONT},
    {CACHE(DTLB, READ, MISS), 0xe12, GOLDEN_COVE},
    {CACHE(DTLB, WRITE, ACCESS), 0x82d0, ANY_DESIGN},
    {CACHE(DTLB, WRITE, MISS), 0xe49, EARLY | GRACEMONT},
    {CACHE(DTLB, WRITE, MISS), 0xe13, GOLDEN_COVE},
    {CACHE(ITLB, READ, ACCESS), 0x2085, SKYLAKE},
    {CACHE(ITLB, READ, MISS), 0xe85, EARLY},
    {CACHE(ITLB, READ, MISS), 0xe11, GOLDEN_COVE},
    {CACHE(ITLB, READ, MISS), 0x481, GRACEMONT},
    {CACHE(BPU, READ, ACCESS), 0xc4, ANY_DESIGN},
    {CACHE(BPU, READ, MISS), 0xc5, ANY_DESIGN},
    {0},
};

static const struct attribute attributes[] = {
    {"format/event", "config:0-7", ANY_DESIGN},
    {"format/umask", "config:8-15", ANY_DESIGN},
    {"format/edge", "config:18", ANY_DESIGN},
    {"format/pc", "config:19", ANY_DESIGN},
    {"format/any", "config:21", SKYLAKE},
    {"format/inv", "config:23", ANY_DESIGN},
    {"format/cmask", "config:24-31", ANY_DESIGN},
    {"format/ldlat", "config1:0-15", ANY_DESIGN},
    {"format/frontend", "config1:0-23", BIG},
    {"format/offcore_rsp", "config1:0-63", ANY_DESIGN},
    {"caps/max_precise", "3", ANY_DESIGN},
    {"caps/pmu_name", "skylake", SKYLAKE},
    {"caps/pmu_name", "icelake", WILLOW_COVE},
    {"events/cpu-cycles", "event=0x3c", ANY_DESIGN},
    {"events/instructions", "event=0xc0", ANY_DESIGN},
    {"events/cache-references", "event=0x2e,umask=0x4f", ANY_DESIGN},
    {"events/cache-misses", "event=0x2e,umask=0x41", ANY_DESIGN},
    {"events/branch-instructions", "event=0xc4", ANY_DESIGN},
    {"events/branch-misses", "event=0xc5", ANY_DESIGN},
    {"events/bus-cycles", "event=0x3c,umask=0x01", ANY_DESIGN},
    {"events/ref-cycles", "event=0x00,umask=0x03", ANY_DESIGN},
    {"events/mem-loads", "event=0xcd,umask=0x1,ldlat=3", BIG},
    {"events/topdown-total-slots", "event=0x3c,umask=0x0,any=1", SKYLAKE},
    {"events/topdown-total-slots.scale", "2", SKYLAKE},
    {"events/topdown-slots-issued", "event=0xe,umask=0x1", SKYLAKE},
    {"events/topdown-slots-retired", "event=0xc2,umask=0x2", SKYLAKE},
    {"events/topdown-fetch-bubbles", "event=0x9c,umask=0x1", SKYLAKE},
    {"events/topdown-recovery-bubbles", "event=0xd,umask=0x1,any=1", SKYLAKE},
    {"events/topdown-recovery-bubbles.scale", "2", SKYLAKE},
    {"events/slots", "event=0x00,umask=0x4", COVES},
    {"events/topdown-retiring", "event=0x00,umask=0x80", COVES},
    {"events/topdown-bad-spec", "event=0x00,umask=0x81", COVES},
    {"events/topdown-fe-bound", "event=0x00,umask=0x82", COVES},
    {"events/topdown-be-bound", "event=0x00,umask=0x83", COVES},
    {"events/topdown-heavy-ops", "event=0x00,umask=0x84", GOLDEN_COVE},
    {"events/topdown-br-mispredict", "event=0x00,umask=0x85", GOLDEN_COVE},
    {"events/topdown-fetch-lat", "event=0x00,umask=0x86", GOLDEN_COVE},
    {"events/topdown-mem-bound", "event=0x00,umask=0x87", GOLDEN_COVE},
    {"events/topdown-retiring", "event=0xc2,umask=0x0", GRACEMONT},
    {"events/topdown-bad-spec", "event=0x73,umask=0x0", GRACEMONT},
    {"events/topdown-fe-bound", "event=0x71,umask=0x0", GRACEMONT},
    {"events/topdown-be-bound", "event=0x74,umask=0x0", GRACEMONT},
    {0},
};

/* Which field of the PERF_METRICS register a code names, or -1. */
static int metric_index(const struct core *core, uint64_t code)
{
    int fields = core->design == GOLDEN_COVE   ? METRICS
                 : core->design == WILLOW_COVE ? LEVEL_1_METRICS
                                               : 0;
    int index = (int)(code >> 8 & 0xff) - 0x80;

    return (code & 0xff) == 0 && index >= 0 && index < fields ? index : -1;
}

static bool needs_low_counter(const struct core *core, uint64_t code)
{
    uint64_t event = code & 0xff;

    if (core->design == WILLOW_COVE)
        return (event >= 0x03 && event <= 0x0a) || (event >= 0x1f && event <= 0x28) ||
               event == 0x32 || (event >= 0x48 && event <= 0x56) ||
               (event >= 0x60 && event <= 0x8b) || (event >= 0xa8 && event <= 0xb0) ||
               (event >= 0xb7 && event <= 0xbd) || (event >= 0xd0 && event <= 0xe6) ||
               (event >= 0xef && event <= 0xf4) || (event == 0xa3 && (code & 0xb00));
    return core->design == GOLDEN_COVE &&
           ((event >= 0x01 && event <= 0x8f && event != 0x2e && event != 0x3c) ||
            (event >= 0xd0 && event <= 0xdf) || (event == 0xa3 && (code & 0xb00)));
}

static uint64_t counters_for(const struct core *core, uint64_t code)
{
    uint64_t general = BIT(core->general) - 1;
    int metric = metric_index(core, code);

    if (metric >= 0)
        return METRIC_COUNTER(metric);
    if (core->design & COVES && (code & 0xffff) == INTEL_SLOTS)
        return FIXED_COUNTER(3);
    if (core->design == GOLDEN_COVE && (code == 0x4a4 || code == 0x8a4))
        return BIT(0);
    switch (code & ~INTEL_ANY_THREAD) {
    case 0xc0: return FIXED_COUNTER(0) | general;
    case 0x3c: return FIXED_COUNTER(1) | general;
    case 0x300: return FIXED_COUNTER(2);
    default: return needs_low_counter(core, code) ? 0xf : general;
    }
}

static struct constraint constrain(const struct core *core, uint64_t code)
{
    return (struct constraint){counters_for(core, code), false};
}

/* Slots that bad speculation wastes, which the frontend events count as theirs from Ice Lake on. */
static double dropped(const struct core *core, const struct sim_work *work)
{
    return core->design & COVES ? 0.1 * work->bad_spec : 0;
}

static double recovery_cycles(const struct core *core, double bad_spec)
{
    return 0.4 * bad_spec / core->width;
}

static double clears(const struct sim_work *work)
{
    return work->mispredicts.all + work->machine_clears;
}

/* Rounds the level 1 shares to bytes that add up to 255, the largest remainders up. */
static double level_1_byte(const double shares[LEVEL_1_METRICS], int index)
{
    double spare = 255, own = shares[index] - floor(shares[index]);

    for (int i = 0; i < LEVEL_1_METRICS; i++) {
        double remainder = shares[i] - floor(shares[i]);

        spare -= floor(shares[i]) + (remainder > own || (remainder == own && i < index));
    }
    return floor(shares[index]) + (spare > 0);
}

static double count_metric(const struct core *core, int index, const struct sim_work *work)
{
    double lost = dropped(core, work), scale = 255 / work->slots;
    double cleared = core->design == WILLOW_COVE ? 5 * clears(work) : 0;
    double shares[METRICS] = {scale * work->retiring,
                              scale * (work->bad_spec - lost + cleared),
                              scale * (work->frontend + lost),
                              scale * (work->backend - cleared),
                              scale * work->heavy,
                              scale * work->mispredict,
                              scale * (work->fetch_latency + lost),
                              scale * work->memory};

    return (index < LEVEL_1_METRICS ? level_1_byte(shares, index) : round(shares[index])) / scale;
}

static double count_l2_requests(uint64_t umask, const struct sim_work *work)
{
    const struct sim_traffic *kinds[] = {&work->load, &work->store, &work->code, NULL,
                                         &work->prefetch};
    double count = 0;

    for (int bit = 0; bit < 5; bit++)
        if (kinds[bit] && umask & BIT(bit))
            count += if_bit(umask, 0x20, kinds[bit]->l2_misses) +
                     if_bit(umask, 0x40, kinds[bit]->l1_misses - kinds[bit]->l2_misses);
    return count;
}

static double count_loads(uint64_t umask, const struct sim_traffic *load)
{
    return if_bit(umask, 0x01, load->accesses - load->l1_misses) +
           if_bit(umask, 0x02, load->l1_misses - load->l2_misses) +
           if_bit(umask, 0x04, load->l2_misses - load->l3_misses) +
           if_bit(umask, 0x08, load->l1_misses) + if_bit(umask, 0x10, load->l2_misses);
}

static double count_tlb(uint64_t umask, const struct sim_translations *tlb)
{
    return umask == 0x0e   ? tlb->walks
           : umask == 0x01 ? 1.15 * tlb->walks /* some walks are abandoned */
           : umask == 0x20 ? tlb->misses - tlb->walks
                           : 0;
}

static double count_fp(uint64_t umask, const struct sim_work *work)
{
    double count = 0;

    for (int bit = 0; bit < 8; bit++)
        count += if_bit(umask, BIT(bit), work->fp[bit % 2][bit / 2]);
    return count;
}

static double count_prefetches(uint64_t umask, const struct sim_work *work)
{
    return if_bit(umask, 1, work->software_prefetches.nta) +
           if_bit(umask, 2, work->software_prefetches.t0) +
           if_bit(umask, 4, work->software_prefetches.t1) +
           if_bit(umask, 8, work->software_prefetches.write);
}

/* Families of events whose unit mask picks the parts to add. */
static double count_family(const struct core *core, uint64_t code, const struct sim_work *work)
{
    uint64_t umask = code >> 8;
    bool golden = core->design == GOLDEN_COVE, big = core->design & BIG;

    if (umask > 0xff)
        return 0;
    switch (code & 0xff) {
    case 0x08: return golden ? 0 : count_tlb(umask, &work->load_tlb);
    case 0x49: return golden ? 0 : count_tlb(umask, &work->store_tlb);
    case 0x85: return golden ? 0 : count_tlb(umask, &work->code_tlb);
    case 0x12: return golden ? count_tlb(umask, &work->load_tlb) : 0;
    case 0x13: return golden ? count_tlb(umask, &work->store_tlb) : 0;
    case 0x11: return golden ? count_tlb(umask, &work->code_tlb) : 0;
    case 0x32: return core->design & EARLY ? count_prefetches(umask, work) : 0;
    case 0x40: return golden ? count_prefetches(umask, work) : 0;
    case 0x24: return big ? count_l2_requests(umask, work) : 0;
    case 0xc7: return big ? count_fp(umask, work) : 0;
    case 0xd1:
        return count_loads(umask, &work->load) +
               if_bit(umask, big ? 0x20 : 0x80, work->load.l3_misses);
    default: return 0;
    }
}

static double count_stalls(const struct core *core, uint64_t code, const struct sim_work *work)
{
    double l2_miss = work->stalls.l3 + work->stalls.dram, l1_miss = work->stalls.l2 + l2_miss;

    switch (code) {
    case 0x40004a3: return sim_load_stalls(work) + 0.5 * work->stalls.core;
    case 0x2a6: return 0.35 * work->stalls.core;
    case 0x4a6: return work->busy > 0 ? 0.15 * work->stalls.core * work->slots / work->retiring : 0;
    case 0x140014a3: return ON(EARLY, sim_load_stalls(work));
    case 0x50021a6: return ON(COVES, sim_load_stalls(work));
    case 0xc000ca3: return l1_miss;
    case 0x50005a3: return l2_miss;
    case 0x60006a3: return work->stalls.dram;
    case 0x3000347: return ON(GOLDEN_COVE, l1_miss);
    case 0x5000547: return ON(GOLDEN_COVE, l2_miss);
    case 0x9000947: return ON(GOLDEN_COVE, work->stalls.dram);
    case 0x40a6: return ON(SKYLAKE, work->stalls.store);
    case 0x20040a6: return ON(COVES, work->stalls.store);
    case 0x480: return work->stalls.icache;
    case 0x1001008: return ON(EARLY, work->load_tlb.cycles);
    case 0x1001085: return ON(EARLY, work->code_tlb.cycles);
    case 0x1001012: return ON(GOLDEN_COVE, work->load_tlb.cycles);
    case 0x1001011: return ON(GOLDEN_COVE, work->code_tlb.cycles);
    case 0x8a2: return 1.2 * work->stalls.store;
    case 0x483: return work->code_tlb.cycles;
    case 0x1000114: return ON(SKYLAKE, 0.25 * work->stalls.core); /* the divider is active */
    case 0x1000914: return ON(WILLOW_COVE, 0.25 * work->stalls.core);
    case 0x10009b0: return ON(GOLDEN_COVE, 0.25 * work->stalls.core);
    case 0x1000860: return ON(EARLY, 1.2 * work->stalls.dram); /* a read is outstanding */
    case 0x1000820: return ON(GOLDEN_COVE, 1.2 * work->stalls.dram);
    case 0x4000860: return ON(EARLY, 0.3 * work->stalls.dram); /* several are */
    case 0x4000820:
    case 0xc000820: return ON(GOLDEN_COVE, 0.3 * work->stalls.dram);
    default: return count_family(core, code, work);
    }
}

static double count_big(const struct core *core, uint64_t code, const struct sim_work *work)
{
    double lost = dropped(core, work), starved = (work->fetch_latency + lost) / core->width;
    double issued = work->retiring + 0.6 * work->bad_spec;
    double issued_heavy = work->busy > 0 ? issued * work->heavy / work->retiring : 0;
    double not_taken = work->branches.conditional - work->branches.conditional_taken;

    switch (code) {
    case 0x20003c: return ON(SKYLAKE, work->core_cycles);
    case 0x23c: return ON(EARLY, work->lone_cycles / 160);
    case 0x2ec: return ON(COVES, work->slots / core->width);
    case INTEL_SLOTS:
    case 0x1a4: return ON(COVES, work->slots);
    case 0x2a4: return ON(COVES, work->backend);
    case 0x4a4: return ON(GOLDEN_COVE, work->bad_spec);
    case 0x8a4: return ON(GOLDEN_COVE, work->mispredict);
    case 0x10a4: return ON(GOLDEN_COVE, work->memory);
    case 0x19c: return work->frontend + lost;
    case 0x400019c: return ON(SKYLAKE, starved);
    case 0x500019c: return ON(WILLOW_COVE, starved);
    case 0x600019c: return ON(GOLDEN_COVE, starved);
    case 0x2c2: return work->retiring;
    case 0x1c2: return ON(GOLDEN_COVE, work->heavy);
    case 0x4c2: return ON(SKYLAKE, work->instructions + work->heavy - work->retiring);
    case 0x10e: return ON(EARLY, issued);
    /* Microcode issues two fifths of the heavy operations, and the first decoder the rest. */
    case 0x3079: return ON(EARLY, 0.4 * issued_heavy);
    case 0x479: return 0.3 * issued;
    case 0x156: return ON(WILLOW_COVE, 0.1 * issued + 0.3 * 0.6 * issued_heavy);
    case 0x1000156: return ON(WILLOW_COVE, 0.1 * issued);
    case 0x1ae: return ON(GOLDEN_COVE, issued);
    case 0x10d: return ON(EARLY, recovery_cycles(core, work->bad_spec));
    case 0x20010d: return ON(SKYLAKE, recovery_cycles(core, work->core_bad_spec));
    case 0x1ad: return ON(GOLDEN_COVE, recovery_cycles(core, work->bad_spec));
    case 0x100d: return ON(WILLOW_COVE, lost);
    case 0x10ad: return ON(GOLDEN_COVE, lost);
    case 0x104010d: return ON(EARLY, clears(work));
    case 0x10401ad: return ON(GOLDEN_COVE, clears(work));
    case 0x10401c3: return work->machine_clears;
    case 0x1c4: return work->branches.conditional_taken + ON(SKYLAKE, not_taken);
    case 0x10c4: return not_taken;
    case 0x11c4: return ON(COVES, work->branches.conditional);
    case 0x20c4: return work->branches.taken;
    case 0x2c4: return work->branches.calls;
    case 0x8c4: return work->branches.returns;
    case 0x80c4: return ON(COVES, work->branches.indirect);
    case 0x1c5: return (core->design == SKYLAKE ? 1 : 0.5) * work->mispredicts.conditional;
    case 0x11c5: return ON(COVES, work->mispredicts.conditional);
    case 0x80c5: return ON(COVES, work->mispredicts.indirect);
    case 0x8c5: return ON(COVES, work->mispredicts.returns);
    case 0x151: return work->load.l1_misses + work->store.l1_misses;
    case 0x1ff1: return ON(EARLY, sim_all_traffic(work).l2_misses);
    case 0x1f25: return ON(GOLDEN_COVE, sim_all_traffic(work).l2_misses);
    case 0x183: return ON(EARLY, work->code.accesses - work->code.l1_misses);
    case 0x283: return ON(EARLY, work->code.l1_misses);
    default: return count_stalls(core, code, work);
    }
}

static double count_small(const struct core *core, uint64_t code, const struct sim_work *work)
{
    switch (code) {
    case 0xc2: return work->retiring;
    case 0x71: return work->frontend;
    case 0x7271: return work->fetch_latency;
    case 0x8d71: return work->frontend - work->fetch_latency;
    case 0x73: return 0.9 * work->bad_spec; /* it misses some, so Intel takes the remainder */
    case 0x473: return work->mispredict;
    case 0x373: return work->bad_spec - work->mispredict;
    case 0x74: return work->backend;
    case 0x174: return work->backend - work->memory;
    case 0x274: return 0.3 * work->memory;
    case 0x4074: return 0.5 * work->memory;
    case 0x2071: return 0.6 * work->fetch_latency;
    case 0x134: return work->stalls.l2;
    case 0x234: return work->stalls.l3;
    case 0x434: return work->stalls.dram;
    case 0x634: return work->stalls.l3 + work->stalls.dram;
    case 0x734: return sim_load_stalls(work);
    case 0x380: return work->code.accesses;
    case 0x280: return work->code.l1_misses;
    case 0x481: return work->code_tlb.misses;
    case 0x7ec4: return work->branches.conditional;
    case 0xfec4: return work->branches.conditional_taken;
    case 0x80c4:
    case 0xc0c4: return work->branches.taken;
    case 0xf9c4: return work->branches.calls;
    case 0xf7c4: return work->branches.returns;
    case 0xebc4: return work->branches.indirect;
    case 0x7ec5: return work->mispredicts.conditional;
    case 0xebc5: return work->mispredicts.indirect;
    case 0xf7c5: return work->mispredicts.returns;
    default: return count_family(core, code, work);
    }
}

static double count(const struct core *core, uint64_t code, const struct sim_work *work)
{
    int metric = metric_index(core, code);

    if (metric >= 0)
        return work->busy > 0 ? count_metric(core, metric, work) : 0;
    switch (code) {
    case 0x3c: return work->cycles;
    case 0xc0: return work->instructions;
    case 0x300: return work->reference_cycles;
    case 0x13c: return core->design & EARLY ? work->cycles / 160 : work->reference_cycles;
    case 0xc4: return work->branches.all;
    case 0xc5: return work->mispredicts.all;
    case 0x4f2e: return sim_all_traffic(work).l2_misses;
    case 0x412e: return sim_all_traffic(work).l3_misses;
    case 0x81d0: return work->load.accesses;
    case 0x82d0: return work->store.accesses;
    case 0x83d0: return work->load.accesses + work->store.accesses;
    case OFFCORE_LOADS: return work->load.l2_misses;
    case OFFCORE_LOAD_MISSES: return work->load.l3_misses;
    default:
        return core->design & BIG ? count_big(core, code, work) : count_small(core, code, work);
    }
}

const struct vendor sim_intel = {
    "GenuineIntel", 0xffa4ffff, 0x3c, generics, attributes, constrain, count,
};
