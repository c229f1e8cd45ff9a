#include "export/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "event/figure.h"
#include "export/cells.h"

#define CALLER_WIDTH 40

/* The columns beside the values, each there only if some row has something to put in it. */
struct optional_columns {
    bool pid, user, name, coverage;
};

/* Whether the rows are tasks or code that share one run, and are compared with another's. */
static bool compares_parts(const struct report *report)
{
    bool are_tasks =
        report->by == ROW_PROCESS || report->by == ROW_THREAD || report->by == ROW_NAME;

    return report->baseline && baseline_compares_runs(report->baseline, report->frame) &&
           (report->lead || (are_tasks && report->rows.count + report->left_out.count > 2));
}

static bool is_shown(const struct report *report, const struct column *column)
{
    const struct plan *plan = report->frame->plan;
    bool is_wanted = compares_parts(report)
                         ? baseline_compares_parts_by(plan, column) || column == report->lead
                         : column_is_listed(column);

    if (!is_wanted || report->is_dropped[column - plan->columns.at])
        return false;
    if (report->lead)
        return profile_has_column(report->frame, column);
    return column_is_event(column) || column->row_kinds & (1U << report->by | 1U << ROW_TOTAL);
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

    return arena_printf(&table->arena, "%s%s%s", cell_label(column),
                        *metric->unit && *metric->unit != '/' ? " " : "", metric->unit);
}

/* Returns its coverage. */
static double add_value(struct text_table *table, const struct report *report,
                        const struct row *row, const struct column *column)
{
    struct value value = value_of(report->frame, row, column);
    const struct notation notation = {.report = report, .row = row, .column = column};
    char text[NUMBER_SIZE], deviation[NUMBER_SIZE];

    cell_deviation(deviation, &notation);
    text_table_cell(table, "%s%s%s", cell_value(text, &notation, value), *deviation ? " " : "",
                    deviation);
    if (report->baseline) {
        struct change change = report_change(report, row, column);

        if (row_kind_is_code(row->kind) && change.before == 0 && change.delta == 0)
            change.trend = TREND_UNKNOWN; /* no samples on either side */
        struct change_cells cells = cell_change(&notation, change);

        text_table_cell(table, "%s%s%s%s%s", cells.delta, *cells.delta ? " " : "", cells.interval,
                        *cells.interval ? " " : "", trend_name(change.trend));
    }
    return value.missing ? 1 : value.coverage;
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
    bool ids_are_names =
        report->frame->runs.count && (report->by == ROW_PROCESS || report->by == ROW_THREAD);

    text_table_column(table,
                      report->by == ROW_CGROUP || report->by == ROW_NAME ? ALIGN_LEFT : ALIGN_RIGHT,
                      "%s", ids_are_names ? "Task" : id_labels[report->by]);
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
        cell_add_coverage(table, coverage);
    if (optional.name)
        text_table_cell(table, "%s%s", prefix,
                        *prefix || strcmp(row->name, row->id) != 0 ? row->name : "");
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
    text_table_cell(table, "%s", basename(row->object));
    if (report->by == ROW_LINE)
        text_table_cell(table, "%s%s%.0d", basename(row->file), row->line ? ":" : "", row->line);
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

/* A lone row */

static bool is_whole_run(const struct frame *frame)
{
    return frame->is_summary || (frame->ends_command && frame->interval == frame->time);
}

/* A summary's only row would repeat the total, unless -u or --top has left others out. */
static bool is_vertical(const struct report *report)
{
    const struct frame *frame = report->frame;
    bool is_all = report->by == frame->whole || frame->whole == ROW_PROCESS;

    if (report->by == ROW_TOTAL || row_kind_is_code(report->by))
        return !report->lead;
    return is_whole_run(frame) && report->rows.count <= 2 && is_all && !report->left_out.count &&
           !frame->one_user && !mixes_top_downs(report, report->rows.at[0]);
}

/* The times that come from /proc only repeat the percentages that they are for. */
static bool is_telling_input(const struct report *report, const struct column *column)
{
    enum figure figure = figure_named(column->metric.name);

    return column->role == COLUMN_INPUT && !figure &&
           !report->is_dropped[column - report->frame->plan->columns.at];
}

static bool has_command_total(const struct report *report, const struct column *column)
{
    return column_is_command_total(column) && is_whole_run(report->frame) &&
           !value_of(report->frame, report->rows.at[0], column).missing;
}

/* Downwards there is room for a command's times, and for the counts behind the metrics. */
static struct text_table lone_row_table(const struct report *report)
{
    column_list columns = {0};

    array_each (column, &report->frame->plan->columns)
        if (has_command_total(report, column))
            *array_push(&columns) = column;
    array_each (column, &report->frame->plan->columns)
        if (is_shown(report, column) || is_telling_input(report, column))
            *array_push(&columns) = column;
    struct text_table table = vertical_table(report, &columns);
    array_free(&columns);
    return table;
}

struct text_table table_of_report(const struct report *report)
{
    struct optional_columns optional = optional_columns_of(report);
    struct text_table table = {0};

    if (report->lead) {
        add_code(&table, report);
        return table;
    }
    if (is_vertical(report))
        return lone_row_table(report);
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

/* Around the table */

/* Top-down that only fails to add up across core types has lines of its own. */
static bool is_unsupported_everywhere(const struct report *report, const struct column *column)
{
    if (!column->missing && *column->metric.parent &&
        report->frame->plan->machine->core_type_count > 1)
        return false;
    array_each (row, &report->rows)
        if (value_of(report->frame, *row, column).missing != MISSING_UNSUPPORTED)
            return false;
    return true;
}

char *table_drop_unsupported(const struct report *report, bool *is_dropped)
{
    char *note;
    size_t size;
    FILE *file = xopen_memstream(&note, &size);

    for (size_t i = 0; i < report->frame->plan->columns.count; i++) {
        const struct column *column = &report->frame->plan->columns.at[i];

        is_dropped[i] = is_shown(report, column) && is_unsupported_everywhere(report, column);
        if (is_dropped[i])
            fprintf(file, "%s%s",
                    ftell(file) ? ", " : "Left out as unsupported: ", cell_label(column));
    }
    fclose(file);
    return note;
}

char *table_command_totals(const struct report *report)
{
    const struct row *total = report->rows.at[0];
    char *line, text[NUMBER_SIZE];
    size_t size;
    FILE *file = xopen_memstream(&line, &size);

    array_each (column, &report->frame->plan->columns)
        if (has_command_total(report, column) && !is_vertical(report))
            fprintf(file, "%s%s %s %s", ftell(file) ? ", " : "", cell_label(column),
                    cell_value(text,
                               &(struct notation){.report = report, .row = total, .column = column},
                               value_of(report->frame, total, column)),
                    column->metric.unit);
    fclose(file);
    return line;
}
