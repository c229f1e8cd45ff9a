/* Open addressing with linear probing. The room is a power of two, at most half full. */
#include "hwtop/map.h"

#include "hwtop/memory.h"

struct map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot */
};

static size_t home(const struct map *map, uint64_t key)
{
    return (size_t)((key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->room - 1);
}

static size_t find(const struct map *map, uint64_t key)
{
    size_t at = home(map, key);

    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->room - 1);
    return at;
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->room = old.room ? 2 * old.room : 16;
    map->slots = xcalloc(map->room, sizeof *map->slots);
    for (size_t i = 0; i < old.room; i++)
        if (old.slots[i].value)
            map->slots[find(map, old.slots[i].key)] = old.slots[i];
    free(old.slots);
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? map->slots[find(map, key)].value : NULL;
}

void map_put(struct map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->room)
        grow(map);
    struct map_slot *slot = &map->slots[find(map, key)];
    map->count += !slot->value;
    *slot = (struct map_slot){key, value};
}

void map_remove(struct map *map, uint64_t key)
{
    if (!map_get(map, key))
        return;
    size_t mask = map->room - 1, hole = find(map, key);

    /* Pull back each follower whose search would otherwise stop at the hole. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
}

void *map_next(const struct map *map, size_t *cursor)
{
    while (*cursor < map->room)
        if (map->slots[(*cursor)++].value)
            return map->slots[*cursor - 1].value;
    return NULL;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

/* FNV-1a */
uint64_t hash_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}
