/*
 * What keeps this user from counting everything, and what to do about it. The frames' notes and
 * --doctor both word their advice from here. It only reads what the probe put in the machine.
 */
#pragma once

#include "hwtop/machine.h"

struct remedy {
    const char *fix;
    const char *command; /* what to type, or NULL */
    const char *advice;  /* more, for a reader with room, or NULL */
};

/* "CAUSE; FIX: COMMAND" fits one line of a header. */
struct obstacle {
    char cause[96];
    const struct remedy *remedy;
};

/* Each is false when there is no such obstacle. */

/* The PMU is absent, counts nothing, or has no counter left. */
bool obstacle_in_hardware(const struct machine *machine, struct obstacle *obstacle);

/* The kernel refuses this user something that the target needs. */
bool obstacle_in_access(const struct machine *machine, bool whole_cpus, struct obstacle *obstacle);

/* /proc or sysfs shows only a part of the machine, as in some containers and services. */
bool obstacle_in_files(const struct machine *machine, struct obstacle *obstacle);

/* Fewer counters run than the PMU has. */
bool obstacle_in_capacity(const struct machine *machine, struct obstacle *obstacle);

/* Idle CPUs spin, and what they do then is counted as if it were work. */
bool obstacle_in_idle(const struct machine *machine, struct obstacle *obstacle);

/* The CPU has L3 and memory counters, and the kernel has not loaded their driver. */
bool obstacle_in_uncore(const struct machine *machine, struct obstacle *obstacle);
