/* Writes a selection back as a preset file. */
#include "catalog/scope.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/config.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define NAME_MAX_LENGTH 40
#define FOLD_AT 80

/* Folds a long value at its spaces, to stay under the limit on lines. */
static void write_key(FILE *out, const char *key, const char *value)
{
    fprintf(out, "%s = ", key);
    for (const char *space; strlen(value) > FOLD_AT && (space = strchr(value + FOLD_AT, ' '));) {
        fprintf(out, "%.*s \\\n    ", (int)(space - value), value);
        value = space + 1;
    }
    fprintf(out, "%s\n", value);
}

static void write_items(FILE *out, const struct layer *layer)
{
    array_each (item, &layer->items)
        fprintf(out, "%s = %s%s%s\n", item->is_event ? "events" : "metrics",
                item->is_fallback ? "|" : "", item->name,
                item->optional && !item->is_fallback ? "?" : "");
    array_each (item, &layer->context)
        fprintf(out, "context = %s\n", item->name);
}

static void write_definitions(FILE *out, const struct layer *layer)
{
    array_each (event, &layer->events) {
        fputs(event == layer->events.at ? "\n[events]\n" : "", out);
        write_key(out, event->name, event->text ? event->text : "none");
    }
    array_each (named, &layer->formulas) {
        fputs(named == layer->formulas.at ? "\n[formulas]\n" : "", out);
        write_key(out, named->name, named->text);
    }
    array_each (property, &layer->properties) {
        if (property == layer->properties.at || strcmp(property->metric, property[-1].metric) != 0)
            fprintf(out, "\n[metric %s]\n", property->metric);
        write_key(out, property_name(property->key), property->text);
    }
}

static char *preset_text(const struct preset *preset)
{
    const struct layer *top = preset->layer;
    char *text;
    size_t size;
    FILE *out = xopen_memstream(&text, &size);

    fputs("# See hwtop-presets(5).\n\n[preset]\n", out);
    if (top->parent)
        fprintf(out, "summary = Your additions to %s\n", preset->name);
    else
        write_key(out, "summary", preset->summary);
    if (top->parent)
        write_items(out, top->parent);
    write_items(out, top);
    for (const struct layer *layer = top; layer; layer = layer->parent)
        write_definitions(out, layer);
    fclose(out);
    return text;
}

static int check_name(const struct catalog *catalog, const char *name, struct error *error)
{
    if (!*name || name[strspn(name, NAME_LETTERS)] || strlen(name) > NAME_MAX_LENGTH)
        return failure(error, EINVAL, "a preset's name is 1 to %d letters, digits, - and _",
                       NAME_MAX_LENGTH);
    array_each (preset, &catalog->presets)
        if (strcasecmp((*preset)->name, name) == 0)
            return failure(error, EEXIST, "there is a preset '%s' already", name);
    return 0;
}

static int check_labels(const struct layer *layer, struct error *error)
{
    array_each (named, &layer->formulas)
        if (strpbrk(named->name, " ,|?:="))
            return failure(error, EINVAL, "to save '%s', give it a one-word label: LABEL=FORMULA",
                           named->name);
    return 0;
}

int catalog_save_preset(struct catalog *catalog, const struct machine *machine, const char *name,
                        const struct selection *selection, struct error *error)
{
    const struct preset *preset;
    int status;

    if ((status = check_name(catalog, name, error)) ||
        (status = catalog_select(catalog, machine, selection, &preset, error)) ||
        (status = check_labels(preset->layer, error)))
        return status;
    char *file = xasprintf("presets/%s.ini", name), *path = config_path(file);
    char *text = preset_text(preset);

    status = config_save(file, text, error);
    if (!status)
        catalog_add_file(catalog, name, path);
    free(text);
    free(path);
    free(file);
    return status;
}
