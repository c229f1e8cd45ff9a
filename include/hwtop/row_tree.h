/*
 * Puts process rows into the order of the process tree, for --tree and the dashboard. A parent
 * that did not run has no process row, so callers pass the frame's ROW_ANCESTOR rows along.
 */
#pragma once

#include "hwtop/frame.h"

#define TREE_MOST_DEPTH 63 /* deeper processes start a tree of their own */
#define TREE_PREFIX_SIZE (TREE_MOST_DEPTH * sizeof "│ " + sizeof "└─")

struct tree_node {
    size_t index;       /* among the rows that were given */
    size_t descendants; /* these follow it directly */
    int depth;
    uint64_t open_levels; /* 1 << depth, for each depth at which a sibling is still to come */
};

typedef ARRAY(struct tree_node) tree_node_list;

/*
 * The rows come in order of rank, and siblings go by the best rank within their subtrees. Rows
 * past the first top, and ancestor rows, are kept only where they lead to others. Ancestors above
 * the first fork are left out. The caller frees the list.
 */
tree_node_list row_tree(const struct row *const *rows, size_t count, size_t top);

/* The lines that lead to a node, such as "│ └─". Returns buffer. */
char *tree_prefix(char buffer[TREE_PREFIX_SIZE], const struct tree_node *node);
