/*
 * Each CPU's number of context switches, for the whole machine's collector. The kernel tells that
 * only to a perf event, and while one is open anywhere, even disabled, every switch costs more. So
 * when a CPU switches very often, the events are open for the start of each interval only, and the
 * exact total of /proc/stat is shared out by what they saw.
 */
#pragma once

#include "collect/collector.h"

/* Zeroed, it is stopped. */
struct switch_counts {
    struct monitor *monitor;
    const intset *skipped; /* CPUs to leave alone */
    struct map cpus;
    bool may_close, is_closed;
    uint64_t began, next_check, open_for;
    uint64_t total; /* of /proc/stat, when the interval began; 0 if that was not read */
};

/* Does nothing unless the plan wants switches that no group of its own counts. */
void switch_counts_start(struct switch_counts *counts, struct monitor *monitor,
                         const intset *skipped);

/* Begins the first interval. */
void switch_counts_begin(struct switch_counts *counts);

/* When to call switch_counts_check, or OS_FOREVER. Calling it sooner does nothing. */
uint64_t switch_counts_deadline(const struct switch_counts *counts);
void switch_counts_check(struct switch_counts *counts);

/* Fills in the frame's CPU rows, and begins the next interval. */
void switch_counts_collect(struct switch_counts *counts, struct frame *frame);

void switch_counts_stop(struct switch_counts *counts);
