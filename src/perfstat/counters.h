/*
 * The counters, core types and CPUs that a capture has shown so far, and the plan that they make.
 * perf prints no machine and no groups, so both are inferred.
 */
#pragma once

#include "perfstat/block.h"
#include "plan/import.h"

/* An event that perf prints twice for a row is two counters. */
struct capture_counter {
    const char *name;
    const char *name_in_all_modes; /* "cycles" for "cycles:u" */
    const char *unit;              /* "MiB"; "" for a plain count or a clock */
    size_t occurrence;
    int core_type; /* ANY_CORE_TYPE unless a PMU was printed */
    bool is_hardware, is_clock;
    bool is_implied; /* perf printed no such line, but the elapsed time */
    unsigned mode;   /* by event_spec_sole_mode */
    bool is_sum;     /* of these two, where perf printed them and not this one: */
    size_t user_part, kernel_part;
    double share; /* when it was first seen */
};

/* Zeroed, it is empty. */
struct capture_counters {
    ARRAY(struct capture_counter) list;
    const char *core_types[MAX_CORE_TYPES];
    int core_type_count;
    intset cpus, cpus_of_type[MAX_CORE_TYPES];
    bool hardware_ran, hardware_counted; /* some count was given; some was not 0 */
    bool maybe_cpus;                     /* some block may count whole CPUs rather than tasks */
    bool has_length;                     /* some block tells how long it was */
    bool changed;                        /* since the last plan */
    const char *cpu_note;                /* a note if that plan's CPU is a guess, or NULL */
    char *modes_note;                    /* that plan's, from modes_describe */
    struct map known;                    /* indexes in list, by perf's name and occurrence */
    struct arena arena;
};

/* Adds what is new in a block, and tells each reading its counter. Fails past the limits. */
int counters_add_block(struct capture_counters *counters, struct block *block,
                       const struct input *input, struct error *error);

/* A plan of every metric that the counters allow. cpu_model may be NULL. */
int counters_make_plan(struct capture_counters *counters, const struct catalog *catalog,
                       const char *cpu_model, struct plan **plan, struct error *error);

/* Its first step: sets the machine's CPU files and the cpu_note, and imports the counters. */
int counters_import(struct capture_counters *counters, const struct catalog *catalog,
                    const char *cpu_model, const struct imported_counter *given,
                    struct machine *machine, struct plan **plan, struct error *error);

/* Whether the hardware counters ran and only ever read 0, as under some hypervisors. */
bool counters_are_all_zero(const struct capture_counters *counters);

void counters_free(struct capture_counters *counters);
