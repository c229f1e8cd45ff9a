/* What this machine lets this user count, what stands in the way, and how to remove it. */
#pragma once

#include <stdio.h>

#include "hwtop/catalog.h"
#include "hwtop/machine.h"

enum doctor_format { DOCTOR_TABLE, DOCTOR_JSON, DOCTOR_MARKDOWN };

/* Examines the machine, changing nothing, and writes the report. Fails only if out does. */
int doctor_write(FILE *out, enum doctor_format format, struct machine *machine,
                 const struct catalog *catalog, struct error *error);
