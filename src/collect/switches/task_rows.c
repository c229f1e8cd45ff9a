#include "collect/switches/task_rows.h"

#include <math.h>

#include "collect/switches/switch_sampler.h"
#include "event/event.h"
#include "proc/cgroup_names.h"
#include "proc/task_figures.h"

#define SWITCHES (1U << FIGURE_SWITCHES)

/* What sampling cannot tell, and /proc can. */
#define LOOKED_UP_FIGURES (1U << FIGURE_WAIT_TIME | 1U << FIGURE_SYSTEM_TIME)

/* By how much the scheduler's time may exceed perf's, or an estimate from bursts. */
#define CLOCK_SLACK 1.05
#define BURST_SLACK 2.0
#define LONGEST_TICK (10 * NS_PER_MS)

struct row_maker {
    struct frame *frame;
    const struct monitor *monitor;
    struct cgroup_index *cgroups;
    const struct charges *charges;
    unsigned figures; /* those to look up */
    unplaced_list *unplaced;
    struct row *part; /* one charge's counts, on their way into its rows */
};

bool cgroup_rows_wanted(const struct monitor *monitor)
{
    return monitor_wants(monitor, ROW_CGROUP) && !monitor->target->cgroup;
}

bool task_rows_wanted(const struct monitor *monitor)
{
    return monitor_wants(monitor, ROW_PROCESS) || monitor_wants(monitor, ROW_THREAD) ||
           monitor->opened || cgroup_rows_wanted(monitor);
}

/* Counts */

static int sole_core_type(const struct charge *charge)
{
    for (int type = 0; type < MAX_CORE_TYPES; type++)
        if (charge->time[type] > 0 &&
            charge_time(charge, type) == charge_time(charge, ANY_CORE_TYPE))
            return type;
    return ANY_CORE_TYPE;
}

static void count_groups(const struct row_maker *maker, const struct charge *charge)
{
    const struct plan *plan = maker->frame->plan;

    for (size_t i = 0; i < plan->counters.count; i++)
        maker->part->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
    for (size_t i = 0; i < plan->groups.count; i++) {
        const struct group *group = &plan->groups.at[i];

        if (group_can_be_sampled(group)) {
            struct reading reading = charge_reading(maker->charges, charge, group);

            row_add_reading(maker->part, plan, group, &reading);
        }
    }
    maker->part->estimated = charge->estimated;
    maker->part->core_type = sole_core_type(charge);
}

static bool is_in_focus(const struct monitor *monitor, const struct task *task)
{
    pid_t pid = task->leader->name.pid;

    return cgroup_rows_wanted(monitor) || monitor_in_focus(monitor, task->name.tid) ||
           monitor_in_focus(monitor, pid) || monitor->opened == pid;
}

/* Bursts slow the tasks that they sample, so /proc has the truer count of their switches. */
static unsigned looked_up_figures(const struct charges *charges)
{
    return figures_wanted(charges->plan) & (LOOKED_UP_FIGURES | (charges->has_gaps ? SWITCHES : 0));
}

static struct figures read_figures(const struct task *task, unsigned wanted)
{
    struct figures now = {0};

    if (wanted && !task->exited_at) {
        wanted |= 1U << FIGURE_BUSY_TIME;
        thread_figures_read(&now, task->name.pid, task->name.tid, wanted);
    }
    now.known &= wanted;
    return now;
}

void task_rows_prepare(const struct monitor *monitor, const struct charges *charges)
{
    unsigned wanted = looked_up_figures(charges);

    array_each (charge, &charges->all) {
        struct task *task = (*charge)->task;

        if (task && !task->figures.known && !task->read_late && is_in_focus(monitor, task)) {
            task->figures = read_figures(task, wanted);
            task->read_late = true;
        }
    }
}

/* A first reading from within the interval leaves out the time before it, so it is scaled. */
static void count_late_figures(const struct row_maker *maker, const struct figures *delta,
                               uint64_t busy)
{
    const struct plan *plan = maker->frame->plan;
    uint64_t seen = delta->known & 1U << FIGURE_BUSY_TIME ? delta->values[FIGURE_BUSY_TIME] : 0;
    double off_cpu = fmax(0, (double)maker->frame->interval - (double)busy);

    for (size_t i = 0; i < plan->counters.count; i++) {
        enum figure figure = plan->counters.at[i].figure;
        struct count *count = &maker->part->counts[i];

        if (!(delta->known & maker->figures & 1U << figure))
            continue;
        *count = count_from_part((double)delta->values[figure], busy,
                                 seen < busy ? (double)seen / (double)busy : 1);
        if (figure == FIGURE_WAIT_TIME)
            count->value = fmin(count->value, off_cpu);
    }
}

static void count_sampled_figures(const struct row_maker *maker, const struct charge *charge,
                                  struct figures figures)
{
    if (charge->task)
        figures_set(&figures, FIGURE_BUSY_TIME, charge_time(charge, ANY_CORE_TYPE));
    if (!(figures.known & SWITCHES))
        figures_set(&figures, FIGURE_SWITCHES, (uint64_t)llround(charge->switches));
    row_fill_figures(maker->part, maker->frame, &figures);
}

/* /proc speaks of all CPUs and cgroups, and of all the time since the task was last charged. */
static bool ran_elsewhere(const struct charge *latest, const struct figures *delta)
{
    double charged = 0;

    for (const struct charge *charge = latest; charge; charge = charge->earlier)
        charged += (double)charge_time(charge, ANY_CORE_TYPE) *
                   (charge->estimated ? BURST_SLACK : CLOCK_SLACK);
    return (double)delta->values[FIGURE_BUSY_TIME] > charged + (double)LONGEST_TICK;
}

/* /proc counts from a task's birth, so a task that is older than the run needs two readings. */
static void count_figures(const struct row_maker *maker, const struct charge *charge)
{
    struct task *task = charge->task;
    bool in_focus = is_in_focus(maker->monitor, task);
    struct figures now = read_figures(task, in_focus ? maker->figures : 0);
    struct figures delta = figures_since(&now, &task->figures);

    if (ran_elsewhere(charge, &delta))
        delta.known = 0;
    if (!charge->estimated || charge->earlier || task->read_late)
        delta.known &= ~SWITCHES;
    if (task->read_late) {
        count_late_figures(maker, &delta, charge_time(charge, ANY_CORE_TYPE));
        delta.known = 0;
    }
    count_sampled_figures(maker, charge, delta);
    if (in_focus)
        row_miss_figures(maker->part, maker->frame, maker->figures);
    task->figures = now;
    task->read_late = false;
}

static void add_part(const struct plan *plan, struct row *row, const struct row *part, bool is_new)
{
    bool same_type = is_new || row->core_type == part->core_type;

    row->core_type = same_type ? part->core_type : ANY_CORE_TYPE;
    row_add(row, part, plan);
}

/* Rows */

/* The owner and the command line are the process's, whichever thread the row is of. */
static void label(const struct row_maker *maker, struct row *row, struct task *task)
{
    const struct task_name *process = &task->leader->name;
    struct frame *frame = maker->frame;
    bool in_focus = monitor_in_focus(maker->monitor, task->name.tid);

    row->name = frame_text(frame, task->name.name ? task->name.name : "?");
    row->pid = process->pid;
    row->parent = process->parent;
    row->kernel_thread = process->kernel_thread;
    row->exited = task->exited_at != 0;
    if (process->user)
        row->user = frame_text(frame, process->user);
    if (process->command)
        row->command = frame_text(frame, process->command);
    if (in_focus && maker->monitor->interactive &&
        (!task->located || maker->monitor->opened == process->pid))
        task_locate(task, maker->cgroups);
    if (task->cgroup)
        row->cgroup = frame_text(frame, task->cgroup);
}

static struct row *add_to_task(const struct row_maker *maker, enum row_kind kind, struct task *task)
{
    size_t rows = maker->frame->rows[kind].count;
    struct row *row = frame_numbered_row(maker->frame, kind, task->name.tid, task->name.birth);
    bool is_new = maker->frame->rows[kind].count > rows;

    if (is_new)
        label(maker, row, task);
    add_part(maker->frame->plan, row, maker->part, is_new);
    return row;
}

struct row *task_rows_add_to_cgroup(struct frame *frame, const char *id, const struct row *counts)
{
    size_t rows = frame->rows[ROW_CGROUP].count;
    struct row *row = frame_cgroup_row(frame, id ? id : UNATTRIBUTED);

    add_part(frame->plan, row, counts, frame->rows[ROW_CGROUP].count > rows);
    return row;
}

static void add_to_own_cgroup(const struct row_maker *maker, const struct charge *charge)
{
    bool is_guess, spans_move = false;
    const char *id = task_cgroup_at(charge->task, maker->cgroups, charge->cgroup, &is_guess);

    for (const struct charge *each = charge->task->charge; each; each = each->earlier)
        spans_move |= each->spans_move;
    if (!is_guess || !maker->cgroups->mounts->point[HIERARCHY_CPUACCT]) {
        task_rows_add_to_cgroup(maker->frame, id, maker->part)->estimated |= spans_move;
        return;
    }
    struct row *counts =
        arena_copy(&maker->frame->arena, maker->part, 1, row_size(maker->frame->plan));
    counts->id = id ? frame_text(maker->frame, id) : NULL;
    *array_push(maker->unplaced) =
        (struct unplaced_task){counts, charge_time(charge, ANY_CORE_TYPE)};
}

/* What /proc says of the whole interval goes with the task's latest charge. */
static void add_charge(const struct row_maker *maker, const struct charge *charge)
{
    const struct monitor *monitor = maker->monitor;
    struct task *task = charge->task;
    const struct task_name *process = &task->leader->name;
    bool by_cgroup = cgroup_rows_wanted(monitor);
    bool shown = monitor->target->user == ANY_USER ||
                 (process->user && process->uid == monitor->target->user);

    if (!shown && !by_cgroup)
        return;
    count_groups(maker, charge);
    if (charge == task->charge)
        count_figures(maker, charge);
    else
        count_sampled_figures(maker, charge, (struct figures){0});
    if (by_cgroup)
        add_to_own_cgroup(maker, charge);
    if (shown && (monitor_wants(monitor, ROW_THREAD) || monitor->opened == process->pid))
        add_to_task(maker, ROW_THREAD, task);
    if (shown && monitor_wants(monitor, ROW_PROCESS))
        add_to_task(maker, ROW_PROCESS, task->leader)->exited &= task->exited_at != 0;
}

/* It has no time of any kind, since the CPU may have been idle for any part of its slices. */
static void add_unattributed(const struct row_maker *maker, const struct charge *charge)
{
    const struct plan *plan = maker->frame->plan;
    bool counted = false;

    count_groups(maker, charge);
    count_sampled_figures(maker, charge, (struct figures){0});
    for (size_t i = 0; i < plan->counters.count; i++) {
        if (encoding_is_clock(&plan->counters.at[i].encoding))
            maker->part->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
        counted |= maker->part->counts[i].value > 0;
    }
    if (counted && cgroup_rows_wanted(maker->monitor))
        task_rows_add_to_cgroup(maker->frame, NULL, maker->part);
    if (!counted || maker->monitor->target->user != ANY_USER)
        return;
    for (enum row_kind kind = ROW_PROCESS; kind <= ROW_THREAD; kind++)
        if (monitor_wants(maker->monitor, kind))
            add_part(plan, frame_row(maker->frame, kind, UNATTRIBUTED, 0), maker->part, true);
}

void task_rows_add(struct frame *frame, const struct monitor *monitor,
                   const struct charges *charges, struct cgroup_index *cgroups,
                   unplaced_list *unplaced)
{
    struct row_maker maker = {.frame = frame,
                              .monitor = monitor,
                              .cgroups = cgroups,
                              .charges = charges,
                              .unplaced = unplaced,
                              .figures = looked_up_figures(charges),
                              .part = xcalloc(1, row_size(frame->plan))};

    array_each (charge, &charges->all)
        if ((*charge)->task)
            add_charge(&maker, *charge);
    if (charges->unattributed)
        add_unattributed(&maker, charges->unattributed);
    free(maker.part);
}
