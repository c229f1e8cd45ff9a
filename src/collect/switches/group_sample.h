/*
 * One sample of a group: who was on the CPU, and what the group had counted by then. The sampler
 * decodes samples and slices.c charges them. A sample names its group by the leader's id among its
 * values: Linux 6.3 and later prepare one record for all switch samplers of a CPU, so that
 * PERF_SAMPLE_ID may be that of another group, or of another program.
 */
#pragma once

#include "perf/group.h"

/* What each event that samples a group asks for. It may add PERF_SAMPLE_CGROUP. */
#define SAMPLE_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_READ)
#define SAMPLE_READ_FORMAT (PERF_FORMAT_GROUP | PERF_FORMAT_ID)

/* The events that follow the counters in a sampled group. */
enum sampling_event { EVENT_SWITCHES, EVENT_CLOCK, SAMPLING_EVENTS };

struct group_sample {
    uint64_t time;  /* on perf's own clock */
    pid_t pid, tid; /* 0 for the idle task and those of other PID namespaces; -1 once reaped */
    uint64_t event_id, leader_id;
    uint64_t cgroup; /* the inode of the task's cgroup, or 0 */
    size_t member_count;
    uint64_t values[GROUP_MAX_MEMBERS];
};

/* A group's totals at one moment, from a sample or a read. */
struct snapshot {
    uint64_t switches; /* those that it saw */
    uint64_t running;  /* its time on the counters */
    uint64_t values[GROUP_MAX_COUNTERS];
};

/* False if the record is no whole sample. */
bool group_sample_decode(struct group_sample *sample, const struct perf_event_header *record);

/* values has one for each member of the open group. */
void snapshot_take(struct snapshot *snapshot, const struct perf_group *open,
                   const uint64_t *values);
