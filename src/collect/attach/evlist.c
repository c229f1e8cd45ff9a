#include "collect/attach/evlist.h"

#include <errno.h>
#include <math.h>

#include "collect/attach/exit_reports.h"

#define READ_ROUNDS 20
#define FEW_GROUPS 8
#define CLOCK_SLACK (50 * NS_PER_US) /* a running thread's groups are read a moment apart */
#define UNSEEN_CPU_SLACK (50.0 * NS_PER_MS)
#define RELATIVE_SLACK 0.01

/*
 * An inherited event gets a ring only if it is bound to a CPU. In the table of a whole machine, the
 * CPU rows come from another collector.
 */
static bool is_split_by_cpu(const struct monitor *monitor, bool reports)
{
    return reports || monitor->target->cpus.count ||
           (monitor_wants(monitor, ROW_CPU) && target_is_tasks(monitor->target));
}

/*
 * The group whose times tell how long the thread ran. On any CPU, each group's enabled time does.
 * On one CPU that is no use, as it grows wherever the thread runs: it takes a group that never
 * waits for counters, and its running time.
 */
static const struct group *clock_group(const struct monitor *monitor, int cpu)
{
    array_each (group, &monitor->plan->groups)
        if (group_counts_on(monitor->machine, group, cpu) &&
            (cpu < 0 || group->pmu->kind == PMU_SOFTWARE))
            return group;
    return &bare_clock;
}

int monitor_open_event(struct monitor *monitor, int *fd, const struct perf_event_attr *attr,
                       pid_t pid, int cpu, int group_fd)
{
    int opened = monitor->spare_descriptors ? os_perf_open(attr, pid, cpu, group_fd, 0) : -EMFILE;

    *fd = opened < 0 ? -1 : opened;
    monitor->spare_descriptors -= opened >= 0;
    return opened < 0 ? opened : 0;
}

void monitor_close_event(struct monitor *monitor, int fd)
{
    os_close(fd);
    monitor->spare_descriptors += fd >= 0;
}

static size_t descriptors_on(const struct monitor *monitor, int cpu, bool reports)
{
    size_t count = 0;

    if (clock_group(monitor, cpu) == &bare_clock)
        count += reports ? 2 : 1;
    array_each (group, &monitor->plan->groups)
        if (group_counts_on(monitor->machine, group, cpu))
            count += group->count + reports;
    return count;
}

size_t evlist_descriptors(const struct monitor *monitor, bool reports)
{
    size_t count = 0;

    if (is_split_by_cpu(monitor, reports))
        array_each (cpu, &monitor->online)
            count += descriptors_on(monitor, *cpu, reports);
    return count ? count : descriptors_on(monitor, -1, reports);
}

/* The most groups that an evlist opens for one CPU, or for any. The clock may be one of its own. */
static size_t most_groups(const struct monitor *monitor)
{
    size_t count = 0;
    bool has_clock = false;

    array_each (group, &monitor->plan->groups) {
        count += group_counts_on(monitor->machine, group, -1);
        has_clock |= group->pmu && group->pmu->kind == PMU_SOFTWARE;
    }
    return count + !has_clock;
}

/* A task's events end from the last member back, so the last one still sees all the others. */
static int open_group(struct evlist *evlist, const struct group *group, struct place place)
{
    const struct perf_event_attr reporter = exit_report_attr();
    size_t at = evlist->count++;
    int status = monitor_open_group(evlist->monitor, &evlist->groups[at], group, &place);

    if (!evlist->report_fds)
        return status;
    evlist->report_fds[at] = -1;
    return status ? status
                  : monitor_open_event(evlist->monitor, &evlist->report_fds[at], &reporter,
                                       place.pid, place.cpu, evlist->groups[at].fds[0]);
}

/* The clock comes first. */
static int open_on(struct evlist *evlist, struct place place, int cpu)
{
    const struct monitor *monitor = evlist->monitor;
    const struct group *clock = clock_group(monitor, cpu);

    place.cpu = cpu;
    int status = open_group(evlist, clock, place);
    array_each (group, &monitor->plan->groups)
        if (!status && group != clock && group_counts_on(monitor->machine, group, cpu))
            status = open_group(evlist, group, place);
    return status;
}

int evlist_open(struct evlist *evlist, struct monitor *monitor, struct place place, bool reports)
{
    size_t places = is_split_by_cpu(monitor, reports) ? monitor->online.count : 1;
    size_t room = places * most_groups(monitor);

    *evlist = (struct evlist){.monitor = monitor,
                              .groups = xcalloc(room, sizeof *evlist->groups),
                              .report_fds = reports ? xcalloc(room, sizeof(int)) : NULL};
    int status = places ? 0 : -ENODEV;
    for (size_t i = 0; !status && i < places; i++)
        status =
            open_on(evlist, place, is_split_by_cpu(monitor, reports) ? monitor->online.at[i] : -1);
    if (status)
        evlist_close(evlist);
    else if (reports)
        evlist->unclaimed = xcalloc(evlist->count, sizeof *evlist->unclaimed);
    return status;
}

void evlist_close(struct evlist *evlist)
{
    for (size_t i = evlist->count; i-- > 0;) {
        if (evlist->report_fds)
            monitor_close_event(evlist->monitor, evlist->report_fds[i]);
        perf_group_close(&evlist->groups[i]);
    }

    free(evlist->groups);
    free(evlist->report_fds);
    free(evlist->unclaimed);
    *evlist = (struct evlist){0};
}

bool evlist_is_open(const struct evlist *evlist)
{
    return evlist->count > 0;
}

/* An exiting thread holds up the read until it is done, which takes long on a crowded CPU. */
static bool read_group(const struct evlist *evlist, struct perf_group *group, struct reading *delta)
{
    int status, rounds = evlist->is_stale ? 1 : READ_ROUNDS;

    while ((status = perf_group_read(group, delta)) == -ECHILD && --rounds > 0)
        continue;
    if (status)
        *delta = (struct reading){0};
    return status == 0;
}

/*
 * A group's enabled time includes what the thread spent on other CPUs and core types, so scaling by
 * it would invent counts. The groups of one core type take turns: their running times add up to the
 * time on that type, less what other users took, which is shared out in proportion.
 */
static void bound_enabled_times(const struct perf_group *groups, struct reading *deltas,
                                size_t count, uint64_t time)
{
    double on_type[MAX_CORE_TYPES] = {0}, on_any = 0;

    for (size_t i = 0; i < count; i++) {
        if (groups[i].group->core_type != ANY_CORE_TYPE) {
            on_type[groups[i].group->core_type] += (double)deltas[i].running;
            on_any += (double)deltas[i].running;
        }
    }
    bool adds_up = fabs(on_any - (double)time) <= RELATIVE_SLACK * (double)time + CLOCK_SLACK;
    for (size_t i = 0; i < count; i++) {
        int type = groups[i].group->core_type;

        deltas[i].enabled = type == ANY_CORE_TYPE ? deltas[i].running
                            : on_any == 0         ? time
                            : adds_up             ? (uint64_t)on_type[type]
                                      : (uint64_t)((double)time * on_type[type] / on_any);
    }
}

static void add_busy_time(struct row *row, const struct frame *frame, uint64_t time)
{
    struct count busy = count_scaled((double)time, frame->interval, frame->interval);

    array_each (group, &frame->plan->groups)
        for (size_t i = group->first; !group->pmu && i < group->first + group->count; i++)
            if (frame->plan->counters.at[i].figure == FIGURE_BUSY_TIME)
                count_add(&row->counts[i], &busy);
}

/* The groups from first on that share its CPU. */
static size_t groups_beside(const struct evlist *evlist, size_t first)
{
    size_t end = first + 1;

    while (end < evlist->count && evlist->groups[end].cpu == evlist->groups[first].cpu)
        end++;
    return end - first;
}

/* Returns the time that groups which share a CPU spent there, and mends their enabled times. */
static uint64_t time_behind(const struct monitor *monitor, const struct perf_group *groups,
                            struct reading *deltas, size_t count)
{
    uint64_t time = groups->cpu < 0 ? deltas->enabled : deltas->running;

    if (groups->cpu >= 0 || monitor->machine->core_type_count > 1)
        bound_enabled_times(groups, deltas, count, time);
    return time;
}

static uint64_t add_readings(struct monitor *monitor, struct perf_group *groups,
                             struct reading *deltas, size_t count, struct row *row,
                             struct frame *by_cpu)
{
    uint64_t time = time_behind(monitor, groups, deltas, count);
    struct row *cpu_row =
        by_cpu && groups->cpu >= 0 ? frame_numbered_row(by_cpu, ROW_CPU, groups->cpu, 0) : NULL;

    for (size_t i = 0; i < count; i++) {
        monitor_watch_group(monitor, &groups[i], &deltas[i]);
        row_add_reading(row, monitor->plan, groups[i].group, &deltas[i]);
        if (cpu_row)
            row_add_reading(cpu_row, monitor->plan, groups[i].group, &deltas[i]);
    }
    if (cpu_row)
        add_busy_time(cpu_row, by_cpu, time);
    return time;
}

static void reading_add(struct reading *sum, const struct reading *part, size_t counters)
{
    sum->enabled += part->enabled;
    sum->running += part->running;
    for (size_t i = 0; i < counters; i++)
        sum->values[i] += part->values[i];
}

bool evlist_read(struct evlist *evlist, struct row *row, struct frame *by_cpu, uint64_t *time)
{
    struct perf_group *groups = evlist->groups;
    struct reading few[FEW_GROUPS];
    struct reading *deltas =
        evlist->count <= FEW_GROUPS ? few : xreallocarray(NULL, evlist->count, sizeof *deltas);
    bool was_stale = evlist->is_stale, is_whole = true;

    for (size_t i = 0; i < evlist->count; i++) {
        is_whole &= read_group(evlist, &groups[i], &deltas[i]);
        if (evlist->unclaimed)
            reading_add(&evlist->unclaimed[i], &deltas[i], groups[i].group->count);
    }
    uint64_t enabled = evlist->count ? deltas->enabled : 0;
    *time = 0;
    for (size_t first = 0, count; first < evlist->count; first += count) {
        count = groups_beside(evlist, first);
        *time += add_readings(evlist->monitor, &groups[first], &deltas[first], count, row, by_cpu);
    }
    /* Enabled time grows on any CPU, so it shows one that came online after the open. */
    if (groups->cpu >= 0 && !evlist->monitor->target->cpus.count &&
        (double)enabled > (1 + RELATIVE_SLACK) * (double)*time + UNSEEN_CPU_SLACK)
        row_add_uncounted(row, evlist->monitor, enabled - *time, MISSING_NONE);
    if (deltas != few)
        free(deltas);
    evlist->is_stale = !is_whole;
    return is_whole && !was_stale; /* after a failure, a read spans two intervals */
}

uint64_t evlist_add_reported(const struct evlist *evlist, struct reading *readings, struct row *row)
{
    uint64_t time = 0;

    for (size_t first = 0, count; first < evlist->count; first += count) {
        count = groups_beside(evlist, first);
        time += time_behind(evlist->monitor, &evlist->groups[first], &readings[first], count);
    }
    for (size_t i = 0; i < evlist->count; i++)
        row_add_reading(row, evlist->monitor->plan, evlist->groups[i].group, &readings[i]);
    return time;
}

void row_add_uncounted(struct row *row, const struct monitor *monitor, uint64_t time,
                       enum missing missing)
{
    const struct reading blind = {.enabled = time};

    array_each (group, &monitor->plan->groups) {
        if (!group_counts_on(monitor->machine, group, row->kind == ROW_CPU ? row->number : -1))
            continue;
        if (time || !missing)
            row_add_reading(row, monitor->plan, group, &blind);
        if (missing)
            row_lack_group(row, group, missing);
    }
}

void row_discard_counts(struct row *row, const struct monitor *monitor)
{
    array_each (group, &monitor->plan->groups) {
        for (size_t i = 0; group_counts_on(monitor->machine, group, -1) && i < group->count; i++) {
            struct count *count = &row->counts[group->first + i];

            *count = (struct count){
                .enabled = count->enabled, .blind = count->enabled, .missing = MISSING_UNSCHEDULED};
        }
    }
}
