/*
 * pprof's format: one gzipped protocol buffer, with a value for every event in each sample. It
 * carries names and lines, so a viewer needs no binaries. Field numbers are from profile.proto.
 */
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "export/report.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE = 2 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4 };
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

#define GZIP_WINDOW (MAX_WBITS + 16)
#define LARGEST_VALUE 9e18

typedef ARRAY(uint8_t) message;

struct pprof {
    message profile;
    struct map strings, mappings, locations; /* from a hash to a number in the arena */
    struct arena arena;
};

static void put_varint(message *into, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *array_push(into) = (uint8_t)(number | 0x80);
    *array_push(into) = (uint8_t)number;
}

static void put_number(message *into, unsigned field, uint64_t number)
{
    put_varint(into, field << 3 | WIRE_NUMBER);
    put_varint(into, number);
}

static void put_bytes(message *into, unsigned field, const void *bytes, size_t size)
{
    put_varint(into, field << 3 | WIRE_BYTES);
    put_varint(into, size);
    for (size_t i = 0; i < size; i++)
        *array_push(into) = ((const uint8_t *)bytes)[i];
}

/* Frees the part. */
static void put_message(message *into, unsigned field, message *part)
{
    put_bytes(into, field, part->at, part->count);
    array_free(part);
}

/* Numbers the keys of a map from 1, in the order of their first use. True for a new one. */
static bool number_of(struct pprof *pprof, struct map *map, uint64_t key, uint64_t *number)
{
    const uint64_t *known = map_get(map, key);

    *number = known ? *known : map->count + 1;
    if (!known)
        map_put(map, key, arena_copy(&pprof->arena, number, 1, sizeof *number));
    return !known;
}

static uint64_t string_index(struct pprof *pprof, const char *text)
{
    uint64_t number;

    if (number_of(pprof, &pprof->strings, hash_text(text), &number))
        put_bytes(&pprof->profile, PROFILE_STRING, text, strlen(text));
    return number - 1;
}

static uint64_t mapping_id(struct pprof *pprof, const char *object)
{
    message mapping = {0};
    uint64_t id;

    if (number_of(pprof, &pprof->mappings, hash_text(object), &id)) {
        put_number(&mapping, MAPPING_ID, id);
        put_number(&mapping, MAPPING_FILE, string_index(pprof, object));
        put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
        put_message(&pprof->profile, PROFILE_MAPPING, &mapping);
    }
    return id;
}

/* Each location has a function of its own, with the same id; a viewer merges them by name. */
static uint64_t location_id(struct pprof *pprof, const char *name, const struct row *leaf)
{
    uint64_t key = hash_text(name) + (leaf ? 31 * (hash_text(leaf->id) + leaf->birth) : 0), id;
    message function = {0}, location = {0}, line = {0};

    if (!number_of(pprof, &pprof->locations, key, &id))
        return id;
    put_number(&function, FUNCTION_ID, id);
    put_number(&function, FUNCTION_NAME, string_index(pprof, name));
    put_number(&function, FUNCTION_FILE, string_index(pprof, leaf ? leaf->file : ""));
    put_message(&pprof->profile, PROFILE_FUNCTION, &function);
    put_number(&line, LINE_FUNCTION, id);
    put_number(&line, LINE_NUMBER, leaf ? (uint64_t)leaf->line : 0);
    put_number(&location, LOCATION_ID, id);
    put_number(&location, LOCATION_MAPPING, leaf ? mapping_id(pprof, leaf->object) : 0);
    put_message(&location, LOCATION_LINE, &line);
    put_message(&pprof->profile, PROFILE_LOCATION, &location);
    return id;
}

/* The leaf comes first. */
static void put_locations(struct pprof *pprof, message *sample, const struct row *row)
{
    char *names = xstrdup(row->name);
    const struct row *leaf = row;

    for (char *last; row->kind == ROW_STACK && (last = strrchr(names, ';')); leaf = NULL) {
        put_number(sample, SAMPLE_LOCATION, location_id(pprof, last + 1, leaf));
        *last = '\0';
    }
    put_number(sample, SAMPLE_LOCATION, location_id(pprof, names, leaf));
    free(names);
}

static void put_sample(struct pprof *pprof, const struct frame *frame, const struct row *row)
{
    message sample = {0};

    put_locations(pprof, &sample, row);
    array_each (event, &frame->plan->columns) {
        if (!profile_has_event(frame, event))
            continue;
        struct value value = value_of(frame, row, event);
        double count = value.missing ? 0 : fmin(fmax(value.number, 0), LARGEST_VALUE);

        put_number(&sample, SAMPLE_VALUE, (uint64_t)llround(count));
    }
    put_message(&pprof->profile, PROFILE_SAMPLE, &sample);
}

static void put_sample_type(struct pprof *pprof, const struct column *event)
{
    const char *name = event->metric.name;
    bool is_time = strstr(name, "cpu-clock") || strstr(name, "task-clock") || strstr(name, "-time");
    message type = {0};

    put_number(&type, TYPE_NAME, string_index(pprof, name));
    put_number(&type, TYPE_UNIT, string_index(pprof, is_time ? "nanoseconds" : "count"));
    put_message(&pprof->profile, PROFILE_SAMPLE_TYPE, &type);
}

static void write_gzipped(const message *profile, FILE *file)
{
    z_stream stream = {.next_in = profile->at, .avail_in = (uInt)profile->count};
    uint8_t chunk[BUFSIZ];
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                              MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);

    while (status == Z_OK) {
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        status = deflate(&stream, Z_FINISH);
        fwrite(chunk, 1, sizeof chunk - stream.avail_out, file);
    }
    deflateEnd(&stream);
}

/* A viewer takes the first mapping for the program. */
static void put_program(struct pprof *pprof, const struct report *report)
{
    array_each (row, &report->rows) {
        if (*(*row)->object == '/' && !strstr(basename((*row)->object), ".so")) {
            mapping_id(pprof, (*row)->object);
            return;
        }
    }
}

static void pprof_write(UNUSED void **state, const struct report *report, FILE *file)
{
    const struct frame *frame = report->frame;
    struct pprof pprof = {0};

    string_index(&pprof, ""); /* the format wants it first */
    array_each (column, &frame->plan->columns)
        if (profile_has_event(frame, column))
            put_sample_type(&pprof, column);
    if (report->lead) {
        put_program(&pprof, report);
        array_each (row, report_finest_rows(report))
            put_sample(&pprof, frame, *row);
        put_number(&pprof.profile, PROFILE_DEFAULT_SAMPLE_TYPE,
                   string_index(&pprof, report->lead->metric.name));
    }
    if (frame->timestamp > frame->interval)
        put_number(&pprof.profile, PROFILE_TIME, frame->timestamp - frame->interval);
    put_number(&pprof.profile, PROFILE_DURATION, frame_length(frame, ROW_PROFILE));
    write_gzipped(&pprof.profile, file);
    array_free(&pprof.profile);
    map_free(&pprof.strings);
    map_free(&pprof.mappings);
    map_free(&pprof.locations);
    arena_free(&pprof.arena);
}

const struct format_ops pprof_format = {
    .name = "pprof", .hides_notes = true, .is_binary = true, .write = pprof_write};
