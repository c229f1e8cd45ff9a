#include "collect/task_status.h"

#include <string.h>

#include "proc/task_figures.h"

#define STATUS_FIGURES (1U << FIGURE_RESIDENT_BYTES | 1U << FIGURE_LAST_CPU | 1U << FIGURE_STATE)
#define MOST_CACHED_NAMES 4096

/* Fails for a task that is gone, and for a later one that has taken its ID. */
static bool read_stat(struct task_stat *stat, const struct row *row)
{
    return row->pid > 0 && !row->exited && task_stat_read(stat, row->pid, row->number) == 0 &&
           (!row->birth || row->birth == stat->birth);
}

static void add_status(struct frame *frame, struct row *row)
{
    struct figures figures = {0};
    struct task_stat stat;

    if (read_stat(&stat, row)) {
        const char *state = strchr(TASK_STATES, stat.state);

        row->state = frame_text(frame, (char[]){stat.state, '\0'});
        row->last_cpu = stat.last_cpu;
        row->resident_bytes = stat.resident_bytes;
        figures_set(&figures, FIGURE_RESIDENT_BYTES, stat.resident_bytes);
        figures_set(&figures, FIGURE_LAST_CPU, (uint64_t)stat.last_cpu);
        if (state)
            figures_set(&figures, FIGURE_STATE, (uint64_t)(state - TASK_STATES));
    } else if (row->exited) {
        figures_set(&figures, FIGURE_RESIDENT_BYTES, 0);
        figures_set(&figures, FIGURE_STATE, (uint64_t)(strchr(TASK_STATES, 'X') - TASK_STATES));
    }
    row_fill_figures(row, frame, &figures);
}

/* Returns the parent of the row that it added, or 0 if the process is gone. */
static pid_t add_ancestor(struct frame *frame, struct map *known, struct task_names *names,
                          pid_t pid)
{
    const struct task_name *name = task_names_get(names, pid);
    struct task_stat stat;

    if (task_stat_read(&stat, pid, pid) < 0)
        return 0;
    if (name && name->birth != stat.birth)
        task_names_forget(names, pid);
    if (!(name = task_names_recent(names, pid)))
        return 0;
    struct row *row = frame_task_row(frame, ROW_ANCESTOR, name);

    map_put(known, (uint64_t)pid, row);
    return row->parent = stat.parent;
}

/*
 * The tree of a command ends at the command, or one orphan would bring in everything between init
 * and hwtop. An orphan keeps the parent that it was first seen with.
 */
static void add_ancestors(struct frame *frame, const struct monitor *monitor,
                          struct task_names *names)
{
    const row_list *processes = frame_rows(frame, ROW_PROCESS);
    pid_t command = target_is_command(monitor->target) ? monitor->child.pid : 0;
    struct map known = {0};

    if (names->by_tid.count > MOST_CACHED_NAMES)
        task_names_free(names);
    array_each (row, processes) {
        struct task_stat stat;

        if (!command && read_stat(&stat, *row)) /* an orphan's parent changes */
            (*row)->parent = stat.parent;
        map_put(&known, (uint64_t)(*row)->pid, *row);
    }
    array_each (row, processes) {
        pid_t below = (*row)->pid, pid = (*row)->parent;

        while (below != command && pid > 0 && !map_get(&known, (uint64_t)pid)) {
            below = pid;
            pid = add_ancestor(frame, &known, names, pid);
        }
    }
    map_free(&known);
}

void task_status_add(struct frame *frame, const struct monitor *monitor,
                     struct task_names *ancestors)
{
    bool has_column = figures_wanted(frame->plan) & STATUS_FIGURES;

    for (enum row_kind kind = ROW_PROCESS; kind <= ROW_THREAD && (has_column || monitor->opened);
         kind++)
        array_each (row, &frame->rows[kind])
            if ((has_column || (*row)->pid == monitor->opened) &&
                monitor_in_focus(monitor, (*row)->number))
                add_status(frame, *row);
    if (ancestors)
        add_ancestors(frame, monitor, ancestors);
}
