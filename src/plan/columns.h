/* The steps that live and adopted plans share: from items to columns. */
#pragma once

#include "plan/bind.h"

#include "hwtop/plan.h"

/*
 * Adds a column for each item, with its formulas but no operands yet. There is a binder for each
 * core type. Fails only for a mistake in what a user wrote.
 */
int columns_add(struct plan *plan, struct binder *binders, const preset_item_list *items,
                enum column_role role, struct error *error);

/* The preset's items, and then, if asked for, the context's. */
int columns_add_preset(struct plan *plan, struct binder *binders, const struct preset *preset,
                       bool with_context, struct error *error);

/* Room for a binding's operands, none of them split. */
struct operand *binding_new_operands(struct binding *binding, struct arena *arena);

/* Once there are counters and operands: adds the input columns and sums up what is missing. */
void columns_finish(struct plan *plan);
