/* From the inode that a sample carries to the cgroup's id. */
#pragma once

#include "proc/cgroup_files.h"

/* Set mounts; the rest starts as zero. */
struct cgroup_index {
    const struct cgroup_mounts *mounts;
    struct map by_inode;
    bool is_fresh; /* clear it to let the next miss list the cgroups again */
};

/* NULL for a cgroup that has been removed. Valid until the next call. */
const char *cgroup_index_find(struct cgroup_index *index, uint64_t inode);

void cgroup_index_free(struct cgroup_index *index);
