#include "proc/cgroup_names.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"

#define HEX_DIGITS "0123456789abcdef"
#define CONTAINER_ID_LENGTH 64
#define CONTAINER_ID_SHOWN 12
#define POD_ID_LENGTH 32 /* at least; most have four separators too */
#define POD_ID_SHOWN 8

/* The first mark that is somewhere in a container's path tells who runs it. */
static const struct {
    const char *mark, *runtime;
} runtimes[] = {
    {"libpod-conmon-", "conmon"}, {"crio-conmon-", "conmon"},
    {"libpod", "podman"},         {"crio-", "cri-o"},
    {"containerd", "containerd"}, {"nerdctl", "containerd"},
    {"docker", "docker"},         {"", "container"},
};

static const char *find_container_id(const char *path)
{
    const char *found = NULL;

    for (size_t length; *(path += strcspn(path, HEX_DIGITS)); path += length)
        if ((length = strspn(path, HEX_DIGITS)) == CONTAINER_ID_LENGTH)
            found = path;
    return found;
}

static const char *find_pod_id(const char *path)
{
    for (const char *at = strstr(path, "kubepods"); at && (at = strstr(at, "pod")); at++)
        if (strspn(at + strlen("pod"), HEX_DIGITS "-_") >= POD_ID_LENGTH)
            return at + strlen("pod");
    return NULL;
}

static const char *runtime_of(const char *path)
{
    size_t i = 0;

    while (!strstr(path, runtimes[i].mark))
        i++;
    return runtimes[i].runtime;
}

/* Drops a unit's type, and undoes systemd's escapes such as \x2d. */
static void shorten_unit(char *name)
{
    char *type = strrchr(name, '.'), *to = name;

    if (type && type != name && (strcmp(type, ".service") == 0 || strcmp(type, ".scope") == 0))
        *type = '\0';
    for (const char *from = name; *from; to++) {
        if (text_starts_with(from, "\\x") && isxdigit((unsigned char)from[2]) &&
            isxdigit((unsigned char)from[3])) {
            *to = (char)strtol((char[]){from[2], from[3], '\0'}, NULL, 16);
            from += strlen("\\x2d");
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
}

char *cgroup_short_name(char *name, size_t size, const char *id)
{
    const char *container = find_container_id(id), *pod = find_pod_id(id), *last = strrchr(id, '/');
    const char *inside = container && last > container ? last : ""; /* a cgroup in the container */

    if (pod && container)
        snprintf(name, size, "pod %.*s/%.*s%s", POD_ID_SHOWN, pod, CONTAINER_ID_SHOWN, container,
                 inside);
    else if (pod)
        snprintf(name, size, "pod %.*s", POD_ID_SHOWN, pod);
    else if (container)
        snprintf(name, size, "%s %.*s%s", runtime_of(id), CONTAINER_ID_SHOWN, container, inside);
    else
        snprintf(name, size, "%s", last && last[1] ? last + 1 : id);
    shorten_unit(name);
    return name;
}

struct row *frame_cgroup_row(struct frame *frame, const char *id)
{
    size_t rows = frame->rows[ROW_CGROUP].count;
    struct row *row = frame_row(frame, ROW_CGROUP, id, 0);
    char name[NAME_MAX + 1];

    if (frame->rows[ROW_CGROUP].count > rows)
        row->name = frame_text(frame, cgroup_short_name(name, sizeof name, id));
    return row;
}
