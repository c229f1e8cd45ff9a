/* Each simulated function's metrics, against the profile that it has in sim/kernel/code.c. */
#include "support/staging.h"

#include "hwtop/baseline.h"
#include "hwtop/profile.h"
#include "sim/kernel/sim.h"

static struct frame *sample(struct stage *stage, int frames)
{
    struct frame *sum = NULL;

    for (int i = 0; i < frames; i++) {
        stage_run(stage, 1);
        frame_accumulate_code(&sum, dashboard_frame(&stage->dashboard));
    }
    return sum;
}

static const struct row *function_named(const struct frame *frame, const char *name)
{
    array_each (row, &frame->rows[ROW_FUNCTION])
        if (strcmp((*row)->name, name) == 0)
            return *row;
    fail_msg("there is no function %s", name);
    return NULL;
}

static void check_machine(const char *machine, const char *options)
{
    struct stage *stage = stage_open(machine, "", options);
    struct frame *sum = sample(stage, 6);
    const struct row *deform = function_named(sum, "slot_deform_heap_tuple");
    struct value misses = value_named(sum, deform, "branch_miss_pct");
    struct value counted = value_named(
        dashboard_frame(&stage->dashboard),
        frame_find(dashboard_frame(&stage->dashboard), ROW_CPU, "2", 0), "branch_miss_pct");

    assert_near(misses.number, 1.7, 0.17);
    assert_true(misses.estimated && misses.low < 1.7 && misses.high > 1.7);
    assert_near(value_named(sum, function_named(sum, "ExecHashJoin"), "branch_miss_pct").number,
                0.8, 0.08);
    assert_near(counted.number, 0.8, 0.008); /* the counts beside the samples stay right */
    assert_int_equal(sum->sampling.lost, 0);
    frame_unref(sum);
    stage_close(stage);
}

TEST(functions_have_their_own_ratios_on_intel_and_arm)
{
    check_machine("skylake", "--by function -P branch -C 2");
    check_machine("tigerlake", "--by function -P branch -C 2");
    check_machine("neoverse-n2", "--by function -P branch -C 2");
}

static size_t interrupts_of_isolated_cpu(const char *options)
{
    struct stage *stage = stage_open("tigerlake", "isolated=4", options);
    struct frame *sum = sample(stage, 2);
    size_t interrupts = sim_interrupts(4);

    assert_true(sum->sampling.samples > 0);
    frame_unref(sum);
    stage_close(stage);
    return interrupts;
}

TEST(an_isolated_cpu_is_sampled_only_when_named)
{
    assert_int_equal(interrupts_of_isolated_cpu("--by function"), 0);
    assert_true(interrupts_of_isolated_cpu("--by function -C 4") > 0);
}

TEST(f_samples_only_the_chosen_row_and_only_while_it_is_open)
{
    struct stage *stage = stage_open("tigerlake", "", "");

    stage_run(stage, 3);
    assert_null(frame_profile(dashboard_frame(&stage->dashboard)));
    stage_type(stage, "/postgres\nf");
    stage_run(stage, 2);
    assert_shows(stage, "Functions of PID 4121 \\(postgres\\)");
    assert_shows(stage, "ExecScanHashBucket +[0-9.]+% .* postgres");
    assert_hides(stage, " program ");
    stage_type(stage, "c");
    stage_run(stage, 2);
    assert_shows(stage, "100\\.0% .* ExecHashJoin");
    stage_type(stage, "z");
    assert_hides(stage, "% .* ExecScanHashBucket");
    stage_type(stage, "\033");
    stage_run(stage, 1);
    assert_null(frame_profile(dashboard_frame(&stage->dashboard)));
    stage_close(stage);
}

TEST(b_starts_the_samples_afresh)
{
    struct stage *stage = stage_open("tigerlake", "", "");

    stage_run(stage, 3);
    stage_type(stage, "/postgres\nf");
    stage_run(stage, 6);
    stage_type(stage, "b");
    stage_run(stage, 2);
    assert_shows(stage, "shares of .* over 2\\.0 s");
    stage_type(stage, "Z");
    stage_press(stage, PRESS_LEFT);
    assert_shows(stage, "shares of .* over 1\\.0 s");
    stage_press(stage, PRESS_LEFT); /* to the baseline's last frame */
    assert_shows(stage, "shares of .* over [56]\\.. s");
    stage_close(stage);
}

/* The simulated load is steady to a few percent. Dilution by the earlier frames would halve it. */
static void expect_steady_busy(const char *first_keys, const char *later_keys, enum row_kind kind)
{
    struct stage *stage = stage_open("tigerlake", "", "");

    stage_run(stage, 2);
    stage_type(stage, first_keys);
    stage_run(stage, 5);
    stage_type(stage, later_keys);
    stage_run(stage, 5);
    stage_type(stage, "b");
    stage_run(stage, 1);
    struct frame *frame = dashboard_frame(&stage->dashboard);
    const struct column *busy = plan_column(frame->plan, "busy_pct");
    double now = 0, before = 0;

    array_each (row, frame_rows(frame, kind)) {
        struct change change = baseline_compare(stage->dashboard.marked, frame, *row, busy);

        before += change.before;
        now += change.before + change.delta;
    }
    assert_true(now > 50);
    assert_near(before, now, 0.15 * now);
    stage_close(stage);
}

TEST(b_compares_rows_over_the_time_in_which_they_were_collected)
{
    expect_steady_busy("", "/postgres\nf", ROW_FUNCTION);
    expect_steady_busy("", "/cc1\nf", ROW_FUNCTION);
    expect_steady_busy("", "H", ROW_THREAD);
    expect_steady_busy("", "c", ROW_CGROUP);
}

TEST(b_leaves_out_the_samples_of_another_task)
{
    expect_steady_busy("/cc1\nf", "\033\033/postgres\nf", ROW_FUNCTION);
}

TEST(a_sum_rates_functions_over_the_time_in_which_they_were_sampled)
{
    struct stage *stage = stage_open("tigerlake", "", "");
    struct frame *sum = sample(stage, 5), *sampled;

    stage_type(stage, "/postgres\nf");
    sampled = sample(stage, 5);
    frame_accumulate(&sum, sampled);
    const struct row *function = sampled->rows[ROW_FUNCTION].at[0];
    double busy = value_of(sampled, function, plan_column(sampled->plan, "busy_pct")).number;

    assert_true(busy > 1);
    assert_near(value_of(sum, frame_find(sum, ROW_FUNCTION, function->id, function->birth),
                         plan_column(sum->plan, "busy_pct"))
                    .number,
                busy, 0.01 * busy);
    assert_contains(sum->notes.at[sum->notes.count - 1], "function rows");
    frame_unref(sampled);
    stage_type(stage, "\033\033/cc1\nf");
    sampled = sample(stage, 2);
    frame_accumulate(&sum, sampled);
    assert_contains(sum->notes.at[sum->notes.count - 1], "sampled in turn");
    frame_unref(sampled);
    frame_unref(sum);
    stage_close(stage);
}

TEST(the_functions_of_a_task_that_has_exited_stand_still)
{
    struct stage *stage = stage_open("tigerlake", "exit=9310@4.5", "");

    stage_run(stage, 3);
    stage_type(stage, "/9310\nf");
    stage_run(stage, 6);
    assert_shows(stage, "Functions of PID 9310 .* exited");
    char *facts = xstrdup(stage_line(stage, place_of(stage, "shares of").y));

    stage_run(stage, 3);
    assert_contains(stage_text(stage), facts);
    free(facts);
    stage_close(stage);
}

TEST(bad_speculation_is_blamed_on_branch_misses)
{
    struct stage *stage = stage_open("tigerlake", "", "-p 9310");

    stage_run(stage, 2);
    stage_type(stage, "f");
    stage_run(stage, 4);
    assert_shows(stage, "shares of branch-misses ");
    stage_close(stage);
}

static void expect_empty_view(const char *settings, const char *text)
{
    struct stage *stage = stage_open("tigerlake", settings, "");

    stage_run(stage, 3);
    stage_type(stage, "/cc1\nf");
    stage_run(stage, 2);
    assert_shows(stage, "shares of (cycles|time) ");
    assert_shows(stage, text);
    stage_close(stage);
}

TEST(a_view_that_can_get_no_samples_says_why)
{
    expect_empty_view("uid=114 paranoid=2", "│ This user may not sample it");
    expect_empty_view("exit=9310@1", "│ It has exited");
}

TEST(stepping_back_takes_samples_out_again)
{
    struct stage *stage = stage_open("tigerlake", "", "-p 4121");

    stage_run(stage, 2);
    stage_type(stage, "f");
    stage_run(stage, 4);
    assert_shows(stage, "over 3\\.1 s");
    stage_type(stage, "Z");
    stage_press(stage, PRESS_LEFT);
    assert_shows(stage, "over 2\\.1 s");
    for (int width = 40; width <= 200; width += 7)
        stage_resize(stage, width, 10 + width / 5);
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(functions_have_their_own_ratios_on_intel_and_arm),
        SCRATCH_TEST(an_isolated_cpu_is_sampled_only_when_named),
        SCRATCH_TEST(f_samples_only_the_chosen_row_and_only_while_it_is_open),
        SCRATCH_TEST(b_starts_the_samples_afresh),
        SCRATCH_TEST(b_compares_rows_over_the_time_in_which_they_were_collected),
        SCRATCH_TEST(b_leaves_out_the_samples_of_another_task),
        SCRATCH_TEST(a_sum_rates_functions_over_the_time_in_which_they_were_sampled),
        SCRATCH_TEST(the_functions_of_a_task_that_has_exited_stand_still),
        SCRATCH_TEST(bad_speculation_is_blamed_on_branch_misses),
        SCRATCH_TEST(a_view_that_can_get_no_samples_says_why),
        SCRATCH_TEST(stepping_back_takes_samples_out_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
