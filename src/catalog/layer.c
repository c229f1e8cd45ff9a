/* Reads the sections of hwtop-presets(5) into a layer. */
#include "catalog/layer.h"

#include <errno.h>
#include <string.h>

#include "catalog/name_index.h"
#include "catalog/topdown.h"
#include "event/spec.h"
#include "hwtop/text.h"

#define DEFAULT_ORDER 1000

static const char *const property_names[] = {
    "label",    "unit", "help",   "parent", "bound", "evidence", "deeper",    "advice",  "node",
    "share_of", "gate", "locate", "better", "max",   "decimals", "threshold", "formula", "aliases",
};

const char *property_name(enum property_key key)
{
    return property_names[key];
}

struct layer *layer_new(const char *name, const char *path)
{
    struct layer *layer = xcalloc(1, sizeof *layer);

    layer->name = text_clean(arena_strdup(&layer->arena, name));
    layer->path = path ? arena_strdup(&layer->arena, path) : NULL;
    layer->title = layer->inherit = layer->pfm = layer->checked = "";
    layer->summary = layer->help = "";
    layer->order = DEFAULT_ORDER;
    layer->index = name_index_new();
    return layer;
}

void layer_free(struct layer *layer)
{
    if (!layer)
        return;
    array_free(&layer->formulas);
    array_free(&layer->events);
    array_free(&layer->properties);
    array_free(&layer->items);
    array_free(&layer->context);
    array_free(&layer->counter_rules);
    array_free(&layer->match_rules);
    name_index_free(layer->index);
    arena_free(&layer->arena);
    free(layer);
}

int origin_blame(struct origin origin, struct error *error)
{
    if (origin.path && *origin.path)
        error_set(error, "%s:%d:%d: %s", origin.path, origin.line, origin.column, error->message);
    return -EINVAL;
}

static struct origin origin_after(struct origin origin, ptrdiff_t bytes)
{
    origin.column += (int)bytes;
    return origin;
}

static struct origin origin_of_value(const struct layer *layer, const struct ini_entry *entry)
{
    return (struct origin){layer->path, entry->line, entry->value_column};
}

static char *keep_part(struct layer *layer, const char *text, size_t length)
{
    return text_clean(text_trim(arena_strndup(&layer->arena, text, length)));
}

static char *keep(struct layer *layer, const char *text)
{
    return keep_part(layer, text, strlen(text));
}

int named_formula_compile(struct named_formula *named, struct error *error)
{
    size_t offset;

    if (named->formula || strcasecmp(named->text, "none") == 0 ||
        formula_parse(named->text, named->arena, &named->formula, &offset, error) == 0)
        return 0;
    if (named->text[offset])
        error_set(error, "%s at '%.20s' in the formula for %s", error->message,
                  named->text + offset, named->name);
    else
        error_set(error, "%s at the end of the formula for %s", error->message, named->name);
    return origin_blame(origin_after(named->origin, (ptrdiff_t)offset), error);
}

static int add_formula(struct layer *layer, const char *name, const char *text,
                       struct origin origin, struct error *error)
{
    struct named_formula named = {keep(layer, name), NULL, keep(layer, text), origin,
                                  &layer->arena};
    int status = layer->path ? named_formula_compile(&named, error) : 0;

    if (status == 0)
        *array_push(&layer->formulas) = named;
    return status;
}

/* The lists of -e and -M */

/* The length of LABEL in LABEL=..., or 0. Events have '=' too, but only after '/' or ':'. */
static size_t label_length(const char *item)
{
    size_t length = strcspn(item, "=/:({");

    return item[length] == '=' ? length : 0;
}

typedef int item_adder(struct layer *layer, const char *label, const char *text,
                       struct origin origin, struct error *error);

static int add_items(struct layer *layer, const char *list, size_t (*length_of)(const char *list),
                     item_adder *add, struct origin origin, struct error *error)
{
    for (const char *at = list; *(at += strspn(at, "," SPACES)); at += length_of(at)) {
        const char *item = keep_part(layer, at, length_of(at));
        size_t label = label_length(item);
        int status = add(layer, label ? keep_part(layer, item, label) : NULL,
                         label ? keep(layer, item + label + 1) : item,
                         origin_after(origin, at - list), error);

        if (status)
            return status;
    }
    return 0;
}

/* "{a,b}:u" is a:u and b:u in one group. Of a group's modifiers, S and W change no count. */
static int add_event_group(struct layer *layer, const char *text, struct origin origin,
                           struct error *error)
{
    const char *close = strchr(text, '}');
    size_t first = layer->items.count, kept = 0;
    int status = 0;

    if (!close || strchr(text + 1, '{') || (close[1] && close[1] != ':')) {
        error_set(error, "the group '%s' needs one closing '}', and then only modifiers", text);
        return origin_blame(origin, error);
    }
    char *modifiers = keep(layer, close + 1);
    for (const char *letter = close + 1; *letter; letter++)
        if (!strchr(":SW", *letter))
            modifiers[kept++] = *letter;
    for (const char *at = keep_part(layer, text + 1, (size_t)(close - text - 1));
         !status && *(at += strspn(at, "," SPACES)); at += event_spec_length(at))
        status = layer_add_events(layer,
                                  arena_printf(&layer->arena, "%s%s%.*s",
                                               keep_part(layer, at, event_spec_length(at)),
                                               kept ? ":" : "", (int)kept, modifiers),
                                  origin, error);
    for (size_t i = first; i < layer->items.count; i++)
        layer->items.at[i].group = (int)first + 1;
    return status;
}

static int add_event_item(struct layer *layer, const char *label, const char *text,
                          struct origin origin, struct error *error)
{
    struct event_spec spec;

    if (!label && *text == '{')
        return add_event_group(layer, text, origin, error);
    if (!label && event_spec_parse(text, &spec, error) == 0 && spec.label)
        label = keep(layer, spec.label);
    const char *name = label ? label : text;

    if (!*text) {
        error_set(error, "no event follows '%s='", name);
        return origin_blame(origin, error);
    }
    size_t first = strcspn(text, SPACES);
    if (!label && text[first] && !strpbrk(text, "/{(")) {
        add_event_item(layer, NULL, keep_part(layer, text, first), origin, error);
        return layer_add_events(layer, text + first, origin_after(origin, (ptrdiff_t)first), error);
    }
    array_each (earlier, &layer->events) {
        if (label && earlier->text && strcasecmp(earlier->name, label) == 0 &&
            !event_names_equal(earlier->text, text)) {
            error_set(error, "two events are labelled '%s'", label);
            return origin_blame(origin, error);
        }
    }
    if (label)
        *array_push(&layer->events) = (struct named_event){label, text, false, origin};
    *array_push(&layer->items) =
        (struct preset_item){.name = name, .is_event = true, .origin = origin};
    return 0;
}

static int add_metric_item(struct layer *layer, const char *label, const char *text,
                           struct origin origin, struct error *error)
{
    const char *name = label ? label : text;
    bool is_formula = label || strpbrk(text, "+*/( ");

    *array_push(&layer->items) = (struct preset_item){.name = name, .origin = origin};
    return is_formula ? add_formula(layer, name, text, origin, error) : 0;
}

int layer_add_events(struct layer *layer, const char *list, struct origin origin,
                     struct error *error)
{
    return add_items(layer, list, event_spec_length, add_event_item, origin, error);
}

int layer_add_metrics(struct layer *layer, const char *list, struct origin origin,
                      struct error *error)
{
    return add_items(layer, list, formula_item_length, add_metric_item, origin, error);
}

/* The sections */

/* The index of a word among the names, or -1 after an error that offers the nearest. */
static int choose(const char *what, const char *word, const char *const *names, size_t count,
                  const struct ini_entry *entry, struct error *error)
{
    struct nearest nearest = {.typed = word};

    for (size_t i = 0; i < count; i++)
        if (strcasecmp(word, names[i]) == 0)
            return (int)i;
    for (size_t i = 0; i < count; i++)
        nearest_offer(&nearest, names[i]);
    ini_fail(entry, word == entry->value ? entry->value_column : entry->key_column, error,
             "unknown %s '%s'%s", what, word, nearest.hint);
    return -1;
}

static void add_preset_items(struct layer *layer, preset_item_list *items,
                             const struct ini_entry *entry)
{
    for (const char *at = entry->value; *at;) {
        size_t gap = strspn(at, ",|?" SPACES), length = strcspn(at + gap, ",|?" SPACES);
        bool is_fallback = memchr(at, '|', gap);

        at += gap;
        if (length)
            *array_push(items) = (struct preset_item){
                .name = keep_part(layer, at, length),
                .optional = is_fallback || at[length] == '?',
                .is_fallback = is_fallback,
                .origin = origin_after(origin_of_value(layer, entry), at - entry->value)};
        at += length;
    }
}

static int take_preset(struct layer *layer, const struct ini_entry *entry, struct error *error)
{
    enum { SUMMARY, HELP, METRICS, EVENTS, ORDER, CONTEXT };
    static const char *const keys[] = {"summary", "help", "metrics", "events", "order", "context"};

    switch (choose("key", entry->key, keys, LENGTH(keys), entry, error)) {
    case SUMMARY: layer->summary = keep(layer, entry->value); return 0;
    case HELP: layer->help = keep(layer, entry->value); return 0;
    case METRICS: add_preset_items(layer, &layer->items, entry); return 0;
    case CONTEXT: add_preset_items(layer, &layer->context, entry); return 0;
    case EVENTS: return layer_add_events(layer, entry->value, origin_of_value(layer, entry), error);
    case ORDER:
        if (text_to_long(entry->value, -1000000, 1000000, &layer->order))
            return 0;
        return ini_fail(entry, entry->value_column, error, "'%s' is not a whole number",
                        entry->value);
    default: return -EINVAL;
    }
}

static int take_cpu(struct layer *layer, const struct ini_entry *entry, struct error *error)
{
    static const char *const keys[] = {"title", "inherit", "pfm", "checked", "match"};
    const char **texts[] = {&layer->title, &layer->inherit, &layer->pfm, &layer->checked};
    int key = choose("key", entry->key, keys, LENGTH(keys), entry, error);

    if (key < 0)
        return -EINVAL;
    if ((size_t)key >= LENGTH(texts))
        return layer_take_match(layer, entry, error);
    *texts[key] = keep(layer, entry->value);
    return 0;
}

static int take_event(struct layer *layer, const struct ini_entry *entry, struct error *error)
{
    char *rest, *text = strtok_r(keep(layer, entry->value), SPACES, &rest);
    struct named_event named = {.name = keep(layer, entry->key),
                                .origin = origin_of_value(layer, entry)};

    if (!text)
        return ini_fail(entry, entry->value_column, error, "no event follows '%s ='", entry->key);
    named.text = strcasecmp(text, "none") == 0 ? NULL : text;
    for (; named.name; named.name = strtok_r(NULL, SPACES, &rest), named.is_alias = true)
        *array_push(&layer->events) = named;
    return 0;
}

/* The keys of one section share one copy of its name. */
static const char *keep_metric_name(struct layer *layer, const char *name)
{
    size_t count = layer->properties.count;
    const char *previous = count ? layer->properties.at[count - 1].metric : "";

    name += strspn(name, SPACES);
    return strcmp(previous, name) == 0 ? previous : keep(layer, name);
}

static int take_property(struct layer *layer, const char *metric, enum property_key key,
                         const struct ini_entry *entry, struct error *error)
{
    static const char *const directions[] = {
        [BETTER_NEITHER] = "neither", [BETTER_LOWER] = "lower", [BETTER_HIGHER] = "higher"};
    struct property property = {keep_metric_name(layer, metric), key, keep(layer, entry->value), 0};
    long decimals;

    if (key == PROPERTY_BETTER) {
        property.number =
            choose("direction", entry->value, directions, LENGTH(directions), entry, error);
        if (property.number < 0)
            return -EINVAL;
    } else if (key == PROPERTY_DECIMALS) {
        if (!text_to_long(entry->value, 0, 9, &decimals))
            return ini_fail(entry, entry->value_column, error, "decimals is 0 to 9, not '%s'",
                            entry->value);
        property.number = (double)decimals;
    } else if (key > PROPERTY_BETTER &&
               (!text_to_double(entry->value, &property.number) || property.number < 0)) {
        return ini_fail(entry, entry->value_column, error, "'%s' is not a number like 2.5",
                        entry->value);
    }
    *array_push(&layer->properties) = property;
    return 0;
}

/* An alias is a metric whose formula is the node's name, and which is described as that node. */
static void add_aliases(struct layer *layer, const char *node, const struct ini_entry *entry)
{
    const struct formula *formula = formula_of_name(keep_metric_name(layer, node), &layer->arena);
    char *rest = keep(layer, entry->value);

    for (const char *alias; (alias = strtok_r(rest, SPACES, &rest));) {
        *array_push(&layer->formulas) = (struct named_formula){
            alias, formula, *formula->names, origin_of_value(layer, entry), &layer->arena};
        *array_push(&layer->properties) =
            (struct property){alias, PROPERTY_NODE, *formula->names, 0};
    }
}

static int take_metric(struct layer *layer, const char *metric, const struct ini_entry *entry,
                       struct error *error)
{
    if (!*metric)
        return ini_fail(entry, entry->key_column, error, "the section needs a name: [metric NAME]");
    int key = choose("key", entry->key, property_names, LENGTH(property_names), entry, error);

    if (key < 0)
        return -EINVAL;
    if (key == PROPERTY_COUNT)
        return add_formula(layer, metric, entry->value, origin_of_value(layer, entry), error);
    if (key < PROPERTY_COUNT)
        return take_property(layer, metric, (enum property_key)key, entry, error);
    add_aliases(layer, metric, entry);
    return 0;
}

enum section {
    SECTION_PRESET,
    SECTION_EVENTS,
    SECTION_FORMULAS,
    SECTION_THRESHOLDS,
    SECTION_METRIC,
    SECTION_CPU,
    SECTION_COUNTERS,
    SECTION_TREE
};

/* An enum section, or -1 after an error. *argument is the name in "[metric NAME]". */
static int section_of(const struct ini_entry *entry, const char **argument, struct error *error)
{
    static const char *const sections[] = {"preset", "events", "formulas", "thresholds",
                                           "metric", "cpu",    "counters", "tree"};
    const char *section = entry->section;

    *argument = section + strcspn(section, SPACES);
    if (strncasecmp(section, "metric", strlen("metric")) == 0 &&
        *argument == section + strlen("metric"))
        return SECTION_METRIC;
    if (is_node_name(section)) { /* "[metric NAME]" would be too long for some nodes */
        *argument = section;
        return SECTION_METRIC;
    }
    return choose("section", section, sections, LENGTH(sections), entry, error);
}

int layer_check_heading(void *context, const struct ini_entry *entry, struct error *error)
{
    struct layer *layer = context;
    const char *argument;
    int section = section_of(entry, &argument, error);

    if (section == SECTION_CPU)
        ini_fail(entry, entry->key_column, error,
                 "[cpu] is for CPU files, and selects no CPU in a preset");
    if ((section < 0 || section == SECTION_CPU) && !layer->warning)
        layer->warning = keep(layer, error->message);
    return 0;
}

int layer_take_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct layer *layer = context;
    const char *argument;

    if (!*entry->key)
        return ini_fail(entry, entry->key_column, error, "a name must come before '='");
    switch (section_of(entry, &argument, error)) {
    case SECTION_PRESET: return take_preset(layer, entry, error);
    case SECTION_EVENTS: return take_event(layer, entry, error);
    case SECTION_FORMULAS:
        return add_formula(layer, entry->key, entry->value, origin_of_value(layer, entry), error);
    case SECTION_THRESHOLDS:
        return take_property(layer, entry->key, PROPERTY_THRESHOLD, entry, error);
    case SECTION_METRIC: return take_metric(layer, argument, entry, error);
    case SECTION_CPU: return take_cpu(layer, entry, error);
    case SECTION_TREE: return layer_take_node(layer, entry, error);
    case SECTION_COUNTERS: return layer_take_counters(layer, entry, error);
    default: return -EINVAL;
    }
}
