/*
 * A limit of --fail-if. The options parse it, and batch mode holds the summary's total against it.
 * A limit with a sign and a percent sign is on the change from the baseline, not on the value.
 */
#pragma once

#include "hwtop/baseline.h"

struct limit {
    const char *text; /* as given */
    char name[128];   /* of a metric or an event */
    bool is_upper;    /* '>' rather than '<' */
    bool is_on_change, has_percent_sign;
    double bound;
};

/* The limit borrows the text. A mistake is -EINVAL. */
int limit_parse(struct limit *limit, const char *text, struct error *error);

/* Fails if the plan cannot give what the limit is on. */
int limit_check_plan(const struct limit *limit, const struct plan *plan, struct error *error);

enum limit_outcome { LIMIT_KEPT, LIMIT_UNSURE, LIMIT_CROSSED };

/* Returns the outcome, with a message unless it is KEPT; or fails if nothing was measured. */
int limit_judge(const struct limit *limit, struct frame *summary, const struct baseline *baseline,
                struct error *message);
