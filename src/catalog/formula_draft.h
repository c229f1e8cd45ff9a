/* A formula under construction, shared by the parser and by substitution. */
#pragma once

#include "catalog/formula.h"

struct draft {
    ARRAY(struct op) ops;
    const char *names[FORMULA_MAX_NAMES];
    size_t name_count;
    size_t depth; /* of the stack, were it evaluated so far */
};

/* False once past a limit. The name must outlive the formula. */
bool draft_add(struct draft *draft, struct op op);
bool draft_add_name(struct draft *draft, const char *name);

/* Releases the draft. */
struct formula *draft_finish(struct draft *draft, struct arena *arena);

/* Whether the parser reads it as one name without braces. */
bool formula_name_is_plain(const char *name);
