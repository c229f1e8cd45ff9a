/* The collector for -p, -t and a command. */
#include <errno.h>
#include <string.h>

#include "collect/attach/targets.h"
#include "collect/attach/unattributed.h"
#include "probe/probe.h"

/* Between frames the pages are polled for forks: more rarely, the more there are. */
#define POLL_SOONEST (50 * NS_PER_MS)
#define POLL_PER_THREAD (200 * NS_PER_US)
#define SHARE_STEP 5 /* percent; a note that is_open steady is repeated less */

struct attachment {
    struct collector collector;
    struct attach_context context;
    struct targets targets;
    bool thread_rows; /* the screen may ask for them at any moment */
    size_t left_out;  /* the threads that lack an evlist of their own and could do with one */
    uint64_t next_poll;
    double *excess;
};

/* Inherited evlists count new tasks by themselves; only rows and /proc need them found. */
static bool follows_forks(const struct attachment *attachment)
{
    return attachment->thread_rows || attachment->context.figures;
}

/* Starting */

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

static void open_busiest(struct attachment *attachment)
{
    struct busiest busiest = {.context = &attachment->context};

    if (!attachment->context.may_count)
        return;
    array_each (tree, &attachment->targets.trees)
        array_each (process, &tree->processes)
            busiest_add_candidates(&busiest, process, attachment->thread_rows, false);
    attachment->left_out = busiest_open(&busiest, SIZE_MAX);
}

static void schedule_poll(struct attachment *attachment)
{
    uint64_t period = 0;

    array_each (tree, &attachment->targets.trees)
        array_each (process, &tree->processes)
            period += process->threads.count * POLL_PER_THREAD;
    attachment->next_poll = os_now() + (period > POLL_SOONEST ? period : POLL_SOONEST);
}

/* Without its own evlist, a thread's first child costs it the counts since the last frame. */
static void open_own_evlists(struct attachment *attachment, struct process_tree *tree)
{
    each_thread (thread, tree)
        if (evlist_is_open(&thread->inherited))
            thread_open_own(thread, &attachment->context, process_tree_awaits_exec(tree));
}

static void weigh_by_lifetime(struct attachment *attachment, struct process_tree *tree)
{
    each_thread (thread, tree) {
        thread_baseline(thread, &attachment->context);
        thread_weigh_by_lifetime(thread);
    }
}

static int start(struct collector *collector, struct error *error)
{
    struct attachment *attachment = (struct attachment *)collector;
    const struct run *run = collector->run;
    bool may_count = run->machine->access.tasks;
    size_t descriptors = 0;

    (void)error;
    array_each (tree, &attachment->targets.trees)
        descriptors += process_tree_list(tree) * evlist_descriptors(run);
    bool inherits = may_count && descriptors <= run->spare_descriptors;
    bool opens_both = fits_twice(run->plan) && 2 * descriptors <= run->spare_descriptors;

    attach_context_start(&attachment->context, may_count, !inherits);
    attachment->thread_rows = run->interactive || run_wants(run, ROW_THREAD);

    attachment->excess = xcalloc(run->plan->counters.count + 1, sizeof *attachment->excess);
    array_each (tree, &attachment->targets.trees) {

        if (inherits && !tree->tids.count)
            process_tree_attach(tree);
        process_tree_watch(tree);
        if (attachment->thread_rows && opens_both)
            open_own_evlists(attachment, tree);
        if (!inherits)
            weigh_by_lifetime(attachment, tree);
    }
    open_busiest(attachment);
    return 0;
}

/* Enabling would take as long as reading, so the counters run already and this reading starts them.
 */
static void first_read(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    array_each (tree, &attachment->targets.trees)
        process_tree_baseline(tree);
    schedule_poll(attachment);
}

static void stop(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    array_each (tree, &attachment->targets.trees)
        process_tree_stop(tree);
    attach_context_stop(&attachment->context);
    free(attachment->excess);
    attachment->excess = NULL;
}

/* Between frames */

static uint64_t watch(struct collector *collector, poll_list *fds)
{
    const struct attachment *attachment = (struct attachment *)collector;
    bool polls = follows_forks(attachment) && attachment->context.may_count;

    array_each (tree, &attachment->targets.trees) {
        *array_push(fds) = (struct pollfd){.fd = tree->state == TARGET_RUNNING ? tree->pidfd : -1,
                                           .events = POLLIN};
        polls |= tree->pidfd < 0;
    }
    return polls ? attachment->next_poll : OS_FOREVER;
}

static void notice_ends(struct attachment *attachment)
{
    bool all_are_over = true;

    array_each (tree, &attachment->targets.trees) {
        if (tree->pidfd < 0 && tree->state == TARGET_RUNNING && !process_tree_is_alive(tree))
            tree->state = TARGET_EXITED;
        all_are_over &= tree->state != TARGET_RUNNING;
    }
    attachment->collector.ended = all_are_over;
}

static bool find_new_tasks(struct attachment *attachment)
{
    bool found = false;

    array_each (tree, &attachment->targets.trees)
        if (follows_forks(attachment))
            found |=
                process_tree_find_new(tree, attachment->thread_rows) || tree->forks == FORKS_RECENT;
    return found;
}

static void serve(struct collector *collector, const struct pollfd *fds, size_t count)
{
    struct attachment *attachment = (struct attachment *)collector;

    for (size_t i = 0; i < count; i++)
        if (fds[i].revents)
            attachment->targets.trees.at[i].state = TARGET_EXITED;
    notice_ends(attachment);
    /* Evlists change hands only at the end of a frame, when they have just been read. */
    if (attachment->context.may_count && find_new_tasks(attachment) && !attachment->left_out)
        open_busiest(attachment);
    schedule_poll(attachment);
}

/* Frames */

static void note_open_errors(const struct process_tree *tree, struct frame *frame)
{
    const struct task_names *names = &tree->context->names;

    each_thread (thread, tree) {
        if (!thread->open_error || thread->open_error == -ESRCH ||
            thread->state == THREAD_INHERITED)
            continue;
        const struct task_name *task = task_names_get(names, thread->pid);
        if (probe_classify(thread->open_error) == MISSING_FORBIDDEN)
            frame_note(frame,
                       "process %d%s%s may not be counted by this user, so only /proc is read; "
                       "run hwtop with sudo",
                       thread->pid, task ? " of " : "", task ? task->user : "");
        else
            frame_note(frame, "cannot open counters on process %d: %s", thread->pid,
                       strerror(-thread->open_error));
        return;
    }
}

static void note_gaps(const struct attachment *attachment, const struct process_tree *tree,
                      const struct thread_sums *sums)
{
    uint64_t time = sums->counted_time + sums->uncounted_time;
    uint64_t share = time ? 100 * sums->counted_time / time : 100;

    if (sums->uncounted_time || !sums->has_evlists)
        note_open_errors(tree, sums->frame);
    if (tree->total == TOTAL_INCOMPLETE)
        frame_note(sums->frame,
                   "process %d started threads during the attach or changed its user, so its total "
                   "may lack some",
                   tree->processes.at->pid);
    if (!attachment->left_out)
        return;
    char consequence[128] = "the total is whole, but only the busiest threads are told apart";
    if (tree->total == TOTAL_OF_THREADS)
        snprintf(consequence, sizeof consequence,
                 "only the busiest threads are counted, and cover at least %d%% of the CPU time",
                 (int)(share / SHARE_STEP * SHARE_STEP));
    note_few_descriptors(sums->frame, consequence,
                         os_raise_descriptor_limit() +
                             attachment->left_out * evlist_descriptors(attachment->context.run));
}

static void label(struct attachment *attachment, struct process_tree *tree, struct row *row,
                  struct frame *frame)
{
    struct task_names *names = &attachment->context.names;
    pid_t pid = tree->processes.at->pid;
    bool is_in_proc = tree->state == TARGET_RUNNING || tree->kind == TARGET_COMMAND;
    const struct task_name *task =
        (is_in_proc ? task_names_recent(names, pid) : task_names_get(names, pid));

    if (task)
        row_label_task(row, frame, task);
    row->pid = pid;
    if (tree->kind == TARGET_COMMAND)
        row->command = frame->target;
}

static void collect_tree(struct attachment *attachment, struct process_tree *tree,
                         struct thread_sums sums)
{
    if (tree->state == TARGET_EXIT_REPORTED && !process_tree_is_counting(tree))
        return;
    if (tree->state == TARGET_EXITED)
        tree->state = TARGET_EXIT_REPORTED;
    row_clear(sums.total, sums.frame->plan);
    struct row *row = process_tree_collect(tree, &sums);
    row->estimated |= attachment->left_out && tree->total == TOTAL_OF_THREADS;
    label(attachment, tree, row, sums.frame);
    note_gaps(attachment, tree, &sums);
}

static void collect(struct collector *collector, struct frame *frame)
{
    struct attachment *attachment = (struct attachment *)collector;
    const struct run *run = collector->run;
    struct thread_sums sums = {.frame = frame,
                               .by_cpu = run_wants(run, ROW_CPU) ? frame : NULL,
                               .thread_rows = attachment->thread_rows,
                               .total = row_scratch(frame->plan),
                               .named = row_scratch(frame->plan)};
    bool has_forked = false;

    frame->target = frame_text(frame, attachment->targets.title);
    notice_ends(attachment);
    array_each (tree, &attachment->targets.trees) {
        collect_tree(attachment, tree, sums);
        has_forked |= tree->forks != FORKS_NONE;
    }
    if (attachment->thread_rows)
        frame_add_unattributed(frame, sums.named, attachment->excess, has_forked);
    free(sums.total);
    free(sums.named);
    if (collector->ended)
        return;
    if (find_new_tasks(attachment) || attachment->left_out || has_forked)
        open_busiest(attachment);
    schedule_poll(attachment);
}

/* Ending */

static void destroy(struct collector *collector)
{
    struct attachment *attachment = (struct attachment *)collector;

    stop(collector);

    targets_free(&attachment->targets);
    task_names_free(&attachment->context.names);
    free(attachment);
}

int attach_collector_new(struct run *run, struct collector **collector, struct error *error)
{
    static const struct collector_ops ops = {.start = start,
                                             .first_read = first_read,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = watch,
                                             .serve = serve};
    struct attachment *attachment = xcalloc(1, sizeof *attachment);

    attachment->collector = (struct collector){.ops = &ops, .run = run};
    attachment->context.run = run;

    int status = targets_find(&attachment->targets, &attachment->context, error);
    if (status)
        destroy(&attachment->collector);
    else
        *collector = &attachment->collector;
    return status;
}
