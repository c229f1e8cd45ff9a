#include "symbols/address_space.h"

#include <inttypes.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "hwtop/text.h"
#include "os/kernel_file.h"

#define DELETED " (deleted)"
#define ROUNDS_AFTER_EXIT 2  /* its other threads may outlive the first for a moment */
#define ROUNDS_PER_RELOAD 10 /* junk in call chains misses all the time */

struct region {
    uint64_t start, end, offset;
    struct object *object; /* NULL for anonymous memory */
};

struct process {
    pid_t pid;
    ARRAY(struct region) regions; /* where they overlap, the later one holds */
    struct object *jit;
    uint64_t next_reload, next_jit_refresh, forget_after; /* rounds */
};

bool mapping_parse(const char *line, struct mapping *mapping)
{
    char rights[5];
    unsigned major, minor;
    int path = 0;

    /* NOLINTNEXTLINE(cert-err34-c): a number out of range only makes a mapping that is never hit */
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
               &mapping->start, &mapping->end, rights, &mapping->offset, &major, &minor,
               &mapping->inode, &path) != 7 ||
        !path)
        return false;
    mapping->device = makedev(major, minor);
    mapping->path = line + path;
    return strchr(rights, 'x') && mapping->start < mapping->end;
}

/*
 * Processes share the objects that have the same path, device and number: an inode, or a JIT's own.
 * A file that was overwritten keeps all three, so its new content goes under the next key.
 */
static struct object *object_on(struct address_spaces *spaces, enum object_kind kind,
                                const char *path, uint64_t device, uint64_t number)
{
    uint64_t key = hash_text(path) + number * UINT64_C(0x9e3779b97f4a7c15) + (device << 24);
    struct object *object;

    while ((object = map_get(&spaces->objects, key)) && object_is_overwritten(object))
        key++;
    if (!object) {
        object = object_new(kind, path, number);
        map_put(&spaces->objects, key, object);
    }
    return object;
}

static struct object *object_for(struct address_spaces *spaces, enum object_kind kind,
                                 const char *path, uint64_t number)
{
    return object_on(spaces, kind, path, 0, number);
}

static struct object *object_behind(struct address_spaces *spaces, const struct mapping *mapping)
{
    const char *path = mapping->path;
    size_t length = strlen(path), suffix = strlen(DELETED);

    /* A 32-bit process has another vDSO than hwtop's. */
    if (strcmp(path, "[vdso]") == 0)
        return mapping->start > UINT32_MAX ? object_for(spaces, OBJECT_VDSO, path, 0)
                                           : object_for(spaces, OBJECT_UNKNOWN, "[vdso32]", 0);
    if (*path != '/' || !mapping->inode || text_starts_with(path, "/memfd:") ||
        text_starts_with(path, "/dev/zero") || text_starts_with(path, "/anon_hugepage"))
        return NULL;
    if (length > suffix && strcmp(path + length - suffix, DELETED) == 0)
        length -= suffix;
    char *plain = xasprintf("%.*s", (int)length, path);
    struct object *object = object_on(spaces, OBJECT_FILE, plain, mapping->device, mapping->inode);
    free(plain);
    return object;
}

/* Nothing reports an unmapping, so a region goes only when another covers it. */
static void add_region(struct address_spaces *spaces, struct process *process,
                       const struct mapping *mapping)
{
    size_t kept = 0;

    array_each (region, &process->regions)
        if (region->start < mapping->start || region->end > mapping->end)
            process->regions.at[kept++] = *region;
    process->regions.count = kept;
    *array_push(&process->regions) = (struct region){mapping->start, mapping->end, mapping->offset,
                                                     object_behind(spaces, mapping)};
}

/* A main thread that has exited shows no memory, though the others may run on. */
static char *read_maps_text(pid_t pid)
{
    char *text = kernel_read_all("/proc/%d/maps", pid);
    intset threads = {0};

    if (!text || !*text)
        kernel_list_numbers(&threads, "/proc/%d/task", pid);
    if (threads.count > 1) {
        free(text);
        text = kernel_read_all("/proc/%d/task/%d/maps", pid, threads.at[*threads.at == pid]);
    }
    array_free(&threads);
    return text;
}

static void read_maps(struct address_spaces *spaces, struct process *process)
{
    char *text = read_maps_text(process->pid);
    struct mapping mapping;

    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (mapping_parse(line, &mapping))
            add_region(spaces, process, &mapping);
    free(text);
    process->next_reload = spaces->round + ROUNDS_PER_RELOAD;
}

static struct process *empty_process(struct address_spaces *spaces, pid_t pid)
{
    struct process *process = map_get(&spaces->processes, (uint64_t)pid);

    if (process)
        array_free(&process->regions);
    else
        map_put(&spaces->processes, (uint64_t)pid, process = xcalloc(1, sizeof *process));
    *process = (struct process){.pid = pid, .next_reload = spaces->round + 1};
    return process;
}

static struct process *process_of(struct address_spaces *spaces, pid_t pid)
{
    struct process *process = map_get(&spaces->processes, (uint64_t)pid);

    if (!process)
        read_maps(spaces, process = empty_process(spaces, pid));
    return process;
}

void address_spaces_load(struct address_spaces *spaces, pid_t pid)
{
    process_of(spaces, pid);
}

void address_spaces_map(struct address_spaces *spaces, pid_t pid, const struct mapping *mapping)
{
    add_region(spaces, process_of(spaces, pid), mapping);
}

void address_spaces_fork(struct address_spaces *spaces, pid_t parent, pid_t child)
{
    const struct process *original = process_of(spaces, parent);
    struct process *copy = empty_process(spaces, child);

    array_each (region, &original->regions)
        *array_push(&copy->regions) = *region;
}

void address_spaces_exec(struct address_spaces *spaces, pid_t pid)
{
    empty_process(spaces, pid);
}

void address_spaces_exit(struct address_spaces *spaces, pid_t pid)
{
    struct process *process = map_get(&spaces->processes, (uint64_t)pid);

    if (process)
        process->forget_after = spaces->round + ROUNDS_AFTER_EXIT;
}

static void process_free(struct process *process)
{
    array_free(&process->regions);
    free(process);
}

void address_spaces_next_round(struct address_spaces *spaces)
{
    intset gone = {0};
    size_t cursor = 0;

    spaces->round++;
    for (const struct process *process; (process = map_next(&spaces->processes, &cursor));)
        if (process->forget_after && process->forget_after < spaces->round)
            intset_add(&gone, process->pid);
    array_each (pid, &gone) {
        process_free(map_get(&spaces->processes, (uint64_t)*pid));
        map_remove(&spaces->processes, (uint64_t)*pid);
    }
    array_free(&gone);
}

static const struct region *region_at(const struct process *process, uint64_t address)
{
    for (size_t i = process->regions.count; i-- > 0;)
        if (address >= process->regions.at[i].start && address < process->regions.at[i].end)
            return &process->regions.at[i];
    return NULL;
}

static struct object *jit_of(struct address_spaces *spaces, struct process *process)
{
    if (!process->jit) {
        process->jit = object_for(spaces, OBJECT_JIT, "[jit]", spaces->objects.count);
        object_open(process->jit, process->pid, 0, 0);
    } else if (spaces->round >= process->next_jit_refresh) {
        object_refresh_jit(process->jit);
    }
    process->next_jit_refresh = spaces->round + 1;
    return process->jit;
}

bool address_spaces_find(struct address_spaces *spaces, pid_t pid, uint64_t address,
                         struct location *location)
{
    struct process *process = process_of(spaces, pid);
    const struct region *region = region_at(process, address);
    struct object *object;

    /* The record of a mapping may have been lost, or gone to a thread that is not sampled. */
    if (!region && spaces->round >= process->next_reload) {
        read_maps(spaces, process);
        region = region_at(process, address);
    }
    if (!region) {
        object = object_for(spaces, OBJECT_UNKNOWN, "[unknown]", 0);
    } else if (!region->object) {
        object = jit_of(spaces, process);
    } else {
        object = region->object;
        object_open(object, pid, region->start, region->end);
        address = object_address(object, address - region->start + region->offset);
    }
    *location = (struct location){object_function(object, address), address};
    return region != NULL;
}

static struct object *kernel_of(struct address_spaces *spaces)
{
    return object_for(spaces, OBJECT_KERNEL, "[kernel]", 0);
}

struct location address_spaces_nowhere(struct address_spaces *spaces, const char *name)
{
    return (struct location){object_function(object_for(spaces, OBJECT_UNKNOWN, name, 0), 0), 0};
}

void address_spaces_load_kernel(struct address_spaces *spaces)
{
    object_open(kernel_of(spaces), 0, 0, 0);
    spaces->next_kernel_reload = spaces->round + ROUNDS_PER_RELOAD;
}

struct location address_spaces_find_in_kernel(struct address_spaces *spaces, uint64_t address)
{
    struct object *kernel = kernel_of(spaces);
    struct function *function = object_function(kernel, address);

    /* Some code never gets a symbol, so each reading doubles the wait for the next. */
    if (!function->size && kernel->tables[TABLE_FULL].symbols.count &&
        spaces->round >= spaces->next_kernel_reload) {
        object_refresh_kernel(kernel);
        spaces->kernel_wait = 2 * spaces->kernel_wait + ROUNDS_PER_RELOAD;
        spaces->next_kernel_reload = spaces->round + spaces->kernel_wait;
        function = object_function(kernel, address);
    }
    return (struct location){function, address};
}

void address_spaces_forget_processes(struct address_spaces *spaces)
{
    size_t cursor = 0;

    for (struct process *process; (process = map_next(&spaces->processes, &cursor));)
        process_free(process);
    map_free(&spaces->processes);
}

void address_spaces_free(struct address_spaces *spaces)
{
    size_t cursor = 0;

    address_spaces_forget_processes(spaces);
    for (struct object *object; (object = map_next(&spaces->objects, &cursor));)
        object_free(object);
    map_free(&spaces->objects);
}
