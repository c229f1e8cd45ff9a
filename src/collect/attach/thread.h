/*
 * One thread that is being counted, for -p and for an ordinary user's task table. It may have two
 * evlists: an inherited one, which feeds the total, and its own, which feeds its row. With neither,
 * its files in /proc give what they can.
 */
#pragma once

#include "collect/attach/descendants.h"
#include "collect/attach/mmap_page.h"

#define BUSY (1U << FIGURE_BUSY_TIME)
#define MOST_COVERAGE 0.99 /* of a count that is not exact, so that it is marked */

/* What all the threads of one collector share. Zeroed but for the monitor, it is stopped. */
struct attach_context {
    struct monitor *monitor;
    struct task_names names;
    struct descendants descendants; /* of the targets; closed in the table of own tasks */
    bool reports;                   /* the inherited evlists have exit reports */
    bool may_count;                 /* this user may open perf events on tasks */
    unsigned figures;               /* 1 << figure, to read from /proc for every thread */
    unsigned fallbacks;             /* and for those that have no counts */
    struct row *part;               /* a thread's counts, on their way into its rows */
    struct row *inherited_part;     /* the same with those of its descendants */
};

/* Each state leads only to those below it. */
enum thread_state {
    THREAD_NEW,       /* listed, with nothing opened yet */
    THREAD_INHERITED, /* an inherited evlist counts it: the one opened on it, or an ancestor's */
    THREAD_SEPARATE,  /* none does, so only its own evlist or /proc can add it to the total */
    THREAD_GONE,
};

/* Each frame looks at every thread, so all that it needs of one that slept comes first. */
struct thread {
    enum thread_state state;
    unsigned records; /* enum recorded that have yet to be acted on */
    struct mmap_page page;
    uint64_t weight;  /* its CPU time, the recent counting for more */
    int open_error;   /* why it cannot have counters, or 0 */
    bool was_running; /* at the last read, so it may have stayed on its CPU since */
    bool own_is_late; /* that evlist opened in the course of this interval */
    pid_t pid, tid;
    struct evlist inherited;   /* counts it and every task that it starts */
    struct evlist own;         /* counts it alone */
    struct ancestor *ancestor; /* what its descendants report to, or NULL */
    struct figures *figures;   /* as last read; NULL for most, which perf counts */
};

/* Some threads' sums over one interval. */
struct thread_sums {
    struct frame *frame;
    struct frame *by_cpu; /* the frame again, if CPU rows are wanted of these threads */
    struct rows *rows;
    bool thread_rows;        /* are wanted */
    bool tells_apart;        /* a row needs each thread's own counts: that one, or its process's */
    struct row *total;       /* with each count in it once */
    struct row *process;     /* the own counts of one process's threads; may be NULL */
    uint64_t process_time;   /* behind those */
    bool has_unknown;        /* one of them ran, and what it did is not known */
    uint64_t counted_time;   /* the CPU time behind the total, by perf's clock */
    uint64_t uncounted_time; /* what is missing from it, by the scheduler's */
    struct figures figures;
    bool has_evlists, is_unreliable;
    bool has_gaps; /* some thread's figures were lost */
};

void attach_context_start(struct attach_context *context, bool may_count, bool needs_busy_time);
void attach_context_stop(struct attach_context *context);

/* Opens its page and inherited evlist, again if a task that it starts inherits only a part. */
void thread_open_inherited(struct thread *thread, struct attach_context *context, bool on_exec);
void thread_open_own(struct thread *thread, struct attach_context *context, bool on_exec);

/* Says that all it has done falls in this interval. */
void thread_count_from_birth(struct thread *thread);
void thread_forget_figures(struct thread *thread);

/* Forgets what it did until now. */
void thread_baseline(struct thread *thread, struct attach_context *context);

/* Call it after the baseline: until it has a recent past, its whole life stands in for that. */
void thread_weigh_by_lifetime(struct thread *thread);

/* Adds what it did since the last call or the baseline, and reads its records. */
void thread_collect(struct thread *thread, struct attach_context *context,
                    struct thread_sums *sums);

/* Whether it is known to have exited or exec'd, so that process_close_exited has work to do. */
bool thread_may_have_ended(const struct thread *thread);

/* Whether only an evlist of its own can count it, or tell it apart from the rest. */
bool thread_needs_own(const struct thread *thread, bool tells_apart);

void thread_close(struct thread *thread);
