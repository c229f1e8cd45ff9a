/*
 * A frame is one interval's counts, by row. Every source yields frames, and every screen and writer
 * reads them. It holds no metrics: value.h computes those from the counts on demand.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "hwtop/duration.h"
#include "hwtop/map.h"
#include "hwtop/plan.h"

#define UNATTRIBUTED "unattributed" /* the id of the row for counts with no sure owner */

/*
 * One counter over one interval. Each reading is scaled for multiplexing as it comes in, so counts
 * add up across CPUs, threads and time. The times, in seconds, only tell how far to trust it.
 */
struct count {
    double value;  /* scaled to the time enabled - blind */
    float enabled; /* there was something to count */
    float running; /* it was really counted */
    float blind;   /* the part of enabled in readings that never ran */
    enum missing missing;
    uint32_t samples; /* in a row of code, how many the value rests on */
    float period;     /* the events per sample, as last set; 0 if it was counted */
};

/* Strings are never NULL, are safe to print, and belong to the frame. */
struct row {
    enum row_kind kind;
    const char *id;      /* "3", "S0-C3", "4121", "/system.slice", "cpu_atom" */
    const char *name;    /* "CPU 3", a task's comm, a cgroup's short name */
    const char *command; /* a task's command line, where it was looked up */
    const char *user;    /* a task's owner, likewise */
    const char *cgroup;  /* a task's cgroup id, likewise */
    int number;          /* the id, where it is a number; else -1 */
    pid_t pid;           /* a task's process; else 0 */
    uint64_t birth;      /* tells apart tasks that had the same id */
    int core_type;       /* when all its CPUs share one; else ANY_CORE_TYPE */
    int cpus;            /* the CPUs summed in it; 0 for tasks and cgroups */
    bool kernel_thread, exited;
    bool estimated;    /* its counts were inferred in part, whatever their coverage */
    pid_t parent;      /* of a task's process; 0 if unknown */
    int tasks;         /* summed in it by row_add_task */
    const char *state; /* from TASK_STATES; "" unless it and the next two were read */
    int last_cpu;
    uint64_t resident_bytes;
    const char *object;    /* the program or library that code is in */
    const char *function;  /* the id of the function that a line, instruction or stack is in */
    const char *file;      /* of a line or an instruction, whose text is in command */
    int line;              /* or 0 */
    bool vanished;         /* only the baseline had it, so its counts are 0 */
    uint64_t busy_time;    /* in nanoseconds, to rank tasks by whatever is counted; 0 if unknown */
    struct count counts[]; /* one for each of the plan's counters */
};

typedef ARRAY(struct row *) row_list;
typedef ARRAY(struct frame *) frame_list;

/* How the sampling went. */
struct sample_stats {
    uint64_t samples;
    uint64_t exact; /* of those, at the very instruction that caused them */
    uint64_t lost, throttles;
    uint64_t chains, cut_chains; /* a call chain is cut where it turns to junk */
};

struct frame {
    struct plan *plan;
    uint64_t timestamp;        /* of its end, in nanoseconds since 1970; 0 if unknown */
    uint64_t time;             /* of its end, in nanoseconds since the start */
    uint64_t interval;         /* as measured; 0 if unknown */
    double own_cpu;            /* the CPUs that hwtop itself kept busy; negative if unknown */
    const char *target;        /* "PID 4121 (postgres)", "make -j8"; "" for the whole machine */
    bool ends_command;         /* the command that hwtop launched exited in it */
    enum row_kind whole;       /* the kind whose rows add up to the total */
    ARRAY(const char *) notes; /* one line each, the weightiest first */
    row_list rows[ROW_KIND_COUNT];
    unsigned derived; /* 1 << kind, for rows that frame_rows summed and no source gave */
    struct map index;
    int references;
    struct arena arena;
    struct sample_stats sampling;
    const char *by;  /* the word of --by with which it was recorded, or "" */
    int run;         /* from 1 up, when the frame is one whole run of several; else 0 */
    bool is_summary; /* it covers the whole run, rather than one interval */
    bool one_user;   /* -u has left out the other users' tasks */
    frame_list runs; /* those of which it is the mean, if it is one; see runs.h */
    uint64_t uncollected[ROW_KIND_COUNT]; /* of a sum's interval; see frame_length */
};

/* Reading a frame */

struct frame *frame_ref(struct frame *frame);
void frame_unref(struct frame *frame);

/* The rows of one kind. Coarser kinds are summed from finer ones on first use, and kept. */
const row_list *frame_rows(struct frame *frame, enum row_kind kind);
const struct row *frame_total(struct frame *frame);

/* The row that all the rows of code add up to; NULL if nothing was being sampled. */
const struct row *frame_profile(const struct frame *frame);

/* Whether both hold samples, and of different things. */
bool frames_sample_apart(const struct frame *a, const struct frame *b);

/*
 * The time that rows of this kind cover. That is the interval, except in a sum: the dashboard
 * collects threads, cgroups and samples only while a view needs them.
 */
uint64_t frame_length(const struct frame *frame, enum row_kind kind);

/* Adds the CPUs that a core, a socket or the like consists of. */
void row_cpus(const struct frame *frame, const struct row *row, intset *cpus);

/* How long a task ran, well enough to rank tasks by whatever is counted. */
double row_seconds_run(const struct row *row, const struct plan *plan);

/* The same CPU, task or cgroup as a row of another frame, or NULL. */
const struct row *frame_find(struct frame *frame, enum row_kind kind, const char *id,
                             uint64_t birth);

size_t frame_bytes(const struct frame *frame);

/* Adds a later frame to a running sum, which starts as NULL and keeps its first frame's plan. */
void frame_accumulate(struct frame **sum, const struct frame *frame);

/* The same for the rows of code alone, and without the notes. */
void frame_accumulate_code(struct frame **sum, const struct frame *frame);

/* Making one */

struct frame *frame_new(struct plan *plan, enum row_kind whole);

/* Finds or adds a row. A new one is named after its id, and every count is unsupported. */
struct row *frame_row(struct frame *frame, enum row_kind kind, const char *id, uint64_t birth);

/* The same for a numeric id. CPU rows get their name and core type from the machine. */
struct row *frame_numbered_row(struct frame *frame, enum row_kind kind, int number, uint64_t birth);

/* Gives a row another id, which no row of its kind has, and no birth. */
void frame_rename_row(struct frame *frame, struct row *row, const char *id);

/* A copy for one of the frame's strings, made safe to print. */
const char *frame_text(struct frame *frame, const char *text);

/* Adds a note, unless it is there already. */
void frame_note(struct frame *frame, const char *format, ...) PRINTF_LIKE(2, 3);

/* One reading, scaled from its running to its enabled time (in nanoseconds) and rounded. */
struct count count_scaled(double raw, uint64_t enabled, uint64_t running);

/* The sum is missing only if every part of it is. */
void count_add(struct count *sum, const struct count *part);

void row_add(struct row *sum, const struct row *part, const struct plan *plan);

/* In bytes, with its counts. */
size_t row_size(const struct plan *plan);

/* A copy that shares the row's strings and is in no frame. The caller frees it. */
ALLOCATES struct row *row_copy(const struct row *row, const struct plan *plan);

/* A row that is in no frame, with empty strings and every count unsupported. */
struct row *row_blank(struct arena *arena, const struct plan *plan, enum row_kind kind);

/* Like row_add, but a figure that was not read for each of the tasks is missing from their sum. */
void row_add_task(struct row *sum, const struct row *task, const struct plan *plan);

/* Says why a row lacks a group, unless it has measured counts of it. */
void row_lack_group(struct row *row, const struct group *group, enum missing missing);
