/* The figures of every cgroup. An update reads only the branches in which something ran. */
#pragma once

#include "proc/cgroup_files.h"

struct cgroup_tree;

/* Takes the first reading. wanted is 1 << figure; mounts outlives the tree. */
struct cgroup_tree *cgroup_tree_new(const struct cgroup_mounts *mounts, unsigned wanted);
void cgroup_tree_free(struct cgroup_tree *tree);

void cgroup_tree_update(struct cgroup_tree *tree);

/* Adds a row for each cgroup whose own tasks ran, with this reason for its lack of counts. */
void cgroup_tree_add_rows(const struct cgroup_tree *tree, struct frame *frame, enum missing lack);

/* Times are of the cgroup's own tasks. It is throttled for as long as any cgroup above it. */
void cgroup_tree_fill_row(const struct cgroup_tree *tree, struct row *row,
                          const struct frame *frame);
