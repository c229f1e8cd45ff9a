#include "hwtop/row_tree.h"

#include <string.h>

struct process {
    const struct row *row;
    struct process *namesake; /* the next one with the same PID */
    struct process *parent, *first_child, *last_child, *next_sibling;
    bool is_linked;
};

/* Of the processes that had the parent's PID, the last one to be born before the child. */
static struct process *parent_of(const struct map *by_pid, const struct row *child)
{
    struct process *best = NULL;

    for (struct process *each = map_get(by_pid, (uint64_t)child->parent); each;
         each = each->namesake)
        if ((!child->birth || each->row->birth <= child->birth) &&
            (!best || each->row->birth > best->row->birth))
            best = each;
    return best;
}

/* A process that would close a loop, as a damaged recording might have it, becomes a root. */
static void find_parents(struct process *processes, size_t count)
{
    struct map by_pid = {0};

    for (struct process *each = processes; each < processes + count; each++) {
        if (each->row->pid > 0) {
            each->namesake = map_get(&by_pid, (uint64_t)each->row->pid);
            map_put(&by_pid, (uint64_t)each->row->pid, each);
        }
    }
    for (struct process *each = processes; each < processes + count; each++) {
        struct process *parent = parent_of(&by_pid, each->row), *above = parent;

        while (above && above != each)
            above = above->parent;
        each->parent = above ? NULL : parent;
    }
    map_free(&by_pid);
}

static void add_child(struct process *parent, struct process *child)
{
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
    parent->last_child = child;
    child->is_linked = true;
}

struct walk {
    const struct process *processes;
    struct process roots;
    tree_node_list nodes;
};

static void visit(struct walk *walk, struct process *process, int depth, uint64_t open_levels)
{
    size_t place = walk->nodes.count;

    open_levels |= (uint64_t)(depth > 0 && process->next_sibling) << depth;
    *array_push(&walk->nodes) =
        (struct tree_node){(size_t)(process - walk->processes), 0, depth, open_levels};
    for (struct process *child = process->first_child, *next; child; child = next) {
        next = child->next_sibling;
        if (depth < TREE_MOST_DEPTH) {
            visit(walk, child, depth + 1, open_levels);
        } else {
            child->next_sibling = NULL;
            add_child(&walk->roots, child);
        }
    }
    walk->nodes.at[place].descendants = walk->nodes.count - place - 1;
}

tree_node_list row_tree(const struct row *const *rows, size_t count, size_t top)
{
    struct process *processes = xcalloc(count, sizeof *processes);
    struct walk walk = {.processes = processes};

    for (size_t i = 0; i < count; i++)
        processes[i].row = rows[i];
    find_parents(processes, count);
    for (size_t i = 0; i < count && i < top; i++)
        if (rows[i]->kind != ROW_ANCESTOR)
            for (struct process *each = &processes[i]; each && !each->is_linked;
                 each = each->parent)
                add_child(each->parent ? each->parent : &walk.roots, each);
    for (struct process *root = walk.roots.first_child; root; root = root->next_sibling) {
        struct process *fork = root;

        while (fork->row->kind == ROW_ANCESTOR && fork->first_child == fork->last_child)
            fork = fork->first_child;
        visit(&walk, fork, 0, 0);
    }
    free(processes);
    return walk.nodes;
}

char *tree_prefix(char buffer[TREE_PREFIX_SIZE], const struct tree_node *node)
{
    static const char *const lines[2][2] = {{"  ", "│ "}, {"└─", "├─"}};
    char *end = buffer;

    *end = '\0';
    for (int depth = 1; depth <= node->depth; depth++)
        end = stpcpy(end, lines[depth == node->depth][node->open_levels >> depth & 1]);
    return buffer;
}
