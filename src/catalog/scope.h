/*
 * A scope is the stack of layers in which one core type looks up a name: the preset, the CPU file
 * and its ancestors, the portable metrics, and last what was generated from the vendor's tables.
 * The planner asks it for formulas and events. The nearest layer wins, but a formula that cannot
 * be counted gives way to the next one.
 */
#pragma once

#include "catalog/catalog.h"

#define SCOPE_MAX_LAYERS 40

struct scope {
    const struct layer *layers[SCOPE_MAX_LAYERS];
    size_t count;
    const struct layer *cpu;
};

/* preset may be NULL. */
struct scope scope_of(const struct catalog *catalog, const struct layer *cpu,
                      const struct preset *preset);

/* The same with the CPU file that is in force for one of a machine's core types. */
struct scope scope_of_core_type(const struct catalog *catalog, const struct machine *machine,
                                int core_type, const struct preset *preset);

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
