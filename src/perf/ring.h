/* The kernel's ring of records for one CPU, and all CPUs' rings read as one. */
#pragma once

#include "perf/group.h"

/* What each event that writes to a ring must ask for, along with sample_id_all. It may add
 * PERF_SAMPLE_CGROUP. */
#define RING_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_READ)
#define RING_READ_FORMAT                                                                           \
    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

#define COMM_SIZE 16

enum record_kind {
    RECORD_OTHER,
    RECORD_SAMPLE,
    RECORD_FORK,
    RECORD_COMM,
    RECORD_EXIT,
    RECORD_LOST
};

/* A group's totals at one moment. */
struct snapshot {
    uint64_t switches; /* its leader's count */
    struct reading reading;
};

struct record {
    enum record_kind kind;
    uint64_t time;  /* on perf's own clock */
    pid_t pid, tid; /* 0 for the idle task, and -1 for one that has been reaped */
    union {
        struct {
            uint64_t id;     /* of the event that took it */
            uint64_t cgroup; /* the inode of the task's cgroup, or 0 */
            struct snapshot snapshot;
        } sample;
        struct {
            pid_t pid, tid;
        } parent;
        struct {
            char name[COMM_SIZE];
            bool exec;
        } comm;
    };
};

/* Zeroed, it is unmapped. */
struct sample_ring {
    struct perf_event_mmap_page *page;
    size_t pages;
    uint64_t head;      /* how far this pass reads */
    struct record next; /* the oldest record not yet visited */
    void *owner;        /* the caller's */
};

typedef ARRAY(struct sample_ring *) ring_list;

/* Maps at most that many pages, a power of two; fewer if this user may not lock so many. */
int sample_ring_map(struct sample_ring *ring, int fd, size_t pages);
void sample_ring_unmap(struct sample_ring *ring);

/* Visits all that the rings hold, oldest first, and frees its space. Reorders the list. */
void sample_rings_drain(ring_list *rings, void (*visit)(void *owner, const struct record *record));
