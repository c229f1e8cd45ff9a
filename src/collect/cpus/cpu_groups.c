#include "collect/cpus/cpu_groups.h"

#include <errno.h>
#include <string.h>

#include "collect/cpus/counted_cpu.h"
#include "collect/switches/task_rows.h"
#include "os/os.h"

/* What went wrong on some CPUs, for a note. */
struct trouble {
    intset cpus;
    int failure;
};

static struct counted_cpu *cpu_numbered(const struct cpu_groups *groups, int id)
{
    return map_get(&groups->cpus, (uint64_t)id);
}

/* Why a CPU has no counters open, if that is on purpose. */
static enum missing refusal_on(const struct cpu_groups *groups, int id)
{
    return !groups->refusal && intset_has(&groups->isolated, id) ? MISSING_UNSCHEDULED
                                                                 : groups->refusal;
}

/* Opening and closing */

static struct counted_cpu *open_cpu(struct cpu_groups *groups, int id)
{
    struct monitor *monitor = groups->collector.monitor;
    struct counted_cpu *cpu =
        counted_cpu_new(monitor, id, groups->sampling || groups->cgroup_fd >= 0);

    map_put(&groups->cpus, (uint64_t)id, cpu);
    if (!refusal_on(groups, id))
        counted_cpu_open(cpu, monitor, groups->cgroup_fd,
                         groups->sampling ? &groups->switches.charges : NULL);
    if (cpu->sampler && cpu->groups->is_sampled)
        switches_join(&groups->switches, cpu->sampler);
    return cpu;
}

static void close_cpu(struct cpu_groups *groups, struct counted_cpu *cpu)
{
    switches_leave(&groups->switches, cpu->sampler);
    counted_cpu_free(cpu);
}

/* Closes the CPUs that are offline or broken, and opens those that are online and closed. */
static void follow_hotplug(struct cpu_groups *groups)
{
    const intset *online = &groups->collector.monitor->online;
    struct map kept = {0};
    struct counted_cpu *cpu;

    for (size_t cursor = 0; (cpu = map_next(&groups->cpus, &cursor));) {
        if (cpu->is_broken || !intset_has(online, cpu->id))
            close_cpu(groups, cpu);
        else
            map_put(&kept, (uint64_t)cpu->id, cpu);
    }
    map_free(&groups->cpus);
    groups->cpus = kept;
    array_each (id, online) {
        if (!cpu_numbered(groups, *id)) {
            cpu = open_cpu(groups, *id);
            counted_cpu_enable(cpu);
            counted_cpu_read(cpu);
        }
    }
}

static size_t descriptors_needed(const struct monitor *monitor, bool sampling)
{
    /* At worst, each CPU also has a leader for its clock, a one-shot and a count of switches. */
    size_t needed = (sampling ? 3U + SAMPLING_EVENTS : 2U) * monitor->online.count;

    array_each (cpu, &monitor->online)
        array_each (group, &monitor->plan->groups)
            if (group_counts_on(monitor->machine, group, *cpu))
                needed += group->count + (sampling ? SAMPLING_EVENTS : 0);
    return needed;
}

void cpu_groups_start(struct cpu_groups *groups)
{
    struct monitor *monitor = groups->collector.monitor;

    monitor_find_isolated(monitor, &groups->isolated);
    /* Short of descriptors, the CPUs come before the tasks. */
    groups->sampling = !groups->refusal && task_rows_wanted(monitor) &&
                       descriptors_needed(monitor, true) <= monitor->spare_descriptors;
    if (groups->sampling)
        switches_start(&groups->switches, monitor, &groups->mounts);
    array_each (id, &monitor->online)
        open_cpu(groups, *id);
}

void cpu_groups_enable(struct collector *collector)
{
    array_each (id, &collector->monitor->online)
        counted_cpu_enable(cpu_numbered((struct cpu_groups *)collector, *id));
}

void cpu_groups_stop(struct collector *collector)
{
    struct cpu_groups *groups = (struct cpu_groups *)collector;
    struct counted_cpu *cpu;

    switches_stop(&groups->switches);
    for (size_t cursor = 0; (cpu = map_next(&groups->cpus, &cursor));)
        counted_cpu_free(cpu);
    map_free(&groups->cpus);
    array_free(&groups->isolated);
}

void cpu_groups_free(struct cpu_groups *groups)
{
    cpu_groups_stop(&groups->collector);
    switches_free(&groups->switches);
    cgroup_mounts_free(&groups->mounts);
    os_close(groups->cgroup_fd);
}

/* Reading */

static void read_cpus(const struct cpu_groups *groups)
{
    array_each (id, &groups->collector.monitor->online)
        if (cpu_numbered(groups, *id))
            counted_cpu_read(cpu_numbered(groups, *id));
}

/* A cgroup's times do not start from 0, and each CPU was enabled at a moment of its own. */
void cpu_groups_first_read(struct collector *collector)
{
    struct cpu_groups *groups = (struct cpu_groups *)collector;

    read_cpus(groups);
    if (groups->sampling)
        switches_begin(&groups->switches);
}

static void fill_row(struct cpu_groups *groups, struct counted_cpu *cpu, struct frame *frame)
{
    struct row *row = frame_numbered_row(frame, ROW_CPU, cpu->id, 0);
    enum missing refusal = refusal_on(groups, cpu->id);
    struct figures busy = {0};

    if (refusal) {
        for (size_t i = 0; i < cpu->count; i++)
            row_lack_group(row, cpu->groups[i].group, refusal);
        row_lack_stand_ins(row, frame, refusal);
        return;
    }
    counted_cpu_fill_row(cpu, groups->collector.monitor, row, frame);
    if (groups->cgroup_fd >= 0 && !cpu->groups->status) {
        figures_set(&busy, FIGURE_BUSY_TIME, cpu->groups->delta.running); /* while it was there */
        row_fill_figures(row, frame, &busy);
    }
}

static void trouble_add(struct trouble *trouble, int cpu, int failure)
{
    if (!failure)
        return;
    intset_add(&trouble->cpus, cpu);
    trouble->failure = failure;
}

static void trouble_note(struct trouble *trouble, const struct monitor *monitor,
                         struct frame *frame, const char *what)
{
    if (!trouble->failure)
        return;
    char *list = intset_format(&trouble->cpus);
    char *where = xasprintf("%s on CPU %s", what, list);
    if (trouble->failure == -EMFILE)
        note_few_descriptors(frame, where, descriptors_needed(monitor, task_rows_wanted(monitor)));
    else
        frame_note(frame, "%s: %s", where, strerror(-trouble->failure));
    free(where);
    free(list);
    array_free(&trouble->cpus);
}

static void note_isolation(const struct cpu_groups *groups, struct frame *frame)
{
    if (groups->refusal || groups->isolated.count == 0)
        return;
    char *list = intset_format(&groups->isolated);
    frame_note(frame,
               "CPU %s is isolated, so its events and tasks are not counted; name it with -C to "
               "count them",
               list);
    free(list);
}

void cpu_groups_collect(struct cpu_groups *groups, struct frame *frame)
{
    const struct monitor *monitor = groups->collector.monitor;
    bool crowded_out = !groups->refusal && !groups->sampling && task_rows_wanted(monitor);
    bool missed_tasks = false; /* on a CPU that came, went or could not be read */
    size_t counted = 0;
    struct trouble uncounted = {0}, unsampled = {0};

    read_cpus(groups);
    if (groups->sampling)
        switches_end_interval(&groups->switches);
    array_each (id, &monitor->online) {
        struct counted_cpu *cpu = cpu_numbered(groups, *id);

        missed_tasks |= !cpu || (cpu->sampler && cpu->sampler->read_failed);
        if (!cpu)
            continue;
        counted++;
        fill_row(groups, cpu, frame);
        for (size_t i = 0; i < cpu->count; i++)
            trouble_add(&uncounted, *id, cpu->groups[i].failure);
        trouble_add(&unsampled, *id, crowded_out ? -EMFILE : cpu->sampling_failure);
    }
    if (unsampled.failure || missed_tasks || counted < groups->cpus.count)
        groups->switches.charges.doubts |= DOUBT_LOST_COUNTS;
    trouble_note(&uncounted, monitor, frame, "cannot open counters");
    trouble_note(&unsampled, monitor, frame, "cannot follow tasks");
    note_isolation(groups, frame);
    if (groups->sampling)
        switches_collect(&groups->switches, frame);
    follow_hotplug(groups);
}

uint64_t cpu_groups_watch(struct collector *collector, poll_list *fds)
{
    return switches_watch(&((struct cpu_groups *)collector)->switches, fds);
}

void cpu_groups_serve(struct collector *collector, const struct pollfd *fds, size_t count)
{
    struct cpu_groups *groups = (struct cpu_groups *)collector;

    if (groups->sampling)
        switches_serve(&groups->switches, fds, count);
}
