/* The collector for the whole machine. */
#include "collect/cpus/cpu_groups.h"
#include "proc/cgroup_tree.h"
#include "proc/cpu_figures.h"

struct cpus_collector {
    struct cpu_bank bank;
    struct cpu_figures figures;
    struct cgroup_tree *cgroups; /* while their rows are wanted */
};

static int start(struct collector *collector, struct error *error)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;
    const struct run *run = collector->run;

    (void)error;
    if (run_wants(run, ROW_CGROUP))
        cpus->cgroups = cgroup_tree_new(&cpus->bank.mounts, figures_wanted(run->plan));
    cpu_bank_start(&cpus->bank);
    cpu_figures_start(&cpus->figures, figures_wanted(run->plan),
                      !run->machine->access.cpus && run->target->cpus.count == 0);
    return 0;
}

static void stop(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    cpu_bank_stop(collector);
    cgroup_tree_free(cpus->cgroups);
    cpus->cgroups = NULL;
}

static void collect_cgroups(struct cpus_collector *cpus, struct frame *frame)
{
    const struct run *run = cpus->bank.collector.run;

    cgroup_tree_update(cpus->cgroups);
    if (!cpus->bank.sampling && run->target->cpus.count > 0)
        frame_note(frame, "cgroups cannot be narrowed to some CPUs without counting on them");
    else if (!cpus->bank.sampling)
        cgroup_tree_add_rows(cpus->cgroups, frame, cpus->bank.refusal);
    if (run->target->cpus.count == 0)
        array_each (row, &frame->rows[ROW_CGROUP])
            cgroup_tree_fill_row(cpus->cgroups, *row, frame);
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    cpu_bank_collect(&cpus->bank, frame);
    cpu_figures_collect(&cpus->figures, frame);
    if (cpus->cgroups)
        collect_cgroups(cpus, frame);
}

static void destroy(struct collector *collector)
{
    struct cpus_collector *cpus = (struct cpus_collector *)collector;

    stop(collector);
    cpu_bank_free(&cpus->bank);
    cpu_figures_free(&cpus->figures);
    free(cpus);
}

struct collector *cpus_collector_new(struct run *run)
{
    static const struct collector_ops ops = {.start = start,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = cpu_bank_watch,
                                             .serve = cpu_bank_serve};
    struct cpus_collector *cpus = xcalloc(1, sizeof *cpus);

    cpus->bank.collector = (struct collector){.ops = &ops, .run = run};
    cpus->bank.cgroup_fd = -1;
    cpus->bank.refusal = run->machine->access.cpus ? MISSING_NONE : MISSING_FORBIDDEN;
    cgroup_mounts_find(&cpus->bank.mounts);
    return &cpus->bank.collector;
}
