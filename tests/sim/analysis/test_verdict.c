/* The verdict, on the simulated workload and on made-up counts. */
#include "support/testing.h"

#include "hwtop/source.h"
#include "hwtop/verdict.h"
#include "sim/kernel/sim.h"
#include "support/planning.h"
#include "support/staging.h"

static struct rig rig;
static struct frame *frame;
static struct verdict verdict;

/* Judges the third frame of the whole machine or, with a PID, of that process. */
static void watch(const char *machine, const char *settings, const char *preset, int pid)
{
    struct target target = {.pids = {&pid, pid != 0, 1}, .user = ANY_USER};
    struct live_request request = {.target = &target,
                                   .row_kinds = 1U << ROW_PROCESS | (pid ? 0 : 1U << ROW_CPU),
                                   .interval = 500 * NS_PER_MS};
    struct source *source;

    rig_close(&rig);
    rig_open(&rig, machine, settings);
    verdict = (struct verdict){0};
    assert_int_equal(catalog_select(rig.catalog, rig.machine, &(struct selection){.preset = preset},
                                    &request.preset, &rig.error),
                     0);
    assert_int_equal(source_open_live(rig.machine, rig.catalog, &request, &source, &rig.error), 0);
    for (int i = 0; i < 3; i++) {
        frame_unref(frame);
        assert_int_equal(source_next(source, NULL, 0, &frame, &rig.error), SOURCE_FRAME);
        verdict_update(&verdict, frame);
    }
    source_close(source);
}

static const char *bound_of(int pid)
{
    array_each (row, frame_rows(frame, ROW_PROCESS)) {
        if ((*row)->number == pid) {
            const struct column *column = verdict_bound_by(frame, *row);

            return column ? column->metric.bound : "";
        }
    }
    return "no such row";
}

TEST(each_process_gets_its_own_bottleneck)
{
    static const char *const machines[] = {"tigerlake", "sapphirerapids", "zen4-epyc"};

    for (size_t i = 0; i < LENGTH(machines); i++) {
        watch(machines[i], "", "overview", 0);
        assert_string_equal(bound_of(SIM_PID_MEMORY), "backend");
        assert_string_equal(bound_of(SIM_PID_BRANCH), "branches");
        watch(machines[i], "", "topdown", SIM_PID_MEMORY);
        assert_string_equal(bound_of(SIM_PID_MEMORY), "memory");
    }
}

TEST(the_machines_verdict_names_cause_evidence_and_next_step)
{
    watch("tigerlake", "", "overview", 0);
    assert_contains(verdict.line, "Bound by backend (46%)");
    assert_contains(verdict.line, "mostly postgres: L3 MPKI 30.9");
    assert_string_equal(verdict.preset, "drill");
    watch("tigerlake", "", "overview", SIM_PID_BRANCH);
    assert_string_equal(verdict.metric, "bad_spec_pct");
    assert_string_equal(verdict.preset, "drill");
    watch("tigerlake", "", "overview", SIM_PID_FLOPS); /* its backend of 21% is flagged too */
    assert_contains(verdict.line, "Mostly retiring (74%)");
    watch("zen4-epyc", "", "overview", 0); /* its faults are many, but few for each CPU */
    assert_contains(verdict.line, "Bound by backend");
    watch("alderlake", "", "overview", 0);
    assert_contains(verdict.line, " on cpu_core, mostly postgres"); /* it runs on both types */
    assert_string_equal(bound_of(SIM_PID_MEMORY), "backend");
}

static void start_made_up(const char *preset)
{
    rig_close(&rig);
    rig_open(&rig, "tigerlake", "pmu=0");
    assert_int_equal(rig_plan(&rig, preset, NULL, NULL), 0);
    verdict = (struct verdict){0};
}

/* One CPU, and one process on it; times are shares of the interval. */
static const char *judge(double busy, double steal, double wait, double faults)
{
    frame_unref(frame);
    frame = rig_frame(&rig, ROW_CPU);
    struct row *cpu = frame_numbered_row(frame, ROW_CPU, 0, 0);
    struct row *process = frame_numbered_row(frame, ROW_PROCESS, 7, 0);

    process->name = "worker";
    rig_count(&rig, cpu, 0, "busy-time", busy * 1e9);
    rig_count(&rig, cpu, 0, "steal-time", steal * 1e9);
    rig_count(&rig, cpu, 0, "page-faults", faults);
    rig_count(&rig, process, 0, "busy-time", busy * 1e9);
    rig_count(&rig, process, 0, "wait-time", wait * 1e9);
    rig_count(&rig, process, 0, "page-faults", faults);
    verdict_update(&verdict, frame);
    return verdict.line;
}

TEST(without_a_pmu_the_kernels_figures_still_tell)
{
    start_made_up("software");
    assert_contains(judge(0.6, 0.4, 0, 0), "steal (40");
    start_made_up("software");
    assert_contains(judge(0.5, 0, 0.5, 0), "run queue (50%)");
    assert_contains(verdict.line, "in worker");
    start_made_up("software");
    assert_contains(judge(0.9, 0, 0, 4e5), "faults (400k/s), mostly worker");
}

/* Each process keeps so many CPUs busy, with that many faults; a negative number is not counted. */
static const char *blame(size_t count, const double cpus[], const double faults[])
{
    start_made_up("software");
    frame_unref(frame);
    frame = rig_frame(&rig, ROW_CPU);
    struct row *cpu = frame_numbered_row(frame, ROW_CPU, 0, 0);

    rig_count(&rig, cpu, 0, "busy-time", 1e9);
    rig_count(&rig, cpu, 0, "page-faults", 9e5);
    for (size_t i = 0; i < count; i++) {
        struct row *process = frame_numbered_row(frame, ROW_PROCESS, (int)i + 1, 0);

        rig_count(&rig, process, 0, "busy-time", cpus[i] * 1e9);
        if (faults[i] >= 0)
            rig_count(&rig, process, 0, "page-faults", faults[i]);
    }
    verdict_update(&verdict, frame);
    return strchr(verdict.line, ')');
}

TEST(a_task_is_blamed_only_as_far_as_it_stands_out)
{
    assert_string_equal(blame(2, (double[]){0.5, 0.5}, (double[]){3e5, 6e5}), "), mostly 2");
    assert_string_equal(blame(3, (double[]){0.3, 0.3, 0.3}, (double[]){2e5, 4e5, 3e5}),
                        "), led by 2");
    assert_string_equal(blame(2, (double[]){0.9, 0.1}, (double[]){4e5, 5e5}), "), mostly 2");
    assert_string_equal(blame(2, (double[]){0.9, 0.1}, (double[]){-1, 3e5}), ")");
}

/* Its tasks are counted in bursts, so the busiest has a coverage of a few percent. */
TEST(a_big_machine_blames_its_big_task_at_a_short_interval)
{
    struct stage *stage = stage_open("zen4-epyc", "", "-P drill -d 0.3");

    stage_run(stage, 8);
    assert_shows(stage, "Bound by .*, mostly postgres");
    /* SMT contention is in a group of its own here, and comes and goes between the bursts. */
    assert_hides(stage, "invalid");
    stage_close(stage);
}

TEST(shares_that_cannot_be_true_are_no_all_clear)
{
    rig_close(&rig);
    rig_open(&rig, "skylake", "");
    assert_int_equal(rig_plan(&rig, NULL, NULL, "retiring_pct=rc1,backend_pct=rc2"), 0);
    frame_unref(frame);
    frame = rig_frame(&rig, ROW_CPU);
    struct row *cpu = frame_numbered_row(frame, ROW_CPU, 0, 0);

    rig_count(&rig, cpu, 0, "rc1", 90);
    rig_count(&rig, cpu, 0, "rc2", 90);
    assert_contains(verdict_of_row(frame, cpu).text, "do not add up");
}

TEST(a_narrow_screen_drops_the_evidence_whole)
{
    struct stage *stage = stage_open("alderlake", "", "");

    stage_run(stage, 3);
    assert_shows(stage, "mostly postgres: L3 MPKI");
    stage_resize(stage, 80, 24);
    assert_shows(stage, "on cpu_core, mostly postgres$");
    stage_close(stage);
}

TEST(a_verdict_on_one_task_holds_with_that_tasks_figures)
{
    start_made_up("software");
    assert_contains(judge(0.5, 0, 0.5, 0), "(50%) in worker");
    assert_contains(judge(0.5, 0, 0.2, 0), "(20%) in worker");
}

TEST(a_verdict_holds_through_a_blip_and_is_silent_when_idle)
{
    start_made_up("software");
    assert_string_equal(judge(0.9, 0, 0, 0), "");
    assert_string_equal(judge(0.6, 0.4, 0, 0), "");
    assert_string_equal(judge(0.6, 0.4, 0, 0), "");
    assert_contains(judge(0.6, 0.4, 0, 0), "steal (40");
    assert_contains(judge(0.9, 0.09, 0, 0), "steal (9");
    assert_contains(judge(0.6, 0.3, 0, 0), "steal (30");
    assert_string_equal(judge(0.01, 0.4, 0, 0), "");
    start_made_up("software");
    assert_contains(judge(0.9, 0, 0, 4e5), "faults (400k/s)");
    assert_string_equal(judge(0.9, 0, 0, 0), ""); /* never "faults (0/s)" */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_process_gets_its_own_bottleneck),
        cmocka_unit_test(the_machines_verdict_names_cause_evidence_and_next_step),
        cmocka_unit_test(without_a_pmu_the_kernels_figures_still_tell),
        cmocka_unit_test(a_task_is_blamed_only_as_far_as_it_stands_out),
        cmocka_unit_test(a_big_machine_blames_its_big_task_at_a_short_interval),
        cmocka_unit_test(shares_that_cannot_be_true_are_no_all_clear),
        cmocka_unit_test(a_narrow_screen_drops_the_evidence_whole),
        cmocka_unit_test(a_verdict_on_one_task_holds_with_that_tasks_figures),
        cmocka_unit_test(a_verdict_holds_through_a_blip_and_is_silent_when_idle),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
