/* The collector for one cgroup and its descendants. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "collect/cpus/cpu_groups.h"
#include "hwtop/text.h"
#include "os/os.h"
#include "proc/cgroup_names.h"

struct cgroup_collector {
    struct cpu_groups groups;
    char *id;
    int procs_fd; /* one of its files, which stops being readable when it is removed */
    struct figures last;
};

static struct figures read_figures(const struct cgroup_collector *cgroup)
{
    const struct monitor *monitor = cgroup->groups.collector.monitor;

    if (monitor->target->cpus.count > 0)
        return (struct figures){0}; /* its files speak of all CPUs */
    return cgroup_figures_read(&cgroup->groups.mounts, cgroup->id, figures_wanted(monitor->plan));
}

static bool is_removed(const struct cgroup_collector *cgroup)
{
    char byte;
    ssize_t status = os_read_at(cgroup->procs_fd, &byte, 1, 0);

    return status == -ENODEV || status == -ENOENT;
}

static int start(struct collector *collector, UNUSED struct error *error)
{
    struct cgroup_collector *cgroup = (struct cgroup_collector *)collector;

    cpu_groups_start(&cgroup->groups);
    return 0;
}

static void first_read(struct collector *collector)
{
    struct cgroup_collector *cgroup = (struct cgroup_collector *)collector;

    cpu_groups_first_read(collector);
    cgroup->last = read_figures(cgroup);
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct cgroup_collector *cgroup = (struct cgroup_collector *)collector;
    struct row *row = frame_cgroup_row(frame, cgroup->id);

    frame->target = arena_printf(&frame->arena, "cgroup %s", row->name);
    cpu_groups_collect(&cgroup->groups, frame);
    array_each (cpu, &frame->rows[ROW_CPU])
        row_add(row, *cpu, frame->plan);
    if (cgroup->groups.refusal == MISSING_UNSUPPORTED)
        frame_note(frame, "cgroup %s is not in the perf_event hierarchy, so it has no counters%s",
                   row->id,
                   cgroup->groups.cgroup_fd < 0
                       ? ""
                       : "; enable any controller in the top cgroup.subtree_control");

    struct figures now = read_figures(cgroup), delta = figures_since(&now, &cgroup->last);
    cgroup->last = now;
    /* Checked last: the figures may be those of another cgroup that has taken its name. */
    row->exited = collector->ended = is_removed(cgroup);
    if (collector->ended)
        frame_note(frame, "cgroup %s was removed", row->id);
    else
        row_fill_figures(row, frame, &delta);
}

static void destroy(struct collector *collector)
{
    struct cgroup_collector *cgroup = (struct cgroup_collector *)collector;

    cpu_groups_free(&cgroup->groups);
    os_close(cgroup->procs_fd);
    free(cgroup->id);
    free(cgroup);
}

/* Finding it */

struct search {
    const struct cgroup_mounts *mounts;
    struct nearest nearest;
    char *namesake; /* a cgroup elsewhere with the name that was typed */
};

static void search_below(void *context, const char *id)
{
    struct search *search = context;
    const char *typed = strrchr(search->nearest.typed, '/') + 1;
    char name[NAME_MAX + 1];

    nearest_offer(&search->nearest, id);
    if (!search->namesake && (strcmp(strrchr(id, '/') + 1, typed) == 0 ||
                              strcmp(cgroup_short_name(name, sizeof name, id), typed) == 0))
        search->namesake = xstrdup(id);
    cgroup_list(search->mounts, id, search_below, search);
}

static int refuse(const struct cgroup_collector *cgroup, struct error *error)
{
    const char *typed = cgroup->groups.collector.monitor->target->cgroup;
    struct search search = {.mounts = &cgroup->groups.mounts, .nearest.typed = cgroup->id};

    if (cgroup->procs_fd != -ENOENT && cgroup->procs_fd != -ENOTDIR)
        return failure(error, -cgroup->procs_fd, "cannot open cgroup '%s': %s", typed,
                       strerror(-cgroup->procs_fd));
    cgroup_list(search.mounts, "/", search_below, &search);
    if (search.namesake)
        error_set(error, "there is no cgroup '%s'; did you mean '%s'?", typed, search.namesake);
    else
        error_set(error, "there is no cgroup '%s'%s", typed, search.nearest.hint);
    free(search.namesake);
    return -EINVAL;
}

/* On version 2, the kernel extends perf_event to cgroups only once some controller is enabled. */
static bool has_controller(const struct cpu_groups *groups)
{
    struct perf_event_attr attr = {
        .size = sizeof attr, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
    int cpu = groups->collector.monitor->machine->cpus.at[0].id;
    int fd = os_perf_open(&attr, groups->cgroup_fd, cpu, -1, PERF_FLAG_PID_CGROUP);

    os_close(fd);
    return fd != -ENOENT;
}

static void open_cgroup(struct cgroup_collector *cgroup)
{
    struct cpu_groups *groups = &cgroup->groups;
    enum hierarchy counted = cgroup_perf_hierarchy(&groups->mounts);
    int folder = cgroup_open(&groups->mounts, counted, cgroup->id, "");

    cgroup->procs_fd = cgroup_open(&groups->mounts, counted, cgroup->id, "cgroup.procs");
    for (enum hierarchy each = 0; cgroup->procs_fd == -ENOENT && each < HIERARCHY_COUNT; each++)
        cgroup->procs_fd = cgroup_open(&groups->mounts, each, cgroup->id, "cgroup.procs");
    groups->cgroup_fd = folder < 0 ? -1 : folder;
    if (folder < 0 && folder != -ENOENT) {
        os_close(cgroup->procs_fd);
        cgroup->procs_fd = folder;
    }
    if (!groups->collector.monitor->machine->access.cpus)
        groups->refusal = MISSING_FORBIDDEN;
    else if (folder < 0 || !has_controller(groups))
        groups->refusal = MISSING_UNSUPPORTED;
}

int cgroup_collector_new(struct monitor *monitor, struct collector **collector, struct error *error)
{
    static const struct collector_ops ops = {.start = start,
                                             .enable = cpu_groups_enable,
                                             .first_read = first_read,
                                             .stop = cpu_groups_stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = cpu_groups_watch,
                                             .serve = cpu_groups_serve};
    struct cgroup_collector *cgroup = xcalloc(1, sizeof *cgroup);

    cgroup->groups.collector = (struct collector){.ops = &ops, .monitor = monitor};
    cgroup_mounts_find(&cgroup->groups.mounts);
    cgroup->id = cgroup_id_from_path(&cgroup->groups.mounts, monitor->target->cgroup);
    open_cgroup(cgroup);
    if (cgroup->procs_fd < 0) {
        int status = refuse(cgroup, error);

        destroy(&cgroup->groups.collector);
        return status;
    }
    *collector = &cgroup->groups.collector;
    return 0;
}
