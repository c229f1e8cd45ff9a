/* The threads of one process, kept up to date. */
#pragma once

#include "collect/attach/thread.h"

struct process {
    pid_t pid;
    uint64_t birth;
    ARRAY(struct thread) threads;
    struct figures figures; /* of the whole, as last read */
    bool is_handpicked;     /* only the threads that it was given are followed */
    bool is_changing;       /* there may be threads that are not listed */
    bool is_gone;
};

/* Fails with -ESRCH. Lists no thread yet. */
int process_find(struct process *process, pid_t pid);

/* Whether /proc still has this very process, if only as a zombie. If not, it is gone for good. */
bool process_is_there(struct process *process);

struct thread *process_add_thread(struct process *process, pid_t tid);

/* Appends the threads that are not listed yet, with nothing open. Returns how many. */
size_t process_list_threads(struct process *process);

/*
 * Closes the threads that have exited; collect them first. Returns whether one only seemed to: it
 * has escaped its taps by a set-user-ID exec, and goes on uncovered.
 */
bool process_bury_threads(struct process *process, struct pursuit *pursuit);

/* Closes and forgets all that it has listed. */
void process_drop_threads(struct process *process, struct pursuit *pursuit);

/* Tasks that came and went between two looks show only in the CPU time of the whole. */
void harvest_add_unseen_time(struct harvest *harvest, const struct run *run,
                             const struct figures *whole);

/*
 * Fills a row from a harvest. whole is what /proc says that the same threads did, and those that
 * were never listed too; where it is silent, the threads' own figures are summed.
 */
void row_settle_harvest(struct row *row, const struct pursuit *pursuit,
                        const struct harvest *harvest, const struct figures *whole);
