#include "proc/cgroup_files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"
#include "os/kernel_file.h"
#include "os/os.h"
#include "proc/cpu_figures.h"

static const char *const controllers[HIERARCHY_COUNT] = {"", "perf_event", "cpuacct", "cpu"};

/* Whether a hierarchy is in a list of controllers between commas. That of v2 is empty. */
static bool is_listed(enum hierarchy hierarchy, const char *list, size_t length)
{
    for (const char *at = list, *end = list + length; at <= end; at += strcspn(at, ",:") + 1)
        if (strcspn(at, ",:") == strlen(controllers[hierarchy]) &&
            text_starts_with(at, controllers[hierarchy]))
            return true;
    return false;
}

/* What follows a folder in a path that is in it or equal to it; else NULL. */
static const char *below(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

    if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length;
}

/* Mounts */

/* "ID PARENT DEVICE ROOT POINT OPTIONS [TAG]... - TYPE SOURCE CONTROLLERS" */
static void parse_mount(struct cgroup_mounts *mounts, char *line)
{
    char *tail = strstr(line, " - cgroup"), *words[5];

    if (!tail)
        return;
    bool is_v2 = text_starts_with(tail, " - cgroup2 ");
    const char *list = is_v2 ? "" : strrchr(tail, ' ') + 1;
    *tail = '\0';
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = strsep(&line, " ");
    for (enum hierarchy each = 0; words[4] && each < HIERARCHY_COUNT; each++) {
        if (!mounts->point[each] && is_listed(each, list, strlen(list))) {
            mounts->root[each] = words[3];
            mounts->point[each] = words[4];
        }
    }
}

void cgroup_mounts_parse(struct cgroup_mounts *mounts, char *mountinfo)
{
    *mounts = (struct cgroup_mounts){.text = mountinfo};
    while (mountinfo)
        parse_mount(mounts, strsep(&mountinfo, "\n"));
}

void cgroup_mounts_find(struct cgroup_mounts *mounts)
{
    cgroup_mounts_parse(mounts, kernel_read_all("/proc/self/mountinfo"));
}

void cgroup_mounts_free(struct cgroup_mounts *mounts)
{
    free(mounts->text);
    *mounts = (struct cgroup_mounts){0};
}

/* Ids */

/* One slash before each part, and no "." or "..". */
static char *normal_path(const char *path)
{
    char *normal = xcalloc(strlen(path) + sizeof "/", 1), *end = normal;

    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && text_starts_with(path, "..")) {
            while (end > normal && *--end != '/')
                continue;
        } else if (length > 1 || *path != '.') {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    if (end == normal)
        *end++ = '/';
    *end = '\0';
    return normal;
}

char *cgroup_id_from_path(const struct cgroup_mounts *mounts, const char *path)
{
    char *normal = normal_path(path);
    const char *shortest = normal;

    for (enum hierarchy each = 0; each < HIERARCHY_COUNT; each++) {
        const char *rest = mounts->point[each] ? below(mounts->point[each], normal) : NULL;

        shortest = rest && rest > shortest ? rest : shortest;
    }
    char *id = normal_path(shortest);
    free(normal);
    return id;
}

/* Where v1 and v2 are mixed, a task sits at the root of the hierarchies that nobody manages. */
char *cgroup_id_from_lines(const struct cgroup_mounts *mounts, const char *lines)
{
    char *copy = xstrdup(lines), *rest = copy;
    const char *longest = NULL;

    for (char *path; (path = strsep(&rest, "\n"));) {
        strsep(&path, ":");
        const char *list = strsep(&path, ":");

        for (enum hierarchy each = 0; path && each < HIERARCHY_COUNT; each++) {
            if (!mounts->point[each] || !is_listed(each, list, strlen(list)))
                continue;
            const char *id = below(mounts->root[each], path);
            id = id ? id : path;
            longest = !longest || strlen(id) > strlen(longest) ? id : longest;
        }
    }
    char *id = longest ? xstrdup(*longest ? longest : "/") : NULL;
    free(copy);
    return id;
}

char *cgroup_of_task(const struct cgroup_mounts *mounts, pid_t pid, pid_t tid)
{
    char text[8192];

    if (kernel_read(text, sizeof text, "/proc/%d/task/%d/cgroup", pid, tid) <= 0)
        return NULL;
    return cgroup_id_from_lines(mounts, text);
}

/* Files */

static bool path_of(char path[PATH_MAX], const struct cgroup_mounts *mounts,
                    enum hierarchy hierarchy, const char *id, const char *file)
{
    return mounts->point[hierarchy] &&
           snprintf(path, PATH_MAX, "%s%s%s%s", mounts->point[hierarchy], id[1] ? id : "",
                    *file ? "/" : "", file) < PATH_MAX;
}

enum hierarchy cgroup_perf_hierarchy(const struct cgroup_mounts *mounts)
{
    return mounts->point[HIERARCHY_PERF_EVENT] ? HIERARCHY_PERF_EVENT : HIERARCHY_V2;
}

uint64_t cgroup_inode(const struct cgroup_mounts *mounts, const char *id)
{
    char path[PATH_MAX];
    uint64_t inode;

    if (!path_of(path, mounts, cgroup_perf_hierarchy(mounts), id, "") || os_inode(path, &inode) < 0)
        return 0;
    return inode;
}

int cgroup_open(const struct cgroup_mounts *mounts, enum hierarchy hierarchy, const char *id,
                const char *file)
{
    char path[PATH_MAX];

    return path_of(path, mounts, hierarchy, id, file) ? os_open(path) : -ENOENT;
}

struct listing {
    const char *id;
    struct map children; /* ids, by the hash of their last part */
};

static void list_entry(void *context, const char *name, bool is_folder)
{
    struct listing *listing = context;

    if (is_folder && !map_get(&listing->children, hash_text(name)))
        map_put(&listing->children, hash_text(name),
                xasprintf("%s/%s", listing->id[1] ? listing->id : "", name));
}

void cgroup_list(const struct cgroup_mounts *mounts, const char *id,
                 void (*visit)(void *context, const char *child), void *context)
{
    struct listing listing = {.id = id};
    char path[PATH_MAX], *child;

    for (enum hierarchy each = 0; each < HIERARCHY_COUNT; each++)
        if (path_of(path, mounts, each, id, ""))
            os_list(path, list_entry, &listing);
    for (size_t cursor = 0; (child = map_next(&listing.children, &cursor));) {
        visit(context, child);
        free(child);
    }
    map_free(&listing.children);
}

/* Where each figure may be found, best first. With no key, the file is the number. */
static const struct {
    enum figure figure;
    enum hierarchy hierarchy;
    const char *file, *key;
    uint64_t unit;
} sources[] = {
    {FIGURE_BUSY_TIME, HIERARCHY_CPUACCT, "cpuacct.usage", NULL, 1},
    {FIGURE_SYSTEM_TIME, HIERARCHY_CPUACCT, "cpuacct.usage_sys", NULL, 1},
    {FIGURE_THROTTLED_TIME, HIERARCHY_CPU, "cpu.stat", "throttled_time", 1},
    {FIGURE_BUSY_TIME, HIERARCHY_V2, "cpu.stat", "usage_usec", NS_PER_US},
    {FIGURE_SYSTEM_TIME, HIERARCHY_V2, "cpu.stat", "system_usec", NS_PER_US},
    {FIGURE_THROTTLED_TIME, HIERARCHY_V2, "cpu.stat", "throttled_usec", NS_PER_US},
};

struct figures cgroup_figures_read(const struct cgroup_mounts *mounts, const char *id,
                                   unsigned wanted)
{
    char path[PATH_MAX], text[1024] = "", last_read[PATH_MAX] = "";
    struct figures figures = {0};

    for (size_t i = 0; i < LENGTH(sources); i++) {
        uint64_t number;

        if (!((wanted | 1U << FIGURE_BUSY_TIME) & ~figures.known & 1U << sources[i].figure) ||
            !path_of(path, mounts, sources[i].hierarchy, id, sources[i].file))
            continue;
        if (strcmp(path, last_read) != 0)
            kernel_read(text, sizeof text, "%s", path);
        memcpy(last_read, path, strlen(path) + 1);
        if (sources[i].key && kernel_field_number(text, sources[i].key, &number))
            figures_set(&figures, sources[i].figure, number * sources[i].unit);
        else if (!sources[i].key && *text)
            figures_set(&figures, sources[i].figure, strtoull(text, NULL, 10));
    }
    if (path_of(path, mounts, HIERARCHY_V2, id, ""))
        pressures_read(&figures, wanted, path, ".pressure");
    return figures;
}
