/* Fills in a machine from sysfs and /proc. The probe calls it, and then adds what it finds by
 * trying. */
#pragma once

#include "hwtop/machine.h"

int machine_read(struct machine *machine, struct error *error);
