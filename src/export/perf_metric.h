/* The value that perf stat derives from a count, and prints at the end of its line with -x. */
#pragma once

#include "export/report.h"

/* The count times the factor, over the divisor. */
struct perf_metric {
    const char *unit;             /* NULL where perf has none, as when it lacks the divisor */
    const struct column *divisor; /* NULL for the elapsed time */
    double factor;
    int decimals;
};

struct perf_metric perf_metric_find(const struct plan *plan, const struct column *event);

/* The value, the separator and the unit; or only the separator. */
void perf_metric_print(const struct perf_metric *metric, const struct frame *frame,
                       const struct row *row, struct value count, const char *separator,
                       FILE *file);
