/* What the comparison of runs needs beyond hwtop/runs.h: a value run by run. */
#pragma once

#include "hwtop/runs.h"

typedef ARRAY(double) number_list;

#define WHOLE_FORMULA SIZE_MAX

/*
 * A row's value in each run of a mean, or NAN where it has none. A run that lacks the row counted
 * nothing for it. Any other frame is one run.
 * operand picks one of the counts in the column's formula, or is WHOLE_FORMULA.
 */
number_list runs_values(const struct frame *frame, const struct row *row,
                        const struct column *column, size_t operand);

/* Whether a task or code that has no row in this frame is thereby known to have counted nothing. */
bool runs_tell_absence(struct frame *frame, enum row_kind kind);

/* Gives a blank row a zero for all that the frame counted, as for a task that did not run. */
void row_fill_absent(struct row *row, struct frame *frame);

/* Such a row, in no frame, with the id of one that the frame lacks. */
const struct row *absent_row(struct arena *arena, struct frame *frame, const struct row *like);

/* Removes the NANs. */
void numbers_compact(number_list *numbers);

/* Adds notes, each after the prefix, on outliers and drift in the times of a mean's runs. */
void runs_note_disturbances(const struct frame *mean, const char *prefix, struct frame *frame);
