/*
 * Keeps the cost of sampling one CPU's switches within bounds. Each sample takes about a
 * microsecond from the tasks on it, so past a budget they are taken in short bursts only.
 */
#pragma once

#include "collect/switches/slices.h"

/* Zeroed, it samples all, and its budget is whole. */
struct pace {
    enum sampling sampling;
    uint64_t until; /* when the burst or the gap is over */
    double spent;   /* of the budget */
    uint64_t since; /* the last update while sampling all; else the start of the burst */
    uint64_t due;   /* what was due at that time */
};

/* due is the number of samples so far, had every switch been sampled. */
void pace_update(struct pace *pace, uint64_t now, uint64_t due);

/* When to update it again, or OS_FOREVER if that can wait for samples. */
uint64_t pace_deadline(const struct pace *pace);
