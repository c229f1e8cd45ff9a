/* The unattributed row: what the families did, and none of their threads is known to have done. */
#pragma once

#include "hwtop/frame.h"

/*
 * named is the sum of the thread rows. It is read a moment after the total and may overshoot it, so
 * debts, one for each counter, carries the excess over to the next frame. Unless has_unnamed says
 * that tasks have been born, perf's counts can differ by that noise alone.
 */
void frame_add_remainder(struct frame *frame, const struct row *named, double *debts,
                         bool has_unnamed);
