/*
 * The rings in which the kernel tells of the targets' descendants: each fork, new name and exit,
 * and the counts of each task that exits. descendants.c reads them as one stream. A ring is not
 * safe against two CPUs writing at once, so there is one for each CPU, and one for each reporting
 * event.
 */
#pragma once

#include "collect/attach/evlist.h"
#include "perf/ring.h"
#include "perf/task_record.h"

struct task_event {
    struct task_record record; /* its type may also be PERF_RECORD_READ or PERF_RECORD_LOST */
    size_t serial;             /* orders those of the same time */

    /* In a PERF_RECORD_READ */
    void *owner;
    size_t group; /* in the evlist */
    struct reading reading;
};

/* Zeroed, it is closed. */
struct task_events {
    struct monitor *monitor;
    ARRAY(int) ring_fds, recorder_fds; /* of the rings of each CPU, and of what writes to them */
    ARRAY(struct event_ring *) rings;
    ARRAY(struct task_event) queue;
    size_t serial;
};

/* The descriptors that it takes to follow that many threads, or SIZE_MAX if they are too many. */
size_t task_events_descriptors(const struct monitor *monitor, size_t threads);

/* Records the forks of these threads and their descendants, and perhaps of other tasks. */
int task_events_open(struct task_events *events, struct monitor *monitor, const intset *tids);

/* Adds the exit reports of an inherited evlist, which is one of that many. */
int task_events_add_reports(struct task_events *events, const struct evlist *evlist, size_t evlists,
                            void *owner);

/* Adds descriptors that turn readable at a fork, a new name or an exit. */
void task_events_watch(const struct task_events *events, poll_list *fds);

/* Visits what has happened since the last call, oldest first. */
void task_events_read(struct task_events *events,
                      void (*visit)(void *context, const struct task_event *event), void *context);

void task_events_close(struct task_events *events);
