/*
 * The two lists of symbols that come as text: /proc/kallsyms, and the perf-PID.map that a JIT
 * compiler writes. The second is the target's own work and grows while it runs.
 */
#pragma once

#include "symbols/symbol_table.h"

/* Leaves the table empty for a user from whom the kernel hides its addresses. */
void kallsyms_read(struct symbol_table *table);

/* Adds the whole lines from *offset on, and moves it. New code displaces what it overlaps. */
void jit_map_read(struct symbol_table *table, int fd, off_t *offset);
