/*
 * The task table of a user who may not count whole CPUs. Every process comes from /proc, and the
 * user's own busiest threads also get evlists.
 */
#include <errno.h>

#include "collect/attach/busiest.h"
#include "os/kernel_file.h"
#include "os/os.h"
#include "proc/cgroup_files.h"
#include "proc/task_figures.h"

#define MOST_COUNTED_THREADS 64 /* an evlist slows each switch of its thread, so few get one */

struct entry {
    struct process process;
    uint64_t cpu_time;
    enum {
        ENTRY_OLD,     /* only its PID and CPU time are known, as it has yet to run */
        ENTRY_NEWBORN, /* the same, but born since the last scan, so its figures count from 0 */
        ENTRY_PROC,    /* looked up, and read from /proc alone */
        ENTRY_COUNTED, /* looked up, and the user's own, so its threads may get evlists */
    } state;
};

struct own_tasks {
    struct collector collector;
    struct attach_context context;
    struct map entries; /* by PID */
    struct cgroup_mounts mounts;
    uid_t uid;
    bool counts;  /* the plan has events that only an evlist can give */
    bool saw_all; /* at the last scan, so any other process is newborn */
};

static void free_entry(struct own_tasks *table, struct entry *entry)
{
    process_drop_threads(&entry->process, &table->context);
    task_names_forget(&table->context.names, entry->process.pid);
    free(entry);
}

static bool wants_thread_rows(const struct monitor *monitor, pid_t pid)
{
    return monitor_wants(monitor, ROW_THREAD) || monitor->opened == pid;
}

/* Listing threads is the costly part, and most rows are never on the screen. */
static bool wants_threads(const struct own_tasks *table, const struct entry *entry)
{
    const struct monitor *monitor = table->collector.monitor;

    return entry->state == ENTRY_COUNTED || wants_thread_rows(monitor, entry->process.pid) ||
           (monitor_in_focus(monitor, entry->process.pid) &&
            table->context.fallbacks & THREAD_ONLY_FIGURES);
}

/* Returns its name, or NULL if it is gone or belongs to another user than the one asked for. */
static const struct task_name *identify(struct own_tasks *table, struct entry *entry)
{
    struct process *process = &entry->process;
    uid_t wanted = table->collector.monitor->target->user;

    if (entry->state >= ENTRY_PROC && !process_is_there(process)) { /* its PID was reused */
        process_drop_threads(process, &table->context);
        task_names_forget(&table->context.names, process->pid);
        *entry = (struct entry){.process.pid = process->pid, .state = ENTRY_NEWBORN};
    }
    if (entry->state < ENTRY_PROC && process_find(process, process->pid) < 0)
        return NULL;
    if (entry->state == ENTRY_NEWBORN)
        process->figures.known = ALL_FIGURES;
    /* It has run, so it may have exec'd or changed its user. */
    if (wanted != ANY_USER || monitor_in_focus(table->collector.monitor, process->pid))
        task_names_refresh(&table->context.names, &process->pid, 1);
    const struct task_name *task = task_names_recent(&table->context.names, process->pid);
    entry->state = task && task->uid == table->uid && table->counts ? ENTRY_COUNTED : ENTRY_PROC;
    return task && (wanted == ANY_USER || task->uid == wanted) ? task : NULL;
}

static void follow_threads(struct own_tasks *table, struct entry *entry)
{
    struct process *process = &entry->process;
    bool were_listed = process->threads.count || process->figures.known == ALL_FIGURES;

    if (!wants_threads(table, entry)) {
        process_drop_threads(process, &table->context);
        return;
    }
    process_mark_unlisted(process);
    size_t found = process_list_threads(process);
    for (size_t i = process->threads.count - found; i < process->threads.count; i++) {
        if (were_listed)
            thread_count_from_birth(&process->threads.at[i]);
        process->threads.at[i].open_error = entry->state == ENTRY_COUNTED ? 0 : -EACCES;
    }
}

static struct figures read_whole(const struct own_tasks *table, struct entry *entry,
                                 uint64_t cpu_time)
{
    struct process *process = &entry->process;
    struct figures before = process->figures;

    figures_set(&before, FIGURE_BUSY_TIME, entry->cpu_time);
    process_figures_read(&process->figures, process->pid, table->context.fallbacks & ~BUSY, NULL);
    figures_set(&process->figures, FIGURE_BUSY_TIME, cpu_time);
    return figures_since(&process->figures, &before);
}

static void add_process_row(struct own_tasks *table, struct entry *entry,
                            const struct thread_sums *sums, const struct figures *whole)
{
    const struct monitor *monitor = table->collector.monitor;
    const struct process *process = &entry->process;
    const struct task_name *task = task_names_get(&table->context.names, process->pid);
    struct row *counts = row_scratch(monitor->plan);

    if (process->threads.count) {
        row_fill_from_sums(counts, &table->context, sums, whole);
    } else {
        row_add_uncounted(counts, monitor, whole->values[FIGURE_BUSY_TIME], MISSING_FORBIDDEN);
        row_fill_figures(counts, sums->frame, whole);
    }
    row_miss_figures(counts, sums->frame, table->context.fallbacks & PROCESS_FIGURES);
    struct row *row = rows_add(sums->rows, ROW_PROCESS, task, counts);
    free(counts);
    if (monitor_wants(monitor, ROW_CGROUP) ||
        (monitor->interactive && monitor_in_focus(monitor, process->pid))) {
        char *id = cgroup_of_task(&table->mounts, process->pid, process->pid);

        row->cgroup = frame_text(sums->frame, id ? id : "");
        free(id);
    }
}

static void collect_entry(struct own_tasks *table, struct entry *entry, uint64_t cpu_time,
                          struct thread_sums sums)
{
    const struct monitor *monitor = table->collector.monitor;
    struct process *process = &entry->process;

    if (!identify(table, entry))
        return;
    follow_threads(table, entry);
    struct figures whole = read_whole(table, entry, cpu_time);
    row_clear(sums.total, monitor->plan);
    sums.tells_apart = sums.thread_rows = wants_thread_rows(monitor, process->pid);
    process_collect(process, &table->context, &sums);
    sums_add_unseen_time(&sums, monitor, &whole);
    /* Without a baseline its threads weigh nothing yet, but one of them ran. */
    array_each (thread, &process->threads)
        thread->weight += !sums.figures.known;
    if (monitor->target->cpus.count) { /* only evlists know where it ran */
        whole = (struct figures){0};
        figures_set(&whole, FIGURE_BUSY_TIME, sums.counted_time);
    }
    if (whole.values[FIGURE_BUSY_TIME] && monitor_wants(monitor, ROW_PROCESS))
        add_process_row(table, entry, &sums, &whole);
    process_close_exited(process, &table->context);
}

/* The screen can wait a frame for all but the CPU time, and starts sooner for it. */
static void take_baseline(struct own_tasks *table, struct entry *entry)
{
    if (table->collector.monitor->interactive || !identify(table, entry))
        return;
    follow_threads(table, entry);
    read_whole(table, entry, entry->cpu_time);
    array_each (thread, &entry->process.threads) {
        thread_baseline(thread, &table->context);
        thread_weigh_by_lifetime(thread);
    }
}

/* A process that came and went between two scans shows only in the busy time of the CPUs. */
static void add_unattributed(const struct monitor *monitor, struct rows *rows)
{
    struct row *total = row_scratch(monitor->plan);

    for (size_t i = 0; i < monitor->plan->counters.count; i++) {
        if (monitor->plan->counters.at[i].figure != FIGURE_BUSY_TIME)
            total->counts[i].missing = MISSING_FORBIDDEN;
        else
            array_each (cpu, &rows->frame->rows[ROW_CPU])
                count_add(&total->counts[i], &(*cpu)->counts[i]);
    }
    total->estimated = true; /* by the ticks of /proc/stat */
    for (enum row_kind kind = ROW_PROCESS; kind <= ROW_THREAD; kind++) {
        struct balance balance = {0};

        if (!monitor_wants(monitor, kind))
            continue;
        balance_add(&balance, rows, kind, total);
        rows_add_unattributed(rows, kind, total, &balance, false);
        free(balance.counts);
    }
    free(total);
}

/* With no frame, takes the baseline. A process's clock is the cheapest sign that it has run. */
static void scan_processes(struct own_tasks *table, struct frame *frame)
{
    const struct monitor *monitor = table->collector.monitor;
    struct rows rows = {0};
    struct thread_sums sums = {.frame = frame, .rows = &rows, .total = row_scratch(monitor->plan)};
    struct busiest busiest = {.context = &table->context};
    struct map present = {0};
    struct entry *entry;
    intset pids = {0};
    uint64_t cpu_time;

    if (frame)
        rows_begin(&rows, frame, monitor->target->user, 1U << ROW_PROCESS | 1U << ROW_THREAD);
    bool sees_all = kernel_list_numbers(&pids, "/proc") == 0;
    array_each (pid, &pids) {
        if (os_process_cpu_time(*pid, &cpu_time) < 0) {
            sees_all &= task_stat_read(&(struct task_stat){0}, *pid, *pid) == -ESRCH;
            continue;
        }
        if (!(entry = map_get(&table->entries, (uint64_t)*pid))) {
            entry = xcalloc(1, sizeof *entry);
            *entry = (struct entry){.process.pid = *pid,
                                    .cpu_time = table->saw_all ? 0 : cpu_time,
                                    .state = table->saw_all ? ENTRY_NEWBORN : ENTRY_OLD};
        }
        map_put(&present, (uint64_t)*pid, entry);
        if (!frame)
            take_baseline(table, entry);
        else if (cpu_time != entry->cpu_time)
            collect_entry(table, entry, cpu_time, sums);
        else
            array_each (thread, &entry->process.threads)
                thread->weight /= 2;
        entry->cpu_time = cpu_time;

        if (entry->state == ENTRY_COUNTED)
            busiest_add_candidates(&busiest, &entry->process, false, true);
    }
    for (size_t cursor = 0; (entry = map_next(&table->entries, &cursor));)
        if (!map_get(&present, (uint64_t)entry->process.pid))
            free_entry(table, entry);
    map_free(&table->entries);
    table->entries = present;
    table->saw_all = sees_all;
    busiest_open(&busiest, MOST_COUNTED_THREADS);
    array_free(&pids);
    free(sums.total);
    if (frame && monitor->target->user == ANY_USER && !monitor->target->cpus.count)
        add_unattributed(monitor, &rows);
    rows_end(&rows);
}

static bool needs_evlists(const struct monitor *monitor)
{
    array_each (group, &monitor->plan->groups)
        for (size_t i = 0; group_counts_on(monitor->machine, group, -1) && i < group->count; i++)
            if (!monitor->plan->counters.at[group->first + i].figure || monitor->target->cpus.count)
                return true;
    return false;
}

static bool wants_tasks(const struct monitor *monitor)
{
    return monitor_wants(monitor, ROW_PROCESS) || monitor_wants(monitor, ROW_THREAD);
}

static int start(struct collector *collector, UNUSED struct error *error)
{
    struct own_tasks *table = (struct own_tasks *)collector;
    const struct monitor *monitor = collector->monitor;

    table->counts = monitor->machine->access.tasks && needs_evlists(monitor);
    table->saw_all = false;
    attach_context_start(&table->context, false, true);
    if (wants_tasks(monitor) && !monitor->interactive)
        scan_processes(table, NULL); /* looks tasks up and opens their evlists, which is slow */
    return 0;
}

static void first_read(struct collector *collector)
{
    if (wants_tasks(collector->monitor))
        scan_processes((struct own_tasks *)collector, NULL);
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct own_tasks *table = (struct own_tasks *)collector;

    if (!wants_tasks(collector->monitor))
        return;
    scan_processes(table, frame);
    if (collector->monitor->target->cpus.count)
        frame_note(frame, "only your own busiest tasks can be narrowed to some CPUs");
}

static void stop(struct collector *collector)
{
    struct own_tasks *table = (struct own_tasks *)collector;
    struct entry *entry;

    for (size_t cursor = 0; (entry = map_next(&table->entries, &cursor));)
        free_entry(table, entry);
    map_free(&table->entries);
    attach_context_stop(&table->context);
}

static void destroy(struct collector *collector)
{
    struct own_tasks *table = (struct own_tasks *)collector;

    stop(collector);
    task_names_free(&table->context.names);
    cgroup_mounts_free(&table->mounts);
    free(table);
}

struct collector *own_tasks_collector_new(struct monitor *monitor)
{
    static const struct collector_ops ops = {.start = start,
                                             .first_read = first_read,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy};
    struct own_tasks *table = xcalloc(1, sizeof *table);
    struct os_self self;

    os_describe_self(&self);
    table->collector = (struct collector){.ops = &ops, .monitor = monitor};
    table->context.monitor = monitor;
    table->uid = self.uid;
    cgroup_mounts_find(&table->mounts);
    return &table->collector;
}
