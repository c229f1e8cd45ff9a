/* Allocation. Running out of memory aborts, so no caller checks; inputs have limits instead. */
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define UNUSED __attribute__((unused))
#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

ALLOCATES void *xcalloc(size_t count, size_t size);
ALLOCATES void *xreallocarray(void *block, size_t count, size_t size);
ALLOCATES char *xstrdup(const char *text);
ALLOCATES char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
ALLOCATES FILE *xopen_memstream(char **text, size_t *size);

/* Zeroed blocks that live and die together. A zeroed arena is empty. */
struct arena {
    struct arena_chunk *chunks;
    size_t bytes;
};

ALLOCATES void *arena_alloc(struct arena *arena, size_t count, size_t size);
ALLOCATES void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
ALLOCATES char *arena_strdup(struct arena *arena, const char *text);
ALLOCATES char *arena_strndup(struct arena *arena, const char *text, size_t length);
ALLOCATES char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
void arena_free(struct arena *arena);

/* A growing array; zeroed, it is empty. A push may move the elements. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *at; /* NOLINT(bugprone-macro-parentheses) */                                         \
        size_t count, room;                                                                        \
    }

/* Appends a zeroed element and yields its address. */
#define array_push(array)                                                                          \
    ((array)->at = array_extend((array)->at, (array)->count, &(array)->room, sizeof *(array)->at), \
     &(array)->at[(array)->count++])

/* NOLINTBEGIN(bugprone-macro-parentheses): item is a declarator */
#define array_each(item, array)                                                                    \
    for (__typeof__(*(array)->at) *item = (array)->at;                                             \
         (array)->count > 0 && item < (array)->at + (array)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define array_free(array)                                                                          \
    (free((array)->at), (array)->at = NULL, (array)->count = (array)->room = 0)

ALLOCATES void *array_extend(void *items, size_t count, size_t *room, size_t size);
