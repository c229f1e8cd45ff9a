/* Leads one CPU's groups with events that sample them at every switch, into one ring. */
#pragma once

#include "collect/collector.h"
#include "collect/switches/budget.h"

#define SAMPLER_DESCRIPTORS 2 /* for each group, besides its counters */

/* What the sampler added to one group. */
struct trigger {
    struct perf_group *open;
    int tick_fd;
    uint64_t tick_period; /* while all switches are sampled */
    uint64_t switch_id, tick_id;
};

struct sampler {
    struct ledger *ledger;
    struct ledger_cpu cpu;
    ARRAY(struct trigger) triggers; /* one for each lane */
    struct ring ring;
    struct pace pace;
    bool tells_cgroups; /* its timeline's samples name the task's cgroup */
    bool hung_up;       /* its ring is not worth waiting for */
};

bool group_can_be_sampled(const struct group *group);

struct sampler *sampler_new(struct ledger *ledger, int core_type);

/*
 * As perf_group_open, with sampling. The first group is the timeline, so it must need no hardware.
 * Each stays the caller's, to read, and to close once the sampler is freed.
 */
int sampler_open_group(struct sampler *sampler, struct perf_group *open, struct run *run,
                       const struct group *group, struct place place);

int sampler_ring_fd(const struct sampler *sampler);

/* The visitor for rings_drain. */
ring_visitor sampler_take_record;

/* With the ring drained: begins or ends a burst if it is time to. */
void sampler_keep_pace(struct sampler *sampler, uint64_t now);

/* With the groups read and then the ring drained: charges all that can be charged by now. */
void sampler_close_books(struct sampler *sampler);

void sampler_free(struct sampler *sampler);
