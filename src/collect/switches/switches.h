/*
 * The machine-wide task table: every CPU's switch samples, turned into rows of tasks and cgroups.
 * cpu_groups.c owns one and joins each CPU's sampler to it. Between frames it drains the rings and
 * decides for each CPU how much to sample, so that an idle one is left asleep.
 */
#pragma once

#include "collect/switches/switch_sampler.h"
#include "collect/switches/task_rows.h"

/* Zeroed, it is stopped. What it learns of tasks outlasts a stop. */
struct switches {
    struct monitor *monitor;
    struct cgroup_index cgroups;
    struct task_table tasks;
    struct charges charges;
    ring_list rings; /* each owned by a sampler */
    uint64_t began, reviewed_at, next_review;
    double reviewed_time;   /* faded like each CPU's usage */
    uint64_t next_turn;     /* or OS_FOREVER */
    unplaced_list unplaced; /* of the last frame, for the caller to place */
    bool may_span_moves;    /* the same flag of the last frame's charges */
    bool left_slice_open;   /* at the end of the last interval, a running task stayed unknown */
    uint64_t quick_tick;
    uint64_t tick_stretch; /* the factor by which ticks are slowed, when many CPUs have them */
};

void switches_start(struct switches *switches, struct monitor *monitor,
                    const struct cgroup_mounts *mounts);

/*
 * Samplers stay the caller's. Each must have its first group before it joins, and must leave before
 * switches_stop.
 */
void switches_join(struct switches *switches, struct switch_sampler *sampler);
void switches_leave(struct switches *switches, const struct switch_sampler *sampler);

/* Starts the first interval. Read the sampled groups first. */
void switches_begin(struct switches *switches);

/* As in struct collector_ops. */
uint64_t switches_watch(const struct switches *switches, poll_list *fds);
void switches_serve(struct switches *switches, const struct pollfd *fds, size_t count);

/* Charges all that was counted until the sampled groups were last read. */
void switches_end_interval(struct switches *switches);

/* Adds the rows of tasks and cgroups. Call it after switches_end_interval. */
void switches_collect(struct switches *switches, struct frame *frame);

void switches_stop(struct switches *switches);
void switches_free(struct switches *switches);
