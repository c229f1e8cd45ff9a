/* Holds a frame's figures against what the simulated workload really did. */
#pragma once

#include "hwtop/frame.h"

/* The errors allowed: in points for shares, in percent for the rest. */
#define EXACT_TOLERANCE 0.5
#define MULTIPLEXED_TOLERANCE 3.0

struct audit {
    bool excuses_gaps; /* a figure that says it was estimated from part of a row may be off */
    size_t checked, wrong;
    double worst_exact, worst_multiplexed;
};

/* Prints each figure of these rows, and of the total, that is a number and is wrong. */
void truth_audit(struct audit *audit, struct frame *frame, enum row_kind kind);
