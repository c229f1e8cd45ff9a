/*
 * Adds to one CPU's groups the events that sample them at every switch, and reads their ring.
 * cpu_groups.c opens a sampler for each CPU and switches.c drives them all. The sampling events
 * follow a group's counters, because up to Linux 6.1 a hardware event that joins a software leader
 * waits for an RCU grace period. No timer runs on a CPU that does not need one.
 */
#pragma once

#include "collect/collector.h"
#include "collect/switches/slices.h"
#include "perf/ring.h"

#define NO_TICK (UINT64_C(1) << 50) /* as a period: 13 days */

struct switch_group {
    struct perf_group *open;
    int fds[SAMPLING_EVENTS];
    uint64_t leader_id, clock_id;
};

struct switch_sampler {
    struct cpu_slices slices;
    ARRAY(struct switch_group) groups; /* in the order of the slices' groups */
    struct ring ring;
    ARRAY(struct group_sample) late; /* see sampler_end_interval */
    bool is_ending;
    bool read_failed; /* then no read tells which samples are late */
    struct budget budget;
    int core_type;
    struct perf_group one_shot; /* a clock that takes one sample when it is asked to */
    uint64_t one_shot_id;
    uint64_t tick; /* the period of the groups' clocks, or NO_TICK */
    size_t turn;   /* counts the turns of rotation.h; 0 while the kernel rotates the groups */
    bool is_busy, is_shared; /* lately; see struct cpu_usage */
    bool took_turns;         /* at some time in this interval */
    bool was_throttled;      /* likewise */
    bool shares_pmu;         /* another user is taking turns on the counters */
    bool tells_cgroups;      /* its samples name the task's cgroup */
    bool hung_up;            /* its ring is not worth waiting for */
};

bool group_can_be_sampled(const struct group *group);

struct switch_sampler *sampler_new(struct charges *charges, int core_type);

/*
 * As monitor_open_group, with sampling. The first group keeps time, so it must need no hardware.
 * Each stays the caller's, to enable, to read, and to close once the sampler is freed.
 */
int sampler_open_group(struct switch_sampler *sampler, struct monitor *monitor,
                       struct perf_group *open, const struct group *group,
                       const struct place *place);

int sampler_ring_fd(const struct switch_sampler *sampler);
ring_visitor sampler_take_record;

/* The samples that the switches so far would have taken, weighted by what each costs. */
uint64_t sampler_demand(const struct switch_sampler *sampler);

/* Call these with the ring drained. */
void sampler_set_sampling(struct switch_sampler *sampler, enum sampling sampling);
void sampler_set_tick(struct switch_sampler *sampler, uint64_t period);

/* An interval ends at a read of the groups. From this call on, later samples are set aside. */
void sampler_end_interval(struct switch_sampler *sampler);

/*
 * Charges all that was counted up to that read; drain the ring first. Returns false if a sample
 * must first name the running task.
 */
bool sampler_take_reads(struct switch_sampler *sampler);

/* The time until the last read that is not charged yet. */
uint64_t sampler_open_time(const struct switch_sampler *sampler);

/* Asks for that sample, which comes within microseconds. */
void sampler_sample_once(const struct switch_sampler *sampler);

/* In place of sampler_take_reads: charges nothing up to that read. */
void sampler_skip_reads(struct switch_sampler *sampler);

/* Charges the samples that were set aside. */
void sampler_begin_interval(struct switch_sampler *sampler);

void sampler_free(struct switch_sampler *sampler);
