#include "collect/collector.h"

#include "machine/topology.h"
#include "os/kernel_file.h"
#include "os/os.h"

#define DESCRIPTOR_STEP 1024

/* The kernel rotates groups at each tick, of 10 ms at most. Allow each group five turns. */
#define PATIENCE_PER_GROUP (50 * NS_PER_MS)

static bool names_tasks(const struct target *target)
{
    return target->pids.count || target->tids.count || target->names.count;
}

bool target_is_command(const struct target *target)
{
    return target->command && !names_tasks(target) && !target->cgroup && !target->all_cpus;
}

bool target_is_tasks(const struct target *target)
{
    return names_tasks(target) || target_is_command(target);
}

bool monitor_wants(const struct monitor *monitor, enum row_kind kind)
{
    return monitor->row_kinds & 1U << kind;
}

bool monitor_in_focus(const struct monitor *monitor, pid_t id)
{
    return !monitor->interactive || intset_has(&monitor->focus, id);
}

void monitor_find_isolated(const struct monitor *monitor, intset *cpus)
{
    if (monitor->target->cpus.count)
        return;
    kernel_read_set(cpus, CPU_FOLDER "/isolated");
    kernel_read_set(cpus, CPU_FOLDER "/nohz_full");
}

int monitor_open_group(struct monitor *monitor, struct perf_group *open, const struct group *group,
                       const struct place *place)
{
    return perf_group_open(open, monitor->plan, group, place, &monitor->spare_descriptors);
}

void note_few_descriptors(struct frame *frame, const char *consequence, size_t needed)
{
    /* The margin is for files and package PMUs. Rounding keeps the note the same between frames. */
    size_t enough =
        (needed + DESCRIPTOR_STEP / 2) / DESCRIPTOR_STEP * DESCRIPTOR_STEP + DESCRIPTOR_STEP;

    frame_note(
        frame,
        "%s: too few file descriptors, with a limit of %zu and about %zu needed; raise ulimit -Hn",
        consequence, os_raise_descriptor_limit(), enough);
}

void monitor_watch_group(struct monitor *monitor, struct perf_group *open,
                         const struct reading *delta)
{
    int core_type = open->group->core_type;

    open->unscheduled_for = delta->running ? 0 : open->unscheduled_for + delta->enabled;
    if (core_type != ANY_CORE_TYPE && open->unscheduled_for &&
        open->unscheduled_for > PATIENCE_PER_GROUP * plan_group_count(monitor->plan, core_type))
        monitor->starvation = (struct starvation){true, core_type, open->cpu};
}
