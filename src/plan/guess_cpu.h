/*
 * Which CPU file a capture belongs to, since perf stat does not say. The reader of captures asks
 * before it imports a plan. Only the events' names can tell, and related CPUs share most of them.
 */
#pragma once

#include "plan/import.h"

/*
 * The CPU file that knows most of these event names, or NULL if they are all generic. Where files
 * tie and their formulas would disagree, *sure is false.
 */
const char *plan_guess_cpu(const struct catalog *catalog, const struct imported_counter *given,
                           size_t count, int core_type, const char *pmu_name, bool *sure);

/* The CPU file of this name or title for a core type's PMU. -EINVAL, with the nearest name. */
int plan_find_cpu(const struct catalog *catalog, const char *name, const char *pmu_name,
                  const char **cpu_file, struct error *error);
