/*
 * Completes the rows of all cgroups with what cgroupfs knows, for the whole machine's collector.
 * Where switches are sampled, the samples have made the rows and tell which cgroups to read.
 */
#pragma once

#include "collect/cpus/cpu_groups.h"
#include "proc/cgroup_tree.h"

void cgroup_rows_collect(struct cgroup_tree *tree, const struct cpu_groups *groups,
                         struct frame *frame);
