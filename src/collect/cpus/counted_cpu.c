#include "collect/cpus/counted_cpu.h"

#include <errno.h>

#include "probe/probe.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): item is a declarator */
#define each_group(item, cpu)                                                                      \
    for (struct counted_group *item = (cpu)->groups; item < (cpu)->groups + (cpu)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct group *software_group(const struct plan *plan)
{
    array_each (group, &plan->groups)
        if (group->pmu && group->pmu->kind == PMU_SOFTWARE)
            return group;
    return NULL;
}

struct counted_cpu *counted_cpu_new(const struct monitor *monitor, int id, bool needs_clock)
{
    const struct group *clock = software_group(monitor->plan);
    struct counted_cpu *cpu =
        xcalloc(1, sizeof *cpu + (monitor->plan->groups.count + 1) * sizeof *cpu->groups);

    cpu->id = id;
    if (clock || needs_clock)
        cpu->groups[cpu->count++].group = clock ? clock : &bare_clock;
    array_each (group, &monitor->plan->groups)
        if (group != clock && group_counts_on(monitor->machine, group, id))
            cpu->groups[cpu->count++].group = group;
    return cpu;
}

void counted_cpu_open(struct counted_cpu *cpu, struct monitor *monitor, int cgroup_fd,
                      struct charges *charges)
{
    const struct place place = {
        .pid = cgroup_fd, .cpu = cpu->id, .cgroup = cgroup_fd >= 0, .disabled = true};
    const struct cpu *known = machine_cpu(monitor->machine, cpu->id);

    if (charges)
        cpu->sampler = sampler_new(charges, known ? known->core_type : 0);
    each_group (each, cpu) {
        if (cpu->sampler && (each == cpu->groups ||
                             (cpu->groups->is_sampled && group_can_be_sampled(each->group)))) {
            int status =
                sampler_open_group(cpu->sampler, monitor, &each->open, each->group, &place);

            each->is_sampled = status == 0;
            cpu->sampling_failure = status ? status : cpu->sampling_failure;
        }
        if (!each->is_sampled)
            each->failure = monitor_open_group(monitor, &each->open, each->group, &place);
    }
}

void counted_cpu_enable(struct counted_cpu *cpu)
{
    each_group (each, cpu) {
        if (each->open.fd_count && (each->failure = perf_group_enable(&each->open)))
            cpu->is_broken = true;
        if (each->failure && each->is_sampled)
            cpu->sampling_failure = each->failure;
    }
}

void counted_cpu_read(struct counted_cpu *cpu)
{
    each_group (each, cpu) {
        each->status = each->open.fd_count && !each->failure
                           ? perf_group_read(&each->open, &each->delta)
                           : each->failure;
        cpu->is_broken |= each->status && (!each->failure || each == cpu->groups);
        if (each->is_sampled && each->status) {
            cpu->sampler->read_failed = true;
        } else if (each->is_sampled) {
            uint64_t clock = perf_group_values(
                &each->open)[each->open.first_counter + each->group->count + EVENT_CLOCK];

            each->clock_delta = clock - each->clock;
            each->clock = clock;
        }
    }
}

static struct reading corrected_delta(const struct counted_cpu *cpu,
                                      const struct counted_group *each, uint64_t interval)
{
    struct reading delta = each->delta;

    if (each->status)
        return (struct reading){.enabled = interval};
    if (!cpu->sampler || !each->is_sampled)
        return delta;
    /* A group that waits for its turn is disabled, so its own enabled time stands still. */
    if (cpu->sampler->took_turns && each->group->core_type != ANY_CORE_TYPE)
        delta.enabled = cpu->groups->status ? interval : cpu->groups->delta.enabled;
    /* Since Linux 6.16, throttling stops a whole group's clock, but not its running time. */
    if (cpu->sampler->was_throttled && each->clock_delta < delta.running)
        delta.running = each->clock_delta;
    return delta;
}

void counted_cpu_fill_row(struct counted_cpu *cpu, struct monitor *monitor, struct row *row,
                          const struct frame *frame)
{
    struct switch_sampler *sampler = cpu->sampler;

    each_group (each, cpu) {
        struct reading delta = corrected_delta(cpu, each, frame->interval);

        row_add_reading(row, frame->plan, each->group, &delta);
        if (!each->status)
            monitor_watch_group(monitor, &each->open, &each->delta);
        else if (each->status == -ERANGE)
            row_lack_group(row, each->group, MISSING_IMPLAUSIBLE);
        else if (probe_classify(each->status) == MISSING_FORBIDDEN)
            row_lack_group(row, each->group, MISSING_FORBIDDEN);
        if (sampler && (!each->is_sampled || delta.running < delta.enabled))
            charges_mark_partial(sampler->slices.charges, each->group);
    }
    if (sampler) {
        sampler->took_turns = sampler->turn != 0;
        sampler->was_throttled = false;
    }
}

void counted_cpu_free(struct counted_cpu *cpu)
{
    sampler_free(cpu->sampler);
    each_group (each, cpu)
        perf_group_close(&each->open);
    free(cpu);
}
