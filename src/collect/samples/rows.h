/*
 * The rows that stand for code: how each kind is named, and how its counts are completed. An id has
 * no path or address in it where it can do without, so that two builds of a program compare.
 */
#pragma once

#include "collect/samples/profile.h"

/* Each finds or adds a row. */
struct row *function_row(struct frame *frame, const struct function *function);
struct row *line_row(struct frame *frame, struct location location);
struct row *instruction_row(struct frame *frame, struct location location);
struct row *stack_row(struct frame *frame, const struct hit *hit);

/* Whether this is the function's row. */
bool row_is_function(const struct row *row, const struct function *function);

void row_add_tally(struct row *row, size_t counter, struct tally tally);

/* Gives every row of a kind its part of the profile's times. Call it once all samples are added. */
void rows_finish(struct frame *frame, enum row_kind kind);
