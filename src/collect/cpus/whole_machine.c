/* The collector for the whole machine. */
#include "collect/cpus/cpu_groups.h"
#include "proc/cgroup_tree.h"
#include "proc/cpu_figures.h"

struct cpus_collector {
    struct cpu_groups groups;
    struct cpu_figures figures;
    struct cgroup_tree *cgroups; /* while their rows are wanted */
};

static int start(struct collector *collector, struct error *error)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;
    const struct run *run = collector->run;

    (void)error;
    if (run_wants(run, ROW_CGROUP))
        cpus->cgroups = cgroup_tree_new(&cpus->groups.mounts, figures_wanted(run->plan));
    cpu_groups_start(&cpus->groups);
    return 0;
}

static void first_read(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;
    const struct run *run = collector->run;

    cpu_groups_first_read(collector);
    cpu_figures_start(&cpus->figures, figures_wanted(run->plan),
                      !run->machine->access.cpus && run->target->cpus.count == 0);
}

static void stop(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    cpu_groups_stop(collector);
    cgroup_tree_free(cpus->cgroups);
    cpus->cgroups = NULL;
}

static void collect_cgroups(struct cpus_collector *cpus, struct frame *frame)
{
    const struct run *run = cpus->groups.collector.run;

    cgroup_tree_update(cpus->cgroups);
    if (!cpus->groups.sampling && run->target->cpus.count > 0)
        frame_note(frame, "cgroups cannot be narrowed to some CPUs without counting on them");
    else if (!cpus->groups.sampling)
        cgroup_tree_add_rows(cpus->cgroups, frame, cpus->groups.refusal);
    if (run->target->cpus.count == 0)
        array_each (row, &frame->rows[ROW_CGROUP])
            cgroup_tree_fill_row(cpus->cgroups, *row, frame);
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    cpu_groups_collect(&cpus->groups, frame);
    cpu_figures_collect(&cpus->figures, frame);
    if (cpus->cgroups)
        collect_cgroups(cpus, frame);
}

static void destroy(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    stop(collector);
    cpu_groups_free(&cpus->groups);
    cpu_figures_free(&cpus->figures);
    free(cpus);
}

struct collector *cpus_collector_new(struct run *run)
{
    static const struct collector_ops ops = {.start = start,
                                             .enable = cpu_groups_enable,
                                             .first_read = first_read,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = cpu_groups_watch,
                                             .serve = cpu_groups_serve};
    struct cpus_collector *cpus = xcalloc(1, sizeof *cpus);

    cpus->groups.collector = (struct collector){.ops = &ops, .run = run};
    cpus->groups.cgroup_fd = -1;
    cpus->groups.refusal = run->machine->access.cpus ? MISSING_NONE : MISSING_FORBIDDEN;
    cgroup_mounts_find(&cpus->groups.mounts);
    return &cpus->groups.collector;
}
