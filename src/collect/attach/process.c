#include "collect/attach/process.h"

#include <errno.h>

#include "os/kernel_file.h"
#include "proc/task_figures.h"

#define MOST_COVERAGE 0.99 /* of a sum that is known to have a gap */

int process_find(struct process *process, pid_t pid)
{
    struct task_stat stat;
    int status = task_stat_read(&stat, pid, pid);

    if (status == 0)
        *process = (struct process){.pid = pid, .birth = stat.birth, .is_changing = true};
    return status;
}

bool process_is_there(struct process *process)
{
    struct task_stat stat;

    if (!process->is_gone) {
        int status = task_stat_read(&stat, process->pid, process->pid);

        process->is_gone = status == -ESRCH || (status == 0 && stat.birth != process->birth);
    }
    return !process->is_gone;
}

struct thread *process_add_thread(struct process *process, pid_t tid)
{
    struct thread *thread = array_push(&process->threads);

    *thread = (struct thread){.pid = process->pid, .tid = tid, .is_running = true};
    return thread;
}

size_t process_list_threads(struct process *process)
{
    size_t before = process->threads.count;
    intset listed = {0}, known = {0};

    if (process->is_handpicked || process->is_gone)
        return 0;
    int status = kernel_list_numbers(&listed, "/proc/%d/task", process->pid);
    array_each (thread, &process->threads)
        if (!thread->is_gone || thread->tid == process->pid) /* it stays listed as a zombie */
            intset_add(&known, thread->tid);
    if (process_is_there(process))
        array_each (tid, &listed)
            if (!intset_has(&known, *tid))
                process_add_thread(process, *tid);
    /* A newcomer may have started another before it could be watched. */
    process->is_changing = status < 0 || process->threads.count > before;
    array_free(&listed);
    array_free(&known);
    return process->threads.count - before;
}

static bool has_escaped(const struct thread *thread, const struct pursuit *pursuit)
{
    const struct task_name *name = task_names_get(&pursuit->names, thread->tid);
    struct task_stat stat;

    return thread->gate.page && task_stat_read(&stat, thread->pid, thread->tid) == 0 &&
           !stat.exiting && (!name || name->birth == stat.birth);
}

static bool bury(struct thread *thread, struct pursuit *pursuit)
{
    bool escaped = has_escaped(thread, pursuit);

    if (gate_is_childless(&thread->gate))
        tap_close(&thread->lineage);
    tap_close(&thread->own);
    gate_close(&thread->gate);
    thread->news = 0;
    thread->is_covered = false;
    thread->is_gone = !escaped;
    if (thread->is_gone && thread->tid != thread->pid)
        task_names_forget(&pursuit->names, thread->tid);
    return escaped;
}

bool process_bury_threads(struct process *process, struct pursuit *pursuit)
{
    bool escaped = false;
    size_t kept = 0;

    for (size_t i = 0; i < process->threads.count; i++) {
        struct thread *thread = &process->threads.at[i];

        if (!thread->is_gone &&
            (thread->news & GATE_EXIT || thread->refusal == -ESRCH || process->is_gone))
            escaped |= bury(thread, pursuit);
        if (thread->is_gone && thread->tid != process->pid && !tap_is_open(&thread->lineage))
            continue;
        if (kept++ < i)
            process->threads.at[kept - 1] = *thread;
    }
    process->threads.count = kept;
    return escaped;
}

void process_drop_threads(struct process *process, struct pursuit *pursuit)
{
    array_each (thread, &process->threads) {
        thread_close(thread);
        if (thread->tid != process->pid)
            task_names_forget(&pursuit->names, thread->tid);
    }
    array_free(&process->threads);
    process->is_changing = true;
}

void harvest_add_unseen_time(struct harvest *harvest, const struct run *run,
                             const struct figures *whole)
{
    uint64_t seen = harvest->figures.values[FIGURE_BUSY_TIME],
             all = whole->values[FIGURE_BUSY_TIME];

    if (all <= seen + (seen ? TICK_SLACK : 0))
        return;
    harvest->has_gaps = true;
    harvest->untapped_time += all - seen;
    row_add_untapped(harvest->total, run, all - seen, MISSING_UNSCHEDULED);
}

/* The threads that were missed are taken to be like the others, for their share of the time. */
static void fill_from_threads(struct row *row, const struct harvest *harvest, unsigned wanted,
                              uint64_t busy)
{
    const struct frame *frame = harvest->frame;
    double seen = (double)harvest->figures.values[FIGURE_BUSY_TIME];
    double share = seen < (double)busy ? seen / (double)busy : seen > 0;

    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        enum figure figure = frame->plan->counters.at[i].figure;
        struct count *count = &row->counts[i];

        if (!count->missing || !(wanted & 1U << figure))
            continue;
        double covered = !harvest->has_gaps ? 1 : harvest->figures.known & 1U << figure ? share : 0;
        *count = count_from_part((double)harvest->figures.values[figure], frame->interval, covered);
        if (harvest->has_gaps && count->running > count->enabled * MOST_COVERAGE)
            count->running = (float)(count->enabled * MOST_COVERAGE);
    }
}

void row_settle_harvest(struct row *row, const struct pursuit *pursuit,
                        const struct harvest *harvest, const struct figures *whole)
{
    const struct plan *plan = harvest->frame->plan;

    row_add(row, harvest->total, plan);
    if (harvest->has_taps)
        row_add_untapped(row, pursuit->run, 0, MISSING_NONE);
    if (harvest->is_spoiled)
        row_spoil_taps(row, pursuit->run);
    for (size_t i = 0; i < plan->counters.count; i++)
        if (row->counts[i].blind > 0 && whole->known & 1U << plan->counters.at[i].figure)
            row->counts[i].missing = MISSING_UNSCHEDULED; /* /proc beats an estimate */
    row_fill_figures(row, harvest->frame, whole);
    if (!pursuit->run->target->cpus.count)
        fill_from_threads(row, harvest,
                          pursuit->figures | (harvest->has_taps ? 0 : pursuit->stand_ins),
                          whole->values[FIGURE_BUSY_TIME]);
    row_miss_figures(row, harvest->frame, BUSY);
}
