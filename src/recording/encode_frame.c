/*
 * A frame of a recording. Numbers are printed here rather than by jansson, which has one precision
 * for a whole line and would allocate for each of some ten thousand counts.
 */
#include "recording/format.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/print.h"
#include "recording/fields.h"

/* JSON has no NaN, and a reader takes no negative time. */
static bool is_time(float seconds)
{
    return seconds >= 0 && seconds <= RECORDING_MAX_SECONDS;
}

static bool has_times(const struct count *count)
{
    return is_time(count->enabled) && is_time(count->running) && is_time(count->blind);
}

static void print_count(FILE *out, const struct count *count)
{
    if (count->missing || !isfinite(count->value) || !has_times(count))
        print_json_string(out, missing_name(count->missing ? count->missing : MISSING_IMPLAUSIBLE));
    else
        print_real(out, count->value, DBL_DECIMAL_DIG);
}

static bool same_times(const struct count *a, const struct count *b)
{
    return a->enabled == b->enabled && a->running == b->running && a->blind == b->blind;
}

static void print_seconds(FILE *out, float seconds)
{
    fputc(',', out);
    print_real(out, is_time(seconds) ? seconds : 0, FLT_DECIMAL_DIG);
}

/* The counters of a group share their times, so these are written once for each run of them. */
static void print_times(FILE *out, const struct count *counts, size_t total)
{
    for (size_t first = 0, end; first < total; first = end) {
        const struct count *count = &counts[first];

        for (end = first + 1; end < total && same_times(count, &counts[end]);)
            end++;
        fputs(first ? ",[" : "[", out);
        print_integer(out, (int64_t)(end - first));
        print_seconds(out, count->enabled);
        if (count->running != count->enabled || count->blind != 0)
            print_seconds(out, count->running);
        if (count->blind != 0)
            print_seconds(out, count->blind);
        fputc(']', out);
    }
}

static bool is_sampled(const struct count *counts, size_t total)
{
    while (total && counts[total - 1].period <= 0)
        total--;
    return total > 0;
}

static void print_samples(FILE *out, const struct count *counts, size_t total)
{
    for (size_t i = 0; i < total; i++)
        fprintf(out, "%s%" PRIu32 ",%.9g", i ? "," : "],\"samples\":[", counts[i].samples,
                counts[i].period);
}

static void print_row(FILE *out, const struct row *row, size_t counters)
{
    fputs("{\"id\":", out);
    print_json_string(out, row->id);
    if (strcmp(row->name, row->id) != 0) {
        fputs(",\"name\":", out);
        print_json_string(out, row->name);
    }
    fields_print(row_fields, row, out);
    fputs(",\"counts\":[", out);
    for (size_t i = 0; i < counters; i++) {
        fputs(i ? "," : "", out);
        print_count(out, &row->counts[i]);
    }
    fputs("],\"times\":[", out);
    print_times(out, row->counts, counters);
    if (is_sampled(row->counts, counters))
        print_samples(out, row->counts, counters);
    fputs("]}", out);
}

static void print_rows(FILE *out, const struct frame *frame)
{
    const char *separator = "";

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        const row_list *rows = &frame->rows[kind];

        if (rows->count == 0 || frame->derived & 1U << kind)
            continue;
        fprintf(out, "%s\"%s\":[", separator, row_kind_name(kind));
        for (size_t i = 0; i < rows->count; i++) {
            fputs(i ? "," : "", out);
            print_row(out, rows->at[i], frame->plan->counters.count);
        }
        fputc(']', out);
        separator = ",";
    }
}

void encode_frame(FILE *out, const struct frame *frame)
{
    fprintf(out, RECORDING_FRAME_START "%" PRIu64, frame->time);
    fields_print(frame_fields, frame, out);
    fprintf(out, ",\"whole\":\"%s\",\"notes\":[", row_kind_name(frame->whole));
    for (size_t i = 0; i < frame->notes.count; i++) {
        fputs(i ? "," : "", out);
        print_json_string(out, frame->notes.at[i]);
    }
    fputs("],\"rows\":{", out);
    print_rows(out, frame);
    fputc('}', out);
}
