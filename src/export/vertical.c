/* A lone row reads better downwards, as in perf stat: a line for each metric and event. */
#include "export/cells.h"

#include <math.h>
#include <string.h>

#include "analysis/generic_column.h"
#include "hwtop/runs.h"

#define TIME_DIGITS 4 /* significant */
#define MAX_DECIMALS 6
#define GROUPED_SIZE (2 * NUMBER_SIZE)

/* The parts of a line, each there only if some line has something to put in it. */
struct parts {
    bool unit, spread, change, interval, coverage;
};

/* How all the numbers of one line are written. */
struct notation {
    const struct report *report;
    const struct column *column;
    const char *unit;
    double time_factor; /* from the column's own unit to that one; 0 for what is no time */
};

/* A time is in seconds, or in milliseconds if it is shorter than one. */
static struct notation notation_of(const struct report *report, const struct column *column)
{
    struct value value = value_of(report->frame, report->rows.at[0], column);
    struct notation notation = {report, column, value.missing ? "" : column->metric.unit, 0};
    bool in_nanoseconds = column_is_clock(column) || column_is_command_time(column);

    if (!value.missing && (in_nanoseconds || strcmp(notation.unit, "s") == 0)) {
        double to_seconds = in_nanoseconds ? 1.0 / NS_PER_SECOND : 1;
        bool is_short = fabs(value.number) * to_seconds < 1;

        notation.unit = is_short ? "ms" : "s";
        notation.time_factor = to_seconds * (is_short ? 1000 : 1);
    }
    return notation;
}

static void print_significant(char text[NUMBER_SIZE], double number, int digits)
{
    double decimals = number == 0 ? 0 : digits - 1 - floor(log10(fabs(number)));

    snprintf(text, NUMBER_SIZE, "%.*f", (int)fmax(0, fmin(MAX_DECIMALS, decimals)), number);
}

/* Puts commas between the thousands. Returns grouped. */
static char *group_digits(char grouped[GROUPED_SIZE], const char *text)
{
    size_t sign = *text == '-', end = sign + strspn(text + sign, "0123456789"), length = 0;

    for (size_t i = 0; text[i]; i++) {
        if (i > sign && i < end && (end - i) % 3 == 0)
            grouped[length++] = ',';
        grouped[length++] = text[i];
    }
    grouped[length] = '\0';
    return grouped;
}

static void add_number(struct text_table *table, const struct notation *notation, const char *mark,
                       double number)
{
    const struct report *report = notation->report;
    char text[NUMBER_SIZE], grouped[GROUPED_SIZE];

    if (notation->time_factor > 0)
        print_significant(text, number * notation->time_factor, TIME_DIGITS);
    else
        cell_number(text, report, report->rows.at[0], notation->column, number);
    /* There is room to show what would round to zero. */
    if (notation->time_factor == 0 && number != 0 && !text[strspn(text, "-0.")])
        print_significant(text, number, 2);
    text_table_cell(table, "%s%s", mark, group_digits(grouped, text));
}

static void add_number_if(bool is_known, struct text_table *table, const struct notation *notation,
                          double number)
{
    if (is_known)
        add_number(table, notation, "", number);
    else
        text_table_cell(table, "%s", "");
}

static struct parts parts_of(const struct report *report, const column_list *columns)
{
    const struct row *total = report->rows.at[0];
    struct parts parts = {.spread = report->frame->runs.count > 1, .change = report->baseline};

    array_each (column, columns) {
        struct value value = value_of(report->frame, total, *column);
        struct change change = report_change(report, total, *column);

        parts.unit |= *notation_of(report, *column).unit != '\0';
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
    const struct notation notation = notation_of(report, column);
    struct value value = value_of(report->frame, total, column);
    char text[NUMBER_SIZE];

    text_table_cell(table, "%s", cell_label(column));
    if (value.missing)
        text_table_cell(table, "%s", cell_value(text, report, total, column, value));
    else
        add_number(table, &notation, value.estimated ? "~" : "", value.number);
    if (parts.unit)
        text_table_cell(table, "%s", notation.unit);
    if (parts.spread) {
        struct spread spread = spread_of(report->frame, total, column);

        text_table_cell(table, "%s", cell_deviation(text, report, total, column));
        add_number_if(spread.runs > 1, table, &notation, spread.least);
        add_number_if(spread.runs > 1, table, &notation, spread.most);
    }
    if (parts.change) {
        struct change change = report_change(report, total, column);
        struct change_cells cells = cell_change(report, total, column, change);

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
