/* Reads hwtop's own recordings: headers, and the frames that follow each. */
#include "recording/format.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <zlib.h>

#include "recording/scanner.h"

#define MAX_HEADER_VALUES 250000 /* bounds what jansson allocates; 8192 CPUs take a quarter */

struct recording {
    struct reader reader;
    struct plan *plan;
    char *header;  /* the plan's line; most headers only repeat it */
    uint64_t time; /* of the last frame */
    long end;      /* the first line that the first pass found damaged */
    struct error damage;
};

struct line {
    enum { LINE_OTHER, LINE_HEADER, LINE_FRAME } type;
    const char *text;
    uint64_t time; /* of a frame */
};

bool line_begins_recording(const char *line)
{
    return line[strspn(line, " \t")] == '{' && strstr(line, "\"" RECORDING_TYPE "\"");
}

static int use_header(struct recording *recording, const char *text, struct error *error)
{
    json_error_t mistake;
    json_auto_t *header = json_loads(text, 0, &mistake);
    json_int_t version = json_integer_value(json_object_get(header, "version"));
    struct plan *plan;

    if (!header)
        return failure(error, EBADMSG, "the line is damaged: %s", mistake.text);
    if (version > RECORDING_VERSION)
        return failure(error, EBADMSG,
                       "the recording has format version %lld, and this hwtop reads up to %d; "
                       "use a newer hwtop",
                       version, RECORDING_VERSION);
    if (version < 1)
        return failure(error, EBADMSG, "the header has no valid format version");
    if (decode_header(header, &plan, error) < 0)
        return -EBADMSG;
    plan_unref(recording->plan);
    recording->plan = plan;
    free(recording->header);
    recording->header = xstrdup(text);
    return 0;
}

/* Tells a line's type without parsing it, where it is as the recorder writes it. */
static bool recognize(const struct recording *recording, struct line *line)
{
    size_t start = strlen(RECORDING_FRAME_START);
    char *end = NULL;

    if (strncmp(line->text, RECORDING_FRAME_START, start) == 0) {
        line->type = LINE_FRAME;
        line->time = strtoull(line->text + start, &end, 10);
        return *end == ',' && line->time <= RECORDING_MAX_TIME;
    }
    line->type =
        recording->header && strcmp(line->text, recording->header) == 0 ? LINE_HEADER : LINE_OTHER;
    return line->type == LINE_HEADER || !line->text[strspn(line->text, " \t")];
}

static int examine(struct recording *recording, struct line *line, struct error *error)
{
    struct scanner scanner = {.at = line->text, .error = error};

    *line = (struct line){.text = line->text};
    for (size_t i = 0; scan_member(&scanner, i); i++) {
        if (scan_key_is(&scanner, "type")) {
            const char *type = scan_word(&scanner);

            line->type = strcmp(type, RECORDING_TYPE) == 0 ? LINE_HEADER
                         : strcmp(type, "frame") == 0      ? LINE_FRAME
                                                           : LINE_OTHER;
        } else if (scan_key_is(&scanner, "time")) {
            line->time = scan_unsigned(&scanner);
        } else {
            scan_skip(&scanner);
        }
    }
    scan_require(&scanner, line->time <= RECORDING_MAX_TIME, "time");
    if (line->type == LINE_HEADER && scanner.passed > MAX_HEADER_VALUES)
        scan_fail(&scanner, "the header has more than %d values", MAX_HEADER_VALUES);

    int status = scan_finish(&scanner);
    return status == 0 && line->type == LINE_HEADER ? use_header(recording, line->text, error)
                                                    : status;
}

int recording_check_header(const char *text, struct error *error)
{
    struct recording recording = {0};
    int status = examine(&recording, &(struct line){.text = text}, error);

    if (status == 0 && !recording.plan)
        status = failure(error, EBADMSG, "the line is no header");
    plan_unref(recording.plan);
    free(recording.header);
    return status;
}

static int follow_time(struct recording *recording, uint64_t time, struct error *error)
{
    if (!recording->plan)
        return failure(error, EBADMSG, "a frame comes before any header");
    if (time < recording->time)
        return failure(error, EBADMSG, "time runs backwards, as if two recordings were joined");
    recording->time = time;
    return 0;
}

/* Gives 1 and the next line, having taken in a header; or 0 at the end. */
static int next_line(struct recording *recording, struct line *line, struct error *error)
{
    struct input *input = recording->reader.input;
    int status = input_read(input, &line->text, error);

    if (input->position.line >= recording->end)
        return failure(error, EBADMSG, "%s", recording->damage.message);
    if (status <= 0)
        return status;
    status = recognize(recording, line) ? 0 : examine(recording, line, error);
    if (status == 0 && line->type == LINE_FRAME)
        status = follow_time(recording, line->time, error);
    return status < 0 ? input_blame(input, input->position.line, error) : 1;
}

static int read_frame(struct reader *reader, struct frame **frame, struct error *error)
{
    struct recording *recording = (struct recording *)reader;
    struct line line;
    int status;

    do
        status = next_line(recording, &line, error);
    while (status > 0 && (line.type != LINE_FRAME || line.time < reader->wanted));
    if (status <= 0)
        return status;
    status = decode_frame(line.text, recording->plan, frame, error);
    return status < 0 ? input_blame(reader->input, reader->input->position.line, error) : 1;
}

static bool checksum_fails(const char *text, size_t length)
{
    const char *comma = memrchr(text, ',', length);
    size_t key = strlen(RECORDING_CHECKSUM);

    return comma && strncmp(comma, RECORDING_CHECKSUM, key) == 0 &&
           strtoul(comma + key, NULL, 10) !=
               crc32_z(0, (const Bytef *)text, (size_t)(comma - text));
}

/*
 * gzip checks a member only at its end, and damage may inflate to lines that look sound. So in a
 * member that does not end well, the replay stops at the first line that fails its own checksum.
 * Elsewhere such a line was edited on purpose.
 */
struct suspect {
    struct position position; /* line 0 if the member has none */
    struct timeline timeline_before;
};

static void stop_at_damage(struct recording *recording, const struct suspect *suspect,
                           const struct error *error)
{
    struct reader *reader = &recording->reader;

    recording->end = reader->input->position.line;
    recording->damage = *error;
    if (suspect->position.line && suspect->position.offset == reader->input->position.offset) {
        recording->end = suspect->position.line;
        reader->timeline = suspect->timeline_before;
        error_set(&recording->damage, "the line fails its checksum");
        input_blame(reader->input, recording->end, &recording->damage);
    }
}

static int build_index(struct reader *reader, struct error *error)
{
    struct recording *recording = (struct recording *)reader;
    const struct input *input = reader->input;
    struct suspect suspect = {0};
    struct position header = {0};
    struct line line;
    int status;

    while ((status = next_line(recording, &line, error)) > 0) {
        if ((!suspect.position.line || suspect.position.offset != input->position.offset) &&
            checksum_fails(line.text, input->length))
            suspect = (struct suspect){input->position, reader->timeline};
        if (line.type == LINE_HEADER)
            header = input->position;
        if (line.type == LINE_FRAME)
            reader_add_to_index(reader, line.time, &header);
    }
    if (status < 0)
        stop_at_damage(recording, &suspect, error);
    if (reader->timeline.frames > 0)
        return 0;
    if (status < 0)
        return failure(error, -status, "%s", recording->damage.message);
    return failure(error, EBADMSG, "%s holds no frames", input->name);
}

static void resume(struct reader *reader, __attribute__((unused)) size_t seek_point)
{
    ((struct recording *)reader)->time = 0;
}

static void close_recording(struct reader *reader)
{
    struct recording *recording = (struct recording *)reader;

    plan_unref(recording->plan);
    free(recording->header);
    free(recording);
}

struct reader *recording_reader_new(void)
{
    static const struct reader_ops ops = {build_index, read_frame, resume, close_recording};
    struct recording *recording = xcalloc(1, sizeof *recording);

    recording->reader.ops = &ops;
    recording->end = LONG_MAX;
    return &recording->reader;
}
