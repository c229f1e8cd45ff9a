/*
 * One group of a plan, open on one CPU, task or cgroup. Every collector counts through these. A
 * read gives what changed since the last one, with the enabled and running times of that change.
 */
#pragma once

#include <linux/perf_event.h>

#include "hwtop/frame.h"

/* The counters, an extra leader, and what a caller adds. */
#define GROUP_MAX_MEMBERS (GROUP_MAX_COUNTERS + 4)
#define OPEN_TRIES 8 /* see open_may_have_raced */

struct place {
    pid_t pid; /* a TID; -1 for a whole CPU; with cgroup set, that folder's descriptor */
    int cpu;   /* or -1 for any */
    bool cgroup, inherit;
    bool on_exec;                         /* start at the task's next exec */
    bool disabled;                        /* start at perf_group_enable */
    const struct pmu *pmu;                /* a package family's member; NULL for the group's own */
    const struct perf_event_attr *leader; /* an extra event to lead the group, or NULL */
};

/* Counts and times: since the group opened, or between two readings. */
struct reading {
    uint64_t enabled, running;
    uint64_t values[GROUP_MAX_COUNTERS];
};

/* Zeroed, it is closed. */
struct perf_group {
    size_t *spare_descriptors;
    const struct group *group;
    int cpu;
    bool on_whole_cpu;
    bool is_disabled, was_disabled; /* now, and at some time since the last read */
    size_t fd_count, first_counter;
    int *fds;       /* the extra leader if there is one, the group's counters, and what was added */
    uint64_t *last; /* enabled, running and a value for each member, as last read */
    uint64_t leader_count; /* likewise, of fds[0] */
    uint64_t unscheduled_for;
};

/* A group of no counters. It keeps time where the plan has no software group to do so. */
extern const struct group bare_clock;

/* A software event in user mode, which anyone who may count at all can open. */
struct perf_event_attr software_attr(enum perf_sw_ids id);

/* Whether perf counts this group on a CPU (-1: in a task on any CPU). Package groups never do. */
bool group_counts_on(const struct machine *machine, const struct group *group, int cpu);

/* A task that clones between the opens of two members can cause such an error, so try again. */
bool open_may_have_raced(int status);

/* Opens and enables the group, borrowing from spare_descriptors. On failure it stays closed. */
int perf_group_open(struct perf_group *open, const struct plan *plan, const struct group *group,
                    const struct place *place, size_t *spare_descriptors);
void perf_group_close(struct perf_group *open);

/* Adds a member behind the counters. Returns its descriptor, which the group owns. */
int perf_group_add(struct perf_group *open, const struct perf_event_attr *attr,
                   const struct place *place);

/* These cost nothing when the group is in that state already. */
int perf_group_enable(struct perf_group *open);
int perf_group_disable(struct perf_group *open);

/*
 * What changed since the last reading. Fails, keeping the last reading, with:
 *   -ENODEV  its CPU went offline, and it must be opened again
 *   -ECHILD  an inherited copy stayed out of shape through several tries
 *   -ERANGE  a count ran backwards; the next reading starts from this one
 */
int perf_group_read(struct perf_group *open, struct reading *delta);

/* The totals at the last read: one for each member, in the order of fds. */
const uint64_t *perf_group_values(const struct perf_group *open);

/* Scales a delta and adds it to a row. */
void row_add_reading(struct row *row, const struct plan *plan, const struct group *group,
                     const struct reading *delta);
