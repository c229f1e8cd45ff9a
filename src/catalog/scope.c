#include "catalog/scope.h"

#include <string.h>

#include "catalog/name_index.h"
#include "catalog/topdown.h"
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
    add_with_parents(&scope, catalog_generated(catalog, cpu));
    return scope;
}

struct scope scope_of_core_type(const struct catalog *catalog, const struct machine *machine,
                                int core_type, const struct preset *preset)
{
    return scope_of(catalog, catalog_cpu_of(catalog, &machine->core_types[core_type]), preset);
}

/* The layer's first event of this name, or with alias_only its first such alias; or NULL. */
static const struct named_event *event_in(const struct layer *layer, const char *name,
                                          uint64_t hash, bool alias_only)
{
    struct entry_range range = name_index_find(layer, hash)->events;

    for (size_t i = range.first; i < range.end; i++)
        if (strcasecmp(layer->events.at[i].name, name) == 0 &&
            (!alias_only || layer->events.at[i].is_alias))
            return &layer->events.at[i];
    return NULL;
}

/* An alias like "cycles" also answers to perf's other names for it, like "cpu-cycles". */
const struct named_event *scope_event(const struct scope *scope, const char *name, size_t *depth)
{
    const struct generic_event *generic = generic_event_named(name);
    const char *const names[] = {name, generic ? generic->name : "", generic ? generic->alias : ""};
    const uint64_t hashes[] = {name_hash(names[0]), name_hash(names[1]), name_hash(names[2])};

    for (; *depth < scope->count; ++*depth) {
        const struct named_event *first = NULL;

        for (size_t i = 0; i < (generic ? LENGTH(names) : 1); i++) {
            const struct named_event *event =
                event_in(scope->layers[*depth], names[i], hashes[i], i > 0);

            first = event && (!first || event < first) ? event : first;
        }
        if (first)
            return first;
    }
    return NULL;
}

bool scope_has_formula(const struct scope *scope, const char *name)
{
    uint64_t hash = name_hash(name);

    for (size_t depth = 0; depth < scope->count; depth++) {
        const struct layer *layer = scope->layers[depth];
        const struct name_entries *entries = name_index_find(layer, hash);

        for (size_t i = entries->formulas.first; i < entries->formulas.end; i++)
            if (strcasecmp(layer->formulas.at[i].name, name) == 0)
                return true;
        if (entries->events.end && event_in(layer, name, hash, false))
            return false;
        for (size_t i = entries->properties.first; !layer->path && i < entries->properties.end; i++)
            if (strcasecmp(layer->properties.at[i].metric, name) == 0)
                return true;
    }
    return false;
}

bool scope_next_formula(const struct scope *scope, const char *name, struct formula_cursor *cursor)
{
    uint64_t hash = name_hash(name);

    for (; cursor->depth < scope->count; cursor->depth++, cursor->next = 0) {
        const struct layer *layer = scope->layers[cursor->depth];
        struct entry_range range = name_index_find(layer, hash)->formulas;

        if (cursor->next < range.first)
            cursor->next = range.first;
        while (cursor->next < range.end) {
            struct named_formula *named = &layer->formulas.at[cursor->next++];

            if (strcasecmp(named->name, name) == 0) {
                named_formula_compile(named, &(struct error){0});
                cursor->found = named;
                return named->formula;
            }
        }
    }
    return false;
}

const char *scope_gather(const struct scope *scope, const char *name,
                         struct property found[PROPERTY_COUNT])
{
    uint64_t hash = name_hash(name);

    for (size_t key = 0; key < PROPERTY_COUNT; key++)
        found[key] = (struct property){.text = "", .number = key == PROPERTY_DECIMALS ? -1 : 0};
    for (size_t depth = scope->count; depth-- > 0;) {
        struct entry_range range = name_index_find(scope->layers[depth], hash)->properties;

        for (size_t i = range.first; i < range.end; i++) {
            const struct property *property = &scope->layers[depth]->properties.at[i];

            if (strcasecmp(property->metric, name) == 0) {
                found[property->key] = *property;
                name = property->key == PROPERTY_LABEL ? property->metric : name;
            }
        }
    }
    return name;
}

const char *scope_text(const struct scope *scope, const char *name, enum property_key key)
{
    struct property found[PROPERTY_COUNT];

    scope_gather(scope, name, found);
    return found[key].text;
}

/* Every node is a percentage, and takes the verdict's words from its nearest ancestor with any. */
static void complete_node(const struct scope *scope, struct property found[PROPERTY_COUNT])
{
    static const enum property_key inherited[] = {PROPERTY_BOUND, PROPERTY_EVIDENCE,
                                                  PROPERTY_BETTER};
    static const struct property defaults[] = {{"", PROPERTY_UNIT, "%", 0},
                                               {"", PROPERTY_MAX, "100", 100},
                                               {"", PROPERTY_DECIMALS, "1", 1},
                                               {"", PROPERTY_BETTER, "lower", BETTER_LOWER}};
    struct property above[PROPERTY_COUNT];
    const char *parent = found[PROPERTY_PARENT].text;

    for (int level = 1; level < TOPDOWN_MAX_LEVEL && is_node_name(parent); level++) {
        scope_gather(scope, parent, above);
        for (size_t i = 0; i < LENGTH(inherited); i++)
            if (!*found[inherited[i]].text)
                found[inherited[i]] = above[inherited[i]];
        parent = above[PROPERTY_PARENT].text;
    }
    for (size_t i = 0; i < LENGTH(defaults); i++)
        if (!*found[defaults[i].key].text)
            found[defaults[i].key] = defaults[i];
}

/* The same as scope_gather, but an alias has its node's description. */
static const char *describe(const struct scope *scope, const char *name,
                            struct property found[PROPERTY_COUNT])
{
    name = scope_gather(scope, name, found);
    bool is_alias = *found[PROPERTY_NODE].text && !*found[PROPERTY_LABEL].text;

    if (is_alias)
        scope_gather(scope, found[PROPERTY_NODE].text, found);
    if (is_alias || (is_node_name(name) && *found[PROPERTY_ADVICE].text))
        complete_node(scope, found);
    return name;
}

struct metric scope_describe(const struct scope *scope, const char *name)
{
    struct property found[PROPERTY_COUNT];

    name = describe(scope, name, found);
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

const char *scope_restated_by(const struct scope *scope, const char *node)
{
    struct formula_cursor cursor = {0};

    if (!is_node_name(node) || !scope_next_formula(scope, node, &cursor) ||
        !cursor.found->formula->name_count)
        return NULL;
    const char *metric = cursor.found->formula->names[0];
    return strcasecmp(scope_text(scope, metric, PROPERTY_NODE), node) == 0 ? metric : NULL;
}

/* Where the vendor gives a node none, it has that of the metric which restates it. */
double scope_threshold(const struct scope *scope, const char *name)
{
    struct property found[PROPERTY_COUNT];

    describe(scope, name, found);
    if (!*found[PROPERTY_THRESHOLD].text && scope_restated_by(scope, name))
        scope_gather(scope, scope_restated_by(scope, name), found);
    return found[PROPERTY_THRESHOLD].number;
}

/* Of one layer's masks of general counters the first holds, and those of all layers intersect. */
struct constraint scope_constraint(const struct scope *scope, uint64_t code)
{
    struct constraint constraint = {0};

    for (size_t i = 0; code != NO_CODE && i < scope->count; i++) {
        uint32_t counters = 0;

        array_each (rule, &scope->layers[i]->counter_rules) {
            if ((code & rule->bits) < rule->first || (code & rule->bits) > rule->last)
                continue;
            counters = counters ? counters : rule->constraint.counters;
            constraint.fixed = constraint.fixed ? constraint.fixed : rule->constraint.fixed;
            constraint.always_counts |= rule->constraint.always_counts;
            constraint.pair |= rule->constraint.pair;
            constraint.needs_slots |= rule->constraint.needs_slots;
        }
        if (counters)
            constraint.counters = constraint.counters ? constraint.counters & counters : counters;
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
