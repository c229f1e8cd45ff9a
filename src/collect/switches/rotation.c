#include "collect/switches/rotation.h"

#include <sys/param.h>

#define USUAL_TURN (18 * NS_PER_MS)
#define SHORTEST_TURN (10 * NS_PER_MS)
#define TURNS_PER_INTERVAL 3 /* at least, for each group */

/* The kernel rotates a lone group with another user's. Sitting out a turn shifts that rotation. */
#define TURNS_PER_PAUSE 5

/* A change of turn interrupts the CPU twice. This keeps that to a few percent of hwtop's time. */
#define TURN_PER_CPU (250 * NS_PER_US)

bool rotation_is_possible(const struct switch_sampler *sampler)
{
    size_t groups = plan_group_count(sampler->slices.charges->plan, sampler->core_type),
           sampled = 0;

    array_each (group, &sampler->groups)
        sampled += group->open->group->core_type != ANY_CORE_TYPE;
    return groups + sampler->shares_pmu > 1 && sampled == groups;
}

uint64_t rotation_turn_length(uint64_t interval, size_t groups, size_t cpus, uint64_t now)
{
    uint64_t longest = interval / (TURNS_PER_INTERVAL * groups);
    uint64_t shortest = cpus * TURN_PER_CPU > SHORTEST_TURN ? cpus * TURN_PER_CPU : SHORTEST_TURN;
    uint64_t usual = MAX(shortest, USUAL_TURN);

    if (longest < shortest)
        return 0;
    usual = MIN(usual, longest);
    /* The clock's low digits are as good as random, and the prime spreads even a round time. */
    return usual * 3 / 4 + now * 7919 / 13 % (usual / 2);
}

void rotation_advance(struct switch_sampler *sampler)
{
    size_t count = plan_group_count(sampler->slices.charges->plan, sampler->core_type);

    /* CPUs start with different groups, so that a load which they share is not missed by all. */
    sampler->turn = 1 + (sampler->turn ? sampler->turn : (size_t)sampler->groups.at->open->cpu);
    sampler->took_turns = true;

    struct perf_group *next = NULL;
    size_t index = 0,
           chosen = count > 1 ? sampler->turn % count : sampler->turn % TURNS_PER_PAUSE == 0;
    array_each (group, &sampler->groups) {
        if (group->open->group->core_type == ANY_CORE_TYPE)
            continue;
        if (index++ == chosen)
            next = group->open;
        else
            perf_group_disable(group->open);
    }
    if (next)
        perf_group_enable(next);
}

void rotation_end(struct switch_sampler *sampler)
{
    sampler->turn = 0;
    array_each (group, &sampler->groups)
        perf_group_enable(group->open);
}
