/*
 * Names what holds a row or the machine back, by the thresholds in the plan. Screens call it for
 * each frame. It reads only the frame, so a replay gets the same verdicts as the live run.
 */
#pragma once

#include "hwtop/frame.h"

/* The column of the row's worst bottleneck, whose metric.bound names it; NULL if none is sure. */
const struct column *verdict_bound_by(const struct frame *frame, const struct row *row);

/* Zeroed, it has no opinion. */
struct verdict {
    char line[256];  /* the bottleneck, who causes it and the evidence; "" for nothing to say */
    char preset[64]; /* the preset that looks deeper, or "" */
    char metric[64];
    struct verdict_subject {
        enum row_kind kind;
        uint64_t id_hash;
    } subject;           /* the row that was judged */
    unsigned frames;     /* judged so far */
    unsigned challenges; /* how many of the latest, in a row, disagreed with it */
};

/* Judges the next frame. A verdict changes only when several frames in a row disagree with it. */
void verdict_update(struct verdict *verdict, struct frame *frame);
