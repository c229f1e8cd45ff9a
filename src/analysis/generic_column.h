/* Tells which of perf's generic events a column is, under any alias and with any modifiers. */
#pragma once

#include "hwtop/plan.h"

/* event is perf's main name, such as "cycles". */
bool column_counts(const struct column *column, const char *event);

/* These count nanoseconds: task-clock and cpu-clock; duration_time, user_time and system_time. */
bool column_is_clock(const struct column *column);
bool column_is_command_time(const struct column *column);
