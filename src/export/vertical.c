/* A lone row reads better downwards, as in perf stat: a line for each metric and event. */
#include "export/cells.h"

#include <math.h>
#include <string.h>

#include "analysis/generic_column.h"
#include "hwtop/runs.h"

/* The parts of a line, each there only if some line has something to put in it. */
struct parts {
    bool unit, spread, change, interval, coverage;
};

/* A time is in seconds, or in milliseconds if it is shorter than one. */
static struct notation notation_of(const struct report *report, const struct column *column,
                                   const char **unit)
{
    struct notation notation = {report, report->rows.at[0], column, true, 0};
    struct value value = value_of(report->frame, notation.row, column);
    bool in_nanoseconds = column_is_clock(column) || column_is_command_time(column);

    *unit = value.missing ? "" : column->metric.unit;
    if (!value.missing && (in_nanoseconds || strcmp(*unit, "s") == 0)) {
        double to_seconds = in_nanoseconds ? 1.0 / NS_PER_SECOND : 1;
        bool is_short = fabs(value.number) * to_seconds < 1;

        *unit = is_short ? "ms" : "s";
        notation.time_factor = to_seconds * (is_short ? 1000 : 1);
    }
    return notation;
}

static void add_number_if(bool is_known, struct text_table *table, const struct notation *notation,
                          double number)
{
    char text[NUMBER_SIZE];

    text_table_cell(table, "%s", is_known ? cell_number(text, notation, number) : "");
}

static struct parts parts_of(const struct report *report, const column_list *columns)
{
    const struct row *total = report->rows.at[0];
    struct parts parts = {.spread = report->frame->runs.count > 1, .change = report->baseline};

    array_each (column, columns) {
        struct value value = value_of(report->frame, total, *column);
        struct change change = report_change(report, total, *column);
        const char *unit;

        notation_of(report, *column, &unit);
        parts.unit |= *unit != '\0';
        parts.interval |= change.of_runs && change.trend != TREND_UNSURE;
        parts.coverage |= !value.missing && value.coverage < 1;
    }
    return parts;
}

static void add_heading(struct text_table *table, struct parts parts)
{
    text_table_column(table, ALIGN_LEFT, "Figure");
    text_table_column(table, ALIGN_RIGHT, parts.spread ? "Mean" : "Total");
    if (parts.unit)
        text_table_column(table, ALIGN_LEFT, "Unit");
    if (parts.spread) {
        text_table_column(table, ALIGN_RIGHT, "Std dev");
        text_table_column(table, ALIGN_RIGHT, "Min");
        text_table_column(table, ALIGN_RIGHT, "Max");
    }
    if (parts.change) {
        text_table_column(table, ALIGN_RIGHT, "Baseline");
        text_table_column(table, ALIGN_RIGHT, "Change");
        if (parts.interval)
            text_table_column(table, ALIGN_LEFT, "95%% CI");
        text_table_column(table, ALIGN_LEFT, "Verdict");
    }
    if (parts.coverage)
        text_table_column(table, ALIGN_RIGHT, "Coverage");
}

static void add_line(struct text_table *table, const struct report *report,
                     const struct column *column, struct parts parts)
{
    const struct row *total = report->rows.at[0];
    const char *unit;
    const struct notation notation = notation_of(report, column, &unit);
    struct value value = value_of(report->frame, total, column);
    char text[NUMBER_SIZE];

    text_table_cell(table, "%s", cell_label(column));
    text_table_cell(table, "%s", cell_value(text, &notation, value));
    if (parts.unit)
        text_table_cell(table, "%s", unit);
    if (parts.spread) {
        struct spread spread = spread_of(report->frame, total, column);

        text_table_cell(table, "%s", cell_deviation(text, &notation));
        add_number_if(spread.runs > 1, table, &notation, spread.least);
        add_number_if(spread.runs > 1, table, &notation, spread.most);
    }
    if (parts.change) {
        struct change change = report_change(report, total, column);
        struct change_cells cells = cell_change(&notation, change);

        add_number_if(change.trend != TREND_UNKNOWN, table, &notation, change.before);
        text_table_cell(table, "%s", cells.delta);
        if (parts.interval)
            text_table_cell(table, "%s", cells.interval);
        text_table_cell(table, "%s", trend_name(change.trend));
    }
    if (parts.coverage)
        cell_add_coverage(table, value.missing ? 1 : value.coverage);
}

struct text_table vertical_table(const struct report *report, const column_list *columns)
{
    struct parts parts = parts_of(report, columns);
    struct text_table table = {0};

    add_heading(&table, parts);
    array_each (column, columns)
        add_line(&table, report, *column, parts);
    return table;
}
