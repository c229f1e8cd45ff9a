/*
 * One process and the list of its threads, for process_tree.c and own_tasks.c. Listing threads is
 * costly, so it is done again only when something says that the list may be out of date.
 */
#pragma once

#include "collect/attach/thread.h"

enum process_state {
    PROCESS_UNLISTED,       /* it may have threads that are not listed */
    PROCESS_LISTED,         /* until one of them forks */
    PROCESS_CHOSEN_THREADS, /* with -t, only the threads that it was given are followed */
    PROCESS_GONE,           /* for good, from any of the above */
};

struct process {
    enum process_state state;
    pid_t pid;
    uint64_t birth;
    bool has_ends; /* some thread may have ended since process_close_exited */
    ARRAY(struct thread) threads;
    struct figures figures; /* of the whole, as last read */
    struct figures reaped;  /* likewise, of the children that it has waited for */
    struct figures delta;   /* of the whole, between the last two reads */
};

/* Fails with -ESRCH. Lists no thread yet. */
int process_find(struct process *process, pid_t pid);

/* Whether /proc still has this very process, if only as a zombie. If not, it is gone for good. */
bool process_is_there(struct process *process);

struct thread *process_add_thread(struct process *process, pid_t tid);

void process_mark_unlisted(struct process *process);

/* Appends the threads that are not listed yet, with nothing open. Returns how many. */
size_t process_list_threads(struct process *process);

/* Adds what its threads did since the last call. Returns their enum recorded. */
unsigned process_collect(struct process *process, struct attach_context *context,
                         struct thread_sums *sums);

/*
 * Closes the threads that have exited; collect them first. Returns whether one only seemed to exit:
 * a set-user-ID exec ended its events, and it runs on uncounted.
 */
bool process_close_exited(struct process *process, struct attach_context *context);

/* Closes and forgets all that it has listed. */
void process_drop_threads(struct process *process, struct attach_context *context);

/* Tasks that came and went between two polls show only in the CPU time of the whole. */
void sums_add_unseen_time(struct thread_sums *sums, const struct monitor *monitor,
                          const struct figures *whole);

/*
 * Fills a row from the sums. whole is what /proc says that the same threads did, and those that
 * were never listed too; where it is silent, the threads' own figures are summed.
 */
void row_fill_from_sums(struct row *row, const struct attach_context *context,
                        const struct thread_sums *sums, const struct figures *whole);
