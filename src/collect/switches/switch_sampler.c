#include "collect/switches/switch_sampler.h"

#include <errno.h>

#include "os/os.h"

/* The ring is drained whenever a part of it fills, but hwtop may be slow to get a CPU. */
#define RING_LARGEST (512U << 10)
#define RING_SMALLEST (64U << 10)
#define ALL_RINGS (16U << 20)
#define WAKE_UPS_PER_RING 8

#define NEVER (UINT64_C(1) << 30) /* as a number of switches between samples */
#define ONE_SHOT_DELAY (20 * NS_PER_US)

/* The kernel reads and clears Intel's metrics register for each top-down event in a sample. */
#define TOP_DOWN_SAMPLE_COST 3

bool group_can_be_sampled(const struct group *group)
{
    return group->pmu && (group->pmu->kind == PMU_CORE || group->pmu->kind == PMU_SOFTWARE);
}

struct switch_sampler *sampler_new(struct charges *charges, int core_type)
{
    struct switch_sampler *sampler = xcalloc(1, sizeof *sampler);

    *sampler = (struct switch_sampler){.slices.charges = charges,
                                       .ring = {.owner = sampler, .sample_type = SAMPLE_FIELDS},
                                       .core_type = core_type,
                                       .tick = NO_TICK,
                                       .tells_cgroups = charges->tasks->cgroups != NULL};
    return sampler;
}

/* Opening */

static uint32_t ring_bytes(const struct monitor *monitor)
{
    uint32_t bytes = RING_LARGEST;

    while (bytes > RING_SMALLEST && bytes * monitor->online.count > ALL_RINGS)
        bytes /= 2;
    return bytes;
}

static int map_ring(struct switch_sampler *sampler, const struct monitor *monitor, int fd)
{
    struct os_self self;

    os_describe_self(&self);
    size_t pages = ring_bytes(monitor) / (size_t)self.page_size;
    return ring_map(&sampler->ring, fd, pages ? pages : 1);
}

static struct perf_event_attr attr_of(const struct switch_sampler *sampler,
                                      const struct monitor *monitor, enum sampling_event event)
{
    static const uint64_t periods[SAMPLING_EVENTS] = {
        [EVENT_SWITCHES] = 1, [EVENT_CLOCK] = NO_TICK};
    /* The first group's clock is never disabled, so it owns the ring and hears of tasks. */
    bool owns_ring = event == EVENT_CLOCK && sampler->groups.count == 0;

    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config =
            event == EVENT_SWITCHES ? PERF_COUNT_SW_CONTEXT_SWITCHES : PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = periods[event],
        .sample_type = SAMPLE_FIELDS | (sampler->tells_cgroups ? PERF_SAMPLE_CGROUP : 0),
        .read_format = SAMPLE_READ_FORMAT,
        .sample_id_all = true,
        .task = owns_ring,
        .comm = owns_ring,
        .comm_exec = owns_ring,
        .watermark = true,
        .wakeup_watermark = ring_bytes(monitor) / WAKE_UPS_PER_RING};
}

int sampler_ring_fd(const struct switch_sampler *sampler)
{
    return sampler->groups.at->fds[EVENT_CLOCK];
}

static int add_sampling_events(struct switch_sampler *sampler, const struct monitor *monitor,
                               struct switch_group *group, const struct place *place)
{
    bool is_first = sampler->groups.count == 0;

    for (enum sampling_event event = 0; event < SAMPLING_EVENTS; event++) {
        struct perf_event_attr attr = attr_of(sampler, monitor, event);

        if ((group->fds[event] = perf_group_add(group->open, &attr, place)) < 0)
            return group->fds[event];
    }
    int ring_fd = is_first ? group->fds[EVENT_CLOCK] : sampler_ring_fd(sampler);
    int status = is_first ? map_ring(sampler, monitor, ring_fd) : 0;
    for (enum sampling_event event = 0; !status && event < SAMPLING_EVENTS; event++)
        if (group->fds[event] != ring_fd)
            status = os_perf_set_output(group->fds[event], ring_fd);
    if (status || (status = os_perf_id(group->open->fds[0], &group->leader_id)))
        return status;
    return os_perf_id(group->fds[EVENT_CLOCK], &group->clock_id);
}

static int open_one_shot(struct switch_sampler *sampler, struct monitor *monitor,
                         struct place place, int ring_fd)
{
    struct perf_event_attr attr = attr_of(sampler, monitor, EVENT_CLOCK);

    attr.sample_period = ONE_SHOT_DELAY;
    attr.task = attr.comm = attr.comm_exec = false;
    place.leader = &attr;
    int status = monitor_open_group(monitor, &sampler->one_shot, &bare_clock, &place);
    if (status || (status = os_perf_set_output(sampler->one_shot.fds[0], ring_fd)))
        return status;
    return os_perf_id(sampler->one_shot.fds[0], &sampler->one_shot_id);
}

/*
 * On Linux 6.12, a member that is enabled does not run until its group is next scheduled, unless it
 * has the same PMU as its leader. The clocks have PMUs of their own, so the one-shot clock stands
 * alone, and the first group is led by an event of the switch event's PMU.
 */
int sampler_open_group(struct switch_sampler *sampler, struct monitor *monitor,
                       struct perf_group *open, const struct group *group,
                       const struct place *place)
{
    struct switch_group sampled = {.open = open};
    bool is_first = sampler->groups.count == 0;
    const struct perf_event_attr dummy = software_attr(PERF_COUNT_SW_DUMMY);
    struct place led = *place;

    led.leader = is_first ? &dummy : NULL;
    int status = monitor_open_group(monitor, open, group, &led);
    if (!status)
        status = add_sampling_events(sampler, monitor, &sampled, place);
    if (!status && is_first)
        status = open_one_shot(sampler, monitor, *place, sampled.fds[EVENT_CLOCK]);
    if (!status) {
        *array_push(&sampler->groups) = sampled;
        slices_add_group(&sampler->slices, group, sampler->core_type);
        return 0;
    }
    if (is_first) {
        perf_group_close(&sampler->one_shot);
        ring_unmap(&sampler->ring);
    }
    perf_group_close(open);
    if (status != -EINVAL || !is_first || !sampler->tells_cgroups)
        return status;
    sampler->tells_cgroups = false; /* That takes Linux 5.7. */
    return sampler_open_group(sampler, monitor, open, group, place);
}

/* Records */

static struct snapshot last_read(const struct switch_group *group)
{
    struct snapshot read;

    snapshot_take(&read, group->open, perf_group_values(group->open));
    return read;
}

/* Ends the first group's slice at its last read. sample names the task then running, if any. */
static void end_slice_at_read(struct switch_sampler *sampler, const struct group_sample *sample)
{
    struct sliced_group *clock = sampler->slices.groups.at;
    struct slice_end read = {.snapshot = last_read(sampler->groups.at)};

    if (read.snapshot.running > clock->last.snapshot.running)
        slices_take_sample(&sampler->slices, clock, sample, &read);
}

static void take_sample(struct switch_sampler *sampler, const struct group_sample *sample)
{
    for (size_t i = 0; i < sampler->groups.count; i++) {
        const struct switch_group *group = &sampler->groups.at[i];
        struct slice_end end;

        if (sample->leader_id != group->leader_id || sample->member_count != group->open->fd_count)
            continue;
        end.is_leaving = sample->event_id != group->clock_id;
        snapshot_take(&end.snapshot, group->open, sample->values);
        if (!sampler->is_ending || end.snapshot.running <= last_read(group).running) {
            slices_take_sample(&sampler->slices, &sampler->slices.groups.at[i], sample, &end);
            return;
        }
        *array_push(&sampler->late) = *sample;
        if (i == 0) /* The first later sample names that task, if no other came between. */
            end_slice_at_read(sampler,
                              end.snapshot.switches - last_read(group).switches == end.is_leaving
                                  ? sample
                                  : NULL);
    }
}

void sampler_take_record(void *owner, const struct perf_event_header *record, uint64_t time)
{
    struct switch_sampler *sampler = owner;
    struct task_record task;
    struct group_sample sample;

    if (group_sample_decode(&sample, record)) {
        if (sample.leader_id != sampler->one_shot_id)
            take_sample(sampler, &sample);
        else if (sampler->is_ending)
            end_slice_at_read(sampler, &sample);
    } else if (task_record_decode(&task, record, time)) {
        slices_take_task_record(&sampler->slices, &task);
    } else if (record->type == PERF_RECORD_LOST) {
        slices_doubt(&sampler->slices, DOUBT_FELL_BEHIND);
        task_table_doubt(sampler->slices.charges->tasks);
    } else if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE) {
        slices_doubt(&sampler->slices, DOUBT_THROTTLED);
        sampler->was_throttled = true;
    }
}

/* How much is sampled */

uint64_t sampler_demand(const struct switch_sampler *sampler)
{
    uint64_t demand = 0;

    array_each (group, &sampler->slices.groups)
        demand += group->last.snapshot.switches *
                  (group->source.group->led_by_slots ? TOP_DOWN_SAMPLE_COST : 1);
    return demand;
}

/* A change that fails costs time or leaves counts with no owner, but misleads nobody. */
void sampler_set_sampling(struct switch_sampler *sampler, enum sampling sampling)
{
    enum sampling before = sampler->slices.sampling;

    if (sampling == before)
        return;
    slices_set_sampling(&sampler->slices, sampling);
    for (size_t i = 0; i < sampler->groups.count; i++) {
        struct sliced_group *group = &sampler->slices.groups.at[i];
        int fd = sampler->groups.at[i].fds[EVENT_SWITCHES];

        if (sampling == SAMPLING_COUNTED_GAP || before == SAMPLING_COUNTED_GAP)
            os_perf_set_period(fd, sampling == SAMPLING_COUNTED_GAP ? NEVER : 1);
        if (sampling == SAMPLING_GAP)
            group->ignores_switches = os_perf_disable(fd) == 0 || group->ignores_switches;
        else if (group->ignores_switches)
            group->ignores_switches = os_perf_enable(fd) != 0;
        group->missed_switches |= group->ignores_switches;
    }
}

void sampler_set_tick(struct switch_sampler *sampler, uint64_t period)
{
    if (period != sampler->tick)
        array_each (group, &sampler->groups)
            os_perf_set_period(group->fds[EVENT_CLOCK], period);
    sampler->tick = period;
    sampler->slices.ticks = period != NO_TICK;
}

/* Reads */

void sampler_end_interval(struct switch_sampler *sampler)
{
    sampler->is_ending = !sampler->read_failed;
}

void sampler_skip_reads(struct switch_sampler *sampler)
{
    for (size_t i = 0; i < sampler->groups.count; i++) {
        struct snapshot read = last_read(&sampler->groups.at[i]);

        slices_begin(&sampler->slices.groups.at[i], &read);
    }
}

void sampler_begin_interval(struct switch_sampler *sampler)
{
    sampler->is_ending = false;
    array_each (sample, &sampler->late)
        take_sample(sampler, sample);
    array_free(&sampler->late);
}

bool sampler_take_reads(struct switch_sampler *sampler)
{
    for (size_t i = 0; i < sampler->groups.count; i++) {
        struct snapshot read = last_read(&sampler->groups.at[i]);

        if (!slices_take_read(&sampler->slices, &sampler->slices.groups.at[i], &read))
            return false;
    }
    return true;
}

uint64_t sampler_open_time(const struct switch_sampler *sampler)
{
    return last_read(sampler->groups.at).running - sampler->slices.groups.at->last.snapshot.running;
}

void sampler_sample_once(const struct switch_sampler *sampler)
{
    os_perf_enable_once(sampler->one_shot.fds[0]);
}

void sampler_free(struct switch_sampler *sampler)
{
    if (!sampler)
        return;
    perf_group_close(&sampler->one_shot);
    ring_unmap(&sampler->ring);
    array_free(&sampler->groups);
    array_free(&sampler->late);
    slices_free(&sampler->slices);
    free(sampler);
}
