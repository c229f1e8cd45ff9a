/*
 * Keeps a live plan within the counters that are really free, as other users come and go. The live
 * source asks it for each plan, and after each frame whether a new one is due. A group that opens
 * may still never run, so each plan's groups are tried before they are used.
 */
#pragma once

#include "collect/collector.h"
#include "probe/findings.h"

struct replanner {
    const struct catalog *catalog;
    struct capacity usable[MAX_CORE_TYPES]; /* as last probed */
    bool watchdog;                          /* likewise */
    uint64_t next_probe;
    uint64_t backoff;    /* the wait before that, which doubles while nothing changes */
    bool is_crowded_out; /* in the last frame, others kept a group off the counters */
    bool is_stuck;       /* no smaller plan is left to try */
};

struct replanner replanner_new(const struct machine *machine, const struct catalog *catalog);

/* How a monitor that wants these rows uses its counters. */
struct plan_use monitor_plan_use(const struct monitor *monitor, unsigned row_kinds);

/* Builds a plan and sees that each of its groups runs. The monitor's counters must be closed. */
int replanner_plan(struct replanner *replanner, const struct monitor *monitor,
                   const struct preset *preset, unsigned row_kinds, struct plan **plan,
                   struct error *error);

/* The same without trying the groups, so the monitor's counters may be open. */
int replanner_preview(const struct replanner *replanner, const struct monitor *monitor,
                      const struct preset *preset, unsigned row_kinds, struct plan **plan,
                      struct error *error);

/*
 * Call it with each frame. It adds notes on the counters that others hold, and on why a listed
 * event is missing.
 */
void replanner_review(struct replanner *replanner, const struct monitor *monitor,
                      struct frame *frame);

/* After a review: whether to close the counters, call replanner_probe and plan again. */
bool replanner_is_due(struct replanner *replanner, const struct monitor *monitor);
void replanner_probe(struct replanner *replanner, const struct monitor *monitor);
