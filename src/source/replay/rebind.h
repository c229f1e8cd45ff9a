/* New columns for counts that were taken already. */
#pragma once

#include "plan/adopt.h"
#include "source/replay/event_label.h"

/*
 * Works out from its name what each counter counts, where its event is NULL. A ratio must not mix
 * cycles:u with instructions:k, so formulas get only the counters of the commonest privilege,
 * which is returned.
 */
enum privilege rebind_name_events(struct given_counter *given, size_t count, struct arena *arena);

/* A plan for a preset, whose counters are those of another plan and in the same order. */
int rebind_plan(const struct plan *old, const struct catalog *catalog, const struct preset *preset,
                struct plan **plan, struct error *error);
