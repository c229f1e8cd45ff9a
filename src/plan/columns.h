/*
 * Turns a preset's items into a plan's columns. Live and imported plans share these steps, and
 * between them each points the columns' operands at counters in its own way.
 */
#pragma once

#include "plan/choose_formula.h"

#include "hwtop/plan.h"

/*
 * Adds a column for each item, with its formulas but no operands yet. There is a chooser for each
 * core type. Fails only for a mistake in what a user wrote.
 */
int columns_add(struct plan *plan, struct chooser *choosers, const preset_item_list *items,
                enum column_role role, struct error *error);

/* The preset's items, and then, if asked for, the context's. */
int columns_add_preset(struct plan *plan, struct chooser *choosers, const struct preset *preset,
                       bool with_context, struct error *error);

/* A command's times and peak memory, as context: those that cannot be had are left out. */
int columns_add_command_totals(struct plan *plan, struct chooser *choosers, struct error *error);

/* Room for a binding's operands, none of them split. */
struct operand *binding_new_operands(struct binding *binding, struct arena *arena);

/* Makes a counter a column under this name, unless the user asked for one of that name. */
void columns_add_input(struct plan *plan, const char *name, size_t counter);
void columns_add_inputs(struct plan *plan); /* each counter, under its own name */

/* Once all columns have operands: sums up what is missing, and which rows each column suits. */
void columns_finish(struct plan *plan);

/* A copy for another plan's arena. Its operands still name the old plan's counters. */
struct column column_copy(struct column column, struct arena *arena);
