/*
 * From the inode that a sample carries to the cgroup's id, for the task table. Nothing maps one to
 * the other, so a cgroup that no task has named is searched for.
 */
#pragma once

#include "proc/cgroup_files.h"

/* Set mounts; the rest starts as zero. */
struct cgroup_index {
    const struct cgroup_mounts *mounts;
    struct map by_inode;
    size_t listed; /* how many there were at the last search */
    bool is_fresh; /* clear it to let the next miss search again */
};

/* Remembers a cgroup that a task was seen in. Returns its inode, or 0 if perf does not know it. */
uint64_t cgroup_index_add(struct cgroup_index *index, const char *id);

/* NULL if it is not known yet. Valid until the next call of any of these. */
const char *cgroup_index_get(const struct cgroup_index *index, uint64_t inode);

/* The same, with a search on a miss. NULL for a cgroup that was removed before it was seen. */
const char *cgroup_index_find(struct cgroup_index *index, uint64_t inode);

/* Forgets the removed cgroups, once there may be many of them. */
void cgroup_index_trim(struct cgroup_index *index);

void cgroup_index_free(struct cgroup_index *index);
