/* The names that formulas use for figures, and the rows that have them. */
#pragma once

#include "hwtop/plan.h"

/* "busy-time", "wait-time" and so on; FIGURE_NONE for any other name. */
enum figure figure_named(const char *name);

/* NULL for those that only stand in for a software event, and go by its name. */
const char *figure_name(enum figure figure);
const char *figure_description(enum figure figure);

/* 1 << enum row_kind, for each kind of row that can have it. */
unsigned figure_row_kinds(enum figure figure);

bool figure_is_sensed(enum figure figure);

/* Why this machine has no such figure at all, or NULL. */
const char *figure_absence(enum figure figure, const struct machine *machine);
