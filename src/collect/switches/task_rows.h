/*
 * Turns an interval's charges into the rows of threads, processes and cgroups, for switches.c. What
 * samples cannot tell, such as run-queue wait, is read from /proc for the tasks in focus only.
 */
#pragma once

#include "collect/collector.h"
#include "collect/switches/charges.h"

/* Whether the run wants any such row. Of a target cgroup, its own row is not one of them. */
bool task_rows_wanted(const struct run *run);
bool cgroup_rows_wanted(const struct run *run);

/* Between frames: takes a first reading from /proc of the tasks in focus that have none. */
void task_rows_prepare(const struct run *run, const struct charges *charges);

void task_rows_add(struct frame *frame, const struct run *run, const struct charges *charges,
                   struct cgroup_index *cgroups);
