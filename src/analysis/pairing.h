/*
 * Tells which row of a baseline's mean run is the same task or code as a row of another frame. PIDs
 * differ between runs, and paths between builds, so ids alone cannot tell.
 */
#pragma once

#include "hwtop/frame.h"

/* Remembers the pairs of the latest frame, as a report asks for each cell. Zeroed, it is empty. */
struct pairing {
    struct pairs {
        const struct frame *frame; /* only compared, like the next two */
        uint64_t time;
        size_t row_count;
        struct map old_rows; /* by the id and birth of the frame's row */
    } of_kind[ROW_KIND_COUNT];
};

/* NULL if the mean has no such row. No two rows of a frame get the same one. */
const struct row *pairing_find(struct pairing *pairing, struct frame *mean,
                               const struct frame *frame, const struct row *row);

void pairing_free(struct pairing *pairing);

/* An id for each row of the kind that holds in every run: "cc1" for a task, then "cc1#2". */
const char **lasting_ids(struct arena *arena, const struct frame *run, enum row_kind kind);

/* Whether its id is a PID or a TID in a run, and a lasting id in a mean. */
bool row_is_task(const struct row *row);
