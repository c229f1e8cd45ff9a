#include "collect/switches/charges.h"

#include <math.h>

/*
 * A task whose time in a group is under this part of an even share was caught only at the edges of
 * its timeslices, which are mostly the scheduler's work.
 */
#define SLIVER 0.1

void slice_add(struct slice *sum, const struct slice *part, const struct group *group)
{
    sum->running += part->running;
    sum->switches += part->switches;
    for (size_t i = 0; i < group->count; i++)
        sum->values[i] += part->values[i];
}

static struct charge *charge_of(struct charges *charges, struct task *task)
{
    struct charge **latest = task ? &task->charge : &charges->unattributed;
    uint64_t cgroup = task ? task->cgroup_inode : 0;
    struct arena *arena = &charges->arena;

    for (struct charge *charge = *latest; charge; charge = charge->earlier)
        if (charge->cgroup == cgroup)
            return charge;
    struct charge *charge = arena_alloc(arena, 1, sizeof *charge);
    *charge = (struct charge){
        .task = task,
        .cgroup = cgroup,
        .earlier = *latest,
        .running = arena_alloc(arena, charges->plan->groups.count, sizeof(double)),
        .values = arena_alloc(arena, charges->plan->counters.count, sizeof(double))};
    return *array_push(&charges->all) = *latest = charge;
}

struct charge *charges_add(struct charges *charges, struct task *task,
                           const struct slice_source *source, const struct slice *slice)
{
    struct charge *charge = charge_of(charges, task);
    const struct group *group = source->group;

    if (source->keeps_time) {
        charge->time[source->core_type] += slice->running;
        charge->switches += slice->switches;
    }
    if (group->count > 0)
        charge->running[group - charges->plan->groups.at] += slice->running;
    for (size_t i = 0; i < group->count; i++)
        charge->values[group->first + i] += slice->values[i];
    return charge;
}

void charges_mark_partial(struct charges *charges, const struct group *group)
{
    if (!charges->is_partial)
        charges->is_partial =
            arena_alloc(&charges->arena, charges->plan->groups.count, sizeof(bool));
    if (group->count > 0)
        charges->is_partial[group - charges->plan->groups.at] = true;
}

uint64_t charge_time(const struct charge *charge, int core_type)
{
    double time = 0;

    for (int type = 0; type < MAX_CORE_TYPES; type++)
        if (core_type == ANY_CORE_TYPE || core_type == type)
            time += charge->time[type];
    return (uint64_t)llround(time);
}

struct reading charge_reading(const struct charges *charges, const struct charge *charge,
                              const struct group *group)
{
    size_t index = (size_t)(group - charges->plan->groups.at);
    double running = charge->running[index];
    uint64_t time = charge_time(charge, group->core_type);
    bool is_partial = charges->is_partial && charges->is_partial[index];
    struct reading reading = {.enabled = time};

    if (is_partial &&
        running * (double)plan_group_count(charges->plan, group->core_type) < SLIVER * (double)time)
        return reading;
    reading.running = (uint64_t)llround(running);
    if (reading.running > time || (!is_partial && reading.running > 0))
        reading.enabled = reading.running;
    for (size_t i = 0; i < group->count; i++)
        reading.values[i] = (uint64_t)llround(charge->values[group->first + i]);
    return reading;
}

void charges_clear(struct charges *charges)
{
    array_each (charge, &charges->all)
        if ((*charge)->task)
            (*charge)->task->charge = NULL;
    array_free(&charges->all);
    charges->unattributed = NULL;
    charges->is_partial = NULL;
    charges->doubts = 0;
    charges->has_gaps = false;
    charges->may_span_moves = false;
    arena_free(&charges->arena);
}
