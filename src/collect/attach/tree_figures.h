/*
 * What /proc says that the processes of a tree did together, for the figures that perf does not
 * count. process_tree.c reads it once an interval. A child's figures pass to its parent when it is
 * reaped, so those of one that was read while it ran must not be added a second time.
 */
#pragma once

#include "collect/attach/process.h"

struct tree_figures {
    struct figures own;    /* of the listed processes, between the last two reads */
    struct figures reaped; /* of the children that they reaped, less what was read of those */
    struct figures due;    /* of processes that are gone, and may yet turn up as reaped */
};

/* Reads the figures that are wanted (1 << figure), and sets each process's delta. */
void tree_figures_read(struct tree_figures *figures, struct process *processes, size_t count,
                       unsigned wanted);
