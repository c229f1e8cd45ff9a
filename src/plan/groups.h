/*
 * Lays the events of a live plan's columns out in groups, and points each formula's operands at
 * their counters. planner.c calls it once the formulas are chosen. Only core events compete for
 * counters, so only they go through the packer.
 */
#pragma once

#include "plan/resolve.h"

/* A chooser's context is its resolver. The second takes one for each core type. */
void groups_add_core(struct plan *plan, const struct chooser *chooser);
void groups_add_others(struct plan *plan, const struct chooser *choosers);
