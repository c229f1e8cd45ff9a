/*
 * The drill finds its own way down the top-down tree, counting only the branch that matters: level
 * 1, the path so far, and the children of the node that is open. The session shows it each frame
 * and switches to the preset that it asks for. Each core type has a branch of its own.
 */
#pragma once

#include "hwtop/path.h"

#define DRILL_PRESET "drill"

struct drill;

/* Whether counting these nodes takes one group at most on this core type. */
typedef bool drill_cost_check(void *context, const struct preset *step, int core_type);

/* The catalog outlives it. base is the drill preset, with whatever -e and -M add to it. */
struct drill *drill_new(struct catalog *catalog, const struct machine *machine,
                        const struct preset *base, drill_cost_check *is_cheap, void *context);
void drill_free(struct drill *drill);

/*
 * Judges a frame by the subject's row, or by the whole if that is NULL. Returns whether a branch
 * moved, which takes two frames that agree.
 */
bool drill_update(struct drill *drill, struct frame *frame, const struct row *subject);

/* The same for the sum of a command's whole run, which needs no second one to agree. */
bool drill_follow_run(struct drill *drill, struct frame *run);

/* Opens a node, or the parent of a leaf, and stays there. NULL lets the branch move again. */
void drill_pin(struct drill *drill, int core_type, const char *name);

const char *drill_open_node(const struct drill *drill, int core_type); /* "" at the top */
bool drill_is_pinned(const struct drill *drill, int core_type);

/* What to count now. The catalog owns it. */
const struct preset *drill_preset(struct drill *drill);

/* The same with every node, for a replay, which can only use the counts that it has. */
const struct preset *drill_preset_of_all(struct drill *drill);

/*
 * Like frame_accumulate, for frames whose plans differ: the sum gains each column that appears, and
 * weighs it by the time for which it was counted.
 */
void drill_accumulate(struct frame **sum, const struct frame *frame);

/* That for frames of the drill, even if a replay picks other columns; else frame_accumulate. */
void summary_accumulate(struct frame **sum, const struct frame *frame);

/* Adds a note to such a sum if its nodes contradict each other, having seen different phases. */
void drill_note_phases(struct frame *sum);
