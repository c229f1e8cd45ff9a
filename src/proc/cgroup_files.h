/*
 * Cgroups as files show them, in v2, v1 or both at once. A cgroup's id is its path below the mount
 * point, such as "/system.slice", and stands for that folder in each hierarchy that has one.
 */
#pragma once

#include "proc/figure_set.h"

/* The hierarchies that matter here: v2, and three of v1. */
enum hierarchy {
    HIERARCHY_V2,
    HIERARCHY_PERF_EVENT,
    HIERARCHY_CPUACCT,
    HIERARCHY_CPU,
    HIERARCHY_COUNT
};

struct cgroup_mounts {
    const char *point[HIERARCHY_COUNT]; /* NULL if it is not mounted */
    const char *root[HIERARCHY_COUNT];  /* the cgroup that is mounted there */
    char *text;
};

void cgroup_mounts_find(struct cgroup_mounts *mounts);
void cgroup_mounts_parse(struct cgroup_mounts *mounts, char *mountinfo); /* which it then owns */
void cgroup_mounts_free(struct cgroup_mounts *mounts);

/* The id for a path as typed, with or without a mount point or slashes. The caller frees it. */
char *cgroup_id_from_path(const struct cgroup_mounts *mounts, const char *path);

/* Of the lines of a /proc/PID/cgroup, the id that says most; or NULL. The caller frees it. */
char *cgroup_id_from_lines(const struct cgroup_mounts *mounts, const char *lines);
char *cgroup_of_task(const struct cgroup_mounts *mounts, pid_t pid, pid_t tid);

/* perf knows cgroups by one hierarchy: perf_event's own in v1, if that is mounted, or else v2. */
enum hierarchy cgroup_perf_hierarchy(const struct cgroup_mounts *mounts);

/* The number by which perf's samples name a cgroup; 0 if it is not in that hierarchy. */
uint64_t cgroup_inode(const struct cgroup_mounts *mounts, const char *id);

/* Opens a file of a cgroup, or with "" its folder. */
int cgroup_open(const struct cgroup_mounts *mounts, enum hierarchy hierarchy, const char *id,
                const char *file);

/* Calls visit with the id of each child, in whichever hierarchy. */
void cgroup_list(const struct cgroup_mounts *mounts, const char *id,
                 void (*visit)(void *context, const char *child), void *context);

/* Busy time and the wanted figures, since the cgroup was made and with its descendants. */
struct figures cgroup_figures_read(const struct cgroup_mounts *mounts, const char *id,
                                   unsigned wanted);
