#include "symbols/symbol_table.h"

#include <string.h>
#include <unistd.h>

#define MAX_ALIASES 16
#define MAX_NAMES_SIZE (1U << 28)

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size,
                      enum symbol_binding binding, uint32_t name)
{
    if (size <= SYMBOL_MAX_SIZE)
        *array_push(&table->symbols) =
            (struct symbol){start, name, size & SYMBOL_MAX_SIZE, binding & 3U, false};
}

uint32_t symbol_table_store(struct symbol_table *table, const char *name, size_t length)
{
    size_t offset = table->names.count;

    table->names.count += length + 1;
    if (table->names.count > table->names.room) {
        table->names.room = 2 * table->names.count;
        table->names.at = xreallocarray(table->names.at, table->names.room, 1);
    }
    *(char *)mempcpy(table->names.at + offset, name, length) = '\0';
    return (uint32_t)offset;
}

/* A stable radix sort, which takes a third of qsort's time on a large program. */
static void sort_by_start(struct symbol_table *table)
{
    size_t count = table->symbols.count;
    struct symbol *symbols = table->symbols.at, *spare = NULL;
    uint64_t varying = 0;
    bool is_sorted = true;

    for (size_t i = 1; i < count; i++) {
        varying |= symbols[i].start ^ symbols->start;
        is_sorted &= symbols[i - 1].start <= symbols[i].start;
    }
    for (unsigned shift = 0; !is_sorted && shift < 64; shift += 8) {
        size_t places[UINT8_MAX + 2] = {0};

        if (!(uint8_t)(varying >> shift))
            continue;
        spare = spare ? spare : xreallocarray(NULL, count, sizeof *spare);
        for (size_t i = 0; i < count; i++)
            places[(uint8_t)(symbols[i].start >> shift) + 1]++;
        for (size_t digit = 1; digit < LENGTH(places); digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[places[(uint8_t)(symbols[i].start >> shift)]++] = symbols[i];
        table->symbols.at = spare;
        table->symbols.room = count;
        spare = symbols;
        symbols = table->symbols.at;
    }
    free(spare);
}

void symbol_table_sort(struct symbol_table *table)
{
    sort_by_start(table);
    struct symbol *symbols = table->symbols.at;

    for (size_t i = 1; i < table->symbols.count; i++) {
        uint64_t gap = symbols[i].start - symbols[i - 1].start;

        /* A search finds the last of several aliases, so that one must know their size. */
        if (!gap && !symbols[i].size)
            symbols[i].size = symbols[i - 1].size;
        else if (!symbols[i - 1].size && gap <= SYMBOL_MAX_SIZE)
            symbols[i - 1].size = gap & SYMBOL_MAX_SIZE;
    }
}

void symbol_table_find_namesakes(struct symbol_table *table)
{
    uint32_t last = 0;

    array_each (symbol, &table->symbols)
        if (symbol->name > last && symbol->name < MAX_NAMES_SIZE)
            last = symbol->name;
    uint8_t *seen = xcalloc(last / 8 + 1, 1);
    array_each (symbol, &table->symbols) {
        if (symbol->name > last)
            continue;
        symbol->is_namesake = (seen[symbol->name / 8] >> symbol->name % 8 & 1) != 0;
        seen[symbol->name / 8] |= (uint8_t)(1U << symbol->name % 8);
    }
    free(seen);
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0, high = table->symbols.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (table->symbols.at[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct symbol *symbol = low ? &table->symbols.at[low - 1] : NULL;
    return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}

static void read_name(const struct symbol_table *table, uint32_t offset,
                      char name[SYMBOL_NAME_SIZE])
{
    ssize_t length = 0;

    if (offset != NO_NAME && table->names.count) {
        length = (ssize_t)strnlen(table->names.at + offset, SYMBOL_NAME_SIZE - 1);
        memcpy(name, table->names.at + offset, (size_t)length);
    } else if (offset != NO_NAME) {
        length = pread(table->names_fd, name, SYMBOL_NAME_SIZE - 1, table->names_offset + offset);
    }
    name[length < 0 ? 0 : length] = '\0';
}

/* As perf chooses: by binding, then the fewest leading underscores, then the longest. */
static long name_rank(const struct symbol *symbol, const char *name)
{
    long rank = (long)symbol->binding * SYMBOL_NAME_SIZE - (long)strspn(name, "_");

    return rank * SYMBOL_NAME_SIZE + (long)strlen(name);
}

static void add_ordinal(const struct symbol_table *table, const struct symbol *symbol,
                        char name[SYMBOL_NAME_SIZE])
{
    size_t ordinal = 1, length = strlen(name);

    for (const struct symbol *each = table->symbols.at; each->start < symbol->start; each++)
        ordinal += each->name == symbol->name;
    if (length && ordinal > 1)
        snprintf(name + length, SYMBOL_NAME_SIZE - length, "#%zu", ordinal);
}

void symbol_table_name(const struct symbol_table *table, const struct symbol *symbol,
                       char name[SYMBOL_NAME_SIZE])
{
    const struct symbol *best = symbol;
    char other[SYMBOL_NAME_SIZE];

    read_name(table, symbol->name, name);
    for (const struct symbol *alias = symbol; alias > table->symbols.at &&
                                              (--alias)->start == symbol->start &&
                                              symbol - alias < MAX_ALIASES;) {
        read_name(table, alias->name, other);
        if (*other && (!*name || name_rank(alias, other) >= name_rank(best, name))) {
            best = alias;
            memcpy(name, other, strlen(other) + 1);
        }
    }
    if (best->is_namesake)
        add_ordinal(table, best, name);
}

void symbol_table_free(struct symbol_table *table)
{
    array_free(&table->symbols);
    array_free(&table->names);
}
