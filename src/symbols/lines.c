#include "symbols/lines.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hwtop/text.h"
#include "symbols/debug_file.h"
#include "symbols/line_units.h"

#define MAX_DEBUG_GIB 2 /* of the sections that are read into memory */
#define MAX_SOURCE_SIZE (16 << 20)

struct debug_info {
    Elf *elf;
    Dwarf *dwarf;
};

/* The lines of one compilation unit, in the order of their addresses. */
struct unit {
    Dwarf_Lines *lines;
    size_t count;
    const char *folder; /* where it was compiled; or NULL */
};

struct source_file {
    char *text; /* with a NUL after each line; NULL if it cannot be read */
    ARRAY(const char *) lines;
};

struct line_table {
    struct debug_info own, shared; /* dwz moves what several files have in common into another */
    int shared_fd;
    bool is_too_large;
    struct symbol_table ranges; /* each name is the offset of a unit */
    struct map units;           /* by that offset */
    struct map paths;           /* from libdw's own string to the absolute path */
    struct map sources;         /* by the hash of the path */
};

/* Before DWARF 5, only .debug_info knows a unit's folder. */
static bool is_needed(const char *section, bool has_old_unit)
{
    static const char *const suffixes[] = {"line", "line_str", "str",
                                           "info", "abbrev",   "str_offsets"};
    const char *suffix = strchr(section, '_');

    for (size_t i = 0; suffix && i < (has_old_unit ? LENGTH(suffixes) : 3); i++)
        if (strcmp(suffix + 1, suffixes[i]) == 0)
            return true;
    return has_old_unit && strcmp(section, ".gnu_debugaltlink") == 0;
}

/* libdw reads and inflates every section that it knows, so the others are made to look empty. */
static uint64_t hide_unneeded(Elf *elf, bool has_old_unit)
{
    const struct libelf *lib = libelf();
    uint64_t needed_size = 0;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = lib->elf_nextscn(elf, section));) {
        const char *name = elf_file_section_name(elf, section, &header);

        if (is_needed(name, has_old_unit)) {
            needed_size += MIN(header.sh_size, UINT32_MAX);
        } else if (strstr(name, "debug")) {
            header.sh_type = SHT_NOBITS;
            lib->gelf_update_shdr(section, &header);
        }
    }
    return needed_size;
}

static bool open_dwarf(struct line_table *table, struct debug_info *info, bool has_old_unit)
{
    if (!info->elf)
        return false;
    table->is_too_large = hide_unneeded(info->elf, has_old_unit) > (uint64_t)MAX_DEBUG_GIB << 30;
    if (!table->is_too_large)
        info->dwarf = libdw()->dwarf_begin_elf(info->elf, DWARF_C_READ, NULL);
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
    table->shared.elf = elf_file_open(table->shared_fd);
    if (open_dwarf(table, &table->shared, true))
        libdw()->dwarf_setalt(table->own.dwarf, table->shared.dwarf);
    return table->shared.dwarf != NULL;
}

static bool open_lines(struct line_table *table, const struct object *object)
{
    const Elf_Data *lines = elf_file_debug_lines(table->own.elf);

    return lines &&
           open_dwarf(table, &table->own,
                      line_units_index(&table->ranges, lines->d_buf, lines->d_size)) &&
           open_shared_info(table, object);
}

static struct line_table *table_of(struct object *object)
{
    if (object->lines)
        return object->lines;
    struct line_table *table = object->lines = xcalloc(1, sizeof *table);

    table->shared_fd = -1;
    if (object->kind == OBJECT_FILE && !object_is_overwritten(object) && libdw())
        table->own.elf = elf_file_open(object->debug_fd >= 0 ? object->debug_fd : object->fd);
    if (table->own.elf && !open_lines(table, object))
        symbol_table_free(&table->ranges);
    return table;
}

static const struct unit *unit_at(struct object *object, uint32_t offset)
{
    struct unit *unit = map_get(&object->lines->units, offset);
    const char *const *folders;
    Dwarf_Files *files;
    size_t count;

    if (unit)
        return unit;
    map_put(&object->lines->units, offset, unit = arena_alloc(&object->arena, 1, sizeof *unit));
    if (libdw()->dwarf_next_lines(object->lines->own.dwarf, offset, &(Dwarf_Off){0},
                                  &(Dwarf_CU *){NULL}, &files, &count, &unit->lines,
                                  &unit->count) != 0)
        unit->count = 0;
    else if (libdw()->dwarf_getsrcdirs(files, &folders, &count) == 0 && count)
        unit->folder = *folders;
    return unit;
}

/* The last line that starts at or before the address; NULL if that only ends a sequence. */
static Dwarf_Line *line_in(const struct unit *unit, uint64_t address)
{
    const struct libdw *lib = libdw();
    size_t low = 0, high = unit->count;
    bool is_end = true;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Addr start = 0;

        lib->dwarf_lineaddr(lib->dwarf_onesrcline(unit->lines, middle), &start);
        if (start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    Dwarf_Line *line = low ? lib->dwarf_onesrcline(unit->lines, low - 1) : NULL;
    return line && lib->dwarf_lineendsequence(line, &is_end) == 0 && !is_end ? line : NULL;
}

static const char *whole_path(struct object *object, const char *folder, const char *file)
{
    char *path = map_get(&object->lines->paths, (uintptr_t)file);

    if (path)
        return path;
    path = *file != '/' && folder && *folder == '/'
               ? arena_printf(&object->arena, "%s/%s", folder, file)
               : arena_strdup(&object->arena, file);
    map_put(&object->lines->paths, (uintptr_t)file, path);
    return path;
}

bool line_find(struct object *object, uint64_t address, struct source_line *line)
{
    const struct symbol *range = symbol_table_find(&table_of(object)->ranges, address);
    const struct unit *unit = range ? unit_at(object, range->name) : NULL;
    Dwarf_Line *found = unit ? line_in(unit, address) : NULL;
    const char *file = found ? libdw()->dwarf_linesrc(found, NULL, NULL) : NULL;

    if (!file || libdw()->dwarf_lineno(found, &line->number) != 0 || line->number <= 0)
        return false;
    line->file = whole_path(object, unit->folder, file);
    return true;
}

void line_explain_absence(const struct object *object, struct error *why)
{
    if (object->kind != OBJECT_FILE)
        error_set(why, "code in %s has no source lines", object->path);
    else if (object->fd < 0)
        error_set(why, "%s cannot be read", object->path);
    else if (object_is_overwritten(object))
        error_set(why, "%s has been overwritten since it ran", object->path);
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
    symbol_table_free(&table->ranges);
    map_free(&table->units);
    map_free(&table->paths);
    map_free(&table->sources);
    free(table);
}
