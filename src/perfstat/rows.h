/* From a block's readings to a frame. */
#pragma once

#include "perfstat/counters.h"

/* The inventory has taken the block and made the plan. Fails on a number that cannot be read. */
int rows_make_frame(const struct block *block, const struct inventory *inventory, struct plan *plan,
                    const struct input *input, struct frame **frame, struct error *error);

/* Undoes perf's scaling of a task's counts on a hybrid CPU, so that core types can be added. */
void rows_settle_hybrid(struct frame *frame, enum run_scope scope);
