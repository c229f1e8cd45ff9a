#include "collect/switches/switches.h"

#include <math.h>
#include <sys/param.h>

#include "collect/switches/rotation.h"
#include "os/kernel_file.h"
#include "os/os.h"

/* New tasks are looked up this often, so that few are gone before their turn. */
#define REVIEW_EVERY (250 * NS_PER_MS)
#define FIRST_REVIEW (20 * NS_PER_MS) /* Multiplexed groups may need turns at once. */

/* The shares of a CPU's time from which it counts as busy, and as shared between tasks. */
#define BUSY 0.05
#define SHARED 0.015

/* If hwtop's groups together run for less than this share of the time, others use the counters. */
#define ALONE 0.7

#define SLOW_TICK (10 * NS_PER_MS)
#define QUICK_TICK NS_PER_MS
#define CPUS_AT_FULL_TICK 64 /* with more of them ticking, each ticks more slowly */

/* The wait for a sample that names a running task starts here, and doubles. */
#define FIRST_WAIT (50 * NS_PER_US)
#define LAST_WAIT (2 * NS_PER_MS)

#define FIRST_PID_NAMESPACE 0xEFFFFFFC /* its inode, on every kernel */

static struct switch_sampler *sampler_of(struct ring *const *ring)
{
    return (*ring)->owner;
}

/* Starting */

static size_t most_groups(const struct plan *plan)
{
    size_t most = 0;

    for (int type = 0; type < plan->machine->core_type_count; type++)
        if (plan_group_count(plan, type) > most)
            most = plan_group_count(plan, type);
    return most;
}

/* A quick tick must come twice in one of the kernel's turns, to end a slice that lies within it. */
static uint64_t quick_tick(const struct machine *machine)
{
    long turn_ms =
        kernel_read_number(0, "/sys/bus/event_source/devices/%s/perf_event_mux_interval_ms",
                           machine->core_types->name);

    return turn_ms == 1 ? QUICK_TICK / 2 : QUICK_TICK;
}

static bool is_in_pid_namespace(void)
{
    uint64_t inode;

    return os_inode("/proc/self/ns/pid", &inode) == 0 && inode != FIRST_PID_NAMESPACE;
}

void switches_start(struct switches *switches, struct monitor *monitor,
                    const struct cgroup_mounts *mounts)
{
    struct os_self self;

    os_describe_self(&self);
    switches->monitor = monitor;
    switches->cgroups.mounts = mounts;
    switches->charges = (struct charges){.plan = monitor->plan,
                                         .tasks = &switches->tasks,
                                         .own_pid = self.pid,
                                         .has_hidden_tasks = is_in_pid_namespace()};
    switches->tasks.cgroups = cgroup_rows_wanted(monitor) ? &switches->cgroups : NULL;
    task_table_doubt(&switches->tasks);
    task_table_forget_figures(&switches->tasks);
    switches->quick_tick = quick_tick(monitor->machine);
    switches->tick_stretch = 1;
    switches->left_slice_open = false;
    switches->next_turn = OS_FOREVER;
}

void switches_join(struct switches *switches, struct switch_sampler *sampler)
{
    *array_push(&switches->rings) = &sampler->ring;
}

void switches_leave(struct switches *switches, const struct switch_sampler *sampler)
{
    array_each (ring, &switches->rings)
        if (sampler_of(ring) == sampler)
            *ring = switches->rings.at[--switches->rings.count];
}

static void drain(struct switches *switches)
{
    rings_drain(&switches->rings, sampler_take_record);
}

static void drain_until_reads(struct switches *switches)
{
    array_each (ring, &switches->rings)
        sampler_end_interval(sampler_of(ring));
    drain(switches);
}

static void begin_interval(struct switches *switches)
{
    array_each (ring, &switches->rings)
        sampler_begin_interval(sampler_of(ring));
}

static void schedule_review(struct switches *switches)
{
    uint64_t now = os_now(), wait = now - switches->began + FIRST_REVIEW;

    switches->reviewed_at = now;
    switches->next_review =
        now +
        (most_groups(switches->monitor->plan) > 0 && wait < REVIEW_EVERY ? wait : REVIEW_EVERY);
}

void switches_begin(struct switches *switches)
{
    drain_until_reads(switches);
    array_each (ring, &switches->rings)
        sampler_skip_reads(sampler_of(ring));
    charges_clear(&switches->charges);
    begin_interval(switches);
    switches->began = os_now();
    switches->reviewed_time = 0;
    schedule_review(switches);
}

/* Between frames */

uint64_t switches_watch(const struct switches *switches, poll_list *fds)
{
    uint64_t deadline = switches->rings.count ? switches->next_review : OS_FOREVER;

    array_each (ring, &switches->rings) {
        const struct switch_sampler *sampler = sampler_of(ring);
        uint64_t due = sampler->turn ? switches->next_turn : OS_FOREVER;

        *array_push(fds) = (struct pollfd){.fd = sampler->hung_up ? -1 : sampler_ring_fd(sampler),
                                           .events = POLLIN};
        due = budget_deadline(&sampler->budget) < due ? budget_deadline(&sampler->budget) : due;
        deadline = MIN(due, deadline);
    }
    return deadline;
}

static uint64_t tick_for(const struct switches *switches, const struct switch_sampler *sampler)
{
    bool is_multiplexed =
        sampler->shares_pmu || plan_group_count(switches->monitor->plan, sampler->core_type) > 1;

    switch (sampler->budget.sampling) {
    case SAMPLING_GAP: return NO_TICK;
    case SAMPLING_BURST: return sampler->tick;
    case SAMPLING_COUNTED_GAP: return switches->quick_tick * switches->tick_stretch;
    case SAMPLING_ALL: break;
    }
    /* A multiplexed group keeps only the slices that lie within one of its turns. */
    if (is_multiplexed && sampler->is_shared)
        return (sampler->turn && !sampler->shares_pmu ? SLOW_TICK : switches->quick_tick) *
               switches->tick_stretch;
    /* A task that never sleeps may still change its cgroup. */
    return sampler->is_busy && switches->tasks.cgroups ? SLOW_TICK * switches->tick_stretch
                                                       : NO_TICK;
}

static void keep_budgets(struct switches *switches)
{
    size_t heavy = 0, ticking = 0;

    array_each (ring, &switches->rings) {
        heavy += budget_is_heavy(&sampler_of(ring)->budget, switches->rings.count);
        ticking += sampler_of(ring)->tick != NO_TICK;
    }
    switches->tick_stretch = 1 + ticking / CPUS_AT_FULL_TICK;
    array_each (ring, &switches->rings) {
        struct switch_sampler *sampler = sampler_of(ring);

        budget_update(&sampler->budget,
                      &(struct budget_input){os_now(), sampler_demand(sampler), budget_share(heavy),
                                             slices_are_long(&sampler->slices)});
        sampler_set_sampling(sampler, sampler->budget.sampling);
        sampler_set_tick(sampler, tick_for(switches, sampler));
    }
}

static bool needs_turns(const struct switch_sampler *sampler)
{
    return sampler->is_shared && rotation_is_possible(sampler);
}

static void take_turns(struct switches *switches)
{
    size_t cpus = 0;

    array_each (ring, &switches->rings)
        cpus += needs_turns(sampler_of(ring));
    uint64_t now = os_now();
    uint64_t length = cpus ? rotation_turn_length(switches->monitor->interval,
                                                  most_groups(switches->monitor->plan), cpus, now)
                           : 0;
    array_each (ring, &switches->rings) {
        if (length && needs_turns(sampler_of(ring)))
            rotation_advance(sampler_of(ring));
        else if (sampler_of(ring)->turn)
            rotation_end(sampler_of(ring));
    }
    switches->next_turn = length ? now + length : OS_FOREVER;
}

/* Judges each CPU by its recent past, of which half is forgotten at each regular review. */
static void classify_cpus(struct switches *switches)
{
    double passed = (double)(os_now() - switches->reviewed_at);
    double time = switches->reviewed_time + passed, fade = exp2(-passed / REVIEW_EVERY);

    array_each (ring, &switches->rings) {
        struct switch_sampler *sampler = sampler_of(ring);
        struct cpu_usage *usage = &sampler->slices.usage;

        sampler->is_busy = usage->busy > BUSY * time;
        sampler->is_shared = sampler->is_busy && usage->shared > SHARED * time;
        sampler->shares_pmu = sampler->groups.count > 1 && usage->counted < ALONE * usage->time;
        *usage = (struct cpu_usage){usage->time * fade, usage->counted * fade, usage->busy * fade,
                                    usage->shared * fade};
    }
    switches->reviewed_time = time * fade;
}

static void review(struct switches *switches)
{
    classify_cpus(switches);
    if (switches->next_turn == OS_FOREVER)
        take_turns(switches);
    switches->cgroups.is_fresh = false;
    task_table_identify(&switches->tasks);
    schedule_review(switches);
}

void switches_serve(struct switches *switches, const struct pollfd *fds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fds[i].revents & ~POLLIN)
            sampler_of(&switches->rings.at[i])->hung_up = true;
    drain(switches);
    if (os_now() >= switches->next_turn)
        take_turns(switches);
    keep_budgets(switches);
    if (os_now() >= switches->next_review) {
        review(switches);
        task_rows_prepare(switches->monitor, &switches->charges);
        drain(switches);
        keep_budgets(switches);
    }
}

/* Frames */

/* A task is sampled as it leaves, so one that is still running has to be asked for. */
void switches_end_interval(struct switches *switches)
{
    ARRAY(struct switch_sampler *) waiting = {0};

    drain_until_reads(switches);
    array_each (ring, &switches->rings) {
        /* A CPU whose read failed is reopened after this frame, so waiting would lose counts. */
        if (!sampler_take_reads(sampler_of(ring)) && !sampler_of(ring)->read_failed) {
            sampler_sample_once(sampler_of(ring));
            *array_push(&waiting) = sampler_of(ring);
        }
    }
    for (uint64_t wait = FIRST_WAIT; waiting.count && wait <= LAST_WAIT; wait *= 2) {
        os_wait(NULL, 0, os_now() + wait);
        drain(switches);
        for (size_t i = waiting.count; i-- > 0;)
            if (sampler_take_reads(waiting.at[i]))
                waiting.at[i] = waiting.at[--waiting.count];
    }
    /* What stays open is missing from this interval, and will swell the next. */
    if (switches->left_slice_open)
        switches->charges.doubts |= DOUBT_LOST_COUNTS;
    switches->left_slice_open = false;
    array_each (sampler, &waiting)
        switches->left_slice_open |=
            sampler_open_time(*sampler) > switches->monitor->interval / 100;
    if (switches->left_slice_open)
        switches->charges.doubts |= DOUBT_LOST_COUNTS;
    array_free(&waiting);
    array_each (ring, &switches->rings)
        slices_share_out_gaps(&sampler_of(ring)->slices);
}

/* What was missed may be any task's, so every row may be short. */
static void doubt_rows(struct frame *frame)
{
    for (enum row_kind kind = ROW_PROCESS; kind <= ROW_CGROUP; kind++)
        array_each (row, &frame->rows[kind])
            (*row)->estimated |= kind != frame->whole;
}

static void add_notes(const struct charges *charges, struct frame *frame)
{
    if (charges->has_gaps)
        frame_note(frame, "tasks switch too often to follow cheaply, so some of their rows are "
                          "estimated from short bursts");
    if (charges->doubts & DOUBT_FELL_BEHIND)
        frame_note(frame, "hwtop fell behind the kernel, so some counts are " UNATTRIBUTED);
    if (charges->doubts & DOUBT_THROTTLED)
        frame_note(frame, "the kernel throttled sampling, so some counts are estimated; raise "
                          "kernel.perf_event_max_sample_rate");
    if (charges->has_hidden_tasks)
        frame_note(frame, "tasks outside this PID namespace are " UNATTRIBUTED
                          "; in Docker, add --pid host");
}

void switches_collect(struct switches *switches, struct frame *frame)
{
    uint64_t now = os_now();

    array_each (charge, &switches->charges.all)
        if ((*charge)->task)
            task_table_recheck(&switches->tasks, (*charge)->task->leader, now);
    review(switches);
    switches->unplaced.count = 0;
    switches->may_span_moves = switches->charges.may_span_moves;
    task_rows_add(frame, switches->monitor, &switches->charges, &switches->cgroups,
                  &switches->unplaced);
    add_notes(&switches->charges, frame);
    if (switches->charges.doubts)
        doubt_rows(frame);
    charges_clear(&switches->charges);
    task_table_retire(&switches->tasks);
    cgroup_index_trim(&switches->cgroups);
    begin_interval(switches);
}

void switches_stop(struct switches *switches)
{
    charges_clear(&switches->charges);
    array_free(&switches->rings);
    array_free(&switches->unplaced);
}

void switches_free(struct switches *switches)
{
    switches_stop(switches);
    task_table_free(&switches->tasks);
    cgroup_index_free(&switches->cgroups);
}
