/*
 * perf's -j layout, one flat object on each line. It is scanned rather than given to jansson,
 * because perf often writes what is not JSON: decimal commas, bare "nan", objects left open.
 */
#include "perfstat/line.h"

#include <ctype.h>
#include <string.h>

#include "hwtop/text.h"

/* Where the value of this key starts in the line, or NULL. */
static const char *find(const struct capture_line *line, const char *key)
{
    size_t length = strlen(key);

    for (const char *at = line->clean; (at = strstr(at + 1, key));) {
        if (at[-1] != '"' || at[length] != '"')
            continue;
        const char *colon = at + length + 1 + strspn(at + length + 1, " ");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " ");
    }
    return NULL;
}

static size_t string_length(const char *text)
{
    size_t length = 0;

    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length;
}

static size_t number_length(const char *text)
{
    size_t length = strcspn(text, ",} ");

    if (text[length] == ',' && isdigit((unsigned char)text[length + 1]))
        length += 1 + strcspn(text + length + 1, ",} ");
    return length;
}

/* The value of this key, cut out of the scratch copy; "" if there is none. */
static char *take(struct capture_line *line, const char *key)
{
    const char *found = find(line, key);
    char *value = line->scratch + (found ? (size_t)(found - line->clean) : strlen(line->clean));
    bool is_string = *value == '"';

    value += is_string;
    value[is_string ? string_length(value) : number_length(value)] = '\0';
    return value;
}

static void take_label(struct capture_line *line)
{
    static const struct {
        const char *key;
        enum row_kind kind;
    } labels[] = {
        {"cpu", ROW_CPU}, {"core", ROW_CORE}, {"cluster", ROW_L3},    {"cache", ROW_L3},
        {"die", ROW_L3},  {"node", ROW_NODE}, {"socket", ROW_SOCKET}, {"thread", ROW_THREAD},
    };
    struct capture_reading *reading = &line->reading;
    long cpus;

    for (size_t i = 0; i < LENGTH(labels) && !*reading->label; i++) {
        reading->label = take(line, labels[i].key);
        reading->kind = *reading->label ? labels[i].kind : ROW_TOTAL;
    }
    if (text_to_long(take(line, "aggregate-number"), 0, INTSET_MAX, &cpus) ||
        text_to_long(take(line, "counters"), 0, INTSET_MAX, &cpus))
        reading->cpus = (int)cpus;
}

enum line_type capture_parse_json(struct capture_line *line)
{
    struct capture_reading *reading = &line->reading;

    capture_line_restart(line);
    bool has_event = capture_take_event(reading, take(line, "event"));
    reading->value = take(line, "counter-value");
    reading->missing = capture_value_missing(reading->value);
    reading->unit = take(line, "unit");
    reading->cgroup = take(line, "cgroup");
    reading->timed = capture_parse_seconds(take(line, "interval"), &reading->time);
    const char *share = take(line, "pcnt-running");
    if (*share)
        capture_take_share(reading, share);
    reading->runtime = (double)strtoull(take(line, "event-runtime"), NULL, 10);
    take_label(line);
    return has_event && *reading->value ? LINE_READING : LINE_OTHER;
}
