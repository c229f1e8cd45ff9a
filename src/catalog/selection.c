/* Turns what a user or the drill asks for into one preset. */
#include "catalog/catalog.h"

#include <errno.h>
#include <string.h>

#include "catalog/topdown.h"
#include "event/event.h"

static const char *default_preset(const struct machine *machine)
{
    for (int type = 0; type < machine->core_type_count; type++)
        if (!machine->core_types[type].hardware)
            return "overview";
    return "software";
}

/* A formula named after an event would replace that event in every metric that uses it. */
static int check_formula_labels(const struct catalog *catalog, const struct layer *layer,
                                struct error *error)
{
    array_each (named, &layer->formulas)
        if (event_generic_name(named->name) || catalog_names_event(catalog, named->name))
            return failure(error, EINVAL, "'%s' is an event; give the formula another label",
                           named->name);
    return 0;
}

/* -e and -M become a layer of their own, on top of the preset's. */
static int add_to_preset(struct catalog *catalog, const struct machine *machine,
                         const struct selection *selection, const struct preset **preset,
                         struct error *error)
{
    const struct preset *base = *preset;
    struct layer *layer = layer_new(base ? base->name : "custom", "");
    const struct origin command_line = {.path = ""};
    int status = 0;

    layer->parent = base ? base->layer : NULL;
    layer->summary = base ? base->summary : "The events and metrics that you named";
    layer->help = base ? base->help : "";
    for (size_t i = 0; !status && i < selection->metric_count; i++)
        status = layer_add_metrics(layer, selection->metrics[i], command_line, error);
    if (!status)
        status = check_formula_labels(catalog, layer, error);
    for (size_t i = 0; !status && i < selection->event_count; i++)
        status = layer_add_events(layer, selection->events[i], command_line, error);
    if (!status && !layer->items.count)
        status = failure(error, EINVAL, "-e and -M need at least one name");
    if (!status)
        status = layer_expand_groups(layer, catalog, machine, error);
    struct preset *result = catalog_new_preset(catalog, layer);
    result->path = base ? base->path : NULL;
    result->warning = base ? base->warning : NULL;
    result->passed_over = base ? base->passed_over : NULL;
    *preset = result;
    return status;
}

static bool same_items(const preset_item_list *a, const preset_item_list *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (strcmp(a->at[i].name, b->at[i].name) != 0 || a->at[i].core_types != b->at[i].core_types)
            return false;
    return a->count == b->count;
}

const struct preset *catalog_add_items(struct catalog *catalog, const struct preset *base,
                                       preset_item_list *items)
{
    const struct layer *parent = base ? base->layer : NULL;

    array_each (known, &catalog->extended) {
        if ((*known)->layer->parent == parent && same_items(&(*known)->layer->items, items)) {
            array_free(items);
            return *known;
        }
    }
    struct layer *layer = layer_new(base ? base->name : "custom", "");
    struct preset *preset = catalog_new_preset(catalog, layer);

    *preset = base ? *base : *preset;
    preset->layer = layer;
    layer->parent = parent;
    layer->items = *items;
    return *array_push(&catalog->extended) = preset;
}

int catalog_select(struct catalog *catalog, const struct machine *machine,
                   const struct selection *selection, const struct preset **preset,
                   struct error *error)
{
    bool adds = selection->event_count || selection->metric_count;
    const char *name = selection->preset || adds ? selection->preset : default_preset(machine);
    const struct preset *chosen = NULL;
    int status = name ? catalog_find_preset(catalog, name, &chosen, error) : 0;

    if (!status && adds)
        status = add_to_preset(catalog, machine, selection, &chosen, error);
    if (!status)
        *preset = chosen;
    return status;
}
