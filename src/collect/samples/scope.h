/*
 * What to sample: the run's target, narrowed to the row that the user picked. The collector works
 * it out when it starts. Where the run counts on whole CPUs, so must the sampler, even for a single
 * process: the kernel gives a task's groups no turn beside those of its CPU.
 */
#pragma once

#include "collect/collector.h"

struct sample_scope {
    bool on_cpus; /* open on whole CPUs, and drop the samples of tasks other than these: */
    intset pids, tids;
    intset cpus;
    bool is_held;  /* it is a command that has yet to exec */
    int cgroup_fd; /* on CPUs, the cgroup to count in; or -1 */
    int refusal;   /* -errno, if there is nothing that can be sampled */
};

void sample_scope_find(struct sample_scope *scope, const struct run *run, bool uses_hardware);
void sample_scope_free(struct sample_scope *scope);

bool sample_scope_has(const struct sample_scope *scope, pid_t pid, pid_t tid, int cpu);

/* Drops the processes that are gone, before others take their PIDs. */
void sample_scope_prune(struct sample_scope *scope);

struct scoped_thread {
    pid_t pid, tid;
    uint64_t busy_time; /* set by scoped_threads_rank */
};

typedef ARRAY(struct scoped_thread) scoped_threads;

/* The threads that are in scope and alive now. */
void sample_scope_threads(const struct sample_scope *scope, scoped_threads *threads);

/* Puts first those that have run longest. */
void scoped_threads_rank(scoped_threads *threads);
