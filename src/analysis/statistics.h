/*
 * The statistics behind repeated runs: means, Student's t, and tests for outliers and drift. They
 * take plain arrays and know nothing of frames. Every interval here is two-sided.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct stats {
    size_t count;
    double mean, variance; /* the variance is 0 for fewer than two numbers */
    double least, most;
};

struct stats stats_of(const double *numbers, size_t count);
double median_of(const double *numbers, size_t count);

/* Estimates the standard deviation from the median absolute deviation, to ignore outliers. */
double robust_deviation(const double *numbers, size_t count);

/* An estimated difference, with its standard error and that error's degrees of freedom. */
struct estimate {
    double difference, error, freedom;
};

/*
 * after - before, for independent samples, by Welch's method. before needs two numbers. A single
 * number after is taken to vary as those before did.
 */
struct estimate estimate_welch(struct stats before, struct stats after);

/* The same for pairs, given the sample of their differences, which needs two of them. */
struct estimate estimate_paired(struct stats differences);

/* The least-squares change from the first number to the last. It needs three numbers. */
struct estimate estimate_drift(const double *numbers, size_t count);

/* With a further, independent error, whose standard deviation is given rather than estimated. */
struct estimate estimate_widen(struct estimate estimate, double deviation);

/* Half the width of the interval that misses the true difference with probability alpha. */
double estimate_margin(struct estimate estimate, double alpha);

/* The t that |T| exceeds with probability alpha. The degrees of freedom need not be whole. */
double student_t(double alpha, double freedom);

/* The distance from the median beyond which a number is an outlier: a modified z-score of 3.5. */
double outlier_distance(const double *numbers, size_t count);
