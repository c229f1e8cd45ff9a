/*
 * A group that the probe opens, perhaps runs for a moment, and closes again. Only src/probe uses
 * it. To run one, this thread moves to a CPU of the right core type and spins there.
 */
#pragma once

#include <sys/types.h>

#include "event/event.h"

/* On one whole CPU, or in this thread. */
struct test_place {
    pid_t pid;
    int cpu;
    bool moved;        /* this thread changed its CPU for it */
    bool on_core_type; /* this thread runs on the core type that was asked for */
};

struct test_group {
    size_t count;
    size_t opened; /* after a test: how many of the events the kernel accepted */
    struct encoding events[GROUP_MAX_COUNTERS];
};

/* cpu is where to go, or -1 for any of the core type. */
struct test_place test_place_enter(const struct machine *machine, int core_type, int cpu,
                                   bool whole_cpu);
void test_place_leave(const struct test_place *place);

/* 0, or the -errno with which the kernel refused a member. */
int test_group_open(struct test_group *group, const struct test_place *place);

/* The same, or -EAGAIN if it opens and does not run. Gives the count of the last member. */
int test_group_count(struct test_group *group, const struct test_place *place, uint64_t *count);

/* Whether it runs; or just whether it opens, on a core type where this thread may not go. */
bool test_group_runs(struct test_group *group, const struct test_place *place);
