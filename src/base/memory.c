#include "hwtop/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define CACHED_BLOCK 1024 /* the largest that glibc keeps in its thread cache */
#define CHUNK_MIN 256
#define CHUNK_MAX 32768

struct arena_chunk {
    struct arena_chunk *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static void *or_abort(void *block)
{
    if (!block)
        abort();
    return block;
}

/*
 * glibc's malloc reuses the small block that was freed last, but its calloc takes the oldest, and
 * so wanders over the heap. After a fork, every page that it touches costs a fault. The compiler
 * would turn malloc and memset back into calloc.
 */
void *xcalloc(size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > CACHED_BLOCK)
        return or_abort(calloc(count, size));
    void *block = or_abort(malloc(bytes ? bytes : 1));
    explicit_bzero(block, bytes);
    return block;
}

void *xreallocarray(void *block, size_t count, size_t size)
{
    return or_abort(reallocarray(block, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return or_abort(strdup(text));
}

PRINTF_LIKE(1, 0) static char *xvasprintf(const char *format, va_list arguments)
{
    char *text;

    return or_abort(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}

FILE *xopen_memstream(char **text, size_t *size)
{
    return or_abort(open_memstream(text, size));
}

/* Chunks grow with the arena, so that a small one wastes little and a large one seldom asks. */
static struct arena_chunk *add_chunk(struct arena *arena, size_t needed)
{
    size_t size = arena->bytes < CHUNK_MIN   ? CHUNK_MIN
                  : arena->bytes > CHUNK_MAX ? CHUNK_MAX
                                             : arena->bytes;

    if (size < needed)
        size = needed;
    struct arena_chunk *chunk = xcalloc(1, sizeof *chunk + size);
    chunk->next = arena->chunks;
    chunk->size = size;
    arena->chunks = chunk;
    arena->bytes += size;
    return chunk;
}

static void *take_bytes(struct arena *arena, size_t needed, size_t alignment)
{
    struct arena_chunk *chunk = arena->chunks;
    size_t start = chunk ? chunk->used + -chunk->used % alignment : 0;

    if (!chunk || start > chunk->size || needed > chunk->size - start) {
        chunk = add_chunk(arena, needed);
        start = 0;
    }
    chunk->used = start + needed;
    return chunk->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t needed;

    if (__builtin_mul_overflow(count, size, &needed))
        abort();
    return take_bytes(arena, needed, alignof(max_align_t));
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);

    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    return memcpy(take_bytes(arena, length + 1, 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    char *copy = arena_strdup(arena, text);
    free(text);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;

        arena->chunks = chunk->next;
        free(chunk);
    }
    arena->bytes = 0;
}

void *array_extend(void *items, size_t count, size_t *room, size_t size)
{
    if (count == *room) {
        *room = count ? 2 * count : 8;
        items = xreallocarray(items, *room, size);
    }
    memset((char *)items + count * size, 0, size);
    return items;
}
