/*
 * Finds processes by name or by descent, for -p NAME and --children. Each search reads the stat
 * file of every process once. Zombies, hwtop itself and the command that it holds are never found.
 */
#pragma once

#include "hwtop/intset.h"

/*
 * Adds the processes with this name, or whose whole name matches it as an extended regular
 * expression. Returns how many there are.
 */
size_t processes_named(intset *pids, const char *name);

/* Adds the living descendants of the processes in the set. */
void processes_add_descendants(intset *pids);

/* Whether /proc is that of another PID namespace, where the same numbers mean other tasks. */
bool proc_is_foreign(void);
