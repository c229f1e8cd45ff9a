/* Against printed tables of Student's t, and against R's t.test and lm on their standard examples.
 */
#include "support/testing.h"

#include "analysis/statistics.h"
#include "hwtop/memory.h"

/* Student's own data on two sleeping drugs: R's data set "sleep". */
static const double first_drug[] = {0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
static const double second_drug[] = {1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};

TEST(quantiles_match_the_tables)
{
    static const struct {
        double alpha, freedom, t;
    } table[] = {
        {0.05, 1, 12.706}, {0.05, 2, 4.303},    {0.05, 9, 2.262},  {0.05, 30, 2.042},
        {0.01, 1, 63.657}, {0.01, 5, 4.032},    {0.01, 18, 2.878}, {0.001, 1, 636.619},
        {0.001, 9, 4.781}, {0.001, 120, 3.373}, {0.5, 4, 0.741},   {0.05, 99999, 1.960},
    };

    for (size_t i = 0; i < LENGTH(table); i++)
        assert_near(student_t(table[i].alpha, table[i].freedom), table[i].t, 0.0006);
}

TEST(a_sample_has_its_mean_variance_and_range)
{
    struct stats stats = stats_of(first_drug, 10);

    assert_near(stats.mean, 0.75, 1e-12);
    assert_near(sqrt(stats.variance), 1.789010, 1e-6);
    assert_near(stats.least, -1.6, 0);
    assert_near(stats.most, 3.7, 0);
    assert_near(median_of(first_drug, 10), 0.35, 1e-12);
}

/* t.test(extra ~ group, sleep): df = 17.776, and the interval is -3.3654832 to 0.2054832. */
TEST(welch_matches_r)
{
    struct estimate estimate = estimate_welch(stats_of(first_drug, 10), stats_of(second_drug, 10));

    assert_near(estimate.freedom, 17.776, 0.001);
    assert_near(estimate.difference + estimate_margin(estimate, 0.05), 3.3654832, 1e-6);
    assert_near(estimate.difference - estimate_margin(estimate, 0.05), -0.2054832, 1e-6);
}

/* The same, paired: -2.4598858 to -0.7001142. */
TEST(pairs_match_r)
{
    double differences[10];

    for (size_t i = 0; i < 10; i++)
        differences[i] = second_drug[i] - first_drug[i];
    struct estimate estimate = estimate_paired(stats_of(differences, 10));
    assert_near(estimate.difference + estimate_margin(estimate, 0.05), 2.4598858, 1e-6);
    assert_near(estimate.difference - estimate_margin(estimate, 0.05), 0.7001142, 1e-6);
}

/* A prediction interval: 2.262157 * 1.789010 * sqrt(1.1). */
TEST(one_number_is_held_against_the_scatter_of_the_others)
{
    struct estimate estimate = estimate_welch(stats_of(first_drug, 10), stats_of(second_drug, 1));

    assert_near(estimate_margin(estimate, 0.05), 4.24455, 1e-4);
}

/* 3, 4, 5; and Satterthwaite's (9 + 16)^2 / (9^2 / 9). */
TEST(a_given_error_adds_in_squares_and_costs_no_freedom)
{
    struct estimate estimate = estimate_widen((struct estimate){7, 3, 9}, 4);

    assert_near(estimate.difference, 7, 0);
    assert_near(estimate.error, 5, 1e-12);
    assert_near(estimate.freedom, 625.0 / 9, 1e-9);
    assert_near(estimate_margin(estimate_widen((struct estimate){7, 0, 9}, 1), 0.05), 1.96, 0.01);
}

/* Anscombe's first series in the order of x: a slope of 0.5001, with a standard error of 0.1179. */
TEST(drift_matches_r)
{
    static const double y[] = {4.26, 5.68, 7.24, 4.82, 6.95, 8.81, 8.04, 8.33, 10.84, 7.58, 9.96};
    struct estimate drift = estimate_drift(y, LENGTH(y));

    assert_near(drift.difference, 5.001, 0.001);
    assert_near(drift.error, 1.179, 0.001);
    assert_near(drift.freedom, 9, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantiles_match_the_tables),
        cmocka_unit_test(a_sample_has_its_mean_variance_and_range),
        cmocka_unit_test(welch_matches_r),
        cmocka_unit_test(pairs_match_r),
        cmocka_unit_test(one_number_is_held_against_the_scatter_of_the_others),
        cmocka_unit_test(a_given_error_adds_in_squares_and_costs_no_freedom),
        cmocka_unit_test(drift_matches_r),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
