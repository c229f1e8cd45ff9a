/*
 * The PMUs in sysfs, and the events that they name. A package PMU often comes in numbered units,
 * such as uncore_imc_0 to 7; these form a family, which is counted and summed as one.
 */
#pragma once

#include "hwtop/machine.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* Fills machine.pmus: core PMUs by their first CPU, then the rest by kind and name. */
int pmus_discover(struct machine *machine);

/* The PMU of this name, or the first of this family, without case; or NULL. */
const struct pmu *pmu_named(const struct machine *machine, const char *name);

/* Whether it speaks for its family: the members offer the same events. */
bool pmu_leads_family(const struct machine *machine, const struct pmu *pmu);

/* Calls visit with each name in the PMU's events folder, in no order. */
void pmu_each_event(const struct pmu *pmu, void (*visit)(void *context, const char *name),
                    void *context);

/* Whether the architecture defines this code, and the PMU says that it does not count it. */
bool pmu_disowns_code(const struct pmu *pmu, uint64_t code);
