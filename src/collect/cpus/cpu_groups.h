/*
 * A plan's groups on every CPU of the run, counting all that happens there or one cgroup's part.
 * The collectors for the whole machine and for -G are built on this. It also samples the groups
 * when task rows are wanted, because a task's own groups would starve beside CPU-wide ones.
 */
#pragma once

#include "collect/switches/switches.h"

/* Set the first four fields; the rest starts as zero. */
struct cpu_groups {
    struct collector collector; /* so that a collector can start with this struct */
    int cgroup_fd;              /* or -1 for whole CPUs */
    enum missing refusal;       /* why nothing can be counted, if that is so */
    struct cgroup_mounts mounts;
    struct map cpus;
    intset isolated; /* the CPUs that are left alone */
    struct switches switches;
    bool sampling;
};

/* A CPU that cannot be counted is no failure: its rows and a note say so. */
void cpu_groups_start(struct cpu_groups *groups);

/*
 * Adds a row for each CPU that stayed online, and the wanted rows of tasks. Then it opens and
 * closes the CPUs that came and went.
 */
void cpu_groups_collect(struct cpu_groups *groups, struct frame *frame);

/* As in struct collector_ops. */
void cpu_groups_enable(struct collector *collector);
void cpu_groups_first_read(struct collector *collector);
void cpu_groups_stop(struct collector *collector);
uint64_t cpu_groups_watch(struct collector *collector, poll_list *fds);
void cpu_groups_serve(struct collector *collector, const struct pollfd *fds, size_t count);

void cpu_groups_free(struct cpu_groups *groups);
