/*
 * Packs the events of a list of metrics into the fewest groups that one core type can run. The
 * planner calls it with plain indexes, so it knows nothing of names or formulas. An event may end
 * up in several groups, since a ratio is only exact when its events were counted together.
 */
#pragma once

#include "catalog/layer.h"
#include "hwtop/plan.h"

#define NO_EVENT (-1)

/* Some Intel events are programmed through a second register, and a core has few of those. */
enum extra_register { EXTRA_NONE, EXTRA_OFFCORE, EXTRA_FRONTEND, EXTRA_LATENCY };

struct pack_event {
    struct constraint constraint;
    int leader; /* with needs_slots: the slots event that counts in the same modes */
    enum extra_register extra;
    uint64_t extra_value;
    bool alone; /* the kernel has refused it in a group with others */
};

struct pack_metric {
    int events[FORMULA_MAX_NAMES]; /* distinct */
    size_t count;
    bool level_1;  /* a top-down share, which adds up with the others only within one group */
    bool optional; /* it is not worth a further group */
};

/* A group while it is being packed, as in bin packing. Its first event leads. */
struct bin {
    int events[GROUP_MAX_COUNTERS];
    size_t count;
};

typedef ARRAY(struct bin) bin_list;

struct pack_request {
    struct capacity capacity;
    unsigned fixed_only; /* enum fixed_counter: those whose events no general counter can count */
    const struct pack_event *events;
    int cycles, instructions; /* or NO_EVENT */
    bool slots_apart;         /* what needs no slots stays out of their groups */
    ARRAY(struct pack_metric) metrics;
};

/*
 * A metric's events share a bin if any bin could hold them all; otherwise each goes with cycles,
 * where that fits. A level 1 that needs several bins anyway is also cut up if that saves one. Spare
 * counters then repeat cycles and instructions, if a metric asked for both.
 */
bin_list pack(const struct pack_request *request);

/* Gives the bin of each of a metric's events, the same one if possible. False if one has none. */
bool pack_locate(const struct pack_request *request, const bin_list *bins,
                 const struct pack_metric *metric, size_t *places);

/* The event's place in the bin, or -1. */
int bin_find(const struct bin *bin, int event);
