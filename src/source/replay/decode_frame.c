/* The mirror of export/recording_frame.c. */
#include "source/replay/decode.h"

#include <errno.h>
#include <float.h>
#include <limits.h>

#include "export/recording.h"

#define MAX_ROW_CPUS (INT_MAX / (4 * RECORDING_MAX_ROWS)) /* so that no sum of rows overflows */

static void decode_counts(struct decoder *decoder, json_t *list, struct row *row, size_t counters)
{
    decoder_require(decoder, json_array_size(list) == counters, "counts");
    for (size_t i = 0; i < counters; i++) {
        json_t *count = json_array_get(list, i);

        row->counts[i].value = json_number_value(count);
        row->counts[i].missing = decode_missing(count);
        decoder_require(decoder, json_is_number(count) || row->counts[i].missing, "counts");
    }
}

static float decode_seconds(struct decoder *decoder, json_t *time, float fallback)
{
    double seconds = json_number_value(time);
    bool valid = json_is_number(time) && seconds >= 0 && seconds <= FLT_MAX;

    decoder_require(decoder, !time || valid, "times");
    return valid ? (float)seconds : fallback;
}

static void decode_times(struct decoder *decoder, json_t *runs, struct row *row, size_t counters)
{
    size_t i, next = 0;
    json_t *run;

    json_array_foreach (runs, i, run) {
        json_int_t length = json_integer_value(json_array_get(run, 0));
        float enabled = decode_seconds(decoder, json_array_get(run, 1), 0);
        float running = decode_seconds(decoder, json_array_get(run, 2), enabled);
        float blind = decode_seconds(decoder, json_array_get(run, 3), 0);

        for (; length > 0 && next < counters; length--, next++) {
            row->counts[next].enabled = enabled;
            row->counts[next].running = running;
            row->counts[next].blind = blind;
        }
        decoder_require(decoder, length == 0, "times");
    }
    decoder_require(decoder, next == counters, "times");
}

static void decode_row(struct decoder *decoder, json_t *object, struct frame *frame,
                       enum row_kind kind)
{
    const struct plan *plan = frame->plan;
    const char *id = json_string_value(json_object_get(object, "id"));

    decoder_require(decoder, id != NULL, "id");
    if (!id)
        return;
    struct row *row = frame_row(frame, kind, id, decode_unsigned(decoder, object, "birth"));
    row->name = json_object_get(object, "name") ? decode_text(decoder, object, "name") : row->id;
    row->command = decode_text(decoder, object, "command");
    row->user = decode_text(decoder, object, "user");
    row->cgroup = decode_text(decoder, object, "cgroup");
    row->pid = decode_int(decoder, object, "pid", 0, INT_MAX);
    row->core_type =
        decode_int(decoder, object, "core_type", ANY_CORE_TYPE, plan->machine->core_type_count - 1);
    row->cpus = decode_int(decoder, object, "cpus", 0, MAX_ROW_CPUS);
    row->kernel_thread = decode_flag(decoder, object, "kernel_thread");
    row->exited = decode_flag(decoder, object, "exited");
    row->estimated = decode_flag(decoder, object, "estimated");
    decode_counts(decoder, json_object_get(object, "counts"), row, plan->counters.count);
    decode_times(decoder, json_object_get(object, "times"), row, plan->counters.count);
}

static void decode_rows(struct decoder *decoder, json_t *rows, struct frame *frame)
{
    decoder_require(decoder, json_is_object(rows), "rows");
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        json_t *list = decode_array(decoder, rows, row_kind_name(kind), RECORDING_MAX_ROWS);

        for (size_t i = 0; i < json_array_size(list) && !decoder->failed; i++)
            decode_row(decoder, json_array_get(list, i), frame, kind);
    }
}

int decode_frame(json_t *line, struct plan *plan, struct frame **frame, struct error *error)
{
    enum row_kind whole = decode_row_kind(json_string_value(json_object_get(line, "whole")));
    struct frame *decoded = frame_new(plan, whole);
    struct decoder decoder = {.arena = &decoded->arena, .error = error};
    json_t *note;
    size_t i;

    decoder_require(&decoder, whole <= ROW_TOTAL, "whole");
    decoded->time = decode_unsigned(&decoder, line, "time");
    decoded->interval = decode_unsigned(&decoder, line, "interval");
    decoded->timestamp = decode_unsigned(&decoder, line, "timestamp");
    decoded->own_cpu = decode_real(&decoder, line, "own_cpu", -1);
    decoded->target = decode_text(&decoder, line, "target");
    json_array_foreach (json_object_get(line, "notes"), i, note)
        if (json_is_string(note))
            frame_note(decoded, "%s", json_string_value(note));
    decode_rows(&decoder, json_object_get(line, "rows"), decoded);
    if (decoder.failed) {
        frame_unref(decoded);
        return -EBADMSG;
    }
    *frame = decoded;
    return 0;
}
