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
    bool is_whole = report->frame->runs.count ? column_is_event(column) &&
                                                    (fabs(number) >= 100 || number == round(number))
                                              : report_is_count(report, row, column, number);

    if (metric.decimals == 0 && strcmp(metric.unit, "%") == 0)
        metric.decimals = 1;
    if (strcmp(metric.unit, "s") == 0 && number != 0 && fabs(number) < 1)
        metric.decimals = (int)fmin(6, 3 - floor(log10(fabs(number))));
    if (!is_whole)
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

static bool is_idle(const struct frame *frame, const struct row *row)
{
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (!row->counts[i].missing && row->counts[i].value > 0)
            return row_is_nearly_idle(frame, row);
    return true;
}

const char *cell_value(char text[NUMBER_SIZE], const struct report *report, const struct row *row,
                       const struct column *column, struct value value)
{
    char number[NUMBER_SIZE];

    if (value.missing && !has_meaning(report, row, column, value.missing))
        return "-";
    if ((value.missing == MISSING_FEW_SAMPLES || (!value.missing && value.number == 0)) &&
        row_kind_is_code(row->kind))
        return "few";
    if (value.missing == MISSING_IDLE && !is_idle(report->frame, row))
        return "none";
    if (value.missing)
        return missing_name(value.missing);
    snprintf(text, NUMBER_SIZE, "%s%.40s", value.estimated ? "~" : "",
             cell_number(number, report, row, column, value.number));
    return text;
}

/* Counts of work repeat so well that their percentages need another digit. */
static int decimals_for(double percent)
{
    return percent > 0 && percent < 0.995 ? 2 : 1;
}

char *cell_deviation(char text[NUMBER_SIZE], const struct report *report, const struct row *row,
                     const struct column *column)
{
    struct spread spread = spread_of(report->frame, row, column);
    struct value value = spread.runs > 1 ? value_of(report->frame, row, column) : (struct value){0};

    *text = '\0';
    if (!value.missing && value.number != 0) {
        double percent = 100 * spread.deviation / fabs(value.number);

        snprintf(text, NUMBER_SIZE, PLUS_MINUS "%.*f%%", decimals_for(percent), percent);
    }
    return text;
}

/* A part of a change: in percent between runs, or else in the column's unit. Returns text. */
static char *amount_of(char text[NUMBER_SIZE], const struct report *report, const struct row *row,
                       const struct column *column, struct change change, double amount)
{
    if (!change.of_runs || change.before == 0)
        return cell_number(text, report, row, column, fabs(amount));
    double percent = 100 / fabs(change.before);

    snprintf(text, NUMBER_SIZE, "%.*f%%",
             decimals_for(percent * fmax(fabs(change.delta), change.margin)),
             percent * fabs(amount));
    return text;
}

static char sign_of(double number)
{
    return number < 0 ? '-' : '+';
}

struct change_cells cell_change(const struct report *report, const struct row *row,
                                const struct column *column, struct change change)
{
    struct change_cells cells = {0};
    double high = change.delta + change.margin;
    char text[NUMBER_SIZE];

    if (change.trend == TREND_UNKNOWN)
        return cells;
    snprintf(cells.delta, NUMBER_SIZE, "%c%.20s", sign_of(change.delta),
             amount_of(text, report, row, column, change, change.delta));
    if (!change.of_runs || change.trend == TREND_UNSURE)
        return cells;
    if (change_lower_bound(change) > change.delta - change.margin)
        snprintf(cells.interval, NUMBER_SIZE, "(%s to %c%.20s)", change.before > 0 ? "-100%" : "0",
                 sign_of(high), amount_of(text, report, row, column, change, high));
    else
        snprintf(cells.interval, NUMBER_SIZE, PLUS_MINUS "%.20s",
                 amount_of(text, report, row, column, change, change.margin));
    return cells;
}

void cell_add_coverage(struct text_table *table, double coverage)
{
    if (coverage < 1)
        text_table_cell(table, "%.0f%%", fmin(99, fmax(1, 100 * coverage)));
    else
        text_table_cell(table, "%s", "");
}
