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

/*
 * A plan whose counters are exactly the given ones, in their order. Formulas find them by any name
 * or code that the CPU file knows, and prefer those of one group. With no preset, the columns are
 * every metric that the counts allow.
 */
int plan_import(struct machine *machine, const struct catalog *catalog, const struct preset *preset,
                const struct imported_counter *given, size_t count, struct plan **imported,
                struct error *error);
