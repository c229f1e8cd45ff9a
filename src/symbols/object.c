#include "symbols/object.h"

#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hwtop/text.h"
#include "os/kernel_file.h"
#include "os/os.h"
#include "os/task_file.h"
#include "proc/task_figures.h"
#include "symbols/debug_file.h"
#include "symbols/lines.h"

struct object *object_new(enum object_kind kind, const char *path, uint64_t inode)
{
    struct object *object = xcalloc(1, sizeof *object);

    object->kind = kind;
    object->path = xstrdup(path);
    object->inode = inode;
    object->fd = object->debug_fd = object->packed_fd = -1;
    return object;
}

static void close_file(int fd)
{
    if (fd >= 0)
        close(fd);
}

void object_free(struct object *object)
{
    if (!object)
        return;
    line_table_free(object->lines);
    (object->kind == OBJECT_JIT ? os_close : close_file)(object->fd);
    close_file(object->debug_fd);
    close_file(object->packed_fd);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        symbol_table_free(&object->tables[i]);
    array_free(&object->segments);
    map_free(&object->functions);
    arena_free(&object->arena);
    free(object->path);
    free(object);
}

const char *object_name(const struct object *object)
{
    const char *slash = strrchr(object->path, '/');

    return slash ? slash + 1 : object->path;
}

/* Opening */

/* Another file may have taken the path. Overlay file systems change an inode's high bits. */
static bool take_if_same(struct object *object, int fd)
{
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0 && (uint32_t)status.st_ino == (uint32_t)object->inode) {
        object->fd = fd;
        object->modified = status.st_mtim;
    } else {
        close_file(fd);
    }
    return object->fd >= 0;
}

bool object_is_overwritten(const struct object *object)
{
    struct stat status;

    return object->kind == OBJECT_FILE && object->fd >= 0 && fstat(object->fd, &status) == 0 &&
           (status.st_mtim.tv_sec != object->modified.tv_sec ||
            status.st_mtim.tv_nsec != object->modified.tv_nsec);
}

static bool open_file(struct object *object, uint64_t start, uint64_t end)
{
    return take_if_same(object, os_open_in_root(object->pid, object->path)) ||
           take_if_same(object, os_open_mapping(object->pid, start, end)) ||
           take_if_same(object, os_open_program(object->pid)) ||
           take_if_same(object, os_open_in_root(0, object->path));
}

/* Every 64-bit process has the same vDSO as this one. Its section headers come last. */
static bool open_vdso(struct object *object)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

    if (header)
        object->fd =
            file_in_memory(header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
    return object->fd >= 0;
}

static void read_functions_of(int fd, struct symbol_table *table)
{
    Elf *elf = elf_file_open(fd);

    if (elf)
        elf_file_functions(elf, fd, ".symtab", table);
    elf_file_close(elf);
}

static void read_elf(struct object *object, Elf *elf)
{
    struct symbol_table *tables = object->tables;
    GElf_Ehdr header;

    object->machine = libelf()->gelf_getehdr(elf, &header)->e_machine;
    elf_file_segments(elf, &object->segments);
    if (!elf_file_section(elf, ".debug_line", &(GElf_Shdr){0}))
        object->debug_fd = debug_file_open(elf, object->pid, object->path);
    elf_file_functions(elf, object->fd, ".symtab", &tables[TABLE_FULL]);
    if (!tables[TABLE_FULL].symbols.count)
        read_functions_of(object->debug_fd, &tables[TABLE_FULL]);
    if (tables[TABLE_FULL].symbols.count)
        return;
    elf_file_functions(elf, object->fd, ".dynsym", &tables[TABLE_DYNAMIC]);
    object->packed_fd = debug_file_unpack(elf);
    read_functions_of(object->packed_fd, &tables[TABLE_PACKED]);
}

/* libelf keeps all that it has read until the file is closed, so each large part is read alone. */
static void read_file(struct object *object)
{
    Elf *elf = elf_file_open(object->fd);

    if (elf)
        read_elf(object, elf);
    elf_file_close(elf);
    if ((elf = elf_file_open(object->fd)))
        elf_file_plt_stubs(elf, object->fd, &object->tables[TABLE_PLT]);
    elf_file_close(elf);
    for (size_t i = 0; i < TABLE_STARTS; i++)
        symbol_table_sort(&object->tables[i]);
    symbol_table_find_namesakes(&object->tables[TABLE_FULL]);
}

void object_open(struct object *object, pid_t pid, uint64_t start, uint64_t end)
{
    /* A file that was out of reach through one process may be found through another. */
    if (object->is_loaded && (object->kind != OBJECT_FILE || object->fd >= 0 || object->pid == pid))
        return;
    object->is_loaded = true;
    object->pid = pid;
    if (object->kind == OBJECT_KERNEL)
        object_refresh_kernel(object);
    else if (object->kind == OBJECT_JIT)
        object_refresh_jit(object);
    else if ((object->kind == OBJECT_FILE && open_file(object, start, end)) ||
             (object->kind == OBJECT_VDSO && open_vdso(object)))
        read_file(object);
}

/* The file is named after the PID that the process has inside its container: the last NSpid. */
static int open_jit_map(pid_t pid)
{
    char *status = kernel_read_all("/proc/%d/status", pid), path[48], *end;
    const char *ids = status ? kernel_field(status, "NSpid") : NULL;
    long own = pid;

    for (long id; ids && (id = strtol(ids, &end, 10)) > 0; ids = end)
        own = id;
    free(status);
    snprintf(path, sizeof path, "/tmp/perf-%ld.map", own);
    return own == pid ? open_for_task(pid, path) : os_open_in_root(pid, path);
}

/* Nothing deletes a map, so it may be that of an earlier process with the same PID. */
static bool is_older_than_process(int fd, pid_t pid)
{
    const double slack = 3; /* seconds, as some file systems round their times */
    struct task_stat process;
    struct timespec uptime;
    struct stat file;

    /* A process that is gone was sampled first, so its map is hardly older than this run. */
    if (fstat(fd, &file) != 0 || clock_gettime(CLOCK_BOOTTIME, &uptime) != 0 ||
        (task_stat_read(&process, pid, pid) != 0 &&
         task_stat_read(&process, getpid(), getpid()) != 0))
        return false;
    double age = (double)uptime.tv_sec - (double)process.birth / (double)sysconf(_SC_CLK_TCK);
    return difftime(time(NULL), file.st_mtime) > age + slack;
}

void object_refresh_jit(struct object *object)
{
    if (object->fd < 0 && (object->fd = open_jit_map(object->pid)) >= 0 &&
        is_older_than_process(object->fd, object->pid)) {
        os_close(object->fd);
        object->fd = -1;
    }
    if (object->fd >= 0)
        jit_map_read(&object->tables[TABLE_FULL], object->fd, &object->jit_position);
}

void object_refresh_kernel(struct object *object)
{
    symbol_table_free(&object->tables[TABLE_FULL]);
    kallsyms_read(&object->tables[TABLE_FULL]);
}

/* Searching */

uint64_t object_address(const struct object *object, uint64_t offset)
{
    array_each (segment, &object->segments)
        if (offset - segment->offset < segment->size)
            return offset - segment->offset + segment->address;
    return offset;
}

static struct function *new_function(struct object *object, const struct symbol_table *table,
                                     const struct symbol *symbol, uint64_t start)
{
    struct function *function = arena_alloc(&object->arena, 1, sizeof *function);
    char name[SYMBOL_NAME_SIZE] = "";

    if (symbol && !(table->names_fd == object->fd && object_is_overwritten(object)))
        symbol_table_name(table, symbol, name);
    if (object->kind != OBJECT_JIT)
        name[strcspn(name, "@")] = '\0'; /* a version follows */
    /* LLVM's suffix changes with each build, and a mangled name is unique without it. */
    char *suffix = *name == '_' ? strstr(name, ".llvm.") : NULL;
    if (suffix)
        *suffix = '\0';
    if (!*name && start)
        snprintf(name, sizeof name, "%s+0x%" PRIx64, object_name(object), start);
    if (table == &object->tables[TABLE_PLT])
        snprintf(name + strlen(name), sizeof name - strlen(name), "@plt");
    function->object = object;
    function->start = start;
    function->size = symbol ? symbol->size : 0;
    function->name = function->symbol =
        text_clean(arena_strdup(&object->arena, *name ? name : object_name(object)));
    return function;
}

/* Even a file with symbols may lack some, as after strip -x. */
static const struct symbol *find_start(struct object *object, uint64_t address)
{
    struct symbol_table *starts = &object->tables[TABLE_STARTS];

    if (!object->has_starts && object->segments.count && !object_is_overwritten(object)) {
        Elf *elf = elf_file_open(object->fd);

        if (elf)
            elf_file_function_starts(elf, starts);
        elf_file_close(elf);
        symbol_table_sort(starts);
        object->has_starts = true;
    }
    return symbol_table_find(starts, address);
}

struct function *object_function(struct object *object, uint64_t address)
{
    const struct symbol_table *table = object->tables;
    const struct symbol *symbol = NULL;

    while (table < object->tables + TABLE_STARTS && !(symbol = symbol_table_find(table, address)))
        table++;
    if (!symbol)
        symbol = find_start(object, address);
    /* Only in a file does a bare address mean something to the reader. */
    uint64_t start = symbol ? symbol->start : object->kind == OBJECT_FILE ? address : 0;
    /* Compiled code comes and goes at the same address, but each has its own line in the map. */
    uint64_t key = symbol && object->kind == OBJECT_JIT ? symbol->name + UINT64_C(1) : start;
    struct function *function = map_get(&object->functions, key);

    if (!function) {
        function = new_function(object, table, symbol, start);
        map_put(&object->functions, key, function);
    }
    return function;
}
