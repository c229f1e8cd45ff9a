#include "proc/cgroup_index.h"

#define TRIM_SLACK 1024 /* cgroups */

uint64_t cgroup_index_add(struct cgroup_index *index, const char *id)
{
    uint64_t inode = cgroup_inode(index->mounts, id);

    if (inode && !map_get(&index->by_inode, inode))
        map_put(&index->by_inode, inode, xstrdup(id));
    return inode;
}

static void add_branch(void *context, const char *id)
{
    struct cgroup_index *index = context;

    if (!cgroup_index_add(index, id))
        return;
    index->listed++;
    cgroup_list(index->mounts, id, add_branch, index);
}

const char *cgroup_index_get(const struct cgroup_index *index, uint64_t inode)
{
    return map_get(&index->by_inode, inode);
}

const char *cgroup_index_find(struct cgroup_index *index, uint64_t inode)
{
    if (!index->is_fresh && !cgroup_index_get(index, inode)) {
        index->listed = 0;
        add_branch(index, "/");
        index->is_fresh = true;
    }
    return cgroup_index_get(index, inode);
}

void cgroup_index_trim(struct cgroup_index *index)
{
    if (index->by_inode.count > 2 * index->listed + TRIM_SLACK)
        cgroup_index_free(index);
}

void cgroup_index_free(struct cgroup_index *index)
{
    char *id;

    for (size_t cursor = 0; (id = map_next(&index->by_inode, &cursor));)
        free(id);
    map_free(&index->by_inode);
}
