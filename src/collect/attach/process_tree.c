#include "collect/attach/process_tree.h"

#include <errno.h>
#include <math.h>

#include "os/os.h"
#include "proc/task_figures.h"

#define CLOCKS_DIFFER 1.1 /* perf's clock runs on through interrupts and stolen time */
#define ATTACH_ROUNDS 8
#define ATTACH_TIMEOUT (50 * NS_PER_MS) /* after which it does not start over */

/* Finding tasks */

static bool has_process(const struct process_tree *tree, pid_t pid)
{
    array_each (process, &tree->processes)
        if (process->pid == pid && process->state != PROCESS_GONE)
            return true;
    return false;
}

static void add_children(struct process_tree *tree, const intset *children)
{
    struct process child;

    array_each (pid, children) {
        if (intset_has(&tree->older_children, *pid) || has_process(tree, *pid) ||
            process_find(&child, *pid) < 0)
            continue;
        child.figures.known = child.reaped.known = ALL_FIGURES; /* they count from its birth */
        *array_push(&tree->processes) = child;
        tree->has_children = true;
    }
}

/* Without a page, any thread that ran may have started a task. */
static bool may_have_spawned(struct process_tree *tree, struct thread *thread)
{
    thread->records |= mmap_page_read_records(&thread->page);
    tree->has_children |= (thread->records & RECORDED_PROCESS) != 0;
    bool spawned = thread->page.header ? thread->records & RECORDED_FORK : thread->was_running;

    thread->records &= ~(unsigned)RECORDED_FORK;
    return spawned && thread->state != THREAD_GONE;
}

/* Appends a process's unknown threads to it, and its unknown children to the tree. */
static size_t search_process(struct process_tree *tree, size_t index)
{
    struct process *process = &tree->processes.at[index];
    intset children = {0};

    if (tree->kind == TARGET_THREADS || process->state == PROCESS_GONE)
        return 0;
    array_each (thread, &process->threads) {
        if (may_have_spawned(tree, thread)) {
            tree->forks = thread->page.header ? FORKS_RECENT : tree->forks;
            process_mark_unlisted(process);
            thread_children_read(&children, process->pid, thread->tid);
        }
    }
    size_t found = process_list_threads(process);
    for (size_t i = process->threads.count - found; i < process->threads.count; i++)
        thread_children_read(&children, process->pid, process->threads.at[i].tid);
    add_children(tree, &children);
    array_free(&children);
    return found;
}

static size_t search(struct process_tree *tree)
{
    size_t found = 0;

    for (size_t i = 0; i < tree->processes.count; i++)
        found += search_process(tree, i);
    return found;
}

size_t process_tree_list(struct process_tree *tree)
{
    struct process *target = tree->processes.at;

    process_tree_stop(tree);
    tree->total = TOTAL_OF_THREADS;
    if (process_tree_awaits_exec(tree)) { /* it has one thread, and no child */
        process_add_thread(target, target->pid);
        target->state = PROCESS_LISTED;
        return 1;
    }
    process_is_there(target);
    array_each (tid, &tree->tids)
        process_add_thread(target, *tid);
    size_t count = tree->tids.count + search(tree);
    tree->forks = FORKS_NONE;
    return count;
}

/* Attaching */

static bool has_spawned(struct process_tree *tree)
{
    each_thread (thread, tree) {
        thread->records |= mmap_page_read_records(&thread->page);
        if (evlist_is_open(&thread->inherited) && !mmap_page_is_childless(&thread->page))
            return true;
    }
    return false;
}

static void watch_thread(struct process_tree *tree, struct thread *thread)
{
    thread->state = tree->total == TOTAL_OF_THREADS ? THREAD_SEPARATE : THREAD_INHERITED;
    if (tree->context->may_count)
        mmap_page_open(&thread->page, thread->tid);
}

void process_tree_watch(struct process_tree *tree)
{
    each_thread (thread, tree)
        if (thread->state == THREAD_NEW)
            watch_thread(tree, thread);
}

bool process_tree_awaits_exec(const struct process_tree *tree)
{
    return tree->kind == TARGET_COMMAND && tree->context->monitor->child.state == CHILD_HELD;
}

static void open_new_threads(struct process_tree *tree, bool on_exec)
{
    each_thread (thread, tree) {
        if (thread->state == THREAD_NEW)
            thread_open_inherited(thread, tree->context, on_exec);
        if (thread->state == THREAD_INHERITED)
            tree->total = TOTAL_INHERITED;
    }
}

static void mark_incomplete(struct process_tree *tree)
{
    if (tree->total == TOTAL_INHERITED)
        tree->total = TOTAL_INCOMPLETE;
}

static void open_exec_faults(struct process_tree *tree)
{
    const struct perf_event_attr faults = software_attr(PERF_COUNT_SW_PAGE_FAULTS);
    const struct place place = {
        .pid = tree->processes.at->pid, .cpu = -1, .on_exec = true, .leader = &faults};

    monitor_open_group(tree->context->monitor, &tree->exec_faults, &bare_clock, &place);
}

/*
 * A task born meanwhile has inherited an evlist if its creator had one by then. If no thread with
 * an evlist has forked, it has not, and gets one. Otherwise there is no telling, and the attach
 * starts over. In the end such tasks go without, since to count them twice would be worse.
 */
void process_tree_attach(struct process_tree *tree)
{
    bool on_exec = process_tree_awaits_exec(tree);
    uint64_t deadline = os_now() + ATTACH_TIMEOUT;

    for (int round = 1;; round++) {
        open_new_threads(tree, on_exec);
        if (on_exec)
            break;
        array_each (process, &tree->processes)
            process_mark_unlisted(process);
        if (!search(tree))
            break;
        bool is_ambiguous = has_spawned(tree);
        if (round == ATTACH_ROUNDS || (is_ambiguous && os_now() > deadline)) {
            mark_incomplete(tree);
            tree->forks = FORKS_EARLIER;
            break;
        }
        if (is_ambiguous)
            process_tree_list(tree);
    }
    if (on_exec)
        open_exec_faults(tree);
    process_tree_watch(tree);
}

static struct task_name name_of(const struct process_tree *tree, const struct process *process)
{
    const struct task_name *found = task_names_get(&tree->context->names, process->pid);
    struct task_name name = task_name_or_blank(found, process->pid);

    descendants_recall_name(&tree->context->descendants, process->pid, !found, &name);
    name.birth = process->birth;
    return name;
}

void process_tree_follow_descendants(struct process_tree *tree, size_t among)
{
    each_thread (thread, tree) {
        if (!evlist_is_open(&thread->inherited))
            continue;
        const struct task_name name = name_of(tree, process);

        thread->ancestor = descendants_add_ancestor(&tree->context->descendants, &thread->inherited,
                                                    &name, thread->tid, among);
        thread->records |= mmap_page_read_records(&thread->page);
        thread->ancestor->target = tree->processes.at->pid;
        if (!mmap_page_is_childless(&thread->page))
            thread->ancestor->rest = REST_UNKNOWN;
    }
}

bool process_tree_find_new(struct process_tree *tree, bool with_names)
{
    intset recorded = {0};

    /* No thread lists an orphan as its child. */
    descendants_list_processes(&tree->context->descendants, tree->processes.at->pid, &recorded);
    add_children(tree, &recorded);
    array_free(&recorded);
    if (!search(tree))
        return false;
    each_thread (thread, tree) {
        if (thread->state != THREAD_NEW)
            continue;
        /* Threads are not listed until a row needs them, which may be long after their birth. */
        if (!descendants_is_old(&tree->context->descendants, thread->tid))
            thread_count_from_birth(thread);
        if (with_names)
            task_names_refresh(&tree->context->names, &thread->tid, 1);
    }
    process_tree_watch(tree);
    tree->forks = tree->forks == FORKS_NONE ? FORKS_EARLIER : tree->forks;
    return true;
}

/* Figures of whole processes */

static unsigned figures_wanted_of_processes(const struct process_tree *tree)
{
    bool is_whole = tree->total != TOTAL_OF_THREADS && !tree->has_separate;
    const struct attach_context *context = tree->context;

    if (tree->tids.count || context->monitor->target->cpus.count)
        return 0;
    if (is_whole && !(context->figures & PROCESS_FIGURES & ~BUSY))
        return 0;
    return (is_whole ? context->figures : context->fallbacks) & PROCESS_FIGURES;
}

static void read_processes(struct process_tree *tree)
{
    tree_figures_read(&tree->figures, tree->processes.at, tree->processes.count,
                      figures_wanted_of_processes(tree));
}

/* A child from before the attach may be among the reaped. It shows as time that perf lacks. */
static struct figures figures_of_tree(const struct process_tree *tree, uint64_t counted_time)
{
    struct figures with_reaped = tree->figures.own;

    figures_add(&with_reaped, &tree->figures.reaped);
    return tree->older_children.count &&
                   with_reaped.values[FIGURE_BUSY_TIME] > counted_time + TICK_SLACK
               ? tree->figures.own
               : with_reaped;
}

/* Nobody inherits the figures of an orphan, or of a child whose parent ignores SIGCHLD. */
static void mark_lost_figures(struct row *row, struct process_tree *tree,
                              const struct thread_sums *sums, const struct figures *whole)
{
    const struct plan *plan = sums->frame->plan;
    uint64_t seen = whole->values[FIGURE_BUSY_TIME];

    if (!tree->has_children || !(whole->known & BUSY))
        return;
    /* A trickle of such children stays within the slack of any one frame. */
    double unseen = tree->unseen_time + (double)sums->counted_time - CLOCKS_DIFFER * (double)seen;
    tree->unseen_time = fmax(0, fmin(unseen, TICK_SLACK));
    if (unseen <= TICK_SLACK)
        return;
    for (size_t i = 0; i < plan->counters.count; i++) {
        enum figure figure = plan->counters.at[i].figure;

        if (tree->context->figures & whole->known & ~BUSY & 1U << figure)
            row->counts[i] = count_from_part((double)whole->values[figure], sums->frame->interval,
                                             (double)seen / (double)sums->counted_time);
    }
}

void process_tree_baseline(struct process_tree *tree)
{
    tree->has_separate = false;
    each_thread (thread, tree) {
        thread_baseline(thread, tree->context);
        tree->has_separate |= thread->state == THREAD_SEPARATE && thread->open_error != -ESRCH;
    }
    tree->figures = (struct tree_figures){0};
    tree->unseen_time = 0;
    read_processes(tree);
    tree->forks = tree->total == TOTAL_INCOMPLETE ? FORKS_EARLIER : FORKS_NONE;
}

/* Collecting */

/* Returns whether a thread has lost its events to a set-user-ID exec. */
static bool close_exited(struct process_tree *tree)
{
    bool lost_events = false;
    size_t kept = 0;

    array_each (process, &tree->processes) {
        bool is_target = process == tree->processes.at;

        lost_events |= process_close_exited(process, tree->context);
        bool is_needed = is_target || process->state != PROCESS_GONE;
        for (size_t i = 0; !is_needed && i < process->threads.count; i++)
            is_needed = evlist_is_open(&process->threads.at[i].inherited);
        if (is_needed) {
            tree->processes.at[kept++] = *process;
            continue;
        }
        process_drop_threads(process, tree->context);
        task_names_forget(&tree->context->names, process->pid);
    }
    tree->processes.count = kept;
    return lost_events;
}

/*
 * A set-user-ID command loses its evlists at the exec, and may be gone before that shows. Any other
 * program faults on its first instruction.
 */
static bool lost_events_at_exec(struct process_tree *tree)
{
    return tree->state != TARGET_RUNNING && tree->exec_faults.fd_count &&
           perf_group_read(&tree->exec_faults, &(struct reading){0}) == 0 &&
           tree->exec_faults.leader_count == 0;
}

static void add_process_row(struct process_tree *tree, const struct process *process,
                            struct rows *rows, const struct row *counts)
{
    bool is_target = process == tree->processes.at;
    bool has_exited = is_target ? tree->state != TARGET_RUNNING : process->state == PROCESS_GONE;

    if (!rows->sums[ROW_PROCESS])
        return;
    if (!has_exited)
        task_names_recent(&tree->context->names, process->pid);
    else if (is_target && tree->kind == TARGET_COMMAND) /* its zombie has its last user */
        task_names_refresh(&tree->context->names, &process->pid, 1);
    const struct task_name name = name_of(tree, process);
    struct row *row = rows_add(rows, ROW_PROCESS, &name, counts);
    if (row)
        row->exited = has_exited;
}

/* Where perf gives no total, the process's own figures also cover its threads that were missed. */
static void prefer_process_figures(struct thread_sums *sums, const struct process *process)
{
    const struct plan *plan = sums->frame->plan;

    for (size_t i = 0; i < plan->counters.count; i++)
        if (process->delta.known & 1U << plan->counters.at[i].figure)
            sums->process->counts[i].missing = MISSING_UNSCHEDULED;
    row_fill_figures(sums->process, sums->frame, &process->delta);
    sums->process_time += process->delta.values[FIGURE_BUSY_TIME];
}

static void collect_process(struct process_tree *tree, struct process *process,
                            struct thread_sums *sums)
{
    row_clear(sums->process, sums->frame->plan);
    sums->process_time = 0;
    sums->has_unknown = false;
    unsigned records = process_collect(process, tree->context, sums);
    tree->forks = records & RECORDED_FORK ? FORKS_RECENT : tree->forks;
    tree->has_children |= records & RECORDED_PROCESS && tree->kind != TARGET_THREADS;
    if (tree->total == TOTAL_OF_THREADS)
        prefer_process_figures(sums, process);
    sums->process->estimated |= sums->has_unknown && tree->total != TOTAL_OF_THREADS;
    if (!tree->has_children || !sums->process_time)
        return;
    struct figures busy = {0};
    figures_set(&busy, FIGURE_BUSY_TIME, sums->process_time);
    row_fill_figures(sums->process, sums->frame, &busy);
    add_process_row(tree, process, sums->rows, sums->process);
}

static void fill_total(struct process_tree *tree, struct thread_sums *sums, struct row *row)
{
    struct attach_context *context = tree->context;
    const struct figures in_proc = figures_of_tree(tree, sums->counted_time);
    struct figures whole = in_proc;

    if (tree->total == TOTAL_OF_THREADS)
        sums_add_unseen_time(sums, context->monitor, &whole);
    if (close_exited(tree) || lost_events_at_exec(tree)) {
        sums->is_unreliable = tree->has_separate = true;
        mark_incomplete(tree);
    }
    bool is_counted = sums->has_evlists && !sums->is_unreliable && !sums->uncounted_time;
    if (is_counted)
        figures_set(&whole, FIGURE_BUSY_TIME, sums->counted_time);
    row_fill_from_sums(row, context, sums, &whole);
    if (is_counted) {
        mark_lost_figures(row, tree, sums, &in_proc);
        row_weigh_figures(row, sums->frame->plan, sums->counted_time);
    }
    row->estimated |= tree->total == TOTAL_INCOMPLETE;
}

void process_tree_collect(struct process_tree *tree, struct thread_sums *sums, struct row *total)
{
    const struct descendants *descendants = &tree->context->descendants;

    array_each (process, &tree->processes)
        if (process != tree->processes.at || !tree->context->may_count)
            process_is_there(process);
    read_processes(tree);
    tree->has_children |=
        descendants->forked == FORKED_PROCESSES || descendants_defer_rows(descendants) ||
        (tree->figures.reaped.values[FIGURE_FAULTS] && !tree->older_children.count);
    array_each (process, &tree->processes)
        collect_process(tree, process, sums);
    if (tree->forks == FORKS_RECENT) {
        sums->has_gaps = true;
        tree->forks = FORKS_EARLIER;
    }
    fill_total(tree, sums, total);
    if (!tree->has_children)
        add_process_row(tree, tree->processes.at, sums->rows, total);
}

bool process_tree_is_counting(const struct process_tree *tree)
{
    each_thread (thread, tree)
        if (evlist_is_open(&thread->inherited))
            return true;
    return false;
}

bool process_tree_is_alive(struct process_tree *tree)
{
    const struct process *target = tree->processes.at;
    struct task_stat stat;

    if (!process_is_there(tree->processes.at))
        return false;
    if (!tree->tids.count)
        return task_stat_read(&stat, target->pid, target->pid) < 0 || !stat.exited ||
               stat.threads > 1;
    array_each (thread, &target->threads) {
        int status =
            thread->state == THREAD_GONE ? -ESRCH : task_stat_read(&stat, target->pid, thread->tid);

        if (status ? status != -ESRCH : !stat.exited)
            return true;
    }
    return false;
}

void process_tree_stop(struct process_tree *tree)
{
    perf_group_close(&tree->exec_faults);
    array_each (process, &tree->processes)
        process_drop_threads(process, tree->context);
}

void process_tree_free(struct process_tree *tree)
{
    process_tree_stop(tree);
    array_free(&tree->processes);
    array_free(&tree->tids);
    array_free(&tree->older_children);
    os_close(tree->pidfd);
}
