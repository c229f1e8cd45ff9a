/* The rules by which a CPU's counts go to tasks, on a made-up CPU with two groups. */
#include "collect/switches/slices.h"

#include "os/os.h"
#include "sim/kernel/sim.h"
#include "support/testing.h"

enum { A = 70001, B, C, OWN };
enum { CLOCK, HARDWARE };

static struct group groups[] = {{.core_type = ANY_CORE_TYPE, .count = 1}, {.first = 1, .count = 1}};
static const struct plan plan = {.counters.count = 2, .groups = {groups, 2, 2}};

static struct {
    struct task_table tasks;
    struct charges charges;
    struct cpu_slices cpu;
    struct snapshot totals[2];
    uint64_t cgroup;
    pid_t reaped_pid; /* a thread that is reaped before its process keeps that PID */
    bool hardware_is_off, hardware_is_first;
} made;

static int set_up(__attribute__((unused)) void **state)
{
    sim_reset("tigerlake");
    memset(&made, 0, sizeof made);
    made.cpu.charges = &made.charges;
    made.reaped_pid = -1;
    made.charges = (struct charges){.plan = &plan, .tasks = &made.tasks, .own_pid = OWN};
    for (size_t i = 0; i < LENGTH(groups); i++)
        slices_add_group(&made.cpu, &groups[i], 0);
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    charges_clear(&made.charges);
    slices_free(&made.cpu);
    task_table_free(&made.tasks);
    return 0;
}

static size_t groups_on(void)
{
    return made.hardware_is_off ? 1 : 2;
}

static uint64_t now(void)
{
    return made.totals[CLOCK].running + 1;
}

static void run(uint64_t microseconds, uint64_t events, uint64_t switches)
{
    for (size_t i = 0; i < groups_on(); i++) {
        made.totals[i].running += microseconds * NS_PER_US;
        made.totals[i].values[0] += events;
        made.totals[i].switches += switches;
    }
}

static void sample(pid_t tid, bool is_tick)
{
    for (size_t i = 0; i < groups_on(); i++) {
        size_t group = made.hardware_is_first ? groups_on() - 1 - i : i;

        slices_take_sample(
            &made.cpu, &made.cpu.groups.at[group],
            &(struct group_sample){.time = now(),
                                   .pid = tid < 0 ? made.reaped_pid : tid,
                                   .tid = tid,
                                   .cgroup = made.cgroup},
            &(struct slice_end){.snapshot = made.totals[group], .is_leaving = !is_tick});
    }
}

static void runs_and_leaves(pid_t tid, uint64_t microseconds, uint64_t events)
{
    run(microseconds, events, 1);
    sample(tid, false);
}

static void runs_until_tick(pid_t tid, uint64_t microseconds, uint64_t events)
{
    run(microseconds, events, 0);
    sample(tid, true);
}

static void announce(uint32_t type, pid_t tid, pid_t parent)
{
    struct task_record record = {type, now(), tid, tid, .parent_pid = parent, .parent_tid = parent};

    slices_take_task_record(&made.cpu, &record);
}

static bool take_reads(void)
{
    return slices_take_read(&made.cpu, made.cpu.groups.at, &made.totals[CLOCK]) &&
           slices_take_read(&made.cpu, &made.cpu.groups.at[HARDWARE], &made.totals[HARDWARE]);
}

static const struct charge *charge(pid_t tid)
{
    return tid == NO_TID ? made.charges.unattributed : task_table_find(&made.tasks, tid)->charge;
}

static struct reading reading_of(pid_t tid, size_t group)
{
    assert_non_null(charge(tid));
    return charge_reading(&made.charges, charge(tid), &groups[group]);
}

#define assert_charged(tid, microseconds, events)                                                  \
    do {                                                                                           \
        assert_int_equal(reading_of(tid, CLOCK).values[0], events);                                \
        assert_int_equal(charge_time(charge(tid), ANY_CORE_TYPE), (microseconds)*NS_PER_US);       \
    } while (0)

TEST(a_slice_goes_to_the_task_that_ends_it)
{
    runs_and_leaves(A, 100, 7);
    runs_and_leaves(IDLE_TID, 5000, 1);
    runs_until_tick(B, 300, 20);
    runs_and_leaves(B, 50, 2);
    runs_and_leaves(A, 10, 1);
    assert_charged(A, 110, 8);
    assert_charged(B, 350, 22);
    assert_int_equal(made.charges.all.count, 2);
}

TEST(a_slice_that_hides_a_switch_has_no_owner)
{
    run(100, 5, 1);
    runs_and_leaves(A, 100, 7);
    run(100, 5, 1);
    runs_until_tick(A, 100, 7);
    assert_null(charge(A));
    assert_charged(NO_TID, 400, 24);
}

TEST(a_reaped_task_is_the_last_that_exited)
{
    runs_and_leaves(-1, 5, 1);
    announce(PERF_RECORD_EXIT, A, 1);
    runs_and_leaves(-1, 100, 7);
    assert_charged(NO_TID, 5, 1);
    assert_charged(A, 100, 7);
    made.reaped_pid = C;
    announce(PERF_RECORD_EXIT, B, 1);
    runs_and_leaves(-1, 50, 3);
    assert_charged(B, 50, 3);
}

TEST(counts_that_run_backwards_are_dropped)
{
    runs_and_leaves(A, 100, 7);
    made.totals[CLOCK].values[0] = 0;
    runs_and_leaves(A, 100, 1);
    runs_and_leaves(A, 100, 2);
    assert_charged(A, 200, 9);
}

static void off_the_counters(pid_t tid, uint64_t microseconds, bool leaves)
{
    made.hardware_is_off = true;
    (leaves ? runs_and_leaves : runs_until_tick)(tid, microseconds, 9000);
    made.hardware_is_off = false;
}

static void assert_counted(pid_t tid, uint64_t events, uint64_t running, uint64_t enabled)
{
    struct reading reading = reading_of(tid, HARDWARE);

    assert_int_equal(reading.values[0], events);
    assert_int_equal(reading.running, running * NS_PER_US);
    assert_int_equal(reading.enabled, enabled * NS_PER_US);
}

TEST(a_slice_is_dropped_if_its_group_missed_a_switch)
{
    for (int order = 0; order < 2; order++) {
        made.hardware_is_first = order;
        runs_and_leaves(B, 1000, 10);
        run(1000, 9000, 0);
        off_the_counters(A, 1000, true);
        runs_and_leaves(B, 1000, 10);
        runs_and_leaves(C, 1000, 3);
        assert_counted(A, 0, 0, 2000);
        assert_counted(B, 10, 1000, 2000);
        assert_counted(C, 3, 1000, 1000);
        charges_clear(&made.charges);
    }
}

TEST(a_task_that_kept_its_cpu_keeps_an_interrupted_slice)
{
    charges_mark_partial(&made.charges, &groups[HARDWARE]);
    runs_until_tick(A, 1000, 10);
    run(50000, 500, 0);
    off_the_counters(A, 50000, true);
    off_the_counters(B, 100, true); /* A kernel worker is too brief to matter. */
    runs_until_tick(A, 1000, 10);
    assert_counted(A, 520, 52000, 102000);
    assert_counted(B, 0, 0, 100);
}

static void idles_then_works(uint64_t idle_events)
{
    charges_mark_partial(&made.charges, &groups[HARDWARE]);
    runs_until_tick(IDLE_TID, 1000, idle_events / 300);
    run(300000, idle_events, 0);
    off_the_counters(IDLE_TID, 300000, true);
    run(100000, 1000000, 0);
    off_the_counters(A, 100000, false);
    assert_true(take_reads());
}

TEST(a_task_keeps_a_slice_that_it_shared_with_a_halted_cpu)
{
    idles_then_works(300);
    assert_counted(A, 1000300, 100000, 200000);
}

TEST(a_task_does_not_get_what_a_polling_cpu_counted)
{
    idles_then_works(3000000);
    assert_counted(A, 0, 0, 200000);
}

TEST(a_sliver_of_a_tasks_time_gives_no_count)
{
    charges_mark_partial(&made.charges, &groups[HARDWARE]);
    runs_and_leaves(A, 100, 60);
    off_the_counters(A, 3900, true);
    assert_counted(A, 0, 0, 4000);
}

TEST(a_read_is_charged_only_where_its_owner_is_known)
{
    runs_until_tick(A, 100, 1);
    run(50, 2, 0);
    assert_true(take_reads());
    assert_charged(A, 150, 3);
    runs_and_leaves(A, 10, 0);
    run(900000, 2, 0);
    assert_false(take_reads());
    runs_until_tick(B, 20, 0);
    assert_true(take_reads());
    assert_charged(B, 900020, 2);
    assert_counted(B, 2, 900020, 900020);
    assert_null(charge(NO_TID));
}

TEST(a_task_has_a_charge_for_each_cgroup_that_it_was_in)
{
    made.cgroup = 11;
    runs_and_leaves(A, 100, 7);
    made.cgroup = 12;
    runs_and_leaves(A, 50, 1);
    assert_charged(A, 50, 1);
    assert_true(charge(A)->cgroup == 12 && charge(A)->earlier->cgroup == 11);
    assert_near(charge(A)->earlier->values[0], 7, 0);
}

TEST(tasks_outside_the_pid_namespace_are_not_idle)
{
    made.charges.has_hidden_tasks = true;
    runs_and_leaves(0, 100, 7);
    assert_charged(NO_TID, 100, 7);
}

TEST(a_slice_in_which_switches_were_not_counted_has_no_owner)
{
    runs_until_tick(A, 100, 1);
    slices_doubt(&made.cpu, DOUBT_THROTTLED);
    runs_and_leaves(A, 100, 7);
    runs_and_leaves(B, 100, 2);
    assert_charged(A, 100, 1);
    assert_charged(NO_TID, 100, 7);
    assert_charged(B, 100, 2);
}

static void burst(void)
{
    slices_set_sampling(&made.cpu, SAMPLING_BURST);
    runs_and_leaves(A, 10, 4);
    runs_and_leaves(B, 30, 1);
    runs_and_leaves(IDLE_TID, 60, 0);
    runs_and_leaves(OWN, 500, 500);
    slices_set_sampling(&made.cpu, SAMPLING_COUNTED_GAP);
}

static void gap(uint64_t microseconds, uint64_t events)
{
    run(microseconds, events, 30);
    sample(A, true);
    slices_share_out_gaps(&made.cpu);
}

TEST(a_gap_is_shared_like_the_burst_before_it)
{
    burst();
    gap(1000, 100);
    assert_charged(A, 110, 84);
    assert_charged(B, 330, 21);
    assert_charged(OWN, 500, 500);
    assert_charged(NO_TID, 0, 0);
    assert_true(charge(A)->estimated && !charge(OWN)->estimated);
}

TEST(a_long_slice_is_remembered_for_a_while)
{
    burst(); /* hwtop's own does not count */
    assert_false(slices_are_long(&made.cpu));
    runs_and_leaves(A, 900, 0);
    assert_true(slices_are_long(&made.cpu));
    for (int i = 0; i < 600; i++)
        runs_and_leaves(B, 400, 0);
    assert_false(slices_are_long(&made.cpu));
}

TEST(a_gap_keeps_what_the_burst_cannot_explain)
{
    burst();
    gap(1000, 10000);
    assert_charged(A, 110, 4 + 160);
    assert_charged(NO_TID, 0, 10000 - 160 - 40);
}

/* The group has cycles and instructions, and the task had an IPC of 0.5 in a burst. */
static struct reading reading_after_gap(double instructions)
{
    struct group pair = {.count = 2};
    const struct plan paired = {.counters.count = 2, .groups = {&pair, 1, 1}};
    const struct slice_source source = {.group = &pair, .keeps_time = true};
    const struct slice seen = {.running = 1000, .values = {3000, 1500}};
    struct gap gap = {.unshared = {.running = 1000, .values = {3000, instructions}}};
    struct charges charges = {.plan = &paired, .tasks = &made.tasks};
    const struct charge *charge =
        charges_add(&charges, task_table_find_or_add(&made.tasks, A, A, 1), &source, &seen);

    gap_weigh(&gap, A, &seen, &pair);
    gap_share_out(&gap, &charges, &source, 0);
    struct reading reading = charge_reading(&charges, charge, &pair);
    gap_fade(&gap, 0, &pair);
    charges_clear(&charges);
    return reading;
}

TEST(a_gap_of_other_work_leaves_a_tasks_ratios_alone)
{
    assert_int_equal(reading_after_gap(1800).values[1], 3300);
    assert_int_equal(reading_after_gap(5000).values[0], 3000);
    assert_int_equal(reading_after_gap(5000).values[1], 1500);
    assert_int_equal(reading_after_gap(600).values[1], 1500);
}

TEST(a_gap_in_which_hwtop_was_stopped_is_doubted)
{
    burst();
    gap(60000000, 100);
    assert_charged(NO_TID, 60000000, 100);
    assert_int_equal(made.charges.doubts, DOUBT_FELL_BEHIND);
}

TEST(a_dead_task_gets_no_share_of_later_gaps)
{
    burst();
    announce(PERF_RECORD_EXIT, B, 1);
    gap(1000, 50);
    gap(1000, 50);
    assert_charged(B, 330, 11);
    assert_charged(NO_TID, 300, 10);
}

TEST(a_reused_pid_is_another_task)
{
    announce(PERF_RECORD_FORK, A, SIM_PID_FLOPS);
    runs_and_leaves(A, 100, 7);
    announce(PERF_RECORD_EXIT, A, 1);
    const struct task *first = task_table_find(&made.tasks, A);
    runs_and_leaves(B, 100, 0);
    announce(PERF_RECORD_FORK, A, 1);
    runs_and_leaves(A, 10, 1);
    assert_charged(A, 10, 1);
    assert_int_not_equal(first->name.birth, task_table_find(&made.tasks, A)->name.birth);

    task_table_identify(&made.tasks); /* too late for both */
    assert_true(first->name.uid == 1000 && strcmp(first->name.name, "solver") == 0);
    assert_null(task_table_find(&made.tasks, A)->name.user); /* A child of root may be anyone. */
}

TEST(tasks_are_forgotten_even_if_their_exit_was_missed)
{
    runs_and_leaves(SIM_PID_FLOPS, 1, 1);
    for (pid_t tid = C; tid < C + 2000; tid++)
        runs_and_leaves(tid, 1, 1);
    task_table_identify(&made.tasks);
    charges_clear(&made.charges);
    task_table_retire(&made.tasks);
    os_wait(NULL, 0, os_now() + 2 * NS_PER_SECOND);
    task_table_retire(&made.tasks);
    assert_int_equal(made.tasks.by_tid.count, 1);
}

struct budgeted_cpu {
    struct budget budget;
    struct budget_input input;
    double counted_share; /* of the time, in the last run */
};

/* The samples taken in each second, on average, over ten seconds of so many switches a second. */
static double samples_at(struct budgeted_cpu *cpu, uint64_t rate)
{
    const uint64_t steps = 10000;
    uint64_t taken = 0, counted = 0;

    for (uint64_t step = 0; step < steps; step++) {
        enum sampling sampling = cpu->budget.sampling;

        taken += sampling == SAMPLING_ALL || sampling == SAMPLING_BURST ? rate / 1000 : 0;
        counted += sampling != SAMPLING_GAP;
        cpu->input.demand += sampling == SAMPLING_GAP ? 0 : rate / 1000;
        cpu->input.now += NS_PER_MS;
        budget_update(&cpu->budget, &cpu->input);
    }
    cpu->counted_share = (double)counted / (double)steps;
    return (double)taken / 10;
}

TEST(sampling_stays_within_its_budget)
{
    struct budgeted_cpu cpu = {.input.share = budget_share(1)};

    assert_near(samples_at(&cpu, 15000), 15000, 0);
    assert_near(samples_at(&cpu, 30000), 7000, 3000);
    assert_near(samples_at(&cpu, 1000000), 6000, 3000);
    assert_near(cpu.counted_share, 0, 0.01);
    assert_int_not_equal(budget_deadline(&cpu.budget), OS_FOREVER);
    assert_near(samples_at(&cpu, 5000), 5000, 500);
    assert_int_equal(budget_deadline(&cpu.budget), OS_FOREVER);
}

TEST(busy_cpus_share_the_machines_budget)
{
    struct budgeted_cpu cpu = {.input.share = budget_share(384)};

    assert_true(384 * samples_at(&cpu, 15000) <= 256000);
    assert_true(budget_is_heavy(&cpu.budget, 384) && !budget_is_heavy(&cpu.budget, 16));
}

#define ON_MADE_UP_CPU(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_MADE_UP_CPU(a_slice_goes_to_the_task_that_ends_it),
        ON_MADE_UP_CPU(a_slice_that_hides_a_switch_has_no_owner),
        ON_MADE_UP_CPU(a_reaped_task_is_the_last_that_exited),
        ON_MADE_UP_CPU(counts_that_run_backwards_are_dropped),
        ON_MADE_UP_CPU(a_slice_is_dropped_if_its_group_missed_a_switch),
        ON_MADE_UP_CPU(a_task_that_kept_its_cpu_keeps_an_interrupted_slice),
        ON_MADE_UP_CPU(a_task_keeps_a_slice_that_it_shared_with_a_halted_cpu),
        ON_MADE_UP_CPU(a_task_does_not_get_what_a_polling_cpu_counted),
        ON_MADE_UP_CPU(a_sliver_of_a_tasks_time_gives_no_count),
        ON_MADE_UP_CPU(a_read_is_charged_only_where_its_owner_is_known),
        ON_MADE_UP_CPU(a_task_has_a_charge_for_each_cgroup_that_it_was_in),
        ON_MADE_UP_CPU(tasks_outside_the_pid_namespace_are_not_idle),
        ON_MADE_UP_CPU(a_slice_in_which_switches_were_not_counted_has_no_owner),
        ON_MADE_UP_CPU(a_gap_is_shared_like_the_burst_before_it),
        ON_MADE_UP_CPU(a_long_slice_is_remembered_for_a_while),
        ON_MADE_UP_CPU(a_gap_keeps_what_the_burst_cannot_explain),
        ON_MADE_UP_CPU(a_gap_of_other_work_leaves_a_tasks_ratios_alone),
        ON_MADE_UP_CPU(a_gap_in_which_hwtop_was_stopped_is_doubted),
        ON_MADE_UP_CPU(a_dead_task_gets_no_share_of_later_gaps),
        ON_MADE_UP_CPU(a_reused_pid_is_another_task),
        ON_MADE_UP_CPU(tasks_are_forgotten_even_if_their_exit_was_missed),
        cmocka_unit_test(sampling_stays_within_its_budget),
        cmocka_unit_test(busy_cpus_share_the_machines_budget),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
