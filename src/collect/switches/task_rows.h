/*
 * Turns an interval's charges into the rows of threads, processes and cgroups, for switches.c. What
 * samples cannot tell, such as run-queue wait, is read from /proc for the tasks in focus only.
 */
#pragma once

#include "collect/collector.h"
#include "collect/switches/charges.h"

/* Whether the monitor wants any such row. Of a target cgroup, its own row is not one of them. */
bool task_rows_wanted(const struct monitor *monitor);
bool cgroup_rows_wanted(const struct monitor *monitor);

/* Between frames: takes a first reading from /proc of the tasks in focus that have none. */
void task_rows_prepare(const struct monitor *monitor, const struct charges *charges);

/* A brief task's counts, kept out of the cgroup rows because only its parent's cgroup is known. */
struct unplaced_task {
    struct row *counts; /* in the frame's arena, with that cgroup as its id */
    uint64_t time;
};

typedef ARRAY(struct unplaced_task) unplaced_list;

void task_rows_add(struct frame *frame, const struct monitor *monitor,
                   const struct charges *charges, struct cgroup_index *cgroups,
                   unplaced_list *unplaced);

/* Finds or adds a cgroup's row, and adds a task's counts to it. id may be NULL. */
struct row *task_rows_add_to_cgroup(struct frame *frame, const char *id, const struct row *counts);
