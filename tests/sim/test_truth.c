/* Every preset on every simulated machine, against what the workload really did. */
#include <stdio.h>

#include "sim/kernel/sim.h"
#include "support/testing.h"
#include "support/truth.h"
#include "support/watch.h"

/* Long enough for a hundredth of a second, the step of /proc/stat, not to matter. */
#define LONG_INTERVAL (1000 * NS_PER_SECOND)

static struct audit overall;

static void start(struct watch *watch)
{
    if (watch_open(watch) != 0 || watch_next(watch) != 0)
        fail_msg("%s", watch->error.message);
}

static void assert_true_values(const struct watch *watch)
{
    size_t wrong = overall.wrong;

    truth_audit(&overall, watch->frame, watch->by);
    assert_int_equal(overall.wrong, wrong);
}

static struct value value_in(const struct watch *watch, const char *id, const char *metric)
{
    array_each (row, frame_rows(watch->frame, watch->by))
        if (strcmp((*row)->id, id) == 0)
            return value_named(watch->frame, *row, metric);
    fail_msg("no row %s", id);
    return (struct value){0};
}

static bool has_number(const struct watch *watch, const struct column *column)
{
    /* What differs between core types is shown for each, and not in rows that mix them. */
    const enum row_kind kinds[] = {watch->by, watch->by == ROW_SOCKET ? ROW_PMU : watch->by};

    for (size_t i = 0; i < LENGTH(kinds); i++)
        array_each (row, frame_rows(watch->frame, kinds[i]))
            if (!value_of(watch->frame, *row, column).missing)
                return true;
    return !watch_total(watch, column->metric.name).missing;
}

/* The kernel keeps no run-queue time for a cgroup. Tasks may shun a type of core, or mix two. */
static bool is_beyond_the_target(const struct watch *watch, const struct column *column)
{
    bool of_every_core_type = true;

    for (int type = 0; type < watch->machine->core_type_count; type++)
        of_every_core_type &= !column->bindings[type].missing;
    if (watch->cgroup && strcmp(column->metric.name, "wait_pct") == 0)
        return true;
    return !row_kind_is_topology(watch->by) && !column->missing &&
           (!of_every_core_type ||
            (watch->machine->core_type_count > 1 && watch->pid == SIM_PID_BRANCH));
}

/* A column has a number somewhere, says why it has none, or means nothing in rows of this kind. */
static void audit_gaps(const struct watch *watch)
{
    array_each (column, &watch->frame->plan->columns) {
        if (!column_is_listed(column) || has_number(watch, column) ||
            (column->missing ? *column->why : !(column->row_kinds & 1U << watch->by)))
            continue;
        if (is_beyond_the_target(watch, column))
            continue;
        if (watch_total(watch, column->metric.name).missing == MISSING_FORBIDDEN &&
            watch->frame->notes.count)
            continue;
        printf("%s, %s: %s by %s has no number and no reason\n", watch->machine->host,
               watch->preset, column->metric.name, row_kind_name(watch->by));
        overall.wrong++;
    }
}

static void audit_everything(struct watch pattern, const char *settings)
{
    struct catalog *catalog = catalog_open();
    size_t wrong = overall.wrong;

    for (size_t machine = 0; sim_machine_name(machine); machine++) {
        for (size_t preset = 0; catalog_preset_at(catalog, preset); preset++) {
            struct watch watch = pattern;

            watch.preset = catalog_preset_at(catalog, preset)->name;
            sim_reset(sim_machine_name(machine));
            sim_set("%s", settings);
            start(&watch);
            truth_audit(&overall, watch.frame, watch.by);
            audit_gaps(&watch);
            watch_close(&watch);
        }
    }
    catalog_close(catalog);
    assert_int_equal(overall.wrong, wrong);
}

TEST(every_preset_is_true_of_each_cpu)
{
    audit_everything((struct watch){.by = ROW_CPU, .interval = LONG_INTERVAL}, "uid=0");
}

TEST(every_preset_is_true_of_each_core)
{
    audit_everything((struct watch){.by = ROW_CORE, .interval = LONG_INTERVAL}, "uid=0");
}

TEST(every_preset_is_true_of_each_socket)
{
    audit_everything((struct watch){.by = ROW_SOCKET, .interval = LONG_INTERVAL}, "uid=0");
}

TEST(every_preset_is_true_of_each_core_type)
{
    audit_everything((struct watch){.by = ROW_PMU, .interval = LONG_INTERVAL}, "uid=0");
}

TEST(every_preset_is_true_of_each_process_on_the_machine)
{
    audit_everything((struct watch){.by = ROW_PROCESS, .interval = NS_PER_SECOND}, "uid=0");
}

TEST(every_preset_is_true_of_the_threads_of_a_process)
{
    audit_everything(
        (struct watch){.pid = SIM_PID_MEMORY, .by = ROW_THREAD, .interval = 10 * NS_PER_SECOND},
        "uid=0");
}

/* On a hybrid machine it spends half of its time on each type of core. */
TEST(every_preset_is_true_of_an_ordinary_users_process)
{
    audit_everything(
        (struct watch){.pid = SIM_PID_BRANCH, .by = ROW_PROCESS, .interval = 10 * NS_PER_SECOND},
        "uid=1000 paranoid=1");
}

TEST(every_preset_is_true_of_a_container)
{
    audit_everything(
        (struct watch){.cgroup = SIM_CONTAINER, .by = ROW_CGROUP, .interval = LONG_INTERVAL},
        "uid=0");
}

/* Without this, a catalog that measured nothing would never be wrong. */
TEST(each_machine_measures_what_it_can)
{
#define LEVEL_1 "retiring_pct,bad_spec_pct,frontend_pct,backend_pct,"
#define LEVEL_2 LEVEL_1 "fetch_latency_pct,mispredict_pct,core_bound_pct,"
#define BASICS "ipc,branch_miss_pct,cache_miss_pct,l1d_miss_pct,l2_miss_pct,l1i_mpki,dtlb_mpki,"
#define PACKAGE "llc_miss_pct,package_watts,temperature,"
    static const char *const cases[][2] = {
        {"skylake", BASICS LEVEL_2 PACKAGE "heavy_ops_pct,dram_stall_pct,dram_read_gbps,gflops"},
        {"tigerlake", BASICS LEVEL_2 PACKAGE "dram_read_gbps,vector512_pct,prefetch_nta_pki"},
        {"sapphirerapids", BASICS LEVEL_2 PACKAGE "heavy_ops_pct,dram_write_gbps,dram_watts"},
        {"alderlake", BASICS LEVEL_2 PACKAGE "dram_stall_pct,dram_read_gbps"},
        {"zen1", BASICS PACKAGE "frontend_stall_pct,backend_stall_pct,dram_gbps,gflops"},
        {"zen3-wsl2", BASICS "frontend_stall_pct,dram_fill_pki,gflops"},
        {"zen4-epyc", BASICS LEVEL_2 PACKAGE "smt_pct,heavy_ops_pct,gflops,vector512_pct"},
        {"neoverse-n2", BASICS LEVEL_1 "llc_miss_pct,load_stall_pct,gflops"},
        {"vm-zero", "busy_pct,switches_per_s,faults_per_s"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct watch watch = {.metrics = cases[i][1], .by = ROW_PMU, .interval = LONG_INTERVAL};

        sim_reset(cases[i][0]);
        sim_set("uid=0");
        start(&watch);
        array_each (column, &watch.frame->plan->columns)
            if (column_is_listed(column) && !has_number(&watch, column))
                fail_msg("%s lacks %s", cases[i][0], column->metric.name);
        assert_true_values(&watch);
        watch_close(&watch);
    }
}

TEST(papi_names_count_what_they_say)
{
    for (size_t machine = 0; sim_machine_name(machine); machine++) {
        struct watch watch = {
            .metrics = "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_BR_INS,PAPI_BR_CN,PAPI_BR_UCN,PAPI_BR_TKN,"
                       "PAPI_BR_NTK,PAPI_BR_PRC,PAPI_L1_DCA,PAPI_L2_DCA,PAPI_L2_DCR,PAPI_L2_DCW,"
                       "PAPI_L2_ICA,PAPI_L2_ICH,PAPI_L2_ICM,PAPI_L2_LDM,PAPI_L2_STM,PAPI_TLB_DM,"
                       "PAPI_TLB_IM,PAPI_FP_OPS,PAPI_SP_OPS,PAPI_DP_OPS,PAPI_FP_INS,PAPI_VEC_INS,"
                       "PAPI_L1_DCM,PAPI_TLB_TL,PAPI_LD_INS,PAPI_SR_INS,PAPI_LST_INS,PAPI_L1_ICM,"
                       "PAPI_L1_LDM,PAPI_L1_STM,PAPI_L1_TCM,PAPI_L3_DCR,PAPI_L3_ICA,PAPI_L3_TCA,"
                       "PAPI_L3_LDM,PAPI_L3_TCM",
            .pid = SIM_PID_FLOPS,
            .by = ROW_PROCESS};

        sim_reset(sim_machine_name(machine));
        sim_set("uid=0");
        start(&watch);
        assert_true_values(&watch);
        watch_close(&watch);
    }
}

TEST(skylake_top_down_is_exact_by_core_and_an_estimate_by_cpu)
{
    for (enum row_kind kind = ROW_CPU; kind <= ROW_CORE; kind++) {
        struct watch watch = {.metrics = "retiring_pct,frontend_pct", .by = kind};

        sim_reset("skylake");
        start(&watch);
        struct value value = value_in(&watch, kind == ROW_CORE ? "S0-C3" : "3", "retiring_pct");
        assert_int_equal(value.missing, MISSING_NONE);
        assert_int_equal(value.estimated, kind == ROW_CPU);
        assert_true_values(&watch);
        watch_close(&watch);
    }
}

TEST(zen4_has_all_five_shares_on_five_counters)
{
    struct watch watch = {.preset = "overview"};
    double sum = 0;

    sim_reset("zen4-epyc");
    start(&watch);
    assert_int_equal(watch.frame->plan->capacity[0].general, 5);
    array_each (column, &watch.frame->plan->columns)
        if (column_is_stacked(column))
            sum += value_in(&watch, "1", column->metric.name).number;
    assert_near(sum, 100, 0.01);
    assert_true(value_in(&watch, "1", "smt_pct").number > 40);
    assert_true_values(&watch);
    watch_close(&watch);
}

/* Uncorrected, the erratum would add a fifth of all slots to the frontend. */
TEST(the_n2_erratum_is_corrected)
{
    struct watch watch = {.preset = "topdown", .pid = SIM_PID_FLOPS, .by = ROW_PROCESS};

    sim_reset("neoverse-n2");
    start(&watch);
    assert_near(watch_total(&watch, "frontend_pct").number, 4, 0.01);
    assert_near(watch_total(&watch, "retiring_pct").number, 74, 0.01);
    watch_close(&watch);
}

TEST(a_hybrid_has_top_down_only_for_each_core_type)
{
    struct watch watch = {.preset = "overview", .by = ROW_PMU};

    sim_reset("alderlake");
    start(&watch);
    assert_int_equal(value_in(&watch, "cpu_core", "backend_pct").missing, MISSING_NONE);
    assert_int_equal(value_in(&watch, "cpu_atom", "backend_pct").missing, MISSING_NONE);
    assert_int_equal(watch_total(&watch, "backend_pct").missing, MISSING_UNSUPPORTED);
    watch_close(&watch);
}

TEST(a_task_that_moves_has_top_down_for_each_core_type)
{
    struct watch watch = {.preset = "overview", .pid = SIM_PID_BRANCH, .by = ROW_PMU};

    sim_reset("alderlake");
    start(&watch);
    assert_near(value_in(&watch, "cpu_core", "bad_spec_pct").number, 41, 0.5);
    assert_near(value_in(&watch, "cpu_atom", "bad_spec_pct").number, 41, 3);
    watch_close(&watch);
}

static int report(void **state)
{
    (void)state;
    printf("%zu figures checked; the worst error is %.2f, or %.2f when multiplexed or estimated\n",
           overall.checked, overall.worst_exact, overall.worst_multiplexed);
    return 0;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_preset_is_true_of_each_cpu),
        cmocka_unit_test(every_preset_is_true_of_each_core),
        cmocka_unit_test(every_preset_is_true_of_each_socket),
        cmocka_unit_test(every_preset_is_true_of_each_core_type),
        cmocka_unit_test(every_preset_is_true_of_each_process_on_the_machine),
        cmocka_unit_test(every_preset_is_true_of_the_threads_of_a_process),
        cmocka_unit_test(every_preset_is_true_of_an_ordinary_users_process),
        cmocka_unit_test(every_preset_is_true_of_a_container),
        cmocka_unit_test(each_machine_measures_what_it_can),
        cmocka_unit_test(papi_names_count_what_they_say),
        cmocka_unit_test(skylake_top_down_is_exact_by_core_and_an_estimate_by_cpu),
        cmocka_unit_test(zen4_has_all_five_shares_on_five_counters),
        cmocka_unit_test(the_n2_erratum_is_corrected),
        cmocka_unit_test(a_hybrid_has_top_down_only_for_each_core_type),
        cmocka_unit_test(a_task_that_moves_has_top_down_for_each_core_type),
    };

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, report);
}
