#include "collect/samples/record.h"

#include <string.h>
#include <sys/sysmacros.h>

struct raw_sample {
    struct perf_event_header header;
    uint64_t id, address;
    int32_t pid, tid;
    uint64_t time;
    int32_t cpu, reserved;
    uint64_t chain[]; /* if asked for: a length, then that many addresses */
};

struct raw_mmap2 {
    struct perf_event_header header;
    int32_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t rights, flags;
    char path[];
};

bool code_sample_decode(struct code_sample *sample, const struct perf_event_header *record)
{
    const struct raw_sample *raw = (const void *)record;

    if (record->type != PERF_RECORD_SAMPLE || record->size < sizeof *raw)
        return false;
    size_t words = (record->size - sizeof *raw) / sizeof *raw->chain;
    *sample = (struct code_sample){
        .event_id = raw->id,
        .address = raw->address,
        .pid = raw->pid,
        .tid = raw->tid,
        .cpu = raw->cpu,
        .in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
        .is_exact = record->misc & PERF_RECORD_MISC_EXACT_IP,
    };
    if (words && raw->chain[0] < words) {
        sample->chain = raw->chain + 1;
        sample->chain_length = raw->chain[0];
    }
    return true;
}

bool mapping_decode(struct mapping *mapping, pid_t *pid, const struct perf_event_header *record)
{
    const struct raw_mmap2 *raw = (const void *)record;

    if (record->type != PERF_RECORD_MMAP2 || record->size <= sizeof *raw ||
        !memchr(raw->path, '\0', record->size - sizeof *raw))
        return false;
    *pid = raw->pid;
    *mapping = (struct mapping){raw->start,  raw->start + raw->length,
                                raw->offset, makedev(raw->major, raw->minor),
                                raw->inode,  raw->path};
    return true;
}

uint64_t lost_decode(const struct perf_event_header *record)
{
    const uint64_t *words = (const void *)record;
    size_t at = record->type == PERF_RECORD_LOST ? 2 : 1;

    if (record->type != PERF_RECORD_LOST && record->type != PERF_RECORD_LOST_SAMPLES)
        return 0;
    return record->size > at * sizeof *words ? words[at] : 1;
}
