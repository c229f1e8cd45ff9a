/* The collector for the whole machine: the rows of its CPUs, and of its tasks and cgroups. */
#include <sys/param.h>

#include "collect/cpus/cgroup_rows.h"
#include "collect/cpus/switch_counts.h"
#include "proc/cpu_figures.h"

struct cpus_collector {
    struct cpu_groups groups;
    struct cpu_figures figures;
    struct switch_counts switch_counts;
    struct cgroup_tree *cgroups; /* while their rows are wanted */
};

static int start(struct collector *collector, UNUSED struct error *error)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;
    struct monitor *monitor = collector->monitor;

    cpu_groups_start(&cpus->groups);
    switch_counts_start(&cpus->switch_counts, monitor, &cpus->groups.isolated);
    return 0;
}

/* The first walk over all cgroups is slow, so it comes just before the counters start. */
static void enable(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;
    const struct monitor *monitor = collector->monitor;

    if (monitor_wants(monitor, ROW_CGROUP))
        cpus->cgroups = cgroup_tree_new(&cpus->groups.mounts, figures_wanted(monitor->plan));
    cpu_groups_enable(collector);
}

static void first_read(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;
    const struct monitor *monitor = collector->monitor;

    cpu_groups_first_read(collector);
    switch_counts_begin(&cpus->switch_counts);
    cpu_figures_start(&cpus->figures, figures_wanted(monitor->plan),
                      !monitor->machine->access.cpus && monitor->target->cpus.count == 0);
}

static void stop(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    switch_counts_stop(&cpus->switch_counts);
    cpu_groups_stop(collector);
    cgroup_tree_free(cpus->cgroups);
    cpus->cgroups = NULL;
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    cpu_groups_collect(&cpus->groups, frame);
    switch_counts_collect(&cpus->switch_counts, frame);
    cpu_figures_collect(&cpus->figures, frame);
    if (cpus->cgroups)
        cgroup_rows_collect(cpus->cgroups, &cpus->groups, frame);
}

static uint64_t watch(struct collector *collector, poll_list *fds)
{
    uint64_t groups = cpu_groups_watch(collector, fds);
    uint64_t counts = switch_counts_deadline(&((struct cpus_collector *)collector)->switch_counts);

    return MIN(groups, counts);
}

static void serve(struct collector *collector, const struct pollfd *fds, size_t count)
{
    cpu_groups_serve(collector, fds, count);
    switch_counts_check(&((struct cpus_collector *)collector)->switch_counts);
}

static void destroy(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    stop(collector);
    cpu_groups_free(&cpus->groups);
    cpu_figures_free(&cpus->figures);
    free(cpus);
}

struct collector *cpus_collector_new(struct monitor *monitor)
{
    static const struct collector_ops ops = {.start = start,
                                             .enable = enable,
                                             .first_read = first_read,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = watch,
                                             .serve = serve};
    struct cpus_collector *cpus = xcalloc(1, sizeof *cpus);

    cpus->groups.collector = (struct collector){.ops = &ops, .monitor = monitor};
    cpus->groups.cgroup_fd = -1;
    cpus->groups.refusal = monitor->machine->access.cpus ? MISSING_NONE : MISSING_FORBIDDEN;
    cgroup_mounts_find(&cpus->groups.mounts);
    return &cpus->groups.collector;
}
