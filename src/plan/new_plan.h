/*
 * The first and the last step in making a plan. The planner uses them, as does all that builds a
 * plan of its own: an import, a recording's header, the drill's sum. Others get theirs finished.
 */
#pragma once

#include "hwtop/plan.h"

/* An empty plan, which takes a reference to the machine. */
struct plan *plan_new(struct machine *machine, const char *preset);

/* Sets each counter's next_copy, once the groups are in place. */
void plan_link_copies(struct plan *plan);
