/*
 * The planner proper is a function of preset, machine and findings, and opens no event. plan_build
 * and the replanner reach it through plan_with_findings, which probes the events that the planner
 * took on trust, and plans again if one of them fails.
 */
#pragma once

#include "hwtop/plan.h"
#include "probe/findings.h"

/* As plan_build, for the counters that the findings say are free. Adds to the findings' events. */
int plan_with_findings(struct machine *machine, const struct catalog *catalog,
                       const struct preset *preset, struct plan_use use, struct findings *findings,
                       struct plan **plan, struct error *error);
