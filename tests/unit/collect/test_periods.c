/* The sampling periods keep to the budget, and change only when they must. */
#include "support/testing.h"

#include "collect/samples/events.h"
#include "support/planning.h"

static struct rig rig;

static sampled_groups groups_for(const char *events)
{
    sampled_groups groups = {0};

    rig_open(&rig, "skylake", "");
    assert_int_equal(rig_plan(&rig, NULL, events, NULL), 0);
    sampled_groups_choose(&groups, rig.plan);
    rig_close(&rig);
    return groups;
}

static bool tune_for(sampled_groups *groups, double rate, double busy_cpus, double seconds)
{
    struct sampled_event *event = groups->at[groups->count - 1].events.at;

    event->rate = rate;
    event->taken = (uint64_t)(rate * busy_cpus * seconds / (double)event->period);
    return sampled_groups_tune(groups, seconds);
}

TEST(a_period_follows_the_rate_up_at_once_and_down_slowly)
{
    sampled_groups groups = groups_for("branch-misses");
    const struct sampled_event *event = groups.at[1].events.at;

    assert_true(tune_for(&groups, 1.8e7, 1, 0.02));
    assert_int_equal(event->period, 10007); /* the first prime from 1.8e7 / 1800 */
    assert_false(tune_for(&groups, 3e7, 1, 1));
    assert_true(tune_for(&groups, 1.8e8, 1, 1));
    assert_int_equal(event->period, 100003);
    assert_false(tune_for(&groups, 0, 1, 1));
    assert_true(tune_for(&groups, 0, 1, 60));
    assert_int_equal(event->period, 1009);
    sampled_groups_free(&groups);
}

TEST(many_busy_cpus_share_one_budget)
{
    sampled_groups groups = groups_for("cpu-clock");
    const struct sampled_event *event = groups.at[0].events.at;

    assert_int_equal(event->period, 500009);
    assert_false(tune_for(&groups, 1e9, 16, 1));
    assert_true(tune_for(&groups, 1e9, 384, 1));
    assert_near(384e9 / (double)event->period, 32000, 100);
    sampled_groups_free(&groups);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_follows_the_rate_up_at_once_and_down_slowly),
        cmocka_unit_test(many_busy_cpus_share_one_budget),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
