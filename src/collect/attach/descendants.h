/*
 * Every task that the targets start, followed through the kernel's records, so that one which comes
 * and goes between two frames still gets its row. attach.c drives it. A task's exit report covers
 * its whole life, so it serves only if the task was born in the same interval. On kernels that
 * write no reports, the evlist that attach.c opens at the news of the fork stands in.
 */
#pragma once

#include "collect/attach/rows.h"
#include "collect/attach/task_events.h"
#include "proc/figure_set.h"

/* What the threads of one process share. It outlives the process's entry in /proc. */
struct lasting_process {
    struct task_name name; /* its strings are its own, and uid is ANY_USER if that is unknown */
    uint64_t first_look_up, last_look_up; /* in /proc, since its fork or last exec; or 0 */
    size_t references;
};

/* A thread with an inherited evlist, and what is known of the tasks that share that with it. */
struct ancestor {
    struct evlist evlist; /* a copy, which stays open for as long as it has descendants */
    pid_t target;         /* the process of -p, or the command, that it is counted with */
    bool has_reports;     /* from its descendants */
    size_t unreported;    /* the descendants whose counts have yet to be taken from unclaimed */
    enum {
        REST_OWN,     /* what they leave in unclaimed is the thread's own */
        REST_MIXED,   /* not in this interval; back to REST_OWN at its end */
        REST_UNKNOWN, /* never again, as some descendant may be unknown */
    } rest;
};

struct descendant {
    enum {
        DESCENDANT_YOUNG,    /* born in this interval; to EXITED, or to OLD at the interval's end */
        DESCENDANT_EXITED,   /* it has exited, and awaits its row; then to DONE */
        DESCENDANT_OLD,      /* its rows come from an evlist of its own; to ENDED at its exit */
        DESCENDANT_ENDED,    /* kept for its name until the interval ends */
        DESCENDANT_ANCESTOR, /* not a descendant, but listed to tell whose its children are */
        DESCENDANT_DONE,     /* kept for one more interval, as /proc may still list its zombie */
        DESCENDANT_FREE,
    } state;
    pid_t tid;
    char comm[COMM_SIZE];
    uint64_t birth; /* on perf's clock */
    bool has_exited;
    struct lasting_process *process;
    struct ancestor *ancestor;
    struct reading *readings; /* one for each group of the evlist, while they come in */
    size_t reports;
    struct row *reported; /* what they came to, and in what CPU time */
    uint64_t reported_time;

    /* Stand-ins for what it does not report */
    struct figures figures; /* as last seen in /proc */
    struct figures at_open; /* as they were when its own evlist opened */
    struct row *counts;     /* of an evlist of its own, or NULL */
    uint64_t counted_time;
};

/* Zeroed, it is closed and knows of no task. */
struct descendants {
    struct task_events events;
    struct task_names *names;
    unsigned figures; /* 1 << figure, for those to read from /proc */
    ARRAY(struct ancestor *) ancestors;
    ARRAY(struct descendant *) all;
    struct map by_tid; /* the latest to have each TID */
    enum { FORKED_NOTHING, FORKED_THREADS, FORKED_PROCESSES } forked; /* in this order */
    bool is_summary;  /* the frames are only summed, so the whole run counts as one interval */
    size_t missed;    /* the processes that ended in this interval before they could be counted */
    size_t too_brief; /* those that ended before each of their groups had a turn */
    bool has_reports; /* the kernel writes them */
    bool has_losses;  /* the kernel has dropped records */
};

bool descendants_are_followed(const struct descendants *descendants);

/* Adds a thread, one of that many, once the events are open. */
struct ancestor *descendants_add_ancestor(struct descendants *descendants,
                                          const struct evlist *inherited,
                                          const struct task_name *process, pid_t tid, size_t among);

/* Takes in the kernel's records. */
void descendants_read(struct descendants *descendants);

/* Asks /proc about the young tasks while it still has them; is_last ends the run. */
void descendants_look_up(struct descendants *descendants, bool is_last);

/* Call it just after a task has got an evlist of its own. */
void descendants_note_counted(struct descendants *descendants, pid_t tid);

/* Sets the name that the records give to a task that has exited, or that /proc did not name. */
void descendants_recall_name(const struct descendants *descendants, pid_t tid, bool is_unnamed,
                             struct task_name *name);

/* Whether the task is known to have been born before this interval. */
bool descendants_is_old(const struct descendants *descendants, pid_t tid);

/* The name borrows the task's strings. */
struct task_name descendant_name(struct descendant *task);

/* Adds the living processes that stem from a target, orphans included. */
void descendants_list_processes(const struct descendants *descendants, pid_t target, intset *pids);

/* Whether the tasks that still run get their rows only once the run ends. */
bool descendants_defer_rows(const struct descendants *descendants);

/* The task, if descendants_add_rows is to make its row for this interval; else NULL. */
struct descendant *descendants_claim(const struct descendants *descendants, pid_t tid);

/* After a read of its evlist: adds the thread's own counts, if they can be told from the rest. */
bool ancestor_add_own_counts(struct ancestor *ancestor, struct row *row, uint64_t *time);

/* Adds the rows of the tasks that have exited, and with is_last those that were deferred. */
void descendants_add_rows(struct descendants *descendants, struct rows *rows, bool is_last);

/* Call it after the last reading of an interval, and after the one that precedes the first. */
void descendants_end_interval(struct descendants *descendants);

void descendants_close(struct descendants *descendants);
