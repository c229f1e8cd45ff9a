#include "catalog/catalog.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "catalog/topdown.h"
#include "hwtop/config.h"
#include "hwtop/text.h"

#define GENERIC_CPU "generic"

extern const struct builtin_file builtin_metrics[], builtin_cpus[], builtin_generated[],
    builtin_presets[];

/* The tests load every built-in file, so only someone who is editing one gets here. */
static _Noreturn void reject_builtin(const char *name, const char *mistake)
{
    fprintf(stderr, "hwtop: the built-in %s.ini has a mistake: %s\n", name, mistake);
    abort();
}

static struct layer *read_builtin(struct layer *layer, const char *text)
{
    struct error error;

    if (ini_read_text(layer->name, text, layer_take_entry, layer, &error) != 0)
        reject_builtin(layer->name, error.message);
    return layer;
}

/* Reads the [cpu] section alone, which comes first and is enough to choose among the files. */
static struct layer *read_cpu_section(const struct builtin_file *file)
{
    const char *start = strstr(file->text, "[cpu]");

    if (!start)
        reject_builtin(file->name, "it has no [cpu] section");
    struct layer *cpu = layer_new(file->name, NULL);
    const char *rest = strstr(start, "\n[");
    char *section = rest ? xasprintf("%.*s", (int)(rest - start), start) : xstrdup(start);

    read_builtin(cpu, section)->unread = rest;
    free(section);
    return cpu;
}

void catalog_load_cpu(const struct catalog *catalog, const struct layer *cpu)
{
    array_each (each, &catalog->cpus)
        if (*each == cpu && cpu->unread)
            read_builtin(*each, cpu->unread)->unread = NULL;
}

/*
 * The kernel maps far more of the built-in text than was read, and the layers have their own copy
 * of what was. Whatever is needed again is paged in again.
 */
static void page_out_builtin_text(void)
{
    const struct builtin_file *const tables[] = {builtin_metrics, builtin_cpus, builtin_generated};
    uintptr_t first = UINTPTR_MAX, last = 0, page = (uintptr_t)getpagesize();

    for (size_t i = 0; i < LENGTH(tables); i++) {
        for (const struct builtin_file *file = tables[i]; file->name; file++) {
            first = MIN(first, (uintptr_t)file->text);
            last = MAX(last, (uintptr_t)file->text);
        }
    }
    first += -first % page;
    madvise((void *)first, last - last % page - first, MADV_DONTNEED);
}

static const struct layer *generated_named(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->generated.count; i++) {
        struct layer **layer = &catalog->generated.at[i];

        if (strcmp(builtin_generated[i].name, name) != 0)
            continue;
        if (!*layer) {
            *layer = read_builtin(layer_new(name, NULL), builtin_generated[i].text);
            (*layer)->parent = generated_named(catalog, (*layer)->inherit);
            if (!(*layer)->parent)
                page_out_builtin_text();
        }
        return *layer;
    }
    return NULL;
}

const struct layer *catalog_generated(const struct catalog *catalog, const struct layer *cpu)
{
    const struct layer *layer = NULL;

    for (; cpu && !layer; cpu = cpu->parent)
        layer = generated_named(catalog, cpu->name);
    return layer;
}

struct preset *catalog_new_preset(struct catalog *catalog, struct layer *layer)
{
    struct preset *preset = arena_alloc(&layer->arena, 1, sizeof *preset);

    *array_push(&catalog->others) = layer;
    *preset =
        (struct preset){layer->name, layer->summary, layer->help, layer->path, .layer = layer};
    return preset;
}

static struct preset *load_user_preset(struct catalog *catalog, const char *name, const char *path)
{
    struct layer *layer = layer_new(name, path);
    struct error error;
    int status =
        ini_read_file_with_headings(path, layer_take_entry, layer_check_heading, layer, &error);

    if (!status && !layer->items.count)
        status = failure(&error, EINVAL, "%s:1:1: no 'metrics' or 'events' under [preset]", path);
    struct preset *preset = catalog_new_preset(catalog, layer);
    preset->warning = layer->warning;
    preset->problem = status ? arena_strdup(&layer->arena, error.message) : NULL;
    return preset;
}

static struct preset **find_preset(const struct catalog *catalog, const char *name, bool working)
{
    array_each (preset, &catalog->presets)
        if (strcasecmp((*preset)->name, name) == 0 && !(working && (*preset)->problem))
            return preset;
    return NULL;
}

static int by_order(const void *left, const void *right)
{
    const struct preset *const *a = left, *const *b = right;
    long difference = (*a)->layer->order - (*b)->layer->order;

    return difference ? (int)difference : strcasecmp((*a)->name, (*b)->name);
}

/* A user's file takes the place of its namesake, unless it is broken. */
static void list_preset(struct catalog *catalog, struct preset *preset)
{
    struct preset **namesake = find_preset(catalog, preset->name, false);

    if (namesake && preset->problem)
        (*namesake)->passed_over = preset->problem;
    if (namesake && !preset->problem)
        *namesake = preset;
    else
        *array_push(&catalog->presets) = preset;
    qsort(catalog->presets.at, catalog->presets.count, sizeof *catalog->presets.at, by_order);
}

void catalog_add_file(void *catalog, const char *name, const char *path)
{
    list_preset(catalog, load_user_preset(catalog, name, path));
}

struct catalog *catalog_open(void)
{
    struct catalog *catalog = xcalloc(1, sizeof *catalog);

    for (const struct builtin_file *file = builtin_metrics; file->name; file++)
        *array_push(&catalog->metrics) = read_builtin(layer_new(file->name, NULL), file->text);
    for (const struct builtin_file *file = builtin_cpus; file->name; file++)
        *array_push(&catalog->cpus) = read_cpu_section(file);
    for (const struct builtin_file *file = builtin_generated; file->name; file++)
        *array_push(&catalog->generated) = NULL;
    array_each (each, &catalog->cpus) {
        struct layer *cpu = *each;

        if (strcmp(cpu->name, GENERIC_CPU) != 0)
            cpu->parent = catalog_cpu_named(catalog, *cpu->inherit ? cpu->inherit : GENERIC_CPU);
    }
    for (const struct builtin_file *file = builtin_presets; file->name; file++)
        list_preset(catalog, catalog_new_preset(
                                 catalog, read_builtin(layer_new(file->name, NULL), file->text)));
    config_each_file("presets", catalog_add_file, catalog);
    return catalog;
}

static void free_layers(layer_list *layers)
{
    array_each (layer, layers)
        layer_free(*layer);
    array_free(layers);
}

void catalog_close(struct catalog *catalog)
{
    if (!catalog)
        return;
    free_layers(&catalog->metrics);
    free_layers(&catalog->cpus);
    free_layers(&catalog->generated);
    free_layers(&catalog->others);
    array_free(&catalog->presets);
    array_free(&catalog->extended);
    free(catalog);
}

const struct preset *catalog_preset_at(const struct catalog *catalog, size_t index)
{
    return index < catalog->presets.count ? catalog->presets.at[index] : NULL;
}

const struct layer *catalog_cpu_named(const struct catalog *catalog, const char *name)
{
    array_each (cpu, &catalog->cpus)
        if (strcasecmp((*cpu)->name, name) == 0)
            return *cpu;
    return NULL;
}

const struct layer *catalog_cpu_of(const struct catalog *catalog, const struct core_type *type)
{
    const struct layer *chosen = type->cpu_file ? catalog_cpu_named(catalog, type->cpu_file) : NULL;
    const struct layer *best = catalog_cpu_named(catalog, GENERIC_CPU);
    int most_parts = 0;

    assert(best);
    array_each (cpu, &catalog->cpus) {
        int parts = layer_match(*cpu, type);

        if (parts > most_parts) {
            best = *cpu;
            most_parts = parts;
        }
    }
    return chosen ? chosen : best;
}

const char *catalog_cpu_name(const struct catalog *catalog, const struct machine *machine,
                             int core_type)
{
    return catalog_cpu_of(catalog, &machine->core_types[core_type])->name;
}

static bool any_cpu_defines(const struct catalog *catalog, const char *name, bool as_formula_too)
{
    array_each (cpu, &catalog->cpus) {
        const struct scope own = {.layers = {*cpu}, .count = 1};

        if ((*cpu)->unread && strcasestr((*cpu)->unread, name))
            catalog_load_cpu(catalog, *cpu);
        if ((as_formula_too && scope_has_formula(&own, name)) ||
            scope_event(&own, name, &(size_t){0}))
            return true;
    }
    return false;
}

bool catalog_names_event(const struct catalog *catalog, const char *name)
{
    return any_cpu_defines(catalog, name, false);
}

bool catalog_knows(const struct catalog *catalog, const char *name)
{
    char *key = xasprintf("\n%s = ", name);
    bool known = any_cpu_defines(catalog, name, true);

    for (const struct builtin_file *file = builtin_generated; !known && file->name; file++)
        known = strcasestr(file->text, key);
    free(key);
    return known;
}

/* The nodes of each core type's tree in turn, but for those that an earlier type has too. */
static bool node_at(const struct catalog *catalog, const struct machine *machine, size_t index,
                    struct metric *metric)
{
    struct scope scopes[MAX_CORE_TYPES];

    for (int type = 0; type < machine->core_type_count; type++) {
        const struct scope *scope = &scopes[type];

        scopes[type] = scope_of_core_type(catalog, machine, type, NULL);
        for (size_t i = 0; i < scope->count; i++) {
            array_each (property, &scope->layers[i]->properties) {
                bool is_new = property->key == PROPERTY_PARENT && is_node_name(property->metric);

                for (int earlier = 0; is_new && earlier < type; earlier++)
                    is_new = !*scope_text(&scopes[earlier], property->metric, PROPERTY_PARENT);
                if (is_new && index-- == 0) {
                    *metric = scope_describe(scope, property->metric);
                    return true;
                }
            }
        }
    }
    return false;
}

bool catalog_metric_at(const struct catalog *catalog, const struct machine *machine, size_t index,
                       struct metric *metric)
{
    array_each (layer, &catalog->metrics) {
        array_each (property, &(*layer)->properties) {
            if (property->key == PROPERTY_LABEL && !is_node_name(property->metric) &&
                index-- == 0) {
                struct scope scope = scope_of_core_type(catalog, machine, 0, NULL);

                *metric = scope_describe(&scope, property->metric);
                return true;
            }
        }
    }
    return node_at(catalog, machine, index, metric);
}

int catalog_find_preset(struct catalog *catalog, const char *name, const struct preset **preset,
                        struct error *error)
{
    const char *base = strrchr(name, '/'), *extension = strrchr(name, '.');
    bool has_extension = extension && strcasecmp(extension, ".ini") == 0;
    struct preset **listed = find_preset(catalog, name, true);
    struct nearest nearest = {.typed = name};

    if (listed || (listed = find_preset(catalog, name, false))) {
        *preset = *listed;
    } else if (base || has_extension) {
        char *stem = xstrdup(base ? base + 1 : name);

        stem[strlen(stem) - (has_extension ? strlen(".ini") : 0)] = '\0';
        *preset = load_user_preset(catalog, stem, name);
        free(stem);
    } else {
        array_each (each, &catalog->presets)
            nearest_offer(&nearest, (*each)->name);
        return failure(error, EINVAL, "unknown preset '%s'%s", name,
                       *nearest.hint ? nearest.hint : "; see hwtop --list-presets");
    }
    return (*preset)->problem ? failure(error, EINVAL, "%s", (*preset)->problem) : 0;
}
