#pragma once

#include "perf/group.h"
#include "perf/ring.h"
#include "perf/task_record.h"

/* What each event that writes to a ring must ask for, along with sample_id_all. It may add
 * PERF_SAMPLE_CGROUP. */
#define RING_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_READ)
#define RING_READ_FORMAT                                                                           \
    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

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

void record_decode(struct record *record, const struct perf_event_header *header);
