/* Keeps a live plan fitted to the counters that are really free, as other users come and go. */
#pragma once

#include "collect/collector.h"

/* Zeroed but for the catalog, it has seen no trouble. */
struct fitting {
    const struct catalog *catalog;
    uint64_t next_look; /* when to close the counters and probe them again */
    uint64_t patience;  /* the wait before that, which doubles while nothing changes */
    bool is_stuck;      /* no smaller plan is left to try */
};

/* How a run that wants these rows uses its counters. */
struct plan_use fitting_use(const struct run *run, unsigned row_kinds);

/* Builds a plan and sees that each of its groups runs. The run's own counters must be closed. */
int fitting_plan(const struct fitting *fitting, struct run *run, const struct preset *preset,
                 struct plan_use use, struct plan **plan, struct error *error);

/* Whether to close the counters now, call fitting_probe and plan again. */
bool fitting_is_due(struct fitting *fitting, const struct run *run);
void fitting_probe(struct fitting *fitting, struct run *run);

/* Notes the counters that others hold. */
void fitting_note(const struct run *run, struct frame *frame);
