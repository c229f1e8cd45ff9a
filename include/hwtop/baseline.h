/*
 * A baseline holds earlier values to compare with, and how much they varied. The dashboard and the
 * writers ask it for each value's change. A difference counts as a change only beyond that noise.
 */
#pragma once

#include "hwtop/value.h"

enum trend {
    TREND_UNKNOWN, /* the baseline or the row lacks this value; the rest means nothing */
    TREND_UNSURE,  /* too few frames to know the noise */
    TREND_STEADY,  /* within the noise */
    TREND_CHANGED, /* beyond it, for a metric with no good direction */
    TREND_BETTER,
    TREND_WORSE,
};

struct change {
    enum trend trend;
    double before, delta, noise; /* in the column's unit, for a frame of this length */
    bool of_runs;                /* whole runs of a command were compared, rather than intervals */
    double margin;               /* with of_runs: half the 95% confidence interval of delta */
};

/* The word that exports use: "unsure", "steady" and so on. */
const char *trend_name(enum trend trend);

struct baseline;

struct baseline *baseline_new(void);
void baseline_free(struct baseline *baseline);

/* Widens the window by one frame, of which it keeps no reference. */
void baseline_add(struct baseline *baseline, struct frame *frame);

/*
 * Makes these runs (see runs.h) what any whole run is compared with, and leaves the list empty.
 * interleaved says that they took turns with the runs that will be compared with them.
 */
void baseline_set_runs(struct baseline *baseline, frame_list *runs, bool interleaved);

/* Whether this frame is a whole run, and the baseline has whole runs to compare it with. */
bool baseline_compares_runs(const struct baseline *baseline, const struct frame *frame);

/* Rows are matched by kind and id and columns by name, so the plans may differ. */
struct change baseline_compare(const struct baseline *baseline, const struct frame *frame,
                               const struct row *row, const struct column *column);

/*
 * Whether the column is one to compare the parts of two whole runs by. One part's rate per second
 * rises when the others get faster, so the events of a listed rate take its place.
 */
bool baseline_compares_parts_by(const struct plan *plan, const struct column *column);

/* When whole runs are compared, adds a row of zeros for each task or code that only they had. */
void baseline_add_vanished_rows(const struct baseline *baseline, struct frame *frame,
                                enum row_kind kind);

/* Adds a note when nothing compares, or when one run is all that there is to compare with. */
void baseline_note(const struct baseline *baseline, struct frame *frame);

/* "12% faster: the same instructions, 38% fewer branch misses", or NULL. The caller frees it. */
char *baseline_conclusion(const struct baseline *baseline, struct frame *frame);
