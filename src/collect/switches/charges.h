/*
 * What each task has been charged in the current interval. slices.c and gaps.c add to it, and
 * task_rows.c turns it into rows. A task that moves between cgroups has a charge for each.
 */
#pragma once

#include "collect/switches/task_table.h"
#include "perf/group.h"

/* Time on the counters, in nanoseconds, and what one group counted in it. */
struct slice {
    double running;
    double switches;
    double values[GROUP_MAX_COUNTERS];
};

struct charge {
    struct task *task;           /* NULL for counts with no sure owner */
    uint64_t cgroup;             /* the inode of the cgroup that it was in, or 0 */
    struct charge *earlier;      /* the task's charge for another cgroup, or NULL */
    bool estimated;              /* it has a share of a gap */
    bool spans_move;             /* some of it may belong to the task's previous cgroup */
    double time[MAX_CORE_TYPES]; /* on the CPUs of each type */
    double switches;
    double *running; /* for each of the plan's groups */
    double *values;  /* for each of its counters */
};

/* Why the rows of an interval may be short. */
enum doubt {
    DOUBT_FELL_BEHIND = 1 << 0, /* a ring overflowed */
    DOUBT_THROTTLED = 1 << 1,   /* the kernel held samples back */
    DOUBT_LOST_COUNTS = 1 << 2, /* some counts are in no charge, and may be any task's */
};

/* Set the first four fields; the rest starts as zero. */
struct charges {
    const struct plan *plan;
    struct task_table *tasks;
    pid_t own_pid;
    bool has_hidden_tasks; /* hwtop is in a PID namespace, which hides the tasks outside it */
    ARRAY(struct charge *) all;
    struct charge *unattributed; /* or NULL; also among all */
    bool has_gaps;               /* some charge is estimated */
    bool may_span_moves; /* a long slice may have begun in another cgroup than it ended in */
    unsigned doubts;     /* enum doubt */
    bool *is_partial;    /* see charges_mark_partial */
    struct arena arena;
};

/* The group and the kind of CPU that a slice was counted on. */
struct slice_source {
    const struct group *group; /* with no counters, it need not be one of the plan's */
    int core_type;             /* of the CPU */
    bool keeps_time;           /* it is never off the counters, so its slices are the CPU time */
};

void slice_add(struct slice *sum, const struct slice *part, const struct group *group);

/* Adds a slice to the task's charge for the cgroup that it is in. task may be NULL. */
struct charge *charges_add(struct charges *charges, struct task *task,
                           const struct slice_source *source, const struct slice *slice);

/* Notes that a group missed some of the tasks' time, so that its counts must be scaled. */
void charges_mark_partial(struct charges *charges, const struct group *group);

uint64_t charge_time(const struct charge *charge, int core_type /* or ANY_CORE_TYPE */);

/* A group's counts in a charge, with the times by which to scale them. */
struct reading charge_reading(const struct charges *charges, const struct charge *charge,
                              const struct group *group);

/* Starts the next interval. */
void charges_clear(struct charges *charges);
