/*
 * The names by which formulas ask for figures, the statistics that /proc and sysfs keep, and the
 * kinds of row that have each. Some have no name, and only stand in for a software event.
 */
#pragma once

#include "hwtop/event.h"
#include "hwtop/machine.h"

/* "busy-time", "wait-time" and so on; FIGURE_NONE for any other name. */
enum figure figure_named(const char *name);

/* NULL if figure_is_event: it goes by the event's name. */
const char *figure_name(enum figure figure);
const char *figure_description(enum figure figure);

/* 1 << enum row_kind, for each kind of row that can have it. */
unsigned figure_row_kinds(enum figure figure);

/* Whether it only stands in for a software event. */
bool figure_is_event(enum figure figure);

/* Whether it comes from a temperature sensor. */
bool figure_is_sensed(enum figure figure);

/* False for a temperature with no sensor, and for pressure where the kernel keeps none. */
bool figure_exists(enum figure figure, const struct machine *machine);

/* Whether it is a reading at one moment, so that a later one replaces it. */
bool figure_is_level(enum figure figure);
