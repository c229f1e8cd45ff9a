/*
 * Arithmetic over named counts, in the grammar of hwtop-presets(5), compiled once to postfix. The
 * planner substitutes formulas into each other until only events are left; value.c evaluates them.
 */
#pragma once

#include <stdbool.h>

#include "hwtop/error.h"

#define FORMULA_MAX_OPS 2048
#define FORMULA_MAX_NAMES 64
#define FORMULA_MAX_DEPTH 64

enum op_code {
    OP_NUMBER,
    OP_NAME,
    OP_SECONDS,
    OP_CPUS,
    OP_NEGATE,
    OP_ESTIMATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MIN,
    OP_MAX,
    OP_IF_LESS, /* if(a < b, c, d) */
    OP_IF_GREATER,
};

struct op {
    enum op_code code;
    unsigned name; /* an index into the names */
    double number;
};

/* What "if" can ask about. */
enum condition {
    CONDITION_SMT = 1 << 0,
    CONDITION_WHOLE_CORES = 1 << 1,
    CONDITION_IDLE_POLLS = 1 << 2,
};

struct formula {
    const struct op *ops;
    size_t op_count;
    const char *const *names; /* distinct, in order of appearance */
    size_t name_count;
    unsigned when, unless; /* enum condition */
};

struct formula_inputs {
    const double *names;
    double seconds, cpus;
};

/* On failure *offset is where in the text the mistake is. */
int formula_parse(const char *text, struct arena *arena, const struct formula **formula,
                  size_t *offset, struct error *error);

/* The formula that is just this name, whatever characters it has. */
const struct formula *formula_of_name(const char *name, struct arena *arena);

/* A copy with each name replaced by a formula. NULL if that goes past the limits. */
const struct formula *formula_substitute(const struct formula *formula,
                                         const struct formula *const *replacements,
                                         struct arena *arena);

/* Text that parses back to the same operations and names, without the conditions. */
const char *formula_format(const struct formula *formula, struct arena *arena);

/* Not finite if it divides by zero. */
double formula_evaluate(const struct formula *formula, const struct formula_inputs *inputs);

bool formula_uses(const struct formula *formula, enum op_code code);

/* Whether two formulas differ in their names at most. */
bool formula_same_shape(const struct formula *a, const struct formula *b);

/* The length of the first item of a list: up to a comma outside brackets and pmu/.../ terms. */
size_t formula_item_length(const char *list);
