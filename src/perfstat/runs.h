/*
 * Tells runs of perf apart where no header or footer does, for block.c. An event may also recur
 * within a run, once for each group that it is in, so a recurrence alone proves nothing.
 */
#pragma once

#include "perfstat/line.h"

typedef struct {
    struct capture_reading *at;
    size_t count;
} reading_span;

/* Whether both count the same event for the same row. */
bool reading_recurs(const struct capture_reading *a, const struct capture_reading *b);

/* How many of the readings belong to the first run. pasted: they may be excerpts, in any order. */
size_t first_run_length(reading_span readings, bool pasted);

/* Whether lines with no header are perf's, rather than the output of the command that it ran. */
bool run_is_believable(reading_span readings);
