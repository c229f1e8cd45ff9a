#include "analysis/compare.h"

#include <math.h>
#include <string.h>

#include "analysis/runs.h"
#include "analysis/statistics.h"
#include "catalog/formula.h"

#define LEAST_SAMPLES 5     /* code with fewer may get none in the next runs by chance */
#define MIN_PAIRS 5         /* with fewer, pairing costs more degrees of freedom than it gains */
#define ALPHA 0.05          /* the chance of a false alarm in one report */
#define ALPHA_FOR_TIME 0.01 /* the part of ALPHA that the elapsed time has to itself */

/*
 * Series that did not take turns met two states of the machine. Their runs cannot show how far
 * apart those were, so each series' level is given these two errors, which no more runs can shrink.
 */
#define SHARED_SCATTER 0.5 /* of the deviation of its runs, as neighbours stray together */
#define SPEED_DRIFT 0.015  /* of its level, for a value that follows the machine's speed */

enum trend trend_of(struct change change, enum better better)
{
    if (fabs(change.delta) <= change.noise)
        return TREND_STEADY;
    if (better == BETTER_NEITHER)
        return TREND_CHANGED;
    return (change.delta > 0) == (better == BETTER_HIGHER) ? TREND_BETTER : TREND_WORSE;
}

/* For one job, fewer events are better. A rate is neither: it also rises when the job speeds up. */
static enum better better_for_a_job(const struct column *column)
{
    if (column_is_event(column))
        return BETTER_LOWER;
    return strstr(column->metric.unit, "/s") ? BETTER_NEITHER : column->metric.better;
}

/*
 * Bonferroni's correction: all columns, in all rows of this kind, share one chance of a false
 * alarm. The elapsed time is the main question, so it has a larger part than the others.
 */
static double corrected_alpha(const struct frame *frame, const struct row *row,
                              const struct column *column)
{
    size_t columns = 0;

    if (strcmp(column->metric.name, "elapsed_seconds") == 0)
        return ALPHA_FOR_TIME;
    array_each (each, &frame->plan->columns)
        columns += !each->missing;
    return (ALPHA - ALPHA_FOR_TIME) / (double)(columns * frame->rows[row->kind].count);
}

/* These two give no degrees of freedom when the numbers are too few. */

static struct estimate estimate_from_pairs(const number_list *before, const number_list *after)
{
    number_list differences = {0};
    struct estimate estimate = {0};

    for (size_t i = 0; i < before->count && i < after->count; i++)
        *array_push(&differences) = after->at[i] - before->at[i];
    numbers_compact(&differences);
    if (differences.count >= MIN_PAIRS)
        estimate = estimate_paired(stats_of(differences.at, differences.count));
    array_free(&differences);
    return estimate;
}

static struct estimate estimate_from_series(number_list *before, number_list *after)
{
    numbers_compact(before);
    numbers_compact(after);
    if (before->count < 2 || after->count < 1)
        return (struct estimate){0};
    return estimate_welch(stats_of(before->at, before->count), stats_of(after->at, after->count));
}

/* One value, in the reference and in the frame. */
struct sides {
    const struct reference *reference;
    const struct frame *frame;
    const struct row *old_row, *row;
    const struct column *old_column, *column;
};

/* Events have no dimension, so their names must tell. */
static bool counter_follows_speed(const struct counter *counter)
{
    static const char *const words[] = {"time", "clock", "clk", "cyc", "slots", "stall", "energy"};

    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasestr(counter->name, words[i]))
            return true;
    return false;
}

/* Whether it changes with the machine's speed, as times and cycles do and counts of work do not. */
static bool follows_speed(const struct sides *sides, size_t operand)
{
    const struct binding *binding = value_binding(sides->frame, sides->row, sides->column);
    const struct counter *counters = sides->frame->plan->counters.at;

    if (binding->missing)
        return false;
    for (size_t i = 0; i < binding->operand_count; i++)
        if ((operand == WHOLE_FORMULA || operand == i) &&
            counter_follows_speed(&counters[binding->operands[i].counter]))
            return true;
    return operand == WHOLE_FORMULA && formula_uses(binding->formula, OP_SECONDS);
}

static double level_error(const number_list *series, double drift)
{
    return hypot(SHARED_SCATTER * robust_deviation(series->at, series->count),
                 drift * median_of(series->at, series->count));
}

/* Also gives the reference's mean. */
static struct estimate estimate_change(const struct sides *sides, size_t operand, double *level)
{
    number_list before =
        runs_values(sides->reference->mean, sides->old_row, sides->old_column, operand);
    number_list after = runs_values(sides->frame, sides->row, sides->column, operand);
    struct estimate estimate =
        sides->reference->interleaved ? estimate_from_pairs(&before, &after) : (struct estimate){0};

    if (estimate.freedom == 0)
        estimate = estimate_from_series(&before, &after);
    if (estimate.freedom > 0 && !sides->reference->interleaved) {
        double drift = follows_speed(sides, operand) ? SPEED_DRIFT : 0;

        estimate = estimate_widen(estimate,
                                  hypot(level_error(&before, drift), level_error(&after, drift)));
    }
    numbers_compact(&before);
    *level = stats_of(before.at, before.count).mean;
    array_free(&before);
    array_free(&after);
    return estimate;
}

/*
 * A share of the time rises when the rest of the job shrinks, and misses per instruction when the
 * instructions do. So a ratio is worse only if one of its counts grew, and better only if one fell.
 */
static bool counts_bear_out(const struct sides *sides, enum trend trend, double alpha)
{
    const struct binding *binding = value_binding(sides->frame, sides->row, sides->column);
    const struct binding *old =
        value_binding(sides->reference->mean, sides->old_row, sides->old_column);

    if (binding->missing || old->missing || !formula_same_shape(binding->formula, old->formula) ||
        (binding->operand_count < 2 && !formula_uses(binding->formula, OP_SECONDS)))
        return true;
    for (size_t i = 0; i < binding->operand_count; i++) {
        double level;
        struct estimate count = estimate_change(sides, i, &level);
        double step = trend == TREND_WORSE ? count.difference : -count.difference;

        if (step > fmax(estimate_margin(count, alpha), NOISE_FLOOR * level))
            return true;
    }
    return false;
}

static struct change compare_sides(const struct sides *sides)
{
    const struct column *column = sides->column;
    struct value old = value_of(sides->reference->mean, sides->old_row, sides->old_column),
                 new = value_of(sides->frame, sides->row, column);

    if (old.missing || new.missing)
        return (struct change){.trend = TREND_UNKNOWN};

    struct change change = {.trend = TREND_UNSURE,
                            .before = old.number,
                            .delta = new.number - old.number,
                            .of_runs = true};
    struct estimate estimate = estimate_change(sides, WHOLE_FORMULA, &(double){0});
    if (estimate.freedom == 0)
        return change;

    /* A ratio of means is shown, but a mean of ratios is tested. The interval covers both. */
    double gap = fabs(change.delta - estimate.difference);
    double alpha = corrected_alpha(sides->frame, sides->row, column);
    double least = fmax(NOISE_FLOOR * fabs(old.number), column_is_event(column) ? RARE_EVENTS : 0);

    change.margin = gap + estimate_margin(estimate, ALPHA);
    change.noise = fmax(gap + estimate_margin(estimate, alpha), least);
    change.trend = trend_of(change, better_for_a_job(column));
    if (change.trend > TREND_CHANGED && !counts_bear_out(sides, change.trend, alpha))
        change.trend = TREND_CHANGED;
    return change;
}

struct change compare_runs(const struct reference *reference, const struct frame *frame,
                           const struct row *row, const struct column *column)
{
    const struct row *old_row = pairing_find(reference->pairing, reference->mean, frame, row);
    const struct column *old_column = plan_column(reference->mean->plan, column->metric.name);
    struct arena arena = {0};

    /* The counts of a part of a run say nothing about those of a whole one. */
    if (frame->uncollected[row->kind] || reference->mean->uncollected[row->kind])
        return (struct change){.trend = TREND_UNKNOWN};
    if (!old_column || (!old_row && !runs_tell_absence(reference->mean, row->kind)))
        return (struct change){.trend = TREND_UNKNOWN};
    struct change change = compare_sides(&(struct sides){
        reference, frame, old_row ? old_row : absent_row(&arena, reference->mean, row), row,
        old_column, column});

    /* A task or a function that came or went may only have been renamed. */
    if (change.trend > TREND_CHANGED && (!old_row || row->vanished))
        change.trend = TREND_CHANGED;
    arena_free(&arena);
    return change;
}

static bool is_rate(const struct column *column)
{
    for (size_t type = 0; type < LENGTH(column->bindings); type++)
        if (column->bindings[type].operand_count &&
            formula_uses(column->bindings[type].formula, OP_SECONDS))
            return true;
    return false;
}

bool baseline_compares_parts_by(const struct plan *plan, const struct column *column)
{
    if (column_is_listed(column))
        return !is_rate(column);
    array_each (rate, &plan->columns)
        if (column_is_event(column) && column_is_listed(rate) && is_rate(rate) &&
            column_uses_event(plan, rate, column->metric.name))
            return true;
    return false;
}

static bool would_be_missed(const struct frame *frame, const struct row *row)
{
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (row->counts[i].samples >= LEAST_SAMPLES)
            return true;
    return !row_kind_is_code(row->kind) || strcmp(row->name, UNATTRIBUTED) == 0;
}

static void add_vanished_row(struct frame *frame, const struct frame *mean, const struct row *old)
{
    struct row *row = frame_row(frame, old->kind, old->id, old->birth);

    row->name = frame_text(frame, old->name);
    row->object = frame_text(frame, old->object);
    row->function = frame_text(frame, old->function);
    row->file = frame_text(frame, old->file);
    row->line = old->line;
    row->vanished = true;
    /* It keeps the rank that it had. */
    row->busy_time = (uint64_t)(row_seconds_run(old, mean->plan) * NS_PER_SECOND);
    row_fill_absent(row, frame);
}

void compare_add_vanished_rows(const struct reference *reference, struct frame *frame,
                               enum row_kind kind)
{
    struct map matched = {0};

    if (!runs_tell_absence(frame, kind))
        return;
    array_each (row, frame_rows(frame, kind))
        map_put(&matched, (uintptr_t)pairing_find(reference->pairing, reference->mean, frame, *row),
                *row);
    array_each (old, frame_rows(reference->mean, kind))
        if (!map_get(&matched, (uintptr_t)*old) && would_be_missed(reference->mean, *old))
            add_vanished_row(frame, reference->mean, *old);
    map_free(&matched);
}
