/*
 * Address ranges with names, searched by address. The readers of ELF files, kallsyms and JIT maps
 * fill one each. The names of an ELF file stay on disk, since few of them are ever shown.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "hwtop/memory.h"

#define SYMBOL_MAX_SIZE ((1U << 29) - 1)
#define SYMBOL_NAME_SIZE 2048 /* longer names are cut */
#define NO_NAME UINT32_MAX

/* Of several names for one address, the later binding is shown. */
enum symbol_binding { SYMBOL_WEAK, SYMBOL_LOCAL, SYMBOL_GLOBAL };

struct symbol {
    uint64_t start;
    uint32_t name;      /* an offset into the table's names, or NO_NAME */
    unsigned size : 29; /* 0 until sorted means "up to the next symbol" */
    unsigned binding : 2;
    unsigned is_namesake : 1; /* of a symbol at a lower address */
};

/* Zeroed, it is empty. */
struct symbol_table {
    ARRAY(struct symbol) symbols;
    ARRAY(char) names; /* if there are none here, they are in a file: */
    int names_fd;      /* which the table does not own */
    off_t names_offset;
};

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size,
                      enum symbol_binding binding, uint32_t name);

/* Keeps a name in memory, and returns its offset. */
uint32_t symbol_table_store(struct symbol_table *table, const char *name, size_t length);

/* Call it after adding and before searching. */
void symbol_table_sort(struct symbol_table *table);

/*
 * Notes the symbols of a sorted table that have an earlier one's name, as static functions may. It
 * compares offsets, so it relies on the linker to have stored each name once.
 */
void symbol_table_find_namesakes(struct symbol_table *table);

/* The symbol that covers an address, or NULL. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

/*
 * The best name among the aliases of a symbol that was found; "" if it has none. The second symbol
 * of a name is "name#2".
 */
void symbol_table_name(const struct symbol_table *table, const struct symbol *symbol,
                       char name[SYMBOL_NAME_SIZE]);

void symbol_table_free(struct symbol_table *table);
