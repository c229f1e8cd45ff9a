/* The task table of a user who may not count whole CPUs. */
#include <errno.h>

#include "collect/attach/busiest.h"
#include "os/kernel_file.h"
#include "os/os.h"
#include "proc/cgroup_files.h"
#include "proc/task_figures.h"

#define SEATS 64 /* a tap slows each switch of its thread, so few get one */

struct resident {
    struct process process;
    uint64_t cpu_time;
    bool is_found; /* else only its PID is known: it has yet to run */
    bool is_new;   /* born since the start, so all its figures count from 0 */
    bool is_own;
};

struct own_tasks {
    struct collector collector;
    struct pursuit pursuit;
    struct map residents; /* by PID */
    struct cgroup_mounts mounts;
    uid_t uid;
    bool counts; /* the plan has events that only a tap can give */
    bool is_started;
    bool saw_all; /* at the last roll, so any other process is newborn */
};

static void evict(struct own_tasks *table, struct resident *resident)
{
    process_drop_threads(&resident->process, &table->pursuit);
    task_names_forget(&table->pursuit.names, resident->process.pid);
    free(resident);
}

static bool wants_thread_rows(const struct run *run, pid_t pid)
{
    return run_wants(run, ROW_THREAD) || run->opened == pid;
}

/* Listing threads is the costly part, and most rows are never on the screen. */
static bool wants_threads(const struct own_tasks *table, const struct resident *resident)
{
    const struct run *run = table->collector.run;

    return resident->is_own || wants_thread_rows(run, resident->process.pid) ||
           (run_in_focus(run, resident->process.pid) &&
            table->pursuit.stand_ins & THREAD_ONLY_FIGURES);
}

/* Returns its name, or NULL if it is gone or belongs to another user than the one asked for. */
static const struct task_name *identify(struct own_tasks *table, struct resident *resident)
{
    struct process *process = &resident->process;
    uid_t wanted = table->collector.run->target->user;

    if (resident->is_found && !process_is_there(process)) { /* its PID has a new holder */
        process_drop_threads(process, &table->pursuit);
        task_names_forget(&table->pursuit.names, process->pid);
        *resident = (struct resident){.process.pid = process->pid, .is_new = true};
    }
    if (!resident->is_found && process_find(process, process->pid) < 0)
        return NULL;
    resident->is_found = true;
    const struct task_name *task = task_names_recent(&table->pursuit.names, process->pid);
    resident->is_own = task && task->uid == table->uid && table->counts;
    return task && (wanted == ANY_USER || task->uid == wanted) ? task : NULL;
}

static void follow_threads(struct own_tasks *table, struct resident *resident)
{
    struct process *process = &resident->process;
    bool were_listed = process->threads.count || resident->is_new;

    if (!wants_threads(table, resident)) {
        process_drop_threads(process, &table->pursuit);
        return;
    }
    size_t found = process_list_threads(process);
    for (size_t i = process->threads.count - found; i < process->threads.count; i++) {
        process->threads.at[i].figures.known = were_listed ? ~0U : 0;
        process->threads.at[i].refusal = resident->is_own ? 0 : -EACCES;
    }
}

static struct figures read_whole(const struct own_tasks *table, struct resident *resident,
                                 uint64_t cpu_time)
{
    struct process *process = &resident->process;
    struct figures before = process->figures;

    before.known |= resident->is_new ? ~0U : 0;
    figures_set(&before, FIGURE_BUSY_TIME, resident->cpu_time);
    process_figures_read(&process->figures, process->pid, table->pursuit.stand_ins & ~BUSY, false);
    figures_set(&process->figures, FIGURE_BUSY_TIME, cpu_time);
    return figures_since(&process->figures, &before);
}

static void add_process_row(struct own_tasks *table, struct resident *resident,
                            const struct harvest *harvest, const struct figures *whole)
{
    const struct run *run = table->collector.run;
    const struct process *process = &resident->process;
    const struct task_name *task = task_names_get(&table->pursuit.names, process->pid);
    struct row *row = frame_task_row(harvest->frame, ROW_PROCESS, task);

    if (process->threads.count) {
        row_settle_harvest(row, &table->pursuit, harvest, whole);
    } else {
        row_add_untapped(row, run, whole->values[FIGURE_BUSY_TIME], MISSING_FORBIDDEN);
        row_fill_figures(row, harvest->frame, whole);
    }
    row_miss_figures(row, harvest->frame, table->pursuit.stand_ins & PROCESS_FIGURES);
    if (run_wants(run, ROW_CGROUP) || (run->interactive && run_in_focus(run, process->pid))) {
        char *id = cgroup_of_task(&table->mounts, process->pid, process->pid);

        row->cgroup = frame_text(harvest->frame, id ? id : "");
        free(id);
    }
}

static void collect_resident(struct own_tasks *table, struct resident *resident, uint64_t cpu_time,
                             struct harvest harvest)
{
    const struct run *run = table->collector.run;
    struct process *process = &resident->process;

    if (!identify(table, resident))
        return;
    follow_threads(table, resident);
    struct figures whole = read_whole(table, resident, cpu_time);
    row_clear(harvest.total, run->plan);
    harvest.thread_rows = wants_thread_rows(run, process->pid);
    array_each (thread, &process->threads)
        thread_collect(thread, &table->pursuit, &harvest);
    harvest_add_unseen_time(&harvest, run, &whole);
    /* Without a baseline its threads weigh nothing yet, but one of them ran. */
    array_each (thread, &process->threads)
        thread->weight += !harvest.figures.known;
    if (run->target->cpus.count) { /* only taps know where it ran */
        whole = (struct figures){0};
        figures_set(&whole, FIGURE_BUSY_TIME, harvest.tapped_time);
    }
    if (whole.values[FIGURE_BUSY_TIME] && run_wants(run, ROW_PROCESS))
        add_process_row(table, resident, &harvest, &whole);
    process_bury_threads(process, &table->pursuit);
}

/* The screen can wait a frame for all but the CPU time, and starts sooner for it. */
static void take_baseline(struct own_tasks *table, struct resident *resident)
{
    if (table->collector.run->interactive || !identify(table, resident))
        return;
    follow_threads(table, resident);
    read_whole(table, resident, resident->cpu_time);
    array_each (thread, &resident->process.threads) {
        thread_rebase(thread, &table->pursuit);
        thread_weigh_by_lifetime(thread);
    }
}

/* With no frame, takes the baseline. A process's clock is the cheapest sign that it has run. */
static void take_roll(struct own_tasks *table, struct frame *frame)
{
    struct harvest harvest = {.frame = frame, .total = row_scratch(table->collector.run->plan)};
    struct election election = {.pursuit = &table->pursuit};
    struct map present = {0};
    struct resident *resident;
    intset pids = {0};
    uint64_t cpu_time;

    bool sees_all = kernel_list_numbers(&pids, "/proc") == 0;
    array_each (pid, &pids) {
        if (os_process_cpu_time(*pid, &cpu_time) < 0) {
            sees_all &= task_stat_read(&(struct task_stat){0}, *pid, *pid) == -ESRCH;
            continue;
        }
        if (!(resident = map_get(&table->residents, (uint64_t)*pid))) {
            resident = xcalloc(1, sizeof *resident);
            *resident = (struct resident){.process.pid = *pid,
                                          .cpu_time = table->saw_all ? 0 : cpu_time,
                                          .is_new = table->saw_all};
        }
        map_put(&present, (uint64_t)*pid, resident);
        if (!frame)
            take_baseline(table, resident);
        else if (cpu_time != resident->cpu_time)
            collect_resident(table, resident, cpu_time, harvest);
        else
            array_each (thread, &resident->process.threads)
                thread->weight /= 2;
        resident->cpu_time = cpu_time;
        resident->is_new = false;
        if (resident->is_own)
            election_enter(&election, &resident->process, false, true);
    }
    for (size_t cursor = 0; (resident = map_next(&table->residents, &cursor));)
        if (!map_get(&present, (uint64_t)resident->process.pid))
            evict(table, resident);
    map_free(&table->residents);
    table->residents = present;
    table->saw_all = sees_all;
    election_hold(&election, SEATS);
    array_free(&pids);
    free(harvest.total);
}

static bool needs_taps(const struct run *run)
{
    array_each (group, &run->plan->groups)
        for (size_t i = 0; group_counts_on(run->machine, group, -1) && i < group->count; i++)
            if (!run->plan->counters.at[group->first + i].figure || run->target->cpus.count)
                return true;
    return false;
}

static int start(struct collector *collector, struct error *error)
{
    struct own_tasks *table = (struct own_tasks *)collector;
    const struct run *run = collector->run;

    (void)error;
    table->is_started = run_wants(run, ROW_PROCESS) || run_wants(run, ROW_THREAD);
    table->counts = run->machine->access.tasks && needs_taps(run);
    table->saw_all = false;
    pursuit_start(&table->pursuit, false, true);
    if (table->is_started)
        take_roll(table, NULL);
    return 0;
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct own_tasks *table = (struct own_tasks *)collector;

    if (!table->is_started)
        return;
    take_roll(table, frame);
    if (collector->run->target->cpus.count)
        frame_note(frame, "only your own busiest tasks can be narrowed to some CPUs");
}

static void stop(struct collector *collector)
{
    struct own_tasks *table = (struct own_tasks *)collector;
    struct resident *resident;

    for (size_t cursor = 0; (resident = map_next(&table->residents, &cursor));)
        evict(table, resident);
    map_free(&table->residents);
    pursuit_stop(&table->pursuit);
}

static void destroy(struct collector *collector)
{
    struct own_tasks *table = (struct own_tasks *)collector;

    stop(collector);
    task_names_free(&table->pursuit.names);
    cgroup_mounts_free(&table->mounts);
    free(table);
}

struct collector *own_tasks_collector_new(struct run *run)
{
    static const struct collector_ops ops = {
        .start = start, .stop = stop, .collect = collect, .destroy = destroy};
    struct own_tasks *table = xcalloc(1, sizeof *table);
    struct os_self self;

    os_describe_self(&self);
    table->collector = (struct collector){.ops = &ops, .run = run};
    table->pursuit.run = run;
    table->uid = self.uid;
    cgroup_mounts_find(&table->mounts);
    return &table->collector;
}
