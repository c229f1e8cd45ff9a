#include "collect/attach/rows.h"

#include <math.h>

#define FULL_COVERAGE 0.999F

struct row *row_scratch(const struct plan *plan)
{
    struct row *row = xcalloc(1, sizeof *row + plan->counters.count * sizeof *row->counts);

    row->kind = ROW_THREAD;
    row_clear(row, plan);
    return row;
}

void row_clear(struct row *row, const struct plan *plan)
{
    row->estimated = false;
    for (size_t i = 0; i < plan->counters.count; i++)
        row->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
}

void rows_begin(struct rows *rows, struct frame *frame, uid_t user, unsigned kinds)
{
    *rows = (struct rows){.frame = frame, .user = user};
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (kinds & 1U << kind)
            rows->sums[kind] = row_scratch(frame->plan);
}

void rows_end(struct rows *rows)
{
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        free(rows->sums[kind]);
}

/* As it is shown: time that was never counted is taken to be like the rest. */
static double shown_value(const struct count *count)
{
    return count->missing || count->blind >= count->enabled
               ? count->value
               : count->value * ((double)count->enabled / (count->enabled - count->blind));
}

struct row *rows_add(struct rows *rows, enum row_kind kind, const struct task_name *task,
                     const struct row *counts)
{
    const struct plan *plan = rows->frame->plan;
    struct row *sum = rows->sums[kind];

    if (!sum)
        return NULL;
    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct count *count = &counts->counts[i];

        sum->counts[i].value += shown_value(count);
        sum->estimated |= !count->missing && plan->counters.at[i].core_type != ANY_CORE_TYPE &&
                          count->running < FULL_COVERAGE * count->enabled;
    }
    if (rows->user != ANY_USER && task->uid != rows->user)
        return NULL;
    struct row *row = frame_task_row(rows->frame, kind, task);
    row_add(row, counts, plan);
    return row;
}

void balance_add(struct balance *balance, const struct rows *rows, enum row_kind kind,
                 const struct row *total)
{
    size_t counters = rows->frame->plan->counters.count;

    if (!balance->counts)
        balance->counts = xcalloc(counters + 1, sizeof *balance->counts);
    for (size_t i = 0; i < counters; i++)
        if (!total->counts[i].missing)
            balance->counts[i] +=
                shown_value(&total->counts[i]) - rows->sums[kind]->counts[i].value;
}

static bool is_worth_a_row(const struct plan *plan, const double *counts, bool has_forked)
{
    array_each (group, &plan->groups)
        for (size_t i = group->first; i < group->first + group->count; i++)
            if (group->pmu ? has_forked && counts[i] >= 1
                           : plan->counters.at[i].figure == FIGURE_BUSY_TIME &&
                                 counts[i] >= (double)TICK_SLACK)
                return true;
    return false;
}

void rows_add_unattributed(struct rows *rows, enum row_kind kind, const struct row *total,
                           struct balance *balance, bool has_forked)
{
    const struct plan *plan = rows->frame->plan;
    struct row *row = is_worth_a_row(plan, balance->counts, has_forked)
                          ? frame_row(rows->frame, kind, UNATTRIBUTED, 0)
                          : NULL;

    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct count *whole = &total->counts[i];

        if (row)
            row->counts[i] = whole->missing
                                 ? *whole
                                 : (struct count){.value = fmax(balance->counts[i], 0),
                                                  .enabled = whole->enabled - whole->blind,
                                                  .running = whole->running};
        balance->counts[i] = has_forked ? fmin(balance->counts[i], 0) : 0;
    }
    if (row)
        row->estimated = total->estimated || rows->sums[kind]->estimated;
}
