/*
 * The catalog from within: its layers, and how to find those of a CPU. hwtop/catalog.h has the
 * public part. CPU files and generated layers are parsed when they are first asked for.
 */
#pragma once

#include "catalog/layer.h"

typedef ARRAY(struct layer *) layer_list;

struct catalog {
    layer_list metrics;              /* the portable ones, in every scope */
    layer_list cpus;                 /* by name; see catalog_load_cpu */
    layer_list generated;            /* one for each such file; NULL until it is needed */
    layer_list others;               /* those of presets and selections */
    ARRAY(struct preset *) presets;  /* in the picker's order */
    ARRAY(struct preset *) extended; /* by catalog_add_items */
};

/* NULL if there is none. */
const struct layer *catalog_cpu_named(const struct catalog *catalog, const char *name);

/* The file that matches this core type best; at worst the generic one. */
const struct layer *catalog_cpu_of(const struct catalog *catalog, const struct core_type *type);

/* Until this reads the rest, a CPU file has only its [cpu] section. scope_of calls it. */
void catalog_load_cpu(const struct catalog *catalog, const struct layer *cpu);

/* The generated layer of a CPU, or of its nearest ancestor that has one. It has parents too. */
const struct layer *catalog_generated(const struct catalog *catalog, const struct layer *cpu);

/* Whether any CPU file at all has a formula or an event of this name. */
bool catalog_knows(const struct catalog *catalog, const char *name);

/* Whether any CPU file that is not generated has an event of this name. */
bool catalog_names_event(const struct catalog *catalog, const char *name);

/* The catalog takes the layer, which holds the preset. */
struct preset *catalog_new_preset(struct catalog *catalog, struct layer *layer);

/* A listed preset, or else a file by its path. -EINVAL if it is unknown or broken. */
int catalog_find_preset(struct catalog *catalog, const char *name, const struct preset **preset,
                        struct error *error);

/* A preset with these items after those of base, which may be NULL. It takes the list. */
const struct preset *catalog_add_items(struct catalog *catalog, const struct preset *base,
                                       preset_item_list *items);

/* Lists a user's preset file; a visitor for config_each_file. */
void catalog_add_file(void *catalog, const char *name, const char *path);
