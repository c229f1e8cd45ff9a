#include "proc/task_names.h"

#include <sys/param.h>

#include "os/os.h"
#include "proc/task_figures.h"

#define STALE_SOONEST (NS_PER_SECOND / 2)
#define STALE_LATEST (30 * NS_PER_SECOND)

static void task_name_free(struct task_name *task)
{
    if (!task)
        return;
    free(task->name);
    free(task->user);
    free(task->command);
    free(task);
}

static void remember(void *context, const struct os_task *found)
{
    struct task_names *names = context;
    struct task_stat stat;

    if (task_stat_read(&stat, found->pid, found->tid) < 0)
        return;
    struct task_name *old = map_get(&names->by_tid, (uint64_t)found->tid);
    struct task_name *task = xcalloc(1, sizeof *task);
    bool lost_command = old && old->birth == stat.birth && !*found->command; /* as zombies do */

    *task = (struct task_name){.tid = found->tid,
                               .pid = found->pid,
                               .parent = stat.parent,
                               .uid = found->uid,
                               .birth = stat.birth,
                               .kernel_thread = stat.kernel_thread,
                               .name = xstrdup(found->name),
                               .user = xstrdup(found->user),
                               .command = xstrdup(lost_command ? old->command : found->command)};
    uint64_t now = os_now();
    task->first_seen = old && old->birth == stat.birth ? old->first_seen : now;
    uint64_t wait = STALE_SOONEST + 3 * (now - task->first_seen);
    task->stale_at = now + MIN(wait, STALE_LATEST);
    map_put(&names->by_tid, (uint64_t)task->tid, task);
    task_name_free(old);
}

void task_names_refresh(struct task_names *names, const pid_t *ids, size_t count)
{
    if (count > 0)
        os_describe_tasks(ids, count, remember, names);
}

void task_names_learn(struct task_names *names, const pid_t *ids, size_t count)
{
    ARRAY(pid_t) unknown = {0};

    for (size_t i = 0; i < count; i++)
        if (!task_names_get(names, ids[i]))
            *array_push(&unknown) = ids[i];
    task_names_refresh(names, unknown.at, unknown.count);
    array_free(&unknown);
}

const struct task_name *task_names_get(const struct task_names *names, pid_t id)
{
    return map_get(&names->by_tid, (uint64_t)id);
}

const struct task_name *task_names_recent(struct task_names *names, pid_t id)
{
    const struct task_name *task = task_names_get(names, id);

    if (!task || task->stale_at < os_now())
        task_names_refresh(names, &id, 1);
    return task_names_get(names, id);
}

struct task_name task_name_or_blank(const struct task_name *task, pid_t pid)
{
    static char blank[] = "";

    return task ? *task
                : (struct task_name){.tid = pid,
                                     .pid = pid,
                                     .uid = (uid_t)-1,
                                     .name = blank,
                                     .user = blank,
                                     .command = blank};
}

void task_names_forget(struct task_names *names, pid_t id)
{
    task_name_free(map_get(&names->by_tid, (uint64_t)id));
    map_remove(&names->by_tid, (uint64_t)id);
}

void task_names_free(struct task_names *names)
{
    struct task_name *task;

    for (size_t cursor = 0; (task = map_next(&names->by_tid, &cursor));)
        task_name_free(task);
    map_free(&names->by_tid);
}

/* Gives a row the task's name, owner, command line, process, parent and kernel-thread flag. */
static void row_label_task(struct row *row, struct frame *frame, const struct task_name *task)
{
    row->name = frame_text(frame, task->name);
    row->user = frame_text(frame, task->user);
    row->command = frame_text(frame, task->command);
    row->pid = task->pid;
    row->parent = task->parent;
    row->kernel_thread = task->kernel_thread;
}

struct row *frame_task_row(struct frame *frame, enum row_kind kind, const struct task_name *task)
{
    struct row *row = frame_numbered_row(frame, kind, task->tid, task->birth);

    row_label_task(row, frame, task);
    return row;
}
