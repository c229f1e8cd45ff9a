#include "export/cells.h"

#include <math.h>
#include <string.h>

#include "hwtop/runs.h"

#define TIME_DIGITS 4      /* significant */
#define SMALL_DIGITS 2     /* likewise, of what its metric would round to zero */
#define LEAST_RANGE 0.0005 /* of the old value; a narrower one would read -100% at both ends */
#define MAX_DECIMALS 6
#define PLUS_MINUS "\xc2\xb1"

const char *cell_label(const struct column *column)
{
    return column_is_event(column) || !*column->metric.label ? column->metric.name
                                                             : column->metric.label;
}

static void print_significant(char text[NUMBER_SIZE], double number, int digits)
{
    double decimals = number == 0 ? 0 : digits - 1 - floor(log10(fabs(number)));

    snprintf(text, NUMBER_SIZE, "%.*f", (int)fmax(0, fmin(MAX_DECIMALS, decimals)), number);
}

/* Counts keep every digit, and percentages get a decimal for which the screen has no room. */
static void print_number(char text[NUMBER_SIZE], const struct notation *notation, double number)
{
    const struct column *column = notation->column;
    struct metric metric = column->metric;
    bool is_whole =
        notation->report->frame->runs.count
            ? column_is_event(column) && (fabs(number) >= 100 || number == round(number))
            : report_is_count(notation->report, notation->row, column, number);

    if (metric.decimals == 0 && strcmp(metric.unit, "%") == 0)
        metric.decimals = 1;
    if (notation->time_factor > 0)
        print_significant(text, number * notation->time_factor, TIME_DIGITS);
    else if (strcmp(metric.unit, "s") == 0 && fabs(number) < 1)
        print_significant(text, number, TIME_DIGITS);
    else if (is_whole)
        snprintf(text, NUMBER_SIZE, "%.0f", round(number));
    else
        value_format(text, NUMBER_SIZE, &metric, number);
}

static void group_digits(char text[NUMBER_SIZE])
{
    char *first = text + (*text == '-'), *group = first + strspn(first, "0123456789");

    while (group - first > 3 && strlen(text) + 1 < NUMBER_SIZE) {
        group -= 3;
        memmove(group + 1, group, strlen(group) + 1);
        *group = ',';
    }
}

char *cell_number(char text[NUMBER_SIZE], const struct notation *notation, double number)
{
    print_number(text, notation, number);
    if (!notation->is_roomy)
        return text;
    if (notation->time_factor == 0 && number != 0 && !text[strspn(text, "-0.")])
        print_significant(text, number, SMALL_DIGITS);
    group_digits(text);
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

const char *cell_value(char text[NUMBER_SIZE], const struct notation *notation, struct value value)
{
    const struct report *report = notation->report;
    const struct row *row = notation->row;
    char number[NUMBER_SIZE];

    if (value.missing && !has_meaning(report, row, notation->column, value.missing))
        return "-";
    if ((value.missing == MISSING_FEW_SAMPLES || (!value.missing && value.number == 0)) &&
        row_kind_is_code(row->kind))
        return "few";
    if (value.missing == MISSING_IDLE && !is_idle(report->frame, row))
        return "none";
    if (value.missing)
        return missing_name(value.missing);
    snprintf(text, NUMBER_SIZE, "%s%.40s", value.estimated ? "~" : "",
             cell_number(number, notation, value.number));
    return text;
}

/* Counts of work repeat so well that their percentages need another digit. */
static int decimals_for(double percent)
{
    return percent > 0 && percent < 0.995 ? 2 : 1;
}

char *cell_deviation(char text[NUMBER_SIZE], const struct notation *notation)
{
    const struct frame *frame = notation->report->frame;
    struct spread spread = spread_of(frame, notation->row, notation->column);
    struct value value =
        spread.runs > 1 ? value_of(frame, notation->row, notation->column) : (struct value){0};

    *text = '\0';
    if (!value.missing && value.number != 0) {
        double percent = 100 * spread.deviation / fabs(value.number);

        snprintf(text, NUMBER_SIZE, PLUS_MINUS "%.*f%%", decimals_for(percent), percent);
    }
    return text;
}

/* A part of a change: in percent between runs, or else in the column's unit. Returns text. */
static char *amount_of(char text[NUMBER_SIZE], const struct notation *notation,
                       struct change change, double amount)
{
    if (!change.of_runs || change.before == 0)
        return cell_number(text, notation, fabs(amount));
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

struct change_cells cell_change(const struct notation *notation, struct change change)
{
    struct change_cells cells = {0};
    double high = change.delta + change.margin;
    char text[NUMBER_SIZE];

    if (change.trend == TREND_UNKNOWN)
        return cells;
    snprintf(cells.delta, NUMBER_SIZE, "%c%.20s", sign_of(change.delta),
             amount_of(text, notation, change, change.delta));
    if (!change.of_runs || change.trend == TREND_UNSURE)
        return cells;
    if (change_lower_bound(change) > change.delta - change.margin &&
        change.margin >= LEAST_RANGE * change.before)
        snprintf(cells.interval, NUMBER_SIZE, "(%s to %c%.20s)", change.before > 0 ? "-100%" : "0",
                 sign_of(high), amount_of(text, notation, change, high));
    else
        snprintf(cells.interval, NUMBER_SIZE, PLUS_MINUS "%.20s",
                 amount_of(text, notation, change, change.margin));
    return cells;
}

void cell_add_coverage(struct text_table *table, double coverage)
{
    if (coverage < 1)
        text_table_cell(table, "%.0f%%", fmin(99, fmax(1, 100 * coverage)));
    else
        text_table_cell(table, "%s", "");
}
