#include "collect/attach/targets.h"

#include <errno.h>
#include <string.h>

#include "proc/task_figures.h"

#define MOST_IDS_IN_TITLE 4

static struct quarry *quarry_of(const struct targets *targets, pid_t pid)
{
    array_each (quarry, &targets->all)
        if (quarry->family.members.at->pid == pid)
            return quarry;
    return NULL;
}

/* The pidfd is taken first, so that it is of the same process as the birth, or already readable. */
static int add_quarry(struct targets *targets, struct pursuit *pursuit, pid_t pid, bool is_whole)
{
    int pidfd = is_whole && pursuit->run->spare_descriptors ? os_watch_process(pid) : -1;
    struct quarry *quarry = array_push(&targets->all);

    *quarry = (struct quarry){.family.pursuit = pursuit, .pidfd = pidfd < 0 ? -1 : pidfd};
    pursuit->run->spare_descriptors -= pidfd >= 0;
    struct process *process = array_push(&quarry->family.members);
    int status = process_find(process, pid);
    process->is_handpicked = !is_whole;
    if (!pursuit->run->target->command) /* until its exec, it is another hwtop */
        task_names_learn(&pursuit->names, &pid, 1);
    return status;
}

static int refuse(struct error *error, const char *noun, pid_t id, int status)
{
    if (status == -ESRCH)
        return failure(error, EINVAL, "there is no %s %d", noun, id);
    return failure(error, -status, "cannot look at %s %d: %s", noun, id, strerror(-status));
}

static int add_process(struct targets *targets, struct pursuit *pursuit, pid_t pid,
                       struct error *error)
{
    int status = add_quarry(targets, pursuit, pid, true);
    const struct task_name *task = task_names_get(&pursuit->names, pid);

    if (status)
        return refuse(error, "process with PID", pid, status);
    if (task && task->pid != pid)
        return failure(error, EINVAL, "%d is a thread of process %d; use -t %d or -p %d", pid,
                       task->pid, pid, task->pid);
    if (!family_is_alive(&targets->all.at[targets->all.count - 1].family))
        return failure(error, EINVAL, "process %d has exited, and is now a zombie", pid);
    return 0;
}

static int add_thread(struct targets *targets, struct pursuit *pursuit, pid_t tid,
                      struct error *error)
{
    struct task_stat stat;
    int status = task_stat_read(&stat, tid, tid);

    task_names_learn(&pursuit->names, &tid, 1);
    const struct task_name *task = task_names_get(&pursuit->names, tid);
    if (status || !task)
        return refuse(error, "thread with TID", tid, status ? status : -ESRCH);
    if (stat.exited)
        return failure(error, EINVAL, "thread %d has exited, and is now a zombie", tid);
    pid_t pid = task->pid;
    if (!quarry_of(targets, pid) && (status = add_quarry(targets, pursuit, pid, false)))
        return refuse(error, "thread with TID", tid, status);
    struct family *family = &quarry_of(targets, pid)->family;
    if (family->members.at->is_handpicked)
        intset_add(&family->handpicked, tid);
    return 0;
}

static int add_command(struct targets *targets, struct pursuit *pursuit, struct error *error)
{
    const struct target *target = pursuit->run->target;
    int status = os_child_start(&targets->child, target->command, target->command_fds);

    if (status || (status = add_quarry(targets, pursuit, targets->child.pid, true)))
        return failure(error, EIO, "cannot start '%s': %s", *target->command, strerror(-status));
    targets->all.at->family.is_launched = true;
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

int targets_find(struct targets *targets, struct pursuit *pursuit, struct error *error)
{
    const struct target *target = pursuit->run->target;
    int status = target->command ? add_command(targets, pursuit, error) : 0;

    for (size_t i = 0; !status && i < target->pids.count; i++)
        status = add_process(targets, pursuit, target->pids.at[i], error);
    for (size_t i = 0; !status && i < target->tids.count; i++)
        status = add_thread(targets, pursuit, target->tids.at[i], error);
    targets->title = title_of(target, &pursuit->names);
    return status;
}

void targets_free(struct targets *targets)
{
    array_each (quarry, &targets->all) {
        family_free(&quarry->family);
        os_close(quarry->pidfd);
    }
    array_free(&targets->all);
    free(targets->title);
}
