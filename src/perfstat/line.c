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
#include "perfstat/margin.h"

#define HEADER_WORDS "Performance counter stats for "
#define COMMENT_COLUMN 16 /* A "#" further in than this starts perf's comment. */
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

int capture_label_number(const struct capture_reading *reading)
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

bool capture_names_core_pmu(const struct capture_reading *reading)
{
    struct event_spec spec;

    event_spec_parse(reading->event, &spec, &(struct error){0});
    return *reading->pmu || event_spec_has_core_pmu(&spec);
}

/* A share far above 100 has lost its decimal mark. That does no harm, except on a core's PMU. */
bool capture_take_share(struct capture_reading *reading, const char *field)
{
    bool is_share = *field && capture_scan_share(field, &reading->share) == strlen(field) &&
                    (strtol(field, NULL, 10) <= 100 || !capture_names_core_pmu(reading));

    reading->bad_share = is_share ? NULL : field;
    return is_share;
}

enum missing capture_value_missing(const char *value)
{
    return strcasecmp(value, "<not counted>") == 0     ? MISSING_UNSCHEDULED
           : strcasecmp(value, "<not supported>") == 0 ? MISSING_UNSUPPORTED
                                                       : MISSING_NONE;
}

bool capture_has_number(const struct capture_reading *reading)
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

bool capture_is_imc_event(const char *text)
{
    return fnmatch("unc_m_*", text, FNM_CASEFOLD) == 0;
}

bool capture_take_event(struct capture_reading *reading, char *field)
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

bool line_has_reading(const struct capture_line *line)
{
    return line->type == LINE_READING || line->type == LINE_LIKELY_READING ||
           line->type == LINE_POSSIBLE_READING;
}

uint64_t reading_hash(const struct capture_reading *reading)
{
    const char *const parts[] = {reading->event, reading->pmu, reading->label, reading->cgroup};
    uint64_t hash = 0;

    for (size_t i = 0; i < LENGTH(parts); i++)
        hash = hash * UINT64_C(0x9e3779b97f4a7c15) + hash_text(parts[i]);
    return hash;
}

/* In every layout, the number is the last one before the words. */
static double parse_utilized(const char *text)
{
    const char *at = strstr(text, "CPUs utilized");
    uint64_t billionths = 0;

    if (!at)
        return 0;
    while (at > text && !isdigit((unsigned char)at[-1]))
        at--;
    for (int marks = 0; at > text; at--)
        if (!isdigit((unsigned char)at[-1]) && (!strchr(".,", at[-1]) || ++marks > 1))
            break;
    scan_decimal(at, &billionths);
    return (double)billionths / NS_PER_SECOND;
}

/* Lines that are no counts */

static bool parse_started(struct capture_line *line)
{
    static const char words[] = "# started on ";
    struct tm date = {.tm_isdst = -1};
    const char *found = strcasestr(line->clean, words);

    if (!found)
        return false;
    bool valid = strptime(found + strlen(words), "%a %b %d %T %Y", &date) &&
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
        if (text_starts_with(text, lookalikes[i].text)) {
            *plain = lookalikes[i].plain;
            return strlen(lookalikes[i].text);
        }
    }
    *plain = *text;
    return 1;
}

/* U+FF10 to U+FF19 */
static bool is_wide_digit(const char *text)
{
    return text[0] == '\xef' && text[1] == '\xbc' && (unsigned char)text[2] >= 0x90 &&
           (unsigned char)text[2] <= 0x99;
}

/* Copies the text without colours or indentation, and with its numbers in ASCII. */
static void tidy(const char *text, char *clean, bool *has_wide_digits)
{
    char *to = clean;

    *has_wide_digits = false;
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
        } else if (is_wide_digit(text)) {
            *to++ = DIGITS[text[2] & 0xf];
            *has_wide_digits = true;
            text += 3;
        } else {
            text += scan_lookalike(text, to);
            to += to > clean || !isspace((unsigned char)*to);
        }
    }
    *to = '\0';
}

char *capture_line_restart(struct capture_line *line)
{
    line->reading = (struct capture_reading){.kind = ROW_TOTAL,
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
        const char *start = at - line->clean > 3 && text_starts_with(at - 3, "CPU") ? at - 3
                            : strchr("SN", at[-1])                                  ? at - 1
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

/* A report that is quoted in a mail or a log has its header's margin on each line. */
static void learn_margin(struct capture_line *line, const char *text)
{
    const char *end = strcasestr(text, HEADER_WORDS);

    while (end > text && isblank((unsigned char)end[-1]))
        end--;
    snprintf(line->margin, sizeof line->margin, "%.*s", (int)(end - text), text);
}

static enum line_type classify_past(struct capture_line *line, const char *text, size_t margin)
{
    const char *rest = text + margin + strspn(text + margin, " \t");

    memcpy(line->clean, rest, strlen(rest) + 1);
    if (margin > 0)
        margin_drop_right(line->clean);
    return classify(line);
}

static bool is_perfs(enum line_type type)
{
    return type != LINE_OTHER && type != LINE_GARBLED;
}

/* A row of perf's comments starts with "#" too, and with -x, one starts with separators. */
static bool may_start_with_marks(const struct capture_line *line, const char *text, size_t indent)
{
    if (*text == '#' && (line->comment_may_follow || indent > COMMENT_COLUMN))
        return false;
    return !*line->separator || !text_starts_with(text, line->separator);
}

/* Sets the line's type, and returns the length of the margin that it was found behind. */
static size_t classify_behind_margin(struct capture_line *line, const char *text, size_t indent)
{
    size_t known = margin_like(line->margin, text);
    size_t marks = may_start_with_marks(line, text, indent) ? margin_of_marks(text) : 0;

    if (known && is_perfs(line->type = classify_past(line, text, known)))
        return known;
    if (marks && is_perfs(line->type = classify_past(line, text, marks)))
        return marks;

    /* "old.txt:" may also be a thread's name, so it is a margin only if nothing else will do. */
    line->type = classify_past(line, text, 0);
    bool will_do =
        line_has_reading(line) ? capture_has_number(&line->reading) : is_perfs(line->type);
    size_t words = will_do ? 0 : margin_of_words(text);
    if (!words)
        return 0;
    line->type = classify_past(line, text, words);
    if (is_perfs(line->type) && (line->type != LINE_LIKELY_READING || line->reading.is_aligned) &&
        line->type != LINE_POSSIBLE_READING)
        return words;
    line->type = classify_past(line, text, 0);
    return 0;
}

void capture_line_parse(struct capture_line *line, const char *text)
{
    char tidied[LINE_MAX_LENGTH];

    line->type = LINE_OTHER;
    line->has_top_down = false;
    *line->clean = '\0';
    if (strlen(text) >= LINE_MAX_LENGTH)
        return;
    tidy(text, tidied, &line->has_wide_digits);
    if (strcasestr(tidied, HEADER_WORDS))
        learn_margin(line, tidied);

    size_t margin = classify_behind_margin(line, tidied, strspn(text, " \t"));
    bool has_hash = memchr(tidied, '#', margin);
    if (line->type == LINE_OTHER) /* The search for a reading within it may have cut it. */
        memcpy(line->clean, tidied, strlen(tidied) + 1);
    line->reading.margin = margin_hash(tidied, margin);
    line->reading.utilized = parse_utilized(tidied);
    line->has_top_down =
        strchr(tidied, '%') && (strstr(tidied, " tma_") || strstr(tidied, "Topdown"));
    if (line->type == LINE_OTHER && line->has_top_down) { /* "TopdownL1  #  60.0 %  tma_..." */
        line->type = LINE_COMMENT;
        line->reading.share = 1;
    }
    if (line->type != LINE_COMMENT)
        line->comment_may_follow = line_has_reading(line) && !has_hash;
}
