/* From how a program behaves to what a core does when it runs it. */
#include <string.h>

#include "sim/kernel/kernel.h"

#define QUANTITIES (sizeof(struct sim_work) / sizeof(double))

void sim_work_add(struct sim_work *sum, const struct sim_work *part, double weight)
{
    double sums[QUANTITIES], parts[QUANTITIES];

    memcpy(sums, sum, sizeof sums);
    memcpy(parts, part, sizeof parts);
    for (size_t i = 0; i < QUANTITIES; i++)
        sums[i] += weight * parts[i];
    memcpy(sum, sums, sizeof sums);
}

struct sim_traffic sim_all_traffic(const struct sim_work *work)
{
    const struct sim_traffic *kinds[] = {&work->load, &work->store, &work->code, &work->prefetch};
    struct sim_traffic all = {0};

    for (size_t i = 0; i < LENGTH(kinds); i++) {
        all.accesses += kinds[i]->accesses;
        all.l1_misses += kinds[i]->l1_misses;
        all.l2_misses += kinds[i]->l2_misses;
        all.l3_misses += kinds[i]->l3_misses;
    }
    return all;
}

double sim_load_stalls(const struct sim_work *work)
{
    return work->stalls.l1 + work->stalls.l2 + work->stalls.l3 + work->stalls.dram;
}

double sim_fp_instructions(const struct sim_work *work, enum sim_width width)
{
    return work->fp[SIM_DOUBLE][width] + work->fp[SIM_SINGLE][width];
}

double sim_flops(const struct sim_work *work, enum sim_precision precision)
{
    static const double lanes[SIM_PRECISIONS][SIM_WIDTHS] = {{1, 2, 4, 8}, {1, 4, 8, 16}};
    double flops = 0;

    for (size_t width = 0; width < SIM_WIDTHS; width++)
        flops += lanes[precision][width] * work->fp[precision][width];
    return flops;
}

double sim_all_flops(const struct sim_work *work)
{
    return sim_flops(work, SIM_DOUBLE) + sim_flops(work, SIM_SINGLE);
}

static void fill_pipeline(struct sim_work *work, const struct profile *profile, int width)
{
    const double fusion = 1.08; /* instructions in a slot that is not heavy */
    double backend = 1 - profile->retiring - profile->bad_spec - profile->frontend;

    work->slots = width * (work->cycles + work->lone_cycles) / 2;
    work->sibling_slots = width * work->cycles - work->slots;
    work->retiring = work->slots * profile->retiring;
    work->bad_spec = work->slots * profile->bad_spec;
    work->frontend = work->slots * profile->frontend;
    work->backend = work->slots * backend;
    work->heavy = work->retiring * profile->heavy;
    work->fetch_latency = work->frontend * profile->fetch_latency;
    work->memory = work->backend * profile->memory;
    work->instructions = fusion * (work->retiring - work->heavy);
}

static void fill_branches(struct sim_work *work, const struct profile *profile)
{
    double all = work->instructions * profile->branches_pki / 1000;
    double missed = all * profile->branch_miss;

    work->branches.all = all;
    work->branches.conditional = 0.74 * all;
    work->branches.conditional_taken = 0.33 * all;
    work->branches.taken = all - work->branches.conditional + work->branches.conditional_taken;
    work->branches.calls = work->branches.returns = 0.08 * all;
    work->branches.indirect = 0.04 * all;
    work->mispredicts.all = missed;
    work->mispredicts.conditional = 0.83 * missed;
    work->mispredicts.indirect = 0.14 * missed;
    work->mispredicts.returns = 0.03 * missed;
    work->machine_clears = 0.12 * missed;
    work->mispredict = work->bad_spec * missed / (missed + work->machine_clears);
}

static struct sim_traffic traffic(double accesses, double l1_misses, const struct profile *profile)
{
    double l2_misses = l1_misses * profile->l2_miss;

    return (struct sim_traffic){accesses, l1_misses, l2_misses, l2_misses * profile->l3_miss};
}

static struct sim_translations translations(double walks, double misses_per_walk)
{
    return (struct sim_translations){misses_per_walk * walks, walks, 40 * walks};
}

static void fill_memory(struct sim_work *work, const struct profile *profile)
{
    double thousands = work->instructions / 1000, loads = thousands * profile->loads_pki;
    double walks = thousands * profile->data_walks_pki;
    double hints = thousands * profile->prefetches_pki;

    work->load = traffic(loads, loads * profile->l1_miss, profile);
    work->store = traffic(0.4 * loads, 0.4 * work->load.l1_misses, profile);
    work->code = traffic(260 * thousands, thousands * profile->code_misses_pki, profile);
    work->prefetch = traffic(0, 0.25 * work->load.l1_misses, profile);
    work->dram_reads = sim_all_traffic(work).l3_misses;
    work->dram_writes = 1.3 * work->store.l3_misses;
    work->load_tlb = translations(0.75 * walks, 5);
    work->store_tlb = translations(0.25 * walks, 4);
    work->code_tlb = translations(thousands * profile->code_walks_pki, 6);
    work->software_prefetches.nta = 0.25 * hints;
    work->software_prefetches.t0 = 0.5 * hints;
    work->software_prefetches.t1 = 0.15 * hints;
    work->software_prefetches.write = 0.1 * hints;
    work->software_prefetches.wasted = (1 - profile->l2_miss) * hints;
    work->decoded = 3 * work->code.l1_misses;
}

/* Each level of the hierarchy gets the stalls that its hits and its latency earn it. */
static void fill_stalls(struct sim_work *work, const struct core *core)
{
    const struct sim_traffic *load = &work->load;
    double cycles_per_slot = work->cycles / work->slots, memory = work->memory * cycles_per_slot;
    double l1 = core->design == GRACEMONT ? 0 : 0.3 * load->accesses;
    double l2 = 14 * (load->l1_misses - load->l2_misses);
    double l3 = 45 * (load->l2_misses - load->l3_misses), dram = 200 * load->l3_misses;
    double scale = 0.9 * memory / (l1 + l2 + l3 + dram);

    work->stalls.frontend = work->frontend * cycles_per_slot;
    work->stalls.icache = 0.4 * work->fetch_latency * cycles_per_slot;
    work->stalls.core = work->backend * cycles_per_slot - memory;
    work->stalls.store = 0.1 * memory;
    work->stalls.l1 = scale * l1;
    work->stalls.l2 = scale * l2;
    work->stalls.l3 = scale * l3;
    work->stalls.dram = scale * dram;
    work->stalls.load_queue = 0.6 * memory;
    work->stalls.retire_queue = 0.3 * memory;
}

static void fill_fp(struct sim_work *work, const struct profile *profile, enum sim_width widest)
{
    static const double mix[SIM_PRECISIONS][SIM_WIDTHS] = {{0.10, 0.07, 0.30, 0.22},
                                                           {0.03, 0.05, 0.14, 0.09}};
    double all = work->instructions * profile->fp_pki / 1000;

    for (size_t precision = 0; precision < SIM_PRECISIONS; precision++)
        for (size_t width = 0; width < SIM_WIDTHS; width++)
            work->fp[precision][width < widest ? width : widest] += all * mix[precision][width];
}

struct sim_work sim_work_of(const struct profile *profile, const struct core *core, bool shared)
{
    struct sim_work work = {.package_energy = 0.45, .dram_energy = 0.1};

    if (!profile)
        return work;
    work.busy = 1;
    work.system = profile->system;
    work.cycles = core->ghz;
    work.reference_cycles = sim.model->base_ghz;
    work.lone_cycles = shared ? 0 : work.cycles;
    work.minor_faults = profile->faults_per_second / SECOND;
    work.major_faults = work.minor_faults / 1000;
    fill_pipeline(&work, profile, core->width);
    fill_branches(&work, profile);
    fill_memory(&work, profile);
    fill_stalls(&work, core);
    fill_fp(&work, profile, core->widest);
    work.core_energy = 0.7 * work.cycles + 0.3 * work.instructions;
    work.package_energy += work.core_energy;
    work.dram_energy += 20 * (work.dram_reads + work.dram_writes);
    return work;
}
