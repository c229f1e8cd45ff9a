#include "proc/cgroup_index.h"

static void add_branch(void *context, const char *id)
{
    struct cgroup_index *index = context;
    uint64_t inode = cgroup_inode(index->mounts, id);

    if (!inode || map_get(&index->by_inode, inode))
        return;
    map_put(&index->by_inode, inode, xstrdup(id));
    cgroup_list(index->mounts, id, add_branch, index);
}

const char *cgroup_index_find(struct cgroup_index *index, uint64_t inode)
{
    if (!index->is_fresh && !map_get(&index->by_inode, inode)) {
        cgroup_index_free(index);
        add_branch(index, "/");
        index->is_fresh = true;
    }
    return map_get(&index->by_inode, inode);
}

void cgroup_index_free(struct cgroup_index *index)
{
    char *id;

    for (size_t cursor = 0; (id = map_next(&index->by_inode, &cursor));)
        free(id);
    map_free(&index->by_inode);
}
