/*
 * One target of -p, -t or a command, and the processes that it starts after the attach. attach.c
 * has a tree for each target. Its total comes from inherited evlists, which also count the tasks
 * that are never found in /proc.
 */
#pragma once

#include "collect/attach/tree_figures.h"

enum target_kind { TARGET_PROCESS, TARGET_THREADS, TARGET_COMMAND };

struct process_tree {
    struct attach_context *context;
    enum target_kind kind;
    enum { TARGET_RUNNING, TARGET_EXITED, TARGET_EXIT_REPORTED } state; /* in this order */
    int pidfd; /* turns readable when the target exits; or -1, and /proc is polled */
    ARRAY(struct process) processes; /* the target first, and parents before their children */
    intset tids;                     /* of TARGET_THREADS */
    intset older_children;           /* those from before the attach, which are left out */

    /* From start to stop */
    enum {
        TOTAL_OF_THREADS, /* the sum of the busiest threads' own evlists */
        TOTAL_INHERITED,
        TOTAL_INCOMPLETE, /* inherited, but a race or a set-user-ID exec may have lost some task */
    } total;
    enum {
        FORKS_NONE,
        FORKS_EARLIER, /* where FORKS_RECENT goes at the end of an interval */
        FORKS_RECENT,  /* tasks may have come and gone unseen in this interval */
    } forks;
    struct perf_group exec_faults; /* counts a command's first page faults */
    struct tree_figures figures;
    double unseen_time; /* that perf has counted and /proc has not shown, over the last frames */
    bool has_separate;  /* threads, which no inherited evlist counts */
    bool has_children;  /* processes, so that the total is no longer the target's row */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): thread is a declarator */
#define each_thread(thread, tree)                                                                  \
    array_each (process, &(tree)->processes)                                                       \
        array_each (thread, &process->threads)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Lists the processes and their threads afresh. Returns the number of threads. */
size_t process_tree_list(struct process_tree *tree);

/* Opens an inherited evlist on each thread, in bounded time and so that none is counted twice. */
void process_tree_attach(struct process_tree *tree);

/* Whether it is a command that is still held, so that counting must start at its exec. */
bool process_tree_awaits_exec(const struct process_tree *tree);

/* Opens the pages of the new threads, and no evlist. */
void process_tree_watch(struct process_tree *tree);

/* Lets the descendants of each attached thread, which is one among so many, report to it. */
void process_tree_follow_descendants(struct process_tree *tree, size_t among);

/* Forgets what the tasks did until now. */
void process_tree_baseline(struct process_tree *tree);

/* Adds new tasks, with_names while /proc still has them. Returns whether there were any. */
bool process_tree_find_new(struct process_tree *tree, bool with_names);

/* Adds the tree's counts to total, and its tasks' rows to the frame. The sums start empty. */
void process_tree_collect(struct process_tree *tree, struct thread_sums *sums, struct row *total);

/* Whether some inherited evlist is still open, for tasks that may outlive the target. */
bool process_tree_is_counting(const struct process_tree *tree);

/* Whether the target still runs, by /proc. */
bool process_tree_is_alive(struct process_tree *tree);

void process_tree_stop(struct process_tree *tree);
void process_tree_free(struct process_tree *tree);
