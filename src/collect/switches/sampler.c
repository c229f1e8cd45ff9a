#include "collect/switches/sampler.h"

#include <errno.h>
#include <string.h>

#include "os/kernel_file.h"
#include "os/os.h"

/* The ring is drained whenever a part of it fills, but hwtop may be slow to get a CPU. */
#define RING_LARGEST (512U << 10)
#define RING_SMALLEST (64U << 10)
#define ALL_RINGS (16U << 20)
#define WAKE_AFTER (32U << 10)

/* A task that does not switch is seen on a tick. Short slices need a quick one. */
#define SLOW_TICK (10 * NS_PER_MS)
#define QUICK_TICK NS_PER_MS

#define NEVER (UINT64_C(1) << 30) /* as a number of switches between samples */

bool group_can_be_sampled(const struct group *group)
{
    return group->pmu && !group->led_by_slots &&
           (group->pmu->kind == PMU_CORE || group->pmu->kind == PMU_SOFTWARE);
}

struct sampler *sampler_new(struct ledger *ledger, int core_type)
{
    struct sampler *sampler = xcalloc(1, sizeof *sampler);

    sampler->ledger = ledger;
    sampler->cpu.core_type = core_type;
    sampler->tells_cgroups = ledger->tasks->cgroups != NULL;
    sampler->ring = (struct ring){.owner = sampler, .sample_type = RING_SAMPLE_TYPE};
    return sampler;
}

static size_t ring_pages(size_t cpus)
{
    size_t bytes = RING_LARGEST;
    struct os_self self;

    os_describe_self(&self);
    while (bytes > RING_SMALLEST && bytes * cpus > ALL_RINGS)
        bytes /= 2;
    return bytes > (size_t)self.page_size ? bytes / (size_t)self.page_size : 1;
}

static struct perf_event_attr sampling_attr(uint64_t event, uint64_t period)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = event,
                                    .sample_period = period,
                                    .sample_type = RING_SAMPLE_TYPE,
                                    .read_format = RING_READ_FORMAT,
                                    .sample_id_all = true};
}

/* A multiplexed group keeps only the slices that lie within one of its turns on the counters. */
static uint64_t tick_period(const struct plan *plan, const struct group *group)
{
    if (group->core_type == ANY_CORE_TYPE || plan_group_count(plan, group->core_type) < 2)
        return SLOW_TICK;
    long turn_ms = kernel_read_number(
        0, "/sys/bus/event_source/devices/%s/perf_event_mux_interval_ms", group->pmu->name);
    return turn_ms == 1 ? QUICK_TICK / 2 : QUICK_TICK;
}

static int open_tick(struct trigger *trigger, const struct place *place)
{
    struct perf_event_attr attr = sampling_attr(PERF_COUNT_SW_CPU_CLOCK, trigger->tick_period);

    if (*trigger->open->spare_descriptors == 0)
        return -EMFILE;
    attr.sample_type = place->leader->sample_type;
    attr.exclude_idle = trigger->tick_period < SLOW_TICK;
    int fd = os_perf_open(&attr, place->pid, place->cpu, trigger->open->fds[0],
                          place->cgroup ? PERF_FLAG_PID_CGROUP : 0);
    if (fd < 0)
        return fd;
    trigger->tick_fd = fd;
    --*trigger->open->spare_descriptors;
    return 0;
}

static void close_tick(const struct trigger *trigger)
{
    if (trigger->tick_fd < 0)
        return;
    os_close(trigger->tick_fd);
    ++*trigger->open->spare_descriptors;
}

int sampler_ring_fd(const struct sampler *sampler)
{
    return sampler->triggers.at[0].open->fds[0];
}

static int connect_trigger(struct sampler *sampler, struct trigger *trigger, size_t cpus)
{
    int leader = trigger->open->fds[0];
    int ring_fd = sampler->triggers.count ? sampler_ring_fd(sampler) : leader;
    int status = leader == ring_fd ? ring_map(&sampler->ring, leader, ring_pages(cpus))
                                   : os_perf_set_output(leader, ring_fd);

    if (status || (status = os_perf_set_output(trigger->tick_fd, ring_fd)) ||
        (status = os_perf_id(leader, &trigger->switch_id)) ||
        (status = os_perf_id(trigger->tick_fd, &trigger->tick_id)))
        return status;
    return os_perf_enable(leader);
}

static int open_group(struct sampler *sampler, struct perf_group *open, struct run *run,
                      const struct group *group, struct place place)
{
    struct perf_event_attr leader = sampling_attr(PERF_COUNT_SW_CONTEXT_SWITCHES, 1);
    struct trigger trigger = {
        .open = open, .tick_fd = -1, .tick_period = tick_period(run->plan, group)};
    bool is_timeline = sampler->triggers.count == 0;
    int status;

    leader.task = leader.comm = leader.comm_exec = is_timeline;
    leader.sample_type |= is_timeline && sampler->tells_cgroups ? PERF_SAMPLE_CGROUP : 0;
    leader.watermark = true;
    leader.wakeup_watermark = WAKE_AFTER;
    place.leader = &leader;
    place.disabled = true;
    if ((status = run_open_group(run, open, group, &place)) ||
        (status = open_tick(&trigger, &place)) ||
        (status = connect_trigger(sampler, &trigger, run->online.count))) {
        if (is_timeline)
            ring_unmap(&sampler->ring);
        close_tick(&trigger);
        perf_group_close(open);
        return status;
    }
    *array_push(&sampler->triggers) = trigger;
    *array_push(&sampler->cpu.lanes) = (struct lane){.group = group, .ticked = NO_TID};
    return 0;
}

int sampler_open_group(struct sampler *sampler, struct perf_group *open, struct run *run,
                       const struct group *group, struct place place)
{
    int status = open_group(sampler, open, run, group, place);

    if (status != -EINVAL || !sampler->tells_cgroups)
        return status;
    sampler->tells_cgroups = false; /* which takes Linux 5.7 */
    return open_group(sampler, open, run, group, place);
}

static void take_sample(struct sampler *sampler, const struct record *record)
{
    for (size_t i = 0; i < sampler->triggers.count; i++) {
        const struct trigger *trigger = &sampler->triggers.at[i];
        bool is_tick = record->sample.id == trigger->tick_id;

        if (is_tick || record->sample.id == trigger->switch_id)
            ledger_book(sampler->ledger, &sampler->cpu, &sampler->cpu.lanes.at[i], record, is_tick);
    }
}

void sampler_take_record(void *owner, const struct perf_event_header *header, uint64_t time)
{
    struct sampler *sampler = owner;
    struct record decoded = {.time = time}, *record = &decoded;

    record_decode(record, header);
    if (record->kind == RECORD_SAMPLE)
        take_sample(sampler, record);
    else if (record->kind != RECORD_OTHER)
        ledger_follow(sampler->ledger, &sampler->cpu, record);
}

/* Quick ticks cost a virtual CPU 3% or so, and tell nothing of a gap that is all short slices. */
static bool ticks_quickly(const struct sampler *sampler)
{
    return sampler->pace.sampling == SAMPLING_BURST ||
           (sampler->pace.sampling == SAMPLING_GAP && ledger_has_long_stints(&sampler->cpu));
}

/* A period that fails to change costs time or leaves counts with no owner, but misleads nobody. */
void sampler_keep_pace(struct sampler *sampler, uint64_t now)
{
    enum sampling before = sampler->pace.sampling;
    uint64_t due = 0;

    array_each (lane, &sampler->cpu.lanes)
        due += lane->last.switches;
    pace_update(&sampler->pace, now, due);
    enum sampling after = sampler->pace.sampling;
    if (after == before)
        return;
    ledger_set_sampling(sampler->ledger, &sampler->cpu, after);
    array_each (trigger, &sampler->triggers) {
        if (before == SAMPLING_GAP || after == SAMPLING_GAP)
            os_perf_set_period(trigger->open->fds[0], after == SAMPLING_GAP ? NEVER : 1);
        if (trigger->tick_period == SLOW_TICK)
            os_perf_set_period(trigger->tick_fd, ticks_quickly(sampler) ? QUICK_TICK : SLOW_TICK);
    }
}

void sampler_close_books(struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->triggers.count; i++) {
        const struct perf_group *open = sampler->triggers.at[i].open;
        struct snapshot last = {open->leader_count, {open->last[0], open->last[1], {0}}};

        memcpy(last.reading.values, open->last + 2, open->group->count * sizeof *open->last);
        ledger_catch_up(sampler->ledger, &sampler->cpu, &sampler->cpu.lanes.at[i], &last);
    }
    ledger_settle(sampler->ledger, &sampler->cpu);
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    ring_unmap(&sampler->ring);
    array_each (trigger, &sampler->triggers)
        close_tick(trigger);
    array_free(&sampler->triggers);
    ledger_cpu_free(&sampler->cpu);
    free(sampler);
}
