/*
 * The figures that cgroupfs keeps for every cgroup, for the whole machine's collector. A cgroup's
 * files include its descendants, so its own part is found by subtraction. An update reads only the
 * cgroups that are known to have run, or else searches the branches in which something did.
 */
#pragma once

#include "proc/cgroup_files.h"

struct cgroup_tree;

/* Takes the first reading. wanted is 1 << figure; mounts outlives the tree. */
struct cgroup_tree *cgroup_tree_new(const struct cgroup_mounts *mounts, unsigned wanted);
void cgroup_tree_free(struct cgroup_tree *tree);

/* Tells the next update that a cgroup's tasks have run. */
void cgroup_tree_mark(struct cgroup_tree *tree, const char *id);

/* Reads the marked cgroups and those above them; with search, any other that ran too. */
void cgroup_tree_update(struct cgroup_tree *tree, bool search);

/* Calls visit for each cgroup whose own tasks ran in the last update, with their CPU time. That is
 * 0 where the removal of a cgroup has made it unknown. */
void cgroup_tree_each(const struct cgroup_tree *tree,
                      void (*visit)(void *context, const char *id, uint64_t busy), void *context);

/* Times are of the cgroup's own tasks. It is throttled for as long as any cgroup above it. */
void cgroup_tree_fill_row(const struct cgroup_tree *tree, struct row *row,
                          const struct frame *frame);
