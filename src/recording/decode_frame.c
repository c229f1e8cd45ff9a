/* The inverse of encode_frame.c. Keys may come in any order, as jq may sort them. */
#include "recording/format.h"

#include <float.h>
#include <limits.h>
#include <string.h>

#include "recording/decoder.h"
#include "recording/fields.h"

/* Each of these three returns whether it covered every counter. */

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

/* Two numbers for each counter: its samples and its period. */
static bool scan_samples(struct scanner *scanner, struct count *counts, size_t counters)
{
    size_t i = 0;

    for (; scan_item(scanner, i); i++) {
        double number = scan_real(scanner);

        if (i == 2 * counters || !(number >= 0 && number <= (i % 2 ? FLT_MAX : (double)UINT32_MAX)))
            return false;
        if (i % 2)
            counts[i / 2].period = (float)number;
        else
            counts[i / 2].samples = (uint32_t)number;
    }
    return i == 2 * counters;
}

/* spare_cpus is how many more CPUs the frame's rows may claim before a sum of them overflows. */
static void scan_row(struct scanner *scanner, struct frame *frame, enum row_kind kind,
                     int *spare_cpus)
{
    size_t counters = frame->plan->counters.count;
    struct count counts[PLAN_MAX_COUNTERS];
    struct row draft = {.kind = kind};
    bool has_counts = false, has_times = false;

    memset(counts, 0, counters * sizeof *counts);
    fields_reset(row_fields, &draft);
    for (size_t i = 0; scan_member(scanner, i); i++) {
        if (scan_key_is(scanner, "counts"))
            scan_require(scanner, has_counts = scan_counts(scanner, counts, counters), "counts");
        else if (scan_key_is(scanner, "times"))
            scan_require(scanner, has_times = scan_times(scanner, counts, counters), "times");
        else if (scan_key_is(scanner, "samples"))
            scan_require(scanner, scan_samples(scanner, counts, counters), "samples");
        else if (scan_key_is(scanner, "id"))
            draft.id = scan_text(scanner, &frame->arena);
        else if (scan_key_is(scanner, "name"))
            draft.name = scan_text(scanner, &frame->arena);
        else
            fields_scan(row_fields, &draft, scanner, &frame->arena);
    }
    scan_require(scanner, has_counts, "counts");
    scan_require(scanner, has_times, "times");
    scan_require(scanner, draft.id != NULL, "id");
    scan_require(scanner, draft.cpus >= 0 && draft.cpus <= *spare_cpus, "cpus");
    scan_require(scanner,
                 draft.core_type >= ANY_CORE_TYPE &&
                     draft.core_type < frame->plan->machine->core_type_count,
                 "core_type");
    if (scanner->failed)
        return;
    *spare_cpus -= draft.cpus;

    struct row *row = frame_row(frame, kind, draft.id, draft.birth);
    draft.id = row->id;
    draft.number = row->number;
    draft.name = draft.name ? draft.name : row->id;
    *row = draft;
    memcpy(row->counts, counts, counters * sizeof *counts);
}

static void scan_rows(struct scanner *scanner, struct frame *frame, int *spare_cpus)
{
    for (size_t member = 0; scan_member(scanner, member); member++) {
        enum row_kind kind = row_kind_named(scanner->key);

        if (kind == ROW_KIND_COUNT) {
            scan_skip(scanner);
            continue;
        }
        for (size_t i = 0; scan_item(scanner, i); i++)
            scan_row(scanner, frame, kind, spare_cpus);
    }
}

static void scan_frame_member(struct scanner *scanner, struct frame *frame, int *spare_cpus)
{
    if (scan_key_is(scanner, "time"))
        frame->time = scan_unsigned(scanner);
    else if (scan_key_is(scanner, "whole"))
        frame->whole = row_kind_named(scan_word(scanner));
    else if (scan_key_is(scanner, "rows"))
        scan_rows(scanner, frame, spare_cpus);
    else if (scan_key_is(scanner, "notes"))
        for (size_t i = 0; scan_item(scanner, i); i++)
            frame_note(frame, "%s", scan_text(scanner, &frame->arena));
    else
        fields_scan(frame_fields, frame, scanner, &frame->arena);
}

int decode_frame(const char *line, struct plan *plan, struct frame **frame, struct error *error)
{
    struct scanner scanner = {.at = line, .error = error};
    struct frame *decoded = frame_new(plan, ROW_KIND_COUNT);
    int spare_cpus = INT_MAX / 2;

    for (size_t i = 0; scan_member(&scanner, i); i++)
        scan_frame_member(&scanner, decoded, &spare_cpus);
    scan_require(&scanner,
                 decoded->whole != ROW_KIND_COUNT && decoded->whole != ROW_PACKAGE &&
                     decoded->whole != ROW_HOST,
                 "whole");

    int status = scan_finish(&scanner);
    if (status < 0)
        frame_unref(decoded);
    else
        *frame = decoded;
    return status;
}
