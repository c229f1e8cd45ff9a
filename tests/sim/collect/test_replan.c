/* Live plans beside other users of the PMU, and who is blamed for what. */
#include "collect/replan.h"

#include <linux/perf_event.h>

#include "os/os.h"
#include "sim/kernel/sim.h"
#include "support/planning.h"
#include "support/testing.h"
#include "support/watch.h"

static struct watch watch;
static intset rivals;

static void end_rivals(void)
{
    array_each (fd, &rivals)
        os_close(*fd);
    array_free(&rivals);
}

static int tear_down(__attribute__((unused)) void **state)
{
    watch_close(&watch);
    end_rivals();
    watch = (struct watch){0};
    return 0;
}

/* As perf stat -a does: not pinned, but a CPU's groups are served before any task's. */
static void rival_takes_slots(void)
{
    const struct perf_event_attr slots = {
        .size = sizeof slots, .type = PERF_TYPE_RAW, .config = 0x400};

    for (int cpu = 0, fd; (fd = os_perf_open(&slots, -1, cpu, -1, 0)) >= 0; cpu++)
        intset_add(&rivals, fd);
    assert_true(rivals.count > 1);
}

static void watch_solver(void)
{
    watch = (struct watch){.pid = SIM_PID_FLOPS, .by = ROW_PROCESS};
    assert_int_equal(watch_open(&watch), 0);
}

static void next(void)
{
    assert_int_equal(watch_next(&watch), 0);
}

static bool notes(const char *text)
{
    array_each (note, &watch.frame->notes)
        if (strstr(*note, text))
            return true;
    return false;
}

static bool uses_slots(void)
{
    return watch.frame->plan->groups.at[0].led_by_slots;
}

TEST(a_task_gives_up_slots_that_a_cpu_holds)
{
    sim_reset("sapphirerapids");
    watch_solver();
    next();
    double alone = watch_total(&watch, "backend_pct").number;
    assert_true(uses_slots());
    watch_close(&watch);

    rival_takes_slots();
    watch_solver();
    next();
    assert_false(uses_slots() || watch_total(&watch, "backend_pct").missing);
    assert_near(watch_total(&watch, "backend_pct").number, alone, 1);
    assert_true(notes("Another user holds 1 of"));
}

TEST(a_replan_marks_its_gap_and_comes_only_when_it_gains)
{
    sim_reset("tigerlake");
    watch_solver();
    next();
    rival_takes_slots();
    next();
    assert_int_equal(watch_total(&watch, "retiring_pct").missing, MISSING_UNSCHEDULED);
    next();
    assert_false(uses_slots() || watch_total(&watch, "retiring_pct").missing);
    assert_true(notes("counters were closed for") && watch_total(&watch, "busy_pct").estimated);
    for (int i = 0; i < 8; i++) {
        next();
        assert_false(notes("closed") || watch_total(&watch, "busy_pct").estimated);
    }
    end_rivals();
    for (int i = 0; i < 12; i++)
        next();
    assert_true(uses_slots());
    assert_false(notes("Another user"));
}

TEST(a_task_that_sleeps_before_each_tick_is_not_blamed_on_others)
{
    sim_reset("skylake");
    sim_set("brief");
    watch_solver();
    for (int i = 0; i < 3; i++) {
        next();
        assert_true(notes("too briefly"));
        assert_false(notes("Another user") || notes("closed"));
    }
}

TEST(a_watchdog_that_starts_later_is_named)
{
    sim_reset("zen1");
    sim_set("watchdog=0");
    watch_solver();
    next();
    sim_set("watchdog=1");
    next();
    assert_true(notes("The NMI watchdog took"));
    next();
    assert_false(notes("Another user") || watch_total(&watch, "ipc").missing);
}

/* With no CPU file to say so, both events want the one counter that can count them. */
TEST(a_member_that_clashes_goes_alone)
{
    struct rig rig;
    const struct selection selection = {.metrics = (const char *[]){"a=r4a4,b=r8a4,c=r1+r2+r3"},
                                        .metric_count = 1};
    const struct preset *preset;

    rig_open(&rig, "sapphirerapids", "");
    rig.machine->core_types[0].cpu_file = "intel";
    struct monitor monitor = {.machine = rig.machine, .target = &(struct target){.user = ANY_USER}};
    struct replanner replanner = replanner_new(rig.machine, rig.catalog);

    assert_int_equal(catalog_select(rig.catalog, rig.machine, &selection, &preset, &rig.error), 0);
    assert_int_equal(replanner_plan(&replanner, &monitor, preset, 0, &rig.plan, &rig.error), 0);
    assert_int_equal(plan_group_count(rig.plan, 0), 2);
    assert_int_equal(rig.plan->groups.at[0].count, 4);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_task_gives_up_slots_that_a_cpu_holds, tear_down),
        cmocka_unit_test_teardown(a_replan_marks_its_gap_and_comes_only_when_it_gains, tear_down),
        cmocka_unit_test_teardown(a_task_that_sleeps_before_each_tick_is_not_blamed_on_others,
                                  tear_down),
        cmocka_unit_test_teardown(a_watchdog_that_starts_later_is_named, tear_down),
        cmocka_unit_test(a_member_that_clashes_goes_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
