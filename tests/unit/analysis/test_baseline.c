/* Levels, noise and trends. */
#include "support/testing.h"

#include <malloc.h>

#include "hwtop/baseline.h"
#include "support/planning.h"

static struct rig rig;
static struct baseline *baseline;

static int start(__attribute__((unused)) void **state)
{
    rig_open(&rig, "skylake", "");
    baseline = baseline_new();
    return rig_plan(&rig, NULL, "cycles", "ipc,both=instructions + cycles");
}

static int stop(__attribute__((unused)) void **state)
{
    baseline_free(baseline);
    rig_close(&rig);
    return 0;
}

static void add_row(struct frame *frame, int id, const char *name, double instructions,
                    double cycles)
{
    struct row *row = frame_numbered_row(frame, frame->whole, id, 0);

    row->name = name;
    rig_count(&rig, row, 0, "instructions", instructions);
    rig_count(&rig, row, 0, "cycles", cycles);
}

static struct frame *one_cpu(double seconds, double instructions, double cycles)
{
    struct frame *frame = rig_frame(&rig, ROW_CPU);

    frame->interval = (uint64_t)(seconds * NS_PER_SECOND);
    add_row(frame, 0, "CPU 0", instructions, cycles);
    return frame;
}

static struct frame *one_task(int pid, const char *name, double instructions)
{
    struct frame *frame = rig_frame(&rig, ROW_PROCESS);

    add_row(frame, pid, name, instructions, 100);
    return frame;
}

/* This and change_of release the frame. */
static void add(struct frame *frame)
{
    baseline_add(baseline, frame);
    frame_unref(frame);
}

static struct change change_of(struct frame *frame, enum row_kind kind, const char *name)
{
    struct change change = baseline_compare(baseline, frame, frame_rows(frame, kind)->at[0],
                                            plan_column(frame->plan, name));

    frame_unref(frame);
    return change;
}

static void add_wandering_ipc(void)
{
    for (int i = 0; i < 20; i++)
        add(one_cpu(1, i % 2 ? 1100 : 900, 1000));
}

TEST(the_level_comes_from_summed_counts)
{
    add(one_cpu(1, 300, 100));
    add(one_cpu(1, 100, 900));
    struct change change = change_of(one_cpu(1, 50, 100), ROW_SOCKET, "ipc");
    assert_int_equal(change.trend, TREND_UNSURE);
    assert_near(change.before, 0.4, 1e-12);
    assert_near(change.delta, 0.1, 1e-12);
}

TEST(only_a_change_beyond_the_noise_has_a_direction)
{
    add_wandering_ipc();
    struct change change = change_of(one_cpu(1, 1200, 1000), ROW_CPU, "ipc");
    assert_int_equal(change.trend, TREND_STEADY);
    assert_near(change.noise, 3 * 0.1 * sqrt(20.0 / 19 * 21 / 20), 1e-9);
    assert_int_equal(change_of(one_cpu(1, 1400, 1000), ROW_CPU, "ipc").trend, TREND_BETTER);
    assert_int_equal(change_of(one_cpu(1, 600, 1000), ROW_CPU, "ipc").trend, TREND_WORSE);
    assert_int_equal(change_of(one_cpu(1, 1, 1100), ROW_CPU, "cycles").trend, TREND_CHANGED);
    assert_int_equal(change_of(one_cpu(1, 0, 0), ROW_CPU, "ipc").trend, TREND_UNKNOWN);
}

TEST(a_shorter_frame_is_allowed_more_noise_and_a_longer_one_no_less)
{
    add_wandering_ipc();
    double noise = change_of(one_cpu(1, 1, 1), ROW_CPU, "ipc").noise;
    assert_near(change_of(one_cpu(0.01, 1, 1), ROW_CPU, "ipc").noise / noise, 9.76, 0.01);
    assert_near(change_of(one_cpu(100, 1, 1), ROW_CPU, "ipc").noise, noise, 1e-12);
}

TEST(counts_and_their_sums_compare_as_rates)
{
    add_wandering_ipc();
    struct change cycles = change_of(one_cpu(5, 5000, 5000), ROW_TOTAL, "cycles");
    struct change both = change_of(one_cpu(5, 6000, 5000), ROW_TOTAL, "both");
    assert_int_equal(cycles.trend, TREND_STEADY);
    assert_near(cycles.before, 5000, 1e-6);
    assert_int_equal(both.trend, TREND_STEADY);
    assert_near(both.delta, 1000, 1e-6);
    assert_near(both.noise, 1577, 1);
}

TEST(with_no_length_only_ratios_compare_with_a_timed_run)
{
    add(one_cpu(0, 200, 100));
    assert_near(change_of(one_cpu(0, 200, 150), ROW_TOTAL, "cycles").delta, 50, 1e-9);
    assert_near(change_of(one_cpu(2, 300, 100), ROW_TOTAL, "ipc").delta, 1, 1e-9);
    assert_int_equal(change_of(one_cpu(2, 1, 1), ROW_TOTAL, "cycles").trend, TREND_UNKNOWN);
}

TEST(columns_match_by_name_across_presets)
{
    add_wandering_ipc();
    assert_int_equal(rig_plan(&rig, NULL, "branches,instructions,cycles", NULL), 0);
    struct frame *frame = one_cpu(1, 0, 0);
    rig_count(&rig, frame->rows[ROW_CPU].at[0], 0, "branches", 70);
    add(frame_ref(frame));
    assert_near(change_of(frame, ROW_CPU, "branches").before, 70, 1e-9);

    assert_int_equal(rig_plan(&rig, NULL, "ref-cycles", "ipc"), 0);
    assert_near(change_of(one_cpu(1, 3, 1), ROW_CPU, "ipc").delta, 2, 1e-9);
    assert_int_equal(change_of(one_cpu(1, 3, 1), ROW_CPU, "ref-cycles").trend, TREND_UNKNOWN);
}

TEST(another_program_with_the_same_pid_has_no_baseline)
{
    add(one_task(7, "make", 100));
    assert_int_equal(change_of(one_task(7, "make", 1), ROW_PROCESS, "ipc").trend, TREND_UNSURE);
    assert_int_equal(change_of(one_task(7, "cc1", 1), ROW_PROCESS, "ipc").trend, TREND_UNKNOWN);
    assert_int_equal(change_of(one_task(8, "make", 1), ROW_PROCESS, "ipc").trend, TREND_UNKNOWN);
}

TEST(churn_costs_no_memory_and_loses_no_counts)
{
    size_t before = mallinfo2().uordblks;

    for (int second = 0, pid = 100; second < 100; second++) {
        struct frame *frame = one_task(7, "make", 200);

        for (int i = 0; i < 999; i++)
            add_row(frame, pid++, "cc1", 100, 100);
        add(frame);
    }
    assert_true(mallinfo2().uordblks < before + (8 << 20));
    assert_near(change_of(one_task(7, "make", 1), ROW_TOTAL, "cycles").before, 100000, 1e-3);
    struct change change = change_of(one_task(7, "make", 100), ROW_PROCESS, "ipc");
    assert_int_equal(change.trend, TREND_WORSE);
    assert_near(change.before, 2, 1e-9);
    assert_int_equal(change_of(one_task(100, "cc1", 1), ROW_PROCESS, "ipc").trend, TREND_UNKNOWN);
}

static struct frame *ending_a_command(struct frame *frame, double seconds)
{
    frame->time = (uint64_t)(seconds * NS_PER_SECOND);
    frame->ends_command = true;
    return frame;
}

TEST(two_runs_of_a_command_compare_whole)
{
    add(one_cpu(1, 1000, 1000));
    add(one_cpu(1, 1000, 1000));
    add(ending_a_command(one_cpu(1, 1000, 1000), 3));
    struct frame *slow = ending_a_command(one_cpu(9, 3000, 9000), 9);

    baseline_note(baseline, slow);
    assert_contains(slow->notes.at[0], "took 9 s, and 3 s in the baseline (+200.0%)");
    struct change change = change_of(slow, ROW_CPU, "cycles");
    assert_near(change.delta, 6000, 1e-6);
    assert_int_equal(change.trend, TREND_UNSURE); /* its intervals say nothing of other runs */
    /* Its last interval is no whole run. */
    change = change_of(ending_a_command(one_cpu(1, 1000, 1000), 9), ROW_CPU, "cycles");
    assert_near(change.delta, 0, 1e-6);
}

TEST(one_event_that_the_baseline_never_saw_is_no_change)
{
    for (int i = 0; i < 5; i++)
        add(one_cpu(1, 1000, 0));
    assert_int_equal(change_of(one_cpu(1, 1000, 1), ROW_CPU, "cycles").trend, TREND_STEADY);
    assert_int_equal(change_of(one_cpu(1, 1000, 9), ROW_CPU, "cycles").trend, TREND_CHANGED);
}

#define WITH_BASELINE(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BASELINE(the_level_comes_from_summed_counts),
        WITH_BASELINE(only_a_change_beyond_the_noise_has_a_direction),
        WITH_BASELINE(a_shorter_frame_is_allowed_more_noise_and_a_longer_one_no_less),
        WITH_BASELINE(counts_and_their_sums_compare_as_rates),
        WITH_BASELINE(with_no_length_only_ratios_compare_with_a_timed_run),
        WITH_BASELINE(columns_match_by_name_across_presets),
        WITH_BASELINE(another_program_with_the_same_pid_has_no_baseline),
        WITH_BASELINE(churn_costs_no_memory_and_loses_no_counts),
        WITH_BASELINE(two_runs_of_a_command_compare_whole),
        WITH_BASELINE(one_event_that_the_baseline_never_saw_is_no_change),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
