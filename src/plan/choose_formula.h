/*
 * Chooses a metric's formula for one core type: the first that the CPU file offers whose events
 * can all be had, with every formula that it names expanded in place. columns.c calls it for live
 * and for imported plans, which differ only in the function that finds events.
 */
#pragma once

#include "catalog/scope.h"
#include "hwtop/map.h"
#include "plan/reason.h"

struct choice {
    const struct formula *formula; /* in terms of events; NULL if there is a reason */
    struct reason reason;
};

struct chooser;

/* Sets *reason if the event cannot be had. Fails like event_parse for a wrong name. */
typedef int event_finder(const struct chooser *chooser, const char *name, struct reason *reason,
                         struct error *error);

struct chooser {
    const struct catalog *catalog;
    const struct machine *machine;
    struct scope scope;
    int core_type;
    unsigned conditions; /* enum condition: those that hold */
    unsigned unknown;    /* those that may or may not, so that the events at hand decide */
    event_finder *find;
    void *context;            /* for find */
    struct chooser *fallback; /* asked when this one finds no formula; may be NULL */
    struct arena *arena;
    struct map choices; /* for each named formula so far */
    int depth;          /* of the formulas that are being expanded */
};

/* Fails only for a mistake in what a user wrote. */
int choose_formula(struct chooser *chooser, const struct preset_item *item, struct choice *choice,
                   struct error *error);

void chooser_release(struct chooser *chooser);
