#include "collect/replan.h"

#include "os/os.h"
#include "plan/planner.h"
#include "probe/probe.h"

#define FIRST_BACKOFF (5 * NS_PER_SECOND)
#define LAST_BACKOFF (320 * NS_PER_SECOND)
#define TASK_ROWS (1U << ROW_PROCESS | 1U << ROW_NAME | 1U << ROW_THREAD | 1U << ROW_CGROUP)

struct replanner replanner_new(const struct machine *machine, const struct catalog *catalog)
{
    struct replanner replanner = {.catalog = catalog};

    for (int type = 0; type < machine->core_type_count; type++)
        replanner.usable[type] = machine->core_types[type].usable;
    return replanner;
}

static bool counts_on_cpus(const struct run *run)
{
    return !target_is_tasks(run->target) && run->machine->access.cpus;
}

struct plan_use run_plan_use(const struct run *run, unsigned row_kinds)
{
    const struct target *target = run->target;
    bool whole_cpus = !target_is_tasks(target) && !target->cgroup;

    bool by_code = row_kinds & (1U << ROW_FUNCTION | 1U << ROW_LINE);

    return (struct plan_use){.whole_cpus = whole_cpus,
                             .in_cgroup = target->cgroup != NULL,
                             .whole_cores = whole_cpus && !target->cpus.count && !by_code &&
                                            !(row_kinds & (TASK_ROWS | 1U << ROW_CPU)),
                             .sampled = by_code,
                             .context = run->interactive};
}

/* The core type of the first group that opens and then never runs, or ANY_CORE_TYPE. */
static int stalled_core_type(const struct run *run, const struct plan *plan)
{
    array_each (group, &plan->groups) {
        struct encoding events[GROUP_MAX_COUNTERS];

        for (size_t i = 0; i < group->count; i++)
            events[i] = plan->counters.at[group->first + i].encoding;
        if (group->core_type != ANY_CORE_TYPE &&
            !probe_group_runs(run->machine, group->core_type, -1, counts_on_cpus(run), events,
                              group->count))
            return group->core_type;
    }
    return ANY_CORE_TYPE;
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

int replanner_preview(const struct replanner *replanner, const struct run *run,
                      const struct preset *preset, unsigned row_kinds, struct plan **plan,
                      struct error *error)
{
    struct findings findings = findings_now(replanner, run->machine);
    int status = plan_with_findings(run->machine, replanner->catalog, preset,
                                    run_plan_use(run, row_kinds), &findings, plan, error);

    array_free(&findings.events);
    return status;
}

/*
 * A PMU may have limits that no CPU file tells of, and smaller groups get round them. If even the
 * smallest stall, size is not the trouble: the first plan stands, and runs once counters come free.
 */
int replanner_plan(struct replanner *replanner, const struct run *run, const struct preset *preset,
                   unsigned row_kinds, struct plan **plan, struct error *error)
{
    struct findings findings = findings_now(replanner, run->machine);
    struct plan_use use = run_plan_use(run, row_kinds);
    int status =
        plan_with_findings(run->machine, replanner->catalog, preset, use, &findings, plan, error);
    struct plan *attempt = status ? NULL : plan_ref(*plan);

    for (int type; attempt && (type = stalled_core_type(run, attempt)) != ANY_CORE_TYPE;) {
        plan_unref(attempt);
        attempt = NULL;
        if (replanner->usable[type].general && --findings.usable[type].general > 0)
            plan_with_findings(run->machine, replanner->catalog, preset, use, &findings, &attempt,
                               error);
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
           capacity_total(replanner->usable[type]) - machine->watchdog;
}

bool replanner_is_due(struct replanner *replanner, const struct run *run)
{
    bool is_short = false;

    array_each (group, &run->plan->groups)
        is_short |= group->core_type != ANY_CORE_TYPE &&
                    counters_held(replanner, run->machine, group->core_type) > 0 &&
                    plan_group_count(run->plan, group->core_type) > 1;
    if (!is_short && !run->starvation.found) {
        replanner->next_probe = replanner->backoff = 0;
        return false;
    }
    if (!replanner->backoff) {
        replanner->backoff = FIRST_BACKOFF;
        replanner->next_probe = run->starvation.found ? 0 : os_now() + FIRST_BACKOFF;
    }
    return os_now() >= replanner->next_probe || (run->starvation.found && !replanner->is_stuck);
}

/* The probe runs in this thread, so it misses a rival that follows only the target. */
static void shrink_below_plan(struct replanner *replanner, const struct run *run, int core_type)
{
    struct capacity *usable = &replanner->usable[core_type];
    struct capacity planned = run->plan->capacity[core_type];

    if (capacity_total(*usable) >= capacity_total(planned) && planned.general > 1)
        *usable = (struct capacity){planned.general - 1, planned.fixed};
}

void replanner_probe(struct replanner *replanner, const struct run *run)
{
    const struct starvation starved = run->starvation;

    for (int type = 0; type < run->machine->core_type_count; type++)
        if (!run->machine->core_types[type].hardware &&
            (!starved.found || starved.core_type == type))
            replanner->usable[type] = probe_capacity(
                run->machine, type, starved.found ? starved.cpu : -1, counts_on_cpus(run));
    if (starved.found)
        shrink_below_plan(replanner, run, starved.core_type);
    replanner->is_stuck = starved.found && (run->plan->capacity[starved.core_type].general <= 1 ||
                                            !replanner->usable[starved.core_type].general);
    replanner->next_probe = os_now() + replanner->backoff;
    replanner->backoff = replanner->backoff < LAST_BACKOFF ? 2 * replanner->backoff : LAST_BACKOFF;
}

void replanner_note(const struct replanner *replanner, const struct run *run, struct frame *frame)
{
    /* The machine's diagnosis has already said so if there is no PMU at all. */
    array_each (column, &run->plan->columns)
        if (column->role == COLUMN_EVENT && column->missing == MISSING_UNSUPPORTED &&
            column->cause != CAUSE_NO_PMU)
            frame_note(frame, "%s: %s", column->metric.name, column->why);
    for (int type = 0; type < run->machine->core_type_count; type++) {
        const struct core_type *core = &run->machine->core_types[type];
        int held = counters_held(replanner, run->machine, type);

        if (!plan_group_count(run->plan, type))
            continue;
        if (run->starvation.found && run->starvation.core_type == type && held <= 0)
            frame_note(frame, "Another user took counters of %s; some events were not counted",
                       core->name);
        else if (held > 0)
            frame_note(frame, "Another user holds %d of the %d counters of %s", held,
                       capacity_total(core->nominal), core->name);
    }
}
