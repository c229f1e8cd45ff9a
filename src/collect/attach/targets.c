#include "collect/attach/targets.h"

#include <errno.h>
#include <string.h>

#include "proc/task_figures.h"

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
        kind != TARGET_THREADS && context->run->spare_descriptors ? os_watch_process(pid) : -1;
    struct process_tree *tree = array_push(&targets->trees);

    *tree =
        (struct process_tree){.context = context, .kind = kind, .pidfd = pidfd < 0 ? -1 : pidfd};
    context->run->spare_descriptors -= pidfd >= 0;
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
    const struct target *target = context->run->target;
    int status = os_child_start(&targets->child, target->command, target->command_fds);

    if (status || (status = add_tree(targets, context, targets->child.pid, TARGET_COMMAND)))
        return failure(error, EIO, "cannot start '%s': %s", *target->command, strerror(-status));

    return 0;
}

static void print_ids(FILE *out, const char *noun, const intset *ids,
                      const struct task_names *names)
{
    for (size_t i = 0; i < ids->count && i < MOST_IDS_IN_TITLE; i++) {
        const struct task_name *task = task_names_get(names, ids->at[i]);

        fprintf(out, "%s%s%d", ftell(out) ? ", " : "", i ? "" : noun, ids->at[i]);
        if (task)
            fprintf(out, " (%s)", task->name);
    }
    if (ids->count > MOST_IDS_IN_TITLE)
        fprintf(out, " and %zu more", ids->count - MOST_IDS_IN_TITLE);
}

static char *title_of(const struct target *target, const struct task_names *names)
{
    char *title;
    size_t size;
    FILE *out = xopen_memstream(&title, &size);

    for (char *const *word = target->command; word && *word; word++)
        fprintf(out, "%s%s", word == target->command ? "" : " ", *word);
    print_ids(out, "PID ", &target->pids, names);
    print_ids(out, "TID ", &target->tids, names);
    fclose(out);
    return title;
}

int targets_find(struct targets *targets, struct attach_context *context, struct error *error)
{
    const struct target *target = context->run->target;
    int status = target->command ? add_command(targets, context, error) : 0;

    for (size_t i = 0; !status && i < target->pids.count; i++)
        status = add_process(targets, context, target->pids.at[i], error);
    for (size_t i = 0; !status && i < target->tids.count; i++)
        status = add_thread(targets, context, target->tids.at[i], error);
    targets->title = title_of(target, &context->names);
    return status;
}

void targets_free(struct targets *targets)
{
    array_each (tree, &targets->trees)
        process_tree_free(tree);
    array_free(&targets->trees);
    free(targets->title);
}
