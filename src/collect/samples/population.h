/*
 * What to sample: the monitor's target, narrowed to the row that the user picked. The collector
 * works it out when it starts. Where the monitor counts on whole CPUs, so must the sampler, even
 * for a single process: the kernel gives a task's groups no turn beside those of its CPU.
 */
#pragma once

#include "collect/collector.h"

struct population {
    bool on_cpus; /* the events open on whole CPUs, and other tasks' samples are dropped */
    intset pids, tids;
    intset cpus;
    bool is_held;  /* it is a command that has yet to exec */
    int cgroup_fd; /* on CPUs, the cgroup to count in; or -1 */
    int refusal;   /* -errno, if there is nothing that can be sampled */
};

void population_find(struct population *population, const struct monitor *monitor,
                     bool uses_hardware);
void population_free(struct population *population);

bool population_has(const struct population *population, pid_t pid, pid_t tid, int cpu);

/* Drops the processes that are gone, before others take their PIDs. */
void population_prune(struct population *population);

struct sampled_thread {
    pid_t pid, tid;
    uint64_t busy_time; /* set by sampled_threads_rank */
};

typedef ARRAY(struct sampled_thread) sampled_threads;

/* The threads that are in the population and alive now. */
void population_threads(const struct population *population, sampled_threads *threads);

/* Puts first those that have run longest. */
void sampled_threads_rank(sampled_threads *threads);
