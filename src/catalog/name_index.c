#include "catalog/name_index.h"

#include "catalog/layer.h"
#include "hwtop/map.h"

struct name_index {
    struct map entries;                  /* by name_hash */
    size_t formulas, events, properties; /* how many of the layer's it holds */
    struct arena arena;
};

struct name_index *name_index_new(void)
{
    return xcalloc(1, sizeof(struct name_index));
}

void name_index_free(struct name_index *index)
{
    map_free(&index->entries);
    arena_free(&index->arena);
    free(index);
}

/* FNV-1a, less the bit that tells a capital from a small letter. */
uint64_t name_hash(const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (; *name; name++)
        hash = (hash ^ ((unsigned char)*name | 0x20U)) * UINT64_C(0x100000001b3);
    return hash;
}

static struct name_entries *entries_for(struct name_index *index, const char *name)
{
    uint64_t hash = name_hash(name);
    struct name_entries *entries = map_get(&index->entries, hash);

    if (!entries)
        map_put(&index->entries, hash, entries = arena_alloc(&index->arena, 1, sizeof *entries));
    return entries;
}

static void extend(struct entry_range *range, size_t entry)
{
    if (range->end == 0)
        range->first = (uint32_t)entry;
    range->end = (uint32_t)entry + 1;
}

const struct name_entries *name_index_find(const struct layer *layer, uint64_t hash)
{
    static const struct name_entries none;
    struct name_index *index = layer->index;

    for (size_t *i = &index->formulas; *i < layer->formulas.count; ++*i)
        extend(&entries_for(index, layer->formulas.at[*i].name)->formulas, *i);
    for (size_t *i = &index->events; *i < layer->events.count; ++*i)
        extend(&entries_for(index, layer->events.at[*i].name)->events, *i);
    for (size_t *i = &index->properties; *i < layer->properties.count; ++*i)
        extend(&entries_for(index, layer->properties.at[*i].metric)->properties, *i);

    const struct name_entries *entries = map_get(&index->entries, hash);
    return entries ? entries : &none;
}
