/* One tree for sysfs, procfs and cgroupfs, and the calls that read it. */
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "sim/kernel/kernel.h"

struct node {
    const char *path, *name;
    printer *print; /* NULL for a folder */
    const void *subject;
    bool link, unlisted;
    struct node *children, *next;
};

static struct {
    struct map nodes; /* by the hash of their paths */
    struct node *folder;
    struct arena arena;
} tree;

void sim_forget_files(void)
{
    map_free(&tree.nodes);
    arena_free(&tree.arena);
}

/* Finds or adds a node, and the folders above it. */
static struct node *add_node(const char *path)
{
    struct node *node = map_get(&tree.nodes, hash_text(path));

    if (node)
        return node;
    node = arena_alloc(&tree.arena, 1, sizeof *node);
    node->path = arena_strdup(&tree.arena, path);
    map_put(&tree.nodes, hash_text(path), node);

    const char *slash = strrchr(node->path, '/');
    if (slash) {
        char above[PATH_MAX];

        snprintf(above, sizeof above, "%.*s", (int)(slash - node->path), path);
        struct node *parent = add_node(above);
        node->name = slash + 1;
        node->next = parent->children;
        parent->children = node;
    }
    return node;
}

void sim_folder(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    tree.folder = add_node(path);
}

void sim_mark_link(void)
{
    tree.folder->link = true;
}

void sim_mark_unlisted(void)
{
    tree.folder->unlisted = true;
}

void sim_live_file(const char *name, printer *print, const void *subject)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", tree.folder->path, name);
    struct node *node = add_node(path);
    node->print = print;
    node->subject = subject;
}

static void print_line(FILE *out, const void *line)
{
    fprintf(out, "%s\n", (const char *)line);
}

void sim_file(const char *name, const char *format, ...)
{
    char line[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    sim_live_file(name, print_line, arena_strdup(&tree.arena, line));
}

static const struct node *find(const char *path)
{
    char plain[PATH_MAX];
    size_t length = 0;

    if (tree.nodes.count == 0) {
        sim_add_sysfs();
        sim_add_procfs();
        sim_add_task_files();
        sim_add_cgroupfs();
    }
    for (; *path && length + 1 < sizeof plain; path++)
        if (*path != '/' || (path[1] != '/' && path[1] != '\0'))
            plain[length++] = *path;
    plain[length] = '\0';
    return map_get(&tree.nodes, hash_text(plain));
}

/* The task whose folder holds this path, or 0. */
static pid_t task_of(const char *path)
{
    const char *thread = strstr(path, "/task/");

    if (strncmp(path, "/proc/", 6) != 0)
        return 0;
    return (pid_t)strtol(thread ? thread + 6 : path + 6, NULL, 10);
}

int os_open(const char *path)
{
    int status = sim_enter_about(CALL_OPEN, task_of(path));

    if (status < 0 || sim_out_of_descriptors())
        return status < 0 ? status : -EMFILE;
    const struct node *node = find(path);
    return node ? sim_install((struct descriptor){.path = xstrdup(node->path)}) : -ENOENT;
}

int os_inode(const char *path, uint64_t *inode)
{
    const struct node *node = find(path);

    *inode = node ? hash_text(node->path) : 0;
    return node ? 0 : -ENOENT;
}

/* Like the kernel's, a file is printed afresh at each read from its start. */
static int print_afresh(struct descriptor *file)
{
    const struct node *node = find(file->path);

    if (!node)
        return strncmp(file->path, "/proc/", 6) == 0 ? -ESRCH : -ENODEV;
    if (!node->print)
        return -EISDIR;
    free(file->text);
    FILE *out = open_memstream(&file->text, &file->length);
    node->print(out, node->subject);
    fclose(out);
    return 0;
}

ssize_t os_read_at(int fd, void *buffer, size_t size, off_t offset)
{
    struct descriptor *file = sim_descriptor(fd);
    int status = sim_enter_about(CALL_READ, file && file->path ? task_of(file->path) : 0);

    if (status < 0 || !file || !file->path)
        return status < 0 ? status : -EBADF;
    if (offset == 0 || !file->text)
        status = print_afresh(file);
    if (status < 0 || (size_t)offset >= file->length)
        return status;
    if (size > file->length - (size_t)offset)
        size = file->length - (size_t)offset;
    memcpy(buffer, file->text + offset, size);
    return (ssize_t)size;
}

int os_list(const char *path, void (*visit)(void *context, const char *name, bool is_folder),
            void *context)
{
    int status = sim_enter_about(CALL_LIST, task_of(path));

    if (status < 0 || sim_out_of_descriptors())
        return status < 0 ? status : -EMFILE;
    const struct node *folder = find(path);
    if (!folder || folder->print)
        return folder ? -ENOTDIR : -ENOENT;
    for (const struct node *node = folder->children; node; node = node->next)
        if (!node->unlisted)
            visit(context, node->name, !node->print && !node->link);
    return 0;
}
