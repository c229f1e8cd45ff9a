/* The two formats for people: the same sheet, as aligned text and as Markdown. */
#include <math.h>
#include <string.h>

#include "export/report.h"
#include "hwtop/sheet.h"

#define FIGURE_SIZE 48

/* The columns beside the figures, each there only if some row has something to put in it. */
struct extras {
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

static struct extras extras_of(const struct report *report)
{
    struct extras extras = {0};

    array_each (each, &report->rows) {
        const struct row *row = *each;

        extras.pid |= row->kind == ROW_THREAD && row->pid > 0;
        extras.user |= *row->user != '\0';
        extras.name |= !row_kind_is_topology(row->kind) && strcmp(row->name, row->id) != 0;
        extras.coverage = extras.coverage || is_partly_covered(report, row);
    }
    return extras;
}

static const char *label_of(const struct column *column)
{
    return column_is_event(column) || !*column->metric.label ? column->metric.name
                                                             : column->metric.label;
}

/* Counts keep every digit, and percentages get a decimal for which the screen has no room. */
static char *format_figure(char figure[FIGURE_SIZE], const struct report *report,
                           const struct row *row, const struct column *column, double number)
{
    struct metric metric = column->metric;

    if (metric.decimals == 0 && strcmp(metric.unit, "%") == 0)
        metric.decimals = 1;
    if (!report_is_count(report, row, column, number))
        return value_format(figure, FIGURE_SIZE, &metric, number);
    snprintf(figure, FIGURE_SIZE, "%lld", llround(number));
    return figure;
}

static void add_change(struct sheet *sheet, const struct report *report, const struct row *row,
                       const struct column *column)
{
    struct change change = report_change(report, row, column);
    char figure[FIGURE_SIZE];

    if (change.trend == TREND_UNKNOWN)
        sheet_cell(sheet, "%s", "");
    else
        sheet_cell(sheet, "%c%s %s", change.delta < 0 ? '-' : '+',
                   format_figure(figure, report, row, column, fabs(change.delta)),
                   trend_name(change.trend));
}

/* Returns its coverage. */
static double add_figure(struct sheet *sheet, const struct report *report, const struct row *row,
                         const struct column *column)
{
    struct value value = value_of(report->frame, row, column);
    char figure[FIGURE_SIZE];

    if (value.missing && !(column->row_kinds & 1U << row->kind))
        sheet_cell(sheet, "-");
    else if (value.missing)
        sheet_cell(sheet, "%s", missing_name(value.missing));
    else
        sheet_cell(sheet, "%s%s", value.estimated ? "~" : "",
                   format_figure(figure, report, row, column, value.number));
    if (report->baseline)
        add_change(sheet, report, row, column);
    return value.missing ? 1 : value.coverage;
}

static void add_coverage(struct sheet *sheet, double coverage)
{
    if (coverage < 1)
        sheet_cell(sheet, "%.0f%%", fmin(99, fmax(1, 100 * coverage)));
    else
        sheet_cell(sheet, "%s", "");
}

static void add_heading(struct sheet *sheet, const struct report *report, struct extras extras)
{
    static const char *const id_labels[ROW_KIND_COUNT] = {
        [ROW_CPU] = "CPU",     [ROW_CORE] = "Core",     [ROW_L3] = "L3",
        [ROW_NODE] = "Node",   [ROW_SOCKET] = "Socket", [ROW_PMU] = "PMU",
        [ROW_PROCESS] = "PID", [ROW_THREAD] = "TID",    [ROW_CGROUP] = "Cgroup",
    };

    sheet_column(sheet, report->by == ROW_CGROUP ? ALIGN_LEFT : ALIGN_RIGHT, "%s",
                 id_labels[report->by]);
    if (extras.pid)
        sheet_column(sheet, ALIGN_RIGHT, "PID");
    if (extras.user)
        sheet_column(sheet, ALIGN_LEFT, "User");
    array_each (column, &report->frame->plan->columns) {
        const char *unit = column->metric.unit;

        if (!is_shown(report, column))
            continue;
        sheet_column(sheet, ALIGN_RIGHT, "%s%s%s", label_of(column),
                     *unit && *unit != '/' ? " " : "", unit);
        if (report->baseline)
            sheet_column(sheet, ALIGN_LEFT, "Change");
    }
    if (extras.coverage)
        sheet_column(sheet, ALIGN_RIGHT, "Coverage");
    if (extras.name)
        sheet_column(sheet, ALIGN_LEFT, "Name");
}

static void add_row(struct sheet *sheet, const struct report *report, const struct row *row,
                    struct extras extras)
{
    double coverage = 1;

    sheet_cell(sheet, "%s", row->id);
    if (extras.pid)
        sheet_cell(sheet, "%.0d", row->pid); /* nothing for 0 */
    if (extras.user)
        sheet_cell(sheet, "%s", row->user);
    array_each (column, &report->frame->plan->columns)
        if (is_shown(report, column))
            coverage = fmin(coverage, add_figure(sheet, report, row, column));
    if (extras.coverage)
        add_coverage(sheet, coverage);
    if (extras.name)
        sheet_cell(sheet, "%s", strcmp(row->name, row->id) != 0 ? row->name : "");
}

/* A total with no rows under it reads better downwards. */
static void add_lone_total(struct sheet *sheet, const struct report *report, struct extras extras)
{
    sheet_column(sheet, ALIGN_LEFT, "Figure");
    sheet_column(sheet, ALIGN_RIGHT, "Total");
    if (report->baseline)
        sheet_column(sheet, ALIGN_LEFT, "Change");
    if (extras.coverage)
        sheet_column(sheet, ALIGN_RIGHT, "Coverage");
    array_each (column, &report->frame->plan->columns) {
        const char *unit = column->metric.unit;

        if (!is_shown(report, column))
            continue;
        sheet_cell(sheet, "%s%s%s", label_of(column), *unit && *unit != '/' ? " " : "", unit);
        double coverage = add_figure(sheet, report, report->rows.at[0], column);
        if (extras.coverage)
            add_coverage(sheet, coverage);
    }
}

static struct sheet sheet_of(const struct report *report)
{
    struct extras extras = extras_of(report);
    struct sheet sheet = {0};

    if (report->by == ROW_TOTAL) {
        add_lone_total(&sheet, report, extras);
        return sheet;
    }
    add_heading(&sheet, report, extras);
    array_each (row, &report->rows)
        add_row(&sheet, report, *row, extras);
    return sheet;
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
    struct sheet sheet = sheet_of(report);
    char *title = title_of(report);

    (void)state;
    fprintf(file, "%s# %s\n", report->is_first ? "" : "\n", title);
    array_each (note, &report->news)
        fprintf(file, "# %s\n", *note);
    sheet_print(&sheet, file);
    sheet_free(&sheet);
    free(title);
}

static void markdown_write(void **state, const struct report *report, FILE *file)
{
    struct sheet sheet = sheet_of(report);
    char *title = title_of(report);

    (void)state;
    fputs(report->is_first ? "### " : "\n### ", file);
    markdown_print_text(title, file);
    array_each (note, &report->news) {
        fputs("\n\n> ", file);
        markdown_print_text(*note, file);
    }
    fputs("\n\n", file);
    sheet_print_markdown(&sheet, file);
    sheet_free(&sheet);
    free(title);
}

const struct format_ops table_format = {.name = "table", .write = table_write};
const struct format_ops markdown_format = {.name = "markdown", .write = markdown_write};
