/* Turns a block's readings into a frame, in the units that a live source would give. */
#pragma once

#include "perfstat/counters.h"

#define NO_TOP_DOWN_COUNTS                                                                         \
    "perf printed top-down shares, but not the counts behind them; capture those with 'perf stat " \
    "-M TopdownL1', without --metric-only"

/* The counters include the block's, and made the plan. Fails on a number that cannot be read. */
int rows_make_frame(const struct block *block, const struct capture_counters *counters,
                    struct plan *plan, const struct input *input, struct frame **frame,
                    struct error *error);

/*
 * Undoes perf's scaling of a task's counts on a hybrid CPU, so that core types can be added.
 * runtimes gives, by a row's address, an array of its longest run time on each core type.
 */
void rows_unscale_hybrid(struct frame *frame, enum run_scope scope, const struct map *runtimes);
