#include "hwtop/drill.h"

#include <math.h>
#include <string.h>

#include "catalog/topdown.h"
#include "hwtop/verdict.h"

#define FRAMES_TO_MOVE 2
#define DEEPEST_COSTLY_LEVEL 4 /* a step below it is taken only if it fits one group */
#define SIBLINGS_LEVEL 2       /* down to here, the siblings of the path are counted too */
#define CHANGED_SHARE (1.0 / 3)
#define CHANGED_POINTS 5.0

struct branch {
    struct topdown_tree tree;
    const struct topdown_node *open; /* its children are counted; NULL at the top */
    bool is_pinned;
    double on_entry[TOPDOWN_MAX_LEVEL]; /* the path's values when it was chosen */
    const struct topdown_node *wanted;  /* the node that the latest frames would open */
    int agreeing;                       /* how many frames in a row wanted it */
};

struct drill {
    struct catalog *catalog;
    const struct preset *base;
    drill_cost_check *is_cheap;
    void *context;
    struct branch branches[MAX_CORE_TYPES];
    int branch_count;
};

struct drill *drill_new(struct catalog *catalog, const struct machine *machine,
                        const struct preset *base, drill_cost_check *is_cheap, void *context)
{
    struct drill *drill = xcalloc(1, sizeof *drill);

    *drill =
        (struct drill){catalog, base, is_cheap, context, .branch_count = machine->core_type_count};
    for (int type = 0; type < drill->branch_count; type++)
        drill->branches[type].tree = catalog_topdown(catalog, machine, type);
    return drill;
}

void drill_free(struct drill *drill)
{
    for (int type = 0; drill && type < drill->branch_count; type++)
        topdown_free(&drill->branches[type].tree);
    free(drill);
}

/* The node itself, or its ancestor at this level; NULL for level 0. */
static const struct topdown_node *up_to(const struct branch *branch,
                                        const struct topdown_node *node, int level)
{
    while (node && node->level > level)
        node = topdown_find(&branch->tree, node->parent);
    return node;
}

/* What to count */

static void add_children(preset_item_list *items, const struct branch *branch,
                         const struct topdown_node *parent, int type)
{
    array_each (node, &branch->tree.nodes)
        if (strcmp(node->parent, parent->name) == 0)
            items_add_node(items, node->name, type);
}

const struct preset *drill_preset(struct drill *drill)
{
    preset_item_list items = {0};

    for (int type = 0; type < drill->branch_count; type++) {
        const struct branch *branch = &drill->branches[type];

        for (int level = 1; branch->open && level <= branch->open->level; level++) {
            const struct topdown_node *node = up_to(branch, branch->open, level);

            items_add_node(&items, node->name, type);
            if (node == branch->open || level < SIBLINGS_LEVEL)
                add_children(&items, branch, node, type);
        }
    }
    return catalog_add_items(drill->catalog, drill->base, &items);
}

const struct preset *drill_preset_of_all(struct drill *drill)
{
    preset_item_list items = {0};

    for (int type = 0; type < drill->branch_count; type++)
        array_each (node, &drill->branches[type].tree.nodes)
            items_add_node(&items, node->name, type);
    return catalog_add_items(drill->catalog, drill->base, &items);
}

/* Where to go */

static bool may_open(struct drill *drill, int type, const struct topdown_node *node)
{
    const struct branch *branch = &drill->branches[type];
    preset_item_list items = {0};

    if (node->is_leaf)
        return false;
    if (node->level < DEEPEST_COSTLY_LEVEL || up_to(branch, branch->open, node->level) == node)
        return true;
    add_children(&items, branch, node, type);
    return drill->is_cheap(drill->context, catalog_add_items(drill->catalog, NULL, &items), type);
}

/*
 * The level of the first node on the way to the open one whose value has changed much, or 0. Its
 * siblings may have overtaken it unseen. -1 if this frame lacks one of the values.
 */
static int changed_level(const struct branch *branch, const struct frame *frame,
                         const struct row *row)
{
    for (int level = 1; level <= (branch->open ? branch->open->level : 1); level++) {
        const char *name = branch->open ? up_to(branch, branch->open, level)->name : "";
        struct path_step step = path_step_named(frame, row, name);
        double before = branch->on_entry[level - 1];

        if (step.column && step.value.missing && step.value.missing != MISSING_IDLE)
            return -1;
        if (step.column &&
            fabs(step.value.number - before) > fmax(CHANGED_POINTS, before * CHANGED_SHARE))
            return level;
    }
    return 0;
}

static const struct topdown_node *wanted_by(struct drill *drill, int type, const struct path *path,
                                            int changed)
{
    const struct branch *branch = &drill->branches[type];
    const struct topdown_node *wanted = NULL;
    int recount = changed > SIBLINGS_LEVEL ? changed - 1 : SIBLINGS_LEVEL;

    for (int i = 0; i < path->length; i++) {
        const struct topdown_node *node = topdown_find(&branch->tree, path->steps[i].node->name);

        if (!node || !may_open(drill, type, node))
            break;
        wanted = node;
    }
    return changed ? up_to(branch, wanted, recount) : wanted;
}

static bool update_branch(struct drill *drill, int type, const struct frame *frame,
                          const struct row *row)
{
    struct branch *branch = &drill->branches[type];
    int changed = changed_level(branch, frame, row);

    if (changed < 0)
        return false;
    const struct path path = path_of(frame, row);
    const struct topdown_node *wanted = wanted_by(drill, type, &path, changed);
    bool moves = wanted != branch->open;

    branch->agreeing = wanted == branch->wanted ? branch->agreeing + 1 : 1;
    branch->wanted = wanted;
    if (moves && branch->agreeing < FRAMES_TO_MOVE)
        return false;
    for (int i = 0; (moves || changed) && i < path.length; i++)
        branch->on_entry[i] = path.steps[i].value.number;
    branch->open = wanted;
    branch->agreeing = 0;
    return moves;
}

static const struct row *row_of_type(struct frame *frame, const struct row *subject, int type)
{
    if (subject && row_topdown_type(frame, subject) == type &&
        (!subject->cpus || subject->core_type == type))
        return subject;
    if (frame->plan->machine->core_type_count == 1)
        return subject ? subject : frame_total(frame);
    array_each (row, frame_rows(frame, ROW_PMU))
        if ((*row)->core_type == type)
            return *row;
    return NULL;
}

bool drill_update(struct drill *drill, struct frame *frame, const struct row *subject)
{
    bool moved = false;

    for (int type = 0; type < drill->branch_count; type++) {
        const struct row *row = row_of_type(frame, subject, type);

        if (row && !drill->branches[type].is_pinned && !verdict_ran_too_little(frame, row))
            moved |= update_branch(drill, type, frame, row);
    }
    return moved;
}

bool drill_follow_run(struct drill *drill, struct frame *run)
{
    for (int i = 0; i < FRAMES_TO_MOVE; i++)
        if (drill_update(drill, run, NULL))
            return true;
    return false;
}

void drill_pin(struct drill *drill, int core_type, const char *name)
{
    struct branch *branch = &drill->branches[core_type];
    const struct topdown_node *node = name ? topdown_find(&branch->tree, name) : NULL;

    branch->is_pinned = node;
    branch->agreeing = 0;
    if (node)
        branch->open = up_to(branch, node, node->level - node->is_leaf);
}

const char *drill_open_node(const struct drill *drill, int core_type)
{
    const struct topdown_node *open = drill->branches[core_type].open;

    return open ? open->name : "";
}

bool drill_is_pinned(const struct drill *drill, int core_type)
{
    return drill->branches[core_type].is_pinned;
}
