/*
 * A hash map from integers to pointers, for finding tasks and rows by id. It does not own the
 * pointers. Zeroed, it is empty.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t count, room;
};

void *map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, void *value); /* value is never NULL */
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

/* The next value, or NULL at the end. Start with *cursor = 0; change nothing meanwhile. */
void *map_next(const struct map *map, size_t *cursor);

uint64_t hash_text(const char *text);
