/*
 * The two lists of symbols that come as text: /proc/kallsyms, and the perf-PID.map that a JIT
 * compiler writes. The second is the target's own work and grows while it runs.
 */
#pragma once

#include "symbols/symbol_table.h"

/* Leaves the table empty for a user from whom the kernel hides its addresses. */
void kallsyms_read(struct symbol_table *table);

/* How much of a JIT map has been read. Zeroed, it is the start. */
struct jit_position {
    off_t offset;
    uint64_t tail; /* a hash of the text before that */
};

/*
 * Adds the whole lines from the position on, and moves it. New code displaces what it overlaps.
 * Java writes the whole map afresh each time, so one that has changed is read from its start.
 */
void jit_map_read(struct symbol_table *table, int fd, struct jit_position *position);
