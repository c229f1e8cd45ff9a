/*
 * Over repeated runs, groups that would be multiplexed take turns instead, one to a run, so that no
 * count is scaled. The live source gives its collectors a plan that lists only the groups whose
 * turn it is. The counters stay the same, so the frames still belong to the whole plan.
 */
#pragma once

#include "hwtop/frame.h"

struct turns {
    size_t runs; /* that the user asked for; 0 without repeats */
    size_t current;
    struct plan *plan; /* the whole one */
};

/* The plan for the current turn, which may be the whole one. It must not outlive that. */
struct plan *turns_plan(const struct turns *turns);

/* Moves a frame of the current turn to the whole plan, and says how the groups were counted. */
void turns_complete_frame(const struct turns *turns, struct frame *frame);
