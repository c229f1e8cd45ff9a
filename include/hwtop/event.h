/*
 * The two things that hwtop can count: a perf event, named by its encoding, and a figure, which the
 * kernel keeps in /proc or sysfs. Plans hold both; a figure can stand in for a software event.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GROUP_MAX_COUNTERS 32
#define TASK_STATES "RSDTtXZPI" /* the letters of ps(1), in the kernel's order */

/* What the kernel keeps count of without perf. Times are in nanoseconds. */
enum figure {
    FIGURE_NONE,
    FIGURE_BUSY_TIME,
    FIGURE_SYSTEM_TIME,
    FIGURE_STEAL_TIME,
    FIGURE_IOWAIT_TIME,
    FIGURE_WAIT_TIME, /* runnable, but on a run queue */
    FIGURE_THROTTLED_TIME,
    FIGURE_SWITCHES,
    FIGURE_MIGRATIONS,
    FIGURE_FAULTS,
    FIGURE_MINOR_FAULTS,
    FIGURE_MAJOR_FAULTS,
    FIGURE_CPU_PRESSURE_TIME,
    FIGURE_MEMORY_PRESSURE_TIME,
    FIGURE_IO_PRESSURE_TIME,
    FIGURE_CELSIUS_TIME, /* degrees times the time they held, so that temperatures can be summed */
    FIGURE_SENSOR_TIME,  /* that time */
    FIGURE_RESIDENT_BYTES, /* these three are levels at the interval's end, and not counts */
    FIGURE_LAST_CPU,
    FIGURE_STATE,    /* a place in TASK_STATES */
    FIGURE_DURATION, /* this and the next three are of a whole run, so only the total has them */
    FIGURE_COMMAND_USER_TIME,
    FIGURE_COMMAND_SYSTEM_TIME,
    FIGURE_PEAK_MEMORY, /* in bytes */
    FIGURE_COUNT,
};

/* The parts of perf_event_attr that name an event. */
struct encoding {
    uint32_t type;
    uint64_t config, config1, config2;
    bool exclude_user, exclude_kernel, exclude_hv, exclude_guest, exclude_host;
};
