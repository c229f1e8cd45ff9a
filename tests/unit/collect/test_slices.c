/* The rules by which a CPU's counts go to tasks, on a made-up CPU with two groups. */
#include "collect/switches/budget.h"

#include "os/os.h"
#include "sim/kernel/sim.h"
#include "support/testing.h"

enum { A = 70001, B, C, OWN };
enum { TIMELINE, HARDWARE };

static struct group groups[] = {{.core_type = ANY_CORE_TYPE, .count = 1}, {.first = 1, .count = 1}};
static const struct plan plan = {.counters.count = 2, .groups = {groups, 2, 2}};

static struct {
    struct task_table tasks;
    struct ledger ledger;
    struct ledger_cpu cpu;
    struct snapshot totals[2];
    bool hardware_is_off;
} made;

static int set_up(__attribute__((unused)) void **state)
{
    sim_reset("tigerlake");
    memset(&made, 0, sizeof made);
    made.ledger = (struct ledger){.plan = &plan, .tasks = &made.tasks, .own_pid = OWN};
    for (size_t i = 0; i < LENGTH(groups); i++)
        *array_push(&made.cpu.lanes) = (struct lane){.group = &groups[i], .ticked = NO_TID};
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    ledger_clear(&made.ledger);
    ledger_cpu_free(&made.cpu);
    task_table_free(&made.tasks);
    return 0;
}

static size_t lanes_on(void)
{
    return made.hardware_is_off ? 1 : 2;
}

static uint64_t now(void)
{
    return made.totals[TIMELINE].reading.enabled + 1;
}

static void run(uint64_t microseconds, uint64_t events, uint64_t switches)
{
    for (size_t i = 0; i < LENGTH(made.totals); i++)
        made.totals[i].reading.enabled += microseconds * NS_PER_US;
    for (size_t i = 0; i < lanes_on(); i++) {
        made.totals[i].reading.running += microseconds * NS_PER_US;
        made.totals[i].reading.values[0] += events;
        made.totals[i].switches += switches;
    }
}

static void sample(pid_t tid, bool is_tick)
{
    for (size_t i = 0; i < lanes_on(); i++) {
        struct record record = {RECORD_SAMPLE, now(), tid, tid, .sample.snapshot = made.totals[i]};

        ledger_book(&made.ledger, &made.cpu, &made.cpu.lanes.at[i], &record, is_tick);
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

static void announce(enum record_kind kind, pid_t tid, pid_t parent)
{
    struct record record = {kind, now(), tid, tid, .parent = {parent, parent}};

    ledger_follow(&made.ledger, &made.cpu, &record);
}

static void catch_up(void)
{
    ledger_catch_up(&made.ledger, &made.cpu, made.cpu.lanes.at, &made.totals[TIMELINE]);
}

static const struct account *account(pid_t tid)
{
    return tid == NO_TID ? made.ledger.unattributed : task_table_find(&made.tasks, tid)->account;
}

static struct reading reading_of(pid_t tid, size_t group)
{
    assert_non_null(account(tid));
    return account_reading(account(tid), &plan, &groups[group], group == HARDWARE);
}

#define assert_charged(tid, microseconds, events)                                                  \
    do {                                                                                           \
        assert_int_equal(reading_of(tid, TIMELINE).values[0], events);                             \
        assert_int_equal(account_time(account(tid), ANY_CORE_TYPE), (microseconds)*NS_PER_US);     \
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
    assert_int_equal(made.ledger.accounts.count, 2);
}

TEST(a_slice_that_hides_a_switch_has_no_owner)
{
    run(100, 5, 1);
    runs_and_leaves(A, 100, 7);
    run(100, 5, 1);
    runs_until_tick(A, 100, 7);
    assert_null(account(A));
    assert_charged(NO_TID, 400, 24);
}

TEST(a_reaped_task_is_the_last_that_exited)
{
    runs_and_leaves(-1, 5, 1);
    announce(RECORD_EXIT, A, 1);
    runs_and_leaves(-1, 100, 7);
    assert_charged(NO_TID, 5, 1);
    assert_charged(A, 100, 7);
}

TEST(counts_that_run_backwards_are_dropped)
{
    runs_and_leaves(A, 100, 7);
    made.totals[TIMELINE].reading.values[0] = 0;
    runs_and_leaves(A, 100, 1);
    runs_and_leaves(A, 100, 2);
    assert_charged(A, 200, 9);
}

TEST(a_slice_is_dropped_if_its_group_missed_a_switch)
{
    runs_and_leaves(B, 100, 10);
    run(100, 9000, 0);
    made.hardware_is_off = true;
    runs_and_leaves(A, 100, 9000);
    made.hardware_is_off = false;
    runs_and_leaves(B, 100, 10);

    struct reading a = reading_of(A, HARDWARE), b = reading_of(B, HARDWARE);
    assert_true(a.running == 0 && a.enabled == 200 * NS_PER_US);
    assert_true(b.values[0] == 10 && b.running == 100 * NS_PER_US && b.enabled == 200 * NS_PER_US);
}

TEST(a_task_that_kept_its_cpu_keeps_an_interrupted_slice)
{
    runs_until_tick(A, 100, 10);
    made.hardware_is_off = true;
    runs_until_tick(A, 200, 20);
    made.hardware_is_off = false;
    runs_until_tick(A, 100, 10);

    struct reading a = reading_of(A, HARDWARE);
    assert_true(a.values[0] == 20 && a.running == 200 * NS_PER_US && a.enabled == 400 * NS_PER_US);
}

TEST(a_reading_is_charged_only_where_its_owner_is_plain)
{
    runs_until_tick(A, 100, 1);
    run(50, 2, 0);
    catch_up();
    assert_charged(A, 150, 3);
    runs_and_leaves(A, 10, 0);
    run(50, 2, 0);
    catch_up(); /* the next sample will tell */
    assert_null(account(NO_TID));
    run(1000000, 2, 0);
    catch_up(); /* there will be none */
    assert_charged(NO_TID, 1000050, 4);
}

static void burst(void)
{
    ledger_set_sampling(&made.ledger, &made.cpu, SAMPLING_BURST);
    runs_and_leaves(A, 10, 4);
    runs_and_leaves(B, 30, 1);
    runs_and_leaves(IDLE_TID, 60, 0);
    runs_and_leaves(OWN, 500, 500);
    ledger_set_sampling(&made.ledger, &made.cpu, SAMPLING_GAP);
}

static void gap(uint64_t microseconds, uint64_t events)
{
    run(microseconds, events, 30);
    sample(A, true);
    ledger_settle(&made.ledger, &made.cpu);
}

TEST(a_gap_is_shared_like_the_burst_before_it)
{
    burst();
    gap(1000, 100);
    assert_charged(A, 110, 84);
    assert_charged(B, 330, 21);
    assert_charged(OWN, 500, 500);
    assert_charged(NO_TID, 0, 0);
    assert_true(account(A)->estimated && !account(OWN)->estimated);
}

TEST(a_long_stint_is_remembered_for_a_while)
{
    burst(); /* hwtop's own does not count */
    assert_false(ledger_has_long_stints(&made.cpu));
    runs_and_leaves(A, 900, 0);
    assert_true(ledger_has_long_stints(&made.cpu));
    for (int i = 0; i < 600; i++)
        runs_and_leaves(B, 400, 0);
    assert_false(ledger_has_long_stints(&made.cpu));
}

TEST(a_gap_keeps_what_the_burst_cannot_explain)
{
    burst();
    gap(1000, 10000);
    assert_charged(A, 110, 4 + 160);
    assert_charged(NO_TID, 0, 10000 - 160 - 40);
}

TEST(a_dead_task_gets_no_share_of_later_gaps)
{
    burst();
    announce(RECORD_EXIT, B, 1);
    gap(1000, 50);
    gap(1000, 50);
    assert_charged(B, 330, 11);
    assert_charged(NO_TID, 300, 10);
}

TEST(a_reused_pid_is_another_task)
{
    announce(RECORD_FORK, A, SIM_PID_FLOPS);
    runs_and_leaves(A, 100, 7);
    announce(RECORD_EXIT, A, 1);
    const struct task *first = task_table_find(&made.tasks, A);
    runs_and_leaves(B, 100, 0);
    announce(RECORD_FORK, A, 1);
    runs_and_leaves(A, 10, 1);
    assert_charged(A, 10, 1);
    assert_int_not_equal(first->name.birth, task_table_find(&made.tasks, A)->name.birth);

    task_table_identify(&made.tasks); /* too late for both */
    assert_true(first->name.uid == 1000 && strcmp(first->name.name, "solver") == 0);
    assert_string_equal(task_table_find(&made.tasks, A)->name.user, "root");
}

TEST(tasks_are_forgotten_even_if_their_exit_was_missed)
{
    runs_and_leaves(SIM_PID_FLOPS, 1, 1);
    for (pid_t tid = C; tid < C + 2000; tid++)
        runs_and_leaves(tid, 1, 1);
    task_table_identify(&made.tasks);
    ledger_clear(&made.ledger);
    task_table_retire(&made.tasks);
    os_wait(NULL, 0, os_now() + 2 * NS_PER_SECOND);
    task_table_retire(&made.tasks);
    assert_int_equal(made.tasks.by_tid.count, 1);
}

/* The samples taken in each second, on average, over ten seconds of so many switches a second. */
static double samples_at(struct pace *pace, uint64_t rate, uint64_t *time, uint64_t *due)
{
    const uint64_t steps = 10000;
    uint64_t taken = 0;

    for (uint64_t step = 0; step < steps; step++) {
        taken += pace->sampling == SAMPLING_GAP ? 0 : rate / 1000;
        pace_update(pace, *time += NS_PER_MS, *due += rate / 1000);
    }
    return (double)taken / 10;
}

TEST(sampling_stays_within_its_budget)
{
    struct pace pace = {0};
    uint64_t time = 0, due = 0;

    assert_near(samples_at(&pace, 15000, &time, &due), 15000, 0);
    assert_near(samples_at(&pace, 30000, &time, &due), 8000, 3000);
    assert_near(samples_at(&pace, 1000000, &time, &due), 7000, 3000);
    assert_int_not_equal(pace_deadline(&pace), OS_FOREVER);
    assert_near(samples_at(&pace, 5000, &time, &due), 5000, 500);
    assert_int_equal(pace_deadline(&pace), OS_FOREVER);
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
        ON_MADE_UP_CPU(a_reading_is_charged_only_where_its_owner_is_plain),
        ON_MADE_UP_CPU(a_gap_is_shared_like_the_burst_before_it),
        ON_MADE_UP_CPU(a_long_stint_is_remembered_for_a_while),
        ON_MADE_UP_CPU(a_gap_keeps_what_the_burst_cannot_explain),
        ON_MADE_UP_CPU(a_dead_task_gets_no_share_of_later_gaps),
        ON_MADE_UP_CPU(a_reused_pid_is_another_task),
        ON_MADE_UP_CPU(tasks_are_forgotten_even_if_their_exit_was_missed),
        cmocka_unit_test(sampling_stays_within_its_budget),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
