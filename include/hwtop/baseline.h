/*
 * A baseline holds earlier values to compare with, and how much they varied. The dashboard and the
 * writers ask it for each value's change. A difference counts as a change only beyond that noise.
 */
#pragma once

#include "hwtop/value.h"

enum trend {
    TREND_UNKNOWN, /* the baseline or the row lacks this figure; the rest means nothing */
    TREND_UNSURE,  /* too few frames to know the noise */
    TREND_STEADY,  /* within the noise */
    TREND_CHANGED, /* beyond it, for a metric with no good direction */
    TREND_BETTER,
    TREND_WORSE,
};

struct change {
    enum trend trend;
    double before, delta, noise; /* in the column's unit, for a frame of this length */
};

/* The word that exports use: "unsure", "steady" and so on. */
const char *trend_name(enum trend trend);

struct baseline;

struct baseline *baseline_new(void);
void baseline_free(struct baseline *baseline);

/* Widens the window by one frame, of which it keeps no reference. */
void baseline_add(struct baseline *baseline, struct frame *frame);

/* Rows are matched by kind and id and columns by name, so the plans may differ. */
struct change baseline_compare(const struct baseline *baseline, const struct frame *frame,
                               const struct row *row, const struct column *column);

/* Tells in a note how long a whole command took beside the baseline's, or that nothing compares. */
void baseline_note(const struct baseline *baseline, struct frame *frame);
