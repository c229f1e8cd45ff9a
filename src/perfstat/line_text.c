/*
 * perf's layout for people:
 *
 *   [TIME] [LABEL [CPUS]] VALUE [UNIT] EVENT [CGROUP] [# COMMENT] [( +- VARIANCE%)] [(SHARE%)]
 */
#include "perfstat/line.h"

#include <ctype.h>
#include <string.h>

#include "event/event.h"
#include "hwtop/text.h"

#define BLANKS " \t"
#define MAX_THREAD_LABEL 80
#define MAX_WORDS 3

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

/* Ends the word at *at after this length, and moves on to the next one. */
static char *cut(char **at, size_t length)
{
    char *word = *at;

    *at = skip_blanks(word + length);
    word[length] = '\0';
    return word;
}

static bool starts_value(const char *text)
{
    return isdigit((unsigned char)text[*text == '-']) || strncasecmp(text, "<not ", 5) == 0;
}

static void take_time(char **at, struct capture_reading *reading)
{
    size_t length = capture_scan_timestamp(*at);

    if (length > 0 && isblank((unsigned char)(*at)[length]))
        reading->timed = capture_parse_seconds(cut(at, length), &reading->time);
}

/* A thread's name may hold spaces, so its label ends at the first "-TID" that a value follows. */
static size_t thread_label_length(char *text)
{
    for (char *dash = text; (dash = strchr(dash, '-')) && dash < text + MAX_THREAD_LABEL; dash++) {
        char *end = dash + 1 + strspn(dash + 1, DIGITS), *next = skip_blanks(end);

        if (end > dash + 1 && next > end && (starts_value(next) || *next == '#'))
            return (size_t)(end - text);
    }
    return 0;
}

static bool take_label(char **at, size_t length, struct capture_reading *reading)
{
    reading->label = cut(at, length);
    reading->kind = capture_label_kind(reading->label);

    size_t digits = strspn(*at, DIGITS);
    char *next = skip_blanks(*at + digits);
    long cpus;
    if (reading->kind != ROW_CPU && row_kind_is_topology(reading->kind) && digits > 0 &&
        next > *at + digits && (starts_value(next) || *next == '#') &&
        text_to_long(cut(at, digits), 0, INTSET_MAX, &cpus))
        reading->cpus = (int)cpus;
    return reading->kind != ROW_TOTAL;
}

/* Up to the first blank that does not stand between two groups of digits. */
static size_t value_length(const char *text)
{
    size_t length = strcspn(text, *text == '<' ? ">" : BLANKS);

    if (*text == '<')
        return length + (text[length] == '>');
    while (text[length] == ' ' && strspn(text + length + 1, DIGITS) >= 2)
        length += 1 + strcspn(text + length + 1, BLANKS);
    return length;
}

/* "(55.90%)", and before that "[55.90%]" and "(scaled from 55.90%)". A variance is no share. */
static void take_share(struct capture_line *line, char *tail)
{
    static const char old_words[] = "scaled from ";

    for (char *at = tail; (at = strpbrk(at, "([")); at++) {
        char *number = at + 1 + strspn(at + 1, " ");
        double share;

        if (text_starts_with(number, old_words))
            number += strlen(old_words);
        size_t length = capture_scan_share(number, &share);
        if (length > 0 && number[length] == '%') {
            line->reading.share = share;
            digits_observe(&line->digits, cut(&number, length), NOTATION_PLAIN);
            return;
        }
    }
}

static bool starts_tail(const char *text)
{
    return !*text || *text == '#' || (*text == '(' && !text_starts_with(text, "(msec)")) ||
           (*text == '[' && !isalpha((unsigned char)text[1]));
}

/* A unit stands one space after the value, where perf had its events before it printed units. */
static bool is_unit(const char *word)
{
    if (strchr(".,;_-", word[strlen(word) - 1])) /* A mangled unit may end so, but no event does. */
        return true;
    return !strpbrk(word, ":._-") && strchr(word, '/') == strrchr(word, '/') &&
           !capture_is_generic_event(word) && !event_raw_code(word, false, &(uint64_t){0});
}

static bool take_words(char **at, bool close_to_value, struct capture_reading *reading)
{
    const char *words[MAX_WORDS + 1] = {""};
    size_t count = 0;

    while (!starts_tail(*at)) {
        char *word = cut(at, strcspn(*at, BLANKS));

        if (*word == '(')
            reading->unit = "msec";
        else if (*word == '[')
            reading->pmu = strtok_r(word, "[]", &(char *){NULL});
        else if (count == MAX_WORDS)
            return false;
        else
            words[count++] = word;
    }
    size_t event = count == MAX_WORDS || (count == 2 && (strncasecmp(words[0], "msec", 4) == 0 ||
                                                         (close_to_value && is_unit(words[0]))));
    reading->unit = event ? words[0] : reading->unit;
    reading->event = words[event];
    reading->cgroup = event + 1 < count ? words[event + 1] : "";
    return capture_is_event(reading->event);
}

static enum line_type how_sure(const struct capture_reading *reading, bool aligned, bool has_tail)
{
    bool is_generic = capture_is_generic_event(reading->event);
    bool is_likely = aligned && (has_tail || strpbrk(reading->event, "./_:-") ||
                                 event_raw_code(reading->event, false, &(uint64_t){0}));

    if (!capture_has_number(reading) && !is_generic)
        return LINE_OTHER;
    if (reading->timed)
        return is_generic || aligned ? LINE_READING : LINE_OTHER;
    return reading->missing || is_generic || is_likely ? LINE_LIKELY_READING
                                                       : LINE_POSSIBLE_READING;
}

static enum line_type parse_rest(struct capture_line *line, char *at)
{
    struct capture_reading *reading = &line->reading;

    if (*at == '#') {
        take_share(line, at);
        return LINE_COMMENT;
    }
    size_t length = value_length(at), gap = strspn(at + length, BLANKS);
    if (!starts_value(at) || gap == 0)
        return LINE_OTHER;
    reading->value = cut(&at, length);
    reading->missing = capture_value_missing(reading->value);
    if (!take_words(&at, gap == 1, reading))
        return LINE_OTHER;
    reading->notation = *reading->unit ? NOTATION_GROUPED : NOTATION_WHOLE;

    bool aligned = gap > 1 || (*reading->unit && strpbrk(reading->event, "/_")), has_tail = *at;
    reading->is_aligned = aligned || strcasecmp(reading->unit, "msec") == 0;
    reading->has_comment = reading->is_aligned && (*at == '#' || strchr(at, '%'));
    take_share(line, at);
    return how_sure(reading, aligned, has_tail);
}

enum line_type capture_parse_text(struct capture_line *line)
{
    enum { NO_LABEL, ONE_WORD, THREAD } attempt = NO_LABEL;
    enum line_type type = LINE_OTHER;

    for (; type == LINE_OTHER && attempt <= THREAD; attempt++) {
        char *at = capture_line_restart(line);

        take_time(&at, &line->reading);
        size_t length = attempt == THREAD ? thread_label_length(at) : strcspn(at, BLANKS);
        if (attempt == NO_LABEL || take_label(&at, length, &line->reading))
            type = parse_rest(line, at);
    }
    return type;
}

bool capture_text_lacks_number(struct capture_line *line)
{
    char *at = capture_line_restart(line);
    size_t length = strcspn(at, BLANKS), gap = strspn(at + length, BLANKS);

    at += length + gap;
    return gap > 1 && capture_is_generic_event(cut(&at, strcspn(at, BLANKS))) && starts_tail(at);
}
