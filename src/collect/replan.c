#include "collect/replan.h"

#include <string.h>

#include "machine/read.h"
#include "os/os.h"
#include "plan/planner.h"
#include "probe/probe.h"

#define FIRST_BACKOFF (5 * NS_PER_SECOND)
#define LAST_BACKOFF (320 * NS_PER_SECOND)
#define TASK_ROWS (1U << ROW_PROCESS | 1U << ROW_NAME | 1U << ROW_THREAD | 1U << ROW_CGROUP)

struct replanner replanner_new(const struct machine *machine, const struct catalog *catalog)
{
    struct replanner replanner = {.catalog = catalog, .watchdog = machine->watchdog};

    for (int type = 0; type < machine->core_type_count; type++)
        replanner.usable[type] = machine->core_types[type].usable;
    return replanner;
}

static bool counts_on_cpus(const struct monitor *monitor)
{
    return !target_is_tasks(monitor->target) && monitor->machine->access.cpus;
}

struct plan_use monitor_plan_use(const struct monitor *monitor, unsigned row_kinds)
{
    const struct target *target = monitor->target;
    bool whole_cpus = !target_is_tasks(target) && !target->cgroup;

    bool by_code = row_kinds & (1U << ROW_FUNCTION | 1U << ROW_LINE);

    return (struct plan_use){.whole_cpus = whole_cpus,
                             .in_cgroup = target->cgroup != NULL,
                             .whole_cores = whole_cpus && !target->cpus.count && !by_code &&
                                            !(row_kinds & (TASK_ROWS | 1U << ROW_CPU)),
                             .sampled = by_code,
                             .command = target->command != NULL,
                             .context = monitor->interactive};
}

/* With no counter free, plan as if all were, so that counting starts when they come back. */
static struct findings findings_now(const struct replanner *replanner,
                                    const struct machine *machine)
{
    struct findings findings = {0};

    for (int type = 0; type < machine->core_type_count; type++)
        findings.usable[type] = replanner->usable[type].general ? replanner->usable[type]
                                                                : machine->core_types[type].nominal;
    return findings;
}

int replanner_preview(const struct replanner *replanner, const struct monitor *monitor,
                      const struct preset *preset, unsigned row_kinds, struct plan **plan,
                      struct error *error)
{
    struct findings findings = findings_now(replanner, monitor->machine);
    int status = plan_with_findings(monitor->machine, replanner->catalog, preset,
                                    monitor_plan_use(monitor, row_kinds), &findings, plan, error);

    array_free(&findings.events);
    return status;
}

/* The first group that does not open, or opens and never runs; or NULL. */
static const struct group *first_stalled(const struct monitor *monitor, const struct plan *plan,
                                         struct group_test *test)
{
    array_each (group, &plan->groups) {
        struct encoding events[GROUP_MAX_COUNTERS];

        if (group->core_type == ANY_CORE_TYPE)
            continue;
        for (size_t i = 0; i < group->count; i++)
            events[i] = plan->counters.at[group->first + i].encoding;
        *test = probe_group(monitor->machine, group->core_type, -1, counts_on_cpus(monitor), events,
                            group->count);
        if (!test->runs)
            return group;
    }
    return NULL;
}

static bool capacity_equal(struct capacity a, struct capacity b)
{
    return a.general == b.general && a.fixed == b.fixed;
}

/*
 * Changes the findings so that the next plan avoids a stalled group. One member may clash with
 * another. Other users may have come, and their CPU-wide groups go before any task's. Or the PMU
 * has a limit that no CPU file tells of, which smaller groups get round. False if nothing is left
 * to try.
 */
static bool avoid_stall(struct replanner *replanner, const struct monitor *monitor,
                        const struct plan *plan, const struct group *group, struct group_test test,
                        struct findings *findings)
{
    int type = group->core_type;
    struct capacity *planned = &findings->usable[type], *known = &replanner->usable[type];
    struct event_finding *clashing =
        test.clashing ? findings_lookup(findings, group->pmu,
                                        &plan->counters.at[group->first + test.clashing].encoding)
                      : NULL;

    if (clashing && !clashing->alone)
        return clashing->alone = true;
    if (capacity_equal(*planned, *known)) {
        *known = probe_capacity(monitor->machine, type, -1, counts_on_cpus(monitor));
        if (known->general && capacity_total(*known) < capacity_total(*planned)) {
            *planned = *known;
            return true;
        }
    }
    return known->general && --planned->general > 0;
}

/* If even the smallest groups stall, the first plan stands, and runs once counters come free. */
int replanner_plan(struct replanner *replanner, const struct monitor *monitor,
                   const struct preset *preset, unsigned row_kinds, struct plan **plan,
                   struct error *error)
{
    struct findings findings = findings_now(replanner, monitor->machine);
    struct plan_use use = monitor_plan_use(monitor, row_kinds);
    int status = plan_with_findings(monitor->machine, replanner->catalog, preset, use, &findings,
                                    plan, error);
    struct plan *attempt = status ? NULL : plan_ref(*plan);
    const struct group *stalled;
    struct group_test test;

    while (attempt && (stalled = first_stalled(monitor, attempt, &test))) {
        bool can_retry = avoid_stall(replanner, monitor, attempt, stalled, test, &findings);

        plan_unref(attempt);
        attempt = NULL;
        if (can_retry)
            plan_with_findings(monitor->machine, replanner->catalog, preset, use, &findings,
                               &attempt, error);
    }
    if (attempt) {
        plan_unref(*plan);
        *plan = attempt;
    }
    array_free(&findings.events);
    return status;
}

/* The counters that others hold, beyond the watchdog's one. */
static int counters_held(const struct replanner *replanner, const struct machine *machine, int type)
{
    return capacity_total(machine->core_types[type].nominal) -
           capacity_total(replanner->usable[type]) - replanner->watchdog;
}

/* Summed over the groups of a core type, and over the rows of a kind that have their own. */
static struct count group_times(const struct frame *frame, enum row_kind kind, int core_type)
{
    struct count sum = {0};

    array_each (row, &frame->rows[kind])
        array_each (group, &frame->plan->groups)
            if (group->core_type == core_type && strcmp((*row)->id, UNATTRIBUTED) != 0)
                count_add(&sum, &(*row)->counts[group->first]);
    return sum;
}

/*
 * A group may also go without counters when nobody else holds any: the kernel rotates a task's
 * groups only if it runs for a whole tick. Then one of our groups is always running. A rival that
 * follows only the target escapes the probe, but leaves turns in which none of ours runs.
 */
static bool is_crowded_out(const struct monitor *monitor, const struct frame *frame)
{
    int type = monitor->starvation.core_type;
    bool by_cpu = frame->whole == ROW_CPU;

    if (!monitor->starvation.found || (by_cpu && monitor->machine->access.cpus))
        return monitor->starvation.found;
    if (capacity_total(probe_capacity(monitor->machine, type, monitor->starvation.cpu,
                                      counts_on_cpus(monitor))) <
        capacity_total(monitor->plan->capacity[type]))
        return true;
    double groups = (double)plan_group_count(monitor->plan, type);
    struct count times = group_times(frame,
                                     by_cpu                             ? ROW_PROCESS
                                     : target_is_tasks(monitor->target) ? ROW_TOTAL
                                                                        : frame->whole,
                                     type);

    if (frame->whole == ROW_PROCESS)
        times.running +=
            group_times(frame,
                        frame->rows[ROW_THREAD].count || frame->rows[ROW_PROCESS].count == 1
                            ? ROW_THREAD
                            : ROW_PROCESS,
                        type)
                .running;
    return times.running <= times.enabled / groups * (1 - 0.5 / groups);
}

static void back_off(struct replanner *replanner)
{
    replanner->next_probe = os_now() + replanner->backoff;
    replanner->backoff *= replanner->backoff < LAST_BACKOFF ? 2 : 1;
}

/* Our open groups do not mislead this: the probe's are pinned, or else are in another task. */
static bool counters_came_free(const struct replanner *replanner, const struct monitor *monitor)
{
    for (int type = 0; type < monitor->machine->core_type_count; type++)
        if (!monitor->machine->core_types[type].hardware &&
            capacity_total(probe_capacity(monitor->machine, type, -1, counts_on_cpus(monitor))) >
                capacity_total(replanner->usable[type]))
            return true;
    return false;
}

static bool wants_counters(const struct plan *plan, int core_type)
{
    array_each (column, &plan->columns)
        if (column->bindings[core_type].missing == MISSING_UNSCHEDULED)
            return true;
    return plan_group_count(plan, core_type) > 1;
}

/* A replan leaves a gap, so it is due only if a group is crowded out or there is room to gain. */
bool replanner_is_due(struct replanner *replanner, const struct monitor *monitor)
{
    bool is_short = replanner->is_crowded_out;

    for (int type = 0; type < monitor->machine->core_type_count; type++)
        is_short |= counters_held(replanner, monitor->machine, type) > 0 &&
                    wants_counters(monitor->plan, type);
    if (!is_short) {
        replanner->backoff = 0;
        return replanner->is_stuck = false;
    }
    if (!replanner->backoff) {
        replanner->backoff = FIRST_BACKOFF;
        back_off(replanner);
    }
    if (replanner->is_crowded_out && !replanner->is_stuck)
        return true;
    if (os_now() < replanner->next_probe)
        return false;
    back_off(replanner);
    return counters_came_free(replanner, monitor);
}

void replanner_probe(struct replanner *replanner, const struct monitor *monitor)
{
    const struct starvation starved = monitor->starvation;

    replanner->watchdog = machine_read_watchdog();
    for (int type = 0; type < monitor->machine->core_type_count; type++) {
        bool is_starved = replanner->is_crowded_out && starved.core_type == type;
        struct capacity *usable = &replanner->usable[type], planned = monitor->plan->capacity[type];

        if (monitor->machine->core_types[type].hardware ||
            (replanner->is_crowded_out && !is_starved))
            continue;
        *usable = probe_capacity(monitor->machine, type, is_starved ? starved.cpu : -1,
                                 counts_on_cpus(monitor));
        /* The probe runs in this thread, so it misses a rival that follows only the target. */
        if (is_starved && capacity_total(*usable) >= capacity_total(planned) && planned.general > 1)
            *usable = (struct capacity){planned.general - 1, planned.fixed};
        replanner->is_stuck = is_starved && (planned.general <= 1 || !usable->general);
    }
}

void replanner_review(struct replanner *replanner, const struct monitor *monitor,
                      struct frame *frame)
{
    replanner->is_crowded_out = is_crowded_out(monitor, frame);
    /* The machine's diagnosis has already said so if there is no PMU at all. */
    array_each (column, &monitor->plan->columns)
        if (column->role == COLUMN_EVENT && column->missing == MISSING_UNSUPPORTED &&
            column->cause != CAUSE_NO_PMU)
            frame_note(frame, "%s: %s", column->metric.name, column->why);
    for (int type = 0; type < monitor->machine->core_type_count; type++) {
        const struct core_type *core = &monitor->machine->core_types[type];
        int held = counters_held(replanner, monitor->machine, type);
        bool is_starved = monitor->starvation.found && monitor->starvation.core_type == type;

        if (!plan_group_count(monitor->plan, type) && !wants_counters(monitor->plan, type))
            continue;
        if (held > 0)
            frame_note(frame, "Another user holds %d of the %d counters of %s", held,
                       capacity_total(core->nominal), core->name);
        else if (is_starved && !replanner->is_crowded_out)
            frame_note(frame, "Some tasks run too briefly for the kernel to rotate their groups, "
                              "so only the first is counted; choose fewer events");
        else if (is_starved)
            frame_note(frame, "%s took counters of %s; some events were not counted",
                       machine_read_watchdog() && !replanner->watchdog ? "The NMI watchdog"
                                                                       : "Another user",
                       core->name);
    }
}
