/* Groups that are counted in passes over repeated runs. */
#include "support/testing.h"

#include "hwtop/source.h"
#include "source/passes.h"
#include "support/planning.h"

/* Nine raw events on four general counters make three groups. */
TEST(each_group_has_one_pass_in_a_round_given_enough_runs)
{
    struct rig rig;
    unsigned counted = 0;

    rig_open(&rig, "skylake", "");
    assert_int_equal(rig_plan(&rig, NULL,
                              "r01c2,r02c2,r010e,r019c,r00c4,r00c5,r01d1,r02d1,r04d1,page-faults",
                              NULL),
                     0);
    assert_int_equal(plan_pass_count(rig.plan), 3);
    for (size_t pass = 3; pass < 6; pass++) {
        struct plan *part = passes_plan(&(struct passes){6, pass, rig.plan});

        assert_int_equal(plan_group_count(part, 0), 1);
        assert_int_equal(plan_group_count(part, ANY_CORE_TYPE), 1);
        counted |= 1U << part->groups.at[0].first;
        plan_unref(part);
    }
    assert_int_equal(__builtin_popcount(counted), 3);

    const struct passes too_few = {5, 0, rig.plan};
    struct plan *whole = passes_plan(&too_few);
    struct frame *frame = frame_new(whole, ROW_PROCESS);
    assert_ptr_equal(whole, rig.plan);
    passes_complete_frame(&too_few, frame);
    assert_contains(frame->notes.at[0], "with -r 6 or more");
    frame_unref(frame);
    plan_unref(whole);
    rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_group_has_one_pass_in_a_round_given_enough_runs)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
