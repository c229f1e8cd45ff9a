/*
 * The kernel patches its own code, and interrupts every CPU, when the first software event of a
 * kind opens and when the last one closes. Between repeated runs, a disabled event of each kind
 * stays open on hwtop itself, so that this happens once and not in every run.
 */
#pragma once

#include <linux/perf_event.h>

#include "hwtop/plan.h"

/* Zeroed, it keeps none. */
struct kept_events {
    bool is_open;
    int fds[PERF_COUNT_SW_DUMMY]; /* by config; negative for a kind that is not kept */
};

/* Only the first call opens any. One that fails to open merely saves no time. */
void kept_events_open(struct kept_events *kept, const struct plan *plan);
void kept_events_close(struct kept_events *kept);
