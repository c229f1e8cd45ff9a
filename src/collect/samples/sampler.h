/*
 * The sampling events, open wherever the population runs, and their rings. A place is a CPU, a
 * thread on a CPU or, where that takes too many descriptors, one of the busiest threads on any CPU.
 * A new period does not reach the copies that children inherited, so a change reopens them all.
 */
#pragma once

#include "collect/samples/events.h"
#include "collect/samples/population.h"
#include "perf/ring.h"

/* One group in one place. */
struct open_group {
    struct sampled_group *sampled;
    size_t fd_count;
    int *fds;         /* the software group's first is a dummy, which reports mappings and forks */
    uint64_t *values; /* as last read: the time that it ran, then a count for each descriptor */
};

struct open_place {
    ARRAY(struct open_group) groups; /* the software group first */
};

/* A ring belongs to an event of its own, so it outlives any thread that writes to it. */
struct sample_ring {
    struct ring ring;
    int fd;
    bool is_hung_up; /* polling it would return at once */
};

/* The caller sets the first three members, and zeroes the rest. */
struct code_sampler {
    struct monitor *monitor;
    const struct population *population;
    void *owner; /* for the rings' visitor */

    sampled_groups groups;
    ARRAY(struct open_place) places;
    ARRAY(struct sample_ring *) rings;
    struct map events; /* from the id in a sample to its struct sampled_event */
    bool by_thread;    /* nothing is inherited, so a new thread needs a reopening */
    size_t threads_left_out;
    size_t descriptors_lacking; /* to sample every thread; 0 if more would not help */
    int refusal;                /* the last failure to open a place, as -errno */
};

/* Opens whatever will open; the groups and the sampler keep the reasons for the rest. */
void code_sampler_open(struct code_sampler *sampler);
void code_sampler_enable(struct code_sampler *sampler);

/*
 * Replaces the events by new ones, and gives the last of the old ones' records to visit. Opening
 * and closing can take many milliseconds, so the old ones sample until the new ones are ready.
 */
void code_sampler_reopen(struct code_sampler *sampler, ring_visitor *visit);

/* Adds to the groups' times, and notes the events' counts and rates. */
void code_sampler_read(struct code_sampler *sampler);

void code_sampler_drain(struct code_sampler *sampler, ring_visitor *visit);

/* Leaves the groups to the caller. */
void code_sampler_close(struct code_sampler *sampler);
