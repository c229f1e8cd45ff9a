/* Means of runs, their warnings, and the words and the last line of a comparison. */
#include "support/testing.h"

#include "hwtop/baseline.h"
#include "hwtop/runs.h"
#include "support/planning.h"

#define RUNS 10
#define TRIALS 400

struct job {
    double seconds, instructions, branch_misses, cache_misses;
};

static const struct job old_job = {1, 3e9, 5e7, 1e6};
static struct rig rig;
static uint64_t seed = 1;

static int start(__attribute__((unused)) void **state)
{
    rig_open(&rig, "zen4-epyc", "");
    return rig_plan(&rig, NULL, "instructions,branch-misses,cache-misses", "elapsed_seconds");
}

static int stop(__attribute__((unused)) void **state)
{
    rig_close(&rig);
    return 0;
}

static void add_run(frame_list *runs, struct job job)
{
    struct frame *frame = rig_frame(&rig, ROW_PROCESS);
    struct row *row = frame_numbered_row(frame, ROW_PROCESS, 100 + (int)runs->count, 0);

    frame->interval = (uint64_t)(job.seconds * NS_PER_SECOND);
    row->name = "job";
    rig_count(&rig, row, ANY_CORE_TYPE, "duration_time", (double)frame->interval);
    rig_count(&rig, row, 0, "instructions", job.instructions);
    if (job.branch_misses > 0)
        rig_count(&rig, row, 0, "branch-misses", job.branch_misses);
    rig_count(&rig, row, 0, "cache-misses", job.cache_misses);
    runs_add(runs, frame);
    frame_unref(frame);
}

/* Nearly normal, with a deviation of 1. */
static double normal(void)
{
    double sum = 0;

    for (int i = 0; i < 12; i++)
        sum += (double)random_below(&seed, 1000) / 1000;
    return sum - 6;
}

static double noisy(double number)
{
    return number * (1 + normal() / 100);
}

static frame_list runs_of(struct job job)
{
    frame_list runs = {0};

    for (int i = 0; i < RUNS; i++)
        add_run(&runs, (struct job){noisy(job.seconds), noisy(job.instructions),
                                    noisy(job.branch_misses), noisy(job.cache_misses)});
    return runs;
}

struct comparison {
    struct baseline *baseline;
    struct frame *mean;
};

static struct comparison compare(struct job new_job)
{
    frame_list old_runs = runs_of(old_job), new_runs = runs_of(new_job);
    struct comparison comparison = {baseline_new(), runs_mean(&new_runs)};

    baseline_set_runs(comparison.baseline, &old_runs, true);
    return comparison;
}

static void release(struct comparison comparison)
{
    baseline_free(comparison.baseline);
    frame_unref(comparison.mean);
}

TEST(a_count_is_the_mean_over_the_runs_that_counted_it)
{
    frame_list runs = {0};

    add_run(&runs, (struct job){1, 100, 10, 1});
    add_run(&runs, (struct job){2, 200, 0, 1});
    add_run(&runs, (struct job){3, 600, 20, 1});
    struct frame *mean = runs_mean(&runs);
    const struct row *job = frame_find(mean, ROW_PROCESS, "job", 0);
    struct spread spread = spread_of(mean, job, plan_column(mean->plan, "branch-misses"));

    assert_near(value_named(mean, job, "instructions").number, 300, 0);
    assert_near(value_named(mean, job, "branch-misses").number, 15, 0);
    assert_near(value_named(mean, job, "elapsed_seconds").number, 2, 0);
    assert_int_equal(spread.runs, 2);
    assert_near(spread.deviation, 7.0710678, 1e-6);
    frame_unref(mean);
}

TEST(a_run_in_which_a_group_never_ran_does_not_scale_the_mean)
{
    frame_list runs = {0};

    for (int i = 0; i < 2; i++) {
        struct frame *run = rig_frame(&rig, ROW_TOTAL);
        struct row *total = frame_row(run, ROW_TOTAL, "total", 0);

        for (size_t at = 0; at < rig.plan->counters.count; at++)
            total->counts[at] = count_scaled(i ? 0 : 100, NS_PER_SECOND, i ? 0 : NS_PER_SECOND);
        runs_add(&runs, run);
        frame_unref(run);
    }
    struct frame *mean = runs_mean(&runs);
    assert_near(value_named(mean, frame_total(mean), "instructions").number, 100, 0);
    frame_unref(mean);
}

static void expect_note(const double seconds[6], const char *note)
{
    frame_list runs = {0};

    for (int i = 0; i < 6; i++)
        add_run(&runs, (struct job){seconds[i], 1, 1, 1});
    struct frame *mean = runs_mean(&runs);
    assert_int_equal(mean->notes.count, note != NULL);
    if (note)
        assert_contains(mean->notes.at[0], note);
    frame_unref(mean);
}

TEST(outliers_and_drift_get_a_note)
{
    expect_note((double[]){1, 1.02, 0.98, 1.01, 0.99, 1}, NULL);
    expect_note((double[]){2, 1.02, 0.98, 1.01, 0.99, 1}, "run 1 took 2 s, against a median of 1");
    expect_note((double[]){0.9, 0.94, 0.98, 1.02, 1.06, 1.1},
                "drifts from about 0.9 s to about 1.1 s");
}

static struct change change_named(struct comparison comparison, const char *name)
{
    return baseline_compare(comparison.baseline, comparison.mean, frame_total(comparison.mean),
                            plan_column(rig.plan, name));
}

/* Four independent values: without the correction, 19% of the trials would raise an alarm. */
TEST(intervals_cover_the_truth_and_false_alarms_are_rare)
{
    static const char *const names[] = {"elapsed_seconds", "instructions", "branch-misses",
                                        "cache-misses"};
    int alarms = 0, covered = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct comparison same = compare(old_job);
        bool has_alarm = false;

        for (size_t i = 0; i < LENGTH(names); i++) {
            struct change change = change_named(same, names[i]);

            has_alarm |= change.trend != TREND_STEADY;
            covered += fabs(change.delta) <= change.margin;
        }
        alarms += has_alarm;
        release(same);
    }
    assert_in_range(alarms, 0, TRIALS * 6 / 100);
    assert_near(covered / (4.0 * TRIALS), 0.95, 0.02);
}

/* How a machine disturbs a series of runs, each as a standard deviation in shares of the figure. */
struct disturbance {
    double level;    /* of the time of a whole series */
    double time;     /* of the time of each run, half of which carries over to the next */
    double work;     /* of the instructions of each run */
    unsigned stalls; /* of 100 runs, take half as long again */
};

static frame_list series_of(double seconds, double instructions, struct disturbance machine)
{
    frame_list runs = {0};
    double level = 1 + machine.level * normal(), stray = normal();

    for (int i = 0; i < RUNS; i++) {
        double stall = random_below(&seed, 100) < machine.stalls ? 1.5 : 1;

        stray = 0.5 * stray + sqrt(0.75) * normal();
        add_run(&runs, (struct job){seconds * (level + machine.time * stray) * stall,
                                    instructions * (1 + machine.work * normal()), 1, 1});
    }
    return runs;
}

/* In how many trials a later series gets a word other than the right one for the figure. */
static int wrong_words(struct disturbance machine, struct job later, const char *name,
                       enum trend right)
{
    int wrong = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        frame_list old_runs = series_of(1, 1e9, machine);
        frame_list new_runs = series_of(later.seconds, later.instructions, machine);
        struct comparison comparison = {baseline_new(), runs_mean(&new_runs)};

        baseline_set_runs(comparison.baseline, &old_runs, false);
        wrong += change_named(comparison, name).trend != right;
        release(comparison);
    }
    return wrong;
}

TEST(a_drift_between_two_series_is_no_change_and_hides_no_real_one)
{
    static const struct disturbance machines[] = {
        {.level = 0.015, .time = 0.003, .work = 0.001},
        {.level = 0.01, .time = 0.02, .work = 0.001, .stalls = 5},
        {.level = 0.01, .time = 0.05, .work = 0.004},
    };
    const struct job same = {.seconds = 1, .instructions = 1e9},
                     more = {.seconds = 1, .instructions = 1.05e9},
                     faster = {.seconds = 0.5, .instructions = 1e9};

    for (size_t i = 0; i < LENGTH(machines); i++) {
        assert_in_range(wrong_words(machines[i], same, "elapsed_seconds", TREND_STEADY), 0,
                        TRIALS * 2 / 100);
        assert_int_equal(wrong_words(machines[i], more, "instructions", TREND_WORSE), 0);
        assert_int_equal(wrong_words(machines[i], faster, "elapsed_seconds", TREND_BETTER), 0);
    }
}

static enum trend trend_named(struct job new_job, const char *name)
{
    struct comparison comparison = compare(new_job);
    enum trend trend = change_named(comparison, name).trend;

    release(comparison);
    return trend;
}

TEST(a_ratio_is_better_or_worse_only_if_one_of_its_counts_is)
{
    assert_int_equal(rig_plan(&rig, NULL, "instructions,branch-misses,cache-misses",
                              "elapsed_seconds,branch_mpki"),
                     0);
    assert_int_equal(trend_named((struct job){0.25, 1e9, 5e7, 1e6}, "branch_mpki"), TREND_CHANGED);
    assert_int_equal(trend_named((struct job){0.25, 1e9, 4e7, 1e6}, "branch_mpki"), TREND_CHANGED);
    assert_int_equal(trend_named((struct job){4, 9e9, 5e7, 1e6}, "branch_mpki"), TREND_CHANGED);
    assert_int_equal(trend_named((struct job){1, 3e9, 6e7, 1e6}, "branch_mpki"), TREND_WORSE);
    assert_int_equal(trend_named((struct job){1, 3e9, 4e7, 1e6}, "branch_mpki"), TREND_BETTER);
}

static void expect_conclusion(struct job new_job, const char *start, const char *middle,
                              const char *end)
{
    struct comparison comparison = compare(new_job);
    char *line = baseline_conclusion(comparison.baseline, comparison.mean);

    assert_contains(line, start);
    assert_contains(line, middle);
    assert_string_equal(line + strlen(line) - strlen(end), end);
    free(line);
    release(comparison);
}

/* The cache misses change by more, but are too few to matter, or go the wrong way. */
TEST(the_last_line_names_what_explains_the_time)
{
    expect_conclusion((struct job){0.88, 3e9, 3.1e7, 5e5}, "% faster: the same instructions, 3", "",
                      "% fewer branch misses");
    expect_conclusion((struct job){0.88, 3e9, 3.1e7, 9e6}, "% faster", "", "% fewer branch misses");
    expect_conclusion((struct job){3, 4.5e9, 5e7, 5e7}, " times slower: ", "% more instructions, ",
                      " times the cache misses");
    expect_conclusion(old_job, "No change in time", "", ": the same instructions");
}

TEST(wide_noise_is_not_called_no_change)
{
    frame_list old_runs = {0}, new_runs = {0};

    for (int i = 0; i < 2; i++) {
        add_run(&old_runs, (struct job){10 + 5 * i, 1, 1, 1});
        add_run(&new_runs, (struct job){1, 1, 1, 1});
    }
    struct comparison comparison = {baseline_new(), runs_mean(&new_runs)};
    baseline_set_runs(comparison.baseline, &old_runs, true);
    char *line = baseline_conclusion(comparison.baseline, comparison.mean);
    assert_contains(line, "Too much noise");
    free(line);
    release(comparison);
}

static frame_list runs_switching(double seconds)
{
    frame_list runs = {0};

    for (int i = 0; i < RUNS; i++) {
        struct frame *run = rig_frame(&rig, ROW_TOTAL);
        struct row *total = frame_row(run, ROW_TOTAL, "total", 0);

        rig_count(&rig, total, 0, "duration_time", noisy(seconds * NS_PER_SECOND));
        rig_count(&rig, total, 0, "task-clock", noisy(seconds * NS_PER_SECOND));
        rig_count(&rig, total, 0, "context-switches", noisy(seconds * 200));
        runs_add(&runs, run);
        frame_unref(run);
    }
    return runs;
}

TEST(what_only_follows_from_the_time_is_not_named_as_its_cause)
{
    assert_int_equal(rig_plan(&rig, NULL, "task-clock,context-switches", "elapsed_seconds"), 0);
    frame_list old_runs = runs_switching(4), new_runs = runs_switching(1);
    struct comparison comparison = {baseline_new(), runs_mean(&new_runs)};

    baseline_set_runs(comparison.baseline, &old_runs, true);
    char *line = baseline_conclusion(comparison.baseline, comparison.mean);
    assert_string_equal(strchr(line, ' '), " times faster");
    free(line);
    release(comparison);
}

/* A second process makes the total the same in every run. */
static frame_list runs_with_even_total(double instructions)
{
    frame_list runs = {0};

    for (int i = -1; i <= 1; i++) {
        struct frame *frame = rig_frame(&rig, ROW_PROCESS);

        for (int pid = 1; pid <= 2; pid++) {
            struct row *row = frame_numbered_row(frame, ROW_PROCESS, pid, 0);
            double own = instructions + 100 * i;

            row->name = pid == 1 ? "first" : "second";
            rig_count(&rig, row, 0, "instructions", pid == 1 ? own : 5000 - own);
        }
        runs_add(&runs, frame);
        frame_unref(frame);
    }
    return runs;
}

/* With 4 degrees of freedom, the 95% interval is 2.776 * 100 * sqrt(2 / 3) = 227 either way. */
TEST(a_row_that_is_steady_beyond_its_interval_is_explained)
{
    frame_list old_runs = runs_with_even_total(1000), new_runs = runs_with_even_total(1250);
    struct comparison comparison = {baseline_new(), runs_mean(&new_runs)};
    struct frame *mean = comparison.mean;

    baseline_set_runs(comparison.baseline, &old_runs, true);
    struct change change =
        baseline_compare(comparison.baseline, mean, frame_find(mean, ROW_PROCESS, "first", 0),
                         plan_column(mean->plan, "instructions"));
    assert_near(change.margin, 227, 1);
    assert_int_equal(change.trend, TREND_STEADY);
    baseline_note(comparison.baseline, mean);
    assert_contains(mean->notes.at[mean->notes.count - 1], "interval excludes zero");
    release(comparison);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_is_the_mean_over_the_runs_that_counted_it),
        cmocka_unit_test(a_run_in_which_a_group_never_ran_does_not_scale_the_mean),
        cmocka_unit_test(outliers_and_drift_get_a_note),
        cmocka_unit_test(intervals_cover_the_truth_and_false_alarms_are_rare),
        cmocka_unit_test(a_drift_between_two_series_is_no_change_and_hides_no_real_one),
        cmocka_unit_test(the_last_line_names_what_explains_the_time),
        cmocka_unit_test(a_row_that_is_steady_beyond_its_interval_is_explained),
        cmocka_unit_test(wide_noise_is_not_called_no_change),
        cmocka_unit_test(a_ratio_is_better_or_worse_only_if_one_of_its_counts_is),
        cmocka_unit_test(what_only_follows_from_the_time_is_not_named_as_its_cause),
    };

    return cmocka_run_group_tests(tests, start, stop);
}
