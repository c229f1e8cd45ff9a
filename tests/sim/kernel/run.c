/*
 * Makes time pass. A CPU that nobody samples is settled in one sum, with each group given its
 * share of the rotation. A sampled one is walked from each switch, rotation or tick to the next.
 */
#include <math.h>

#include "sim/kernel/kernel.h"

#define ROTATION (4 * MILLISECOND)

/* Some time spent in one segment. */
struct spell {
    struct processor *cpu;
    const struct segment *segment;
    double length;
    double switches; /* how often it ended in one */
};

static struct usage usage_in(const struct spell *spell)
{
    const struct thread *thread = spell->segment->thread;
    const struct sim_work *work = &spell->segment->work;

    if (!thread)
        return (struct usage){.switches = spell->switches};
    return (struct usage){.run = spell->length,
                          .system = spell->length * work->system,
                          .wait = spell->length * work->wait,
                          .minor_faults = spell->length * work->minor_faults,
                          .major_faults = spell->length * work->major_faults,
                          .switches = spell->switches,
                          .migrations = thread->second_cpu >= 0 ? spell->switches : 0};
}

static bool is_clock(const struct event *event)
{
    return !event->unit &&
           (event->code == PERF_COUNT_SW_CPU_CLOCK || event->code == PERF_COUNT_SW_TASK_CLOCK);
}

static double count_software(const struct event *event, const struct spell *spell)
{
    struct usage usage = usage_in(spell);
    bool user = !event->attr.exclude_user, kernel = !event->attr.exclude_kernel;

    switch (event->code) {
    case PERF_COUNT_SW_PAGE_FAULTS: return user * (usage.minor_faults + usage.major_faults);
    case PERF_COUNT_SW_PAGE_FAULTS_MIN: return user * usage.minor_faults;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ: return user * usage.major_faults;
    case PERF_COUNT_SW_CONTEXT_SWITCHES: return kernel * usage.switches;
    case PERF_COUNT_SW_CPU_MIGRATIONS: return kernel * usage.migrations;
    default: return is_clock(event) ? spell->length : 0;
    }
}

static double device_rate(const struct event *event, const struct spell *spell)
{
    const struct device *device = event->unit->device;
    const struct sim_work *work = device->reach == REACH_SOCKET
                                      ? &sim.socket_load[spell->cpu->socket]
                                  : device->reach == REACH_L3 ? &sim.l3_load[spell->cpu->l3]
                                                              : &spell->segment->work;

    return device->count(event->code, work) / (device->boxes ? device->boxes : 1);
}

static double core_rate(const struct event *event, const struct sim_work *work)
{
    const struct core *core = event->unit->core;
    /* A top-down event is a share of the slots that its leader counted, in the leader's modes. */
    const struct perf_event_attr *attr =
        event->constraint.counters >= METRIC_COUNTER(0) ? &event->leader->attr : &event->attr;
    double modes = !attr->exclude_user * (1 - work->system) + !attr->exclude_kernel * work->system;

    if (sim.model->reads_zero || attr->exclude_host || work->core_cycles == 0 ||
        (sim.filtered && event->code == (uint64_t)sim.filtered))
        return 0;
    return modes * core->vendor->count(core, event->code, work);
}

static double count_in(const struct event *event, const struct spell *spell)
{
    if (!event->unit)
        return count_software(event, spell);
    return spell->length * (event->unit->core ? core_rate(event, &spell->segment->work)
                                              : device_rate(event, spell));
}

double sim_rate_of(const struct event *event, const struct profile *profile, int cpu)
{
    struct segment segment = {.thread = sim.self,
                              .work = sim_work_of(profile, sim_cpu(cpu)->core, false)};

    segment.work.core_cycles = segment.work.cycles;
    segment.work.core_bad_spec = segment.work.bad_spec;
    return count_in(event, &(struct spell){sim_cpu(cpu), &segment, 1, 0});
}

static bool is_throttled(const struct event *leader)
{
    array_each (member, &leader->members)
        if (sim.throttled && (*member)->attr.sample_period)
            return true;
    return false;
}

static void credit_group(const struct event *leader, const struct spell *spell, double share)
{
    if (leader->state != EVENT_ON)
        return;
    array_each (member, &leader->members) {
        struct event *event = *member;

        if (event->state != EVENT_ON)
            continue;
        event->enabled += spell->length;
        if (share == 0)
            continue;
        event->running += share * spell->length;
        event->count += is_throttled(leader) ? 0 : share * count_in(event, spell);
        if (event->thread && event->ring)
            event->ring->page->lock += 2;
    }
}

static void account(const struct spell *spell)
{
    struct usage usage = usage_in(spell);

    sim_usage_add(&spell->cpu->usage, &usage);
    if (spell->segment->thread)
        sim_usage_add(&spell->segment->thread->usage, &usage);
    else if (spell->cpu->online)
        spell->cpu->idle += spell->length;
}

static bool runs_in_turn(const struct segment *segment, size_t group, size_t turn)
{
    return segment->runs.at[turn % segment->turns * segment->groups.count + group];
}

static double share_of_turns(const struct segment *segment, size_t group)
{
    double turns = 0;

    for (size_t turn = 0; turn < segment->turns; turn++)
        turns += runs_in_turn(segment, group, turn);
    return turns / (double)segment->turns;
}

static uint64_t time_since_boot_in(const struct segment *segment, uint64_t time)
{
    uint64_t phase = earlier(time % PERIOD, segment->end);

    return time / PERIOD * (segment->end - segment->start) + phase - earlier(phase, segment->start);
}

static uint64_t ends_since_boot(const struct segment *segment, uint64_t time)
{
    return (time + PERIOD - segment->end) / PERIOD;
}

static void settle(struct processor *cpu, uint64_t from, uint64_t to)
{
    array_each (segment, &cpu->segments) {
        uint64_t length = time_since_boot_in(segment, to) - time_since_boot_in(segment, from);
        uint64_t ends = ends_since_boot(segment, to) - ends_since_boot(segment, from);
        struct spell spell = {cpu, segment, (double)length, segment->switches ? (double)ends : 0};

        if (length == 0)
            continue;
        account(&spell);
        for (size_t i = 0; i < segment->groups.count; i++)
            credit_group(segment->groups.at[i], &spell, share_of_turns(segment, i));
    }
}

static bool samples(const struct event *event)
{
    return event->state == EVENT_ON && event->attr.sample_period;
}

static uint64_t next_tick(const struct event *leader, uint64_t now)
{
    uint64_t next = OS_FOREVER;

    array_each (member, &leader->members)
        if (samples(*member) && is_clock(*member) && !sim.throttled)
            next =
                earlier(next, now + (uint64_t)fmax(1, (*member)->next_sample - (*member)->count));
    return next;
}

static void take_samples(const struct event *leader, const struct spell *spell, uint64_t now)
{
    const struct thread *thread = spell->segment->thread;

    array_each (member, &leader->members) {
        struct event *event = *member;

        if (!samples(event) || event->count < event->next_sample)
            continue;
        /* A step may hold many periods of an event that samples code. */
        double period = (double)event->attr.sample_period;
        bool samples_code = event->attr.sample_type & PERF_SAMPLE_IP && !is_clock(event);

        for (; samples_code && event->next_sample + period <= event->count;
             event->next_sample += period)
            sim_write_sample(event, thread, spell->cpu->id, now);
        event->next_sample = (samples_code ? event->next_sample : event->count) + period;
        if (thread || !(is_clock(event) && event->attr.exclude_idle))
            sim_write_sample(event, thread, spell->cpu->id, now);
        spell->cpu->interrupts += is_clock(event);
        if (event->sample_limit && --event->sample_limit == 0)
            event->state = EVENT_OFF;
    }
}

/* Goes to the next time that something happens, and returns it. */
static uint64_t step(struct processor *cpu, uint64_t from, uint64_t to)
{
    const struct segment *segment = cpu->segments.at;
    size_t turn = from / ROTATION;

    while (from % PERIOD >= segment->end)
        segment++;
    uint64_t segment_end = from - from % PERIOD + segment->end, end = earlier(to, segment_end);
    if (segment->turns > 1)
        end = earlier(end, (turn + 1) * ROTATION);
    for (size_t i = 0; i < segment->groups.count; i++)
        if (runs_in_turn(segment, i, turn))
            end = earlier(end, next_tick(segment->groups.at[i], from));

    struct spell spell = {cpu, segment, (double)(end - from),
                          segment->switches && end == segment_end};
    account(&spell);
    for (size_t i = 0; i < segment->groups.count; i++) {
        bool runs = runs_in_turn(segment, i, turn);

        credit_group(segment->groups.at[i], &spell, runs);
        if (runs)
            take_samples(segment->groups.at[i], &spell, end);
    }
    return end;
}

static void run_cpu(struct processor *cpu, uint64_t from, uint64_t to)
{
    sim_schedule(cpu);
    if (!cpu->sampled)
        settle(cpu, from, to);
    while (cpu->sampled && from < to)
        from = step(cpu, from, to);
}

void sim_run_until(uint64_t time)
{
    for (;;) {
        uint64_t end = earlier(time, sim_apply_due_settings());

        if (sim.now >= time || sim.stopped)
            return;
        if (sim.vary)
            end = earlier(end, (sim.now / VARY_STEP + 1) * VARY_STEP);
        array_each (cpu, &sim.cpus)
            run_cpu(cpu, sim.now, end);
        sim.now = end;
        if (sim.vary && sim.now % VARY_STEP == 0)
            sim_lay_out();
    }
}
