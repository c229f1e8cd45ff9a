/* From a ledger's accounts to the rows of threads, processes and cgroups. */
#pragma once

#include "collect/collector.h"
#include "collect/switches/slices.h"

/* Whether the run wants any such row. Of a target cgroup, its own row is not one of them. */
bool task_rows_wanted(const struct run *run);
bool cgroup_rows_wanted(const struct run *run);

/* Between frames: takes a first reading from /proc of the tasks in focus that have none. */
void task_rows_prepare(const struct run *run, const struct ledger *ledger);

/* partial says, for each of the plan's groups, whether it may have missed some of a task's time. */
void task_rows_add(struct frame *frame, const struct run *run, const struct ledger *ledger,
                   struct cgroup_index *cgroups, const bool *partial);
