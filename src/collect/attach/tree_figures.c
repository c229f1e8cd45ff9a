#include "collect/attach/tree_figures.h"

#include <sys/param.h>

#include "proc/task_figures.h"

static bool read_process(struct tree_figures *figures, struct process *process, unsigned wanted)
{
    struct figures own, reaped;

    if (process->state == PROCESS_GONE ||
        process_figures_read(&own, process->pid, wanted, &reaped) < 0)
        return false;
    const struct figures reaped_since = figures_since(&reaped, &process->reaped);
    process->delta = figures_since(&own, &process->figures);
    process->figures = own;
    process->reaped = reaped;
    figures_add(&figures->own, &process->delta);
    figures_add(&figures->reaped, &reaped_since);
    return true;
}

/* A parent that was read just before it reaped shows the child one read late, or else never. */
void tree_figures_read(struct tree_figures *figures, struct process *processes, size_t count,
                       unsigned wanted)
{
    struct figures gone = {0};

    figures->own = figures->reaped = (struct figures){0};
    for (struct process *process = processes; wanted && process < processes + count; process++) {
        if (read_process(figures, process, wanted))
            continue;
        figures_add(&gone, &process->figures);
        figures_add(&gone, &process->reaped);
        process->figures = process->reaped = process->delta = (struct figures){0};
    }
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        uint64_t due = figures->due.values[figure] + gone.values[figure];
        uint64_t paid = MIN(due, figures->reaped.values[figure]);

        figures->reaped.values[figure] -= paid;
        figures->due.values[figure] = MIN(due - paid, gone.values[figure]);
    }
    figures->own.known &= wanted;
    figures->reaped.known &= figures->own.known;
}
