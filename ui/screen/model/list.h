/*
 * The sorted rows of one table on the screen, and its cursor. The dashboard and the views fill
 * their lists again after each frame and key. Once the user has moved the cursor, it follows its
 * row through every new order.
 */
#pragma once

#include "hwtop/row_tree.h"
#include "screen/keys.h"
#include "screen/model/scrollback.h"

#define SORT_KEY_SIZE 256

/* Sort keys besides column names, which hold no space. */
#define SORT_BY_ID "by id"
#define SORT_BY_USER "by user"
#define SORT_BY_NAME "by name"

/* A row, and a reference to the frame that it belongs to. */
struct entry {
    struct frame *frame;
    const struct row *row;
    double order;
    struct row *sum; /* of the tasks that are folded into it, until the list is filled again */
    int x, line;     /* its cell in a heat map, as last drawn; the totals are on line 0 */
    struct tree_node node; /* zeroed unless the list is a tree */
};

struct task_filter {
    char text[128]; /* in the id, name or command */
    char user[64];
    bool kernel_threads;
    const struct row *within; /* the process, name or cgroup that they belong to; or NULL */
};

struct list {
    enum row_kind kind;
    ARRAY(struct entry) entries;
    size_t totals; /* the first so many entries are sums of the others */
    size_t cursor;
    struct entry chosen;        /* where the user put the cursor; may be empty */
    char column[SORT_KEY_SIZE]; /* the sort key of tasks; for CPUs, what the heat map shows */
    bool inverted;
    bool is_tree;      /* while it lists processes */
    intset folded;     /* the PIDs whose subtrees are folded */
    struct arena sums; /* owns those of the entries */

    /* As last drawn. */
    size_t top;
    int lines;
    size_t across; /* the entries from one column to the next; 0 if there is one column */
    bool is_map;
};

/* The total, one for each core type of a hybrid, then the CPUs in groups of this kind. */
void list_fill_cpus(struct list *list, struct frame *frame, enum row_kind kind);

/*
 * Sorted, or as a tree. Tasks that ran a little earlier stay listed, in the frame where they last
 * did, and exited tasks of one name fold into one entry.
 */
void list_fill_tasks(struct list *list, const struct scrollback *scrollback, enum row_kind kind,
                     const struct task_filter *filter);

/*
 * Functions, or the parts of one, that have the text in them: by their share of an event, but
 * instructions by address. With no event, and then perhaps no frame, the list is empty.
 */
void list_fill_code(struct list *list, struct frame *frame, enum row_kind kind,
                    const struct row *function, const struct column *event, const char *text);

const struct entry *list_current(const struct list *list); /* NULL if it is empty */

/* Whether the user has put the cursor on an entry. */
bool list_has_pick(const struct list *list);

/* A list of tasks has no entry for the whole target, so it has no cursor until one is picked. */
bool list_has_cursor(const struct list *list);

/* Puts the cursor on an entry, and keeps it on that row from then on. */
void list_choose(struct list *list, size_t index);

bool list_shows_tree(const struct list *list);

/* Moves the cursor if the request is a vertical move. */
void list_move(struct list *list, enum request request);

/* Folds a tree, or moves to the next column or cell. Returns false in a plain list. */
bool list_move_across(struct list *list, int direction);

/* Whether the cursor is on the last line. */
bool list_is_at_end(const struct list *list);

void list_choose_column(struct list *list, const char *key);

/* A column that the plan lacks gives way to Busy, or for CPUs to the preset's leading metric. */
void list_keep_column(struct list *list, const struct plan *plan);

/* Lets go of the row, and returns the cursor to the top. */
void list_rewind(struct list *list);

/* Chooses the next match from this index on, wrapping around. Returns false if there is none. */
bool list_search(struct list *list, const char *text, size_t from);

void list_free(struct list *list);

/* Replaces an entry by a copy of another, or by an empty one if from is NULL. */
void entry_hold(struct entry *held, const struct entry *from);

/* The row whose values the entry shows in this frame; NULL if it did not run there. */
const struct row *entry_values(const struct entry *entry, const struct frame *shown);

/* Its kind, except that an ancestor is a process that did not run. */
enum row_kind row_listed_kind(const struct row *row);

/* The same CPU, task or cgroup in a frame, or NULL. */
const struct row *row_in_frame(const struct row *row, struct frame *frame);
