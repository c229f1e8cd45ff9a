/*
 * Keeps the cost of sampling switches within bounds. Each sample takes a microsecond or so from the
 * tasks, so past its budget a CPU is sampled in short bursts, with gaps between them. switches.c
 * asks here which of these is due. The machine has one budget too, which its busy CPUs share.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum sampling {
    SAMPLING_ALL,
    SAMPLING_BURST,
    SAMPLING_GAP,         /* nothing of the sampler's runs at a switch */
    SAMPLING_COUNTED_GAP, /* switches are counted, and ticks find the tasks that run for long */
};

/* Zeroed, it samples all, and nothing is spent. */
struct budget {
    enum sampling sampling;
    uint64_t until;  /* when the burst or the gap is over */
    double spent;    /* in samples */
    double rate;     /* the samples a second that sampling all would take, as last measured */
    uint64_t since;  /* the last update while sampling all; else the start of the burst */
    uint64_t demand; /* as it was at that time */
};

/* What the budget is told of a CPU. */
struct budget_input {
    uint64_t now;
    uint64_t demand; /* the samples so far, had every counted switch been sampled */
    double share;    /* from budget_share */
    bool has_long_slices;
};

/* Whether a CPU asks for more than its even part of the machine's budget. */
bool budget_is_heavy(const struct budget *budget, size_t cpus);

/* The part of a lone CPU's budget that each gets when so many are heavy: at most 1. */
double budget_share(size_t heavy_cpus);

void budget_update(struct budget *budget, const struct budget_input *input);

/* When to update it again, or OS_FOREVER if that can wait for samples. */
uint64_t budget_deadline(const struct budget *budget);
