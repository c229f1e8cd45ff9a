#include "perf/ring.h"

#include <errno.h>
#include <string.h>

#include "os/os.h"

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

int sample_ring_map(struct sample_ring *ring, int fd, size_t pages)
{
    int status;

    while ((status = os_perf_map(fd, pages, &ring->page)) == -EPERM && pages > 1)
        pages /= 2;
    ring->pages = pages;
    return status;
}

void sample_ring_unmap(struct sample_ring *ring)
{
    if (ring->page)
        os_perf_unmap(ring->page, ring->pages);
    ring->page = NULL;
}

static void copy_out(void *to, const struct perf_event_mmap_page *page, uint64_t from, size_t size)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = from & (page->data_size - 1);
    size_t before_end = size < page->data_size - start ? size : page->data_size - start;

    memcpy(to, data + start, before_end);
    memcpy((char *)to + before_end, data, size - before_end);
}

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

/* Decodes the next record of this pass, if there is one, and gives its space back. */
static bool ring_advance(struct sample_ring *ring)
{
    uint64_t tail = ring->page->data_tail;
    union raw_record raw;

    if (tail == ring->head)
        return false;
    ring->next.kind = RECORD_OTHER;
    copy_out(&raw, ring->page, tail, sizeof raw.header);
    size_t size = raw.header.size;
    if (size < sizeof raw.header || size % sizeof(uint64_t) || size > ring->head - tail) {
        ring->next.kind = RECORD_LOST; /* with no way to find the next one */
        size = ring->head - tail;
    } else if (size <= sizeof raw) {
        copy_out(&raw, ring->page, tail, size);
        if (raw.header.type == PERF_RECORD_SAMPLE)
            decode_sample(&ring->next, &raw.sample);
        else
            decode_sideband(&ring->next, &raw);
    }
    __atomic_store_n(&ring->page->data_tail, tail + size, __ATOMIC_RELEASE);
    return true;
}

static void swap(struct sample_ring **rings, size_t a, size_t b)
{
    struct sample_ring *held = rings[a];

    rings[a] = rings[b];
    rings[b] = held;
}

/* Restores a heap that has the ring with the oldest record on top. */
static void sift_down(struct sample_ring **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && heap[child + 1]->next.time < heap[child]->next.time)
            child++;
        if (heap[at]->next.time <= heap[child]->next.time)
            return;
        swap(heap, at, child);
    }
}

void sample_rings_drain(ring_list *rings, void (*visit)(void *owner, const struct record *record))
{
    struct sample_ring **heap = rings->at;
    size_t count = 0;

    for (size_t i = 0; i < rings->count; i++) {
        heap[i]->head = __atomic_load_n(&heap[i]->page->data_head, __ATOMIC_ACQUIRE);
        if (ring_advance(heap[i]))
            swap(heap, count++, i);
    }
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count > 0) {
        visit(heap[0]->owner, &heap[0]->next);
        if (!ring_advance(heap[0]))
            swap(heap, 0, --count);
        sift_down(heap, count, 0);
    }
}
