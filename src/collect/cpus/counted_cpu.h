/*
 * A plan's groups on one CPU, from opening them to that CPU's row. cpu_groups.c keeps one for each
 * CPU. Reading the groups and filling the row are separate steps, because the samples that are
 * taken in between may correct the times.
 */
#pragma once

#include "collect/switches/switch_sampler.h"

struct counted_group {
    const struct group *group;
    struct perf_group open;
    int failure; /* why it is not open */
    bool is_sampled;
    int status;                  /* of the last read */
    struct reading delta;        /* likewise */
    uint64_t clock, clock_delta; /* likewise, of the clock that samples it */
};

struct counted_cpu {
    int id;
    struct switch_sampler *sampler; /* or NULL */
    int sampling_failure;
    bool is_broken; /* to be opened afresh */
    size_t count;
    struct counted_group groups[]; /* the first needs no hardware, and so keeps time */
};

/* Lists the groups and opens none. With needs_clock, there is a first group whatever the plan. */
struct counted_cpu *counted_cpu_new(const struct monitor *monitor, int id, bool needs_clock);

/* Opens them disabled. They are sampled if charges is not NULL. cgroup_fd may be -1. */
void counted_cpu_open(struct counted_cpu *cpu, struct monitor *monitor, int cgroup_fd,
                      struct charges *charges);

void counted_cpu_enable(struct counted_cpu *cpu);
void counted_cpu_read(struct counted_cpu *cpu);

/* Adds the last read to the CPU's row, and tells the monitor and the sampler what it shows. */
void counted_cpu_fill_row(struct counted_cpu *cpu, struct monitor *monitor, struct row *row,
                          const struct frame *frame);

void counted_cpu_free(struct counted_cpu *cpu);
