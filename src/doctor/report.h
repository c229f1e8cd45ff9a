/*
 * What --doctor reports, gathered once as JSON. doctor.c lays that out in each format without
 * knowing the sections, so a new fact is added here alone.
 */
#pragma once

#include <jansson.h>

#include "hwtop/catalog.h"
#include "hwtop/machine.h"

/*
 * An object of sections. Each is an object of facts or an array of rows with the same keys; a
 * value is a string, an integer, a boolean, null or an array of strings. The caller releases it.
 */
json_t *report_gather(struct machine *machine, const struct catalog *catalog);

/* Just the sections that say which machine and which CPU files a report is about. */
json_t *report_identity(const struct machine *machine, const struct catalog *catalog);

/* Adds the sections of --verify, and fails as doctor_verify does: verify.c. */
int report_verification(json_t *report, struct machine *machine, struct catalog *catalog,
                        struct error *error);

/* The section on the generic events, each tried alone: report_events.c. */
json_t *report_events(const struct machine *machine);
