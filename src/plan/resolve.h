/*
 * Resolves the event names in formulas for one core type of a live machine: through the CPU file to
 * an encoding, and through the probe's findings to whether this user can count it. An event that
 * has not been probed is taken to work and is noted, so that plan_build can probe it afterwards.
 */
#pragma once

#include "plan/choose_formula.h"
#include "probe/findings.h"

/* The fixed counters whose events no general counter can count. */
#define FIXED_ONLY (FIXED_REF_CYCLES | FIXED_SLOTS)

struct resolved_event {
    const char *name;
    struct event event; /* its pmu is NULL when only its figure can be had */
    struct reason reason;
    struct constraint constraint;
    bool alone;    /* it must have a group to itself */
    bool is_users; /* the user chose it, so it gets a counter of its own, as in perf */
    int shared;    /* the event whose counter it reads: itself, or an earlier one just like it */
};

typedef ARRAY(struct event) unprobed_list;

struct resolver {
    struct plan_use use;
    const struct findings *findings;
    unprobed_list *unprobed;
    ARRAY(struct resolved_event) events; /* each name once; the owner frees it */
};

/* For a chooser whose context is a resolver. The second refuses what cannot take samples. */
event_finder resolver_find, resolver_find_sampled;

/* The index of an event that was found and can be had, or -1. */
int resolver_index(const struct resolver *resolver, const char *name);
