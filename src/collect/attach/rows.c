#include "collect/attach/rows.h"

#include <math.h>

#define FULL_COVERAGE 0.999F

/* A group has seen little but a switch if it ran for less than both of these. */
#define SLIVER_SHARE 0.1F /* of the task's time */
#define SLIVER_SECONDS 0.002F

struct row *row_scratch(const struct plan *plan)
{
    struct row *row = xcalloc(1, row_size(plan));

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

void row_weigh_figures(struct row *row, const struct plan *plan, uint64_t time)
{
    const float seconds = (float)seconds_of(time);

    for (size_t i = 0; i < plan->counters.count; i++) {
        enum figure figure = plan->counters.at[i].figure;
        struct count *count = &row->counts[i];

        if (!figure || figure == FIGURE_BUSY_TIME || count->enabled <= 0)
            continue;
        count->running = count->running / count->enabled * seconds;
        count->blind = count->blind / count->enabled * seconds;
        count->enabled = seconds;
    }
}

void count_stretch(struct count *count, uint64_t counted_time, uint64_t time)
{
    float unseen = (float)(count->enabled * fmax((double)time / (double)counted_time - 1, 0));

    count->blind += unseen;
    count->enabled += unseen;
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

static struct count without_sliver(const struct counter *counter, struct count count)
{
    bool is_sliver = counter->core_type != ANY_CORE_TYPE && count.running < SLIVER_SECONDS &&
                     count.running < SLIVER_SHARE * count.enabled;

    return is_sliver && !count.missing ? (struct count){.enabled = count.enabled,
                                                        .blind = count.enabled,
                                                        .missing = MISSING_UNSCHEDULED}
                                       : count;
}

struct row *rows_add(struct rows *rows, enum row_kind kind, const struct task_name *task,
                     const struct row *counts)
{
    const struct plan *plan = rows->frame->plan;
    struct row *sum = rows->sums[kind];

    if (!sum)
        return NULL;
    bool is_shown = rows->user == ANY_USER || task->uid == rows->user;
    struct row *row = is_shown ? frame_task_row(rows->frame, kind, task) : NULL;

    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct count count = without_sliver(&plan->counters.at[i], counts->counts[i]);

        sum->counts[i].value += shown_value(&count);
        sum->estimated |= !count.missing && plan->counters.at[i].core_type != ANY_CORE_TYPE &&
                          count.running < FULL_COVERAGE * count.enabled;
        if (row)
            count_add(&row->counts[i], &count);
    }
    if (row)
        row->estimated |= counts->estimated;
    return row;
}

void balance_add(struct balance *balance, const struct rows *rows, enum row_kind kind,
                 const struct row *total)
{
    size_t counters = rows->frame->plan->counters.count;

    balance->is_estimated |= rows->sums[kind]->estimated;
    if (!balance->counts)
        balance->counts = xcalloc(counters + 1, sizeof *balance->counts);
    for (size_t i = 0; i < counters; i++)
        if (!total->counts[i].missing)
            balance->counts[i] +=
                shown_value(&total->counts[i]) - rows->sums[kind]->counts[i].value;
}

/* Multiplexed rows and their total are separate estimates, whose difference may be all error. */
static bool hardware_is_noise(const struct plan *plan, const double *counts, bool is_estimated)
{
    for (size_t i = 0; is_estimated && i < plan->counters.count; i++)
        if (plan->counters.at[i].core_type != ANY_CORE_TYPE && counts[i] < 0)
            return true;
    return false;
}

static bool is_worth_a_row(const struct plan *plan, const double *counts, bool has_forked,
                           bool is_noise)
{
    array_each (group, &plan->groups)
        for (size_t i = group->first; i < group->first + group->count; i++)
            if (group->pmu ? has_forked && counts[i] >= 1 &&
                                 !(is_noise && group->core_type != ANY_CORE_TYPE)
                           : plan->counters.at[i].figure == FIGURE_BUSY_TIME &&
                                 counts[i] >= (double)TICK_SLACK)
                return true;
    return false;
}

bool rows_add_unattributed(struct rows *rows, enum row_kind kind, const struct row *total,
                           struct balance *balance, bool has_forked)
{
    const struct plan *plan = rows->frame->plan;
    bool is_noise = hardware_is_noise(plan, balance->counts, balance->is_estimated);
    struct row *row = is_worth_a_row(plan, balance->counts, has_forked, is_noise)
                          ? frame_row(rows->frame, kind, UNATTRIBUTED, 0)
                          : NULL;

    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct count *whole = &total->counts[i];
        bool is_hardware = plan->counters.at[i].core_type != ANY_CORE_TYPE;
        struct count count = {.value = fmax(balance->counts[i], 0),
                              .enabled = whole->enabled - whole->blind,
                              .running = whole->running};

        if (whole->missing || (is_hardware && is_noise))
            count =
                (struct count){.missing = whole->missing ? whole->missing : MISSING_UNSCHEDULED};
        if (row)
            row->counts[i] = count;
        /* The errors of estimates do not cancel in the next frame, as a late reading does. */
        bool carries = has_forked && !(is_hardware && balance->is_estimated);
        balance->counts[i] = carries ? fmin(balance->counts[i], 0) : 0;
    }
    if (row)
        row->estimated = total->estimated || balance->is_estimated;
    balance->is_estimated = false;
    return row != NULL;
}
