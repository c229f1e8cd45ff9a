/*
 * The samples that the functions view shows: those of all frames since it was opened or cleared, up
 * to the frame on show. It follows the scrollback, so a step back in time takes samples out again.
 */
#pragma once

#include "screen/model/dashboard.h"

/* Zeroed, it is empty. */
struct profile_sum {
    struct frame *frame; /* NULL while there are no samples to show */
    uint64_t cleared;    /* the time at which the user last cleared it */
    uint64_t since;      /* frames that end by this time are left out */
    bool has_exited;     /* the subject has, so later frames would only dilute its rates */
};

/* Catches up with the frame on show. Returns whether the sum has changed. */
bool profile_sum_update(struct profile_sum *sum, const struct dashboard *dashboard,
                        const struct row *subject);

/* Forgets all samples up to the frame on show. */
void profile_sum_clear(struct profile_sum *sum, const struct dashboard *dashboard);
