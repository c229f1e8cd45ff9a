/*
 * Finds what holds a row or a whole frame back, by comparing values with their thresholds.
 * verdict.c puts the result into words. The calls of hwtop/verdict.h that need no words are
 * defined here too.
 */
#pragma once

#include "hwtop/verdict.h"

struct bottleneck {
    const struct row *row;
    const struct column *column; /* NULL if nothing stands out */
};

enum candidates { SOFTWARE_METRICS, HARDWARE_METRICS, NODES_WITHOUT_PARENT };

/* The candidate that is furthest above its threshold, or NULL. */
const struct column *bottleneck_worst_column(const struct frame *frame, const struct row *row,
                                             enum candidates candidates);

struct bottleneck bottleneck_of_row(const struct frame *frame, const struct row *row);

/* That of the total, or else of one cgroup or process. Its row is NULL if too little ran. */
struct bottleneck bottleneck_of_frame(struct frame *frame);

struct culprit {
    const struct row *row; /* NULL if no row is known to stand out */
    double share;          /* of what all the rows add */
};

/* The row of this kind that adds most to it. */
struct culprit bottleneck_main_cause(struct frame *frame, enum row_kind kind,
                                     struct bottleneck bottleneck);

/* Whether the bottleneck of an earlier frame may still be named in this one. */
bool bottleneck_still_holds(const struct frame *frame, const struct row *row,
                            const struct column *column);
