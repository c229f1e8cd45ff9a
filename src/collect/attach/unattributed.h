/*
 * The `unattributed` row: the part of the targets' total that no thread row explains. attach.c adds
 * it once the other rows are in the frame.
 */
#pragma once

#include "hwtop/frame.h"

/*
 * named is the sum of the thread rows. It is read a moment after the total and may overshoot it, so
 * excess, one for each counter, carries that over to the next frame. Unless has_unnamed says that
 * tasks have been born, perf's counts can differ by that noise alone.
 */
void frame_add_unattributed(struct frame *frame, const struct row *named, double *excess,
                            bool has_unnamed);
