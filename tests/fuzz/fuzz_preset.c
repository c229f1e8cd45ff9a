/* A preset file, from its text to the values of a frame. */
#include <stdint.h>

#include "catalog/layer.h"
#include "hwtop/value.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void evaluate(struct plan *plan)
{
    struct frame *frame = frame_new(plan, ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);

    frame->interval = NS_PER_SECOND;
    for (size_t i = 0; i < plan->counters.count; i++)
        row->counts[i] = count_scaled((double)i, 2, 1);
    array_each (column, &plan->columns)
        value_of(frame, frame_total(frame), column);
    frame_unref(frame);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct machine *machine;
    static struct catalog *catalog;
    struct layer *layer = layer_new("fuzz", "fuzz.ini");
    const struct preset preset = {.name = "fuzz", .layer = layer};
    const char *text = arena_strndup(&layer->arena, (const char *)data, size);
    struct error error;
    struct plan *plan;

    if (!machine && machine_discover(&machine, &error) != 0)
        abort();
    catalog = catalog ? catalog : catalog_open();
    if (ini_read_text(layer->path, text, layer_take_entry, layer, &error) == 0 &&
        plan_build(machine, catalog, &preset,
                   (struct plan_use){.whole_cpus = true, .sampled = size % 2}, &plan,
                   &error) == 0) {
        evaluate(plan);
        plan_unref(plan);
    }
    layer_free(layer);
    return 0;
}
