/*
 * Gives a CPU's multiplexed groups their turns on the counters, in place of the kernel. The kernel
 * rotates groups on the same tick on which it changes tasks, so two busy tasks and two groups lock
 * in step, and each task meets one group only. switches.c steps in on CPUs that tasks share, with
 * turns that are several timeslices long and never quite the same.
 */
#pragma once

#include "collect/switches/switch_sampler.h"

/* Whether the sampler has all of the plan's groups for its CPU, and they are multiplexed. */
bool rotation_is_possible(const struct switch_sampler *sampler);

/*
 * The length of the next turn when so many CPUs take turns. It is 0 if the interval is too short
 * for each of so many groups to have a few.
 */
uint64_t rotation_turn_length(uint64_t interval, size_t groups, size_t cpus, uint64_t now);

/* Leaves only the next hardware group enabled. */
void rotation_advance(struct switch_sampler *sampler);

/* Enables them all, for the kernel to rotate. */
void rotation_end(struct switch_sampler *sampler);
