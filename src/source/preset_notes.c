/* Tells of the mistakes in a user's preset that do not keep it from being used. */
#include "source/source_ops.h"

#include <strings.h>

#include "catalog/layer.h"

static bool names_item(const preset_item_list *items, const char *name)
{
    array_each (item, items)
        if (strcasecmp(item->name, name) == 0)
            return true;
    return false;
}

/* A misspelt name would leave the built-in threshold in force. */
static void note_unused_thresholds(struct frame *frame, const struct layer *layer)
{
    array_each (property, &layer->properties)
        if (property->key == PROPERTY_THRESHOLD && !plan_column(frame->plan, property->metric) &&
            !names_item(&layer->items, property->metric) &&
            !names_item(&layer->context, property->metric))
            frame_note(frame,
                       "%s: the threshold for '%s' is unused, as the preset has no such metric",
                       layer->path, property->metric);
}

void note_preset_mistakes(struct frame *frame, const struct preset *preset)
{
    if (preset->passed_over)
        frame_note(frame, "%s; the built-in preset is used", preset->passed_over);
    if (preset->warning)
        frame_note(frame, "%s", preset->warning);
    for (const struct layer *layer = preset->layer; layer; layer = layer->parent)
        if (layer->path)
            note_unused_thresholds(frame, layer);
}
