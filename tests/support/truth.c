#include "support/truth.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "catalog/formula.h"
#include "hwtop/value.h"
#include "sim/kernel/sim.h"

/* What a row stands for. */
struct subject {
    struct sim_work work;
    double cpus, celsius;
    bool amd, arm;
    bool sampled;     /* its counts are cut from those of CPUs */
    bool one_program; /* else a formula that multiplies ratios is only near */
};

struct fact {
    const char *metric;
    double value;
};

#define FIND(facts, metric) find(facts, LENGTH(facts), metric)

static double find(const struct fact *facts, size_t count, const char *metric)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(facts[i].metric, metric) == 0)
            return facts[i].value;
    return NAN;
}

/* Only AMD counts the slots that went to the sibling. */
static double true_top_down(const struct subject *subject, const char *metric)
{
    const struct sim_work *work = &subject->work;
    const struct fact slots[] = {
        {"retiring_pct", work->retiring},
        {"bad_spec_pct", work->bad_spec},
        {"frontend_pct", work->frontend},
        {"backend_pct", work->backend},
        {"smt_pct", work->sibling_slots},
        {"heavy_ops_pct", work->heavy},
        {"light_ops_pct", work->retiring - work->heavy},
        {"mispredict_pct", work->mispredict},
        {"machine_clear_pct", work->bad_spec - work->mispredict},
        {"fetch_latency_pct", work->fetch_latency},
        {"fetch_bandwidth_pct", work->frontend - work->fetch_latency},
        {"memory_bound_pct", work->memory},
        {"resource_bound_pct", work->memory},
        {"core_bound_pct", work->backend - work->memory},
        {"tma_retiring", work->retiring},
        {"tma_bad_speculation", work->bad_spec},
        {"tma_frontend_bound", work->frontend},
        {"tma_backend_bound", work->backend},
        {"tma_smt_contention", work->sibling_slots},
        {"tma_heavy_operations", work->heavy},
        {"tma_light_operations", work->retiring - work->heavy},
        {"tma_branch_mispredicts", work->mispredict},
        {"tma_machine_clears", work->bad_spec - work->mispredict},
        {"tma_fetch_latency", work->fetch_latency},
        {"tma_fetch_bandwidth", work->frontend - work->fetch_latency},
        {"tma_memory_bound", work->memory},
        {"tma_core_bound", work->backend - work->memory},
    };

    return 100 * FIND(slots, metric) / (work->slots + subject->amd * work->sibling_slots);
}

static double true_cycle_share(const struct subject *subject, const char *metric)
{
    const struct sim_work *work = &subject->work;
    double loads = sim_load_stalls(work);
    const struct fact cycles[] = {
        {"frontend_stall_pct", work->stalls.frontend},
        {"backend_stall_pct", loads + work->stalls.store + work->stalls.core},
        {"load_stall_pct", loads},
        {"l1_stall_pct", work->stalls.l1},
        {"l2_stall_pct", work->stalls.l2},
        {"l3_stall_pct", work->stalls.l3},
        {"dram_stall_pct", work->stalls.dram},
        {"store_stall_pct", work->stalls.store},
        {"load_queue_stall_pct", work->stalls.load_queue},
        {"retire_queue_stall_pct", work->stalls.retire_queue},
        {"l1i_stall_pct", work->stalls.icache},
        {"dtlb_walk_pct", work->load_tlb.cycles},
        {"itlb_walk_pct", work->code_tlb.cycles},
    };

    return 100 * FIND(cycles, metric) / work->cycles;
}

/* What each vendor's events see of each level of cache. */
struct caches {
    double l1d, l1d_misses, l2, l2_misses, llc, llc_misses;
    double generic, generic_misses;
};

static struct caches caches_of(const struct subject *subject)
{
    const struct sim_traffic *load = &subject->work.load, *store = &subject->work.store;
    const struct sim_traffic *code = &subject->work.code, all = sim_all_traffic(&subject->work);
    double data = load->accesses + store->accesses, l1_misses = load->l1_misses + store->l1_misses;
    double demand_l2_misses = load->l2_misses + store->l2_misses + code->l2_misses;

    if (subject->amd)
        return (struct caches){data,
                               l1_misses,
                               l1_misses + code->l1_misses,
                               demand_l2_misses,
                               all.l2_misses,
                               all.l3_misses,
                               all.l1_misses,
                               demand_l2_misses};
    if (subject->arm)
        return (struct caches){data,          l1_misses,       all.l1_misses,
                               all.l2_misses, load->l2_misses, load->l3_misses,
                               data,          l1_misses};
    return (struct caches){load->accesses,  load->l1_misses, load->l1_misses, load->l2_misses,
                           load->l2_misses, load->l3_misses, all.l2_misses,   all.l3_misses};
}

static double all_prefetches(const struct sim_work *work)
{
    return work->software_prefetches.nta + work->software_prefetches.t0 +
           work->software_prefetches.t1 + work->software_prefetches.write;
}

static double fp_from(const struct sim_work *work, enum sim_width narrowest)
{
    double sum = 0;

    for (enum sim_width width = narrowest; width < SIM_WIDTHS; width++)
        sum += sim_fp_instructions(work, width);
    return sum;
}

static double true_percentage(const struct subject *subject, const char *metric)
{
    const struct sim_work *work = &subject->work;
    struct caches caches = caches_of(subject);
    double fp = fp_from(work, SIM_SCALAR);
    const struct fact shares[] = {
        {"busy_pct", work->busy / subject->cpus},
        {"system_pct", work->system / subject->cpus},
        {"wait_pct", work->wait / subject->cpus},
        {"steal_pct", 0},
        {"throttled_pct", work->throttled},
        {"cpu_pressure_pct", SIM_CPU_PRESSURE},
        {"memory_pressure_pct", SIM_MEMORY_PRESSURE},
        {"io_pressure_pct", SIM_IO_PRESSURE},
        {"branch_miss_pct", work->mispredicts.all / work->branches.all},
        {"taken_branch_pct", work->branches.taken / work->branches.all},
        {"conditional_miss_pct", work->mispredicts.conditional / work->branches.conditional},
        {"indirect_miss_pct", work->mispredicts.indirect / work->branches.indirect},
        {"return_miss_pct", work->mispredicts.returns / work->branches.returns},
        {"cache_miss_pct", caches.generic_misses / caches.generic},
        {"l1d_miss_pct", caches.l1d_misses / caches.l1d},
        {"l2_miss_pct", caches.l2_misses / caches.l2},
        {"llc_miss_pct", caches.llc_misses / caches.llc},
        {"op_cache_miss_pct", work->decoded / work->code.accesses},
        {"dtlb_miss_pct", (work->load_tlb.walks + work->store_tlb.walks) /
                              (work->load.accesses + work->store.accesses)},
        {"vector_pct", fp_from(work, SIM_128_BIT) / fp},
        {"vector128_pct", sim_fp_instructions(work, SIM_128_BIT) / fp},
        {"vector256_pct", sim_fp_instructions(work, SIM_256_BIT) / fp},
        {"vector512_pct", sim_fp_instructions(work, SIM_512_BIT) / fp},
        {"prefetch_wasted_pct", work->software_prefetches.wasted / all_prefetches(work)},
    };

    return 100 * FIND(shares, metric);
}

static double true_per_thousand(const struct subject *subject, const char *metric)
{
    const struct sim_work *work = &subject->work;
    struct caches caches = caches_of(subject);
    const struct fact counts[] = {
        {"branch_pki", work->branches.all},
        {"branch_mpki", work->mispredicts.all},
        {"cache_mpki", caches.generic_misses},
        {"l1d_mpki", caches.l1d_misses},
        {"l2_mpki", caches.l2_misses},
        {"llc_mpki", caches.llc_misses},
        {"dram_fill_pki", work->load.l3_misses + work->store.l3_misses},
        {"l1i_mpki", work->code.l1_misses},
        {"dtlb_mpki", work->load_tlb.walks + work->store_tlb.walks},
        {"l1_dtlb_mpki", work->load_tlb.misses + work->store_tlb.misses},
        {"itlb_mpki", work->code_tlb.walks},
        {"l1_itlb_mpki", work->code_tlb.misses},
        {"prefetch_pki", all_prefetches(work)},
        {"prefetch_read_pki", work->software_prefetches.t0 + work->software_prefetches.t1},
        {"prefetch_t0_pki", work->software_prefetches.t0},
        {"prefetch_t1_t2_pki", work->software_prefetches.t1},
        {"prefetch_nta_pki", work->software_prefetches.nta},
        {"prefetch_write_pki", work->software_prefetches.write},
        {"scalar_fp_pki", sim_fp_instructions(work, SIM_SCALAR)},
        {"neon_pki", (1 - SIM_SVE_SHARE) * fp_from(work, SIM_128_BIT)},
        {"sve_pki", SIM_SVE_SHARE * fp_from(work, SIM_128_BIT)},
    };

    return 1000 * FIND(counts, metric) / work->instructions;
}

static double true_rate(const struct subject *subject, const char *metric)
{
    const struct sim_work *work = &subject->work;
    const struct fact rates[] = {
        {"ipc", work->instructions / work->cycles},
        {"ghz", work->cycles / work->busy},
        {"gflops", sim_all_flops(work)},
        {"flops_per_cycle", sim_all_flops(work) / work->cycles},
        {"dram_read_gbps", 64 * work->dram_reads},
        {"dram_write_gbps", 64 * work->dram_writes},
        {"dram_gbps", 64 * (work->dram_reads + work->dram_writes)},
        {"package_watts", work->package_energy},
        {"cores_watts", work->core_energy},
        {"dram_watts", work->dram_energy},
        {"temperature", subject->celsius},
        {"switches_per_s", 1e9 * work->switches},
        {"migrations_per_s", 1e9 * work->migrations},
        {"faults_per_s", 1e9 * (work->minor_faults + work->major_faults)},
        {"major_faults_per_s", 1e9 * work->major_faults},
    };

    return FIND(rates, metric);
}

/* For each nanosecond. */
static double true_papi_count(const struct subject *subject, const char *metric)
{
    const struct sim_work *work = &subject->work;
    const struct fact counts[] = {
        {"PAPI_TOT_CYC", work->cycles},
        {"PAPI_TOT_INS", work->instructions},
        {"PAPI_BR_INS", work->branches.all},
        {"PAPI_BR_CN", work->branches.conditional},
        {"PAPI_BR_UCN", work->branches.all - work->branches.conditional},
        {"PAPI_BR_TKN", work->branches.conditional_taken},
        {"PAPI_BR_NTK", work->branches.conditional - work->branches.conditional_taken},
        {"PAPI_BR_PRC", work->branches.conditional - work->mispredicts.conditional},
        {"PAPI_L1_DCA", work->load.accesses + work->store.accesses},
        {"PAPI_L1_DCM", work->load.l1_misses + work->store.l1_misses},
        {"PAPI_L2_DCA", work->load.l1_misses + work->store.l1_misses},
        {"PAPI_L2_DCR", work->load.l1_misses},
        {"PAPI_L2_DCW", work->store.l1_misses},
        {"PAPI_L2_ICA", work->code.l1_misses},
        {"PAPI_L2_ICH", work->code.l1_misses - work->code.l2_misses},
        {"PAPI_L2_ICM", work->code.l2_misses},
        {"PAPI_L2_LDM", work->load.l2_misses},
        {"PAPI_L2_STM", work->store.l2_misses},
        {"PAPI_TLB_DM", work->load_tlb.walks + work->store_tlb.walks},
        {"PAPI_TLB_IM", work->code_tlb.walks},
        {"PAPI_TLB_TL", work->load_tlb.walks + work->store_tlb.walks + work->code_tlb.walks},
        {"PAPI_LD_INS", work->load.accesses},
        {"PAPI_SR_INS", work->store.accesses},
        {"PAPI_LST_INS", work->load.accesses + work->store.accesses},
        {"PAPI_L1_ICM", work->code.l1_misses},
        {"PAPI_L1_LDM", work->load.l1_misses},
        {"PAPI_L1_STM", work->store.l1_misses},
        {"PAPI_L1_TCM", work->load.l1_misses + work->store.l1_misses + work->code.l1_misses},
        {"PAPI_L3_DCR", work->load.l2_misses},
        {"PAPI_L3_ICA", work->code.l2_misses},
        {"PAPI_L3_TCA", sim_all_traffic(work).l2_misses},
        {"PAPI_L3_LDM", work->load.l3_misses},
        {"PAPI_L3_TCM", sim_all_traffic(work).l3_misses},
        {"PAPI_FP_OPS", sim_all_flops(work)},
        {"PAPI_SP_OPS", sim_flops(work, SIM_SINGLE)},
        {"PAPI_DP_OPS", sim_flops(work, SIM_DOUBLE)},
        {"PAPI_FP_INS", fp_from(work, SIM_SCALAR)},
        {"PAPI_VEC_INS", fp_from(work, SIM_128_BIT)},
    };

    return FIND(counts, metric);
}

/* NAN for a metric that nobody knows, and for a ratio of nothing. */
static double true_value(const struct subject *subject, const char *metric, uint64_t interval)
{
    static double (*const kinds[])(const struct subject *, const char *) = {
        true_top_down, true_cycle_share, true_percentage, true_per_thousand, true_rate};
    double value = (double)interval * true_papi_count(subject, metric);

    for (size_t i = 0; isnan(value) && i < LENGTH(kinds); i++)
        value = kinds[i](subject, metric);
    return value;
}

static bool row_holds_cpu(const struct frame *frame, const struct row *row, const struct cpu *cpu)
{
    char core[32];

    snprintf(core, sizeof core, "S%d-C%d", cpu->socket, cpu->core);
    switch (row->kind) {
    case ROW_CPU: return cpu->id == row->number;
    case ROW_CORE: return strcmp(core, row->id) == 0;
    case ROW_L3: return cpu->l3 == row->number;
    case ROW_NODE: return cpu->node == row->number;
    case ROW_SOCKET: return cpu->socket == row->number;
    case ROW_PMU:
        return strcmp(frame->plan->machine->core_types[cpu->core_type].name, row->id) == 0;
    default: return true;
    }
}

static void add_cpus(struct subject *subject, const struct frame *frame, const struct row *row)
{
    array_each (cpu, &frame->plan->machine->cpus) {
        if (row_holds_cpu(frame, row, cpu)) {
            struct sim_work work = sim_truth(SIM_CPU, cpu->id);

            sim_work_add(&subject->work, &work, 1);
            subject->celsius += sim_celsius(cpu->socket);
            subject->cpus++;
        }
    }
    subject->celsius /= subject->cpus;
}

static struct subject subject_of(struct frame *frame, const struct row *row)
{
    const char *host = frame->plan->machine->host;
    struct subject subject = {.amd = strstr(host, "zen"), .arm = strstr(host, "neoverse")};

    if (row->kind == ROW_TOTAL && frame->whole != ROW_CPU && frame_rows(frame, frame->whole)->count)
        row = frame_rows(frame, frame->whole)->at[0];
    if (row->kind == ROW_PROCESS || row->kind == ROW_THREAD) {
        subject.work = sim_truth(row->kind == ROW_PROCESS ? SIM_PROCESS : SIM_THREAD, row->number);
        subject.one_program = true;
        subject.sampled = frame->whole != ROW_PROCESS;
    } else if (row->kind == ROW_CGROUP) {
        subject.work = sim_cgroup_truth(row->id);
    } else {
        add_cpus(&subject, frame, row);
    }
    subject.cpus = fmax(1, subject.cpus);
    return subject;
}

/* Before Golden Cove, and on Zen 4, the vendor splits the backend by a ratio of stall cycles. */
static bool multiplies_ratios(const char *metric)
{
    return strcmp(metric, "memory_bound_pct") == 0 || strcmp(metric, "core_bound_pct") == 0;
}

/*
 * A count moves in whole steps, which may fall either side of a switch, and the times in /proc/stat
 * in hundredths of a second.
 */
static double granularity(const struct frame *frame, const struct subject *subject,
                          const struct column *column)
{
    double seconds = (double)frame->interval / NS_PER_SECOND;
    const char *name = column->metric.name;

    if (strcmp(column->metric.unit, "/s") == 0)
        return subject->cpus / seconds + subject->sampled * 1e9 * subject->work.switches / 4;
    if (strcmp(name, "ghz") == 0)
        return subject->work.cycles / subject->work.busy / 100 / seconds;
    if (strcmp(name, "system_pct") == 0 && subject->one_program) /* a step for each thread */
        return 2 * ceil(subject->work.busy) / seconds;
    return strcmp(name, "busy_pct") == 0 || strcmp(name, "system_pct") == 0 ? 1 / seconds : 0;
}

/* Some of its CPUs went uncounted, or only an approximate formula has all its events. */
static bool has_gaps(const struct frame *frame, const struct row *row, const struct column *column)
{
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (row->counts[i].blind > 0 || (row->counts[i].running < row->counts[i].enabled &&
                                         plan_group_count(frame->plan, 0) < 2))
            return true;
    return row->estimated || formula_uses(value_binding(frame, row, column)->formula, OP_ESTIMATE);
}

static void audit_figure(struct audit *audit, const struct frame *frame, const struct row *row,
                         const struct subject *subject, const struct column *column)
{
    const char *name = column->metric.name;
    struct value value = value_of(frame, row, column);

    if (value.missing || (multiplies_ratios(name) && !subject->one_program) ||
        (value.estimated && audit->excuses_gaps && has_gaps(frame, row, column)))
        return;
    double truth = true_value(subject, name, frame->interval);
    double error = fmax(0, fabs(value.number - truth) - granularity(frame, subject, column));
    bool is_sparse = subject->sampled && subject->work.busy < 0.02; /* so rounding shows */
    bool exact = value.coverage > 0.999 && !value.estimated && !is_sparse;
    double *worst = exact ? &audit->worst_exact : &audit->worst_multiplexed;

    if (error > 0 && strcmp(column->metric.unit, "%") != 0)
        error *= 100 / truth;
    audit->checked++;
    *worst = fmax(*worst, error);
    if (!isnan(truth) && error <= (exact ? EXACT_TOLERANCE : MULTIPLEXED_TOLERANCE))
        return;
    audit->wrong++;
    printf("%s, %s: %s of %s %s is %g with coverage %.2f, not %g\n", frame->plan->machine->host,
           frame->plan->preset, name, row_kind_name(row->kind), row->id, value.number,
           value.coverage, truth);
}

static void audit_row(struct audit *audit, struct frame *frame, const struct row *row)
{
    struct subject subject = subject_of(frame, row);

    array_each (column, &frame->plan->columns)
        if (!column_is_event(column))
            audit_figure(audit, frame, row, &subject, column);
}

void truth_audit(struct audit *audit, struct frame *frame, enum row_kind kind)
{
    array_each (row, frame_rows(frame, kind))
        if (strcmp((*row)->id, UNATTRIBUTED) != 0)
            audit_row(audit, frame, *row);
    audit_row(audit, frame, frame_total(frame));
}
