/*
 * The tasks that have been seen running, kept up by the kernel's fork, comm and exit records.
 * slices.c finds a sample's task here. /proc is asked about a task once it has run, and is never
 * scanned, so the cost follows what ran.
 */
#pragma once

#include "perf/task_record.h"
#include "proc/cgroup_index.h"
#include "proc/task_names.h"

struct task {
    struct task_name name; /* its birth is the row's; user and command are NULL until known */
    struct task *leader;   /* its process's main thread, which may be itself */
    char *cgroup;          /* or NULL */
    uint64_t cgroup_inode; /* as last sampled, where the kernel tells */
    uint64_t exited_at;    /* on perf's clock; 0 while it lives */

    struct charge *charge;  /* its latest in this interval, or NULL */
    bool read_late;         /* its figures were first read within this interval */
    struct figures figures; /* as last read from /proc */

    /* The rest is private to the table. */
    struct task *parent; /* from its fork until it has been identified */
    uint64_t first_seen; /* on perf's clock */
    uint64_t started;    /* its birth according to /proc, or 0 */
    uint64_t checked_at, retires_at;
    size_t other_threads; /* the other threads that it leads */
    bool pending;
    bool has_new_program;    /* since it was last identified */
    bool may_have_new_user;  /* that program may be set-user-ID */
    bool is_below_perf_root; /* by /proc, it is not at the root of perf's hierarchy */
    bool located;            /* its cgroup was read, and is not just its parent's */
};

typedef ARRAY(struct task *) task_list;

/* Zeroed, it is empty. */
struct task_table {
    struct cgroup_index *cgroups; /* set to have every task's cgroup looked up */
    struct map by_tid;
    task_list pending; /* to be identified, parents before their children */
    task_list exited;
    uint64_t doubted_at;
    size_t swept_count;
};

/* The task that has this TID now, or NULL. */
struct task *task_table_find(const struct task_table *table, pid_t tid);

/* The task with these ids, which are positive. It is added if it is new. */
struct task *task_table_find_or_add(struct task_table *table, pid_t pid, pid_t tid, uint64_t time);

void task_table_follow(struct task_table *table, const struct task_record *record);

/* Notes that records were missed, so that any process may have changed. */
void task_table_doubt(struct task_table *table);

/* Drops the readings from /proc, when counting starts afresh. */
void task_table_forget_figures(struct task_table *table);

/* Queues a process for another look-up if the last was long ago: its owner may have changed. */
void task_table_recheck(struct task_table *table, struct task *leader, uint64_t now);

/* Looks up the tasks that are new or changed. One that is already gone takes after its parent. */
void task_table_identify(struct task_table *table);

/* Reads which cgroup a living task is in now. */
void task_locate(struct task *task, struct cgroup_index *cgroups);

/*
 * The id of the cgroup that a task was in when a sample named this inode, which may be 0; or NULL
 * if that cannot be known. Sets is_guess if it is only that of the task's parent.
 */
const char *task_cgroup_at(struct task *task, struct cgroup_index *cgroups, uint64_t inode,
                           bool *is_guess);

/* Frees the tasks that have been gone for a while. None may be pending or have a charge. */
void task_table_retire(struct task_table *table);

void task_table_free(struct task_table *table);
