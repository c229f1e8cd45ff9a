/*
 * Names what holds a row or the machine back, by the thresholds in the plan. Screens call it for
 * each frame. It reads only the frame, so a replay gets the same verdicts as the live run.
 */
#pragma once

#include "hwtop/frame.h"
#include "hwtop/topdown.h"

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
    unsigned challenges; /* the latest frames in a row that disagreed with it */

    /* The line with the whole path, or what was measured and found fine; "" if too little ran. */
    char text[384];
    char advice[512];                 /* what it means in a program, and what to try; may be "" */
    char path[TOPDOWN_MAX_LEVEL][48]; /* its top-down nodes from level 1 on, without "tma_" */
    int path_length;
    char brief[256]; /* the line without its evidence */
};

/* Judges the next frame. A verdict changes only when several frames in a row disagree with it. */
void verdict_update(struct verdict *verdict, struct frame *frame);

/* The verdict on one row in one frame. */
struct verdict verdict_of_row(struct frame *frame, const struct row *row);

/* The row that speaks for the whole: the total, or a hybrid's busiest core type. */
const struct row *verdict_main_row(struct frame *frame);

/* Whether a row did too little for anything to be said of its workload. */
bool verdict_ran_too_little(const struct frame *frame, const struct row *row);
