/* A lone row reads better downwards, as in perf stat: a line for each metric and event. */
#include "export/cells.h"

#include "hwtop/runs.h"

/* The parts of a line, each there only if some line has something to put in it. */
struct parts {
    bool unit, spread, change, interval, coverage;
};

static struct parts parts_of(const struct report *report, const column_list *columns)
{
    const struct row *total = report->rows.at[0];
    struct parts parts = {.spread = report->frame->runs.count > 1, .change = report->baseline};

    array_each (column, columns) {
        struct value value = value_of(report->frame, total, *column);
        struct change change = report_change(report, total, *column);

        parts.unit |= !value.missing && *(*column)->metric.unit;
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
        text_table_column(table, ALIGN_RIGHT, parts.interval ? "Change, 95%% CI" : "Change");
        text_table_column(table, ALIGN_LEFT, "Verdict");
    }
    if (parts.coverage)
        text_table_column(table, ALIGN_RIGHT, "Coverage");
}

static void add_number(struct text_table *table, const struct report *report,
                       const struct column *column, bool is_known, double number)
{
    char text[NUMBER_SIZE];

    text_table_cell(table, "%s",
                    is_known ? cell_number(text, report, report->rows.at[0], column, number) : "");
}

static void add_line(struct text_table *table, const struct report *report,
                     const struct column *column, struct parts parts)
{
    const struct row *total = report->rows.at[0];
    struct value value = value_of(report->frame, total, column);
    char text[NUMBER_SIZE];

    text_table_cell(table, "%s", cell_label(column));
    text_table_cell(table, "%s", cell_value(text, report, total, column, value));
    if (parts.unit)
        text_table_cell(table, "%s", value.missing ? "" : column->metric.unit);
    if (parts.spread) {
        struct spread spread = spread_of(report->frame, total, column);

        text_table_cell(table, "%s", cell_deviation(text, report, total, column));
        add_number(table, report, column, spread.runs > 1, spread.least);
        add_number(table, report, column, spread.runs > 1, spread.most);
    }
    if (parts.change) {
        struct change change = report_change(report, total, column);

        add_number(table, report, column, change.trend != TREND_UNKNOWN, change.before);
        text_table_cell(table, "%s", cell_change(text, report, total, column, change));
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
