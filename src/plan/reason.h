/*
 * Why an event or a formula cannot be had. The planner passes reasons around as enums, and words
 * them only when a column is finished.
 */
#pragma once

#include "hwtop/plan.h"

struct reason {
    enum cause cause;  /* CAUSE_NONE if nothing stands in the way */
    const char *event; /* for the causes that name one */
};

enum missing reason_missing(struct reason reason);

/* Sets the column's cause and why. */
void reason_explain(struct reason reason, struct column *column, struct arena *arena);
