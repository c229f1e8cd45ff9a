/*
 * Charges a CPU's counts to the tasks that ran on it.
 *
 * Each group is sampled whenever a task leaves the CPU, and on a tick. What it counted between two
 * samples is a slice, and only a slice that cannot hold another task is charged to the sampled one.
 * One group on each CPU, the timeline, is never multiplexed and so knows each task's time.
 */
#pragma once

#include "collect/switches/task_table.h"

#define IDLE_TID 0
#define NO_TID (-1)

/* Time on the counters, in nanoseconds, and what one group counted in it. */
struct tally {
    double running;
    double values[GROUP_MAX_COUNTERS];
};

/* What was charged to one task since the ledger was last cleared. */
struct account {
    struct task *task;           /* NULL in the account for counts with no sure owner */
    bool estimated;              /* it got a share of a gap */
    bool read_late;              /* the task's figures were first read within this interval */
    double time[MAX_CORE_TYPES]; /* on the CPUs of each type */
    double *running;             /* for each of the plan's groups */
    double *values;              /* for each of its counters */
};

/* One sampled group on one CPU. */
struct lane {
    const struct group *group; /* with no counters, it need not be one of the plan's */
    struct snapshot last;
    pid_t ticked;   /* the task that the last sample caught running; else NO_TID */
    uint64_t stint; /* the CPU's, at the last sample */
    struct map weights;
    struct tally gap; /* not yet shared out */
};

/* Past its budget, a CPU's switches are sampled in bursts, with gaps between them. */
enum sampling { SAMPLING_ALL, SAMPLING_BURST, SAMPLING_GAP };

/* One CPU's part of the ledger. Set core_type and add the lanes; the rest starts as zero. */
struct ledger_cpu {
    int core_type;
    ARRAY(struct lane) lanes; /* the first is the timeline */
    enum sampling sampling;
    uint64_t stint;        /* grows whenever another task may have had the CPU */
    pid_t sampled, exited; /* the last task of a sample, and of an exit record */
    uint64_t time, settled_at, long_stints_until;
};

/* Set the first three fields; the rest starts as zero. */
struct ledger {
    const struct plan *plan;
    struct task_table *tasks;
    pid_t own_pid;
    ARRAY(struct account *) accounts;
    struct account *unattributed; /* or NULL; also among the accounts */
    bool fell_behind;             /* some of those are for want of room in a ring */
    bool lost_counts;             /* some are in no account, and may be any task's */
    struct arena arena;
};

/* Charges the slice that this sample ends. */
void ledger_book(struct ledger *ledger, struct ledger_cpu *cpu, struct lane *lane,
                 const struct record *sample, bool is_tick);

/* Takes note of a fork, comm, exit or lost record. */
void ledger_follow(struct ledger *ledger, struct ledger_cpu *cpu, const struct record *record);

/* Brings a lane up to a reading of its group, as far as the owner is known or never will be. */
void ledger_catch_up(struct ledger *ledger, struct ledger_cpu *cpu, struct lane *lane,
                     const struct snapshot *reading);

/* Shares out the CPU's gaps so far, in proportion to what tasks did in the bursts before them. */
void ledger_settle(struct ledger *ledger, struct ledger_cpu *cpu);

/* Call it with the CPU's ring drained. */
void ledger_set_sampling(struct ledger *ledger, struct ledger_cpu *cpu, enum sampling sampling);

/* A group's counts in an account. If it was multiplexed, they stand for all the task's time. */
struct reading account_reading(const struct account *account, const struct plan *plan,
                               const struct group *group, bool multiplexed);

uint64_t account_time(const struct account *account, int core_type /* or ANY_CORE_TYPE */);

/* Closes every account. */
void ledger_clear(struct ledger *ledger);

/* Whether a task lately kept the CPU for long enough that ticks alone can measure it. */
bool ledger_has_long_stints(const struct ledger_cpu *cpu);

void ledger_cpu_free(struct ledger_cpu *cpu);
