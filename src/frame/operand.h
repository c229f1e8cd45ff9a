/*
 * The count that a formula reads for one of its operands. Where groups multiplex, the planner
 * repeats cycles and instructions in them. A formula that needs nothing else reads all the copies
 * together, and so covers the time of every group that has them.
 */
#pragma once

#include "hwtop/frame.h"

struct count operand_count(const struct plan *plan, const struct row *row,
                           const struct binding *binding, size_t operand);
