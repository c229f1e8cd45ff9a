/* The two formats for people: the same table, as aligned text and as Markdown. */
#include <math.h>
#include <string.h>

#include "export/report.h"
#include "hwtop/text_table.h"

#define NUMBER_SIZE 48

/* The columns beside the figures, each there only if some row has something to put in it. */
struct optional_columns {
    bool pid, user, name, coverage;
};

/* A lone total has room for the counts behind its metrics too. */
static bool is_shown(const struct report *report, const struct column *column)
{
    if (report->by == ROW_TOTAL && column->role == COLUMN_INPUT)
        return true;
    return column_is_listed(column) &&
           (column_is_event(column) || column->row_kinds & (1U << report->by | 1U << ROW_TOTAL));
}

static bool is_partly_covered(const struct report *report, const struct row *row)
{
    bool was_multiplexed = false;

    for (size_t i = 0; i < report->frame->plan->counters.count; i++)
        was_multiplexed |= row->counts[i].running < row->counts[i].enabled;
    array_each (column, &report->frame->plan->columns) {
        if (!was_multiplexed || !is_shown(report, column))
            continue;
        struct value value = value_of(report->frame, row, column);
        if (!value.missing && value.coverage < 1)
            return true;
    }
    return false;
}

static struct optional_columns optional_columns_of(const struct report *report)
{
    struct optional_columns optional = {0};

    array_each (each, &report->rows) {
        const struct row *row = *each;

        optional.pid |= row->kind == ROW_THREAD && row->pid > 0;
        optional.user |= *row->user != '\0';
        optional.name |= !row_kind_is_topology(row->kind) && strcmp(row->name, row->id) != 0;
        optional.coverage = optional.coverage || is_partly_covered(report, row);
    }
    return optional;
}

/* "Busy %", "Faults/s", "cycles" */
static const char *heading_of(struct text_table *table, const struct column *column)
{
    const struct metric *metric = &column->metric;
    const char *label = column_is_event(column) || !*metric->label ? metric->name : metric->label;

    return arena_printf(&table->arena, "%s%s%s", label,
                        *metric->unit && *metric->unit != '/' ? " " : "", metric->unit);
}

/* Counts keep every digit, and percentages get a decimal for which the screen has no room. */
static char *format_number(char text[NUMBER_SIZE], const struct report *report,
                           const struct row *row, const struct column *column, double number)
{
    struct metric metric = column->metric;

    if (metric.decimals == 0 && strcmp(metric.unit, "%") == 0)
        metric.decimals = 1;
    if (!report_is_count(report, row, column, number))
        return value_format(text, NUMBER_SIZE, &metric, number);
    snprintf(text, NUMBER_SIZE, "%lld", llround(number));
    return text;
}

static void add_change(struct text_table *table, const struct report *report, const struct row *row,
                       const struct column *column)
{
    struct change change = report_change(report, row, column);
    char text[NUMBER_SIZE];

    if (change.trend == TREND_UNKNOWN)
        text_table_cell(table, "%s", "");
    else
        text_table_cell(table, "%c%s %s", change.delta < 0 ? '-' : '+',
                        format_number(text, report, row, column, fabs(change.delta)),
                        trend_name(change.trend));
}

/* Returns its coverage. */
static double add_value(struct text_table *table, const struct report *report,
                        const struct row *row, const struct column *column)
{
    struct value value = value_of(report->frame, row, column);
    char text[NUMBER_SIZE];

    if (value.missing && !(column->row_kinds & 1U << row->kind))
        text_table_cell(table, "-");
    else if (value.missing)
        text_table_cell(table, "%s", missing_name(value.missing));
    else
        text_table_cell(table, "%s%s", value.estimated ? "~" : "",
                        format_number(text, report, row, column, value.number));
    if (report->baseline)
        add_change(table, report, row, column);
    return value.missing ? 1 : value.coverage;
}

static void add_coverage(struct text_table *table, double coverage)
{
    if (coverage < 1)
        text_table_cell(table, "%.0f%%", fmin(99, fmax(1, 100 * coverage)));
    else
        text_table_cell(table, "%s", "");
}

static void add_heading(struct text_table *table, const struct report *report,
                        struct optional_columns optional)
{
    static const char *const id_labels[ROW_KIND_COUNT] = {
        [ROW_CPU] = "CPU",     [ROW_CORE] = "Core",     [ROW_L3] = "L3",
        [ROW_NODE] = "Node",   [ROW_SOCKET] = "Socket", [ROW_PMU] = "PMU",
        [ROW_PROCESS] = "PID", [ROW_THREAD] = "TID",    [ROW_CGROUP] = "Cgroup",
    };

    text_table_column(table, report->by == ROW_CGROUP ? ALIGN_LEFT : ALIGN_RIGHT, "%s",
                      id_labels[report->by]);
    if (optional.pid)
        text_table_column(table, ALIGN_RIGHT, "PID");
    if (optional.user)
        text_table_column(table, ALIGN_LEFT, "User");
    array_each (column, &report->frame->plan->columns) {
        if (!is_shown(report, column))
            continue;
        text_table_column(table, ALIGN_RIGHT, "%s", heading_of(table, column));
        if (report->baseline)
            text_table_column(table, ALIGN_LEFT, "Change");
    }
    if (optional.coverage)
        text_table_column(table, ALIGN_RIGHT, "Coverage");
    if (optional.name)
        text_table_column(table, ALIGN_LEFT, "Name");
}

static void add_row(struct text_table *table, const struct report *report, const struct row *row,
                    struct optional_columns optional)
{
    double coverage = 1;

    text_table_cell(table, "%s", row->id);
    if (optional.pid)
        text_table_cell(table, "%.0d", row->pid); /* nothing for 0 */
    if (optional.user)
        text_table_cell(table, "%s", row->user);
    array_each (column, &report->frame->plan->columns)
        if (is_shown(report, column))
            coverage = fmin(coverage, add_value(table, report, row, column));
    if (optional.coverage)
        add_coverage(table, coverage);
    if (optional.name)
        text_table_cell(table, "%s", strcmp(row->name, row->id) != 0 ? row->name : "");
}

/* A total with no rows under it reads better downwards. */
static void add_lone_total(struct text_table *table, const struct report *report,
                           struct optional_columns optional)
{
    text_table_column(table, ALIGN_LEFT, "Figure");
    text_table_column(table, ALIGN_RIGHT, "Total");
    if (report->baseline)
        text_table_column(table, ALIGN_LEFT, "Change");
    if (optional.coverage)
        text_table_column(table, ALIGN_RIGHT, "Coverage");
    array_each (column, &report->frame->plan->columns) {
        if (!is_shown(report, column))
            continue;
        text_table_cell(table, "%s", heading_of(table, column));
        double coverage = add_value(table, report, report->rows.at[0], column);
        if (optional.coverage)
            add_coverage(table, coverage);
    }
}

static struct text_table table_of(const struct report *report)
{
    struct optional_columns optional = optional_columns_of(report);
    struct text_table table = {0};

    if (report->by == ROW_TOTAL) {
        add_lone_total(&table, report, optional);
        return table;
    }
    add_heading(&table, report, optional);
    array_each (row, &report->rows)
        add_row(&table, report, *row, optional);
    return table;
}

/* "db1, PID 4121 (postgres), preset cache, 1.000 s ending at 2.001 s, 2026-01-05T10:00:02.001Z" */
static char *title_of(const struct report *report)
{
    const struct frame *frame = report->frame;
    char timestamp[TIMESTAMP_SIZE], preset[128], span[64] = "", *title;
    size_t size;
    FILE *file = xopen_memstream(&title, &size);

    snprintf(preset, sizeof preset, "preset %s", frame->plan->preset);
    if (frame->interval && frame->interval == frame->time)
        snprintf(span, sizeof span, "%.3f s", seconds_of(frame->interval));
    else if (frame->interval)
        snprintf(span, sizeof span, "%.3f s ending at %.3f s", seconds_of(frame->interval),
                 seconds_of(frame->time));
    const char *parts[] = {
        frame->plan->machine->host,
        frame->target,
        preset,
        frame->plan->user_only ? "user mode only" : "",
        span,
        report_timestamp(report, timestamp),
    };
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (*parts[i])
            fprintf(file, "%s%s", ftell(file) ? ", " : "", parts[i]);
    fclose(file);
    return title;
}

static void table_write(void **state, const struct report *report, FILE *file)
{
    struct text_table table = table_of(report);
    char *title = title_of(report);

    (void)state;
    fprintf(file, "%s# %s\n", report->is_first ? "" : "\n", title);
    array_each (note, &report->new_notes)
        fprintf(file, "# %s\n", *note);
    text_table_print(&table, file);
    text_table_free(&table);
    free(title);
}

static void markdown_write(void **state, const struct report *report, FILE *file)
{
    struct text_table table = table_of(report);
    char *title = title_of(report);

    (void)state;
    fputs(report->is_first ? "### " : "\n### ", file);
    markdown_print_text(title, file);
    array_each (note, &report->new_notes) {
        fputs("\n\n> ", file);
        markdown_print_text(*note, file);
    }
    fputs("\n\n", file);
    text_table_print_markdown(&table, file);
    text_table_free(&table);
    free(title);
}

const struct format_ops table_format = {.name = "table", .write = table_write};
const struct format_ops markdown_format = {.name = "markdown", .write = markdown_write};
