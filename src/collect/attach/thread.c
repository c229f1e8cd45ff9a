#include "collect/attach/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "probe/probe.h"
#include "proc/task_figures.h"

#define LIFETIME_DISCOUNT 4096 /* so that a few frames outweigh it */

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
    const struct monitor *monitor = context->monitor;
    /* /proc cannot tell one CPU from another. */
    unsigned readable = monitor->target->cpus.count ? 0 : PROCESS_FIGURES | THREAD_ONLY_FIGURES;
    unsigned lacking = figures_lacking(monitor->plan) & readable & ~BUSY;

    context->may_count = may_count;
    context->figures = lacking || needs_busy_time ? lacking | BUSY : 0;
    context->fallbacks = (figures_wanted(monitor->plan) & readable) | BUSY;
    context->part = row_scratch(monitor->plan);
    context->inherited_part = row_scratch(monitor->plan);
}

void attach_context_stop(struct attach_context *context)
{
    descendants_close(&context->descendants);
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

/* A non-inherited event, as the page is, makes a race with a clone rare. */
void thread_open_inherited(struct thread *thread, struct attach_context *context, bool on_exec)
{
    struct place place = {.pid = thread->tid, .inherit = true, .on_exec = on_exec};
    int status;

    for (int tries = 1;; tries++) {
        thread_close(thread);
        mmap_page_open(&thread->page, thread->tid);
        status = evlist_open(&thread->inherited, context->monitor, place, context->reports);
        thread->records = mmap_page_read_records(&thread->page);
        if (tries == OPEN_TRIES ||
            !(status ? open_may_have_raced(status) : thread->records & RECORDED_FORK))
            break;
    }
    thread->state = status ? THREAD_SEPARATE : THREAD_INHERITED;
    set_open_error(thread, status);
}

void thread_open_own(struct thread *thread, struct attach_context *context, bool on_exec)
{
    struct place place = {.pid = thread->tid, .on_exec = on_exec};
    int status, tries = 0;

    while (
        open_may_have_raced(status = evlist_open(&thread->own, context->monitor, place, false)) &&
        ++tries < OPEN_TRIES)
        continue;
    set_open_error(thread, status);
    if (status == 0)
        descendants_note_counted(&context->descendants, thread->tid);
}

void thread_close(struct thread *thread)
{
    evlist_close(&thread->own);
    evlist_close(&thread->inherited);
    mmap_page_close(&thread->page);
    thread->ancestor = NULL;
    thread_forget_figures(thread);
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

bool thread_needs_own(const struct thread *thread, bool tells_apart)
{
    return thread->state != THREAD_GONE && !thread->open_error && !inherited_is_own(thread) &&
           (tells_apart || thread->state != THREAD_INHERITED);
}

bool thread_may_have_ended(const struct thread *thread)
{
    return thread->records & (RECORDED_EXIT | RECORDED_EXEC) || thread->open_error == -ESRCH;
}

/* Reading */

static unsigned figures_to_read(const struct thread *thread, const struct attach_context *context,
                                bool is_shown)
{
    bool lacks_counts = !has_counts(thread) && (is_shown || thread->state != THREAD_INHERITED);
    bool may_lack_counts = thread->ancestor && context->descendants.is_summary;

    return context->figures | (lacks_counts || may_lack_counts ? context->fallbacks : 0);
}

static void clear_unclaimed(struct evlist *evlist)
{
    if (evlist->unclaimed)
        memset(evlist->unclaimed, 0, evlist->count * sizeof *evlist->unclaimed);
}

static void keep_figures(struct thread *thread, const struct figures *figures)
{
    if (!thread->figures)
        thread->figures = xcalloc(1, sizeof *thread->figures);
    *thread->figures = *figures;
}

void thread_count_from_birth(struct thread *thread)
{
    keep_figures(thread, &(struct figures){.known = ALL_FIGURES});
}

void thread_forget_figures(struct thread *thread)
{
    free(thread->figures);
    thread->figures = NULL;
}

static struct figures read_figures(struct thread *thread, unsigned wanted)
{
    struct figures now = {0}, delta = {0};

    if (wanted && thread->state != THREAD_GONE &&
        thread_figures_read(&now, thread->pid, thread->tid, wanted) == -ESRCH)
        thread->records |= RECORDED_EXIT;
    now.known &= wanted;
    if (thread->figures)
        delta = figures_since(&now, thread->figures);
    if (thread->figures || now.known)
        keep_figures(thread, &now);
    return delta;
}

void thread_baseline(struct thread *thread, struct attach_context *context)
{
    uint64_t time;

    if (evlist_is_open(&thread->inherited))
        evlist_read(&thread->inherited, context->part, NULL, &time);
    clear_unclaimed(&thread->inherited);
    if (evlist_is_open(&thread->own))
        evlist_read(&thread->own, context->part, NULL, &time);
    read_figures(thread, figures_to_read(thread, context, false));
    thread->was_running = true;
}

void thread_weigh_by_lifetime(struct thread *thread)
{
    if (thread->figures)
        thread->weight = thread->figures->values[FIGURE_BUSY_TIME] / LIFETIME_DISCOUNT;
}

static void add_counts(struct thread_sums *sums, const struct row *part, uint64_t time,
                       bool is_whole)
{
    row_add(sums->total, part, sums->frame->plan);
    sums->counted_time += time;
    sums->is_unreliable |= !is_whole;
}

/* A thread's own counts in one interval. They are in context->part. */
struct own_part {
    bool is_counted; /* by perf; else only /proc knows */
    bool is_late;    /* perf missed the start of the interval */
    uint64_t time;
};

/* What the inherited evlist counted, less what the descendants reported, misses no moment. */
static bool subtract_descendants(struct thread *thread, struct attach_context *context,
                                 uint64_t *time)
{
    const struct plan *plan = context->monitor->plan;

    if (!thread->ancestor || thread->records & RECORDED_FORK ||
        descendants_defer_rows(&context->descendants))
        return false;
    row_clear(context->inherited_part, plan);
    if (!ancestor_add_own_counts(thread->ancestor, context->inherited_part, time))
        return false;
    row_clear(context->part, plan);
    row_add(context->part, context->inherited_part, plan);
    return true;
}

static struct own_part read_evlists(struct thread *thread, struct attach_context *context,
                                    struct thread_sums *sums)
{
    const struct plan *plan = sums->frame->plan;
    bool is_separate = thread->state != THREAD_INHERITED, is_whole = true, own_is_whole = true;
    uint64_t time = 0;

    row_clear(context->part, plan);
    if (evlist_is_open(&thread->inherited)) {
        is_whole = evlist_read(&thread->inherited, context->part, sums->by_cpu, &time);
        add_counts(sums, context->part, time, is_whole);
    }
    /* After the read, or a fork could slip between. */
    thread->records |= mmap_page_read_records(&thread->page);
    if (evlist_is_open(&thread->own) || !inherited_is_own(thread)) {
        row_clear(context->part, plan);
        time = 0;
    }
    if (evlist_is_open(&thread->own)) {
        own_is_whole =
            evlist_read(&thread->own, context->part, is_separate ? sums->by_cpu : NULL, &time);
        if (is_separate)
            add_counts(sums, context->part, time, own_is_whole);
    }
    bool is_subtracted = is_whole && !is_separate && subtract_descendants(thread, context, &time);
    bool is_late = thread->own_is_late && !is_subtracted;
    thread->own_is_late = false;
    if (!is_subtracted)
        is_whole = evlist_is_open(&thread->own) ? own_is_whole : is_whole;
    if (!descendants_defer_rows(&context->descendants))
        clear_unclaimed(&thread->inherited);
    thread->was_running = time > 0 || !is_whole;
    if (!is_whole)
        row_discard_counts(context->part, context->monitor);
    return (struct own_part){is_subtracted || has_counts(thread), is_late, is_whole ? time : 0};
}

static void add_thread_row(const struct thread *thread, struct attach_context *context,
                           struct rows *rows)
{
    const struct task_name *name = task_names_recent(&context->names, thread->tid);
    struct task_name known =
        task_name_or_blank(name ? name : task_names_get(&context->names, thread->pid), thread->pid);

    descendants_recall_name(&context->descendants, thread->tid, !name, &known);
    known.tid = thread->tid;
    known.birth = name ? name->birth : 0; /* or it was gone before it was looked up */
    struct row *row = rows_add(rows, ROW_THREAD, &known, context->part);
    if (row)
        row->exited = thread->records & RECORDED_EXIT;
}

static void hand_over(struct descendant *task, const struct attach_context *context,
                      struct own_part own, const struct figures *delta)
{
    if (task->state == DESCENDANT_ANCESTOR)
        figures_add(&task->figures, delta);
    if (!own.is_counted)
        return;
    if (!task->counts)
        task->counts = row_scratch(context->monitor->plan);
    row_add(task->counts, context->part, context->monitor->plan);
    task->counted_time += own.time;
}

static void add_to_process(struct thread_sums *sums, const struct attach_context *context,
                           struct own_part own)
{
    if (!sums->process || !own.time)
        return;
    row_add(sums->process, context->part, context->monitor->plan);
    sums->process_time += own.time;
}

/*
 * Adds what the thread did before its evlist opened, and returns all its CPU time. /proc has the
 * faults and switches, but of both modes. For other events, that time is taken to be like the rest.
 */
static uint64_t add_time_before_open(struct row *row, const struct monitor *monitor,
                                     uint64_t counted_time, const struct figures *whole)
{
    uint64_t busy = whole->values[FIGURE_BUSY_TIME];
    uint64_t time = MAX(busy, counted_time);

    row->estimated |= !(whole->known & BUSY);
    if (time && !counted_time)
        row_add_uncounted(row, monitor, time, MISSING_NONE);
    for (size_t i = 0; i < monitor->plan->counters.count; i++) {
        const struct counter *counter = &monitor->plan->counters.at[i];
        struct count *count = &row->counts[i];

        if (counted_time)
            count_stretch(count, counted_time, time);
        if (count->missing == MISSING_UNSUPPORTED || !(whole->known & 1U << counter->figure))
            continue;
        bool is_time = counter->figure == FIGURE_BUSY_TIME;
        *count =
            count_scaled((double)(is_time ? time : whole->values[counter->figure]), time, time);
        if (counter->encoding.exclude_kernel && !is_time)
            count->running = (float)(count->enabled * MOST_COVERAGE);
    }
    return time;
}

static void add_own_part(const struct thread *thread, struct attach_context *context,
                         struct thread_sums *sums, struct own_part own, struct figures delta)
{
    struct descendant *task = thread->state == THREAD_INHERITED
                                  ? descendants_claim(&context->descendants, thread->tid)
                                  : NULL;

    if (task) {
        hand_over(task, context, own, &delta);
        return;
    }
    sums->has_unknown |= !own.is_counted && !(delta.known & BUSY);
    if (own.is_late && !context->monitor->target->cpus.count)
        own.time = add_time_before_open(context->part, context->monitor, own.time, &delta);
    context->part->estimated |= own.is_late && context->monitor->target->cpus.count;
    if (!own.time || (!own.is_counted && context->monitor->target->cpus.count))
        return;
    figures_set(&delta, FIGURE_BUSY_TIME, own.time);
    row_fill_figures(context->part, sums->frame, &delta);
    row_miss_figures(context->part, sums->frame, context->figures);
    row_weigh_figures(context->part, sums->frame->plan, own.time);
    add_to_process(sums, context, own);
    if (sums->thread_rows)
        add_thread_row(thread, context, sums->rows);
}

void thread_collect(struct thread *thread, struct attach_context *context, struct thread_sums *sums)
{
    bool may_have_run = thread->state != THREAD_GONE &&
                        (mmap_page_thread_ran(&thread->page) || thread->was_running);
    bool has_descendants =
        !mmap_page_is_childless(&thread->page) && evlist_is_open(&thread->inherited);

    thread->weight /= 2;
    sums->has_evlists =
        sums->has_evlists || evlist_is_open(&thread->inherited) || evlist_is_open(&thread->own);
    if (!may_have_run && !has_descendants)
        return;
    struct own_part own = read_evlists(thread, context, sums);
    bool shows_name =
        sums->thread_rows || (thread->tid == thread->pid && sums->frame->whole != ROW_TOTAL);
    if (thread->records & RECORDED_NAME && shows_name)
        task_names_refresh(&context->names, &thread->tid, 1);
    thread->records &= ~(unsigned)RECORDED_NAME;
    if (!may_have_run)
        return;
    if (own.is_counted && !context->figures && !sums->tells_apart && !thread->ancestor) {
        add_to_process(sums, context, own); /* The costly steps below would come to the same. */
        thread->weight += own.time;
        return;
    }

    struct figures delta =
        read_figures(thread, own.is_late ? context->fallbacks
                                         : figures_to_read(thread, context, sums->tells_apart));
    enum missing lack =
        thread->open_error ? probe_classify(thread->open_error) : MISSING_UNSCHEDULED;
    figures_add(&sums->figures, &delta);
    if (!own.is_counted) {
        own.time = delta.values[FIGURE_BUSY_TIME];
        thread->was_running = own.time > 0 || !(delta.known & BUSY);
        row_add_uncounted(context->part, context->monitor, own.time, lack);
    }
    if (!own.is_counted && thread->state != THREAD_INHERITED) {
        row_add_uncounted(sums->total, context->monitor, own.time, lack);
        sums->uncounted_time += own.time;
        sums->has_gaps |= (context->fallbacks & ~delta.known) != 0;
    }
    sums->has_gaps |= (context->figures & ~delta.known) != 0;
    thread->weight += own.time;
    add_own_part(thread, context, sums, own, delta);
}
