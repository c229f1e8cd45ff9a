/* The order of a report's rows: busiest first, or as --sort, --top and --tree ask. */
#include <math.h>
#include <string.h>

#include "export/report.h"

/* What rows are compared by, one after the other. */
enum { BY_OWNER, BY_CHOICE, BY_BUSY, BY_TIME_COUNTED, BY_FIRST_COLUMN, KEY_COUNT };

struct ranked {
    const struct row *row;
    double keys[KEY_COUNT];
    size_t place; /* in the frame */
};

const struct column *row_order_column(const struct plan *plan, const char *name)
{
    const struct column *exact = plan_column(plan, name);

    array_each (column, &plan->columns)
        if (!exact && (strcasecmp(column->metric.name, name) == 0 ||
                       strcasecmp(column->metric.label, name) == 0))
            return column;
    return exact;
}

static double key_of(const struct frame *frame, const struct row *row, const struct column *column)
{
    struct value value = column ? value_of(frame, row, column) : (struct value){0};

    return value.missing ? -INFINITY : value.number;
}

/* A row that vanished stands where it stood, so that --top does not cut the main change. */
static double size_of(const struct report *report, const struct row *row,
                      const struct column *column)
{
    return row->vanished && column ? report_change(report, row, column).before
                                   : key_of(report->frame, row, column);
}

static const struct column *first_column(const struct plan *plan)
{
    array_each (column, &plan->columns)
        if (column_is_listed(column) && !column->missing)
            return column;
    return NULL;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;

    for (size_t i = 0; i < KEY_COUNT; i++)
        if (a->keys[i] != b->keys[i])
            return a->keys[i] > b->keys[i] ? -1 : 1;
    if (a->row->number != b->row->number)
        return a->row->number < b->row->number ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

/* CPUs keep the order of their numbers, unless only the top ones are wanted. */
static void add_ranked(struct report *report, const struct row_order *order)
{
    struct frame *frame = report->frame;
    const row_list *rows = frame_rows(frame, report->by);
    const struct column *choice = order->sort ? row_order_column(frame->plan, order->sort) : NULL;
    const struct column *busy = plan_column(frame->plan, "busy_pct"),
                        *first = first_column(frame->plan);
    bool are_cpus = row_kind_is_topology(report->by);
    struct ranked *ranks = xcalloc(rows->count, sizeof *ranks);

    if (row_kind_is_code(report->by)) {
        bool is_event = choice && profile_has_event(frame, choice);

        report->lead = is_event ? choice : profile_lead_event(frame);
        busy = report->lead;
    }
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = rows->at[i];

        ranks[i] = (struct ranked){
            row,
            {report->lead || strcmp(row->id, UNATTRIBUTED) != 0, size_of(report, row, choice)},
            i};
        if (are_cpus && !order->top)
            continue;
        ranks[i].keys[BY_BUSY] = size_of(report, row, busy);
        ranks[i].keys[BY_TIME_COUNTED] = are_cpus ? 0 : row_seconds_run(row, frame->plan);
        ranks[i].keys[BY_FIRST_COLUMN] = size_of(report, row, first);
    }
    qsort(ranks, rows->count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < rows->count; i++)
        *array_push(&report->rows) = ranks[i].row;
    free(ranks);
}

static void arrange_tree(struct report *report, size_t top)
{
    array_each (ancestor, frame_rows(report->frame, ROW_ANCESTOR))
        if (!frame_find(report->frame, ROW_PROCESS, (*ancestor)->id, (*ancestor)->birth))
            *array_push(&report->rows) = *ancestor;
    const struct row **ranked = report->rows.at;

    report->tree = row_tree(ranked + 1, report->rows.count - 1, top);
    memset(&report->rows, 0, sizeof report->rows);
    *array_push(&report->rows) = ranked[0];
    array_each (node, &report->tree)
        *array_push(&report->rows) = ranked[1 + node->index];
    free(ranked);
}

void report_add_rows(struct report *report, const struct row_order *order)
{
    if (report->by == ROW_TOTAL)
        return;
    add_ranked(report, order);
    size_t top = order->top ? (size_t)order->top : report->rows.count;

    report->is_tree = order->tree && report->by == ROW_PROCESS;
    if (report->is_tree)
        arrange_tree(report, top);
    else
        while (report->rows.count - 1 > top)
            *array_push(&report->left_out) = report->rows.at[--report->rows.count];
}
