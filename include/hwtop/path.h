/*
 * The path that a row's values take down the top-down tree: at each level, the largest node above
 * its threshold. The verdict reports it and the drill follows it. It ends where the frame's plan
 * does, so a short path may only mean that nothing deeper was counted.
 */
#pragma once

#include "hwtop/value.h"

struct path_step {
    const struct column *column;
    const struct topdown_node *node;
    struct value value;
};

/* It points into the frame's plan. */
struct path {
    struct path_step steps[TOPDOWN_MAX_LEVEL];
    int length;
};

/* Retiring is followed only where no slots are lost to speak of. */
struct path path_of(const struct frame *frame, const struct row *row);

/* From level 1 to this column, as far up as the plan has its ancestors. Empty if it is no node. */
struct path path_to(const struct frame *frame, const struct row *row, const struct column *column);

/* One node by name. column is NULL, and the value missing, if the plan does not count it. */
struct path_step path_step_named(const struct frame *frame, const struct row *row,
                                 const char *name);

/* Whether it is above its threshold, and passes the vendor's further conditions. */
bool path_step_is_flagged(const struct frame *frame, const struct row *row, struct path_step step);

/* The core type whose tree describes a row: the one on which it ran longest. */
int row_topdown_type(const struct frame *frame, const struct row *row);

/* What a node is a share of, to follow its value: "of cycles", "of the parent". */
const char *node_share_phrase(const struct topdown_node *node);
