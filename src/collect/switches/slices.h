/*
 * Finds the task to which each of a CPU's counts belongs; the sampler feeds it samples and reads.
 *
 * Each group is sampled whenever a task leaves the CPU. What it counted between two samples is a
 * slice. A CPU's first group needs no hardware, so it sees every switch and knows who ran for how
 * long. The others may be off the counters at a switch: their slices go to a task only if the first
 * group shows that it had the CPU to itself, and tasks make up for the rest by scaling.
 */
#pragma once

#include "collect/switches/budget.h"
#include "collect/switches/gaps.h"
#include "collect/switches/group_sample.h"

/* Where a slice ends. */
struct slice_end {
    struct snapshot snapshot;
    pid_t tid;       /* or one of the stand-ins */
    bool is_leaving; /* the task was sampled at a switch, rather than caught running */
};

/* Who has had the CPU since a group's last slice, in nanoseconds. */
struct occupancy {
    pid_t tid; /* the task that had it longest */
    double task, idle, others;
};

/* One sampled group on one CPU. */
struct sliced_group {
    struct slice_source source;
    struct slice_end last;
    struct slice_end early; /* a sample that came before the first group's of the same switch */
    bool has_early;
    bool ignores_switches; /* its switch event is disabled */
    bool missed_switches;  /* it did not count them all since its last slice */
    struct occupancy occupancy;
    double idle_count, idle_time; /* of its first counter, in slices that were all idle */
    struct gap gap;
};

/* How a CPU has been used, in nanoseconds; switches.c lets the past fade. */
struct cpu_usage {
    double time;    /* all of it */
    double counted; /* with one of the hardware groups on the counters */
    double busy;    /* by tasks other than hwtop */
    double shared;  /* in timeslices about as long as the kernel's turns for groups */
};

/* Set charges and add the groups; the rest starts as zero. */
struct cpu_slices {
    struct charges *charges;
    ARRAY(struct sliced_group) groups;
    enum sampling sampling;
    bool ticks; /* a timer ends its slices too */
    struct cpu_usage usage;
    double timeslice;                                /* of the running task, so far */
    pid_t exited;                                    /* the task of the last exit record */
    uint64_t time, shared_out_at, long_slices_until; /* on perf's clock */
};

/* The first group must need no hardware. */
void slices_add_group(struct cpu_slices *cpu, const struct group *group, int core_type);

/* Forgets what a group counted before this read of it. */
void slices_begin(struct sliced_group *group, const struct snapshot *snapshot);

/* Charges the slice that a sample ends. Without a sample, the slice has no owner. */
void slices_take_sample(struct cpu_slices *cpu, struct sliced_group *group,
                        const struct group_sample *sample, struct slice_end *end);

void slices_take_task_record(struct cpu_slices *cpu, const struct task_record *record);

/* Notes that records were lost or held back. */
void slices_doubt(struct cpu_slices *cpu, enum doubt doubt);

/*
 * Charges a group's counts up to a read of it. False if that must wait for a sample to name the
 * running task. Take the first group first, and the others only once it has succeeded.
 */
bool slices_take_read(struct cpu_slices *cpu, struct sliced_group *group,
                      const struct snapshot *read);

void slices_share_out_gaps(struct cpu_slices *cpu);

/* Call it with the CPU's ring drained. */
void slices_set_sampling(struct cpu_slices *cpu, enum sampling sampling);

/* Whether the CPU lately went without a switch for long enough that ticks can measure it. */
bool slices_are_long(const struct cpu_slices *cpu);

void slices_free(struct cpu_slices *cpu);
