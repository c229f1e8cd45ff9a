#include "export/cells.h"

#include <math.h>
#include <string.h>

#include "hwtop/runs.h"

#define PLUS_MINUS "\xc2\xb1"

const char *cell_label(const struct column *column)
{
    return column_is_event(column) || !*column->metric.label ? column->metric.name
                                                             : column->metric.label;
}

/* Counts keep every digit, and percentages get a decimal for which the screen has no room. */
char *cell_number(char text[NUMBER_SIZE], const struct report *report, const struct row *row,
                  const struct column *column, double number)
{
    struct metric metric = column->metric;
    bool is_mean_count =
        report->frame->runs.count && column_is_event(column) && fabs(number) >= 100;

    if (metric.decimals == 0 && strcmp(metric.unit, "%") == 0)
        metric.decimals = 1;
    if (strcmp(metric.unit, "s") == 0 && number != 0 && fabs(number) < 1)
        metric.decimals = (int)fmin(6, 3 - floor(log10(fabs(number))));
    if (!is_mean_count && !report_is_count(report, row, column, number))
        return value_format(text, NUMBER_SIZE, &metric, number);
    snprintf(text, NUMBER_SIZE, "%.0f", round(number));
    return text;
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

const char *cell_value(char text[NUMBER_SIZE], const struct report *report, const struct row *row,
                       const struct column *column, struct value value)
{
    char number[NUMBER_SIZE];

    if (value.missing && !has_meaning(report, row, column, value.missing))
        return "-";
    if ((value.missing == MISSING_IDLE || (!value.missing && value.number == 0)) &&
        row_kind_is_code(row->kind))
        return "few";
    if (value.missing)
        return missing_name(value.missing);
    snprintf(text, NUMBER_SIZE, "%s%.40s", value.estimated ? "~" : "",
             cell_number(number, report, row, column, value.number));
    return text;
}

char *cell_deviation(char text[NUMBER_SIZE], const struct report *report, const struct row *row,
                     const struct column *column)
{
    struct spread spread = spread_of(report->frame, row, column);
    struct value value = spread.runs > 1 ? value_of(report->frame, row, column) : (struct value){0};

    *text = '\0';
    if (!value.missing && value.number != 0)
        snprintf(text, NUMBER_SIZE, PLUS_MINUS "%.1f%%",
                 100 * spread.deviation / fabs(value.number));
    return text;
}

char *cell_change(char text[NUMBER_SIZE], const struct report *report, const struct row *row,
                  const struct column *column, struct change change)
{
    bool in_percent = change.of_runs && change.before != 0;
    bool has_margin = change.of_runs && change.trend != TREND_UNSURE;
    char delta[NUMBER_SIZE], margin[NUMBER_SIZE];

    *text = '\0';
    if (change.trend == TREND_UNKNOWN)
        return text;
    /* What was above zero and still is cannot have fallen by more than 100%. */
    if (has_margin && change.before > 0 && change.before + change.delta >= 0 &&
        change.before + change.delta < change.margin) {
        snprintf(text, NUMBER_SIZE, "%+.1f%% (-100%% to %+.1f%%)",
                 100 * change.delta / change.before,
                 100 * (change.delta + change.margin) / change.before);
        return text;
    }
    if (in_percent) {
        snprintf(delta, sizeof delta, "%.1f%%", 100 * fabs(change.delta / change.before));
        snprintf(margin, sizeof margin, "%.1f%%", 100 * change.margin / fabs(change.before));
    } else {
        cell_number(delta, report, row, column, fabs(change.delta));
        cell_number(margin, report, row, column, change.margin);
    }
    snprintf(text, NUMBER_SIZE, "%c%.20s%s%.20s", change.delta < 0 ? '-' : '+', delta,
             has_margin ? " " PLUS_MINUS : "", has_margin ? margin : "");
    return text;
}

void cell_add_coverage(struct text_table *table, double coverage)
{
    if (coverage < 1)
        text_table_cell(table, "%.0f%%", fmin(99, fmax(1, 100 * coverage)));
    else
        text_table_cell(table, "%s", "");
}
