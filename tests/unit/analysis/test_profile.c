/* Values that rest on samples: their intervals, when they are withheld, and what is blamed. */
#include "support/testing.h"

#include "hwtop/profile.h"
#include "hwtop/verdict.h"
#include "support/planning.h"

#define PERIOD 1e6

static struct rig rig;

static struct frame *frame_for(const char *preset, const char *metrics)
{
    rig_open(&rig, "skylake", "");
    assert_int_equal(rig_plan(&rig, preset, NULL, metrics), 0);
    return rig_frame(&rig, ROW_PROCESS);
}

static void finish(struct frame *frame)
{
    frame_unref(frame);
    rig_close(&rig);
}

static struct row *add_function(struct frame *frame, const char *name)
{
    struct row *row = frame_row(frame, ROW_FUNCTION, name, 0);

    for (size_t i = 0; i < rig.plan->counters.count; i++)
        row->counts[i] = (struct count){.enabled = 1, .running = 1, .period = PERIOD};
    return row;
}

static void give_samples(struct row *row, const char *event, uint32_t samples)
{
    for (size_t i = 0; i < rig.plan->counters.count; i++) {
        if (strcmp(rig.plan->counters.at[i].name, event) == 0) {
            row->counts[i].samples = samples;
            row->counts[i].value = samples * PERIOD;
        }
    }
}

static void add_up(struct frame *frame)
{
    array_each (row, &frame->rows[ROW_FUNCTION]) {
        row_add(frame_row(frame, ROW_PROFILE, "profile", 0), *row, rig.plan);
        row_add(frame_row(frame, ROW_PROCESS, "1", 0), *row, rig.plan);
    }
}

static struct value ratio_of(struct frame *frame, const char *metric, const char *above,
                             uint32_t above_samples, const char *below, uint32_t below_samples)
{
    struct row *row = add_function(frame, "f");

    give_samples(row, above, above_samples);
    give_samples(row, below, below_samples);
    return value_named(frame, row, metric);
}

/* The textbook's interval for a ratio of two Poisson counts of 400 is a factor of 1.149. */
TEST(a_ratio_has_its_interval)
{
    struct frame *frame = frame_for(NULL, "ipc");
    struct value ipc = ratio_of(frame, "ipc", "instructions", 400, "cycles", 400);

    assert_near(ipc.number, 1, 1e-9);
    assert_near(ipc.low, 1 / 1.149, 0.005);
    assert_near(ipc.high, 1.149, 0.005);
    finish(frame);
}

TEST(a_ratio_of_too_few_samples_is_withheld)
{
    struct frame *frame = frame_for(NULL, "ipc,branch_miss_pct");

    assert_int_equal(ratio_of(frame, "ipc", "instructions", 20, "cycles", 20).missing,
                     MISSING_FEW_SAMPLES);
    assert_string_equal(missing_name(MISSING_FEW_SAMPLES), "unscheduled");
    assert_false(ratio_of(frame, "ipc", "instructions", 30, "cycles", 30).missing);
    assert_int_equal(ratio_of(frame, "ipc", "instructions", 2, "cycles", 0).missing,
                     MISSING_FEW_SAMPLES);
    assert_true(ratio_of(frame, "ipc", "instructions", 0, "cycles", 2).missing);

    /* No miss beside many branches does say something: fewer than 3 in 3000. */
    struct value misses = ratio_of(frame, "branch_miss_pct", "branch-misses", 0, "branches", 3000);
    assert_false(misses.missing);
    assert_near(misses.high, 0.1, 1e-6);
    finish(frame);
}

TEST(the_branch_preset_blames_misses_and_the_verdict_names_their_function)
{
    struct frame *frame = frame_for("branch", NULL);
    struct row *busy = add_function(frame, "busy"), *guess = add_function(frame, "guess");
    struct verdict verdict = {0};

    give_samples(busy, "busy-time", 900);
    give_samples(busy, "cycles", 900);
    give_samples(busy, "instructions", 900);
    give_samples(busy, "branches", 300);
    give_samples(busy, "branch-misses", 10);
    give_samples(guess, "branches", 100);
    give_samples(guess, "branch-misses", 90);
    add_up(frame);
    const struct column *lead = profile_lead_event(frame);
    assert_string_equal(lead->metric.name, "branch-misses");
    assert_near(profile_share(frame, guess, lead).number, 90, 1e-9);
    verdict_update(&verdict, frame);
    assert_contains(verdict.line, "; top function guess");

    frame->rows[ROW_PROFILE].at[0]->pid = 2; /* the samples of another process */
    verdict_update(&verdict, frame);
    assert_null(strstr(verdict.line, "top function"));
    finish(frame);
}

static const char *lead_with_faults(uint32_t faults)
{
    static char name[64];
    struct frame *frame = frame_for("overview", NULL);
    struct row *row = add_function(frame, "f");

    give_samples(row, "busy-time", 900);
    give_samples(row, "major-faults", faults);
    add_up(frame);
    snprintf(name, sizeof name, "%s", profile_lead_event(frame)->metric.name);
    finish(frame);
    return name;
}

TEST(a_bottleneck_leads_only_with_enough_samples)
{
    assert_string_equal(lead_with_faults(8), "busy-time");
    assert_string_equal(lead_with_faults(80), "major-faults");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ratio_has_its_interval),
        cmocka_unit_test(a_ratio_of_too_few_samples_is_withheld),
        cmocka_unit_test(a_bottleneck_leads_only_with_enough_samples),
        cmocka_unit_test(the_branch_preset_blames_misses_and_the_verdict_names_their_function),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
