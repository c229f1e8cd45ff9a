/* One thread that is being followed: by its gate, its taps and its files in /proc. */
#pragma once

#include "collect/attach/evlist.h"
#include "collect/attach/mmap_page.h"
#include "proc/figure_set.h"
#include "proc/task_names.h"

#define BUSY (1U << FIGURE_BUSY_TIME)
#define TICK_SLACK (25 * NS_PER_MS) /* by which two of the scheduler's clocks may disagree */

/* What all the threads of one collector share. Zeroed but for the run, it is stopped. */
struct pursuit {
    struct run *run;
    struct task_names names;
    bool gated;            /* threads get gates */
    unsigned figures;      /* 1 << figure, to read from /proc for every thread */
    unsigned stand_ins;    /* and for those that have no counts */
    struct row *part;      /* a thread's counts, on their way into its rows */
    struct row *inherited; /* the same for its lineage */
};

struct thread {
    pid_t pid, tid;
    struct gate gate;
    struct tap lineage;     /* counts it and every task that it starts */
    struct tap own;         /* counts it alone */
    struct figures figures; /* as last read */
    uint64_t weight;        /* its CPU time, the recent counting for more */
    unsigned news;          /* enum gate_news that has yet to be acted on */
    int refusal;            /* why it cannot have counters, or 0 */
    bool is_met;            /* what it needs has been opened, or tried */
    bool is_covered;        /* its own lineage tap counts it, or an ancestor's */
    bool is_running;        /* it was at the last look, and may have stayed on its CPU since */
    bool is_gone;
};

/* Some threads' sums over one interval. */
struct harvest {
    struct frame *frame;
    struct frame *by_cpu;   /* the frame again, if CPU rows are wanted of these threads */
    bool thread_rows;       /* are wanted */
    struct row *total;      /* with each count in it once */
    struct row *named;      /* the sum of the thread rows; may be NULL */
    uint64_t tapped_time;   /* the CPU time behind the total, by perf's clock */
    uint64_t untapped_time; /* what is missing from it, by the scheduler's */
    struct figures figures;
    bool has_taps, is_spoiled;
    bool has_gaps; /* some thread's figures were lost */
};

void pursuit_start(struct pursuit *pursuit, bool gated, bool needs_busy_time);
void pursuit_stop(struct pursuit *pursuit);

/* A row of no frame, to add counts in. The caller frees it. */
struct row *row_scratch(const struct plan *plan);
void row_clear(struct row *row, const struct plan *plan);

/* Opens its gate and its lineage tap, so that no task it starts inherits half of the tap. */
void thread_open_lineage(struct thread *thread, struct pursuit *pursuit, bool on_exec);
void thread_open_own(struct thread *thread, struct pursuit *pursuit, bool on_exec);

/* Forgets what it did until now. */
void thread_rebase(struct thread *thread, struct pursuit *pursuit);

/* Right after a rebase: until it has a recent past, its whole life stands in for that. */
void thread_weigh_by_lifetime(struct thread *thread);

/* Adds what it did since the last call, or since the rebase. Its news is then up to date. */
void thread_collect(struct thread *thread, struct pursuit *pursuit, struct harvest *harvest);

/* Whether it takes a tap of its own to count it, or with thread_rows to tell it from its kin. */
bool thread_needs_own(const struct thread *thread, bool thread_rows);

void thread_close(struct thread *thread);
