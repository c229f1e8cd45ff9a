#include "analysis/runs.h"

#include <math.h>
#include <string.h>

#include "analysis/pairing.h"
#include "analysis/statistics.h"
#include "catalog/formula.h"
#include "event/figure.h"

#define MIN_RUNS_TO_WARN 5
#define OUTLIER_SHARE 0.1 /* of the median; less than this is not worth a warning */
#define DRIFT_SHARE 0.05  /* of the mean, likewise */
#define DRIFT_ALPHA 0.01

/* Rows across runs */

/* The mean of a count leaves out the runs that lack it, so their time must not scale it up. */
static void forget_uncounted_time(struct frame *run)
{
    const struct row *total = frame_total(run);

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        array_each (row, &run->rows[kind])
            for (size_t i = 0; i < run->plan->counters.count; i++)
                if (total->counts[i].missing && (*row)->counts[i].missing)
                    (*row)->counts[i].enabled = (*row)->counts[i].blind = 0;
}

void runs_add(frame_list *runs, const struct frame *run)
{
    struct frame *copy = NULL;
    struct arena arena = {0};

    frame_accumulate(&copy, run);
    for (enum row_kind kind = ROW_PROCESS; kind <= ROW_THREAD; kind++) {
        const char **ids = lasting_ids(&arena, copy, kind);

        for (size_t i = 0; i < copy->rows[kind].count; i++)
            if (row_is_task(copy->rows[kind].at[i]))
                frame_rename_row(copy, copy->rows[kind].at[i], ids[i]);
    }
    arena_free(&arena);
    forget_uncounted_time(copy);
    *array_push(runs) = copy;
}

const char *runs_other_command(const frame_list *runs)
{
    array_each (run, runs)
        if (strcmp((*run)->target, runs->at[0]->target) != 0)
            return (*run)->target;
    return NULL;
}

void runs_free(frame_list *runs)
{
    array_each (run, runs)
        frame_unref(*run);
    array_free(runs);
}

/* Values */

static struct column column_of_operand(struct column column, size_t operand)
{
    static const struct op name = {.code = OP_NAME};
    static const struct formula identity = {.ops = &name, .op_count = 1, .name_count = 1};

    column.metric.parent = column.metric.unit = "";
    for (size_t type = 0; type < LENGTH(column.bindings); type++) {
        struct binding *binding = &column.bindings[type];

        *binding = !binding->missing && operand < binding->operand_count
                       ? (struct binding){.formula = &identity,
                                          .operands = binding->operands + operand,
                                          .operand_count = 1}
                       : (struct binding){.missing = MISSING_UNSUPPORTED};
    }
    return column;
}

bool runs_tell_absence(struct frame *frame, enum row_kind kind)
{
    bool lists_all = kind == ROW_PROCESS || kind == ROW_THREAD || kind == ROW_NAME
                         ? !frame->one_user
                         : kind == ROW_FUNCTION || kind == ROW_LINE;

    return lists_all && frame_rows(frame, kind)->count > 0;
}

static bool adds_up_over(const struct counter *counter, enum row_kind kind)
{
    return !counter->figure ||
           (!figure_is_level(counter->figure) && figure_row_kinds(counter->figure) & 1U << kind);
}

void row_fill_absent(struct row *row, struct frame *frame)
{
    const struct row *sampled = row_kind_is_code(row->kind) ? frame_profile(frame) : NULL;
    const struct row *whole = sampled ? sampled : frame_total(frame);

    row->estimated = whole->estimated;
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (adds_up_over(&frame->plan->counters.at[i], sampled ? ROW_THREAD : row->kind))
            row->counts[i] = (struct count){.missing = whole->counts[i].missing,
                                            .period = whole->counts[i].period};
}

const struct row *absent_row(struct arena *arena, struct frame *frame, const struct row *like)
{
    struct row *row = row_blank(arena, frame->plan, like->kind);

    row->id = like->id;
    row->birth = like->birth;
    row_fill_absent(row, frame);
    return row;
}

static double number_in(const struct frame *run, const struct row *row, const char *name,
                        size_t operand)
{
    const struct column *whole = plan_column(run->plan, name);

    if (!whole)
        return NAN;
    const struct column part = column_of_operand(*whole, operand);
    struct value value = value_of(run, row, operand == WHOLE_FORMULA ? whole : &part);

    return value.missing ? NAN : value.number;
}

number_list runs_values(const struct frame *frame, const struct row *row,
                        const struct column *column, size_t operand)
{
    number_list numbers = {0};
    struct arena arena = {0};

    if (!frame->runs.count)
        *array_push(&numbers) = number_in(frame, row, column->metric.name, operand);
    array_each (run, &frame->runs) {
        const struct row *same = frame_find(*run, row->kind, row->id, row->birth);

        *array_push(&numbers) = number_in(*run, same ? same : absent_row(&arena, *run, row),
                                          column->metric.name, operand);
    }
    arena_free(&arena);
    return numbers;
}

void numbers_compact(number_list *numbers)
{
    size_t kept = 0;

    array_each (number, numbers)
        if (!isnan(*number))
            numbers->at[kept++] = *number;
    numbers->count = kept;
}

struct spread spread_of(const struct frame *frame, const struct row *row,
                        const struct column *column)
{
    if (!frame->runs.count)
        return (struct spread){0};
    number_list numbers = runs_values(frame, row, column, WHOLE_FORMULA);
    numbers_compact(&numbers);
    struct stats stats = stats_of(numbers.at, numbers.count);
    array_free(&numbers);
    return (struct spread){stats.count, sqrt(stats.variance), stats.least, stats.most};
}

/* Warnings */

static void note_outliers(const number_list *seconds, const char *prefix, struct frame *frame)
{
    double median = median_of(seconds->at, seconds->count);
    double limit = fmax(outlier_distance(seconds->at, seconds->count), OUTLIER_SHARE * median);
    size_t outliers = 0, worst = 0;

    for (size_t i = 0; i < seconds->count; i++) {
        outliers += fabs(seconds->at[i] - median) > limit;
        if (fabs(seconds->at[i] - median) > fabs(seconds->at[worst] - median))
            worst = i;
    }
    if (outliers)
        frame_note(
            frame, "%s%zu of %zu runs %s: run %zu took %.3g s, against a median of %.3g s; %s",
            prefix, outliers, seconds->count, outliers > 1 ? "are outliers" : "is an outlier",
            worst + 1, seconds->at[worst], median,
            worst == 0 && seconds->at[0] > median ? "--warmup fills the caches first"
                                                  : "other work may have disturbed it");
}

static void note_drift(const number_list *seconds, const char *prefix, struct frame *frame)
{
    struct estimate drift = estimate_drift(seconds->at, seconds->count);
    double mean = stats_of(seconds->at, seconds->count).mean;

    if (fabs(drift.difference) > DRIFT_SHARE * mean &&
        fabs(drift.difference) > estimate_margin(drift, DRIFT_ALPHA))
        frame_note(frame,
                   "%sthe time drifts from about %.3g s to about %.3g s; suspect heat, other work, "
                   "or state that --prepare could reset",
                   prefix, fmax(mean - drift.difference / 2, 0), mean + drift.difference / 2);
}

void runs_note_disturbances(const struct frame *mean, const char *prefix, struct frame *frame)
{
    number_list seconds = {0};

    array_each (run, &mean->runs)
        *array_push(&seconds) = seconds_of((*run)->interval);
    if (seconds.count >= MIN_RUNS_TO_WARN && mean->interval) {
        note_outliers(&seconds, prefix, frame);
        note_drift(&seconds, prefix, frame);
    }
    array_free(&seconds);
}

/* The mean */

/* When groups take turns, only some runs have counted each. */
static size_t runs_that_counted(const struct frame *mean, size_t counter)
{
    size_t count = 0;

    array_each (run, &mean->runs)
        count += (*run)->plan != mean->plan || !frame_total(*run)->counts[counter].missing;
    return count ? count : mean->runs.count;
}

static void divide_counts(struct frame *mean, size_t counter)
{
    enum figure figure = mean->plan->counters.at[counter].figure;

    if (figure_is_level(figure))
        return; /* the sum holds the last reading */
    float runs = (float)runs_that_counted(mean, counter);
    /* Only the runs with the least memory lack their peak, so the others are no fair sample. */
    bool is_biased = figure == FIGURE_PEAK_MEMORY && runs < (float)mean->runs.count;

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        array_each (row, &mean->rows[kind]) {
            struct count *count = &(*row)->counts[counter];

            count->value /= runs;
            count->enabled /= runs;
            count->running /= runs;
            count->blind /= runs;
            if (is_biased)
                *count = (struct count){.missing = MISSING_UNSUPPORTED};
        }
    }
}

struct frame *runs_mean(frame_list *runs)
{
    struct frame *mean = NULL;

    frame_accumulate(&mean, runs->at[0]);
    for (size_t i = 1; i < runs->count; i++)
        frame_accumulate(&mean, runs->at[i]);
    mean->runs = *runs;
    *runs = (frame_list){0};
    for (size_t counter = 0; counter < mean->plan->counters.count; counter++)
        divide_counts(mean, counter);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        mean->uncollected[kind] /= mean->runs.count;
        array_each (row, &mean->rows[kind])
            (*row)->busy_time /= mean->runs.count;
    }
    mean->time = mean->interval /= mean->runs.count;
    mean->is_summary = true;
    runs_note_disturbances(mean, "", mean);
    return mean;
}
