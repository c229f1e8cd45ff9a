/*
 * Plans for counts that were taken elsewhere: perf stat's output, or a recording that is replayed
 * with other metrics. The counters are given, so nothing is packed or probed; each formula looks
 * among them for its events.
 */
#pragma once

#include "hwtop/plan.h"

/* A counter of a capture or a recording. */
struct imported_counter {
    const char *name;  /* for exports: as perf printed it, less the PMU of a core type */
    const char *event; /* what it counts, without modifiers: "cycles", "r00c4", "ex_ret_ops" */
    int core_type;     /* or ANY_CORE_TYPE for software and package events */
    int group;         /* neighbours with the same number were counted together */
};

/* An empty plan, which takes a reference to the machine. */
struct plan *plan_new(struct machine *machine, const char *preset);

/* Sets each counter's next_copy, once the groups are in place. */
void plan_link_copies(struct plan *plan);

/*
 * A plan whose counters are exactly the given ones, in their order. Formulas find them by any name
 * or code that the CPU file knows, and prefer those of one group. With no preset, the columns are
 * every metric that the counts allow.
 */
int plan_import(struct machine *machine, const struct catalog *catalog, const struct preset *preset,
                const struct imported_counter *given, size_t count, struct plan **imported,
                struct error *error);

/*
 * The CPU file that knows most of these event names, or NULL if they are all generic. Where files
 * tie and their formulas would disagree, *sure is false.
 */
const char *plan_guess_cpu(const struct catalog *catalog, const struct imported_counter *given,
                           size_t count, int core_type, const char *pmu_name, bool *sure);

/* The CPU file of this name or title for a core type's PMU. -EINVAL, with the nearest name. */
int plan_find_cpu(const struct catalog *catalog, const char *name, const char *pmu_name,
                  const char **cpu_file, struct error *error);
