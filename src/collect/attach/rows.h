/*
 * The process and thread rows of one frame, and the `unattributed` row that brings each kind up to
 * the total. Threads that run and descendants that have exited both add theirs here. The total is
 * measured apart from the rows and never summed from them.
 */
#pragma once

#include "collect/collector.h"
#include "proc/task_names.h"

#define TICK_SLACK (25 * NS_PER_MS) /* by which two of the scheduler's clocks may disagree */

struct rows {
    struct frame *frame;
    uid_t user;                       /* whose rows are shown, or ANY_USER */
    struct row *sums[ROW_KIND_COUNT]; /* of the rows, shown or not; NULL for a kind not wanted */
};

/* A row of no frame, to add counts in. The caller frees it. */
struct row *row_scratch(const struct plan *plan);
void row_clear(struct row *row, const struct plan *plan);

/*
 * Makes the task's CPU time the length of each figure. A sum then fills a gap from the work that
 * was seen, and not from time that the task slept through.
 */
void row_weigh_figures(struct row *row, const struct plan *plan, uint64_t time);

/* Stretches a count to a longer CPU time. On a hybrid, each core type keeps its share of that. */
void count_stretch(struct count *count, uint64_t counted_time, uint64_t time);

/* kinds is 1 << kind, for those that are wanted. */
void rows_begin(struct rows *rows, struct frame *frame, uid_t user, unsigned kinds);
void rows_end(struct rows *rows);

/* Adds counts to a task's row and labels it. Returns NULL if that row is not shown. */
struct row *rows_add(struct rows *rows, enum row_kind kind, const struct task_name *task,
                     const struct row *counts);

/* What the total has counted and the rows of one kind have not, for each counter. */
struct balance {
    double *counts;    /* negative if the rows, which are read a moment later, are ahead */
    bool is_estimated; /* some row was multiplexed */
};

/* Adds the frame's difference to the balance. */
void balance_add(struct balance *balance, const struct rows *rows, enum row_kind kind,
                 const struct row *total);

/*
 * Turns the balance into the `unattributed` row. Unless has_forked, every task has a row, and what
 * perf's counts differ by is noise. Returns whether it added the row.
 */
bool rows_add_unattributed(struct rows *rows, enum row_kind kind, const struct row *total,
                           struct balance *balance, bool has_forked);
