/* The events that formulas asked of one core type on this machine, each resolved and tried once. */
#pragma once

#include "event/event.h"
#include "hwtop/plan.h"
#include "plan/choose_formula.h"

struct stocked_event {
    const char *name;
    struct event event; /* its pmu is NULL when only its figure can be had */
    struct lack lack;
    struct constraint constraint;
    bool is_users; /* the user chose it, so it gets a counter of its own, as in perf */
    int shared;    /* the event whose counter it reads: itself, or an earlier one just like it */
};

struct stock {
    struct plan_use use;
    ARRAY(struct stocked_event) events;
};

/* Event finders for a binder whose context is a stock. The second refuses what slots must lead. */
event_finder stock_find, stock_find_sampled;

/* The index of an event that was found and can be had, or -1. */
int stock_index(const struct stock *stock, const char *name);

void stock_release(struct stock *stock);
