#include "export/perf_metric.h"

#include <string.h>

#include "analysis/generic_column.h"

#define RATE_UNIT "/sec" /* of CPU time, rather than of elapsed time */

/* The words and decimals are those of perf 6.1. */
static const struct ratio {
    const char *numerator, *denominator;
    double factor;
    int decimals;
    const char *unit;
} ratios[] = {
    {"instructions", "cycles", 1, 2, "insn per cycle"},
    {"stalled-cycles-frontend", "cycles", 100, 2, "frontend cycles idle"},
    {"stalled-cycles-backend", "cycles", 100, 2, "backend cycles idle"},
    {"branch-misses", "branches", 100, 2, "of all branches"},
    {"cache-misses", "cache-references", 100, 3, "of all cache refs"},
    {"L1-dcache-load-misses", "L1-dcache-loads", 100, 2, "of all L1-dcache accesses"},
    {"L1-icache-load-misses", "L1-icache-loads", 100, 2, "of all L1-icache accesses"},
    {"dTLB-load-misses", "dTLB-loads", 100, 2, "of all dTLB cache accesses"},
    {"iTLB-load-misses", "iTLB-loads", 100, 2, "of all iTLB cache accesses"},
    {"LLC-load-misses", "LLC-loads", 100, 2, "of all LL-cache accesses"},
};

static const char *modifiers_of(const struct column *column)
{
    return strchrnul(column->metric.name, ':');
}

/* With these modifiers, or with any for NULL. */
static const struct column *find_event(const struct plan *plan, const char *event,
                                       const char *modifiers)
{
    array_each (column, &plan->columns)
        if (!column->missing && column_counts(column, event) &&
            (!modifiers || strcmp(modifiers_of(column), modifiers) == 0))
            return column;
    return NULL;
}

static struct perf_metric over(const struct column *divisor, double factor, int decimals,
                               const char *unit)
{
    return (struct perf_metric){divisor ? unit : NULL, divisor, factor, decimals};
}

struct perf_metric perf_metric_find(const struct plan *plan, const struct column *event)
{
    const struct column *clock = find_event(plan, "task-clock", NULL);

    if (column_is_command_time(event))
        return (struct perf_metric){0};
    if (column_is_clock(event))
        return (struct perf_metric){"CPUs utilized", NULL, 1, 3};
    for (const struct ratio *ratio = ratios; ratio < ratios + LENGTH(ratios); ratio++)
        if (column_counts(event, ratio->numerator))
            return over(find_event(plan, ratio->denominator, modifiers_of(event)), ratio->factor,
                        ratio->decimals, ratio->unit);
    if (!clock)
        clock = find_event(plan, "cpu-clock", NULL);
    return column_counts(event, "cycles") ? over(clock, 1, 3, "GHz")
                                          : over(clock, NS_PER_SECOND, 3, RATE_UNIT);
}

void perf_metric_print(const struct perf_metric *metric, const struct frame *frame,
                       const struct row *row, struct value count, const char *separator, FILE *file)
{
    static const char *const prefixes[] = {"", "K", "M", "G"};
    struct value divisor = metric->divisor ? value_of(frame, row, metric->divisor)
                                           : (struct value){.number = (double)frame->interval};
    size_t thousands = 0;

    if (!metric->unit || count.missing || divisor.missing || divisor.number <= 0) {
        fputs(separator, file);
        return;
    }
    double number = metric->factor * count.number / divisor.number;
    for (;
         strcmp(metric->unit, RATE_UNIT) == 0 && number > 1000 && thousands + 1 < LENGTH(prefixes);
         thousands++)
        number /= 1000;
    fprintf(file, "%.*f%s%s%s", metric->decimals, number, separator, prefixes[thousands],
            metric->unit);
}
