/* -x: the layout of perf stat -x, for the programs that parse it. Like perf, it quotes nothing. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/generic_column.h"
#include "export/perf_metric.h"
#include "hwtop/runs.h"

/* A column that gets a line in each row. */
struct item {
    const struct column *column;
    const char *unit;
    struct perf_metric derived;
};

typedef ARRAY(struct item) item_list;

struct line {
    const struct report *report;
    const struct item *item;
    const struct row *row;      /* that the line names */
    const struct row *measured; /* the same, or the total for what only the total has */
    const char *separator;
    FILE *file;
};

/* Each field but the last is followed by the separator. */
#define put_field(line, ...)                                                                       \
    (fprintf((line)->file, __VA_ARGS__), fputs((line)->separator, (line)->file))

/* The time of an interval, and then what the row is. */
static void put_prefix(const struct line *line)
{
    const struct frame *frame = line->report->frame;
    const struct row *row = line->row;
    const char *core = strchr(row->id, '-');

    if (!frame->is_summary)
        put_field(line, "%6" PRIu64 ".%09" PRIu64, frame->time / NS_PER_SECOND,
                  frame->time % NS_PER_SECOND);
    if (row->kind == ROW_TOTAL || row->kind == ROW_CGROUP)
        return;
    if (row->kind == ROW_CORE && core)
        put_field(line, "%.*s-D0%s", (int)(core - row->id), row->id, core);
    else if (row->kind == ROW_CPU || row->kind == ROW_SOCKET || row->kind == ROW_NODE)
        put_field(line, "%s%s",
                  row->kind == ROW_CPU    ? "CPU"
                  : row->kind == ROW_NODE ? "N"
                                          : "S",
                  row->id);
    else if (!row_kind_is_topology(row->kind) && !row_kind_is_code(row->kind) &&
             strcmp(row->name, row->id) != 0)
        put_field(line, "%s-%s", row->name, row->id);
    else
        put_field(line, "%s", row->id);
    if (row_kind_is_topology(row->kind) && row->kind != ROW_CPU)
        put_field(line, "%d", row->cpus);
}

static const char *unit_of(const struct column *column)
{
    return column_is_clock(column)          ? "msec"
           : column_is_command_time(column) ? "ns"
                                            : column->metric.unit;
}

static void put_count(const struct line *line, const struct column *column, struct value value)
{
    const char *unit = line->item->unit;

    if (value.missing)
        put_field(line, value.missing == MISSING_UNSCHEDULED ? "<not counted>" : "<not supported>");
    else if (strcmp(unit, "msec") == 0)
        put_field(line, "%.2f", value.number / NS_PER_MS);
    else if (line->report->frame->runs.count && !strchr(column->metric.name, '/'))
        put_field(line, "%.0f", value.number);
    else
        put_field(line, "%.*f",
                  report_is_count(line->report, line->measured, column, value.number) ? 0 : 2,
                  value.number);
    put_field(line, "%s", unit);
}

/* perf prints the standard error of the mean, in percent of the mean. */
static void put_noise(const struct line *line, const struct column *column, struct value value)
{
    struct spread spread = spread_of(line->report->frame, line->measured, column);
    bool is_known = !value.missing && value.number != 0 && spread.runs > 1;

    put_field(line, "%.2f%%",
              is_known ? 100 * spread.deviation / sqrt((double)spread.runs) / value.number : 0);
}

static bool is_from_proc(const struct plan *plan, int counter)
{
    const struct group *group = plan_group_of(plan, counter);

    return group && strcmp(group->pmu_name, "proc") == 0;
}

/* In nanoseconds. A command's times were counted for as long as they say. */
static double time_counted(const struct line *line, const struct count *count)
{
    return strcmp(line->item->unit, "ns") == 0 ? count->value
                                               : (double)count->running * NS_PER_SECOND;
}

static void put_event(const struct line *line, const struct column *column)
{
    const struct frame *frame = line->report->frame;
    const struct binding *binding = value_binding(frame, line->measured, column);
    int index = binding->missing || !binding->operand_count ? -1 : binding->operands->counter;
    const struct counter *counter = index < 0 ? NULL : &frame->plan->counters.at[index];
    struct value value = value_of(frame, line->measured, column);
    bool lacks_modifier = frame->plan->user_only && counter && counter->encoding.exclude_kernel &&
                          !is_from_proc(frame->plan, index) && !strpbrk(column->metric.name, ":/");

    put_prefix(line);
    put_count(line, column, value);
    put_field(line, "%s%s", column->metric.name, lacks_modifier ? ":u" : "");
    if (line->row->kind == ROW_CGROUP)
        put_field(line, "%s", line->row->id);
    if (frame->runs.count > 1)
        put_noise(line, column, value);
    put_field(line, "%.0f",
              value.missing || !counter ? 0 : time_counted(line, &line->measured->counts[index]));
    put_field(line, "%.2f",
              value.missing == MISSING_UNSCHEDULED ? 0
              : value.missing                      ? 100
                                                   : 100 * value.coverage);
    perf_metric_print(&line->item->derived, frame, line->measured, value, line->separator,
                      line->file);
    putc('\n', line->file);
}

/* perf gives each further metric a line on which the fields of a count are empty. */
static void put_metric(const struct line *line, const struct column *column)
{
    const struct frame *frame = line->report->frame;
    struct value value = value_of(frame, line->measured, column);
    int empty_fields = 5 + (line->row->kind == ROW_CGROUP) + (frame->runs.count > 1);

    if (value.missing)
        return;
    put_prefix(line);
    while (empty_fields-- > 0)
        fputs(line->separator, line->file);
    put_field(line, value.number != 0 && fabs(value.number) < 0.1 ? "%.3g" : "%.3f", value.number);
    fprintf(line->file, "%s\n", column->metric.name);
}

/* As in perf, what belongs to no row goes with the first. */
static void put_item(const struct report *report, const struct item *item, size_t first, size_t end,
                     FILE *file)
{
    const struct column *column = item->column;
    bool is_of_total = column->row_kinds == 1U << ROW_TOTAL;

    for (size_t i = first; i < end && (!is_of_total || i <= 1); i++) {
        const struct row *row = report->rows.at[i];
        const struct line line = {report,
                                  item,
                                  row,
                                  is_of_total ? report->rows.at[0] : row,
                                  report->separator ? report->separator : ",",
                                  file};

        if (column->role == COLUMN_METRIC)
            put_metric(&line, column);
        else if (report_includes(report->frame, row, column))
            put_event(&line, column);
    }
}

static item_list items_of(const struct plan *plan)
{
    item_list items = {0};

    array_each (column, &plan->columns)
        if (column_is_event(column))
            *array_push(&items) =
                (struct item){column, unit_of(column), perf_metric_find(plan, column)};
    array_each (column, &plan->columns)
        if (column->role == COLUMN_METRIC)
            array_push(&items)->column = column;
    return items;
}

/*
 * Like perf, it prints either the total or the rows, so that nothing is summed twice. Sets of CPUs
 * go one after the other, and all else event by event.
 */
static void perf_csv_write(UNUSED void **state, const struct report *report, FILE *file)
{
    item_list items = items_of(report->frame->plan);
    bool is_by_set = row_kind_is_topology(report->by) && report->by != ROW_CPU;
    size_t first = report->by != ROW_TOTAL, step = is_by_set ? 1 : report->rows.count - first;

    for (; first < report->rows.count; first += step)
        array_each (item, &items)
            put_item(report, item, first, first + step, file);
    array_free(&items);
}

const struct format_ops perf_csv_format = {
    .name = "perf", .hides_notes = true, .write = perf_csv_write};
