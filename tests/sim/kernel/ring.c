/* Mapped pages, and the records that go into their rings. */
#include <errno.h>
#include <string.h>

#include "sim/kernel/kernel.h"

struct record {
    struct perf_event_header header;
    uint64_t words[READ_WORDS_MAX + 16];
    size_t count;
};

/* Where and when a record comes about. */
struct origin {
    const struct thread *thread;
    int cpu;
    uint64_t time;
};

int os_perf_map(int fd, size_t data_pages, struct perf_event_mmap_page **page)
{
    int status = sim_enter(CALL_MAP);
    struct event *event = sim_event(fd);

    *page = NULL;
    if (status < 0 || !event)
        return status < 0 ? status : -EBADF;
    if ((event->attr.inherit && event->cpu < 0) || data_pages & (data_pages - 1) || event->ring)
        return -EINVAL;

    struct ring *ring = xcalloc(1, sizeof *ring);
    *ring = (struct ring){xcalloc(1 + data_pages, PAGE), data_pages * PAGE, .owner = event};
    ring->page->data_offset = PAGE;
    ring->page->data_size = ring->size;
    ring->page->lock = 2;
    map_put(&sim.rings, (uintptr_t)ring->page, ring);
    event->ring = ring;
    *page = ring->page;
    return 0;
}

static void release(struct ring *ring)
{
    struct event *owner = ring->owner;
    const event_list *lists[] = {&sim.task_groups,
                                 owner->cpu < 0 ? &sim.task_groups : &sim_cpu(owner->cpu)->groups};

    for (size_t i = 0; i < LENGTH(lists); i++)
        array_each (leader, lists[i])
            array_each (member, &(*leader)->members)
                if ((*member)->ring == ring)
                    (*member)->ring = NULL;
    free(ring->page);
    free(ring);
    sim_release_event(owner);
}

void os_perf_unmap(struct perf_event_mmap_page *page, size_t data_pages)
{
    struct ring *ring = map_get(&sim.rings, (uintptr_t)page);

    if (!page)
        return;
    if (!ring || ring->size != data_pages * PAGE)
        sim_panic("%zu data pages are unmapped, but were not mapped", data_pages);
    map_remove(&sim.rings, (uintptr_t)page);
    release(ring);
}

void sim_unmap_all(void)
{
    size_t cursor = 0;

    for (struct ring *ring; (ring = map_next(&sim.rings, &cursor));)
        release(ring);
    map_free(&sim.rings);
}

size_t sim_open_maps(void)
{
    return sim.rings.count;
}

short sim_poll_event(struct event *event)
{
    if (!event->ring || (event->thread && !event->thread->alive))
        return POLLHUP;
    bool readable = event->ring->readable;
    event->ring->readable = false;
    return readable ? POLLIN : 0;
}

static void begin(struct record *record, uint32_t type, uint16_t misc)
{
    record->header = (struct perf_event_header){type, misc, 0};
    record->count = 0;
}

static void put(struct record *record, uint64_t word)
{
    record->words[record->count++] = word;
}

static uint64_t pair(pid_t first, pid_t second)
{
    return (uint32_t)first | (uint64_t)(uint32_t)second << 32;
}

static uint64_t ids_of(const struct thread *thread)
{
    return thread ? pair(thread->process->pid, thread->tid) : 0;
}

static bool samples_switches(const struct event *event)
{
    return !event->unit && event->code == PERF_COUNT_SW_CONTEXT_SWITCHES &&
           event->attr.sample_period && event->state == EVENT_ON;
}

/* Linux 6.12 prepares one record for all of a CPU's switch samplers, with the first one's id. */
static uint64_t sample_id(const struct event *event)
{
    if (samples_switches(event) && event->cpu >= 0 && sim.model->version >= LINUX(6, 12))
        array_each (leader, &sim_cpu(event->cpu)->groups)
            array_each (member, &(*leader)->members)
                if (samples_switches(*member))
                    return (*member)->id;
    return event->id;
}

/* The fields that samples and the other records' trailers have in the same order. */
static void put_origin(struct record *record, const struct event *event, struct origin origin)
{
    uint64_t fields = event->attr.sample_type;

    if (fields & PERF_SAMPLE_TID)
        put(record, ids_of(origin.thread));
    if (fields & PERF_SAMPLE_TIME)
        put(record, origin.time);
    if (fields & PERF_SAMPLE_ID)
        put(record, record->header.type == PERF_RECORD_SAMPLE ? sample_id(event) : event->id);
    if (fields & PERF_SAMPLE_STREAM_ID)
        put(record, event->id);
    if (fields & PERF_SAMPLE_CPU)
        put(record, (uint64_t)origin.cpu);
}

static void put_trailer(struct record *record, const struct event *event, struct origin origin)
{
    if (!event->attr.sample_id_all)
        return;
    put_origin(record, event, origin);
    if (event->attr.sample_type & PERF_SAMPLE_IDENTIFIER)
        put(record, event->id);
}

static size_t size_of(const struct record *record)
{
    return sizeof record->header + record->count * sizeof *record->words;
}

static void append(struct ring *ring, struct record *record)
{
    char *data = (char *)ring->page + PAGE;
    size_t size = size_of(record), at = ring->page->data_head % ring->size;
    size_t first = size < ring->size - at ? size : ring->size - at;

    record->header.size = (uint16_t)size;
    memcpy(data + at, record, first);
    memcpy(data, (char *)record + first, size - first);
    ring->page->data_head += size;
}

static void wake_if_due(struct ring *ring)
{
    const struct perf_event_attr *attr = &ring->owner->attr;
    bool marked = attr->watermark && attr->wakeup_watermark;

    if (ring->page->data_head - ring->woken_at >
        (marked ? attr->wakeup_watermark : ring->size / 2)) {
        ring->woken_at = ring->page->data_head;
        ring->readable = true;
    }
}

static void output(const struct event *event, struct record *record, struct origin origin)
{
    struct ring *ring = event->ring;
    size_t needed = size_of(record);
    struct record lost;

    if (ring->lost) {
        begin(&lost, PERF_RECORD_LOST, 0);
        put(&lost, event->id);
        put(&lost, ring->lost);
        put_trailer(&lost, event, origin);
        needed += size_of(&lost);
    }
    if (ring->page->data_head - ring->page->data_tail + needed >= ring->size) {
        ring->lost++;
        return;
    }
    if (ring->lost)
        append(ring, &lost);
    ring->lost = 0;
    append(ring, record);
    wake_if_due(ring);
}

void sim_write_sample(struct event *event, const struct thread *thread, int cpu, uint64_t time)
{
    uint64_t fields = event->attr.sample_type;
    struct origin origin = {thread, cpu, time};
    struct record record;

    if (!event->ring)
        return;
    uint64_t chain[SIM_MAX_CHAIN] = {0};
    size_t depth = fields & PERF_SAMPLE_IP ? sim_call_chain(event, thread, cpu, chain) : 0;

    begin(&record, PERF_RECORD_SAMPLE, depth ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL);
    if (fields & PERF_SAMPLE_IDENTIFIER)
        put(&record, event->id);
    if (fields & PERF_SAMPLE_IP)
        put(&record, chain[0]);
    put_origin(&record, event, origin);
    if (fields & PERF_SAMPLE_PERIOD)
        put(&record, event->attr.sample_period);
    if (fields & PERF_SAMPLE_READ)
        record.count += sim_read_event(event, record.words + record.count);
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        put(&record, 1 + depth);
        put(&record, (uint64_t)(depth ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL));
        for (size_t i = 0; i < depth; i++)
            put(&record, chain[i]);
    }
    if (fields & PERF_SAMPLE_CGROUP)
        put(&record, sim_cgroup_inode(thread));
    output(event, &record, origin);
}

void sim_write_throttling(struct event *event, void *context)
{
    struct origin origin = {NULL, event->cpu, sim.now};
    struct record record;

    (void)context;
    if (!event->ring || !event->attr.sample_period)
        return;
    begin(&record, sim.throttled ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE, 0);
    put(&record, sim.now);
    put(&record, event->id);
    put(&record, event->id);
    put_trailer(&record, event, origin);
    output(event, &record, origin);
}

struct news {
    uint32_t type;
    const struct thread *subject;
    struct origin origin;
};

static void put_name(struct record *record, const char *name)
{
    size_t length = strlen(name), words = length / sizeof(uint64_t) + 1;

    record->words[record->count + words - 1] = 0;
    memcpy(record->words + record->count, name, length + 1);
    record->count += words;
}

static bool hears(const struct event *event, const struct news *news)
{
    const struct perf_event_attr *attr = &event->attr;

    return event->ring && event->state == EVENT_ON &&
           (attr->comm || (attr->task && news->type != PERF_RECORD_COMM)) &&
           (event->cpu < 0 || event->cpu == news->origin.cpu) &&
           (!event->cgroup || sim_in_cgroup(news->origin.thread, event->cgroup)) &&
           (!event->thread || sim_event_follows(event, news->origin.thread));
}

static void tell(struct event *event, void *context)
{
    const struct news *news = context;
    const struct thread *subject = news->subject, *creator = news->origin.thread;
    bool fork = news->type == PERF_RECORD_FORK, comm = news->type == PERF_RECORD_COMM;
    struct record record;

    if (!hears(event, news))
        return;
    begin(&record, news->type, comm ? PERF_RECORD_MISC_COMM_EXEC : 0);
    if (comm) {
        put(&record, ids_of(subject));
        put_name(&record, subject->name);
    } else {
        put(&record,
            pair(subject->process->pid, fork ? creator->process->pid : subject->process->parent));
        put(&record, pair(subject->tid, fork ? creator->tid : subject->process->parent));
        put(&record, sim.now);
    }
    put_trailer(&record, event, news->origin);
    output(event, &record, news->origin);
}

void sim_announce(uint32_t record_type, const struct thread *thread)
{
    const struct thread *actor = record_type == PERF_RECORD_FORK ? thread->creator : thread;

    sim_visit_events(tell, &(struct news){record_type, thread, {actor, actor->cpu, sim.now}});
}
