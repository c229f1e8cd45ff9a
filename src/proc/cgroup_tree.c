#include "proc/cgroup_tree.h"

#include "proc/cgroup_names.h"

/* A parent is read before its children, so a little of their time seems to be its own. */
#define OWN_NOISE 0.01

struct node {
    char *id;
    struct figures total; /* as last read, with its descendants */
    struct figures delta; /* in the last update, of its own tasks */
    struct map children;  /* by the hash of their ids */
    bool is_active;       /* its own tasks ran in the last update */
};

struct cgroup_tree {
    const struct cgroup_mounts *mounts;
    unsigned wanted;
    struct node *root;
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
    node->total.known = ~0U; /* a new cgroup counts from zero */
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

static void relist(const struct cgroup_tree *tree, struct node *node)
{
    struct relisting relisting = {node, node->children};

    node->children = (struct map){0};
    cgroup_list(tree->mounts, node->id, keep_child, &relisting);
    free_nodes(&relisting.old);
}

static void subtract(struct figures *from, const struct figures *part, enum figure figure)
{
    uint64_t *value = &from->values[figure];

    *value -= part->values[figure] < *value ? part->values[figure] : *value;
}

/* Returns what changed in the node and its descendants together. */
static struct figures update(struct cgroup_tree *tree, struct node *node, uint64_t throttled)
{
    struct figures now = cgroup_figures_read(tree->mounts, node->id, tree->wanted);
    struct figures all = figures_since(&now, &node->total);
    struct node *child;

    node->total = now;
    if (all.known & 1U << FIGURE_BUSY_TIME && all.values[FIGURE_BUSY_TIME] == 0)
        return all;
    node->delta = all;
    if (throttled > all.values[FIGURE_THROTTLED_TIME])
        figures_set(&node->delta, FIGURE_THROTTLED_TIME, throttled);
    *array_push(&tree->visited) = node;
    map_put(&tree->by_id, hash_text(node->id), node);
    relist(tree, node);
    for (size_t cursor = 0; (child = map_next(&node->children, &cursor));) {
        struct figures part = update(tree, child, node->delta.values[FIGURE_THROTTLED_TIME]);

        subtract(&node->delta, &part, FIGURE_BUSY_TIME);
        subtract(&node->delta, &part, FIGURE_SYSTEM_TIME);
    }
    node->is_active = (double)node->delta.values[FIGURE_BUSY_TIME] >
                      OWN_NOISE * (double)all.values[FIGURE_BUSY_TIME];
    return all;
}

void cgroup_tree_update(struct cgroup_tree *tree)
{
    tree->visited.count = 0;
    map_free(&tree->by_id);
    update(tree, tree->root, 0);
}

struct cgroup_tree *cgroup_tree_new(const struct cgroup_mounts *mounts, unsigned wanted)
{
    struct cgroup_tree *tree = xcalloc(1, sizeof *tree);

    *tree = (struct cgroup_tree){.mounts = mounts, .wanted = wanted, .root = node_new("/")};
    cgroup_tree_update(tree);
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

void cgroup_tree_add_rows(const struct cgroup_tree *tree, struct frame *frame, enum missing lack)
{
    array_each (node, &tree->visited) {
        if (!(*node)->is_active)
            continue;
        struct row *row = frame_cgroup_row(frame, (*node)->id);
        if (!lack)
            continue;
        array_each (group, &frame->plan->groups)
            if (group->pmu && group->pmu->kind != PMU_PACKAGE)
                row_lack_group(row, group, lack);
        row_lack_stand_ins(row, frame, lack);
    }
}

void cgroup_tree_fill_row(const struct cgroup_tree *tree, struct row *row,
                          const struct frame *frame)
{
    const struct node *node = map_get(&tree->by_id, hash_text(row->id));

    if (node)
        row_fill_figures(row, frame, &node->delta);
}
