/*
 * Says which of a plan's columns cover only one mode, or only the host or its guests. A formula
 * takes counts of whatever mode a file has, so a capture and a replay with a new preset both need
 * this note.
 */
#pragma once

#include "hwtop/plan.h"

/* NULL if the plan's own scope says it all. The caller frees it. */
char *modes_describe(const struct plan *plan);
