/* Every event that -e takes on this machine, for --list-events and the browser. */
#pragma once

#include "hwtop/catalog.h"
#include "hwtop/machine.h"

/* Strings are never NULL. Each unit mask is an entry of its own, after its event. */
struct listed_event {
    const char *name;   /* as -e takes it */
    const char *origin; /* "generic", a sysfs PMU, a libpfm4 table or a CPU file */
    const char *description;
    const char *modifiers;
    bool is_unit_mask;
};

struct event_list {
    ARRAY(struct listed_event) events;
    struct arena arena;
};

void event_list_load(struct event_list *list, const struct machine *machine,
                     const struct catalog *catalog);
void event_list_free(struct event_list *list);

/* Whether each word of the pattern, a substring or a glob, is in the name or the description. */
bool listed_event_matches(const struct listed_event *event, const char *pattern);

/* Whether it opens here, found by trying. */
enum missing listed_event_probe(const struct listed_event *event, const struct machine *machine,
                                const struct catalog *catalog);
