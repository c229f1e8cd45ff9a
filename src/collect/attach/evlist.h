/*
 * All the groups of a plan, open on one thread, as in libperf. thread.c reads them into rows. With
 * -C or CPU rows there is a set of groups for each CPU, and such groups' enabled times mislead.
 */
#pragma once

#include "collect/collector.h"

/* Zeroed, it is closed. */
struct evlist {
    struct run *run;
    struct perf_group *groups; /* CPU by CPU, where it is split by CPU */
    size_t count;
    bool is_stale; /* its last read failed */
};

/* The descriptors that one evlist takes. */
size_t evlist_descriptors(const struct run *run);

/* The place gives the thread, inherit and on_exec. On failure the evlist stays closed. */
int evlist_open(struct evlist *evlist, struct run *run, struct place place);
void evlist_close(struct evlist *evlist);
bool evlist_is_open(const struct evlist *evlist);

/*
 * Adds the counts since the last read to the row, and to the CPU rows of by_cpu unless that is
 * NULL. Sets the CPU time behind them. Returns false if they are not to be trusted.
 */
bool evlist_read(struct evlist *evlist, struct row *row, struct frame *by_cpu, uint64_t *time);

/* Adds CPU time that no evlist saw, for this reason. With no time and no reason it adds a true 0.
 */
void row_add_uncounted(struct row *row, const struct run *run, uint64_t time, enum missing missing);

/* Takes back what evlists have added to a row. */
void row_discard_counts(struct row *row, const struct run *run);
