#include "symbols/lines.h"

#include <dwarf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hwtop/text.h"
#include "symbols/debug_file.h"

#define MAX_DEBUG_GIB 2 /* all of it is read into memory */
#define MAX_SOURCE_SIZE (16 << 20)

struct debug_info {
    Elf *elf;
    Dwarf *dwarf;
};

struct source_file {
    char *text; /* with an end after each line; NULL if it cannot be read */
    ARRAY(const char *) lines;
};

struct line_table {
    struct debug_info own, shared; /* dwz moves what several files have in common into another */
    int shared_fd;
    bool is_too_large;
    struct symbol_table units; /* each name is the offset of a compilation unit */
    struct map paths;          /* from libdw's own string to the absolute path */
    struct map sources;        /* by the hash of the path */
};

static bool open_debug_info(struct line_table *table, struct debug_info *info, int fd)
{
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0 || !libdw())
        return false;
    table->is_too_large = status.st_size > (off_t)MAX_DEBUG_GIB << 30;
    info->elf = table->is_too_large ? NULL : elf_file_open(fd);
    info->dwarf = info->elf ? libdw()->dwarf_begin_elf(info->elf, DWARF_C_READ, NULL) : NULL;
    return info->dwarf != NULL;
}

/* Left to itself, libdw would open whatever path the file names. */
static bool open_shared_info(struct line_table *table, const struct object *object)
{
    const char *name, *slash = strrchr(object->path, '/');
    const void *build_id;
    ssize_t id_size = libdw()->dwelf_dwarf_gnu_debugaltlink(table->own.dwarf, &name, &build_id);

    if (id_size <= 0)
        return id_size == 0;
    /* A relative name starts from the debug file's true place, which is not kept. */
    const char *in_debug_folder = strstr(name, ".dwz/");
    char *path = *name == '/'      ? xstrdup(name)
                 : in_debug_folder ? xasprintf("/usr/lib/debug/%s", in_debug_folder)
                                   : xasprintf("%.*s/%s", slash ? (int)(slash - object->path) : 0,
                                               object->path, name);
    table->shared_fd = open_for_task(object->pid, path);
    free(path);
    if (open_debug_info(table, &table->shared, table->shared_fd))
        libdw()->dwarf_setalt(table->own.dwarf, table->shared.dwarf);
    return table->shared.dwarf != NULL;
}

/* libdw's own index needs .debug_aranges, which clang does not write. */
static void index_units(struct line_table *table)
{
    const struct libdw *lib = libdw();
    Dwarf_Off next;
    size_t header;

    for (Dwarf_Off at = 0;
         lib->dwarf_nextcu(table->own.dwarf, at, &next, &header, NULL, NULL, NULL) == 0 &&
         at + header < UINT32_MAX;
         at = next) {
        Dwarf_Addr base, start, end;
        Dwarf_Die unit;

        if (!lib->dwarf_offdie(table->own.dwarf, at + header, &unit))
            continue;
        /* Code that the linker discarded is left at address 0. */
        for (ptrdiff_t i = 0; (i = lib->dwarf_ranges(&unit, i, &base, &start, &end)) > 0;)
            if (start && start < end)
                symbol_table_add(&table->units, start, end - start, SYMBOL_LOCAL,
                                 (uint32_t)(at + header));
    }
    symbol_table_sort(&table->units);
}

static struct line_table *table_of(struct object *object)
{
    if (object->lines)
        return object->lines;
    struct line_table *table = object->lines = xcalloc(1, sizeof *table);
    int fd = object->debug_fd >= 0 ? object->debug_fd : object->fd;

    table->shared_fd = -1;
    if (object->kind == OBJECT_FILE && open_debug_info(table, &table->own, fd) &&
        open_shared_info(table, object))
        index_units(table);
    return table;
}

static const char *whole_path(struct object *object, Dwarf_Die *unit, const char *file)
{
    char *path = map_get(&object->lines->paths, (uintptr_t)file);
    Dwarf_Attribute attribute;

    if (path)
        return path;
    const char *folder =
        libdw()->dwarf_formstring(libdw()->dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    path = *file != '/' && folder && *folder == '/'
               ? arena_printf(&object->arena, "%s/%s", folder, file)
               : arena_strdup(&object->arena, file);
    map_put(&object->lines->paths, (uintptr_t)file, path);
    return path;
}

bool line_find(struct object *object, uint64_t address, struct source_line *line)
{
    const struct line_table *table = table_of(object);
    const struct symbol *range = symbol_table_find(&table->units, address);
    Dwarf_Die unit;

    if (!range || !libdw()->dwarf_offdie(table->own.dwarf, range->name, &unit))
        return false;
    Dwarf_Line *found = libdw()->dwarf_getsrc_die(&unit, address);
    const char *file = found ? libdw()->dwarf_linesrc(found, NULL, NULL) : NULL;
    if (!file || libdw()->dwarf_lineno(found, &line->number) != 0 || line->number <= 0)
        return false;
    line->file = whole_path(object, &unit, file);
    return true;
}

void line_explain_absence(const struct object *object, struct error *why)
{
    if (object->kind != OBJECT_FILE)
        error_set(why, "code in %s has no source lines", object->path);
    else if (object->fd < 0)
        error_set(why, "%s cannot be read", object->path);
    else if (!libdw())
        error_set(why, "source lines need libdw; install libdw1 or elfutils-libs");
    else if (object->lines && object->lines->is_too_large)
        error_set(why, "the debug information of %s is over the limit of %d GiB",
                  object_name(object), MAX_DEBUG_GIB);
    else
        error_set(why, "%s has no source lines; compile it with -g, or install its debug package",
                  object_name(object));
}

static void read_source(struct source_file *source, int fd)
{
    struct stat status;

    if (fstat(fd, &status) != 0 || status.st_size > MAX_SOURCE_SIZE)
        return;
    source->text = xcalloc((size_t)status.st_size + 1, 1);
    if (pread(fd, source->text, (size_t)status.st_size, 0) < 0)
        return;
    for (char *tab = source->text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    for (char *rest = source->text, *line; (line = strsep(&rest, "\n"));)
        *array_push(&source->lines) = text_trim(line);
}

const char *line_text(struct object *object, struct source_line line)
{
    struct map *sources = &table_of(object)->sources;
    struct source_file *source = map_get(sources, hash_text(line.file));

    if (!source) {
        int fd = open_for_task(object->pid, line.file);

        map_put(sources, hash_text(line.file), source = xcalloc(1, sizeof *source));
        if (fd >= 0) {
            read_source(source, fd);
            close(fd);
        }
    }
    return (size_t)line.number <= source->lines.count ? source->lines.at[line.number - 1] : NULL;
}

static void close_debug_info(const struct debug_info *info)
{
    if (info->dwarf)
        libdw()->dwarf_end(info->dwarf);
    elf_file_close(info->elf);
}

void line_table_free(struct line_table *table)
{
    size_t cursor = 0;

    if (!table)
        return;
    for (struct source_file *source; (source = map_next(&table->sources, &cursor));) {
        array_free(&source->lines);
        free(source->text);
        free(source);
    }
    close_debug_info(&table->own);
    close_debug_info(&table->shared);
    if (table->shared_fd >= 0)
        close(table->shared_fd);
    symbol_table_free(&table->units);
    map_free(&table->paths);
    map_free(&table->sources);
    free(table);
}
