/*
 * Where a name stands in one layer's lists, for scope.c. A plan looks up thousands of names, and a
 * vendor's layer has thousands of entries. Letter case makes no difference.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct layer;

/* The entries of that name are among these. Others may be too, so the caller compares names. */
struct entry_range {
    uint32_t first, end;
};

struct name_entries {
    struct entry_range formulas, events, properties;
};

uint64_t name_hash(const char *name);

/* Never NULL. It indexes the layer on first use, and again once the layer has grown. */
const struct name_entries *name_index_find(const struct layer *layer, uint64_t hash);

struct name_index *name_index_new(void);
void name_index_free(struct name_index *index);
