/*
 * Which unit of .debug_line covers which addresses. libdw would find that in .debug_info, which is
 * several times larger and takes most of the time to read. The bytes are the target's own.
 */
#pragma once

#include "symbols/symbol_table.h"

/*
 * Fills and sorts an empty table, in which each name is the offset of a unit. Returns whether any
 * unit is older than DWARF 5, and so leaves its folder to .debug_info.
 */
bool line_units_index(struct symbol_table *units, const uint8_t *section, size_t size);
