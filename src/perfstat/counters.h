/* The counters, core types and CPUs that a capture has shown, and the plan that they make. */
#pragma once

#include "perfstat/block.h"
#include "plan/adopt.h"

/* An event that perf prints twice for a row is two counters. */
struct stock {
    const char *name;
    size_t occurrence;
    int core_type; /* ANY_CORE_TYPE unless a PMU was printed */
    bool is_hardware, is_clock, is_user_only;
    double share; /* when it was first seen */
};

/* Zeroed, it is empty. */
struct inventory {
    ARRAY(struct stock) stocks;
    const char *core_types[MAX_CORE_TYPES];
    int core_type_count;
    intset cpus, cpus_of_type[MAX_CORE_TYPES];
    bool hardware_ran, hardware_counted; /* some count was given; some was not 0 */
    bool maybe_cpus;                     /* some block may count whole CPUs rather than tasks */
    bool has_length;                     /* some block tells how long it was */
    bool changed;                        /* since the last plan */
    const char *doubt;                   /* a note if that plan's CPU is a guess, or NULL */
    struct map known;                    /* stocks, by the hash of perf's name and occurrence */
    struct arena arena;
};

/* Adds what is new in a block, and tells each reading its counter. Fails past the limits. */
int inventory_take(struct inventory *inventory, struct block *block, const struct input *input,
                   struct error *error);

/* A plan of every metric that the counters allow. cpu_model may be NULL. */
int inventory_plan(struct inventory *inventory, const struct catalog *catalog,
                   const char *cpu_model, struct plan **plan, struct error *error);

/* Whether the hardware counters ran and only ever read 0, as under some hypervisors. */
bool inventory_is_all_zero(const struct inventory *inventory);

void inventory_free(struct inventory *inventory);
