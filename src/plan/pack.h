/* Packs events into groups that one core type's counters can hold. Pure. */
#pragma once

#include "catalog/layer.h"
#include "hwtop/plan.h"

#define NO_EVENT (-1)

/* Events are indexes into the packing's constraints. If the bin has slots, slots is first. */
struct bin {
    int events[GROUP_MAX_COUNTERS];
    size_t count;
};

struct packing {
    struct capacity capacity;
    unsigned fixed_only; /* enum fixed_counter: those whose events no general counter can count */
    const struct constraint *constraints;
    int cycles, slots; /* or NO_EVENT */
    bool slots_apart;  /* what needs no slots stays out of their groups */
    ARRAY(struct bin) bins;
};

bool packing_fits(const struct packing *packing, const struct bin *bin);

/*
 * Places one formula's events, and gives the bin of each. They share one if any bin could hold them
 * all; otherwise each piece is placed with cycles, where that fits. False, with nothing changed, if
 * an event fits nowhere.
 */
bool packing_add(struct packing *packing, const int *events, size_t count, size_t *bins);

/* The same, if that takes no further bin: in one piece where possible, else in several. */
bool packing_add_for_free(struct packing *packing, const int *events, size_t count, size_t *bins);

/* The event's place in the bin, or -1. */
int bin_find(const struct bin *bin, int event);
