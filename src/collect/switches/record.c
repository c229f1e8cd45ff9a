#include "collect/switches/record.h"

#include <string.h>

/* The layouts of perf_event_open(2), for RING_SAMPLE_TYPE and RING_READ_FORMAT. */

struct trailer { /* ends every record but a sample */
    int32_t pid, tid;
    uint64_t time, id;
};

struct raw_sample {
    struct perf_event_header header;
    int32_t pid, tid;
    uint64_t time, id, members, enabled, running, leader;
    uint64_t values[GROUP_MAX_COUNTERS + 2]; /* the counters, the tick, and perhaps the cgroup */
};

struct raw_task {
    struct perf_event_header header;
    int32_t pid, parent_pid, tid, parent_tid;
};

struct raw_comm {
    struct perf_event_header header;
    int32_t pid, tid;
    char name[COMM_SIZE];
};

union raw_record {
    struct perf_event_header header;
    struct raw_sample sample;
    struct raw_task task;
    struct raw_comm comm;
};

static void decode_sample(struct record *record, const struct raw_sample *raw)
{
    size_t words = (raw->header.size - offsetof(struct raw_sample, values)) / sizeof *raw->values;
    struct snapshot *snapshot = &record->sample.snapshot;

    if (raw->header.size <= offsetof(struct raw_sample, values) || raw->members - 2 >= words ||
        raw->members - 2 > GROUP_MAX_COUNTERS)
        return;
    record->kind = RECORD_SAMPLE;
    record->time = raw->time;
    record->pid = raw->pid;
    record->tid = raw->tid;
    record->sample.id = raw->id;
    record->sample.cgroup = words == raw->members ? raw->values[words - 1] : 0;
    snapshot->switches = raw->leader;
    snapshot->reading.enabled = raw->enabled;
    snapshot->reading.running = raw->running;
    memcpy(snapshot->reading.values, raw->values, (raw->members - 2) * sizeof *raw->values);
}

static void decode_sideband(struct record *record, const union raw_record *raw)
{
    struct trailer trailer;

    if (raw->header.size < sizeof(struct raw_task) + sizeof trailer)
        return;
    memcpy(&trailer, (const char *)raw + raw->header.size - sizeof trailer, sizeof trailer);
    record->time = trailer.time;
    record->pid = raw->task.pid;
    switch (raw->header.type) {
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        record->kind = raw->header.type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
        record->tid = raw->task.tid;
        record->parent.pid = raw->task.parent_pid;
        record->parent.tid = raw->task.parent_tid;
        break;
    case PERF_RECORD_COMM:
        record->kind = RECORD_COMM;
        record->tid = raw->comm.tid;
        record->comm.exec = raw->header.misc & PERF_RECORD_MISC_COMM_EXEC;
        memcpy(record->comm.name, raw->comm.name, COMM_SIZE);
        record->comm.name[COMM_SIZE - 1] = '\0';
        break;
    case PERF_RECORD_LOST: record->kind = RECORD_LOST; break;
    default: break;
    }
}

void record_decode(struct record *record, const struct perf_event_header *header)
{
    const union raw_record *raw = (const void *)header;

    record->kind = header->type == PERF_RECORD_LOST ? RECORD_LOST : RECORD_OTHER;
    if (header->type == PERF_RECORD_SAMPLE)
        decode_sample(record, &raw->sample);
    else
        decode_sideband(record, raw);
}
