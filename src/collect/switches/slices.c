#include "collect/switches/slices.h"

/* Less than this is the skew between two groups' samples, and not a turn off the counters. */
#define SKEW (200.0 * NS_PER_US)

/* A cgroup's clock runs on for about this long after the sample of its last task. */
#define SWITCH_TIME (10.0 * NS_PER_US)

/*
 * A slice still counts as one task's if other tasks have this share of its time, and the idle task
 * this share of its counts. Interrupts add about as much error.
 */
#define MOST_OTHERS 0.02
#define MOST_IDLE_COUNTS 0.05

/* A task that runs this long meets every group for about its even share. */
#define MANY_TURNS (20.0 * NS_PER_MS)

#define LONG_SLICE (500.0 * NS_PER_US)
#define LONG_SLICE_MEMORY (200 * NS_PER_MS)
#define LONGEST_SHARED_TIMESLICE (100.0 * NS_PER_MS)

/* No gap lasts this long unless hwtop was stopped, and then its bursts are too old to go by. */
#define OVERDUE (10.0 * NS_PER_SECOND)
#define FADE 0.5 /* what each burst leaves of the weights from those before it */

static struct task *task_of(const struct cpu_slices *cpu, pid_t tid)
{
    return tid > 0 ? task_table_find(cpu->charges->tasks, tid) : NULL;
}

static bool is_own(const struct cpu_slices *cpu, const struct task *task)
{
    return task && task->name.pid == cpu->charges->own_pid;
}

/* Who had the CPU */

static double occupancy_total(const struct occupancy *occupancy)
{
    return occupancy->task + occupancy->idle + occupancy->others;
}

static void occupancy_add(struct occupancy *occupancy, pid_t tid, double time)
{
    if (tid == IDLE_TID) {
        occupancy->idle += time;
    } else if (tid == occupancy->tid) {
        occupancy->task += time;
    } else if (tid != NO_TID && time > occupancy->task) {
        *occupancy =
            (struct occupancy){tid, time, occupancy->idle, occupancy->others + occupancy->task};
    } else {
        occupancy->others += time;
    }
}

/* An idle CPU counts next to nothing, unless it polls. Its own slices tell which. */
static bool idling_is_negligible(const struct cpu_slices *cpu, const struct sliced_group *group,
                                 const struct slice *slice)
{
    const struct occupancy *occupancy = &group->occupancy;
    double idle_running = slice->running * occupancy->idle / occupancy_total(occupancy);

    if (occupancy->idle <= MOST_OTHERS * occupancy->task)
        return true;
    /* The task's part of the running time would be a guess. Ticks give exact slices instead. */
    if (cpu->ticks || occupancy->task < MANY_TURNS)
        return false;
    if (group->idle_time <= 0)
        return occupancy->idle <= occupancy->task;
    return idle_running * group->idle_count / group->idle_time <=
           MOST_IDLE_COUNTS * slice->values[0];
}

/* The one owner of a slice in which the group was off the counters for a while, or NO_TID. */
static pid_t sole_occupant(const struct cpu_slices *cpu, const struct sliced_group *group,
                           struct slice *slice)
{
    const struct occupancy *occupancy = &group->occupancy;

    if (occupancy->task + occupancy->others <= 0)
        return IDLE_TID;
    if (occupancy->others > MOST_OTHERS * occupancy->task ||
        !idling_is_negligible(cpu, group, slice))
        return NO_TID;
    slice->running *= (occupancy->task + occupancy->others) / occupancy_total(occupancy);
    return occupancy->tid;
}

/* Charging */

static void charge_owner(struct cpu_slices *cpu, struct sliced_group *group, pid_t tid,
                         const struct slice_end *end, const struct slice *slice)
{
    struct task *task = task_of(cpu, tid);
    /* Ticks find such a slice in a gap too, so it says nothing of what a gap hides. */
    bool is_between_ticks = !end->is_leaving && !group->last.is_leaving;

    if (tid == IDLE_TID) {
        group->idle_count += slice->values[0];
        group->idle_time += slice->running;
    } else {
        charges_add(cpu->charges, task, &group->source, slice);
    }
    /* hwtop is bound to run when a burst begins and ends, so it is no fair sample. */
    if (cpu->sampling == SAMPLING_BURST && !is_between_ticks && !is_own(cpu, task))
        gap_weigh(&group->gap, tid, slice, group->source.group);
}

static void charge_nobody(struct cpu_slices *cpu, struct sliced_group *group,
                          const struct slice *slice)
{
    if (slice->running >= OVERDUE)
        cpu->charges->doubts |= DOUBT_FELL_BEHIND;
    if (cpu->sampling != SAMPLING_ALL && slice->running < OVERDUE)
        slice_add(&group->gap.unshared, slice, group->source.group);
    else
        charges_add(cpu->charges, NULL, &group->source, slice);
}

/* False if something ran backwards. */
static bool slice_until(struct slice *slice, const struct sliced_group *group,
                        const struct snapshot *to)
{
    const struct snapshot *from = &group->last.snapshot;
    bool forwards = to->running >= from->running && to->switches >= from->switches;

    slice->running = forwards ? (double)(to->running - from->running) : 0;
    slice->switches = (double)(to->switches - from->switches);
    slice->values[0] = 0;
    for (size_t i = 0; i < group->source.group->count; i++) {
        forwards &= to->values[i] >= from->values[i];
        slice->values[i] = (double)(to->values[i] - from->values[i]);
    }
    return forwards;
}

/* Whether no other task was switched out while the group was on the counters. */
static bool saw_one_task(const struct sliced_group *group, const struct slice_end *end)
{
    return end->tid != NO_TID && !group->missed_switches &&
           end->snapshot.switches - group->last.snapshot.switches == end->is_leaving;
}

static void begin_slice(struct sliced_group *group, const struct slice_end *end)
{
    group->last = *end;
    group->occupancy = (struct occupancy){0};
    group->missed_switches = group->ignores_switches;
    group->has_early = false;
}

static void end_hardware_slice(struct cpu_slices *cpu, struct sliced_group *group,
                               const struct slice_end *end)
{
    struct slice slice;
    bool forwards = slice_until(&slice, group, &end->snapshot);

    cpu->usage.counted += slice.running;
    if (!forwards) {
        cpu->charges->doubts |= DOUBT_LOST_COUNTS;
    } else if (!saw_one_task(group, end)) {
        charge_nobody(cpu, group, &slice);
    } else {
        bool was_off = occupancy_total(&group->occupancy) - slice.running > SKEW;
        pid_t owner = was_off ? sole_occupant(cpu, group, &slice) : end->tid;

        if (owner == NO_TID)
            charges_mark_partial(cpu->charges, group->source.group);
        else
            charge_owner(cpu, group, owner, end, &slice);
    }
    begin_slice(group, end);
}

static void note_usage(struct cpu_slices *cpu, pid_t tid, const struct slice_end *end, double time)
{
    const struct task *task = task_of(cpu, tid);

    cpu->usage.time += time;
    cpu->timeslice = task ? cpu->timeslice + time : 0;
    if (tid != NO_TID && !is_own(cpu, task) && time >= LONG_SLICE)
        cpu->long_slices_until = cpu->time + LONG_SLICE_MEMORY;
    if (task && !is_own(cpu, task))
        cpu->usage.busy += time;
    if (!end->is_leaving)
        return;
    if (cpu->timeslice >= LONG_SLICE && cpu->timeslice < LONGEST_SHARED_TIMESLICE)
        cpu->usage.shared += cpu->timeslice;
    cpu->timeslice = 0;
}

static void end_clock_slice(struct cpu_slices *cpu, const struct slice_end *end)
{
    struct sliced_group *clock = cpu->groups.at;
    struct slice slice;
    bool forwards = slice_until(&slice, clock, &end->snapshot);
    pid_t owner = forwards && saw_one_task(clock, end) ? end->tid : NO_TID;

    if (!forwards)
        cpu->charges->doubts |= DOUBT_LOST_COUNTS;
    else if (owner == NO_TID)
        charge_nobody(cpu, clock, &slice);
    else
        charge_owner(cpu, clock, owner, end, &slice);
    note_usage(cpu, owner, end, slice.running);
    begin_slice(clock, end);
    for (struct sliced_group *group = clock + 1; group < clock + cpu->groups.count; group++) {
        occupancy_add(&group->occupancy, owner, slice.running);
        if (group->has_early)
            end_hardware_slice(cpu, group, &group->early);
    }
}

/* Samples and reads */

void slices_begin(struct sliced_group *group, const struct snapshot *snapshot)
{
    begin_slice(group, &(struct slice_end){*snapshot, NO_TID, true});
}

void slices_add_group(struct cpu_slices *cpu, const struct group *group, int core_type)
{
    struct sliced_group *added = array_push(&cpu->groups);

    added->source = (struct slice_source){group, core_type, cpu->groups.count == 1};
    slices_begin(added, &(struct snapshot){0});
}

/* A task is sampled where it is at the end of a slice, so a move is known only to that slice. */
static void note_cgroup(struct cpu_slices *cpu, struct task *task, uint64_t cgroup, double length)
{
    bool has_moved = task->cgroup_inode && task->cgroup_inode != cgroup;
    uint64_t before =
        !task->cgroup_inode && task->parent ? task->parent->cgroup_inode : task->cgroup_inode;

    cpu->charges->may_span_moves |= before != cgroup && length >= LONG_SLICE;
    task->cgroup_inode = cgroup;
    if (has_moved)
        charges_add(cpu->charges, task, &cpu->groups.at->source, &(struct slice){0})->spans_move =
            true;
}

static pid_t sampled_tid(struct cpu_slices *cpu, const struct group_sample *sample, double length)
{
    if (!sample)
        return NO_TID;
    cpu->time = sample->time;
    if (sample->tid == 0)
        return cpu->charges->has_hidden_tasks ? HIDDEN_TID : IDLE_TID;
    /* A task that has been reaped has lost its TID, and is the one that exited last. */
    struct task *task = sample->tid < 0   ? task_of(cpu, cpu->exited)
                        : sample->pid > 0 ? task_table_find_or_add(cpu->charges->tasks, sample->pid,
                                                                   sample->tid, sample->time)
                                          : NULL;
    if (task && sample->cgroup)
        note_cgroup(cpu, task, sample->cgroup, length);
    return task ? task->name.tid : NO_TID;
}

/* The samples of one switch come in any order, and a hardware group's needs the first group's. */
void slices_take_sample(struct cpu_slices *cpu, struct sliced_group *group,
                        const struct group_sample *sample, struct slice_end *end)
{
    const struct sliced_group *clock = cpu->groups.at;

    end->tid = sampled_tid(cpu, sample,
                           (double)end->snapshot.running - (double)group->last.snapshot.running);
    if (group == clock) {
        end_clock_slice(cpu, end);
        return;
    }
    if (group->has_early)
        end_hardware_slice(cpu, group, &group->early);
    if (!end->is_leaving) {
        occupancy_add(&group->occupancy, end->tid,
                      (double)(end->snapshot.running - group->last.snapshot.running));
        end_hardware_slice(cpu, group, end);
    } else if (clock->last.is_leaving && clock->last.tid == end->tid &&
               occupancy_total(&group->occupancy) > 0) {
        end_hardware_slice(cpu, group, end);
    } else {
        group->early = *end;
        group->has_early = true;
    }
}

void slices_take_task_record(struct cpu_slices *cpu, const struct task_record *record)
{
    if (record->type == PERF_RECORD_EXIT)
        cpu->exited = record->tid;
    task_table_follow(cpu->charges->tasks, record);
}

void slices_doubt(struct cpu_slices *cpu, enum doubt doubt)
{
    cpu->exited = 0;
    if (doubt == DOUBT_THROTTLED || cpu->sampling == SAMPLING_ALL)
        cpu->charges->doubts |= doubt;
    if (doubt == DOUBT_THROTTLED)
        array_each (group, &cpu->groups)
            group->missed_switches = true;
}

bool slices_take_read(struct cpu_slices *cpu, struct sliced_group *group,
                      const struct snapshot *read)
{
    const struct occupancy *occupancy = &group->occupancy;
    double length = (double)read->running - (double)group->last.snapshot.running;
    struct slice_end end = {*read, group->last.tid, false};

    if (group->has_early) {
        end_hardware_slice(cpu, group, &group->early);
        return true;
    }
    if (length <= 0)
        return true;
    if (group != cpu->groups.at) {
        end.tid = occupancy->task > occupancy->idle ? occupancy->tid : IDLE_TID;
        if (occupancy_total(occupancy) > 0 && read->switches == group->last.snapshot.switches)
            end_hardware_slice(cpu, group, &end);
        return true;
    }
    bool is_known = !group->last.is_leaving && saw_one_task(group, &end);
    /* A task may change its cgroup without a switch, which only a sample shows. */
    if (is_known && end.tid > 0 && cpu->charges->tasks->cgroups)
        return length <= SWITCH_TIME;
    if (is_known || group->ignores_switches)
        end_clock_slice(cpu, &end);
    return is_known || group->ignores_switches || length <= SWITCH_TIME;
}

/* Bursts */

void slices_share_out_gaps(struct cpu_slices *cpu)
{
    array_each (group, &cpu->groups)
        gap_share_out(&group->gap, cpu->charges, &group->source, cpu->shared_out_at);
    cpu->shared_out_at = cpu->time;
}

void slices_set_sampling(struct cpu_slices *cpu, enum sampling sampling)
{
    cpu->sampling = sampling;
    if (sampling == SAMPLING_GAP || sampling == SAMPLING_COUNTED_GAP)
        return;
    slices_share_out_gaps(cpu);
    array_each (group, &cpu->groups)
        gap_fade(&group->gap, sampling == SAMPLING_BURST ? FADE : 0, group->source.group);
}

bool slices_are_long(const struct cpu_slices *cpu)
{
    return cpu->time < cpu->long_slices_until;
}

void slices_free(struct cpu_slices *cpu)
{
    array_each (group, &cpu->groups)
        gap_fade(&group->gap, 0, group->source.group);
    array_free(&cpu->groups);
}
