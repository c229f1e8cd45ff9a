#include "collect/samples/sampler.h"

#include <errno.h>
#include <math.h>
#include <sys/param.h>

#include "collect/samples/record.h"
#include "os/os.h"
#include "probe/probe.h"

#define RING_PAGES 32
#define CHAIN_FACTOR 2      /* call chains need a larger ring */
#define THREAD_RING_SHARE 4 /* and the rings of single threads must be smaller, being many */
#define MAX_DESCRIPTORS 16384
#define MAX_THREAD_RINGS 128
#define LEAST_TIME_FOR_RATE NS_PER_MS
#define LEAST_TIME_FOR_SOFTWARE_RATE (10 * NS_PER_MS) /* every program starts with many faults */

/* A group's read starts with these words; each member's follow. */
enum { WORD_MEMBERS, WORD_ENABLED, WORD_RUNNING, WORD_FIRST_VALUE };

/* Opening */

static uint64_t sample_type_of(const struct code_sampler *sampler)
{
    return SAMPLE_TYPE | (monitor_wants(sampler->monitor, ROW_STACK) ? PERF_SAMPLE_CALLCHAIN : 0);
}

static int open_event(struct code_sampler *sampler, struct perf_event_attr attr,
                      const struct place *place, int leader)
{
    if (!sampler->monitor->spare_descriptors)
        return -EMFILE;
    attr.sample_type = sample_type_of(sampler);
    attr.sample_id_all = true;
    /* New kernels deny an ordinary user the kernel's part of a chain, even where it is empty. */
    attr.exclude_callchain_kernel = attr.exclude_kernel;
    attr.inherit = place->inherit;
    attr.disabled = leader < 0;
    attr.enable_on_exec = leader < 0 && place->on_exec;
    int fd = os_perf_open(&attr, place->pid, place->cpu, leader,
                          place->cgroup ? PERF_FLAG_PID_CGROUP : 0);
    sampler->monitor->spare_descriptors -= fd >= 0;
    return fd;
}

static void close_event(struct code_sampler *sampler, int fd)
{
    os_close(fd);
    sampler->monitor->spare_descriptors++;
}

/* For one CPU, or with -1 for one thread. Returns the descriptor to send records to. */
static int open_ring(struct code_sampler *sampler, pid_t tid, int cpu)
{
    size_t pages =
        (size_t)RING_PAGES * (monitor_wants(sampler->monitor, ROW_STACK) ? CHAIN_FACTOR : 1);
    int fd = open_event(sampler, software_attr(PERF_COUNT_SW_DUMMY),
                        &(struct place){.pid = tid, .cpu = cpu}, -1);

    if (fd < 0)
        return sampler->refusal = fd;
    struct sample_ring *ring = xcalloc(1, sizeof *ring);
    *ring = (struct sample_ring){
        .ring = {.owner = sampler->owner, .sample_type = sample_type_of(sampler)}, .fd = fd};
    if (ring_map(&ring->ring, fd, cpu < 0 ? pages / THREAD_RING_SHARE : pages) == 0) {
        *array_push(&sampler->rings) = ring;
        return fd;
    }
    close_event(sampler, fd);
    free(ring);
    return sampler->refusal = -ENOBUFS;
}

static void close_group(struct code_sampler *sampler, struct open_group *open)
{
    while (open->fd_count)
        close_event(sampler, open->fds[--open->fd_count]);
}

static int join_group(struct code_sampler *sampler, struct open_group *open,
                      struct perf_event_attr attr, const struct place *place, int ring)
{
    int fd = open_event(sampler, attr, place, open->fd_count ? open->fds[0] : -1);

    if (fd < 0)
        return fd;
    open->fds[open->fd_count++] = fd;
    return os_perf_set_output(fd, ring);
}

static int add_sampling_event(struct code_sampler *sampler, struct open_group *open,
                              struct sampled_event *event, const struct place *place, int ring)
{
    struct perf_event_attr attr = probe_attr(&event->encoding);
    uint64_t id;
    int status;

    attr.sample_period = event->period;
    attr.exclude_idle = event->encoding.type == PERF_TYPE_SOFTWARE;
    for (;; event->precision--) {
        attr.precise_ip = (unsigned)event->precision & 3U;
        status = join_group(sampler, open, attr, place, ring);
        if (!event->precision || (status != -EOPNOTSUPP && status != -EINVAL))
            break;
    }
    if (!status && !(status = os_perf_id(open->fds[open->fd_count - 1], &id)))
        map_put(&sampler->events, id, event);
    return status;
}

static int open_members(struct code_sampler *sampler, struct open_group *open,
                        const struct place *place, int ring)
{
    struct perf_event_attr dummy = software_attr(PERF_COUNT_SW_DUMMY);
    int status = 0;

    dummy.mmap = dummy.mmap2 = dummy.comm = dummy.comm_exec = dummy.task = true;
    if (!open->sampled->group)
        status = join_group(sampler, open, dummy, place, ring);
    array_each (event, &open->sampled->events)
        if (!status)
            status = add_sampling_event(sampler, open, event, place, ring);
    if (status)
        close_group(sampler, open);
    return status;
}

static int open_group(struct code_sampler *sampler, struct open_place *into,
                      struct sampled_group *sampled, const struct place *place, int ring)
{
    size_t room = sampled->events.count + 2;
    struct open_group open = {sampled, 0, xcalloc(room, sizeof(int)),
                              xcalloc(room, sizeof(uint64_t))};
    /* What was invalid in the last place too is no race. */
    int status, tries = place->inherit && sampled->refusal != -EINVAL ? OPEN_TRIES : 1;

    while (open_may_have_raced(status = open_members(sampler, &open, place, ring)) && --tries)
        continue;
    /* Precise events fit fewer counters, so the first may have left no room for the last. */
    if (status == -EINVAL && sampled_group_give_up_precision(sampled))
        status = open_members(sampler, &open, place, ring);
    if (sampled->refusal)
        sampled->refusal = status;
    if (status) {
        free(open.fds);
        free(open.values);
    } else {
        *array_push(&into->groups) = open;
    }
    return status;
}

static void open_place(struct code_sampler *sampler, const struct place *place, int ring)
{
    struct open_place open = {0};
    int status = ring < 0 ? ring : open_group(sampler, &open, sampler->groups.at, place, ring);

    if (status) {
        sampler->refusal = status == -ESRCH ? sampler->refusal : status;
        return;
    }
    array_each (sampled, &sampler->groups)
        if (sampled->group &&
            group_counts_on(sampler->monitor->machine, sampled->group, place->cpu))
            open_group(sampler, &open, sampled, place, ring);
    *array_push(&sampler->places) = open;
}

static void open_on_cpus(struct code_sampler *sampler, const sampled_threads *threads)
{
    const struct population *population = sampler->population;

    array_each (cpu, &population->cpus) {
        int ring = open_ring(sampler, 0, *cpu);
        struct place place = {
            .pid = population->cgroup_fd, .cpu = *cpu, .cgroup = population->cgroup_fd >= 0};

        if (population->on_cpus)
            open_place(sampler, &place, ring);
        array_each (thread, threads) {
            place = (struct place){.pid = thread->tid,
                                   .cpu = *cpu,
                                   .inherit = !intset_has(&population->tids, thread->tid),
                                   .on_exec = sampler->population->is_held};
            open_place(sampler, &place, ring);
        }
    }
}

static void open_by_thread(struct code_sampler *sampler, sampled_threads *threads, size_t most)
{
    sampled_threads_rank(threads);
    sampler->threads_left_out = threads->count > most ? threads->count - most : 0;
    for (size_t i = 0; i < threads->count - sampler->threads_left_out; i++) {
        struct place place = {
            .pid = threads->at[i].tid, .cpu = -1, .on_exec = sampler->population->is_held};

        open_place(sampler, &place, open_ring(sampler, place.pid, -1));
    }
}

void code_sampler_open(struct code_sampler *sampler)
{
    size_t spare = sampler->monitor->spare_descriptors, for_place = 1;
    size_t limit = MIN(spare, MAX_DESCRIPTORS);
    sampled_threads threads = {0};

    array_each (group, &sampler->groups) {
        for_place += group->events.count;
        group->refusal = -ENODEV;
    }
    sampler->threads_left_out = 0;
    if ((sampler->refusal = sampler->population->refusal))
        return;
    if (!sampler->population->on_cpus)
        population_threads(sampler->population, &threads);
    size_t fitting = limit / (for_place + 1), cpus = sampler->population->cpus.count;
    size_t needed = (sampler->population->on_cpus ? 1 : threads.count) * cpus * (for_place + 1);

    sampler->descriptors_lacking =
        needed > spare && (needed <= MAX_DESCRIPTORS || fitting < MAX_THREAD_RINGS) ? needed - spare
                                                                                    : 0;
    sampler->by_thread = threads.count * cpus > fitting;
    if (sampler->by_thread)
        open_by_thread(sampler, &threads, MIN(fitting, MAX_THREAD_RINGS));
    else
        open_on_cpus(sampler, &threads);
    array_free(&threads);
}

static void each_leader(const struct code_sampler *sampler, int (*act)(int fd))
{
    array_each (place, &sampler->places)
        array_each (open, &place->groups)
            act(open->fds[0]);
}

static void note_periods(const struct code_sampler *sampler)
{
    array_each (group, &sampler->groups)
        array_each (event, &group->events)
            event->open_period = event->period;
}

void code_sampler_enable(struct code_sampler *sampler)
{
    if (!sampler->population->is_held)
        each_leader(sampler, os_perf_enable);
    note_periods(sampler);
}

static size_t descriptors_in_use(const struct code_sampler *sampler)
{
    return sampler->events.count + sampler->places.count + sampler->rings.count;
}

static void retire(struct code_sampler *sampler, ring_visitor *visit)
{
    code_sampler_read(sampler);
    code_sampler_drain(sampler, visit);
    code_sampler_close(sampler);
}

void code_sampler_reopen(struct code_sampler *sampler, ring_visitor *visit)
{
    struct code_sampler next = {sampler->monitor, sampler->population, sampler->owner,
                                .groups = sampler->groups};

    if (sampler->monitor->spare_descriptors < 2 * descriptors_in_use(sampler) || sampler->by_thread)
        retire(sampler, visit);
    code_sampler_open(&next);
    each_leader(sampler, os_perf_disable);
    each_leader(&next, os_perf_enable);
    retire(sampler, visit);
    *sampler = next;
    note_periods(sampler);
}

void code_sampler_close(struct code_sampler *sampler)
{
    array_each (place, &sampler->places) {
        array_each (open, &place->groups) {
            close_group(sampler, open);
            free(open->fds);
            free(open->values);
        }
        array_free(&place->groups);
    }
    array_each (ring, &sampler->rings) {
        ring_unmap(&(*ring)->ring);
        close_event(sampler, (*ring)->fd);
        free(*ring);
    }
    array_free(&sampler->places);
    array_free(&sampler->rings);
    map_free(&sampler->events);
}

/* Reading */

/*
 * How long the group ran since its last reading; one that fails is made up for by the next. Rates
 * are over the time for which it could have run, unless that is 0.
 */
static uint64_t read_group(struct open_group *open, uint64_t present)
{
    uint64_t words[WORD_FIRST_VALUE + GROUP_MAX_COUNTERS + 1];
    size_t size = (WORD_FIRST_VALUE + open->fd_count) * sizeof *words;
    size_t at = open->fd_count - open->sampled->events.count;

    if (os_perf_read(open->fds[0], words, size) != (ssize_t)size ||
        words[WORD_RUNNING] < open->values[0])
        return 0;
    uint64_t running = words[WORD_RUNNING] - open->values[0];
    double time = open->sampled->group ? (double)(present ? present : running)
                                       : fmax((double)running, LEAST_TIME_FOR_SOFTWARE_RATE);

    open->values[0] = words[WORD_RUNNING];
    array_each (event, &open->sampled->events) {
        double count = (double)words[WORD_FIRST_VALUE + at] - (double)open->values[at + 1];

        event->unsampled += count;
        if (running >= LEAST_TIME_FOR_RATE)
            event->rate = fmax(event->rate, count * NS_PER_SECOND / time);
        open->values[at + 1] = words[WORD_FIRST_VALUE + at];
        at++;
    }
    return running;
}

/*
 * A group's own enabled time includes a thread's time on other CPUs. The software group never
 * waits for counters, so the time that it ran is the time that the others could have.
 */
static void read_place(struct open_place *place)
{
    uint64_t present = read_group(place->groups.at, 0);
    double on_type[MAX_CORE_TYPES] = {0}, on_any = 0;

    for (size_t i = 1; i < place->groups.count; i++) {
        struct sampled_group *sampled = place->groups.at[i].sampled;
        uint64_t running = read_group(&place->groups.at[i], present);

        sampled->running += running;
        on_type[sampled->group->core_type] += (double)running;
        on_any += (double)running;
    }
    /* A place on any CPU of a hybrid divides its time as the core types' groups did. */
    for (size_t i = 1; i < place->groups.count; i++) {
        struct sampled_group *sampled = place->groups.at[i].sampled;
        double share = on_any > 0 ? on_type[sampled->group->core_type] / on_any : 1;

        sampled->enabled += (uint64_t)(share * (double)present);
    }
}

void code_sampler_read(struct code_sampler *sampler)
{
    array_each (place, &sampler->places)
        read_place(place);
}

void code_sampler_drain(struct code_sampler *sampler, ring_visitor *visit)
{
    ring_list rings = {0};

    array_each (ring, &sampler->rings)
        *array_push(&rings) = &(*ring)->ring;
    rings_drain(&rings, visit);
    array_free(&rings);
}
