/*
 * Sums CPUs of which some lack a hardware count, for sums.c. A sum stands in for what is missing
 * by scaling up the rest. An idle CPU says nothing of a busy one, so each CPU's time weighs only
 * as much as it was busy, and a sum whose busy CPUs are mostly missing is missing too.
 */
#pragma once

#include "hwtop/frame.h"

struct uncounted_cpus {
    bool any;
    int busy_counter;                      /* or -1 */
    enum missing cause[PLAN_MAX_COUNTERS]; /* the weightiest among the CPUs that lack it */
};

void uncounted_cpus_find(struct uncounted_cpus *uncounted, const struct frame *frame);

/* Adds a CPU's counts to a sum, as row_add does. */
void uncounted_cpus_add(const struct uncounted_cpus *uncounted, const struct frame *frame,
                        struct row *sum, const struct row *cpu);

/* Once all CPUs are added, withholds the counts of a sum that too little stands behind. */
void uncounted_cpus_finish(const struct uncounted_cpus *uncounted, const struct frame *frame,
                           struct row *sum);
