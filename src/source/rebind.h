/* Lets a replay show another preset, by binding its formulas to counts that were taken already. */
#pragma once

#include "plan/import.h"

/* A plan for a preset, whose counters are those of another plan and in the same order. */
int rebind_plan(const struct plan *old, const struct catalog *catalog, const struct preset *preset,
                struct plan **plan, struct error *error);
