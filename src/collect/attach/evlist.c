#include "collect/attach/evlist.h"

#include <errno.h>
#include <math.h>

#define READ_ROUNDS 20
#define CLOCK_SLACK (50 * NS_PER_US) /* a running thread's groups are read a moment apart */
#define RELATIVE_SLACK 0.01

/* In the table of a whole machine, the CPU rows come from another collector. */
static bool is_split_by_cpu(const struct run *run)
{
    return run->target->cpus.count || (run_wants(run, ROW_CPU) && target_is_tasks(run->target));
}

/*
 * The group whose times tell how long the thread ran. On any CPU, each group's enabled time does.
 * On one CPU that is no use, as it grows wherever the thread runs: it takes a group that never
 * waits for counters, and its running time.
 */
static const struct group *clock_group(const struct run *run, int cpu)
{
    array_each (group, &run->plan->groups)
        if (group_counts_on(run->machine, group, cpu) &&
            (cpu < 0 || group->pmu->kind == PMU_SOFTWARE))
            return group;
    return &bare_clock;
}

static size_t cost_on(const struct run *run, int cpu)
{
    size_t cost = clock_group(run, cpu) == &bare_clock;

    array_each (group, &run->plan->groups)
        cost += group_counts_on(run->machine, group, cpu) ? group->count : 0;
    return cost;
}

size_t evlist_descriptors(const struct run *run)
{
    size_t cost = 0;

    if (is_split_by_cpu(run))
        array_each (cpu, &run->online)
            cost += cost_on(run, *cpu);
    return cost ? cost : cost_on(run, -1);
}

/* The clock comes first. */
static int open_on(struct evlist *evlist, struct run *run, struct place place, int cpu)
{
    const struct group *clock = clock_group(run, cpu);

    place.cpu = cpu;
    int status = run_open_group(run, &evlist->groups[evlist->count++], clock, &place);
    array_each (group, &run->plan->groups)
        if (!status && group != clock && group_counts_on(run->machine, group, cpu))
            status = run_open_group(run, &evlist->groups[evlist->count++], group, &place);
    return status;
}

int evlist_open(struct evlist *evlist, struct run *run, struct place place)
{
    size_t places = is_split_by_cpu(run) ? run->online.count : 1;
    int status = places ? 0 : -ENODEV;

    evlist->run = run;
    evlist->groups = xcalloc(places * (run->plan->groups.count + 1), sizeof *evlist->groups);
    for (size_t i = 0; !status && i < places; i++)
        status = open_on(evlist, run, place, is_split_by_cpu(run) ? run->online.at[i] : -1);
    if (status)
        evlist_close(evlist);
    return status;
}

void evlist_close(struct evlist *evlist)
{
    while (evlist->count)
        perf_group_close(&evlist->groups[--evlist->count]);
    free(evlist->groups);
    *evlist = (struct evlist){0};
}

bool evlist_is_open(const struct evlist *evlist)
{
    return evlist->count > 0;
}

/* An exiting thread is_open up the read until it is done, which takes long on a crowded CPU. */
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

/* Groups that share a CPU. Returns the time spent there. */
static uint64_t add_readings(struct run *run, struct perf_group *groups, struct reading *deltas,
                             size_t count, struct row *row, struct frame *by_cpu)
{
    const struct plan *plan = run->plan;
    uint64_t time = groups->cpu < 0 ? deltas->enabled : deltas->running;
    struct row *cpu_row =
        by_cpu && groups->cpu >= 0 ? frame_numbered_row(by_cpu, ROW_CPU, groups->cpu, 0) : NULL;

    if (groups->cpu >= 0 || plan->machine->core_type_count > 1)
        bound_enabled_times(groups, deltas, count, time);
    for (size_t i = 0; i < count; i++) {
        run_watch_group(run, &groups[i], &deltas[i]);
        row_add_reading(row, plan, groups[i].group, &deltas[i]);
        if (cpu_row)
            row_add_reading(cpu_row, plan, groups[i].group, &deltas[i]);
    }
    if (cpu_row)
        add_busy_time(cpu_row, by_cpu, time);
    return time;
}

bool evlist_read(struct evlist *evlist, struct row *row, struct frame *by_cpu, uint64_t *time)
{
    struct perf_group *groups = evlist->groups;
    struct reading *deltas = xreallocarray(NULL, evlist->count, sizeof *deltas);
    bool was_stale = evlist->is_stale, is_whole = true;

    *time = 0;
    for (size_t first = 0, i = 0; i < evlist->count; i++) {
        is_whole &= read_group(evlist, &groups[i], &deltas[i]);
        if (i + 1 == evlist->count || groups[i + 1].cpu != groups[i].cpu) {
            *time += add_readings(evlist->run, &groups[first], &deltas[first], i + 1 - first, row,
                                  by_cpu);
            first = i + 1;
        }
    }
    free(deltas);
    evlist->is_stale = !is_whole;
    return is_whole && !was_stale; /* after a failure, a read spans two intervals */
}

void row_add_uncounted(struct row *row, const struct run *run, uint64_t time, enum missing missing)
{
    const struct reading blind = {.enabled = time};

    array_each (group, &run->plan->groups) {
        if (!group_counts_on(run->machine, group, row->kind == ROW_CPU ? row->number : -1))
            continue;
        if (time || !missing)
            row_add_reading(row, run->plan, group, &blind);
        if (missing)
            row_lack_group(row, group, missing);
    }
}

void row_discard_counts(struct row *row, const struct run *run)
{
    array_each (group, &run->plan->groups) {
        for (size_t i = 0; group_counts_on(run->machine, group, -1) && i < group->count; i++) {
            struct count *count = &row->counts[group->first + i];

            *count = (struct count){
                .enabled = count->enabled, .blind = count->enabled, .missing = MISSING_UNSCHEDULED};
        }
    }
}
