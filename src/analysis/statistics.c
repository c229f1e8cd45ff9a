#include "analysis/statistics.h"

#include <math.h>

#include "hwtop/memory.h"

#define MAX_TERMS 1000
#define MAX_FREEDOM 1000 /* t is then as good as normal */
#define BISECTIONS 48
#define OUTLIER_SCORE 3.5
#define MAD_PER_DEVIATION 0.6745 /* in a normal distribution */

struct stats stats_of(const double *numbers, size_t count)
{
    struct stats stats = {.count = count, .least = INFINITY, .most = -INFINITY};
    double squares = 0;

    for (size_t i = 0; i < count; i++) {
        double step = numbers[i] - stats.mean;

        stats.mean += step / (double)(i + 1);
        squares += step * (numbers[i] - stats.mean);
        stats.least = fmin(stats.least, numbers[i]);
        stats.most = fmax(stats.most, numbers[i]);
    }
    stats.variance = count > 1 ? squares / (double)(count - 1) : 0;
    return stats;
}

static int ascending(const void *left, const void *right)
{
    const double *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

/* The median of the numbers or, given a centre, of their distances from it. */
static double median_around(const double *numbers, size_t count, const double *centre)
{
    double *sorted = xcalloc(count, sizeof *sorted);

    for (size_t i = 0; i < count; i++)
        sorted[i] = centre ? fabs(numbers[i] - *centre) : numbers[i];
    qsort(sorted, count, sizeof *sorted, ascending);
    double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return median;
}

double median_of(const double *numbers, size_t count)
{
    return median_around(numbers, count, NULL);
}

double robust_deviation(const double *numbers, size_t count)
{
    double median = median_of(numbers, count);

    return median_around(numbers, count, &median) / MAD_PER_DEVIATION;
}

double outlier_distance(const double *numbers, size_t count)
{
    return OUTLIER_SCORE * robust_deviation(numbers, count);
}

struct estimate estimate_welch(struct stats before, struct stats after)
{
    double n = (double)before.count, m = (double)after.count;
    double a = before.variance / n, b = (m > 1 ? after.variance : before.variance) / m;
    bool has_both = m > 1 && a + b > 0;

    return (struct estimate){
        .difference = after.mean - before.mean,
        .error = sqrt(a + b),
        .freedom = has_both ? (a + b) * (a + b) / (a * a / (n - 1) + b * b / (m - 1)) : n - 1,
    };
}

struct estimate estimate_paired(struct stats differences)
{
    double n = (double)differences.count;

    return (struct estimate){differences.mean, sqrt(differences.variance / n), n - 1};
}

struct estimate estimate_drift(const double *numbers, size_t count)
{
    struct stats stats = stats_of(numbers, count);
    double n = (double)count, x_squares = n * (n * n - 1) / 12, products = 0;

    for (size_t i = 0; i < count; i++)
        products += ((double)i - (n - 1) / 2) * (numbers[i] - stats.mean);
    double slope = products / x_squares;
    double residuals = fmax(0, stats.variance * (n - 1) - slope * products);
    return (struct estimate){slope * (n - 1), sqrt(residuals / (n - 2) / x_squares) * (n - 1),
                             n - 2};
}

/* By Satterthwaite's formula, in which a given error has no end of degrees of freedom. */
struct estimate estimate_widen(struct estimate estimate, double deviation)
{
    double error = hypot(estimate.error, deviation);
    double freedom =
        estimate.error > 0 ? estimate.freedom * pow(error / estimate.error, 4) : MAX_FREEDOM;

    return (struct estimate){estimate.difference, error, fmin(freedom, MAX_FREEDOM)};
}

double estimate_margin(struct estimate estimate, double alpha)
{
    return estimate.error > 0 ? student_t(alpha, estimate.freedom) * estimate.error : 0;
}

/* The regularized incomplete beta function, by its continued fraction and Lentz's method. */
static double incomplete_beta(double a, double b, double x)
{
    bool is_mirrored = x > (a + 1) / (a + b + 2); /* it converges quickly only below that */
    double p = is_mirrored ? b : a, q = is_mirrored ? a : b, y = is_mirrored ? 1 - x : x;
    double fraction = 1, c = 1, d = 0;

    for (int term = 1; term < MAX_TERMS; term++) {
        double m = floor(term / 2.0);
        double numerator =
            (term % 2 ? -(p + m) * (p + q + m) : m * (q - m)) * y / ((p + term - 1) * (p + term));

        d = 1 / (1 + numerator * d);
        c = 1 + numerator / c;
        fraction *= c * d;
        if (fabs(c * d - 1) < 1e-13)
            break;
    }
    double front = exp(lgamma(p + q) - lgamma(p) - lgamma(q) + p * log(y) + q * log1p(-y)) / p;
    return is_mirrored ? 1 - front / fraction : front / fraction;
}

/* The search is over log t, since one degree of freedom and a small alpha give a t of millions. */
double student_t(double alpha, double freedom)
{
    double low = 1e-3, high = 1e12;

    for (int i = 0; i < BISECTIONS; i++) {
        double t = sqrt(low * high);

        *(incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t)) > alpha ? &low : &high) =
            t;
    }
    return high;
}
