/* Following tasks on simulated PMUs. test_truth.c checks the figures of a steady load. */
#include <errno.h>

#include "sim/kernel/sim.h"
#include "support/testing.h"
#include "support/truth.h"
#include "support/watch.h"

static void start(struct watch *watch, const char *machine, const char *settings)
{
    sim_reset(machine);
    sim_set("%s", settings);
    assert_int_equal(watch_open(watch), 0);
    assert_int_equal(watch_next(watch), 0);
}

static void finish(struct watch *watch)
{
    watch_close(watch);
    assert_int_equal(sim_open_descriptors(), 0);
    assert_int_equal(sim_open_maps(), 0);
}

static const struct row *row_of(const struct watch *watch, enum row_kind kind, int id)
{
    array_each (row, frame_rows(watch->frame, kind))
        if ((*row)->number == id)
            return *row;
    fail_msg("no row for %d", id);
    return NULL;
}

static struct value value_in(const struct watch *watch, enum row_kind kind, int id,
                             const char *metric)
{
    return value_named(watch->frame, row_of(watch, kind, id), metric);
}

static void assert_true_values(const struct watch *watch, enum row_kind kind)
{
    struct audit audit = {0};

    truth_audit(&audit, watch->frame, kind);
    assert_true(audit.checked > 0);
    assert_int_equal(audit.wrong, 0);
}

static bool has_note(const struct watch *watch, const char *part)
{
    array_each (note, &watch->frame->notes)
        if (strstr(*note, part))
            return true;
    return false;
}

TEST(thread_rows_cost_no_multiplexing)
{
    struct watch watch = {.preset = "overview", .pid = SIM_PID_MEMORY, .by = ROW_THREAD};

    start(&watch, "tigerlake", "uid=0");
    assert_false(watch_total(&watch, "backend_pct").estimated);
    assert_near(value_in(&watch, ROW_THREAD, SIM_PID_MEMORY + 1, "backend_pct").coverage, 1, 0);
    finish(&watch);
}

TEST(a_late_thread_is_never_its_creators)
{
    struct watch watch = {.preset = "overview", .pid = SIM_PID_BRANCH, .by = ROW_THREAD};

    start(&watch, "tigerlake", "uid=0 thread=9310@1.52");
    double busy = value_in(&watch, ROW_THREAD, SIM_PID_BRANCH, "busy_pct").number;
    assert_int_equal(watch_next(&watch), 0);
    assert_true(value_in(&watch, ROW_THREAD, SIM_PID_BRANCH, "busy_pct").number <= busy);
    assert_near(value_in(&watch, ROW_THREAD, SIM_FIRST_BORN, "busy_pct").number, 0.48 * busy, 1);
    assert_near(watch_total(&watch, "busy_pct").number, 1.48 * busy, 2);

    assert_int_equal(watch_next(&watch), 0);
    assert_near(value_in(&watch, ROW_THREAD, SIM_PID_BRANCH, "busy_pct").number, busy, 0.5);
    assert_near(value_in(&watch, ROW_THREAD, SIM_FIRST_BORN, "busy_pct").number, busy, 0.5);
    assert_true_values(&watch, ROW_THREAD);
    finish(&watch);
}

/* With too few descriptors to hear of its birth, hwtop finds it at the next poll. */
TEST(a_late_thread_has_its_first_moments_on_its_own_core_type)
{
    struct watch watch = {
        .metrics = "ipc,backend_pct,busy_pct", .pid = SIM_PID_FLOPS, .by = ROW_THREAD};

    start(&watch, "alderlake", "uid=0 descriptors=90 thread=7788@1.52");
    assert_int_equal(watch_next(&watch), 0);
    assert_int_equal(value_in(&watch, ROW_THREAD, SIM_FIRST_BORN, "backend_pct").missing,
                     MISSING_NONE);
    assert_near(value_in(&watch, ROW_THREAD, SIM_FIRST_BORN, "busy_pct").number, 48, 0.5);
    assert_true(has_note(&watch, "brief tasks are unattributed"));
    finish(&watch);
}

TEST(a_child_that_ends_before_each_group_has_run_gets_a_note)
{
    struct watch watch = {.preset = "overview", .pid = SIM_PID_FLOPS, .by = ROW_PROCESS};

    start(&watch, "zen4-epyc", "uid=0 brief fork=7788@1.5 exit=20000@1.51");
    assert_false(has_note(&watch, "had its turn"));
    assert_int_equal(watch_next(&watch), 0);
    assert_true(has_note(&watch, "had its turn"));
    finish(&watch);
}

TEST(a_process_is_split_by_cpu_without_inflation)
{
    struct watch watch = {.preset = "cache", .pid = SIM_PID_BRANCH, .by = ROW_CPU};
    double busy = 0;
    size_t visited = 0;

    start(&watch, "alderlake", "uid=0");
    array_each (cpu, frame_rows(watch.frame, ROW_CPU)) {
        busy += value_named(watch.frame, *cpu, "busy_pct").number;
        visited += value_named(watch.frame, *cpu, "busy_pct").number > 0;
    }
    assert_int_equal(visited, 2);
    assert_near(busy, watch_total(&watch, "busy_pct").number, 0.01);
    assert_true_values(&watch, ROW_PROCESS);
    finish(&watch);
}

TEST(an_exit_is_noticed_with_and_without_a_pidfd)
{
    static const char *const machines[] = {"tigerlake", "zen4-epyc"};

    for (size_t i = 0; i < LENGTH(machines); i++) {
        struct watch watch = {.metrics = "ipc,busy_pct", .pid = SIM_PID_FLOPS, .by = ROW_PROCESS};

        start(&watch, machines[i], "uid=0 exit=7788@1.4");
        assert_int_equal(watch_next(&watch), 0);
        assert_near((double)watch.frame->interval, 0.43e9, 0.04e9);
        assert_true(row_of(&watch, ROW_PROCESS, SIM_PID_FLOPS)->exited);
        assert_string_equal(row_of(&watch, ROW_PROCESS, SIM_PID_FLOPS)->name, "solver");
        assert_true(watch_total(&watch, "ipc").number > 1);
        assert_int_equal(watch_next(&watch), -ESRCH);
        finish(&watch);
    }
}

TEST(too_few_descriptors_are_spent_on_the_busiest)
{
    struct watch watch = {.metrics = "ipc,busy_pct", .pid = SIM_PID_MEMORY, .by = ROW_THREAD};

    start(&watch, "tigerlake", "uid=0 descriptors=53");
    assert_int_equal(watch_next(&watch), 0);
    assert_int_equal(value_in(&watch, ROW_THREAD, SIM_PID_MEMORY + 1, "ipc").missing, MISSING_NONE);
    assert_int_equal(value_in(&watch, ROW_THREAD, SIM_PID_MEMORY + 3, "ipc").missing,
                     MISSING_UNSCHEDULED);
    assert_near(watch_total(&watch, "ipc").coverage, 0.52, 0.02);
    assert_near(watch_total(&watch, "busy_pct").number, 370, 1);
    assert_true(has_note(&watch, "at least 50% of the CPU time"));
    finish(&watch);
}

TEST(without_perf_a_process_still_has_what_proc_knows)
{
    static const char *const obstacles[] = {"uid=1000 paranoid=3", "uid=0 seccomp", "uid=1000"};

    for (size_t i = 0; i < LENGTH(obstacles); i++) {
        struct watch watch = {.metrics = "ipc,busy_pct,switches_per_s,faults_per_s,wait_pct",
                              .pid = SIM_PID_MEMORY,
                              .by = ROW_THREAD};

        start(&watch, "tigerlake", obstacles[i]);
        assert_int_equal(watch_total(&watch, "ipc").missing, MISSING_FORBIDDEN);
        assert_near(watch_total(&watch, "busy_pct").number, 370, 1);
        assert_true(watch_total(&watch, "switches_per_s").number > 0);
        assert_true(value_in(&watch, ROW_THREAD, SIM_PID_MEMORY, "faults_per_s").number > 0);
        assert_true_values(&watch, ROW_THREAD);
        finish(&watch);
    }
}

TEST(an_ordinary_user_counts_their_own_tasks_and_reads_the_rest)
{
    for (enum row_kind kind = ROW_PROCESS; kind <= ROW_THREAD; kind++) {
        struct watch watch = {.metrics = "ipc,busy_pct,faults_per_s", .by = kind};

        start(&watch, "tigerlake", "uid=1000 paranoid=1 fork=7788@1.5 exit=9310@1.5");
        for (int frame = 0; frame < 3; frame++)
            assert_int_equal(watch_next(&watch), 0);
        assert_near(value_in(&watch, kind, SIM_PID_FLOPS, "ipc").coverage, 1, 0);
        assert_true(value_in(&watch, kind, SIM_FIRST_BORN, "ipc").number > 1);
        assert_near(value_in(&watch, kind, SIM_PID_FLOPS, "busy_pct").number, 100, 0.5);
        assert_int_equal(value_in(&watch, kind, SIM_PID_MEMORY, "ipc").missing, MISSING_FORBIDDEN);
        assert_true(value_in(&watch, kind, SIM_PID_MEMORY, "faults_per_s").number > 0);
        assert_true_values(&watch, kind);
        finish(&watch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thread_rows_cost_no_multiplexing),
        cmocka_unit_test(a_late_thread_is_never_its_creators),
        cmocka_unit_test(a_late_thread_has_its_first_moments_on_its_own_core_type),
        cmocka_unit_test(a_child_that_ends_before_each_group_has_run_gets_a_note),
        cmocka_unit_test(a_process_is_split_by_cpu_without_inflation),
        cmocka_unit_test(an_exit_is_noticed_with_and_without_a_pidfd),
        cmocka_unit_test(too_few_descriptors_are_spent_on_the_busiest),
        cmocka_unit_test(without_perf_a_process_still_has_what_proc_knows),
        cmocka_unit_test(an_ordinary_user_counts_their_own_tasks_and_reads_the_rest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
