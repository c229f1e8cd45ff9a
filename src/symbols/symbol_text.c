#include "symbols/symbol_text.h"

#include <string.h>
#include <sys/param.h>

#include "hwtop/map.h"
#include "hwtop/text.h"
#include "os/os.h"

#define CHUNK_SIZE 16384
#define KERNEL_PAGE 4096U
#define TAIL_SIZE 256
#define MAX_FILE_SIZE (256 << 20)

/* Gives each whole line to add, until that returns false. A line longer than a chunk is skipped. */
static void read_lines(struct symbol_table *table, int fd, off_t *offset,
                       bool (*add)(struct symbol_table *table, const char *line))
{
    char chunk[CHUNK_SIZE];
    size_t held = 0;
    ssize_t got;
    bool is_overlong = false;

    /* What is held over is never read again: the kernel would start its list afresh to seek. */
    while (*offset < MAX_FILE_SIZE &&
           (got = os_read_at(fd, chunk + held, sizeof chunk - held, *offset + (off_t)held)) > 0) {
        char *line = chunk, *end = chunk + held + got;

        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));) {
            *newline = '\0';
            if (!is_overlong && !add(table, line))
                return;
            is_overlong = false;
            line = newline + 1;
        }
        if ((size_t)(end - line) == sizeof chunk) {
            is_overlong = true;
            line = end;
        }
        *offset += line - chunk;
        held = (size_t)(end - line);
        memmove(chunk, line, held);
    }
}

/* "ffffffff81000000 T name", and after a tab the "[module]", if any, which is stored next. */
static bool add_kernel_symbol(struct symbol_table *table, const char *line)
{
    const char *at = line;
    uint64_t start = 0;

    for (; *at > ' '; at++) /* strtoull takes longer than all the rest */
        start = start << 4 | (unsigned)((*at & 0xf) + 9 * (*at > '9'));
    if (at[0] != ' ' || !at[1] || !strchr("tTwW", at[1]) || at[2] != ' ')
        return true;
    const char *name = at + 3;
    enum symbol_binding binding = at[1] == 'T'   ? SYMBOL_GLOBAL
                                  : at[1] == 't' ? SYMBOL_LOCAL
                                                 : SYMBOL_WEAK;

    /* The padding before each function has a symbol too, and never runs. */
    if (!start || text_starts_with(name, "__pfx_"))
        return start != 0;
    const char *tab = strchrnul(name, '\t');
    symbol_table_add(table, start, 0, binding,
                     symbol_table_store(table, name, (size_t)(tab - name)));
    if (*tab)
        symbol_table_store(table, tab + 1, strlen(tab + 1));
    return true;
}

static const char *module_of(const struct symbol_table *table, const struct symbol *symbol)
{
    size_t next = symbol->name + strlen(table->names.at + symbol->name) + 1;

    return next < table->names.count && table->names.at[next] == '[' ? table->names.at + next : "";
}

/* A module's last function must not claim the free space where a later module may be loaded. */
static void end_modules(struct symbol_table *table)
{
    array_each (symbol, &table->symbols) {
        const struct symbol *next =
            symbol + 1 < table->symbols.at + table->symbols.count ? symbol + 1 : NULL;
        unsigned most = 2 * KERNEL_PAGE - (unsigned)(symbol->start % KERNEL_PAGE);

        if (!next || (next->start - symbol->start > most &&
                      strcmp(module_of(table, symbol), module_of(table, next)) != 0))
            symbol->size = most & SYMBOL_MAX_SIZE;
    }
}

void kallsyms_read(struct symbol_table *table)
{
    int fd = os_open("/proc/kallsyms");

    if (fd < 0)
        return;
    read_lines(table, fd, &(off_t){0}, add_kernel_symbol);
    os_close(fd);
    symbol_table_sort(table);
    end_modules(table);
}

/* "START SIZE name with spaces", in hexadecimal with or without 0x. */
static bool add_jit_symbol(struct symbol_table *table, const char *line)
{
    char *after_start, *name;
    uint64_t start = strtoull(line, &after_start, 16), size = strtoull(after_start, &name, 16);

    name += strspn(name, " \t");
    size_t length = strcspn(name, "\r");
    if (size && length && start + size > start)
        symbol_table_add(table, start, size, SYMBOL_GLOBAL,
                         symbol_table_store(table, name, length));
    return true;
}

/* Names are stored in the order of the file, so the greater offset is the newer code. */
static void drop_displaced(struct symbol_table *table)
{
    struct symbol *symbols = table->symbols.at;
    size_t kept = 0;

    for (size_t i = 0; i < table->symbols.count; i++) {
        bool overlaps = kept && symbols[i].start - symbols[kept - 1].start < symbols[kept - 1].size;

        if (!overlaps)
            symbols[kept++] = symbols[i];
        else if (symbols[i].name > symbols[kept - 1].name)
            symbols[kept - 1] = symbols[i];
    }
    table->symbols.count = kept;
}

static uint64_t hash_before(int fd, off_t offset)
{
    char tail[TAIL_SIZE + 1] = "";
    off_t size = MIN(offset, TAIL_SIZE);

    return os_read_at(fd, tail, (size_t)size, offset - size) == size ? hash_text(tail) : 0;
}

void jit_map_read(struct symbol_table *table, int fd, struct jit_position *position)
{
    size_t before = table->symbols.count;

    if (table->names.count > MAX_FILE_SIZE)
        return;
    if (hash_before(fd, position->offset) != position->tail)
        position->offset = 0;
    read_lines(table, fd, &position->offset, add_jit_symbol);
    position->tail = hash_before(fd, position->offset);
    if (table->symbols.count > before) {
        symbol_table_sort(table);
        drop_displaced(table);
    }
}
