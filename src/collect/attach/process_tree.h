/* A target process and the processes that it starts after the attach. They share one row. */
#pragma once

#include "collect/attach/busiest.h"

struct family {
    struct pursuit *pursuit;
    ARRAY(struct process) members; /* the target first, and parents before their children */
    intset handpicked;             /* with -t, the only threads to follow */
    intset elders;                 /* the children that the target had before the attach */
    bool knows_elders;
    bool is_launched; /* by hwtop, so all the children that it waits for are family */
    bool was_reported_over;
    bool is_over; /* the target has exited */

    /* From start to stop */
    bool inherits;             /* lineage taps make the total; else the busiest threads' own do */
    bool is_doubtful;          /* they may miss some task */
    bool has_grown;            /* some task has been born */
    bool births_are_unseen;    /* in this interval, for all that is known */
    struct perf_group witness; /* of a command's first page faults */
    struct figures departed;   /* of the members that are gone */
    struct figures figures;    /* of them all, as last read */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): thread is a declarator */
#define each_thread(thread, family)                                                                \
    array_each (member, &(family)->members)                                                        \
        array_each (thread, &member->threads)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Lists the members and their threads afresh. Returns the number of threads. */
size_t family_muster(struct family *family);

/* Opens a lineage tap on each thread, in bounded time and so that none is counted twice. */
void family_tap(struct family *family, bool on_exec);

/* Follows the threads without lineage taps. */
void family_watch(struct family *family);

void family_rebase(struct family *family);

/*
 * Takes in the tasks that have been born, with_names while they are still there to be asked.
 * Returns whether there were any.
 */
bool family_find_newcomers(struct family *family, bool with_names);

/* Adds the family's row and its threads' rows. The harvest's sums start empty. */
struct row *family_collect(struct family *family, struct harvest *harvest);

/* Whether some lineage tap is still open, for tasks that may outlive the target. */
bool family_has_heirs(const struct family *family);

/* Whether the target still runs, by /proc. */
bool family_is_alive(struct family *family);

void family_stop(struct family *family);
void family_free(struct family *family);
