#include "screen/draw/number.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"

#define QUANTITY_WIDTH 5 /* "12.3k" */
#define WORD_WIDTH 6     /* "missed"; only top-down shares can be "invalid" */

static const struct {
    const char *name, *node;
    struct segment segment;
} shares[] = {
    {"retiring_pct", "tma_retiring", {ROLE_RETIRING, L'▆', 0}},
    {"bad_spec_pct", "tma_bad_speculation", {ROLE_BAD_SPEC, L'×', 0}},
    {"frontend_pct", "tma_frontend_bound", {ROLE_FRONTEND, L'═', 0}},
    {"backend_pct", "tma_backend_bound", {ROLE_BACKEND, L'▬', 0}},
    {NULL, NULL, {ROLE_OTHER_SLOTS, L'○', 0}},
};

static bool uses_hardware(const struct frame *frame, const struct row *row,
                          const struct column *column)
{
    const struct binding *binding = value_binding(frame, row, column);

    for (size_t i = 0; !binding->missing && i < binding->operand_count; i++)
        if (frame->plan->counters.at[binding->operands[i].counter].core_type != ANY_CORE_TYPE)
            return true;
    return false;
}

/* Rates and counts hold however little ran, and so does what the kernel counts itself. */
static bool is_hardware_ratio(const struct frame *frame, const struct row *row,
                              const struct column *column)
{
    return !column_is_event(column) && column->metric.full_scale > 0 &&
           uses_hardware(frame, row, column);
}

struct value value_on_screen(const struct frame *frame, const struct row *row,
                             const struct column *column)
{
    if (!column || column->missing)
        return (struct value){.missing = column ? column->missing : MISSING_UNSUPPORTED};
    if (!row)
        return (struct value){.missing = MISSING_IDLE};

    struct value value = value_mainly(frame, row, column);
    if (value.missing != MISSING_UNSUPPORTED && value.missing != MISSING_FORBIDDEN &&
        is_hardware_ratio(frame, row, column) && row_is_nearly_idle(frame, row))
        value.missing = MISSING_IDLE;
    return value;
}

const char *missing_word(enum missing missing)
{
    static const char *const words[] = {
        [MISSING_NONE] = "",
        [MISSING_IDLE] = "none",
        [MISSING_UNSUPPORTED] = "n/a",
        [MISSING_UNSCHEDULED] = "missed",
        [MISSING_IMPLAUSIBLE] = "invalid",
        [MISSING_FORBIDDEN] = "denied",
    };

    return words[missing];
}

const char *missing_phrase(enum missing missing)
{
    static const char *const phrases[] = {
        [MISSING_NONE] = "",
        [MISSING_IDLE] = "nothing happened to divide by",
        [MISSING_UNSUPPORTED] = "this machine or row has none",
        [MISSING_UNSCHEDULED] = "not counted in this interval",
        [MISSING_IMPLAUSIBLE] = "counted, but it cannot be true",
        [MISSING_FORBIDDEN] = "the kernel refuses this user",
    };

    return phrases[missing];
}

bool missing_is_idle(enum missing missing, const struct frame *frame, const struct row *row)
{
    return missing == MISSING_IDLE && (!row || row_is_nearly_idle(frame, row));
}

const char *missing_word_in(enum missing missing, const struct frame *frame, const struct row *row)
{
    return missing_is_idle(missing, frame, row) ? "idle" : missing_word(missing);
}

static bool is_percentage(const struct column *column)
{
    return strcmp(column->metric.unit, "%") == 0;
}

struct short_text column_heading(const struct column *column)
{
    const struct metric *metric = &column->metric;
    const char *unit = is_percentage(column) ? "" : metric->unit;
    const char *label = *metric->label ? metric->label : metric->name;
    size_t capitals = strcmp(label, metric->name) != 0 ? strlen(label) : 0;
    struct short_text heading;

    snprintf(heading.text, sizeof heading.text, "%s%s%s", label, *unit && *unit != '/' ? " " : "",
             unit);
    for (size_t i = 0; i < capitals && heading.text[i]; i++)
        heading.text[i] = (char)toupper((unsigned char)heading.text[i]);
    return heading;
}

struct short_text heading_shortened(struct short_text heading)
{
    static const char *const forms[][2] = {
        {"BRANCH ", "BR "}, {"RUN QUEUE", "RUNQ"},  {"SWITCHES", "CSW"}, {"MIGRATIONS", "MIGR"},
        {"SYSTEM", "SYS"},  {"THROTTLED", "THROT"}, {"FRONTEND", "FE"},  {"BACKEND", "BE"},
    };

    for (size_t i = 0; i < LENGTH(forms); i++) {
        char *word = strstr(heading.text, forms[i][0]);

        if (word) {
            const char *rest = word + strlen(forms[i][0]);

            memmove(mempcpy(word, forms[i][1], strlen(forms[i][1])), rest, strlen(rest) + 1);
        }
    }
    return heading;
}

int number_width(const struct column *column)
{
    const struct metric *metric = &column->metric;
    int whole = metric->full_scale > 0 && metric->full_scale < 10 ? 2 : 3;
    int digits =
        metric->decimals < 0 ? QUANTITY_WIDTH : whole + metric->decimals + !!metric->decimals;

    return MAX(1 + digits + is_percentage(column), WORD_WIDTH + !!*metric->parent);
}

struct short_text number_text(const struct column *column, double number)
{
    char digits[32];
    struct short_text words;

    value_format(digits, sizeof digits, &column->metric, number);
    if ((int)strlen(digits) + is_percentage(column) > number_width(column))
        text_from_quantity(digits, sizeof digits, number);
    snprintf(words.text, sizeof words.text, "%s%s", digits, is_percentage(column) ? "%" : "");
    return words;
}

struct short_text round_number_text(const struct column *column, double number)
{
    struct short_text round;
    char *text = text_from_quantity(round.text, sizeof round.text - 1, number);
    char *point = strchr(text, '.');

    if (point) {
        char *suffix = point + 1 + strspn(point + 1, "0123456789"), *end = suffix;

        while (end[-1] == '0')
            end--;
        memmove(end - 1 == point ? point : end, suffix, strlen(suffix) + 1);
    }
    if (is_percentage(column))
        memcpy(text + strlen(text), "%", sizeof "%");
    return round;
}

struct short_text duration_text(uint64_t nanoseconds)
{
    double seconds = (double)nanoseconds / 1e9;
    int whole = (int)MIN(seconds + 0.5, 1e9);
    struct short_text words;

    if (whole >= 3600)
        snprintf(words.text, sizeof words.text, "%d:%02d:%02d", whole / 3600, whole / 60 % 60,
                 whole % 60);
    else if (whole >= 60)
        snprintf(words.text, sizeof words.text, "%d:%02d", whole / 60, whole % 60);
    else
        snprintf(words.text, sizeof words.text, "%.*f s",
                 seconds < 0.95 && lround(seconds * 100) % 10 ? 2 : 1, seconds);
    return words;
}

void number_put(struct area *line, const struct column *column, struct value value)
{
    /* A lasting cause is told once in a note, so only a passing one is highlighted here. */
    bool is_passing = value.missing == MISSING_UNSCHEDULED || value.missing == MISSING_IMPLAUSIBLE;

    if (value.missing) {
        put_right(line, is_passing ? ROLE_WARNING : ROLE_FAINT, missing_word(value.missing));
        return;
    }
    put_right(line, value.number == 0 ? ROLE_FAINT : ROLE_TEXT,
              number_text(column, value.number).text);
    if (value.estimated)
        put_right(line, ROLE_FAINT, ESTIMATE_MARK);
}

void number_put_change(struct area *line, const struct column *column, struct change change)
{
    static const enum role inks[] = {
        [TREND_UNSURE] = ROLE_TEXT, [TREND_STEADY] = ROLE_FAINT, [TREND_CHANGED] = ROLE_ACCENT,
        [TREND_BETTER] = ROLE_GOOD, [TREND_WORSE] = ROLE_POOR,
    };
    char digits[32];

    if (change.trend == TREND_UNKNOWN)
        return;
    value_format(digits, sizeof digits, &column->metric, fabs(change.delta));
    cut_left(line, 1);
    if ((int)strlen(digits) >= line->width)
        text_from_quantity(digits, sizeof digits, fabs(change.delta));
    bool rose = change.delta >= 0 || !strpbrk(digits, "123456789");

    put(line, inks[change.trend],
        change.trend > TREND_STEADY ? (change.delta > 0 ? "▲" : "▼") : (rose ? "+" : "-"));
    put(line, inks[change.trend], digits);
}

void number_put_compared(struct area *line, const struct frame *frame, const struct row *row,
                         const struct column *column, struct value value,
                         const struct baseline *baseline)
{
    struct area number = cut_left(line, number_width(column));
    struct area change = cut_left(line, baseline ? CHANGE_WIDTH : 0);

    /* Values from /proc need no counter, and are read only once their task is in sight. */
    if ((value.missing == MISSING_UNSCHEDULED || value.missing == MISSING_UNSUPPORTED) &&
        !column->missing && (row->pid > 0 || row->tasks) && !uses_hardware(frame, row, column))
        put_right(&number, ROLE_FAINT, "-");
    else if (missing_is_idle(value.missing, frame, row))
        put_right(&number, ROLE_FAINT, "idle");
    else
        number_put(&number, column, value);
    if (baseline && !value.missing)
        number_put_change(&change, column, baseline_compare(baseline, frame, row, column));
}

enum role number_ink(const struct column *column, double fraction)
{
    if (column->metric.full_scale <= 0 || column->metric.better == BETTER_NEITHER)
        return ROLE_BAR;
    if (column->metric.better == BETTER_HIGHER) /* full scale is a peak that little code reaches */
        return fraction < 0.15 ? ROLE_POOR : fraction < 0.3 ? ROLE_FAIR : ROLE_GOOD;
    return fraction < 0.3 ? ROLE_GOOD : fraction < 0.6 ? ROLE_FAIR : ROLE_POOR;
}

static size_t share_index(const struct column *column)
{
    const char *node = "";
    size_t i = 0;

    for (int type = 0; type < MAX_CORE_TYPES; type++)
        node = column->bindings[type].node ? column->bindings[type].node->name : node;
    while (shares[i].name && strcmp(shares[i].name, column->metric.name) != 0 &&
           strcmp(shares[i].node, node) != 0)
        i++;
    return i;
}

struct stack stack_of(const struct plan *plan)
{
    struct stack stack = {0};

    for (size_t i = 0; i < LENGTH(shares); i++) {
        array_each (column, &plan->columns) {
            if (column_is_listed(column) && !column->missing && column_is_stacked(column) &&
                share_index(column) == i && stack.count < STACK_MAX_SEGMENTS) {
                stack.columns[stack.count] = column;
                stack.segments[stack.count++] = shares[i].segment;
                if (shares[i].name) /* a second one is the same share by another name */
                    break;
            }
        }
    }
    return stack;
}

enum missing stack_measure(struct stack *stack, const struct frame *frame, const struct row *row)
{
    enum missing missing = stack->count ? MISSING_NONE : MISSING_UNSUPPORTED;

    for (size_t i = 0; i < stack->count; i++) {
        stack->values[i] = value_on_screen(frame, row, stack->columns[i]);
        stack->segments[i].fraction = stack->values[i].number / 100;
        missing = MAX(missing, stack->values[i].missing);
    }
    return missing;
}

enum role stack_ink(const struct stack *stack, const struct column *column, enum role otherwise)
{
    for (size_t i = 0; i < stack->count; i++) {
        const char *name = stack->columns[i]->metric.name;

        if (strcmp(name, column->metric.name) == 0 || strcmp(name, column->metric.parent) == 0)
            return stack->segments[i].ink;
    }
    return otherwise;
}

void stack_put_legend(struct area *line, const struct stack *stack)
{
    int width = 0;

    for (size_t i = 0; i < stack->count; i++)
        width += 3 + text_columns(stack->columns[i]->metric.label);
    if (!width || width + 2 > line->width)
        return;
    cut_right(line, 1);
    struct area legend = area_clear(cut_right(line, width + 1), line->paper);

    for (size_t i = 0; i < stack->count; i++) {
        cut_left(&legend, 1);
        meter_swatch(cut_left(&legend, 1), &stack->segments[i]);
        put_format(&legend, ROLE_FAINT, " %s", stack->columns[i]->metric.label);
    }
}
