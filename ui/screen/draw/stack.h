/* The level 1 top-down shares of a plan, as one stacked bar with its colours and its legend. */
#pragma once

#include "screen/draw/number.h"

struct stack {
    const struct column *columns[STACK_MAX_SEGMENTS];
    struct segment segments[STACK_MAX_SEGMENTS];
    struct value values[STACK_MAX_SEGMENTS];
    size_t count;
};

struct stack stack_of(const struct plan *plan);

/* Sets the fractions for a row, unless it has no whole breakdown: then it says why. */
enum missing stack_measure(struct stack *stack, const struct frame *frame, const struct row *row);

/* A top-down share has the colour of its segment, or of its parent's. */
enum role stack_ink(const struct stack *stack, const struct column *column, enum role otherwise);

/* Writes "▆ retiring × bad spec ..." at the line's right end, if it fits. */
void stack_put_legend(struct area *line, const struct stack *stack);
