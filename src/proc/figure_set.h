/*
 * A set of statistics from /proc or cgroupfs, each known or not, and how it goes into a row. The
 * collectors use it for what perf does not count. A figure never replaces a count from perf.
 */
#pragma once

#include "hwtop/frame.h"

#define ALL_FIGURES (~0U)

/* Zeroed, nothing is known. */
struct figures {
    unsigned known; /* 1 << figure */
    uint64_t values[FIGURE_COUNT];
};

void figures_set(struct figures *figures, enum figure figure, uint64_t value);

/* Adds all that the part knows. */
void figures_add(struct figures *sum, const struct figures *part);

/* What both know, and did not run backwards. */
struct figures figures_since(const struct figures *now, const struct figures *before);

/* 1 << figure, for each figure that a plan can use. Read no file for the others. */
unsigned figures_wanted(const struct plan *plan);

/* Gives the row's counters that still lack a count the figures that stand in for them. */
void row_fill_figures(struct row *row, const struct frame *frame, const struct figures *delta);

/*
 * A figure of the threads that were seen, stretched to a share of the time that was not. Unlike a
 * rotating counter they are no fair sample, so it is missed if they ran for less than half.
 */
struct count count_from_part(double figure, uint64_t length, double share_seen);

/* Says why the row lacks the kernel's software events that the plan left to /proc. */
void row_lack_stand_ins(struct row *row, const struct frame *frame, enum missing missing);

/* Marks these figures (1 << figure), where the row still lacks them, as missed in this interval. */
void row_miss_figures(struct row *row, const struct frame *frame, unsigned figures);
