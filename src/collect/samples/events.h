/*
 * Which of a plan's counters take samples, and how often. Each takes its own, at a fixed period:
 * charging a whole group's counts to its leader's address would blame the wrong function. The
 * periods share a budget, and follow the rates that the sampler reads.
 */
#pragma once

#include "perf/group.h"

struct sampled_event {
    size_t counter; /* in the plan */
    struct encoding encoding;
    uint64_t period;      /* to open it with */
    uint64_t open_period; /* of the samples in the rings */
    uint64_t least_period;
    double budget;    /* samples a second on one busy CPU, however often it has a counter */
    double peak_rate; /* events a second, of late */
    int precision;    /* the highest precise_ip that may still open */

    /* Since a leftover was last taken. */
    double unsampled; /* the events that were counted, less those that the samples stand for */
    double forgone;   /* the most that the tasks which exited can have left without a sample */

    /* Since the last tuning. */
    double rate;    /* events a second on the CPU where they came fastest; negative if unknown */
    uint64_t taken; /* samples, on all CPUs */
};

/* Events that run together, so that their ratios cover the same moments. */
struct sampled_group {
    const struct group *group; /* in the plan; NULL for the software events */
    ARRAY(struct sampled_event) events;
    int refusal;               /* why it opened nowhere, as -errno; else 0 */
    uint64_t enabled, running; /* since the last frame, in all places */
    uint64_t waited;           /* enabled since it last ran */
};

/* The software group comes first, and is there even if it has no events. */
typedef ARRAY(struct sampled_group) sampled_groups;

void sampled_groups_choose(sampled_groups *groups, const struct plan *plan);
void sampled_groups_free(sampled_groups *groups);

/* Whether any of them needs a hardware counter. */
bool sampled_groups_use_hardware(const sampled_groups *groups);

/* Whether any of them counts in kernel mode. */
bool sampled_groups_include_kernel(const sampled_groups *groups);

/*
 * Fits the periods to the rates of the last so many seconds. Returns true if one has changed, so
 * that the events must be opened again.
 */
bool sampled_groups_tune(sampled_groups *groups, double seconds);

/* Each task counts towards a sample of its own, so one that exits leaves up to a period behind. */
void sampled_groups_note_exit(sampled_groups *groups);

/* What those tasks have left, or 0 until it is enough to matter. Read the sampler first. */
double sampled_event_take_leftover(struct sampled_event *event);

/* Makes the group ask for no precise addresses from now on. False if it asked for none. */
bool sampled_group_give_up_precision(struct sampled_group *group);
