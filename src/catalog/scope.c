#include "catalog/scope.h"

#include <ctype.h>
#include <string.h>

#include "event/lookup.h"
#include "hwtop/text.h"

static void add_with_parents(struct scope *scope, const struct layer *layer)
{
    for (; layer && scope->count < SCOPE_MAX_LAYERS; layer = layer->parent)
        scope->layers[scope->count++] = layer;
}

struct scope scope_of(const struct catalog *catalog, const struct layer *cpu,
                      const struct preset *preset)
{
    struct scope scope = {.cpu = cpu};

    add_with_parents(&scope, preset ? preset->layer : NULL);
    add_with_parents(&scope, cpu);
    for (const struct layer *layer = cpu; layer; layer = layer->parent)
        catalog_load_cpu(catalog, layer);
    array_each (layer, &catalog->metrics)
        add_with_parents(&scope, *layer);
    return scope;
}

/* Most names differ in their first letter, and a plan compares tens of thousands. */
static bool same_name(const char *a, const char *b)
{
    return tolower((unsigned char)*a) == tolower((unsigned char)*b) && strcasecmp(a, b) == 0;
}

/* An alias like "cycles" also answers to perf's other names for it, like "cpu-cycles". */
static bool answers_to(const struct named_event *event, const char *name,
                       const struct generic_event *generic)
{
    return same_name(event->name, name) ||
           (generic && event->is_alias &&
            (same_name(event->name, generic->name) || same_name(event->name, generic->alias)));
}

const struct named_event *scope_event(const struct scope *scope, const char *name, size_t *depth)
{
    const struct generic_event *generic = generic_event_named(name);

    for (; *depth < scope->count; ++*depth)
        array_each (event, &scope->layers[*depth]->events)
            if (answers_to(event, name, generic))
                return event;
    return NULL;
}

bool scope_has_formula(const struct scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->count; i++) {
        array_each (named, &scope->layers[i]->formulas)
            if (same_name(named->name, name))
                return true;
        array_each (event, &scope->layers[i]->events)
            if (same_name(event->name, name))
                return false;
        array_each (property, &scope->layers[i]->properties)
            if (same_name(property->metric, name) && !scope->layers[i]->path)
                return true;
    }
    return false;
}

bool scope_next_formula(const struct scope *scope, const char *name, struct formula_cursor *cursor)
{
    for (; cursor->depth < scope->count; cursor->depth++, cursor->next = 0) {
        const struct layer *layer = scope->layers[cursor->depth];

        while (cursor->next < layer->formulas.count) {
            cursor->found = &layer->formulas.at[cursor->next++];
            if (same_name(cursor->found->name, name))
                return cursor->found->formula;
        }
    }
    return false;
}

/* Finds the nearest value of each key. Returns the name as the catalog spells it. */
static const char *gather(const struct scope *scope, const char *name,
                          struct property found[PROPERTY_COUNT])
{
    for (size_t i = scope->count; i-- > 0;) {
        array_each (property, &scope->layers[i]->properties) {
            if (same_name(property->metric, name)) {
                found[property->key] = *property;
                name = property->key == PROPERTY_LABEL ? property->metric : name;
            }
        }
    }
    return name;
}

struct metric scope_describe(const struct scope *scope, const char *name)
{
    struct property found[PROPERTY_COUNT];

    for (size_t key = 0; key < PROPERTY_COUNT; key++)
        found[key] = (struct property){.text = "", .number = key == PROPERTY_DECIMALS ? -1 : 0};
    name = gather(scope, name, found);
    return (struct metric){
        .name = name,
        .label = *found[PROPERTY_LABEL].text ? found[PROPERTY_LABEL].text : name,
        .unit = found[PROPERTY_UNIT].text,
        .help = found[PROPERTY_HELP].text,
        .parent = found[PROPERTY_PARENT].text,
        .bound = found[PROPERTY_BOUND].text,
        .evidence = found[PROPERTY_EVIDENCE].text,
        .deeper = found[PROPERTY_DEEPER].text,
        .full_scale = found[PROPERTY_MAX].number,
        .decimals = (int)found[PROPERTY_DECIMALS].number,
        .better = (enum better)found[PROPERTY_BETTER].number,
    };
}

double scope_threshold(const struct scope *scope, const char *name)
{
    struct property found[PROPERTY_COUNT] = {0};

    gather(scope, name, found);
    return found[PROPERTY_THRESHOLD].number;
}

/* An event may have both a fixed counter and a mask of general ones, from different rules. */
struct constraint scope_constraint(const struct scope *scope, uint64_t code)
{
    struct constraint constraint = {0};

    for (size_t i = 0; code != NO_CODE && i < scope->count; i++) {
        array_each (rule, &scope->layers[i]->counter_rules) {
            if ((code & rule->bits) < rule->first || (code & rule->bits) > rule->last)
                continue;
            constraint.counters =
                constraint.counters ? constraint.counters : rule->constraint.counters;
            constraint.fixed = constraint.fixed ? constraint.fixed : rule->constraint.fixed;
            constraint.pair |= rule->constraint.pair;
            constraint.needs_slots |= rule->constraint.needs_slots;
        }
    }
    return constraint;
}

const char *scope_pfm_table(const struct scope *scope)
{
    for (const struct layer *layer = scope->cpu; layer; layer = layer->parent)
        if (*layer->pfm)
            return strcasecmp(layer->pfm, "none") == 0 ? "" : layer->pfm;
    return "";
}

const char *scope_vendor(const struct scope *scope)
{
    for (const struct layer *layer = scope->cpu; layer; layer = layer->parent)
        if (layer->match_rules.count)
            return layer->match_rules.at[0].vendor;
    return "";
}

void scope_offer_metrics(const struct scope *scope, struct nearest *nearest)
{
    for (size_t i = 0; i < scope->count; i++) {
        array_each (property, &scope->layers[i]->properties)
            nearest_offer(nearest, property->metric);
        array_each (named, &scope->layers[i]->formulas)
            nearest_offer(nearest, named->name);
    }
}

void scope_offer_events(const struct scope *scope, struct nearest *nearest)
{
    for (size_t i = 0; i < scope->count; i++)
        array_each (event, &scope->layers[i]->events)
            nearest_offer(nearest, event->name);
}
