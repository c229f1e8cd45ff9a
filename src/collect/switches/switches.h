/* Who ran on the sampled CPUs, and what they did there. */
#pragma once

#include "collect/switches/sampler.h"

/* Zeroed, it is stopped. What it learns of tasks outlasts a stop. */
struct census {
    struct run *run;
    struct cgroup_index cgroups;
    struct task_table tasks;
    struct ledger ledger;
    ring_list rings; /* each owned by a sampler */
    bool *partial;   /* for each of the plan's groups: it missed some time in this interval */
    uint64_t identify_at;
};

void census_start(struct census *census, struct run *run, const struct cgroup_mounts *mounts);

/* Samplers stay the caller's. Each needs its timeline before it joins, and leaves before a stop. */
void census_join(struct census *census, struct sampler *sampler);
void census_leave(struct census *census, const struct sampler *sampler);

/* As in struct collector_ops. */
uint64_t census_watch(const struct census *census, poll_list *fds);
void census_serve(struct census *census, const struct pollfd *fds, size_t count);

/* Adds the rows of tasks and cgroups. Read the sampled groups first. */
void census_collect(struct census *census, struct frame *frame);

void census_stop(struct census *census);
void census_free(struct census *census);
