#include "perfstat/line.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "event/event.h"
#include "event/spec.h"
#include "hwtop/text.h"

#define HEADER_WORDS "Performance counter stats for "
#define TIME_DECIMALS 9
#define MAX_STARTS_TRIED 8 /* places in one line where a reading is sought */
#define MAX_SECONDS_DIGITS 9
#define LAST_YEAR 2200 /* nanoseconds since 1970 fit in 63 bits until a little later */

/* The words of the layouts */

enum row_kind capture_label_kind(const char *label)
{
    /* A die, a cache or a cluster has no kind of its own, and is most like an L3's CPUs. */
    static const struct {
        const char *pattern;
        enum row_kind kind;
    } labels[] = {
        {"CPU[0-9]*", ROW_CPU},  {"S[0-9]*-C[0-9]*", ROW_CORE}, {"S[0-9]*-D[0-9]*", ROW_L3},
        {"S[0-9]*", ROW_SOCKET}, {"N[0-9]*", ROW_NODE},
    };
    const char *dash = strrchr(label, '-');
    size_t length = strlen(label);

    if (length == 0 || !isdigit((unsigned char)label[length - 1]))
        return ROW_TOTAL;
    if (dash && dash > label && !dash[1 + strspn(dash + 1, DIGITS)])
        return ROW_THREAD;
    for (size_t i = 0; i < LENGTH(labels); i++)
        if (fnmatch(labels[i].pattern, label, 0) == 0 && !label[strspn(label, DIGITS "-CDILNPSU")])
            return labels[i].kind;
    return ROW_TOTAL;
}

int capture_label_number(const struct reading *reading)
{
    const char *label = reading->label, *dash = strrchr(label, '-');
    const char *digits =
        reading->kind == ROW_THREAD && dash ? dash + 1 : label + strspn(label, "CPUSN");
    long number;

    return text_to_long(digits, 0, INT_MAX, &number) ? (int)number : -1;
}

/* The length of the decimal that the text starts with. Gives it in billionths. */
static size_t scan_decimal(const char *text, uint64_t *billionths)
{
    size_t length = strspn(text, DIGITS);

    if (length == 0 || length > MAX_SECONDS_DIGITS)
        return 0;
    *billionths = strtoull(text, NULL, 10) * NS_PER_SECOND;
    if ((text[length] != '.' && text[length] != ',') || !isdigit((unsigned char)text[length + 1]))
        return length;
    for (uint64_t place = NS_PER_SECOND / 10; isdigit((unsigned char)text[++length]); place /= 10)
        *billionths += place * (uint64_t)(text[length] - '0');
    return length;
}

bool capture_parse_seconds(const char *text, uint64_t *time)
{
    size_t length = scan_decimal(text, time);

    return length > 0 && !text[length];
}

size_t capture_scan_timestamp(const char *text)
{
    size_t seconds = strspn(text, DIGITS);
    bool has_mark = text[seconds] == '.' || text[seconds] == ',';

    return seconds > 0 && has_mark && strspn(text + seconds + 1, DIGITS) == TIME_DECIMALS
               ? seconds + 1 + TIME_DECIMALS
               : 0;
}

size_t capture_scan_share(const char *text, double *share)
{
    uint64_t billionths = 0;
    size_t length = scan_decimal(text, &billionths);
    char *end = NULL;

    if (length == 0)
        return 0;
    double power = text[length] == 'E' ? (double)strtol(text + length + 1, &end, 10) : 0;
    *share = fmin((double)billionths / NS_PER_SECOND * pow(10, power) / 100, 1);
    return end ? (size_t)(end - text) : length;
}

enum missing capture_value_missing(const char *value)
{
    return strcasecmp(value, "<not counted>") == 0     ? MISSING_UNSCHEDULED
           : strcasecmp(value, "<not supported>") == 0 ? MISSING_UNSUPPORTED
                                                       : MISSING_NONE;
}

bool capture_has_number(const struct reading *reading)
{
    return reading->missing || !reading->value[strspn(reading->value, DIGITS ".,' ")];
}

bool capture_is_event(const char *text)
{
    size_t length = strlen(text), digits = strspn(text, DIGITS); /* "9p:9p_client_req" */

    return length < (EVENT_MAX_LENGTH + 1) && !strpbrk(text, " \t") &&
           (isalpha((unsigned char)*text) || *text == '_' ||
            (digits && isalpha((unsigned char)text[digits]) && strchr(text, ':')));
}

bool capture_is_generic_event(const char *text)
{
    struct event_spec spec;

    event_spec_parse(text, &spec, &(struct error){0});
    return event_spec_has_core_pmu(&spec) || event_generic_name(spec.event);
}

bool capture_take_event(struct reading *reading, char *field)
{
    char *pmu = strstr(field, " [");

    if (pmu) {
        *pmu = '\0';
        pmu[2 + strcspn(pmu + 2, "]")] = '\0';
        reading->pmu = pmu + 2;
    }
    reading->event = field;
    return capture_is_event(field);
}

/* Lines that are no counts */

static bool parse_started(struct capture_line *line)
{
    static const char words[] = "# started on ";
    struct tm date = {.tm_isdst = -1};

    if (strncasecmp(line->clean, words, strlen(words)) != 0)
        return false;
    bool valid = strptime(line->clean + strlen(words), "%a %b %d %T %Y", &date) &&
                 date.tm_year + 1900 <= LAST_YEAR;
    time_t seconds = valid ? mktime(&date) : 0;
    line->time = seconds > 0 ? (uint64_t)seconds * NS_PER_SECOND : 0;
    return true;
}

static bool parse_header(struct capture_line *line)
{
    const char *found = strcasestr(line->clean, HEADER_WORDS);

    line->subject = found ? found + strlen(HEADER_WORDS) : "";
    return found;
}

static bool parse_elapsed(struct capture_line *line)
{
    size_t length = strcasestr(line->clean, " seconds time elapsed")
                        ? scan_decimal(line->clean, &line->time)
                        : 0;

    if (length > 0) {
        char *seconds = capture_line_restart(line);

        seconds[length] = '\0';
        digits_observe(&line->digits, seconds, NOTATION_PLAIN);
    }
    return length > 0;
}

/* Any line */

/* The length of the locale's mark or odd space that the text starts with, and its ASCII form. */
static size_t scan_lookalike(const char *text, char *plain)
{
    static const struct {
        const char *text;
        char plain;
    } lookalikes[] = {
        {"\u00a0", ' '},  {"\u202f", ' '},  {"\u2009", ' '}, {"\u2019", '\''},
        {"\u02bc", '\''}, {"\u066c", '\''}, {"\u066b", '.'},
    };

    for (size_t i = 0; *text & 0x80 && i < LENGTH(lookalikes); i++) {
        if (strncmp(text, lookalikes[i].text, strlen(lookalikes[i].text)) == 0) {
            *plain = lookalikes[i].plain;
            return strlen(lookalikes[i].text);
        }
    }
    *plain = *text;
    return 1;
}

/* Copies the text without colours or indentation, and with the marks in numbers as ASCII. */
static void tidy(const char *text, char *clean)
{
    char *to = clean;

    while (*text) {
        if (text[0] == '\033' && text[1] == '[') {
            text += 2 + strspn(text + 2, DIGITS ";");
            text += *text != '\0';
        } else if (*text == '\r') {
            to = clean; /* as a terminal would overwrite a progress bar */
            text++;
        } else if (*text == '\xa0' && to > clean && isdigit((unsigned char)to[-1])) {
            *to++ = ' '; /* no-break space, in an 8-bit locale */
            text++;
        } else {
            text += scan_lookalike(text, to);
            to += to > clean || !isspace((unsigned char)*to);
        }
    }
    *to = '\0';
}

char *capture_line_restart(struct capture_line *line)
{
    line->reading = (struct reading){.kind = ROW_TOTAL,
                                     .label = "",
                                     .cgroup = "",
                                     .event = "",
                                     .unit = "",
                                     .pmu = "",
                                     .value = "",
                                     .share = 1};
    return memcpy(line->scratch, line->clean, strlen(line->clean) + 1);
}

static void drop_start(struct capture_line *line, const char *rest)
{
    rest += strspn(rest, " \t");
    memmove(line->clean, rest, strlen(rest) + 1);
}

/* perf writes its next line after whatever the command left unfinished, such as a progress bar. */
static void drop_before_timestamp(struct capture_line *line)
{
    if (*line->clean == '"' && capture_scan_timestamp(line->clean + strspn(line->clean, "\" ")))
        return; /* a spreadsheet quoted it with its padding */
    for (const char *at = line->clean; *at; at++) {
        if ((at == line->clean || isspace((unsigned char)at[-1])) && capture_scan_timestamp(at)) {
            drop_start(line, at);
            return;
        }
    }
}

/* The same for -x without -I. A label shows where perf's part begins, and a count does not. */
static enum line_type find_csv_within(struct capture_line *line)
{
    const char *at = line->clean;

    for (int tries = 0; tries < MAX_STARTS_TRIED && (at = strpbrk(at + strspn(at, DIGITS), DIGITS));
         tries++) {
        const char *start = at - line->clean > 3 && strncmp(at - 3, "CPU", 3) == 0 ? at - 3
                            : strchr("SN", at[-1])                                 ? at - 1
                                                                                   : at;
        bool is_sure = start < at;

        drop_start(line, start);
        if (capture_parse_csv(line) == LINE_READING)
            return is_sure ? LINE_READING : LINE_GARBLED;
        at = strpbrk(line->clean, DIGITS);
    }
    return LINE_OTHER;
}

static enum line_type classify(struct capture_line *line)
{
    if (strchr(line->clean, '{') && capture_parse_json(line) == LINE_READING)
        return LINE_READING;
    if (parse_started(line))
        return LINE_STARTED;
    if (parse_header(line))
        return LINE_HEADER;
    if (parse_elapsed(line))
        return LINE_ELAPSED;
    drop_before_timestamp(line);

    /* "25,,branch-misses,9,100.00,2.5,of all branches" also reads as a count of branches. */
    enum line_type type = capture_parse_text(line);
    if (type != LINE_OTHER && type != LINE_COMMENT && capture_has_number(&line->reading))
        return type;
    if (capture_parse_csv(line) == LINE_READING)
        return LINE_READING;
    return type == LINE_OTHER ? find_csv_within(line) : capture_parse_text(line);
}

/* A report quoted in a mail or a log has the same margin on each line, but for digits. */
static void drop_margin(struct capture_line *line)
{
    const char *header = strcasestr(line->clean, HEADER_WORDS);
    char *margin = line->margin, *text = line->clean;

    if (header) {
        while (header > text && isblank((unsigned char)header[-1]))
            header--;
        snprintf(margin, sizeof line->margin, "%.*s", (int)(header - text), text);
        return;
    }
    for (; *margin &&
           (*margin == *text || (isdigit((unsigned char)*margin) && isdigit((unsigned char)*text)));
         margin++)
        text++;
    if (!*margin && isblank((unsigned char)*text))
        drop_start(line, text);
}

void capture_line_parse(struct capture_line *line, const char *text)
{
    line->type = LINE_OTHER;
    if (strlen(text) < LINE_MAX_LENGTH) {
        tidy(text, line->clean);
        drop_margin(line);
        line->type = classify(line);
    }
}
