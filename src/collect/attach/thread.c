#include "collect/attach/thread.h"

#include <errno.h>

#include "probe/probe.h"
#include "proc/task_figures.h"

#define OPEN_TRIES 8
#define LIFETIME_DISCOUNT 4096 /* so that a few frames outweigh it */

struct row *row_scratch(const struct plan *plan)
{
    struct row *row = xcalloc(1, sizeof *row + plan->counters.count * sizeof *row->counts);

    row->kind = ROW_THREAD;
    row_clear(row, plan);
    return row;
}

void row_clear(struct row *row, const struct plan *plan)
{
    for (size_t i = 0; i < plan->counters.count; i++)
        row->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
}

/* The figures of the plan that no perf event gives. */
static unsigned figures_lacking(const struct plan *plan)
{
    unsigned lacking = 0;

    array_each (group, &plan->groups)
        for (size_t i = 0; !group->pmu && i < group->count; i++)
            lacking |= 1U << plan->counters.at[group->first + i].figure;
    return lacking;
}

void attach_context_start(struct attach_context *context, bool may_count, bool needs_busy_time)
{
    const struct run *run = context->run;
    /* /proc cannot tell one CPU from another. */
    unsigned readable = run->target->cpus.count ? 0 : PROCESS_FIGURES | THREAD_ONLY_FIGURES;
    unsigned lacking = figures_lacking(run->plan) & readable & ~BUSY;

    context->may_count = may_count;
    context->figures = lacking || needs_busy_time ? lacking | BUSY : 0;
    context->fallbacks = (figures_wanted(run->plan) & readable) | BUSY;
    context->part = row_scratch(run->plan);
    context->inherited_part = row_scratch(run->plan);
}

void attach_context_stop(struct attach_context *context)
{
    free(context->part);
    free(context->inherited_part);
    context->part = context->inherited_part = NULL;
}

/* Opening */

static void set_open_error(struct thread *thread, int status)
{
    thread->open_error = status == -EMFILE ? 0 : status; /* descriptors may come free */
    thread->was_running = true;
}

/* A clone between two opens causes these. A non-inherited event, as the page is, makes it rare. */
static bool is_worth_retrying(int status)
{
    return status == -EINVAL || status == -ENODEV;
}

void thread_open_inherited(struct thread *thread, struct attach_context *context, bool on_exec)
{
    struct place place = {.pid = thread->tid, .inherit = true, .on_exec = on_exec};
    int status;

    for (int tries = 1;; tries++) {
        thread_close(thread);
        mmap_page_open(&thread->page, thread->tid);
        status = evlist_open(&thread->inherited, context->run, place);
        thread->records = mmap_page_read_records(&thread->page);
        if (tries == OPEN_TRIES ||
            !(status ? is_worth_retrying(status) : thread->records & RECORDED_FORK))
            break;
    }
    thread->state = status ? THREAD_SEPARATE : THREAD_INHERITED;
    set_open_error(thread, status);
}

void thread_open_own(struct thread *thread, struct attach_context *context, bool on_exec)
{
    struct place place = {.pid = thread->tid, .on_exec = on_exec};
    int status, tries = 0;

    while (is_worth_retrying(status = evlist_open(&thread->own, context->run, place)) &&
           ++tries < OPEN_TRIES)
        continue;
    set_open_error(thread, status);
}

void thread_close(struct thread *thread)
{
    evlist_close(&thread->own);
    evlist_close(&thread->inherited);
    mmap_page_close(&thread->page);
}

/* Until it starts a task, what its inherited evlist counts is all its own. That saves counters. */
static bool inherited_is_own(const struct thread *thread)
{
    return evlist_is_open(&thread->inherited) && mmap_page_is_childless(&thread->page);
}

static bool has_counts(const struct thread *thread)
{
    return evlist_is_open(&thread->own) || inherited_is_own(thread);
}

bool thread_needs_own(const struct thread *thread, bool thread_rows)
{
    return thread->state != THREAD_GONE && !thread->open_error && !inherited_is_own(thread) &&
           (thread_rows || thread->state != THREAD_INHERITED);
}

/* Reading */

static unsigned figures_to_read(const struct thread *thread, const struct attach_context *context,
                                bool is_shown)
{
    bool lacks_counts = !has_counts(thread) && (is_shown || thread->state != THREAD_INHERITED);

    return context->figures | (lacks_counts ? context->fallbacks : 0);
}

static struct figures read_figures(struct thread *thread, unsigned wanted)
{
    struct figures before = thread->figures;

    thread->figures.known = 0;
    if (wanted && thread->state != THREAD_GONE &&
        thread_figures_read(&thread->figures, thread->pid, thread->tid, wanted) == -ESRCH)
        thread->records |= RECORDED_EXIT;
    thread->figures.known &= wanted;
    return figures_since(&thread->figures, &before);
}

void thread_baseline(struct thread *thread, struct attach_context *context)
{
    uint64_t time;

    if (evlist_is_open(&thread->inherited))
        evlist_read(&thread->inherited, context->part, NULL, &time);
    if (evlist_is_open(&thread->own))
        evlist_read(&thread->own, context->part, NULL, &time);
    read_figures(thread, figures_to_read(thread, context, false));
    thread->was_running = true;
}

void thread_weigh_by_lifetime(struct thread *thread)
{
    thread->weight = thread->figures.values[FIGURE_BUSY_TIME] / LIFETIME_DISCOUNT;
}

static void add_counts(struct thread_sums *sums, const struct row *part, uint64_t time,
                       bool is_whole)
{
    row_add(sums->total, part, sums->frame->plan);
    sums->counted_time += time;
    sums->is_unreliable |= !is_whole;
}

static void add_thread_row(struct thread *thread, struct attach_context *context,
                           struct thread_sums *sums)
{
    const struct task_name *name = task_names_recent(&context->names, thread->tid);
    const struct task_name *process = task_names_get(&context->names, thread->pid);
    const struct task_name *known = name ? name : process; /* it was gone before it was looked up */
    uid_t user = context->run->target->user;

    if (sums->named)
        row_add(sums->named, context->part, sums->frame->plan);
    if (user != ANY_USER && (!known || known->uid != user))
        return;
    struct row *row =
        frame_numbered_row(sums->frame, ROW_THREAD, thread->tid, name ? name->birth : 0);
    if (known)
        row_label_task(row, sums->frame, known);
    row->pid = thread->pid;
    row->exited = thread->records & RECORDED_EXIT;
    row_add(row, context->part, sums->frame->plan);
}

/* Leaves the thread's own counts in context->part. Returns their CPU time. */
static uint64_t read_evlists(struct thread *thread, struct attach_context *context,
                             struct thread_sums *sums)
{
    const struct plan *plan = sums->frame->plan;
    uint64_t time = 0;
    bool is_whole = true;

    row_clear(context->part, plan);
    if (evlist_is_open(&thread->inherited)) {
        row_clear(context->inherited_part, plan);
        is_whole = evlist_read(&thread->inherited, context->inherited_part, sums->by_cpu, &time);
        add_counts(sums, context->inherited_part, time, is_whole);
    }
    thread->records |=
        mmap_page_read_records(&thread->page); /* after the read, or a birth could slip between */
    if (evlist_is_open(&thread->own)) {
        is_whole = evlist_read(&thread->own, context->part,
                               thread->state == THREAD_INHERITED ? NULL : sums->by_cpu, &time);
        if (thread->state != THREAD_INHERITED)
            add_counts(sums, context->part, time, is_whole);
    } else if (inherited_is_own(thread)) {
        row_add(context->part, context->inherited_part, plan);
    }
    thread->was_running = time > 0 || !is_whole;
    if (!is_whole)
        row_discard_counts(context->part, context->run);
    return is_whole ? time : 0;
}

/* Where only the total matters, a busy thread is read whatever its page says. */
static void add_to_total(struct thread *thread, struct thread_sums *sums)
{
    uint64_t time;

    sums->is_unreliable |= !evlist_read(&thread->inherited, sums->total, sums->by_cpu, &time);
    sums->counted_time += time;
    sums->has_evlists = true;
    thread->was_running = time > 0;
}

void thread_collect(struct thread *thread, struct attach_context *context, struct thread_sums *sums)
{
    if (thread->was_running && thread->state == THREAD_INHERITED &&
        evlist_is_open(&thread->inherited) && !sums->thread_rows && !context->figures) {
        add_to_total(thread, sums);
        return;
    }
    bool may_have_run = thread->state != THREAD_GONE &&
                        (mmap_page_thread_ran(&thread->page) || thread->was_running);
    bool has_descendants = evlist_is_open(&thread->inherited) && !inherited_is_own(thread);

    thread->weight /= 2;
    sums->has_evlists |= evlist_is_open(&thread->inherited) || evlist_is_open(&thread->own);
    if (!may_have_run && !has_descendants)
        return;
    uint64_t time = read_evlists(thread, context, sums);
    if (!may_have_run)
        return;

    unsigned wanted = figures_to_read(thread, context, sums->thread_rows);
    struct figures delta = read_figures(thread, wanted);
    enum missing lack =
        thread->open_error ? probe_classify(thread->open_error) : MISSING_UNSCHEDULED;
    figures_add(&sums->figures, &delta);
    sums->has_gaps |= (figures_to_read(thread, context, false) & ~delta.known) != 0;
    if (!has_counts(thread)) {
        time = delta.values[FIGURE_BUSY_TIME];
        thread->was_running = time > 0 || !(delta.known & BUSY);
        row_add_uncounted(context->part, context->run, time, lack);
    }
    if (!has_counts(thread) && thread->state != THREAD_INHERITED) {
        row_add_uncounted(sums->total, context->run, time, lack);
        sums->uncounted_time += time;
    }
    thread->weight += time;

    if (!time || !sums->thread_rows || (!has_counts(thread) && context->run->target->cpus.count))
        return;
    figures_set(&delta, FIGURE_BUSY_TIME, time);
    row_fill_figures(context->part, sums->frame, &delta);
    row_miss_figures(context->part, sums->frame, context->figures);
    add_thread_row(thread, context, sums);
}
