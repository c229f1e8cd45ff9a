/*
 * Compares whole runs of a command, for baseline.c. Each run did one job, so counts compare as they
 * are. The noise is the scatter between runs, of which one run's intervals say nothing.
 */
#pragma once

#include "analysis/pairing.h"
#include "hwtop/baseline.h"

#define NOISE_FLOOR 1e-3 /* of the level: no counter repeats more exactly */
#define RARE_EVENTS 3    /* what was never seen may still happen this often */

/* Runs to compare with. */
struct reference {
    struct frame *mean; /* from runs_mean; NULL for none */
    bool interleaved;   /* its runs took turns with those of the frame, so they form pairs */
    struct pairing *pairing;
};

/* frame is a mean of runs, or one whole run. */
struct change compare_runs(const struct reference *reference, const struct frame *frame,
                           const struct row *row, const struct column *column);

/* As baseline_add_vanished_rows. */
void compare_add_vanished_rows(const struct reference *reference, struct frame *frame,
                               enum row_kind kind);

/* TREND_STEADY if the change is within its noise; else the trend for its direction. */
enum trend trend_of(struct change change, enum better better);
