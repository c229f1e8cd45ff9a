/* The row of a descendant's whole life: what it reported, and stand-ins for what it did not. */
#include "collect/attach/descendants.h"

#include <math.h>

/* /proc rounds system time down to 10 ms, which would be much of a task that ran for less. */
#define LEAST_FOR_SYSTEM_TIME (100 * NS_PER_MS)

/* Adds the time before its own evlist opened. What /proc cannot tell of it is like the rest. */
static void add_time_before_open(struct row *row, const struct plan *plan,
                                 const struct descendant *task, uint64_t time)
{
    for (size_t i = 0; i < plan->counters.count; i++) {
        enum figure figure = plan->counters.at[i].figure;
        struct count *count = &row->counts[i];

        if (count->missing)
            continue;
        if (task->at_open.known & 1U << figure)
            count->value += (double)task->at_open.values[figure];
        else
            count_stretch(count, task->counted_time, time);
    }
}

static void fill_from_own_evlist(struct row *row, const struct descendant *task, uint64_t time)
{
    const struct monitor *monitor = task->ancestor->evlist.monitor;
    struct row *own = row_scratch(monitor->plan);

    if (task->counted_time) {
        row_add(own, task->counts, monitor->plan);
        add_time_before_open(own, monitor->plan, task, time);
    } else {
        row_add_uncounted(own, monitor, time, MISSING_UNSCHEDULED);
    }
    for (size_t i = 0; i < monitor->plan->counters.count; i++)
        if (row->counts[i].missing == MISSING_UNSUPPORTED)
            row->counts[i] = own->counts[i];
    free(own);
}

/* /proc was last read some time before the exit of all but the command, which is a zombie now. */
static void fill_from_proc(struct row *row, const struct frame *frame,
                           const struct descendants *descendants, const struct descendant *task,
                           uint64_t time)
{
    const struct figures *figures = &task->figures;
    double seen = (double)figures->values[FIGURE_BUSY_TIME] / (double)time;
    double share = task->has_exited && task->state != DESCENDANT_ANCESTOR ? fmin(seen, 1) : 1;

    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        enum figure figure = frame->plan->counters.at[i].figure;
        struct count *count = &row->counts[i];
        bool is_known = figures->known & 1U << figure &&
                        (figure != FIGURE_SYSTEM_TIME ||
                         figures->values[FIGURE_BUSY_TIME] >= LEAST_FOR_SYSTEM_TIME);

        if (figure == FIGURE_BUSY_TIME && count->missing)
            *count = count_scaled((double)time, frame->interval, frame->interval);
        else if (descendants->figures & 1U << figure &&
                 (count->missing || (count->blind > 0 && is_known)))
            *count = count_from_part((double)figures->values[figure], time, is_known ? share : 0);
    }
}

/* Returns its CPU time. */
static uint64_t count_life(struct row *row, const struct frame *frame,
                           const struct descendants *descendants, const struct descendant *task)
{
    uint64_t time = task->at_open.values[FIGURE_BUSY_TIME] + task->counted_time;

    if (!task->at_open.known &&
        task->figures.values[FIGURE_BUSY_TIME] > time + (time ? TICK_SLACK : 0))
        time = task->figures.values[FIGURE_BUSY_TIME];
    if (task->reported) {
        row_add(row, task->reported, frame->plan);
        time = task->reported_time;
    } else if (task->state == DESCENDANT_ANCESTOR) {
        ancestor_add_own_counts(task->ancestor, row, &time);
    }
    if (time) {
        fill_from_own_evlist(row, task, time);
        fill_from_proc(row, frame, descendants, task, time);
    }
    return time;
}

static void add_rows(const struct descendants *descendants, struct descendant *task,
                     struct rows *rows, const struct row *counts)
{
    const struct task_name thread = descendant_name(task);
    struct row *row;

    if ((row = rows_add(rows, ROW_THREAD, &thread, counts)))
        row->exited = task->has_exited;
    /* Until there is a second process, the target's row is the total. */
    if ((descendants->forked == FORKED_PROCESSES || descendants_defer_rows(descendants)) &&
        (row = rows_add(rows, ROW_PROCESS, &task->process->name, counts)) &&
        task->tid == thread.pid)
        row->exited = task->has_exited;
}

/* With -C, a task that was counted may have no time because it ran elsewhere. */
static bool was_missed(const struct descendant *task)
{
    return task->state != DESCENDANT_ANCESTOR && !task->reported && !task->counts;
}

static bool lacks_a_group(const struct row *row, const struct plan *plan)
{
    array_each (group, &plan->groups)
        if (group->core_type != ANY_CORE_TYPE &&
            row->counts[group->first].missing == MISSING_UNSCHEDULED)
            return true;
    return false;
}

void descendants_add_rows(struct descendants *descendants, struct rows *rows, bool is_last)
{
    struct row *counts = row_scratch(rows->frame->plan);
    bool adds_all = is_last && descendants_defer_rows(descendants);

    array_each (each, &descendants->all) {
        struct descendant *task = *each;

        if (task->state != DESCENDANT_EXITED &&
            !(adds_all && (task->state == DESCENDANT_YOUNG || task->state == DESCENDANT_ANCESTOR)))
            continue;
        row_clear(counts, rows->frame->plan);
        uint64_t time = count_life(counts, rows->frame, descendants, task);
        if (time)
            add_rows(descendants, task, rows, counts);
        if (!task->has_exited || task->tid != task->process->name.pid)
            continue;
        descendants->missed += !time && was_missed(task);
        descendants->too_brief +=
            (task->reported || task->counted_time) && lacks_a_group(counts, rows->frame->plan);
    }
    free(counts);
}
