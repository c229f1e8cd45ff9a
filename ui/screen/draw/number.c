#include "screen/draw/number.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"

#define QUANTITY_WIDTH 5 /* "12.3k" */
#define LAST_GOOD_HEAT 2
#define WORD_WIDTH 6 /* "missed"; only top-down shares can be "invalid" */

static bool uses_hardware(const struct plan *plan, const struct column *column)
{
    for (int type = 0; type < plan->machine->core_type_count; type++) {
        const struct binding *binding = &column->bindings[type];

        for (size_t i = 0; !binding->missing && i < binding->operand_count; i++)
            if (plan->counters.at[binding->operands[i].counter].core_type != ANY_CORE_TYPE)
                return true;
    }
    return false;
}

/* Rates and counts hold however little ran, and so does what the kernel counts itself. */
static bool is_hardware_ratio(const struct plan *plan, const struct column *column)
{
    return !column_is_event(column) && column->metric.full_scale > 0 && uses_hardware(plan, column);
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
        is_hardware_ratio(frame->plan, column) && row_is_nearly_idle(frame, row))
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
        [MISSING_FEW_SAMPLES] = "·",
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
        [MISSING_FEW_SAMPLES] = "too few samples to tell",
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
    if (!strpbrk(digits, "123456789")) /* too small to show, however sure */
        change = (struct change){.trend = TREND_STEADY};
    if (change.trend > TREND_STEADY)
        put(line, inks[change.trend], change.delta > 0 ? "▲" : "▼");
    else
        put(line, inks[change.trend], change.delta >= 0 ? "+" : "-");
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
        !column->missing && (row->pid > 0 || row->tasks) && !uses_hardware(frame->plan, column))
        put_right(&number, ROLE_FAINT, "-");
    else if (missing_is_idle(value.missing, frame, row))
        put_right(&number, ROLE_FAINT, "idle");
    else
        number_put(&number, column, value);
    if (baseline && !value.missing)
        number_put_change(&change, column, baseline_compare(baseline, frame, row, column));
}

static bool is_judged(const struct column *column)
{
    return column->metric.full_scale > 0 && column->metric.better != BETTER_NEITHER;
}

double number_level_limit(const struct column *column, int level, double scale)
{
    /* Where higher is better, full scale is a peak that little code reaches. */
    static const double higher[HEAT_LEVELS - 1] = {0.15, 0.3, 0.5, 0.75};
    static const double lower[HEAT_LEVELS - 1] = {0.075, 0.15, 0.3, 0.6};
    static const double celsius[HEAT_LEVELS - 1] = {50, 70, 80, 90};
    const struct metric *metric = &column->metric;
    double threshold = *metric->parent ? column->bindings[0].threshold : 0;

    if (!is_judged(column))
        return scale * (level + 1) / HEAT_LEVELS;
    if (strcmp(metric->unit, "C") == 0) /* A CPU is never near zero, and slows down near 100. */
        return celsius[level];
    if (metric->better == BETTER_HIGHER)
        return metric->full_scale * higher[level];
    /* A top-down node stops being good where its vendor flags it. */
    return lower[level] * (threshold > 0 ? threshold / lower[LAST_GOOD_HEAT] : metric->full_scale);
}

int number_level(const struct column *column, double number, double scale)
{
    int level = 0;

    while (level < HEAT_LEVELS - 1 && number >= number_level_limit(column, level, scale))
        level++;
    return level;
}

int number_heat(const struct column *column, int level)
{
    return column->metric.better == BETTER_HIGHER ? HEAT_LEVELS - 1 - level : level;
}

enum role number_ink(const struct column *column, double fraction)
{
    double scale = column->metric.full_scale;

    if (!is_judged(column))
        return ROLE_BAR;
    int heat = number_heat(column, number_level(column, fraction * scale, scale));

    return heat <= LAST_GOOD_HEAT ? ROLE_GOOD : heat < HEAT_LEVELS - 1 ? ROLE_FAIR : ROLE_POOR;
}
