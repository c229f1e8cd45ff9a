/*
 * A scope is the stack of layers in which one core type looks up a name: the preset, the CPU file
 * and its ancestors, the portable metrics, and last what was generated from the vendor's tables.
 * The planner asks it for formulas and events.
 * The nearest layer wins, but a formula that cannot be counted gives way to the next one.
 */
#pragma once

#include "catalog/layer.h"

#define SCOPE_MAX_LAYERS 40

typedef ARRAY(struct layer *) layer_list;

struct catalog {
    layer_list metrics;              /* the portable ones, in every scope */
    layer_list cpus;                 /* by name; see catalog_load_cpu */
    layer_list generated;            /* one for each such file; NULL until it is needed */
    layer_list others;               /* those of presets and selections */
    ARRAY(struct preset *) presets;  /* in the picker's order */
    ARRAY(struct preset *) extended; /* by catalog_add_items */
};

struct scope {
    const struct layer *layers[SCOPE_MAX_LAYERS];
    size_t count;
    const struct layer *cpu;
};

const struct layer *catalog_cpu_named(const struct catalog *catalog,
                                      const char *name); /* or NULL */
const struct layer *catalog_cpu_of(const struct catalog *catalog, const struct core_type *type);

/* Until this reads the rest, a CPU file has only its [cpu] section. scope_of calls it. */
void catalog_load_cpu(const struct catalog *catalog, const struct layer *cpu);

/* The generated layer of a CPU, or of its nearest ancestor that has one. It has parents too. */
const struct layer *catalog_generated(const struct catalog *catalog, const struct layer *cpu);

/* Whether any CPU file at all has a formula or an event of this name. */
bool catalog_knows(const struct catalog *catalog, const char *name);

/* preset may be NULL. */
struct scope scope_of(const struct catalog *catalog, const struct layer *cpu,
                      const struct preset *preset);

/* The nearest event of this name from the layer at *depth on, which it then sets; or NULL. */
const struct named_event *scope_event(const struct scope *scope, const char *name, size_t *depth);

/* Whether the name is a metric or a formula, rather than an event or nothing. */
bool scope_has_formula(const struct scope *scope, const char *name);

/* Walks a name's formulas in order of preference, up to a "none". Start it zeroed. */
struct formula_cursor {
    size_t depth, next;
    const struct named_formula *found;
};

bool scope_next_formula(const struct scope *scope, const char *name, struct formula_cursor *cursor);

/* Finds the nearest value of each key. Returns the name as the catalog spells it. */
const char *scope_gather(const struct scope *scope, const char *name,
                         struct property found[PROPERTY_COUNT]);
const char *scope_text(const struct scope *scope, const char *name, enum property_key key);

/* A metric's description; for any other name, a plain one. The strings are the catalog's. */
struct metric scope_describe(const struct scope *scope, const char *name);
double scope_threshold(const struct scope *scope, const char *name);

/* The metric whose value a node merely repeats, as tma_retiring does retiring_pct's; or NULL. */
const char *scope_restated_by(const struct scope *scope, const char *node);

struct constraint scope_constraint(const struct scope *scope, uint64_t code);

/* The libpfm4 table of the CPU, or "". */
const char *scope_pfm_table(const struct scope *scope);

/* "intel", "amd", "arm", or "" for the generic CPU. */
const char *scope_vendor(const struct scope *scope);

struct nearest;
void scope_offer_metrics(const struct scope *scope, struct nearest *nearest);
void scope_offer_events(const struct scope *scope, struct nearest *nearest);

/* A preset with these items after those of base, which may be NULL. It takes the list. */
const struct preset *catalog_add_items(struct catalog *catalog, const struct preset *base,
                                       preset_item_list *items);

/* Lists a user's preset file; a visitor for config_each_file. */
void catalog_add_file(void *catalog, const char *name, const char *path);
