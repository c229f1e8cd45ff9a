/* Each simulated function's metrics, against the profile that it has in sim/kernel/code.c. */
#include "support/staging.h"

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
        SCRATCH_TEST(the_functions_of_a_task_that_has_exited_stand_still),
        SCRATCH_TEST(bad_speculation_is_blamed_on_branch_misses),
        SCRATCH_TEST(a_view_that_can_get_no_samples_says_why),
        SCRATCH_TEST(stepping_back_takes_samples_out_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
