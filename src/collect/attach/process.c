#include "collect/attach/process.h"

#include <errno.h>

#include "os/kernel_file.h"
#include "proc/task_figures.h"

#define PREFETCH_AHEAD ((ptrdiff_t)8) /* threads */

int process_find(struct process *process, pid_t pid)
{
    struct task_stat stat;
    int status = task_stat_read(&stat, pid, pid);

    if (status == 0)
        *process = (struct process){.pid = pid, .birth = stat.birth};
    return status;
}

bool process_is_there(struct process *process)
{
    struct task_stat stat;

    if (process->state != PROCESS_GONE) {
        int status = task_stat_read(&stat, process->pid, process->pid);

        if (status == -ESRCH || (status == 0 && stat.birth != process->birth))
            process->state = PROCESS_GONE;
    }
    return process->state != PROCESS_GONE;
}

struct thread *process_add_thread(struct process *process, pid_t tid)
{
    struct thread *thread = array_push(&process->threads);

    *thread = (struct thread){.pid = process->pid, .tid = tid, .was_running = true};
    return thread;
}

void process_mark_unlisted(struct process *process)
{
    if (process->state == PROCESS_LISTED)
        process->state = PROCESS_UNLISTED;
}

size_t process_list_threads(struct process *process)
{
    size_t before = process->threads.count;
    intset listed = {0}, known = {0};

    if (process->state != PROCESS_UNLISTED)
        return 0;
    int status = kernel_list_numbers(&listed, "/proc/%d/task", process->pid);
    array_each (thread, &process->threads)
        if (thread->state != THREAD_GONE ||
            thread->tid == process->pid) /* it stays listed as a zombie */
            intset_add(&known, thread->tid);
    if (process_is_there(process))
        array_each (tid, &listed)
            if (!intset_has(&known, *tid))
                process_add_thread(process, *tid);
    /* A new thread may have started another before it could be watched. */
    if (status == 0 && process->threads.count == before && process->state != PROCESS_GONE)
        process->state = PROCESS_LISTED;
    array_free(&listed);
    array_free(&known);
    return process->threads.count - before;
}

/* All is cold after an interval's sleep. Most threads need nothing but a look at their page. */
static void prefetch(const struct thread *thread)
{
    const struct perf_event_mmap_page *page = thread->page.header;

    __builtin_prefetch(page);
    if (thread->was_running && page) {
        __builtin_prefetch(&page->data_head);
        __builtin_prefetch(thread->inherited.groups);
    }
}

unsigned process_collect(struct process *process, struct attach_context *context,
                         struct thread_sums *sums)
{
    const struct thread *end = process->threads.at + process->threads.count;
    unsigned records = 0;

    array_each (thread, &process->threads) {
        if (end - thread > 2 * PREFETCH_AHEAD) {
            __builtin_prefetch(thread + 2 * PREFETCH_AHEAD);
            prefetch(thread + PREFETCH_AHEAD);
        }
        if (process->state == PROCESS_GONE && !thread->page.header && thread->state != THREAD_GONE)
            sums->has_gaps = true;
        thread_collect(thread, context, sums);
        records |= thread->records;
        process->has_ends |= thread_may_have_ended(thread);
    }
    return records;
}

static bool is_running_still(const struct thread *thread, const struct attach_context *context)
{
    const struct task_name *name = task_names_get(&context->names, thread->tid);
    struct task_stat stat;

    return task_stat_read(&stat, thread->pid, thread->tid) == 0 && !stat.exiting &&
           (!name || name->birth == stat.birth);
}

/* Unless its page saw the exit, the thread may live on under its process's ID. */
static void close_thread(struct thread *thread, enum thread_state state)
{
    if (mmap_page_is_childless(&thread->page) && thread->page.recorded & RECORDED_EXIT)
        evlist_close(&thread->inherited);
    evlist_close(&thread->own);
    mmap_page_close(&thread->page);
    thread->ancestor = NULL;
    thread->records = 0;
    thread->state = state;
}

/* Returns whether it runs on without its events. */
static bool close_exited(struct thread *thread, struct attach_context *context)
{
    bool lost_events = thread->page.header && is_running_still(thread, context);

    close_thread(thread, lost_events ? THREAD_SEPARATE : THREAD_GONE);
    if (thread->state == THREAD_GONE)
        thread_forget_figures(thread);
    if (thread->state == THREAD_GONE && thread->tid != thread->pid)
        task_names_forget(&context->names, thread->tid);
    return lost_events;
}

/*
 * An exec by another thread ends the main one and takes over its ID, with the events that it had.
 * Returns that thread's state, or THREAD_GONE if there was no such exec. Where the thread was never
 * found, the sign is a main thread that runs on after its exit, and not by a set-user-ID exec.
 */
static enum thread_state state_after_exec(struct process *process, const struct thread *leader,
                                          const struct attach_context *context)
{
    array_each (thread, &process->threads) {
        if (thread != leader && thread->records & RECORDED_EXEC) {
            thread->records |= RECORDED_EXIT;
            return thread->state;
        }
    }
    bool had_others = process->threads.count > 1 || leader->page.recorded & RECORDED_THREAD;
    return had_others && leader->page.recorded & RECORDED_EXIT &&
                   is_running_still(leader, context) && !process_is_set_id(process->pid)
               ? leader->state
               : THREAD_GONE;
}

static void follow_exec(struct process *process, struct attach_context *context)
{
    array_each (leader, &process->threads) {
        if (leader->tid != process->pid)
            continue;
        enum thread_state state = state_after_exec(process, leader, context);
        if (state == THREAD_GONE)
            return;
        close_thread(leader, state);
        mmap_page_open(&leader->page, leader->tid);
        leader->page.recorded = RECORDED_THREAD; /* so no inherited evlist passes for its own */
        thread_forget_figures(leader);
        leader->open_error = 0;
        leader->was_running = true;
        task_names_refresh(&context->names, &leader->tid, 1);
    }
}

bool process_close_exited(struct process *process, struct attach_context *context)
{
    bool lost_events = false;
    size_t kept = 0;

    if (!process->has_ends && process->state != PROCESS_GONE)
        return false;
    process->has_ends = false;
    follow_exec(process, context);
    for (size_t i = 0; i < process->threads.count; i++) {
        struct thread *thread = &process->threads.at[i];

        if (thread->state != THREAD_GONE &&
            (thread->records & RECORDED_EXIT || thread->open_error == -ESRCH ||
             process->state == PROCESS_GONE))
            lost_events |= close_exited(thread, context);
        thread->records &= ~(unsigned)RECORDED_EXEC;
        if (thread->state == THREAD_GONE && thread->tid != process->pid &&
            !evlist_is_open(&thread->inherited))
            continue;
        if (kept++ < i)
            process->threads.at[kept - 1] = *thread;
    }
    process->threads.count = kept;
    return lost_events;
}

void process_drop_threads(struct process *process, struct attach_context *context)
{
    array_each (thread, &process->threads) {
        thread_close(thread);
        if (thread->tid != process->pid)
            task_names_forget(&context->names, thread->tid);
    }
    array_free(&process->threads);
    process_mark_unlisted(process);
}

void sums_add_unseen_time(struct thread_sums *sums, const struct monitor *monitor,
                          const struct figures *whole)
{
    uint64_t seen = sums->figures.values[FIGURE_BUSY_TIME], all = whole->values[FIGURE_BUSY_TIME];

    if (all <= seen + (seen ? TICK_SLACK : 0))
        return;
    sums->has_gaps = true;
    sums->uncounted_time += all - seen;
    row_add_uncounted(sums->total, monitor, all - seen, MISSING_UNSCHEDULED);
}

/* The threads that were missed are taken to be like the others, for their share of the time. */
static void fill_from_threads(struct row *row, const struct thread_sums *sums, unsigned wanted,
                              uint64_t busy)
{
    const struct frame *frame = sums->frame;
    double seen = (double)sums->figures.values[FIGURE_BUSY_TIME];
    double share = seen < (double)busy ? seen / (double)busy : seen > 0;

    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        enum figure figure = frame->plan->counters.at[i].figure;
        struct count *count = &row->counts[i];

        if (!count->missing || !(wanted & 1U << figure))
            continue;
        double covered = !sums->has_gaps ? 1 : sums->figures.known & 1U << figure ? share : 0;
        *count = count_from_part((double)sums->figures.values[figure], frame->interval, covered);
        if (sums->has_gaps && count->running > count->enabled * MOST_COVERAGE)
            count->running = (float)(count->enabled * MOST_COVERAGE);
    }
}

void row_fill_from_sums(struct row *row, const struct attach_context *context,
                        const struct thread_sums *sums, const struct figures *whole)
{
    const struct plan *plan = sums->frame->plan;

    row_add(row, sums->total, plan);
    if (sums->has_evlists)
        row_add_uncounted(row, context->monitor, 0, MISSING_NONE);
    if (sums->is_unreliable)
        row_discard_counts(row, context->monitor);
    for (size_t i = 0; i < plan->counters.count; i++)
        if (row->counts[i].blind > 0 && whole->known & 1U << plan->counters.at[i].figure)
            row->counts[i].missing = MISSING_UNSCHEDULED; /* /proc beats an estimate */
    row_fill_figures(row, sums->frame, whole);
    if (!context->monitor->target->cpus.count)
        fill_from_threads(row, sums,
                          context->figures | (sums->has_evlists ? 0 : context->fallbacks),
                          whole->values[FIGURE_BUSY_TIME]);
    row_miss_figures(row, sums->frame, BUSY);
}
