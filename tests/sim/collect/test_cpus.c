/* CPUs, the machine-wide task table and cgroups, against the simulated workload's truth. */
#include "hwtop/source.h"

#include <errno.h>

#include "os/os.h"
#include "proc/cpu_figures.h"
#include "sim/kernel/sim.h"
#include "support/planning.h"
#include "support/testing.h"

#define POSTGRES "/system.slice/postgresql.service"
#define ALL_ROWS (1U << ROW_CPU | 1U << ROW_PROCESS | 1U << ROW_THREAD | 1U << ROW_CGROUP)

static struct rig rig;
static struct target target;
static struct source *source;
static struct frame *frame;
static struct live_request request;

static int set_up(__attribute__((unused)) void **state)
{
    target = (struct target){.user = ANY_USER};
    request = (struct live_request){
        .target = &target, .row_kinds = ALL_ROWS, .interval = NS_PER_SECOND, .interactive = true};
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    frame_unref(frame);
    source_close(source);
    frame = NULL;
    source = NULL;
    rig_close(&rig);
    array_free(&target.cpus);
    return sim_open_descriptors() + sim_open_maps() > 0;
}

static int try_open(const char *machine, const char *settings, const char *preset)
{
    rig_open(&rig, machine, settings);
    assert_int_equal(catalog_select(rig.catalog, rig.machine, &(struct selection){.preset = preset},
                                    &request.preset, &rig.error),
                     0);
    return source_open_live(rig.machine, rig.catalog, &request, &source, &rig.error);
}

static void next(void)
{
    frame_unref(frame);
    frame = NULL;
    assert_int_equal(source_next(source, NULL, 0, &frame, &rig.error), SOURCE_FRAME);
}

static void watch(const char *machine, const char *settings, const char *preset)
{
    assert_int_equal(try_open(machine, settings, preset), 0);
    next();
}

static const struct row *find(enum row_kind kind, const char *id)
{
    array_each (row, frame_rows(frame, kind))
        if (strcmp((*row)->id, id) == 0 || strcmp((*row)->name, id) == 0)
            return *row;
    return NULL;
}

static struct value value(enum row_kind kind, const char *id, const char *metric)
{
    if (!find(kind, id))
        fail_msg("no row for %s %s", row_kind_name(kind), id);
    return value_named(frame, find(kind, id), metric);
}

static double number(enum row_kind kind, const char *id, const char *metric)
{
    struct value found = value(kind, id, metric);

    return found.missing ? NAN : found.number;
}

static void assert_noted(const char *part)
{
    array_each (note, &frame->notes)
        if (strstr(*note, part))
            return;
    fail_msg("no note says \"%s\"", part);
}

static void assert_tasks_are_true(enum row_kind kind, double tolerance)
{
    assert_true(frame->rows[kind].count > 10);
    array_each (each, &frame->rows[kind]) {
        const struct row *row = *each;

        if (row->number < 0)
            continue;
        struct sim_work truth =
            sim_truth(kind == ROW_THREAD ? SIM_THREAD : SIM_PROCESS, row->number);
        double ipc = truth.instructions / truth.cycles;
        assert_near(number(kind, row->id, "busy_pct"), 100 * truth.busy, 1 + truth.busy);
        if (truth.busy > 0.05)
            assert_near(number(kind, row->id, "ipc"), ipc, ipc * tolerance);
    }
}

TEST(tasks_get_their_own_counts)
{
    watch("tigerlake", "", "power");
    assert_int_equal(plan_group_count(frame->plan, 0), 1);
    assert_tasks_are_true(ROW_THREAD, 0.005);
    assert_tasks_are_true(ROW_PROCESS, 0.005);
    assert_near(number(ROW_PROCESS, "solver", "busy_pct"), 100, 0.001);
    assert_string_equal(find(ROW_PROCESS, "cc1")->command, "cc1 -O2 parser.c");
    assert_true(find(ROW_PROCESS, "ksoftirqd/0")->kernel_thread);
    assert_int_equal(find(ROW_THREAD, "pg-scan-1")->pid, SIM_PID_MEMORY);
    assert_null(find(ROW_PROCESS, "cron")); /* it did not run */
    assert_null(find(ROW_PROCESS, "0"));
}

TEST(tasks_get_their_own_counts_under_multiplexing)
{
    watch("skylake", "", "cache");
    assert_true(plan_group_count(frame->plan, 0) > 1);
    array_each (row, &frame->rows[ROW_THREAD]) {
        struct sim_work truth = sim_truth(SIM_THREAD, (*row)->number);

        for (size_t i = 0; truth.busy > 0.05 && i < frame->plan->counters.count; i++)
            if (strcmp(frame->plan->counters.at[i].name, "instructions") == 0)
                assert_near((*row)->counts[i].value / 1e9, truth.instructions,
                            0.03 * truth.instructions);
    }
}

TEST(a_task_is_counted_on_both_core_types)
{
    watch("alderlake", "", "overview");
    assert_tasks_are_true(ROW_THREAD, 0.03);
    assert_int_equal(find(ROW_PROCESS, "cc1")->core_type, ANY_CORE_TYPE);
    assert_int_equal(find(ROW_PROCESS, "solver")->core_type, 0);
}

TEST(only_tasks_in_focus_have_their_wait_read)
{
    request.row_kinds = 1U << ROW_PROCESS;
    watch("tigerlake", "", "software");
    source_set_focus(source, &(struct focus){&(pid_t){SIM_PID_FRONTEND}, 1, SIM_PID_MEMORY});
    next();
    next();
    assert_near(number(ROW_PROCESS, "java", "wait_pct"),
                100 * sim_truth(SIM_PROCESS, SIM_PID_FRONTEND).wait, 0.5);
    assert_string_equal(find(ROW_PROCESS, "java")->cgroup, "/system.slice/orders.service");
    assert_true(value(ROW_PROCESS, "cc1", "wait_pct").missing);
    assert_int_equal(frame->rows[ROW_THREAD].count, 4);
}

TEST(the_first_frame_estimates_the_wait)
{
    request.interactive = false;
    watch("tigerlake", "", "software");
    assert_near(number(ROW_PROCESS, "java", "wait_pct"),
                100 * sim_truth(SIM_PROCESS, SIM_PID_FRONTEND).wait, 0.5);
    assert_near(value(ROW_PROCESS, "java", "wait_pct").coverage, 0.75, 0.05);
    assert_near(number(ROW_CPU, "6", "wait_pct"), 100 * sim_truth(SIM_CPU, 6).wait, 0.5);
    next();
    assert_false(value(ROW_PROCESS, "java", "wait_pct").estimated);
}

TEST(a_wait_that_was_first_read_near_the_end_is_missed)
{
    request.interval = 300 * NS_PER_MS;
    request.row_kinds = 1U << ROW_PROCESS;
    watch("tigerlake", "", "software");
    source_set_focus(source, &(struct focus){(pid_t[]){SIM_PID_FRONTEND}, 1, 0});
    next();
    assert_int_equal(value(ROW_PROCESS, "java", "wait_pct").missing, MISSING_UNSCHEDULED);
    next();
    assert_true(number(ROW_PROCESS, "java", "wait_pct") > 10);
}

TEST(a_user_narrows_the_tasks)
{
    target.user = 114;
    watch("tigerlake", "", "software");
    assert_int_equal(frame->rows[ROW_PROCESS].count, 1);
    assert_string_equal(frame->rows[ROW_PROCESS].at[0]->user, "postgres");
}

TEST(births_and_exits_are_followed)
{
    watch("tigerlake", "fork=1210@0.25 exit=20000@0.75", "software");
    const struct row *child = find(ROW_PROCESS, "20000");
    assert_true(child && child->exited && !find(ROW_PROCESS, "1210")->exited);
    assert_string_equal(child->name, "nginx");
    next();
    assert_null(find(ROW_PROCESS, "20000"));
}

TEST(a_stall_gives_no_task_more_than_its_time)
{
    watch("tigerlake", "", "software");
    os_wait(NULL, 0, os_now() + 60 * NS_PER_SECOND);
    next();
    assert_near(number(ROW_PROCESS, "solver", "busy_pct"), 100, 0.001);
    assert_true(value(ROW_PROCESS, UNATTRIBUTED, "busy_pct").missing);
    assert_noted("fell behind");
    next();
    assert_near(number(ROW_PROCESS, "solver", "busy_pct"), 100, 0.001);
    assert_near(number(ROW_PROCESS, "cc1", "busy_pct"), 94, 2);
}

static int idle_cpu(void)
{
    int cpu = (int)rig.machine->cpus.count - 1;

    while (cpu > 0 && sim_truth(SIM_CPU, cpu).busy > 0.02)
        cpu--;
    assert_true(cpu > 0);
    return cpu;
}

TEST(an_idle_cpu_takes_few_interrupts)
{
    watch("sapphirerapids", "", "cache");
    size_t before = sim_interrupts(idle_cpu());
    next();
    assert_in_range(sim_interrupts(idle_cpu()) - before, 1, 10);
}

TEST(an_isolated_cpu_is_left_alone)
{
    watch("tigerlake", "isolated=4", "overview");
    assert_int_equal(sim_interrupts(4), 0);
    assert_int_equal(value(ROW_CPU, "4", "ipc").missing, MISSING_UNSCHEDULED);
    assert_near(number(ROW_CPU, "4", "busy_pct"), 100, 1);
    assert_noted("CPU 4 is isolated");
}

TEST(an_isolated_cpu_is_counted_when_named)
{
    intset_add(&target.cpus, 4);
    watch("tigerlake", "isolated=4", "overview");
    assert_true(number(ROW_CPU, "4", "ipc") > 0);
}

TEST(throttled_time_is_scaled_and_marked)
{
    watch("tigerlake", "throttled=1@0.2 throttled=0@0.7", "overview");
    struct value instructions = value(ROW_CPU, "4", "instructions");
    double truth = sim_truth(SIM_CPU, 4).instructions * 1e9;

    assert_near(instructions.number, truth, 0.02 * truth);
    assert_near(instructions.coverage, 0.5, 0.02);
    assert_true(value(ROW_PROCESS, "cc1", "busy_pct").estimated);
    assert_noted("throttled");
}

TEST(opening_waits_for_no_grace_period)
{
    assert_int_equal(try_open("skylake", "", "cache"), 0);
    assert_in_range(os_now() % (3600 * NS_PER_SECOND), 0, 20 * NS_PER_MS);
}

TEST(a_cpu_goes_offline_and_comes_back)
{
    watch("tigerlake", "offline=4@1.5 online=4@2.5", "overview");
    double ipc = number(ROW_CPU, "4", "ipc");
    next();
    assert_null(find(ROW_CPU, "4"));
    next();
    assert_null(find(ROW_CPU, "4"));
    next();
    assert_near(number(ROW_CPU, "4", "ipc"), ipc, 0.01);
    assert_near(number(ROW_PROCESS, "solver", "busy_pct"), 100, 1);
}

TEST(switches_add_up_over_tasks_and_cpus)
{
    watch("tigerlake", "", "software");
    assert_near(number(ROW_PROCESS, "cc1", "switches_per_s"),
                1e9 * sim_truth(SIM_PROCESS, SIM_PID_BRANCH).switches, 1);
    assert_near(number(ROW_TOTAL, "total", "switches_per_s"),
                1e9 * sim_truth(SIM_MACHINE, 0).switches, 1);
}

TEST(cpus_come_before_tasks_when_descriptors_are_few)
{
    watch("tigerlake", "descriptors=85", "software");
    assert_noted("cannot open counters on CPU");
    assert_noted("cannot follow tasks on CPU 0-15: too few file descriptors");
    assert_true(number(ROW_CPU, "0", "faults_per_s") > 0);
    assert_int_equal(value(ROW_CPU, "15", "faults_per_s").missing, MISSING_UNSCHEDULED);
    assert_near(number(ROW_CPU, "4", "busy_pct"), 100, 1);
}

TEST(without_access_proc_stands_in)
{
    struct sim_work truth;

    watch("tigerlake", "uid=1000", "software");
    truth = sim_truth(SIM_MACHINE, 0);
    assert_int_equal(value(ROW_CPU, "1", "faults_per_s").missing, MISSING_FORBIDDEN);
    assert_near(number(ROW_CPU, "1", "busy_pct"), 96, 1.5);
    assert_near(number(ROW_TOTAL, "total", "switches_per_s") / 1e9 / truth.switches, 1, 0.01);
    assert_near(number(ROW_CGROUP, POSTGRES, "busy_pct"), 370, 1);
    assert_int_equal(value(ROW_CGROUP, POSTGRES, "faults_per_s").missing, MISSING_FORBIDDEN);
    assert_null(find(ROW_CGROUP, "/system.slice")); /* it has no task of its own */
}

TEST(what_privilege_would_count_is_forbidden_not_unsupported)
{
    static const char *const metrics[] = {"switches_per_s", "migrations_per_s", "faults_per_s"};

    watch("tigerlake", "uid=1000", "software");
    for (size_t i = 0; i < LENGTH(metrics); i++) {
        assert_int_equal(value(ROW_CPU, "1", metrics[i]).missing, MISSING_FORBIDDEN);
        assert_int_equal(value(ROW_CGROUP, POSTGRES, metrics[i]).missing, MISSING_FORBIDDEN);
    }
    assert_int_equal(value(ROW_TOTAL, "total", "migrations_per_s").missing, MISSING_FORBIDDEN);
}

TEST(some_cpus_do_not_get_the_whole_machines_faults)
{
    intset_add(&target.cpus, 4);
    watch("tigerlake", "uid=1000", "software");
    assert_int_equal(value(ROW_TOTAL, "total", "faults_per_s").missing, MISSING_FORBIDDEN);
}

TEST(cgroups_sum_their_tasks)
{
    watch("tigerlake", "", "overview");
    assert_near(number(ROW_CGROUP, "postgresql", "busy_pct"), 370, 2);
    assert_near(number(ROW_CGROUP, POSTGRES, "ipc"), number(ROW_PROCESS, "postgres", "ipc"), 1e-6);
    assert_near(number(ROW_CGROUP, find(ROW_PROCESS, "node")->cgroup, "throttled_pct"), 12.5, 0.1);
}

TEST(one_cgroup_is_the_whole_until_it_is_removed)
{
    target.cgroup = "/sys/fs/cgroup" POSTGRES "/";
    watch("tigerlake", "exit=4121@1.5", "overview");
    struct sim_work truth = sim_truth(SIM_PROCESS, SIM_PID_MEMORY);
    assert_string_equal(frame->target, "cgroup postgresql");
    assert_true(frame->rows[ROW_CGROUP].count == 1 && frame->rows[ROW_PROCESS].count == 1);
    assert_near(number(ROW_TOTAL, "total", "ipc"), truth.instructions / truth.cycles, 0.01);
    assert_near(number(ROW_TOTAL, "total", "busy_pct"), 370, 1);
    assert_near(number(ROW_CPU, "1", "busy_pct"), 96, 1);
    assert_near(number(ROW_CPU, "4", "busy_pct"), 0, 0);
    assert_near(number(ROW_THREAD, "pg-scan-2", "busy_pct"), 92, 1.5);
    next();
    assert_near(number(ROW_TOTAL, "total", "busy_pct"), 185, 1);
    assert_noted("was removed");
    assert_int_equal(source_next(source, NULL, 0, &(struct frame *){NULL}, &rig.error),
                     SOURCE_ENDED);
}

TEST(pressure_is_a_true_share_when_it_is_read_late)
{
    struct cpu_figures figures = {0};

    watch("tigerlake", "", "software");
    struct frame *late = frame_new(frame->plan, ROW_CPU);
    frame_unref(frame);
    frame = late;
    frame->interval = NS_PER_SECOND;
    cpu_figures_start(&figures, ALL_FIGURES, false);
    os_burn(2 * NS_PER_SECOND);
    cpu_figures_collect(&figures, frame);
    cpu_figures_free(&figures);
    assert_near(number(ROW_TOTAL, "total", "cpu_pressure_pct"), 100 * SIM_CPU_PRESSURE, 0.01);
}

TEST(an_unknown_cgroup_gets_a_hint)
{
    target.cgroup = "postgresql";
    assert_int_equal(try_open("tigerlake", "", "software"), -EINVAL);
    assert_string_equal(rig.error.message,
                        "there is no cgroup 'postgresql'; did you mean '" POSTGRES "'?");
}

#define WATCHING(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WATCHING(tasks_get_their_own_counts),
        WATCHING(tasks_get_their_own_counts_under_multiplexing),
        WATCHING(a_task_is_counted_on_both_core_types),
        WATCHING(only_tasks_in_focus_have_their_wait_read),
        WATCHING(the_first_frame_estimates_the_wait),
        WATCHING(a_wait_that_was_first_read_near_the_end_is_missed),
        WATCHING(a_user_narrows_the_tasks),
        WATCHING(births_and_exits_are_followed),
        WATCHING(a_stall_gives_no_task_more_than_its_time),
        WATCHING(an_idle_cpu_takes_few_interrupts),
        WATCHING(an_isolated_cpu_is_left_alone),
        WATCHING(an_isolated_cpu_is_counted_when_named),
        WATCHING(throttled_time_is_scaled_and_marked),
        WATCHING(opening_waits_for_no_grace_period),
        WATCHING(switches_add_up_over_tasks_and_cpus),
        WATCHING(a_cpu_goes_offline_and_comes_back),
        WATCHING(cpus_come_before_tasks_when_descriptors_are_few),
        WATCHING(without_access_proc_stands_in),
        WATCHING(what_privilege_would_count_is_forbidden_not_unsupported),
        WATCHING(some_cpus_do_not_get_the_whole_machines_faults),
        WATCHING(pressure_is_a_true_share_when_it_is_read_late),
        WATCHING(cgroups_sum_their_tasks),
        WATCHING(one_cgroup_is_the_whole_until_it_is_removed),
        WATCHING(an_unknown_cgroup_gets_a_hint),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
