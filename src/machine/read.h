/*
 * Fills in a machine from sysfs and /proc, opening no event. machine_discover calls it, and then
 * adds what the probe finds.
 */
#pragma once

#include "hwtop/machine.h"

int machine_read(struct machine *machine, struct error *error);

/* Whether the NMI watchdog is on now, and so holds a counter. */
bool machine_read_watchdog(void);
