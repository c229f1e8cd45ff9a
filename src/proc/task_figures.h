/*
 * What /proc knows of one task, whoever owns it. The collectors read it where perf does not count.
 * Figures count from the task's birth, and are lost when it is reaped.
 */
#pragma once

#include "proc/figure_set.h"

/* The figures that the kernel sums for a whole process, its dead threads included. */
#define PROCESS_FIGURES                                                                            \
    (1U << FIGURE_BUSY_TIME | 1U << FIGURE_SYSTEM_TIME | 1U << FIGURE_FAULTS |                     \
     1U << FIGURE_MINOR_FAULTS | 1U << FIGURE_MAJOR_FAULTS)

/* Those that it keeps for each thread alone, and drops when the thread is gone. */
#define THREAD_ONLY_FIGURES                                                                        \
    (1U << FIGURE_WAIT_TIME | 1U << FIGURE_SWITCHES | 1U << FIGURE_MIGRATIONS)

struct task_stat {
    char comm[16];
    pid_t parent;
    uint64_t birth; /* in clock ticks since boot */
    int threads;    /* in its process, an exited main thread included */
    bool exited;    /* a zombie */
    bool exiting;   /* that, or on its way there */
    bool kernel_thread;
    char state;
    int last_cpu;
    uint64_t resident_bytes; /* of its process */
};

/* These fail with -ESRCH for a task that is gone. */

int task_stat_read(struct task_stat *stat, pid_t pid, pid_t tid);

/* wanted is 1 << figure; only the files that it needs are read. Other figures may come along. */
int thread_figures_read(struct figures *figures, pid_t pid, pid_t tid, unsigned wanted);

/* The same for PROCESS_FIGURES. reaped, unless NULL, gets those of the children it waited for. */
int process_figures_read(struct figures *figures, pid_t pid, unsigned wanted,
                         struct figures *reaped);

/* Whether its effective user or group is not its real one, as after a set-user-ID exec. */
bool process_is_set_id(pid_t pid);

/* Adds the processes that the thread has started and not yet waited for. */
void thread_children_read(intset *children, pid_t pid, pid_t tid);
void process_children_read(intset *children, pid_t pid);
