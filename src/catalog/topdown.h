/*
 * The top-down tree as the rest of the engine needs it; hwtop/topdown.h has the public part. A
 * node's place comes from its CPU's [tree] section, and its words from metrics/tree.ini. A metric
 * such as backend_pct restates a node, and takes that node's place in the tree.
 */
#pragma once

#include "catalog/scope.h"
#include "hwtop/topdown.h"

/* The parent of level 1 where that is no share of slots, in place of TOP_DOWN_ROOT. */
#define ROOT_OF_CYCLES "cycles"

bool is_node_name(const char *name);

/* One line of a [tree] section. */
int layer_take_node(struct layer *layer, const struct ini_entry *entry, struct error *error);

/* The node that a metric is or restates; false if it is outside the tree. */
bool scope_node(const struct scope *scope, const char *metric, struct topdown_node *node);

/* Lists a node for one more core type. The name must outlive the items. */
void items_add_node(preset_item_list *items, const char *name, int core_type);

/* Replaces perf's groups among the items, such as TopdownL3 or tma_l1_bound_group, by nodes. */
int layer_expand_groups(struct layer *layer, const struct catalog *catalog,
                        const struct machine *machine, struct error *error);
