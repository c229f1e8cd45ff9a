/*
 * All the groups of a plan, open on one thread, as in libperf. thread.c reads them into rows. With
 * -C, CPU rows or exit reports there is a set of groups for each CPU, and such groups' enabled
 * times mislead.
 */
#pragma once

#include "collect/collector.h"

/* Zeroed, it is closed. */
struct evlist {
    size_t count;
    struct perf_group *groups; /* CPU by CPU, where it is split by CPU */
    struct monitor *monitor;
    int *report_fds;           /* with reports: for each group, the last member, which reports it */
    struct reading *unclaimed; /* with reports: each read adds to it, for others to take from */
    bool is_stale;             /* its last read failed */
};

/* Opens one event of no plan, out of the spare descriptors. On failure *fd is -1. */
int monitor_open_event(struct monitor *monitor, int *fd, const struct perf_event_attr *attr,
                       pid_t pid, int cpu, int group_fd);
void monitor_close_event(struct monitor *monitor, int fd); /* or -1 */

/* The descriptors that one evlist takes. */
size_t evlist_descriptors(const struct monitor *monitor, bool reports);

/*
 * The place gives the thread, inherit and on_exec. exit_reports.h explains the reports. On failure
 * the evlist stays closed.
 */
int evlist_open(struct evlist *evlist, struct monitor *monitor, struct place place, bool reports);
void evlist_close(struct evlist *evlist);
bool evlist_is_open(const struct evlist *evlist);

/*
 * Adds the counts since the last read to the row, and to the CPU rows of by_cpu unless that is
 * NULL. Sets the CPU time behind them. Returns false if they are not to be trusted.
 */
bool evlist_read(struct evlist *evlist, struct row *row, struct frame *by_cpu, uint64_t *time);

/* Adds readings, one for each group, and may change them. Returns their CPU time. */
uint64_t evlist_add_reported(const struct evlist *evlist, struct reading *readings,
                             struct row *row);

/* Adds CPU time that no evlist saw, for this reason. With neither, it adds a true 0. */
void row_add_uncounted(struct row *row, const struct monitor *monitor, uint64_t time,
                       enum missing missing);

/* Takes back what evlists have added to a row. */
void row_discard_counts(struct row *row, const struct monitor *monitor);
