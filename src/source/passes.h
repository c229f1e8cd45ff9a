/*
 * Over repeated runs, groups that would be multiplexed are counted in passes instead, one group to
 * a run, so that no count is scaled. The live source gives its collectors a plan that lists only
 * the groups of the current pass. The counters stay the same, so the frames still belong to the
 * whole plan.
 */
#pragma once

#include "hwtop/frame.h"

struct passes {
    size_t runs; /* how many the user asked for; 0 without repeats */
    size_t current;
    struct plan *plan; /* the whole one */
};

/* The plan for the current pass. It may be the whole plan, and must not outlive it. */
struct plan *passes_plan(const struct passes *passes);

/* Moves a frame of the current pass to the whole plan, and says how the groups were counted. */
void passes_complete_frame(const struct passes *passes, struct frame *frame);
