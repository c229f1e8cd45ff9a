/* The rows of one list on the screen, in order, and a cursor that stays on its row. */
#pragma once

#include "screen/model/scrollback.h"
#include "screen/screen.h"

/* Sort keys besides column names, which hold no space. */
#define SORT_BY_ID "by id"
#define SORT_BY_USER "by user"
#define SORT_BY_NAME "by name"

/* A row, and a reference to the frame that it belongs to. */
struct entry {
    struct frame *frame;
    const struct row *row;
    double order;
};

struct task_filter {
    char text[128]; /* in the id, name or command */
    char user[64];
    bool kernel_threads;
    const struct row *within; /* a process or cgroup that the tasks are part of; or NULL */
};

struct roster {
    enum row_kind kind;
    ARRAY(struct entry) entries;
    size_t totals; /* the first so many entries are sums of the others */
    size_t cursor;
    struct entry chosen;        /* where the user put the cursor; may be empty */
    char column[SORT_KEY_SIZE]; /* the sort key of tasks; for CPUs, what the heat map shows */
    bool inverted;

    /* As last drawn. */
    size_t top;
    int lines;
    size_t down, across; /* the entries that the cursor passes in one step; across may be 0 */
};

/* The total, one for each core type of a hybrid, then the CPUs in groups of this kind. */
void roster_list_cores(struct roster *roster, struct frame *frame, enum row_kind kind);

/* Sorted. Tasks that ran a little earlier stay listed, in the frame where they last did. */
void roster_list_tasks(struct roster *roster, const struct playhead *playhead, enum row_kind kind,
                       const struct task_filter *filter);

const struct entry *roster_current(const struct roster *roster); /* NULL if it is empty */

/* Puts the cursor on an entry, and keeps it on that row from then on. */
void roster_choose(struct roster *roster, size_t index);

void roster_choose_column(struct roster *roster, const char *key);

/* Lets go of the row, and returns the cursor to the top. */
void roster_rewind(struct roster *roster);

/* Chooses the next match from this index on, wrapping around. Returns false if there is none. */
bool roster_search(struct roster *roster, const char *text, size_t from);

void roster_free(struct roster *roster);

/* Replaces an entry by a copy of another, or by an empty one if from is NULL. */
void entry_hold(struct entry *held, const struct entry *from);

/* The same CPU, task or cgroup in a frame, or NULL. */
const struct row *row_in_frame(const struct row *row, struct frame *frame);
