/* A plan's groups on every CPU of the run, counting all that happens there or one cgroup's part. */
#pragma once

#include "collect/switches/switches.h"

/* Set the first three fields; the rest starts as zero. */
struct cpu_bank {
    struct collector collector; /* so that a collector can start with its bank */
    int cgroup_fd;              /* or -1 for whole CPUs */
    enum missing refusal;       /* why nothing can be counted, if that is so */
    struct cgroup_mounts mounts;
    struct map cpus;
    struct census census;
    bool sampling;
};

/* A CPU that cannot be counted is no failure: its rows and a note say so. */
void cpu_bank_start(struct cpu_bank *bank);

/* Adds a row for each CPU that stayed online, and the wanted rows of tasks; then follows hotplug.
 */
void cpu_bank_collect(struct cpu_bank *bank, struct frame *frame);

/* As in struct collector_ops. */
void cpu_bank_stop(struct collector *collector);
uint64_t cpu_bank_watch(struct collector *collector, poll_list *fds);
void cpu_bank_serve(struct collector *collector, const struct pollfd *fds, size_t count);

void cpu_bank_free(struct cpu_bank *bank);
