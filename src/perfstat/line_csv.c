/*
 * perf's -x layout, with any separator:
 *
 *   [TIME] [LABEL [CPUS]] VALUE UNIT EVENT [CGROUP] [VARIANCE%] RUNTIME SHARE [METRIC UNIT]
 *
 * perf quotes nothing, so a decimal comma or an event's terms may be cut into several fields.
 */
#include "perfstat/line.h"

#include <ctype.h>
#include <string.h>

#include "hwtop/text.h"

#define MAX_FIELDS 32
#define SEPARATOR_REACH 48  /* the first separator is this near the start of the line */
#define FEWEST_SEPARATORS 4 /* in a line, since perf prints run times */

struct fields {
    const char *separator;
    char *at[MAX_FIELDS];
    size_t count, next;
};

/* Where the field ends. A spreadsheet adds quotes, and "<not counted>" holds a space. */
static char *field_end(char *field, const char *separator)
{
    char *closer = *field == '"'   ? strchr(field + 1, '"')
                   : *field == '<' ? strchr(field, '>')
                                   : NULL;

    return strstr(closer ? closer : field, separator);
}

static void split(struct fields *fields, char *text)
{
    while (text && fields->count < MAX_FIELDS) {
        char *end = field_end(text, fields->separator);

        fields->at[fields->count++] = text;
        if (end)
            *end = '\0';
        text = end ? end + strlen(fields->separator) : NULL;
    }
}

/* Past the end of the line, every field is empty. */
static char *field_at(const struct fields *fields, size_t ahead)
{
    static char none[] = "";

    return fields->next + ahead < fields->count ? fields->at[fields->next + ahead] : none;
}

static const char *peek(const struct fields *fields, size_t ahead)
{
    const char *field = field_at(fields, ahead);

    return field + strspn(field, " \"");
}

/* Makes the next two fields one again. */
static void join(struct fields *fields)
{
    char *first = field_at(fields, 0);

    first[strlen(first)] = *fields->separator;
    fields->at[++fields->next] = first;
}

static char *take(struct fields *fields)
{
    char *field = text_trim(field_at(fields, 0));
    size_t length = strlen(field);

    fields->next += fields->next < fields->count;
    if (length < 2 || field[0] != '"' || field[length - 1] != '"')
        return field;
    field[length - 1] = '\0';
    return text_trim(field + 1);
}

static bool is_integer(const char *field)
{
    size_t digits = strspn(field, DIGITS);

    return digits > 0 && !field[digits + strspn(field + digits, " \"")];
}

/* In any form that a spreadsheet may have given it. */
static bool is_number(const char *field)
{
    return isdigit((unsigned char)*field) && !field[strspn(field, DIGITS ".,'Ee+ \"")];
}

static bool starts_value(const char *field)
{
    return isdigit((unsigned char)field[*field == '-']) || *field == '<';
}

static char *take_number(struct fields *fields)
{
    if (strcmp(fields->separator, ",") == 0 && is_integer(peek(fields, 0)) &&
        is_integer(peek(fields, 1)) && !strchr(field_at(fields, 0), '"'))
        join(fields);
    return take(fields);
}

static bool take_label(struct fields *fields, struct capture_reading *reading)
{
    long cpus;

    while (fields->next + 1 < fields->count &&
           (!starts_value(peek(fields, 1)) || !strpbrk(peek(fields, 0), DIGITS)))
        join(fields); /* a thread's name that holds the separator */
    reading->label = take(fields);
    reading->kind = capture_label_kind(reading->label);
    if (reading->kind != ROW_CPU && row_kind_is_topology(reading->kind) &&
        starts_value(peek(fields, 1)) && text_to_long(take(fields), 0, INTSET_MAX, &cpus))
        reading->cpus = (int)cpus;
    return reading->kind != ROW_TOTAL;
}

static bool event_goes_on(const struct fields *fields)
{
    const char *event = peek(fields, 0), *next = peek(fields, 1), *slash = strchr(event, '/');

    if (!fields->separator[1] && strchr(":-_/=", *fields->separator)) /* names hold these too */
        return fields->next + 1 < fields->count && !is_integer(next) && !strchr(next, '%');
    return *next && (*next == '[' || (slash && slash == strrchr(event, '/')));
}

static bool take_event(struct fields *fields, struct capture_reading *reading)
{
    while (event_goes_on(fields))
        join(fields);
    return capture_take_event(reading, take(fields));
}

/*
 * A number before the variance is a cgroup, or its own whole part. A line may be cut after the run
 * time, unless it is a core type's, whose count means nothing without its share.
 */
static bool is_at_runtime(const struct fields *fields, const struct capture_reading *reading)
{
    const char *next = peek(fields, 1);

    if (!is_number(peek(fields, 0)))
        return false;
    if (strchr(next, '%'))
        return fields->next + 2 < fields->count && !is_number(peek(fields, 2));
    return starts_value(next) || fields->next + 2 < fields->count ||
           capture_names_core_pmu(reading);
}

/* Whether the line goes on to the run time and the share, as it has since Linux 4.1. */
static bool take_share(struct fields *fields, struct capture_reading *reading)
{
    for (bool first = true; fields->next < fields->count; first = false) {
        bool at_runtime = is_at_runtime(fields, reading);
        const char *field = take(fields);

        if (at_runtime) {
            const char *share = take_number(fields);

            /* A run time that cannot be read stays 0, and the share serves alone. */
            digits_parse(&(struct digits){0}, field, NOTATION_WHOLE, &reading->runtime,
                         &(struct error){0});
            return capture_take_share(reading, share);
        }
        if (first && !is_number(field) && !strchr(field, '%'))
            reading->cgroup = field;
    }
    return false;
}

static bool parse_rest(struct fields *fields, struct capture_reading *reading)
{
    if (!starts_value(peek(fields, 0)) || capture_scan_timestamp(peek(fields, 0)))
        return false;
    reading->value = take_number(fields);
    reading->missing = capture_value_missing(reading->value);
    if (starts_value(peek(fields, 0)))
        return false;
    if (!capture_is_generic_event(peek(fields, 0))) /* the oldest layout has no unit */
        reading->unit = take(fields);
    /* perf groups no digits here, but a spreadsheet does. */
    reading->notation = *reading->unit ? NOTATION_GROUPED : NOTATION_WHOLE;
    if (!take_event(fields, reading))
        return false;

    bool has_share = take_share(fields, reading),
         is_generic = capture_is_generic_event(reading->event);
    return (capture_has_number(reading) + has_share + is_generic) >= 2;
}

static bool parse_with(struct capture_line *line, const char *separator)
{
    static const struct {
        bool timed, labelled;
    } shapes[] = {{false, false}, {true, false}, {true, true}, {false, true}};

    for (size_t i = 0; i < LENGTH(shapes); i++) {
        struct fields fields = {.separator = separator};
        struct capture_reading *reading = &line->reading;

        split(&fields, capture_line_restart(line));
        reading->timed = shapes[i].timed;
        if (reading->timed && !capture_parse_seconds(take(&fields), &reading->time))
            continue;
        if ((!shapes[i].labelled || take_label(&fields, reading)) && parse_rest(&fields, reading))
            return true;
    }
    return false;
}

/* Before perf printed run times, a line had one separator: take it if it is a single mark. */
static bool may_separate(const char *text, const char *separator)
{
    size_t length = strlen(separator),
           needed = length > 1 || isalpha((unsigned char)*separator) ? FEWEST_SEPARATORS : 1;

    while (needed > 0 && (text = strstr(text, separator))) {
        text += length;
        needed--;
    }
    return needed == 0;
}

/* Tries what stands near the start of the line, shortest first. Letters must follow a number. */
static bool find_separator(struct capture_line *line)
{
    const char *text = line->clean;
    char separator[sizeof line->separator];

    for (const char *at = text + (*text != '\0'); *at && at < text + SEPARATOR_REACH; at++) {
        if (isalpha((unsigned char)*at) && !strchr(DIGITS ">", at[-1]))
            continue;
        for (size_t length = 1;
             length <= SEPARATOR_MAX_LENGTH && length <= strcspn(at, DIGITS "\""); length++) {
            *(char *)mempcpy(separator, at, length) = '\0';
            if (!may_separate(text, separator))
                break;
            if (strstr(text, separator) == at && parse_with(line, separator)) {
                memcpy(line->separator, separator, length + 1);
                return true;
            }
        }
    }
    return false;
}

enum line_type capture_parse_csv(struct capture_line *line)
{
    bool parsed = (*line->separator && parse_with(line, line->separator)) || find_separator(line);

    return parsed ? LINE_READING : LINE_OTHER;
}

/* Whether an event, a run time and a share follow each other, past a value and a unit. */
static bool has_tail_of_count(struct capture_line *line, const char *separator)
{
    struct fields fields = {.separator = separator};
    double share;

    split(&fields, capture_line_restart(line));
    for (fields.next = 2; fields.next + 2 < fields.count; fields.next++)
        if (capture_is_event(peek(&fields, 0)) && is_integer(peek(&fields, 1)) &&
            capture_scan_share(peek(&fields, 2), &share))
            return true;
    return false;
}

bool capture_csv_lacks_number(struct capture_line *line)
{
    static const char *const usual[] = {",", ";", "\t", "|"};
    bool found = *line->separator && has_tail_of_count(line, line->separator);

    for (size_t i = 0; !found && !*line->separator && i < LENGTH(usual); i++)
        found = has_tail_of_count(line, usual[i]);
    return found;
}
