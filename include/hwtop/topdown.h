/*
 * The top-down tree of one core type. Each node is a metric, tma_NODE, and the tree says how they
 * relate; the drill and the tree view walk it. Below level 2, Intel's P-core shares overlap: they
 * can be ranked, but they do not add up to their parent.
 */
#pragma once

#include "hwtop/catalog.h"

#define NODE_PREFIX "tma_"
#define TOPDOWN_MAX_LEVEL 8

/* Strings are never NULL; "" stands for none. */
struct topdown_node {
    const char *name;     /* "tma_dram_bound" */
    const char *parent;   /* "" at level 1 */
    const char *label;    /* "DRAM" */
    const char *advice;   /* what it means in a program, and what to try */
    const char *share_of; /* "slots", "cycles", "uops", "fills", "parent", ... */
    const char *gate;     /* a node that must be flagged for this one to be */
    const char *or_else;  /* a node whose flag is enough for this one's */
    const char *locate;   /* the events to sample to find its code, between spaces */
    int level;
    bool is_leaf;
    bool is_evidence; /* it is hwtop's own, where the vendor's tree stops short of a cause */
};

/* Zeroed, it is empty. */
struct topdown_tree {
    ARRAY(struct topdown_node) nodes; /* each before its children */
};

/* The strings are the catalog's. A CPU with no top-down has no nodes. */
struct topdown_tree catalog_topdown(const struct catalog *catalog, const struct machine *machine,
                                    int core_type);
void topdown_free(struct topdown_tree *tree);

const struct topdown_node *topdown_find(const struct topdown_tree *tree,
                                        const char *name); /* or NULL */

/* The name without NODE_PREFIX, as the vendors write it. */
const char *node_short_name(const char *name);
