/* Which groups get counters while a task runs on a CPU, by the kernel's rules. */
#include "sim/kernel/kernel.h"

#define GENERAL_COUNTERS (FIXED_COUNTER(0) - 1)

/* The order in which the kernel serves its lists. */
enum rank { CPU_PINNED, TASK_PINNED, CPU_FLEXIBLE, TASK_FLEXIBLE, RANKS };

static bool take_counter(struct constraint event, uint64_t *used)
{
    uint64_t usable = event.counters & ~*used;

    if (event.pair)
        usable &= ~*used >> 1;
    if (usable & ~GENERAL_COUNTERS)
        usable &= ~GENERAL_COUNTERS;
    uint64_t lowest = usable & -usable;
    *used |= event.pair ? 3 * lowest : lowest;
    return lowest;
}

/* Greedy, the choosiest events first. */
bool sim_counters_suffice(const constraint_list *events)
{
    uint64_t used = 0;
    size_t placed = 0;

    for (int choices = 0; placed < events->count; choices++) {
        array_each (event, events) {
            if (__builtin_popcountll(event->counters) != choices)
                continue;
            if (!take_counter(*event, &used))
                return false;
            placed++;
        }
    }
    return true;
}

const struct unit *sim_group_unit(const struct event *leader)
{
    array_each (member, &leader->members)
        if ((*member)->unit && ((*member)->unit->core || (*member)->unit->device->reach))
            return (*member)->unit;
    return NULL;
}

static const struct core *core_needed(const struct event *leader)
{
    const struct unit *unit = sim_group_unit(leader);

    return unit ? unit->core : NULL;
}

bool sim_event_follows(const struct event *event, const struct thread *thread)
{
    while (thread && thread != event->thread && event->attr.inherit && thread->serial > event->id) {
        if (event->attr.inherit_thread && thread->process != event->thread->process)
            return false;
        thread = thread->creator;
    }
    return thread == event->thread;
}

static enum rank rank_of(const struct event *leader)
{
    return (leader->attr.pinned ? CPU_PINNED : CPU_FLEXIBLE) + (leader->thread != NULL);
}

/* A task's group stays enabled on CPUs where it cannot run. */
static bool can_run_on(const struct event *leader, const struct processor *cpu)
{
    const struct core *core = core_needed(leader);

    return (leader->cpu < 0 || leader->cpu == cpu->id) && (!core || core == cpu->core);
}

static bool try_to_add(constraint_list *on, const struct event *leader)
{
    size_t before = on->count;

    array_each (member, &leader->members)
        if ((*member)->state == EVENT_ON && (*member)->constraint.counters)
            *array_push(on) = (*member)->constraint;
    if (sim_counters_suffice(on))
        return true;
    on->count = before;
    return false;
}

/* The watchdog and another user's pinned events were there first. */
static void add_other_users(constraint_list *on, const struct core *core)
{
    if (sim.watchdog)
        *array_push(on) = core->vendor->constrain(core, core->vendor->cycles);
    for (long i = 0; i < sim.stolen && i < core->general; i++)
        *array_push(on) = (struct constraint){BIT(core->general) - 1, false};
}

typedef ARRAY(size_t) index_list;

/* In a flexible list, the first group that does not fit blocks those behind it. */
static void serve_list(const struct segment *segment, const index_list *list, size_t first,
                       constraint_list *on, bool *runs)
{
    for (size_t i = 0; i < list->count; i++) {
        size_t index = list->at[(first + i) % list->count];
        struct event *leader = segment->groups.at[index];

        runs[index] = try_to_add(on, leader);
        if (runs[index])
            continue;
        if (!leader->attr.pinned)
            return;
        leader->state = EVENT_ERROR;
    }
}

static void play_turn(const struct processor *cpu, struct segment *segment,
                      const index_list lists[RANKS], size_t turn)
{
    size_t cpu_groups = lists[CPU_FLEXIBLE].count;
    size_t firsts[RANKS] = {0, 0, turn, sim.brief ? 0 : cpu_groups ? turn / cpu_groups : turn};
    constraint_list on = {0};

    array_each (leader, &segment->groups)
        *array_push(&segment->runs) = !core_needed(*leader) && can_run_on(*leader, cpu);
    add_other_users(&on, cpu->core);
    for (enum rank rank = CPU_PINNED; rank < RANKS; rank++)
        serve_list(segment, &lists[rank], firsts[rank], &on,
                   segment->runs.at + turn * segment->groups.count);
    array_free(&on);
}

static void plan_turns(const struct processor *cpu, struct segment *segment)
{
    index_list lists[RANKS] = {0};

    for (size_t i = 0; i < segment->groups.count; i++) {
        const struct event *leader = segment->groups.at[i];

        if (core_needed(leader) && can_run_on(leader, cpu))
            *array_push(&lists[rank_of(leader)]) = i;
    }
    segment->turns = 1;
    for (enum rank rank = CPU_FLEXIBLE; rank < RANKS; rank++)
        segment->turns *= lists[rank].count ? lists[rank].count : 1;
    segment->runs.count = 0;
    for (size_t turn = 0; turn < segment->turns && segment->groups.count; turn++)
        play_turn(cpu, segment, lists, turn);
    for (enum rank rank = CPU_PINNED; rank < RANKS; rank++)
        array_free(&lists[rank]);
}

static void enlist(struct processor *cpu, struct segment *segment, struct event *leader)
{
    if (leader->state != EVENT_ON)
        return;
    *array_push(&segment->groups) = leader;
    array_each (member, &leader->members)
        cpu->sampled |= (*member)->state == EVENT_ON && (*member)->attr.sample_period;
}

void sim_schedule(struct processor *cpu)
{
    if (cpu->scheduled == sim.changes)
        return;
    cpu->scheduled = sim.changes;
    cpu->sampled = false;
    array_each (segment, &cpu->segments) {
        segment->groups.count = 0;
        array_each (leader, &cpu->groups)
            if (!(*leader)->cgroup || sim_in_cgroup(segment->thread, (*leader)->cgroup))
                enlist(cpu, segment, *leader);
        array_each (leader, &sim.task_groups)
            if (sim_event_follows(*leader, segment->thread))
                enlist(cpu, segment, *leader);
        plan_turns(cpu, segment);
    }
}
