/*
 * What hwtop knows: metrics, CPU files and presets, all read from the INI of hwtop-presets(5). A
 * front end opens one catalog and selects presets from it. It parses CPU files as they are needed,
 * so even a const catalog is for one thread.
 */
#pragma once

#include <stdbool.h>

#include "hwtop/error.h"

#define TOP_DOWN_ROOT "slots" /* the parent of the level 1 shares */

enum better { BETTER_NEITHER, BETTER_LOWER, BETTER_HIGHER };

/* Strings are never NULL; "" stands for none. */
struct metric {
    const char *name;     /* "cache_miss_pct" */
    const char *label;    /* "L3 miss": what it measures on this CPU */
    const char *unit;     /* "%", "/s", "GHz", "W" */
    const char *help;     /* how to read it */
    const char *parent;   /* a top-down share's parent metric, or "slots" at level 1 */
    const char *bound;    /* the verdict's word when it is the bottleneck: "memory" */
    const char *evidence; /* metrics that back such a verdict, best first, between spaces */
    const char *deeper;   /* the preset that looks closer */
    double full_scale;    /* of its bar; 0 if it has no natural range */
    int decimals;         /* -1: three digits and an SI suffix */
    enum better better;
};

struct preset {
    const char *name;
    const char *summary;     /* the question that it answers */
    const char *help;        /* how to read it */
    const char *path;        /* a user's file; NULL if built in */
    const char *problem;     /* "FILE:LINE:COLUMN: cause" when a mistake disables it, else NULL */
    const char *passed_over; /* the problem of a user's file that would have replaced it, or NULL */
    const struct layer *layer;
    const char *warning; /* like a problem, about a section that has no effect; or NULL */
};

/* What a user asks to see: -P, -e and -M. The lists are as typed, commas and labels included. */
struct selection {
    const char *preset; /* a name or a path; NULL with no events or metrics picks the default */
    const char *const *events;
    size_t event_count;
    const char *const *metrics;
    size_t metric_count;
};

struct catalog;
struct machine;

/* The built-in data and the user's presets. A broken user file only sets its preset's problem. */
struct catalog *catalog_open(void);
void catalog_close(struct catalog *catalog);

/* Presets in the picker's order, NULL past the last. They live as long as the catalog. */
const struct preset *catalog_preset_at(const struct catalog *catalog, size_t index);

/* Metrics as described on this machine, and then its top-down nodes; false past the last. */
bool catalog_metric_at(const struct catalog *catalog, const struct machine *machine, size_t index,
                       struct metric *metric);

/* The name of the CPU file in force for a core type: "skl", "zen4", at worst "generic". */
const char *catalog_cpu_name(const struct catalog *catalog, const struct machine *machine,
                             int core_type);

/*
 * Turns a selection into one preset, which the catalog owns. The default is overview, or software
 * on a machine where no hardware counter works. Event names are checked later, by the planner.
 */
int catalog_select(struct catalog *catalog, const struct machine *machine,
                   const struct selection *selection, const struct preset **preset,
                   struct error *error);

/* Saves a selection as a new user preset, and lists it. Refuses a name that is taken. */
int catalog_save_preset(struct catalog *catalog, const struct machine *machine, const char *name,
                        const struct selection *selection, struct error *error);
