/* Which CPUs there are, and what they share. */
#pragma once

#include "hwtop/machine.h"

/* Adds the CPUs that are online now to the set, and those never seen before to the machine. */
int topology_refresh(struct machine *machine, intset *online);
