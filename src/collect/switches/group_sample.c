#include "collect/switches/group_sample.h"

#include <string.h>

/* The layout of perf_event_open(2), for SAMPLE_FIELDS and SAMPLE_READ_FORMAT. */
struct raw_sample {
    struct perf_event_header header;
    int32_t pid, tid;
    uint64_t time, id, member_count;
    uint64_t words[]; /* a value and an id for each member, then perhaps the cgroup */
};

bool group_sample_decode(struct group_sample *sample, const struct perf_event_header *record)
{
    const struct raw_sample *raw = (const void *)record;

    if (record->type != PERF_RECORD_SAMPLE || record->size < sizeof *raw)
        return false;
    size_t words = (record->size - sizeof *raw) / sizeof *raw->words;
    if (!raw->member_count || raw->member_count > GROUP_MAX_MEMBERS ||
        raw->member_count > words / 2)
        return false;
    sample->time = raw->time;
    sample->pid = raw->pid;
    sample->tid = raw->tid;
    sample->event_id = raw->id;
    sample->leader_id = raw->words[1];
    sample->cgroup = words > 2 * raw->member_count ? raw->words[words - 1] : 0;
    sample->member_count = raw->member_count;
    for (size_t i = 0; i < raw->member_count; i++)
        sample->values[i] = raw->words[2 * i];
    return true;
}

void snapshot_take(struct snapshot *snapshot, const struct perf_group *open, const uint64_t *values)
{
    const uint64_t *counters = values + open->first_counter;
    size_t count = open->group->count;

    memcpy(snapshot->values, counters, count * sizeof *counters);
    snapshot->switches = counters[count + EVENT_SWITCHES];
    snapshot->running = counters[count + EVENT_CLOCK];
}
