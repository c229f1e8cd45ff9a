/* What stands between hwtop and the counters is named, and never becomes a number. */
#include "probe/obstacle.h"
#include "support/discover.h"
#include "support/testing.h"
#include "support/truth.h"
#include "support/watch.h"

static void advance(struct watch *watch, int frames)
{
    struct audit audit = {0};

    for (int i = 0; i < frames; i++) {
        if (watch_next(watch) != 0)
            fail_msg("%s", watch->error.message);
        truth_audit(&audit, watch->frame, watch->by);
    }
    assert_int_equal(audit.wrong, 0);
    assert_true(audit.checked > 0);
}

static void start(struct watch *watch, const char *machine, const char *settings)
{
    sim_reset(machine);
    sim_set("%s", settings);
    if (watch_open(watch) != 0)
        fail_msg("%s", watch->error.message);
    advance(watch, 1);
}

static const char *first_note(const struct watch *watch)
{
    return watch->frame->notes.count ? watch->frame->notes.at[0] : "";
}

TEST(a_stolen_counter_is_planned_around_and_taken_back)
{
    struct watch watch = {.preset = "topdown"};

    start(&watch, "zen4-epyc", "watchdog=0");
    assert_string_equal(first_note(&watch), "");
    sim_set("steal=2@1.5");
    advance(&watch, 4);
    assert_contains(first_note(&watch), "holds 2 of the 6 counters");
    array_each (column, &watch.frame->plan->columns)
        if (column_is_listed(column))
            assert_int_equal(watch_total(&watch, column->metric.name).missing, MISSING_NONE);
    sim_set("steal=0");
    advance(&watch, 12);
    assert_int_equal(watch.frame->plan->capacity[0].general, 6);
    assert_string_equal(first_note(&watch), "");
    watch_close(&watch);
}

TEST(a_process_is_counted_again_after_a_theft)
{
    struct watch watch = {.preset = "cache", .pid = SIM_PID_MEMORY, .by = ROW_THREAD};

    start(&watch, "zen1", "steal=3@1.5");
    advance(&watch, 4);
    assert_contains(first_note(&watch), "holds 3 of the 6 counters");
    assert_int_equal(watch_total(&watch, "l2_miss_pct").missing, MISSING_NONE);
    watch_close(&watch);
}

TEST(with_every_counter_stolen_nothing_is_made_up)
{
    struct watch watch = {.preset = "overview"};

    start(&watch, "zen1", "steal=6@1.5");
    advance(&watch, 6);
    assert_int_equal(watch_total(&watch, "ipc").missing, MISSING_UNSCHEDULED);
    assert_int_equal(watch_total(&watch, "busy_pct").missing, MISSING_NONE);
    sim_set("steal=0");
    advance(&watch, 30);
    assert_int_equal(watch_total(&watch, "ipc").missing, MISSING_NONE);
    watch_close(&watch);
}

TEST(each_obstacle_is_named_and_leaves_what_proc_knows)
{
    static const struct {
        const char *machine, *settings;
        pid_t pid;
        enum missing ipc;
        const char *note;
    } cases[] = {
        {"vm-zero", "", 0, MISSING_IMPLAUSIBLE, "always read 0"},
        {"vm-zero", "", SIM_PID_FLOPS, MISSING_IMPLAUSIBLE, "always read 0"},
        {"tigerlake", "pmu=0", 0, MISSING_UNSUPPORTED, "PMU"},
        {"tigerlake", "seccomp", 0, MISSING_FORBIDDEN, "seccomp"},
        {"tigerlake", "seccomp", SIM_PID_FLOPS, MISSING_FORBIDDEN, "seccomp"},
        {"tigerlake", "uid=1000 paranoid=3", 0, MISSING_FORBIDDEN, "paranoid is 3"},
        {"tigerlake", "uid=1000 paranoid=3 perfmon", SIM_PID_FLOPS, MISSING_FORBIDDEN,
         "paranoid is 3"},
        {"tigerlake", "uid=1000 paranoid=2", 0, MISSING_FORBIDDEN, "paranoid is 2"},
        {"tigerlake", "uid=1000 paranoid=2", SIM_PID_FLOPS, MISSING_NONE, "paranoid is 2"},
        {"tigerlake", "uid=1000 paranoid=1", 0, MISSING_FORBIDDEN, "paranoid is 1"},
        {"tigerlake", "uid=1000 paranoid=1", SIM_PID_FLOPS, MISSING_NONE, ""},
        {"tigerlake", "uid=1000 paranoid=0", 0, MISSING_NONE, ""},
        {"tigerlake", "uid=1000 paranoid=2 perfmon", 0, MISSING_NONE, ""},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct watch watch = {
            .preset = "overview", .pid = cases[i].pid, .by = cases[i].pid ? ROW_PROCESS : ROW_CPU};

        start(&watch, cases[i].machine, cases[i].settings);
        if (watch_total(&watch, "ipc").missing != cases[i].ipc)
            fail_msg("case %zu: IPC is %s", i, missing_name(watch_total(&watch, "ipc").missing));
        assert_int_equal(watch_total(&watch, "busy_pct").missing, MISSING_NONE);
        assert_contains(first_note(&watch), cases[i].note);
        assert_int_equal(watch.frame->notes.count > 0, *cases[i].note != '\0');
        watch_close(&watch);
    }
}

/* perf would say 0: a switch happens in the kernel, which this user may not count. */
TEST(switches_come_from_proc_in_user_mode)
{
    struct watch watch = {.preset = "software", .pid = SIM_PID_BRANCH, .by = ROW_PROCESS};

    start(&watch, "zen3-wsl2", "");
    assert_true(watch.frame->plan->user_only);
    assert_near(watch_total(&watch, "switches_per_s").number, 40, 1);
    watch_close(&watch);
}

TEST(a_missing_uncore_driver_is_named_on_bare_metal_only)
{
    struct machine *machine = boot_and_discover("zen1", "");
    struct obstacle obstacle;

    assert_false(obstacle_in_uncore(machine, &obstacle));
    machine_unref(machine);
    machine = boot_and_discover("zen3-wsl2", "");
    assert_false(obstacle_in_uncore(machine, &obstacle));
    machine->virtual = false;
    assert_true(obstacle_in_uncore(machine, &obstacle));
    assert_string_equal(obstacle.remedy->command, "sudo modprobe amd_uncore");
    machine_unref(machine);
}

TEST(an_idle_loop_that_polls_is_noted_for_cpu_rows)
{
    boot("tigerlake", "");
    sim_folder("/proc");
    sim_file("cmdline", "ro idle=poll quiet");
    struct machine *machine = discover();

    assert_contains(machine_diagnose(machine, true).lines[0], "Idle CPUs poll");
    assert_int_equal(machine_diagnose(machine, false).count, 0);
    machine_unref(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stolen_counter_is_planned_around_and_taken_back),
        cmocka_unit_test(a_process_is_counted_again_after_a_theft),
        cmocka_unit_test(with_every_counter_stolen_nothing_is_made_up),
        cmocka_unit_test(each_obstacle_is_named_and_leaves_what_proc_knows),
        cmocka_unit_test(switches_come_from_proc_in_user_mode),
        cmocka_unit_test(a_missing_uncore_driver_is_named_on_bare_metal_only),
        cmocka_unit_test(an_idle_loop_that_polls_is_noted_for_cpu_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
