#include "collect/attach/task_events.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "collect/attach/exit_reports.h"

#define MOST_THREADS 256    /* each has rings, which count against the limit on locked memory */
#define MOST_RECORDERS 4096 /* where each thread needs one on each CPU */
#define FORK_PAGES 128      /* shared out among the CPUs; a brief process takes 150 bytes */
#define REPORT_PAGES 32     /* for each CPU, shared out among the reporting events */
#define LEAST_PAGES 2
#define MOST_PAGES 32

struct event_ring {
    struct ring ring;
    struct task_events *events;
    void *owner;
    size_t group;
    size_t skipped, counters; /* the members before the group's counters, and those */
};

/* The layout of perf_event_open(2), for the read format of a group. */
struct raw_read {
    struct perf_event_header header;
    int32_t pid, tid;
    uint64_t members, enabled, running;
    uint64_t values[];
};

size_t task_events_descriptors(const struct monitor *monitor, size_t threads)
{
    size_t cpus = monitor->machine->cpus.count;
    size_t recorders = monitor->machine->access.cpus ? cpus : cpus * threads;

    return threads > MOST_THREADS || recorders > MOST_RECORDERS ? SIZE_MAX : cpus + recorders;
}

static struct perf_event_attr dummy_attr(void)
{
    struct perf_event_attr attr = software_attr(PERF_COUNT_SW_DUMMY);

    attr.sample_type = REPORT_SAMPLE_TYPE;
    attr.sample_id_all = true;
    return attr;
}

static size_t share_of(size_t pages, size_t rings)
{
    size_t share = MOST_PAGES;

    while (share > LEAST_PAGES && share * rings > pages)
        share /= 2;
    return share;
}

static int map_ring(struct task_events *events, struct event_ring wanted, int fd, size_t pages)
{
    struct event_ring *ring = xcalloc(1, sizeof *ring);

    *ring = wanted;
    ring->events = events;
    ring->ring = (struct ring){.owner = ring, .sample_type = REPORT_SAMPLE_TYPE};
    int status = ring_map(&ring->ring, fd, pages);
    if (status)
        free(ring);
    else
        *array_push(&events->rings) = ring;
    return status;
}

/* It belongs to an event on hwtop itself, as one on a target would hang up at the target's exit. */
static int open_fork_ring(struct task_events *events, int cpu, int *fd)
{
    struct perf_event_attr attr = dummy_attr();

    attr.disabled = attr.watermark = true;
    attr.wakeup_watermark = 1;
    int status = monitor_open_event(events->monitor, fd, &attr, 0, cpu, -1);
    return status ? status
                  : map_ring(events, (struct event_ring){0}, *fd,
                             share_of(FORK_PAGES, events->monitor->machine->cpus.count));
}

/* A tid of -1 is every task on the CPU. */
static int open_recorder(struct task_events *events, pid_t tid, int cpu, int ring_fd)
{
    struct perf_event_attr attr = dummy_attr();
    int *fd = array_push(&events->recorder_fds);

    attr.task = attr.comm = true;
    attr.inherit = tid >= 0;
    int status = monitor_open_event(events->monitor, fd, &attr, tid, cpu, -1);
    if (status == -ESRCH || status == -ENODEV) /* the thread has exited, or the CPU is offline */
        return 0;
    return status ? status : os_perf_set_output(*fd, ring_fd);
}

/* Each fork copies the inherited recorders, so those of whole CPUs cost the target less. */
int task_events_open(struct task_events *events, struct monitor *monitor, const intset *tids)
{
    const struct machine *machine = monitor->machine;
    int status = 0;

    events->monitor = monitor;
    for (size_t i = 0; !status && i < machine->cpus.count; i++) {
        int cpu = machine->cpus.at[i].id, *ring_fd = array_push(&events->ring_fds);

        status = open_fork_ring(events, cpu, ring_fd);
        if (!status && machine->access.cpus)
            status = open_recorder(events, -1, cpu, *ring_fd);
        for (size_t j = 0; !status && !machine->access.cpus && j < tids->count; j++)
            status = open_recorder(events, tids->at[j], cpu, *ring_fd);
    }
    if (status)
        task_events_close(events);
    return status;
}

int task_events_add_reports(struct task_events *events, const struct evlist *evlist, size_t evlists,
                            void *owner)
{
    size_t pages = share_of(REPORT_PAGES * events->monitor->online.count, evlists * evlist->count);
    int status = 0;

    for (size_t i = 0; !status && i < evlist->count; i++) {
        const struct perf_group *group = &evlist->groups[i];
        const struct event_ring wanted = {.owner = owner,
                                          .group = i,
                                          .skipped = group->fd_count - group->group->count,
                                          .counters = group->group->count};

        status = map_ring(events, wanted, evlist->report_fds[i], pages);
    }
    return status;
}

void task_events_watch(const struct task_events *events, poll_list *fds)
{
    array_each (fd, &events->ring_fds)
        *array_push(fds) = (struct pollfd){.fd = *fd, .events = POLLIN};
}

static bool decode_read(struct task_event *event, const struct event_ring *ring,
                        const struct raw_read *raw)
{
    size_t members = ring->skipped + ring->counters;

    if (raw->header.size < sizeof *raw + members * sizeof *raw->values || raw->members < members)
        return false;
    event->record.pid = raw->pid;
    event->record.tid = raw->tid;
    event->owner = ring->owner;
    event->group = ring->group;
    event->reading.enabled = raw->enabled;
    event->reading.running = raw->running;
    memcpy(event->reading.values, raw->values + ring->skipped,
           ring->counters * sizeof *raw->values);
    return true;
}

static void enqueue(void *owner, const struct perf_event_header *record, uint64_t time)
{
    const struct event_ring *ring = owner;
    struct task_event event = {.serial = ring->events->serial++};

    if (task_record_decode(&event.record, record, time) || record->type == PERF_RECORD_LOST ||
        (record->type == PERF_RECORD_READ && decode_read(&event, ring, (const void *)record)))
        *array_push(&ring->events->queue) = event;
}

static void drain(struct task_events *events)
{
    ring_list rings = {0};

    array_each (ring, &events->rings)
        *array_push(&rings) = &(*ring)->ring;
    rings_drain(&rings, enqueue);
    array_free(&rings);
}

static int by_time(const void *left, const void *right)
{
    const struct task_event *a = left, *b = right;

    if (a->record.time != b->record.time)
        return a->record.time < b->record.time ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/*
 * The rings are looked at one after another, so one pass may get a task's exit and miss its fork.
 * The second pass gets whatever came before the records of the first; its newer ones wait.
 */
void task_events_read(struct task_events *events,
                      void (*visit)(void *context, const struct task_event *event), void *context)
{
    uint64_t newest = 0;
    size_t done = 0;

    drain(events);
    if (!events->queue.count)
        return;
    array_each (event, &events->queue)
        newest = MAX(event->record.time, newest);
    drain(events);
    qsort(events->queue.at, events->queue.count, sizeof *events->queue.at, by_time);
    while (done < events->queue.count && events->queue.at[done].record.time <= newest)
        visit(context, &events->queue.at[done++]);
    events->queue.count -= done;
    memmove(events->queue.at, events->queue.at + done,
            events->queue.count * sizeof *events->queue.at);
}

void task_events_close(struct task_events *events)
{
    array_each (fd, &events->recorder_fds)
        monitor_close_event(events->monitor, *fd);
    array_each (ring, &events->rings) {
        ring_unmap(&(*ring)->ring);
        free(*ring);
    }
    array_each (fd, &events->ring_fds)
        monitor_close_event(events->monitor, *fd);
    array_free(&events->recorder_fds);
    array_free(&events->ring_fds);
    array_free(&events->rings);
    array_free(&events->queue);
    *events = (struct task_events){0};
}
