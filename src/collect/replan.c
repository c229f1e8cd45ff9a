#include "collect/replan.h"

#include <string.h>

#include "os/os.h"
#include "probe/probe.h"

#define FIRST_PATIENCE (5 * NS_PER_SECOND)
#define LAST_PATIENCE (320 * NS_PER_SECOND)
#define TASK_ROWS (1U << ROW_PROCESS | 1U << ROW_NAME | 1U << ROW_THREAD | 1U << ROW_CGROUP)

static bool counts_on_cpus(const struct run *run)
{
    return !target_is_tasks(run->target) && run->machine->access.cpus;
}

struct plan_use fitting_use(const struct run *run, unsigned row_kinds)
{
    const struct target *target = run->target;
    bool whole_cpus = !target_is_tasks(target) && !target->cgroup;
    unsigned sampled_rows = target->cgroup ? TASK_ROWS & ~(1U << ROW_CGROUP) : TASK_ROWS;

    return (struct plan_use){.whole_cpus = whole_cpus,
                             .in_cgroup = target->cgroup != NULL,
                             .whole_cores = whole_cpus && !target->cpus.count &&
                                            !(row_kinds & (TASK_ROWS | 1U << ROW_CPU)),
                             .sampled = counts_on_cpus(run) && (row_kinds & sampled_rows),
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

/*
 * A PMU may have limits that no CPU file tells of, and smaller groups get round them. If even the
 * smallest stall, size is not the trouble: the first plan stands, and runs once counters come free.
 */
int fitting_plan(const struct fitting *fitting, struct run *run, const struct preset *preset,
                 struct plan_use use, struct plan **plan, struct error *error)
{
    struct core_type *types = run->machine->core_types;
    struct capacity probed[MAX_CORE_TYPES];
    struct plan *first, *trial;

    for (int type = 0; type < run->machine->core_type_count; type++) {
        probed[type] = types[type].usable;
        if (!probed[type].general)
            types[type].usable = types[type].nominal;
    }
    int status = plan_build(run->machine, fitting->catalog, preset, use, &first, error);
    trial = status ? NULL : plan_ref(first);
    for (int type; trial && (type = stalled_core_type(run, trial)) != ANY_CORE_TYPE;) {
        plan_unref(trial);
        trial = NULL;
        if (probed[type].general && --types[type].usable.general > 0)
            plan_build(run->machine, fitting->catalog, preset, use, &trial, error);
    }
    for (int type = 0; type < run->machine->core_type_count; type++)
        types[type].usable = probed[type];
    if (status)
        return status;
    *plan = trial ? trial : plan_ref(first);
    plan_unref(first);
    return 0;
}

/* Beyond the watchdog's one. */
static int counters_held(const struct machine *machine, int core_type)
{
    const struct core_type *type = &machine->core_types[core_type];

    return type->hardware ? 0
                          : capacity_total(type->nominal) - capacity_total(type->usable) -
                                (machine->watchdog ? 1 : 0);
}

bool fitting_is_due(struct fitting *fitting, const struct run *run)
{
    bool is_short = false;

    array_each (group, &run->plan->groups)
        is_short |= group->core_type != ANY_CORE_TYPE &&
                    counters_held(run->machine, group->core_type) > 0 &&
                    plan_group_count(run->plan, group->core_type) > 1;
    if (!is_short && !run->starvation.found) {
        fitting->next_look = fitting->patience = 0;
        return false;
    }
    if (!fitting->patience) {
        fitting->patience = FIRST_PATIENCE;
        fitting->next_look = run->starvation.found ? 0 : os_now() + FIRST_PATIENCE;
    }
    return os_now() >= fitting->next_look || (run->starvation.found && !fitting->is_stuck);
}

/* The probe runs in this thread, so it misses a rival that follows only the target. */
static void shrink_below_plan(struct run *run, int core_type)
{
    struct capacity *usable = &run->machine->core_types[core_type].usable;
    struct capacity planned = run->plan->capacity[core_type];

    if (capacity_total(*usable) >= capacity_total(planned) && planned.general > 1)
        *usable = (struct capacity){planned.general - 1, planned.fixed};
}

void fitting_probe(struct fitting *fitting, struct run *run)
{
    const struct starvation starved = run->starvation;

    for (int type = 0; type < run->machine->core_type_count; type++)
        if (!run->machine->core_types[type].hardware &&
            (!starved.found || starved.core_type == type))
            probe_capacity(run->machine, type, starved.found ? starved.cpu : -1,
                           counts_on_cpus(run));
    if (starved.found)
        shrink_below_plan(run, starved.core_type);
    fitting->is_stuck =
        starved.found && (run->plan->capacity[starved.core_type].general <= 1 ||
                          !run->machine->core_types[starved.core_type].usable.general);
    fitting->next_look = os_now() + fitting->patience;
    fitting->patience = fitting->patience < LAST_PATIENCE ? 2 * fitting->patience : LAST_PATIENCE;
}

void fitting_note(const struct run *run, struct frame *frame)
{
    /* Where the machine's diagnosis does not explain an event that the user named, this does. */
    array_each (column, &run->plan->columns)
        if (column->role == COLUMN_EVENT && column->missing == MISSING_UNSUPPORTED &&
            !strstr(column->why, "hardware counters"))
            frame_note(frame, "%s: %s", column->metric.name, column->why);
    for (int type = 0; type < run->machine->core_type_count; type++) {
        const struct core_type *core = &run->machine->core_types[type];
        int held = counters_held(run->machine, type);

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
