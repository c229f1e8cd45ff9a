#include "proc/cgroup_tree.h"

#include <string.h>

/* A parent is read before its children, so a little of their time seems to be its own. */
#define OWN_NOISE 0.01

/* These grow while a cgroup's tasks wait, so they may have grown while it was not read. */
#define WAITING_FIGURES (1U << FIGURE_MEMORY_PRESSURE_TIME | 1U << FIGURE_IO_PRESSURE_TIME)

#define TIME_FIGURES (1U << FIGURE_BUSY_TIME | 1U << FIGURE_SYSTEM_TIME)

#define SEARCH_AFTER 1024 /* new cgroups; only a search forgets the removed ones */

struct node {
    char *id;
    struct figures total; /* as last read, with its descendants */
    struct figures delta; /* in the last update, of its own tasks */
    struct map children;  /* by the hash of their ids */
    uint64_t inode;       /* tells it from an earlier cgroup of the same name */
    uint64_t read_in;     /* the update in which it was last read */
    unsigned missed;      /* 1 << figure, for those that the delta lacks only this time */
    bool is_marked;
    bool is_active;   /* its own tasks ran in the last update */
    bool was_removed; /* since the update before, even if another has its name now */
};

struct cgroup_tree {
    const struct cgroup_mounts *mounts;
    unsigned wanted;
    struct node *root;
    uint64_t updates;
    size_t added;                 /* by marks, since the last search */
    bool searches;                /* in this update */
    ARRAY(struct node *) visited; /* in the last update, parents first */
    struct map by_id;             /* the same nodes */
};

/* A node and the children that it had before it was listed again. */
struct relisting {
    struct node *node;
    struct map old;
};

static struct node *node_new(const char *id)
{
    struct node *node = xcalloc(1, sizeof *node);

    node->id = xstrdup(id);
    node->total.known = ALL_FIGURES;
    return node;
}

static void free_nodes(struct map *nodes)
{
    struct node *node;

    for (size_t cursor = 0; (node = map_next(nodes, &cursor));) {
        free_nodes(&node->children);
        free(node->id);
        free(node);
    }
    map_free(nodes);
}

static void keep_child(void *context, const char *id)
{
    struct relisting *relisting = context;
    uint64_t key = hash_text(id);
    struct node *child = map_get(&relisting->old, key);

    map_remove(&relisting->old, key);
    map_put(&relisting->node->children, key, child ? child : node_new(id));
}

/* Returns whether a child is gone. */
static bool relist(const struct cgroup_tree *tree, struct node *node)
{
    struct relisting relisting = {node, node->children};

    node->children = (struct map){0};
    cgroup_list(tree->mounts, node->id, keep_child, &relisting);
    bool lost_child = relisting.old.count > 0;
    free_nodes(&relisting.old);
    return lost_child;
}

static void subtract(struct figures *from, const struct figures *part, enum figure figure)
{
    uint64_t *value = &from->values[figure];

    *value -= part->values[figure] < *value ? part->values[figure] : *value;
}

static struct figures read_node(const struct cgroup_tree *tree, struct node *node)
{
    struct figures now = cgroup_figures_read(tree->mounts, node->id, tree->wanted);
    uint64_t inode = cgroup_inode(tree->mounts, node->id);

    node->was_removed = inode ? node->inode && inode != node->inode : !now.known;
    if (inode && inode != node->inode) { /* A new cgroup counts from zero. */
        node->total = (struct figures){.known = ALL_FIGURES};
        node->inode = inode;
        node->read_in = 0;
    }
    struct figures delta = figures_since(&now, &node->total);
    node->missed = 0;
    for (enum figure figure = 0;
         node->read_in && node->read_in + 1 < tree->updates && figure < FIGURE_COUNT; figure++)
        if (WAITING_FIGURES & 1U << figure && delta.values[figure] > 0)
            node->missed |= 1U << figure;
    delta.known &= ~node->missed;
    node->total = now;
    node->read_in = tree->updates;
    node->is_marked = false;
    return delta;
}

/* Returns what changed in the node and its descendants together. */
static struct figures update(struct cgroup_tree *tree, struct node *node, uint64_t throttled)
{
    struct figures all = read_node(tree, node);
    struct node *child;

    if (tree->updates > 1 && all.known & 1U << FIGURE_BUSY_TIME &&
        all.values[FIGURE_BUSY_TIME] == 0)
        return all;
    node->delta = all;
    if (throttled > all.values[FIGURE_THROTTLED_TIME])
        figures_set(&node->delta, FIGURE_THROTTLED_TIME, throttled);
    *array_push(&tree->visited) = node;
    map_put(&tree->by_id, hash_text(node->id), node);
    bool lost_child = tree->searches && relist(tree, node);
    for (size_t cursor = 0; (child = map_next(&node->children, &cursor));) {
        if (!tree->searches && !child->is_marked)
            continue;
        struct figures part = update(tree, child, node->delta.values[FIGURE_THROTTLED_TIME]);

        subtract(&node->delta, &part, FIGURE_BUSY_TIME);
        subtract(&node->delta, &part, FIGURE_SYSTEM_TIME);
        lost_child |= child->was_removed;
    }
    node->is_active = (double)node->delta.values[FIGURE_BUSY_TIME] >
                      OWN_NOISE * (double)all.values[FIGURE_BUSY_TIME];
    /* A removed cgroup's last time stays in its parent's files, where it looks like the parent's
     * own. */
    if (node->was_removed || (lost_child && node->is_active)) {
        node->missed |= node->delta.known & TIME_FIGURES;
        node->delta.known &= ~TIME_FIGURES;
        node->delta.values[FIGURE_BUSY_TIME] = 0;
    }
    return all;
}

void cgroup_tree_mark(struct cgroup_tree *tree, const char *id)
{
    struct node *node = tree->root;
    char *path = xstrdup(id);

    for (size_t length = 0; id[length] == '/' && id[length + 1];) {
        length += 1 + strcspn(id + length + 1, "/");
        path[length] = '\0';
        struct node *child = map_get(&node->children, hash_text(path));
        if (!child) {
            map_put(&node->children, hash_text(path), child = node_new(path));
            tree->added++;
        }
        path[length] = id[length];
        child->is_marked = true;
        node = child;
    }
    free(path);
}

void cgroup_tree_update(struct cgroup_tree *tree, bool search)
{
    tree->searches = search || tree->added > SEARCH_AFTER;
    tree->added = tree->searches ? 0 : tree->added;
    tree->updates++;
    tree->visited.count = 0;
    map_free(&tree->by_id);
    update(tree, tree->root, 0);
}

struct cgroup_tree *cgroup_tree_new(const struct cgroup_mounts *mounts, unsigned wanted)
{
    struct cgroup_tree *tree = xcalloc(1, sizeof *tree);

    *tree = (struct cgroup_tree){.mounts = mounts, .wanted = wanted, .root = node_new("/")};
    cgroup_tree_update(tree, true);
    return tree;
}

void cgroup_tree_free(struct cgroup_tree *tree)
{
    if (!tree)
        return;
    free_nodes(&tree->root->children);
    free(tree->root->id);
    free(tree->root);
    array_free(&tree->visited);
    map_free(&tree->by_id);
    free(tree);
}

void cgroup_tree_each(const struct cgroup_tree *tree,
                      void (*visit)(void *context, const char *id, uint64_t busy), void *context)
{
    array_each (node, &tree->visited)
        if ((*node)->is_active)
            visit(context, (*node)->id, (*node)->delta.values[FIGURE_BUSY_TIME]);
}

void cgroup_tree_fill_row(const struct cgroup_tree *tree, struct row *row,
                          const struct frame *frame)
{
    const struct node *node = map_get(&tree->by_id, hash_text(row->id));

    if (!node)
        return;
    row_fill_figures(row, frame, &node->delta);
    row_miss_figures(row, frame, node->missed);
}
