/*
 * What a group counted between two bursts of sampling, and how to share it out. slices.c keeps one
 * for each group on each CPU. A task's share follows what it did in the recent bursts; what they
 * cannot explain stays unattributed. Hardware counts that are unlike the bursts' go to nobody, and
 * tasks make up for them by scaling.
 */
#pragma once

#include "collect/switches/charges.h"

/* Stand-ins for a TID. */
#define IDLE_TID 0
#define NO_TID (-1)
#define HIDDEN_TID (-2) /* the idle task, or one outside hwtop's PID namespace */

/* Zeroed, it is empty. */
struct gap {
    struct slice unshared;
    struct map weights; /* by TID */
};

/* Notes what a task did in a burst. */
void gap_weigh(struct gap *gap, pid_t tid, const struct slice *slice, const struct group *group);

/* Charges the gap so far. A task that exited before since, on perf's clock, gets none of it. */
void gap_share_out(struct gap *gap, struct charges *charges, const struct slice_source *source,
                   uint64_t since);

/* Multiplies the weights, so that old bursts count for less. A factor of 0 frees them. */
void gap_fade(struct gap *gap, double factor, const struct group *group);
