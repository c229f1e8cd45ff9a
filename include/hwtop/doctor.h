/*
 * What this machine lets this user count, what stands in the way, and how to remove it: the reports
 * of --doctor. Both open events and spin for a moment, but change no setting.
 */
#pragma once

#include <stdio.h>

#include "hwtop/catalog.h"
#include "hwtop/machine.h"

enum doctor_format { DOCTOR_TABLE, DOCTOR_JSON, DOCTOR_MARKDOWN };

/* Examines the machine, changing nothing, and writes the report. Fails only if out does. */
int doctor_write(FILE *out, enum doctor_format format, struct machine *machine,
                 const struct catalog *catalog, struct error *error);

/*
 * Counts short loops whose true counts are known, and reports whether each metric reads as it must.
 * The report is always written. Fails with -EIO if a check fails, or if none could be made.
 */
int doctor_verify(FILE *out, enum doctor_format format, struct machine *machine,
                  struct catalog *catalog, struct error *error);
