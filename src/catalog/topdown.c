/* The top-down tree: reads [tree] sections, and finds nodes and groups of them in a scope. */
#include "catalog/topdown.h"

#include <errno.h>
#include <string.h>

#include "hwtop/text.h"

bool is_node_name(const char *name)
{
    return strncasecmp(name, NODE_PREFIX, strlen(NODE_PREFIX)) == 0;
}

const char *node_short_name(const char *name)
{
    return is_node_name(name) ? name + strlen(NODE_PREFIX) : name;
}

int layer_take_node(struct layer *layer, const struct ini_entry *entry, struct error *error)
{
    static const enum property_key keys[] = {PROPERTY_PARENT, PROPERTY_SHARE_OF, PROPERTY_THRESHOLD,
                                             PROPERTY_GATE};
    const char *name = text_clean(arena_strdup(&layer->arena, entry->key));
    char *rest = text_clean(arena_strdup(&layer->arena, entry->value));

    for (size_t i = 0; i < LENGTH(keys); i++) {
        struct property property = {name, keys[i], strtok_r(rest, SPACES, &rest), 0};

        if (property.text && strcmp(property.text, "-") == 0)
            continue;
        if (!property.text ||
            (keys[i] == PROPERTY_THRESHOLD && !text_to_double(property.text, &property.number)))
            return ini_fail(entry, entry->value_column, error,
                            "expected PARENT SHARE_OF THRESHOLD GATE [EVENT...]");
        *array_push(&layer->properties) = property;
    }
    if (*rest)
        *array_push(&layer->properties) = (struct property){name, PROPERTY_LOCATE, rest, 0};
    return 0;
}

/* Nodes */

/* The node that a metric restates, or else the metric itself. */
static const char *node_name_of(const struct scope *scope, const char *metric)
{
    const char *node = is_node_name(metric) && *scope_text(scope, metric, PROPERTY_PARENT)
                           ? ""
                           : scope_text(scope, metric, PROPERTY_NODE);

    return *node ? node : metric;
}

static const char *parent_of(const struct scope *scope, const char *name)
{
    const char *parent = scope_text(scope, name, PROPERTY_PARENT);
    bool is_root = strcmp(parent, TOP_DOWN_ROOT) == 0 || strcmp(parent, ROOT_OF_CYCLES) == 0;

    return is_root || !*parent ? "" : node_name_of(scope, parent);
}

static bool has_children(const struct scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->count; i++)
        array_each (property, &scope->layers[i]->properties)
            if (property->key == PROPERTY_PARENT && strcasecmp(property->text, name) == 0)
                return true;
    return false;
}

bool scope_node(const struct scope *scope, const char *metric, struct topdown_node *node)
{
    struct property found[PROPERTY_COUNT];
    const char *name = scope_gather(scope, node_name_of(scope, metric), found);
    const char *gate = found[PROPERTY_GATE].text, *share_of = found[PROPERTY_SHARE_OF].text;

    if (!*found[PROPERTY_PARENT].text)
        return false;
    *node = (struct topdown_node){
        .name = name,
        .parent = parent_of(scope, name),
        .label = *found[PROPERTY_LABEL].text ? found[PROPERTY_LABEL].text : name,
        .advice = found[PROPERTY_ADVICE].text,
        .share_of = *share_of ? share_of : TOP_DOWN_ROOT,
        .gate = is_node_name(gate) ? gate : "",
        .or_else = *gate == '|' ? gate + 1 : "",
        .locate = found[PROPERTY_LOCATE].text,
        .level = 1,
        .is_leaf = !has_children(scope, name),
        .is_evidence = strcmp(gate, "evidence") == 0,
    };
    if (strcmp(gate, "parent") == 0)
        node->gate = node->parent;
    /* The limit ends a circle of parents in a user's file. */
    for (const char *up = node->parent; *up && node->level < TOPDOWN_MAX_LEVEL;
         up = parent_of(scope, up))
        node->level++;
    return true;
}

/* The tree */

static void add_children(struct topdown_tree *tree, const struct topdown_tree *unordered,
                         const char *parent)
{
    array_each (node, &unordered->nodes) {
        if (strcmp(node->parent, parent) == 0) {
            *array_push(&tree->nodes) = *node;
            add_children(tree, unordered, node->name);
        }
    }
}

/* Siblings come in the order of their descriptions. */
struct topdown_tree catalog_topdown(const struct catalog *catalog, const struct machine *machine,
                                    int core_type)
{
    const struct scope scope = scope_of_core_type(catalog, machine, core_type, NULL);
    struct topdown_tree unordered = {0}, tree = {0};
    struct topdown_node node;

    array_each (layer, &catalog->metrics)
        array_each (property, &(*layer)->properties)
            if (property->key == PROPERTY_LABEL && is_node_name(property->metric) &&
                scope_node(&scope, property->metric, &node))
                *array_push(&unordered.nodes) = node;
    add_children(&tree, &unordered, "");
    topdown_free(&unordered);
    return tree;
}

void topdown_free(struct topdown_tree *tree)
{
    array_free(&tree->nodes);
}

const struct topdown_node *topdown_find(const struct topdown_tree *tree, const char *name)
{
    array_each (node, &tree->nodes)
        if (strcasecmp(node->name, name) == 0)
            return node;
    return NULL;
}

/* perf's metric groups */

/* The level that a group such as TopdownL3 stands for, or 0. */
static int level_of_group(const char *name)
{
    static const char *const patterns[] = {"TopdownL%d", "PipelineL%d", "Topdown_L%d",
                                           "tma_L%d_group"};

    for (int level = 1; level <= TOPDOWN_MAX_LEVEL; level++) {
        for (size_t i = 0; i < LENGTH(patterns); i++) {
            const char *pattern = patterns[i], *digit = strchr(pattern, '%');
            size_t at = (size_t)(digit - pattern);

            if (strncasecmp(name, pattern, at) == 0 && name[at] == '0' + level &&
                strcasecmp(name + at + 1, digit + strlen("%d")) == 0)
                return level;
        }
    }
    return 0;
}

static bool is_group_of_children(const char *group, const char *parent)
{
    size_t length = strlen(parent);

    return length && strncasecmp(group, parent, length) == 0 &&
           strcasecmp(group + length, "_group") == 0;
}

void items_add_node(preset_item_list *items, const char *name, int core_type)
{
    array_each (item, items) {
        if (item->core_types && strcmp(item->name, name) == 0) {
            item->core_types |= 1U << core_type;
            return;
        }
    }
    *array_push(items) =
        (struct preset_item){.name = name, .optional = true, .core_types = 1U << core_type};
}

static bool may_be_group(const struct preset_item *item)
{
    return !item->is_event && (level_of_group(item->name) || strcasestr(item->name, "_group"));
}

/* Returns whether the name is a group. A level may well be empty on this machine. */
static bool add_group(preset_item_list *items, const struct topdown_tree trees[MAX_CORE_TYPES],
                      const char *name)
{
    int level = level_of_group(name);
    bool is_group = level;

    for (int type = 0; type < MAX_CORE_TYPES; type++) {
        array_each (node, &trees[type].nodes) {
            if (node->level == level || is_group_of_children(name, node->parent)) {
                items_add_node(items, node->name, type);
                is_group = true;
            }
        }
    }
    return is_group;
}

int layer_expand_groups(struct layer *layer, const struct catalog *catalog,
                        const struct machine *machine, struct error *error)
{
    struct topdown_tree trees[MAX_CORE_TYPES] = {0};
    preset_item_list items = {0};
    const char *first = layer->items.count ? layer->items.at[0].name : "";

    array_each (item, &layer->items) {
        for (int type = 0; may_be_group(item) && type < machine->core_type_count; type++)
            if (!trees[type].nodes.count)
                trees[type] = catalog_topdown(catalog, machine, type);
        if (!may_be_group(item) || !add_group(&items, trees, item->name))
            *array_push(&items) = *item;
    }
    for (int type = 0; type < MAX_CORE_TYPES; type++)
        topdown_free(&trees[type]);
    array_free(&layer->items);
    layer->items = items;
    if (!items.count && !layer->parent)
        return failure(error, EINVAL, "this CPU's top-down tree has no nodes in %s", first);
    return 0;
}
