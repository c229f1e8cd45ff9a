/* The two formats for people: the same table, as aligned text and as Markdown. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "export/report.h"
#include "hwtop/text_table.h"

#define NUMBER_SIZE 48
#define CALLER_WIDTH 40

/* The columns beside the figures, each there only if some row has something to put in it. */
struct optional_columns {
    bool pid, user, name, coverage;
};

/* A lone total has room for the counts behind its metrics too. */
static bool is_shown(const struct report *report, const struct column *column)
{
    if (report->by == ROW_TOTAL && column->role == COLUMN_INPUT)
        return true;
    if (report->lead)
        return column_is_listed(column) && profile_has_column(report->frame, column);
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

/* On a hybrid CPU, top-down belongs to one core type, and each type has metrics of its own. */
static bool has_meaning(const struct report *report, const struct row *row,
                        const struct column *column, enum missing missing)
{
    bool is_hybrid = report->frame->plan->machine->core_type_count > 1;

    if (row->kind == ROW_ANCESTOR || !(column->row_kinds & 1U << row->kind))
        return false;
    if (!is_hybrid || column->missing || missing != MISSING_UNSUPPORTED)
        return true;
    if (row->core_type == ANY_CORE_TYPE)
        return !*column->metric.parent;
    return *row->id && !column->bindings[row->core_type].missing;
}

/* Returns its coverage. */
static double add_value(struct text_table *table, const struct report *report,
                        const struct row *row, const struct column *column)
{
    struct value value = value_of(report->frame, row, column);
    char text[NUMBER_SIZE];

    if (value.missing && !has_meaning(report, row, column, value.missing))
        text_table_cell(table, "-");
    else if ((value.missing == MISSING_IDLE || (!value.missing && value.number == 0)) &&
             row_kind_is_code(row->kind))
        text_table_cell(table, "few");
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

static void add_value_headings(struct text_table *table, const struct report *report)
{
    array_each (column, &report->frame->plan->columns) {
        if (!is_shown(report, column))
            continue;
        text_table_column(table, ALIGN_RIGHT, "%s", heading_of(table, column));
        if (report->baseline)
            text_table_column(table, ALIGN_LEFT, "Change");
    }
}

static void add_heading(struct text_table *table, const struct report *report,
                        struct optional_columns optional)
{
    static const char *const id_labels[ROW_KIND_COUNT] = {
        [ROW_CPU] = "CPU",       [ROW_CORE] = "Core", [ROW_L3] = "L3",       [ROW_NODE] = "Node",
        [ROW_SOCKET] = "Socket", [ROW_PMU] = "PMU",   [ROW_PROCESS] = "PID", [ROW_THREAD] = "TID",
        [ROW_CGROUP] = "Cgroup", [ROW_NAME] = "Name",
    };

    text_table_column(table,
                      report->by == ROW_CGROUP || report->by == ROW_NAME ? ALIGN_LEFT : ALIGN_RIGHT,
                      "%s", id_labels[report->by]);
    if (report->by == ROW_NAME)
        text_table_column(table, ALIGN_RIGHT, "Processes");
    if (optional.pid)
        text_table_column(table, ALIGN_RIGHT, "PID");
    if (optional.user)
        text_table_column(table, ALIGN_LEFT, "User");
    add_value_headings(table, report);
    if (optional.coverage)
        text_table_column(table, ALIGN_RIGHT, "Coverage");
    if (optional.name)
        text_table_column(table, ALIGN_LEFT, "Name");
}

/* All of a line but its id. The prefix goes before the name. */
static void add_cells(struct text_table *table, const struct report *report, const struct row *row,
                      const char *prefix, struct optional_columns optional)
{
    double coverage = 1;

    if (report->by == ROW_NAME)
        text_table_cell(table, "%.0d", report_processes(row));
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
        text_table_cell(table, "%s%s", prefix, strcmp(row->name, row->id) != 0 ? row->name : "");
}

static bool mixes_top_downs(const struct report *report, const struct row *row)
{
    const struct plan *plan = report->frame->plan;

    if (plan->machine->core_type_count == 1 ||
        (row->cpus ? row->core_type != ANY_CORE_TYPE
                   : row_main_core_type(report->frame, row) == ANY_CORE_TYPE))
        return false;
    array_each (column, &plan->columns)
        if (is_shown(report, column) && *column->metric.parent && !column->missing &&
            value_of(report->frame, row, column).missing == MISSING_UNSUPPORTED)
            return true;
    return false;
}

/* What a row counted on one core type. Only the total has more than that type's own counters. */
static const struct row *part_on(struct arena *arena, struct frame *frame, const struct row *row,
                                 int type)
{
    const struct plan *plan = frame->plan;
    const struct row *whole =
        row->kind == ROW_TOTAL ? frame_find(frame, ROW_PMU, plan->machine->core_types[type].name, 0)
                               : NULL;
    struct row *part = row_blank(arena, plan, row->kind);

    part->core_type = type;
    part->estimated = row->estimated;
    for (size_t i = 0; i < plan->counters.count; i++)
        if (plan->counters.at[i].core_type == type)
            part->counts[i] = row->counts[i];
    return whole && whole->cpus ? whole : part;
}

static void add_core_type_lines(struct text_table *table, const struct report *report,
                                const struct row *row, struct optional_columns optional)
{
    const struct machine *machine = report->frame->plan->machine;

    for (int type = 0; type < machine->core_type_count; type++) {
        if (row_share_on(report->frame, row, type) == 0)
            continue;
        text_table_cell(table, "%s %s", row->id, machine->core_types[type].label);
        add_cells(table, report, part_on(&table->arena, report->frame, row, type), "", optional);
    }
}

/* Rows of code */

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

static void add_main_caller(struct text_table *table, const struct report *report,
                            const struct row *row)
{
    caller_list callers = profile_callers(report->frame, row, report->lead);

    if (callers.count && *callers.at->name)
        text_table_cell(table, "%.*s %.0f%%", CALLER_WIDTH, callers.at->name, callers.at->percent);
    else
        text_table_cell(table, "%s", "");
    caller_list_free(&callers);
}

static void add_code_row(struct text_table *table, const struct report *report,
                         const struct row *row, bool with_callers)
{
    const struct row *sampled = row->kind == ROW_TOTAL ? frame_profile(report->frame) : row;
    struct value share = profile_share(report->frame, sampled, report->lead);

    if (share.missing)
        text_table_cell(table, "-");
    else
        text_table_cell(table, "%.1f", share.number);
    text_table_cell(table, "%" PRIu64, profile_samples(report->frame, sampled, report->lead));
    array_each (column, &report->frame->plan->columns)
        if (is_shown(report, column))
            add_value(table, report, row, column);
    text_table_cell(table, "%s", base_name(row->object));
    if (report->by == ROW_LINE)
        text_table_cell(table, "%s%s%.0d", base_name(row->file), row->line ? ":" : "", row->line);
    if (with_callers)
        add_main_caller(table, report, row);
    text_table_cell(table, "%s", row->name);
}

static void add_code(struct text_table *table, const struct report *report)
{
    bool with_callers = report->by == ROW_FUNCTION && report->frame->sampling.chains;

    text_table_column(table, ALIGN_RIGHT, "Share %%");
    text_table_column(table, ALIGN_RIGHT, "Samples");
    add_value_headings(table, report);
    text_table_column(table, ALIGN_LEFT, "Object");
    if (report->by == ROW_LINE)
        text_table_column(table, ALIGN_LEFT, "Line");
    if (with_callers)
        text_table_column(table, ALIGN_LEFT, "Main caller");
    text_table_column(table, ALIGN_LEFT, "Function");
    array_each (row, &report->rows)
        add_code_row(table, report, *row, with_callers);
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

    if (report->lead) {
        add_code(&table, report);
        return table;
    }
    if (report->by == ROW_TOTAL || row_kind_is_code(report->by)) {
        add_lone_total(&table, report, optional);
        return table;
    }
    add_heading(&table, report, optional);
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct row *row = report->rows.at[i];
        char prefix[TREE_PREFIX_SIZE] = "";

        if (report->is_tree && i > 0)
            tree_prefix(prefix, &report->tree.at[i - 1]);
        text_table_cell(&table, "%s", row->id);
        add_cells(&table, report, row, prefix, optional);
        if (report->by != ROW_PMU && mixes_top_downs(report, row))
            add_core_type_lines(&table, report, row, optional);
    }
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
        frame->plan->user_only     ? "user mode only"
        : frame->plan->kernel_only ? "kernel mode only"
                                   : "",
        span,
        report_timestamp(report, timestamp),
    };
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (*parts[i])
            fprintf(file, "%s%s", ftell(file) ? ", " : "", parts[i]);
    if (report->lead) {
        char sampling[160];

        fprintf(file, "; shares of %s; %s", report->lead->metric.name,
                profile_describe(sampling, sizeof sampling, frame));
    }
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
