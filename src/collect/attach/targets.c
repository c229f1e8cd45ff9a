#include "collect/attach/targets.h"

#include <errno.h>
#include <string.h>

#include "proc/task_figures.h"
#include "proc/task_search.h"

#define MOST_IDS_IN_TITLE 4

static struct process_tree *tree_of(const struct targets *targets, pid_t pid)
{
    array_each (tree, &targets->trees)
        if (tree->processes.at->pid == pid)
            return tree;
    return NULL;
}

/* The pidfd is taken first, so that it is of the same process as the birth, or already readable. */
static int add_tree(struct targets *targets, struct attach_context *context, pid_t pid,
                    enum target_kind kind)
{
    int pidfd =
        kind != TARGET_THREADS && context->monitor->spare_descriptors ? os_watch_process(pid) : -1;
    struct process_tree *tree = array_push(&targets->trees);

    *tree =
        (struct process_tree){.context = context, .kind = kind, .pidfd = pidfd < 0 ? -1 : pidfd};
    context->monitor->spare_descriptors -= pidfd >= 0;
    struct process *process = array_push(&tree->processes);
    int status = process_find(process, pid);
    if (kind == TARGET_THREADS)
        process->state = PROCESS_CHOSEN_THREADS;
    if (kind == TARGET_PROCESS)
        process_children_read(&tree->older_children, pid);
    if (kind != TARGET_COMMAND) /* until its exec, it is another hwtop */
        task_names_learn(&context->names, &pid, 1);
    return status;
}

static int refuse(struct error *error, const char *noun, pid_t id, int status)
{
    if (status == -ESRCH)
        return failure(error, EINVAL, "there is no %s %d", noun, id);
    return failure(error, -status, "cannot look at %s %d: %s", noun, id, strerror(-status));
}

static int add_process(struct targets *targets, struct attach_context *context, pid_t pid,
                       struct error *error)
{
    int status = add_tree(targets, context, pid, TARGET_PROCESS);
    const struct task_name *task = task_names_get(&context->names, pid);

    if (status)
        return refuse(error, "process with PID", pid, status);
    if (task && task->pid != pid)
        return failure(error, EINVAL, "%d is a thread of process %d; use -t %d or -p %d", pid,
                       task->pid, pid, task->pid);
    if (!process_tree_is_alive(&targets->trees.at[targets->trees.count - 1]))
        return failure(error, EINVAL, "process %d has exited, and is now a zombie", pid);
    return 0;
}

static int add_thread(struct targets *targets, struct attach_context *context, pid_t tid,
                      struct error *error)
{
    struct task_stat stat;
    int status = task_stat_read(&stat, tid, tid);

    task_names_learn(&context->names, &tid, 1);
    const struct task_name *task = task_names_get(&context->names, tid);
    if (status || !task)
        return refuse(error, "thread with TID", tid, status ? status : -ESRCH);
    if (stat.exited)
        return failure(error, EINVAL, "thread %d has exited, and is now a zombie", tid);
    pid_t pid = task->pid;
    if (!tree_of(targets, pid) && (status = add_tree(targets, context, pid, TARGET_THREADS)))
        return refuse(error, "thread with TID", tid, status);
    struct process_tree *tree = tree_of(targets, pid);
    if (tree->kind == TARGET_THREADS)
        intset_add(&tree->tids, tid);
    return 0;
}

static int add_command(struct targets *targets, struct attach_context *context, struct error *error)
{
    struct monitor *monitor = context->monitor;
    int status = add_tree(targets, context, monitor->child.pid, TARGET_COMMAND);

    intset_add(&monitor->pids, monitor->child.pid);
    return status ? failure(error, EIO, "cannot follow '%s': %s", *monitor->target->command,
                            strerror(-status))
                  : 0;
}

/* A process that hwtop found itself may have exited since, which is not the user's mistake. */
static int add_processes(struct targets *targets, struct attach_context *context,
                         struct error *error)
{
    const struct monitor *monitor = context->monitor;

    array_each (pid, &monitor->pids) {
        int status = add_process(targets, context, *pid, error);

        if (status && (intset_has(&monitor->target->pids, *pid) || monitor->pids.count == 1))
            return status;
        if (status)
            process_tree_free(&targets->trees.at[--targets->trees.count]);
    }
    return monitor->pids.count && !targets->trees.count ? -EINVAL : 0;
}

static const char *separator(FILE *title)
{
    return ftell(title) ? ", " : "";
}

static void print_ids(FILE *out, const char *noun, const intset *ids,
                      const struct task_names *names)
{
    for (size_t i = 0; i < ids->count && i < MOST_IDS_IN_TITLE; i++) {
        const struct task_name *task = task_names_get(names, ids->at[i]);

        fprintf(out, "%s%s%d", separator(out), i ? "" : noun, ids->at[i]);
        if (task)
            fprintf(out, " (%s)", task->name);
    }
    if (ids->count > MOST_IDS_IN_TITLE)
        fprintf(out, " and %zu more", ids->count - MOST_IDS_IN_TITLE);
}

/* Fills the monitor's PIDs with those that -p gives by number and by name. */
static int match_processes(struct monitor *monitor, FILE *title, struct error *error)
{
    array_each (pid, &monitor->target->pids)
        intset_add(&monitor->pids, *pid);
    array_each (name, &monitor->target->names) {
        size_t count = processes_named(&monitor->pids, *name);

        if (count == 0)
            return failure(error, EINVAL, "there is no process named '%s'", *name);
        fprintf(title, "%s%s (%zu process%s)", separator(title), *name, count,
                count == 1 ? "" : "es");
    }
    return 0;
}

static void add_descendants(struct monitor *monitor, FILE *title)
{
    size_t before = monitor->pids.count;

    processes_add_descendants(&monitor->pids);
    fprintf(title, " and %zu descendant%s", monitor->pids.count - before,
            monitor->pids.count - before == 1 ? "" : "s");
}

static int add_tasks(struct targets *targets, struct attach_context *context, FILE *title,
                     struct error *error)
{
    const struct target *target = context->monitor->target;
    int status = match_processes(context->monitor, title, error);

    task_names_learn(&context->names, target->pids.at, target->pids.count);
    print_ids(title, "PID ", &target->pids, &context->names);
    if (target->children)
        add_descendants(context->monitor, title);
    if (status == 0)
        status = add_processes(targets, context, error);
    for (size_t i = 0; !status && i < target->tids.count; i++)
        status = add_thread(targets, context, target->tids.at[i], error);
    print_ids(title, "TID ", &target->tids, &context->names);
    return status;
}

int targets_find(struct targets *targets, struct attach_context *context, struct error *error)
{
    const struct target *target = context->monitor->target;
    size_t size;
    FILE *title = xopen_memstream(&targets->title, &size);

    for (char *const *word = target->command; target_is_command(target) && *word; word++)
        fprintf(title, "%s%s", word == target->command ? "" : " ", *word);
    int status = target_is_command(target) ? add_command(targets, context, error)
                                           : add_tasks(targets, context, title, error);
    fclose(title);
    return status;
}

void targets_free(struct targets *targets)
{
    array_each (tree, &targets->trees)
        process_tree_free(tree);
    array_free(&targets->trees);
    free(targets->title);
}
