/* The inverse of encode_frame.c. Keys may come in any order, as jq may sort them. */
#include "recording/decoder.h"

#include <float.h>
#include <limits.h>
#include <string.h>

#include "recording/format.h"
#include "recording/scanner.h"

#define MAX_ROW_CPUS (INT_MAX / (4 * INPUT_MAX_ROWS)) /* so that no sum of rows overflows */

/* Each of these two returns whether it covered every counter. */

static bool scan_counts(struct scanner *scanner, struct count *counts, size_t counters)
{
    size_t i = 0;

    for (; scan_item(scanner, i); i++) {
        if (i == counters)
            return false;
        counts[i].missing =
            scan_at_text(scanner) ? decode_missing(scan_word(scanner)) : MISSING_NONE;
        counts[i].value = counts[i].missing ? 0 : scan_real(scanner);
    }
    return i == counters;
}

static bool scan_times(struct scanner *scanner, struct count *counts, size_t counters)
{
    enum { COUNTERS, ENABLED, RUNNING, BLIND, PARTS };
    size_t next = 0;

    for (size_t run = 0; scan_item(scanner, run); run++) {
        double parts[PARTS] = {0};
        size_t given = 0;

        for (; scan_item(scanner, given); given++) {
            if (given == PARTS || (parts[given] = scan_real(scanner)) < 0 || parts[given] > FLT_MAX)
                return false;
        }
        if (parts[COUNTERS] > (double)(counters - next))
            return false;
        for (size_t end = next + (size_t)parts[COUNTERS]; next < end; next++) {
            counts[next].enabled = (float)parts[ENABLED];
            counts[next].running = (float)parts[given > RUNNING ? RUNNING : ENABLED];
            counts[next].blind = (float)parts[BLIND];
        }
    }
    return next == counters;
}

static void scan_row_detail(struct scanner *scanner, struct row *row, struct frame *frame)
{
    if (scan_key_is(scanner, "id"))
        row->id = scan_text(scanner, &frame->arena);
    else if (scan_key_is(scanner, "name"))
        row->name = scan_text(scanner, &frame->arena);
    else if (scan_key_is(scanner, "command"))
        row->command = scan_text(scanner, &frame->arena);
    else if (scan_key_is(scanner, "user"))
        row->user = scan_text(scanner, &frame->arena);
    else if (scan_key_is(scanner, "cgroup"))
        row->cgroup = scan_text(scanner, &frame->arena);
    else if (scan_key_is(scanner, "pid"))
        row->pid = (pid_t)scan_integer(scanner, 0, INT_MAX);
    else if (scan_key_is(scanner, "birth"))
        row->birth = (uint64_t)scan_integer(scanner, 0, INT64_MAX);
    else if (scan_key_is(scanner, "core_type"))
        row->core_type =
            (int)scan_integer(scanner, ANY_CORE_TYPE, frame->plan->machine->core_type_count - 1);
    else if (scan_key_is(scanner, "cpus"))
        row->cpus = (int)scan_integer(scanner, 0, MAX_ROW_CPUS);
    else if (scan_key_is(scanner, "kernel_thread"))
        row->kernel_thread = scan_flag(scanner);
    else if (scan_key_is(scanner, "exited"))
        row->exited = scan_flag(scanner);
    else if (scan_key_is(scanner, "estimated"))
        row->estimated = scan_flag(scanner);
    else
        scan_skip(scanner);
}

static void scan_row(struct scanner *scanner, struct frame *frame, enum row_kind kind)
{
    size_t counters = frame->plan->counters.count;
    struct count counts[PLAN_MAX_COUNTERS];
    struct row draft = {
        .kind = kind, .command = "", .user = "", .cgroup = "", .core_type = ANY_CORE_TYPE};
    bool has_counts = false, has_times = false;

    for (size_t i = 0; scan_member(scanner, i); i++) {
        if (scan_key_is(scanner, "counts"))
            scan_require(scanner, has_counts = scan_counts(scanner, counts, counters), "counts");
        else if (scan_key_is(scanner, "times"))
            scan_require(scanner, has_times = scan_times(scanner, counts, counters), "times");
        else
            scan_row_detail(scanner, &draft, frame);
    }
    scan_require(scanner, has_counts, "counts");
    scan_require(scanner, has_times, "times");
    scan_require(scanner, draft.id != NULL, "id");
    if (scanner->failed)
        return;

    struct row *row = frame_row(frame, kind, draft.id, draft.birth);
    draft.id = row->id;
    draft.number = row->number;
    draft.name = draft.name ? draft.name : row->id;
    *row = draft;
    memcpy(row->counts, counts, counters * sizeof *counts);
}

static void scan_rows(struct scanner *scanner, struct frame *frame)
{
    for (size_t member = 0; scan_member(scanner, member); member++) {
        enum row_kind kind = decode_row_kind(scanner->key);

        if (kind == ROW_KIND_COUNT) {
            scan_skip(scanner);
            continue;
        }
        for (size_t i = 0; scan_item(scanner, i); i++) {
            scan_row(scanner, frame, kind);
            if (frame->rows[kind].count > INPUT_MAX_ROWS)
                scan_fail(scanner, "more than %d rows", INPUT_MAX_ROWS);
        }
    }
}

static void scan_frame_member(struct scanner *scanner, struct frame *frame)
{
    if (scan_key_is(scanner, "time"))
        frame->time = (uint64_t)scan_integer(scanner, 0, INT64_MAX);
    else if (scan_key_is(scanner, "interval"))
        frame->interval = (uint64_t)scan_integer(scanner, 0, INT64_MAX);
    else if (scan_key_is(scanner, "timestamp"))
        frame->timestamp = (uint64_t)scan_integer(scanner, 0, INT64_MAX);
    else if (scan_key_is(scanner, "own_cpu"))
        frame->own_cpu = scan_real(scanner);
    else if (scan_key_is(scanner, "target"))
        frame->target = scan_text(scanner, &frame->arena);
    else if (scan_key_is(scanner, "ends_command"))
        frame->ends_command = scan_flag(scanner);
    else if (scan_key_is(scanner, "whole"))
        frame->whole = decode_row_kind(scan_word(scanner));
    else if (scan_key_is(scanner, "rows"))
        scan_rows(scanner, frame);
    else if (scan_key_is(scanner, "notes"))
        for (size_t i = 0; scan_item(scanner, i); i++)
            frame_note(frame, "%s", scan_text(scanner, &frame->arena));
    else
        scan_skip(scanner);
}

int decode_frame(const char *line, struct plan *plan, struct frame **frame, struct error *error)
{
    struct scanner scanner = {.at = line, .error = error};
    struct frame *decoded = frame_new(plan, ROW_KIND_COUNT);

    for (size_t i = 0; scan_member(&scanner, i); i++)
        scan_frame_member(&scanner, decoded);
    scan_require(&scanner, decoded->whole <= ROW_TOTAL, "whole");

    int status = scan_finish(&scanner);
    if (status < 0)
        frame_unref(decoded);
    else
        *frame = decoded;
    return status;
}
