/* From a name to a formula over the events that can be had on one core type. */
#pragma once

#include "catalog/scope.h"
#include "hwtop/map.h"

struct lack {
    enum missing missing;
    const char *why; /* a phrase that lives as long as the binder's arena */
};

struct bound {
    const struct formula *formula; /* NULL when something lacks */
    struct lack lack;
};

struct binder;

/* Sets *lack if the event cannot be had. Fails like event_parse for a wrong name. */
typedef int event_finder(const struct binder *binder, const char *name, struct lack *lack,
                         struct error *error);

struct binder {
    const struct catalog *catalog;
    const struct machine *machine;
    struct scope scope;
    int core_type;
    unsigned conditions; /* enum condition: those that hold */
    bool ignore_conditions;
    int depth; /* of formulas within formulas, just now */
    event_finder *find;
    void *context;
    struct binder *second_choice; /* asked for what this one lacks; may be NULL */
    struct arena *arena;
    struct map outcomes; /* of each named formula so far */
};

/* Fails only for a mistake in what a user wrote. */
int binder_bind(struct binder *binder, const struct preset_item *item, struct bound *bound,
                struct error *error);

void binder_release(struct binder *binder);
