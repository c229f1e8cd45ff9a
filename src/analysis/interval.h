/*
 * How far a value that rests on samples may be from the truth. value.c asks for it when it has
 * evaluated a formula. It covers chance alone: an address that skids is outside the interval.
 */
#pragma once

#include "catalog/formula.h"
#include "hwtop/value.h"

/* What stands behind one name of a formula. */
struct sample_size {
    double samples;
    double period; /* 0 if it was counted, not sampled */
};

/* Sets low and high, the 95% interval. sizes has an entry for each of the formula's names. */
void interval_estimate(struct value *value, const struct formula *formula,
                       const struct formula_inputs *inputs, const struct sample_size *sizes);

/* Whether the interval is so wide that the number would mislead. */
bool interval_is_too_wide(const struct value *value, const struct metric *metric);
