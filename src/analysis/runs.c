#include "analysis/runs.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "analysis/statistics.h"
#include "catalog/formula.h"
#include "event/figure.h"

#define MIN_RUNS_TO_WARN 5
#define OUTLIER_SHARE 0.1 /* of the median; less than this is not worth a warning */
#define DRIFT_SHARE 0.05  /* of the mean, likewise */
#define DRIFT_ALPHA 0.01

/* Rows across runs */

static bool is_task(const struct row *row)
{
    return (row->kind == ROW_PROCESS || row->kind == ROW_THREAD) &&
           strcmp(row->id, UNATTRIBUTED) != 0;
}

/* The launched command's row, which carries the frame's target. So may its later forks. */
static const struct row *command_row(const struct frame *frame)
{
    const struct row *first = NULL;

    array_each (row, &frame->rows[ROW_PROCESS])
        if (*frame->target && strcmp((*row)->command, frame->target) == 0 &&
            (!first || (*row)->pid < first->pid))
            first = *row;
    return first;
}

/* Births cannot tell, as /proc and perf give them by different clocks. Ids may wrap after first. */
static bool is_older(const struct row *a, const struct row *b, pid_t first)
{
    return a->number != b->number ? (unsigned)(a->number - first) < (unsigned)(b->number - first)
                                  : a->birth < b->birth;
}

/* "cc1" for the first task of that name, then "cc1#2". */
static const char *lasting_id(const struct frame *frame, const struct row *task, char id[NAME_MAX])
{
    const struct row *command = command_row(frame);
    size_t place = 1;

    array_each (other, &frame->rows[task->kind])
        place += strcmp((*other)->name, task->name) == 0 &&
                 is_older(*other, task, command ? command->pid : 0);
    snprintf(id, NAME_MAX, place > 1 ? "%.200s#%zu" : "%.200s", task->name, place);
    return id;
}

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
    char id[NAME_MAX];

    frame_accumulate(&copy, run);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        for (size_t i = 0; i < copy->rows[kind].count; i++)
            if (is_task(copy->rows[kind].at[i]))
                frame_rename_row(copy, copy->rows[kind].at[i],
                                 lasting_id(run, run->rows[kind].at[i], id));
    forget_uncounted_time(copy);
    *array_push(runs) = copy;
}

void runs_free(frame_list *runs)
{
    array_each (run, runs)
        frame_unref(*run);
    array_free(runs);
}

static bool has_row(const row_list *rows, const struct row *wanted)
{
    array_each (row, rows)
        if ((*row)->birth == wanted->birth && strcmp((*row)->id, wanted->id) == 0)
            return true;
    return false;
}

/* The row with this id that the others lack; NULL unless there is exactly one. */
static const struct row *sole_unmatched(const row_list *rows, const row_list *others,
                                        const char *id)
{
    const struct row *found = NULL;

    array_each (row, rows) {
        if (strcmp((*row)->id, id) != 0 || has_row(others, *row))
            continue;
        if (found)
            return NULL;
        found = *row;
    }
    return found;
}

const struct row *runs_find_row(struct frame *mean, const struct frame *frame,
                                const struct row *row)
{
    char id[NAME_MAX];

    if (row->kind == ROW_PROCESS && row == command_row(frame) && command_row(mean))
        return command_row(mean); /* even if the two programs differ in name */
    if (is_task(row) && !frame->runs.count && !row->vanished)
        return frame_find(mean, row->kind, lasting_id(frame, row, id), 0);
    const struct row *same = frame_find(mean, row->kind, row->id, row->birth);

    if (same || !row_kind_is_code(row->kind))
        return same;
    /* Code is told apart by its file's path, which another build need not share. */
    const row_list *old = &mean->rows[row->kind], *new = &frame->rows[row->kind];
    return sole_unmatched(new, old, row->id) ? sole_unmatched(old, new, row->id) : NULL;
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
    double share = drift.difference / stats_of(seconds->at, seconds->count).mean;

    if (fabs(share) > DRIFT_SHARE && fabs(drift.difference) > estimate_margin(drift, DRIFT_ALPHA))
        frame_note(frame,
                   "%sthe time drifts from %.3g s in the first run to %.3g s in the last; suspect "
                   "heat, other work, or state that --prepare could reset",
                   prefix, seconds->at[0], seconds->at[seconds->count - 1]);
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
    float coverage = figure == FIGURE_PEAK_MEMORY ? runs / (float)mean->runs.count : 1;

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        array_each (row, &mean->rows[kind]) {
            struct count *count = &(*row)->counts[counter];

            count->value /= runs;
            count->enabled /= runs;
            count->running /= runs / coverage;
            count->blind /= runs;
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
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        array_each (row, &mean->rows[kind])
            (*row)->busy_time /= mean->runs.count;
    mean->time = mean->interval /= mean->runs.count;
    mean->is_summary = true;
    runs_note_disturbances(mean, "", mean);
    return mean;
}
