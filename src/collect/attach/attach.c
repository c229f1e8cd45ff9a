/*
 * The collector for -p, -t and a command. The total comes from inherited evlists, the rows of tasks
 * that run from their own evlists, and the rows of brief tasks from what they report at their exit.
 */
#include <sys/param.h>

#include "collect/attach/busiest.h"
#include "collect/attach/exit_reports.h"
#include "collect/attach/notes.h"
#include "collect/attach/targets.h"

/* Between frames, new tasks are looked for: more rarely, the more threads there are. */
#define POLL_SOONEST (50 * NS_PER_MS)
#define POLL_PER_THREAD (200 * NS_PER_US)
#define DRAIN_PAUSE (10 * NS_PER_MS) /* so that a storm of forks does not wake hwtop for each */
#define FEW_THREADS 16

/* Exit reports need groups for each CPU. Every fork copies them all and every frame reads them. */
#define MOST_COPIED_EVENTS 2048
#define MOST_READS 512

struct attachment {
    struct collector collector;
    struct attach_context context;
    struct targets targets;
    unsigned kinds;  /* 1 << kind, for the task rows that are wanted */
    size_t left_out; /* the threads that lack an evlist of their own and could do with one */
    uint64_t next_poll, next_drain;
    struct balance balances[ROW_KIND_COUNT];
    struct frame *deferred; /* the rows that a change of plan cut short, for the next frame */
};

#define each_tree(tree, attachment) array_each (tree, &(attachment)->targets.trees)

static bool wants(const struct attachment *attachment, enum row_kind kind)
{
    return attachment->kinds & 1U << kind;
}

/* Whether the rows need each thread's own counts. */
static bool tells_apart(const struct attachment *attachment, const struct process_tree *tree)
{
    return wants(attachment, ROW_THREAD) ||
           (wants(attachment, ROW_PROCESS) &&
            (tree->has_children || attachment->context.descendants.forked == FORKED_PROCESSES));
}

/* Inherited evlists count new tasks by themselves; only rows and /proc need them found. */
static bool follows_forks(const struct attachment *attachment, const struct process_tree *tree)
{
    return tells_apart(attachment, tree) || attachment->context.figures;
}

static size_t count_threads(const struct attachment *attachment)
{
    size_t count = 0;

    each_tree (tree, attachment)
        array_each (process, &tree->processes)
            count += process->threads.count;
    return count;
}

static void schedule_poll(struct attachment *attachment)
{
    uint64_t period = count_threads(attachment) * POLL_PER_THREAD;

    attachment->next_poll = os_now() + MAX(period, POLL_SOONEST);
}

/* Own evlists */

/* Whether a thread's two evlists would run side by side, and so lose nothing by multiplexing. */
static bool fits_twice(const struct plan *plan)
{
    array_each (group, &plan->groups)
        if (group->core_type != ANY_CORE_TYPE &&
            (group->led_by_slots || plan_group_count(plan, group->core_type) > 1 ||
             2 * group->counters_taken > plan->capacity[group->core_type].general))
            return false;
    return true;
}

/* In a summary each task's report will do, and the total is not to be multiplexed for nothing. */
static void open_busiest(struct attachment *attachment, bool is_late)
{
    struct attach_context *context = &attachment->context;
    struct busiest busiest = {.context = context, .is_late = is_late};
    bool reports_will_do =
        context->descendants.is_summary && context->reports && !fits_twice(context->monitor->plan);

    if (!context->may_count)
        return;
    each_tree (tree, attachment)
        array_each (process, &tree->processes)
            busiest_add_candidates(&busiest, process,
                                   tells_apart(attachment, tree) && !reports_will_do, false);
    attachment->left_out = busiest_open(&busiest, SIZE_MAX);
}

/* Without its own evlist, a thread's first child costs it the counts since the last frame. */
static void open_own_evlists(struct attachment *attachment, struct process_tree *tree)
{
    each_thread (thread, tree)
        if (evlist_is_open(&thread->inherited))
            thread_open_own(thread, &attachment->context, process_tree_awaits_exec(tree));
}

/* Starting */

static void weigh_by_lifetime(struct attachment *attachment, struct process_tree *tree)
{
    each_thread (thread, tree) {
        thread_baseline(thread, &attachment->context);
        thread_weigh_by_lifetime(thread);
    }
}

static bool can_have_reports(const struct attachment *attachment, size_t threads)
{
    const struct monitor *monitor = attachment->collector.monitor;
    size_t shared = task_events_descriptors(monitor, threads),
           each = evlist_descriptors(monitor, true);

    return attachment->kinds && attachment->targets.trees.at->kind != TARGET_THREADS &&
           each <= MOST_COPIED_EVENTS && threads * monitor->online.count <= MOST_READS &&
           shared <= monitor->spare_descriptors &&
           threads * (each + evlist_descriptors(monitor, false)) <=
               monitor->spare_descriptors - shared &&
           exit_reports_work(monitor->machine->cpus.at->id);
}

static void follow_descendants(struct attachment *attachment)
{
    struct attach_context *context = &attachment->context;
    struct descendants *descendants = &context->descendants;
    struct monitor *monitor = context->monitor;
    intset tids = {0};

    each_tree (tree, attachment)
        each_thread (thread, tree)
            if (evlist_is_open(&thread->inherited))
                intset_add(&tids, thread->tid);
    /* Descriptors go to the threads' own evlists first. */
    size_t reserved = tids.count * evlist_descriptors(monitor, false);
    if (attachment->kinds && tids.count && reserved < monitor->spare_descriptors &&
        task_events_descriptors(monitor, tids.count) <= monitor->spare_descriptors - reserved &&
        task_events_open(&descendants->events, monitor, &tids) == 0) {
        descendants->names = &context->names;
        descendants->has_reports = context->reports;
        descendants->figures = monitor->target->cpus.count ? 0 : context->fallbacks;
        each_tree (tree, attachment)
            process_tree_follow_descendants(tree, tids.count);
        descendants->is_summary =
            monitor->summary_only && process_tree_awaits_exec(attachment->targets.trees.at);
    }
    array_free(&tids);
}

static int start(struct collector *collector, UNUSED struct error *error)
{
    struct attachment *attachment = (struct attachment *)collector;
    struct attach_context *context = &attachment->context;
    const struct monitor *monitor = collector->monitor;
    size_t threads = 0;

    /* The screen may ask for threads at any moment. */
    attachment->kinds = (monitor->interactive ? 1U << ROW_THREAD : 0) |
                        (monitor->row_kinds & (1U << ROW_THREAD | 1U << ROW_PROCESS));
    attachment->kinds |= attachment->kinds ? 1U << ROW_PROCESS : 0;
    each_tree (tree, attachment)
        threads += process_tree_list(tree);
    size_t descriptors = threads * evlist_descriptors(monitor, false);
    bool inherits = monitor->machine->access.tasks && descriptors <= monitor->spare_descriptors;
    bool opens_both =
        fits_twice(monitor->plan) && 2 * descriptors <= monitor->spare_descriptors &&
        (wants(attachment, ROW_THREAD) || (attachment->kinds && threads <= FEW_THREADS));

    attach_context_start(context, monitor->machine->access.tasks, !inherits);
    context->reports = inherits && can_have_reports(attachment, threads);
    each_tree (tree, attachment) {
        if (inherits && tree->kind != TARGET_THREADS)
            process_tree_attach(tree);
        process_tree_watch(tree);
        if (!inherits)
            weigh_by_lifetime(attachment, tree);
    }
    follow_descendants(attachment);
    each_tree (tree, attachment)
        if (opens_both)
            open_own_evlists(attachment, tree);
    open_busiest(attachment, false);
    return 0;
}

/* To enable the counters would take as long as to read them, so they run from the start. */
static void first_read(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    descendants_read(&attachment->context.descendants);
    descendants_end_interval(&attachment->context.descendants);
    each_tree (tree, attachment)
        process_tree_baseline(tree);
    schedule_poll(attachment);
}

/* Between frames */

static uint64_t watch(struct collector *collector, poll_list *fds)
{
    const struct attachment *attachment = (struct attachment *)collector;
    const struct descendants *descendants = &attachment->context.descendants;
    bool polls = false;

    each_tree (tree, attachment) {
        *array_push(fds) = (struct pollfd){.fd = tree->state == TARGET_RUNNING ? tree->pidfd : -1,
                                           .events = POLLIN};
        polls |=
            tree->pidfd < 0 || (attachment->context.may_count && follows_forks(attachment, tree));
    }
    if (attachment->next_drain > os_now())
        return attachment->next_drain;
    task_events_watch(&descendants->events, fds);
    return polls ? attachment->next_poll : OS_FOREVER;
}

static void notice_ends(struct attachment *attachment)
{
    bool all_are_over = true;

    each_tree (tree, attachment) {
        if (tree->pidfd < 0 && tree->state == TARGET_RUNNING && !process_tree_is_alive(tree))
            tree->state = TARGET_EXITED;
        all_are_over &= tree->state != TARGET_RUNNING;
    }
    attachment->collector.ended = all_are_over;
}

/* A tree whose rows are its total still needs the pages of new threads, to see them fork. */
static bool find_new_tasks(struct attachment *attachment)
{
    bool lacks_records =
        attachment->kinds && !descendants_are_followed(&attachment->context.descendants);
    bool found = false;

    each_tree (tree, attachment)
        if (follows_forks(attachment, tree) || (lacks_records && tree->forks != FORKS_NONE))
            found |= process_tree_find_new(tree, lacks_records) || tree->forks == FORKS_RECENT;
    return found;
}

/* Without exit reports a task counts from when it is found, which may take half of hwtop's time. */
static void serve(struct collector *collector, const struct pollfd *fds, size_t count)
{
    struct attachment *attachment = (struct attachment *)collector;
    struct descendants *descendants = &attachment->context.descendants;
    size_t trees = attachment->targets.trees.count, serial = descendants->events.serial;
    uint64_t began = os_now();
    bool polls = began >= attachment->next_poll;

    for (size_t i = 0; i < count && i < trees; i++)
        if (fds[i].revents)
            attachment->targets.trees.at[i].state = TARGET_EXITED;
    descendants_read(descendants);
    bool has_news = descendants->events.serial != serial;
    bool hurries = has_news && descendants->forked && !descendants->has_reports;
    /* Evlists change hands only at the end of a frame, when they have just been read. */
    if (attachment->context.may_count && (polls || hurries) && find_new_tasks(attachment) &&
        !attachment->left_out)
        open_busiest(attachment, true);
    if (polls) {
        descendants_look_up(descendants, false);
        schedule_poll(attachment);
    }
    notice_ends(attachment);
    if (has_news)
        attachment->next_drain =
            os_now() + (descendants->has_reports ? DRAIN_PAUSE : os_now() - began);
}

/* Frames */

static void collect_tree(struct attachment *attachment, struct process_tree *tree,
                         struct rows *rows, struct row *total)
{
    const struct monitor *monitor = attachment->collector.monitor;

    if (tree->state == TARGET_EXIT_REPORTED && !process_tree_is_counting(tree))
        return;
    if (tree->state == TARGET_EXITED)
        tree->state = TARGET_EXIT_REPORTED;
    struct row *own_total = row_scratch(monitor->plan);
    struct thread_sums sums = {.frame = rows->frame,
                               .by_cpu = monitor_wants(monitor, ROW_CPU) ? rows->frame : NULL,
                               .rows = rows,
                               .thread_rows = wants(attachment, ROW_THREAD),
                               .tells_apart = tells_apart(attachment, tree),
                               .total = row_scratch(monitor->plan),
                               .process = row_scratch(monitor->plan)};

    own_total->estimated = attachment->left_out && tree->total == TOTAL_OF_THREADS;
    process_tree_collect(tree, &sums, own_total);
    row_add(total, own_total, monitor->plan);
    note_gaps(tree, &sums, attachment->left_out);
    free(own_total);
    free(sums.total);
    free(sums.process);
}

static bool has_forked(const struct attachment *attachment)
{
    each_tree (tree, attachment)
        if (tree->forks != FORKS_NONE)
            return true;
    return attachment->context.descendants.forked;
}

/* A task that is found after the first read of the records may have reported since. */
static void fill_frame(struct attachment *attachment, struct frame *frame, bool is_last)
{
    struct descendants *descendants = &attachment->context.descendants;
    struct row *total = frame_row(frame, ROW_TOTAL, "total", 0);
    struct rows rows;

    descendants_read(descendants);
    if (descendants->forked)
        find_new_tasks(attachment);
    descendants_look_up(descendants, is_last);
    descendants_read(descendants);
    /* Process rows that nobody asked for get what is known at no cost. */
    rows_begin(&rows, frame, attachment->collector.monitor->target->user,
               attachment->kinds | (frame->whole == ROW_PROCESS ? 1U << ROW_PROCESS : 0));
    each_tree (tree, attachment)
        collect_tree(attachment, tree, &rows, total);
    descendants_add_rows(descendants, &rows, is_last);
    bool has_unattributed = false;
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        if (!rows.sums[kind])
            continue;
        balance_add(&attachment->balances[kind], &rows, kind, total);
        if (is_last || !descendants_defer_rows(descendants))
            has_unattributed |= rows_add_unattributed(
                &rows, kind, total, &attachment->balances[kind], has_forked(attachment));
    }
    if (descendants_are_followed(descendants))
        note_missed_descendants(descendants, frame);
    else if (has_unattributed && attachment->kinds && has_forked(attachment) &&
             !attachment->left_out)
        note_unfollowed_descendants(frame);
    rows_end(&rows);
    descendants_end_interval(descendants);
}

static void add_deferred_rows(struct attachment *attachment, struct frame *frame)
{
    struct frame *deferred = attachment->deferred;

    deferred->interval = 0;
    deferred->time = frame->time;
    deferred->timestamp = frame->timestamp;
    deferred->own_cpu = frame->own_cpu;
    frame_accumulate(&frame, deferred);
    frame_unref(deferred);
    attachment->deferred = NULL;
}

/* A brief command is gone before its command line can be looked up. */
static void label_command(const struct process_tree *tree, struct frame *frame)
{
    array_each (row, &frame->rows[ROW_PROCESS])
        if (tree->kind == TARGET_COMMAND && (*row)->pid == tree->processes.at->pid)
            (*row)->command = frame->target;
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct attachment *attachment = (struct attachment *)collector;

    frame->target = frame_text(frame, attachment->targets.title);
    frame->whole = attachment->kinds || collector->monitor->row_kinds != 1U << ROW_TOTAL
                       ? ROW_PROCESS
                       : ROW_TOTAL;
    notice_ends(attachment);
    fill_frame(attachment, frame, collector->ended);
    if (attachment->deferred)
        add_deferred_rows(attachment, frame);
    label_command(attachment->targets.trees.at, frame);
    if (collector->ended)
        return;
    if (find_new_tasks(attachment) || attachment->left_out || has_forked(attachment))
        open_busiest(attachment, false);
    schedule_poll(attachment);
}

/* Ending */

static void stop(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    if (descendants_defer_rows(&attachment->context.descendants) && !collector->ended) {
        attachment->deferred = frame_new(collector->monitor->plan, ROW_PROCESS);
        attachment->deferred->interval = 1;
        fill_frame(attachment, attachment->deferred, true);
    }
    attach_context_stop(&attachment->context);
    each_tree (tree, attachment)
        process_tree_stop(tree);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        free(attachment->balances[kind].counts);
        attachment->balances[kind].counts = NULL;
    }
}

static void destroy(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    stop(collector);
    frame_unref(attachment->deferred);
    targets_free(&attachment->targets);
    task_names_free(&attachment->context.names);
    free(attachment);
}

int attach_collector_new(struct monitor *monitor, struct collector **collector, struct error *error)
{
    static const struct collector_ops ops = {.start = start,
                                             .first_read = first_read,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = watch,
                                             .serve = serve};
    struct attachment *attachment = xcalloc(1, sizeof *attachment);

    attachment->collector = (struct collector){.ops = &ops, .monitor = monitor};
    attachment->context.monitor = monitor;

    int status = targets_find(&attachment->targets, &attachment->context, error);
    if (status)
        destroy(&attachment->collector);
    else
        *collector = &attachment->collector;
    return status;
}
