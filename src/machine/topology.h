/*
 * Which CPUs there are, and what they share. The live source refreshes it before each frame: sysfs
 * hides an offline CPU's place, so this is the one part of a machine that grows after it is read.
 */
#pragma once

#include "hwtop/machine.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

/* Adds the CPUs that are online now to the set, and those never seen before to the machine. */
int topology_refresh(struct machine *machine, intset *online);

/* The lowest CPU of a core type, or -1. */
int topology_first_cpu(const struct machine *machine, int core_type);
