#include "collect/switches/task_table.h"

#include <errno.h>
#include <string.h>

#include "hwtop/text.h"
#include "os/os.h"
#include "proc/task_figures.h"

#define RECHECK_AFTER (10 * NS_PER_SECOND)
#define LINGER NS_PER_SECOND /* a task goes on running for a moment after its exit record */
#define SWEEP_SLACK 1024     /* tasks */

static void task_free(struct task *task)
{
    free(task->name.name);
    free(task->name.user);
    free(task->name.command);
    free(task->cgroup);
    free(task);
}

static void ask_about(struct task_table *table, struct task *task)
{
    if (!task->pending)
        *array_push(&table->pending) = task;
    task->pending = true;
}

static void mark_exited(struct task_table *table, struct task *task, uint64_t time)
{
    if (!task->retires_at)
        *array_push(&table->exited) = task;
    task->exited_at = time ? time : 1;
    task->retires_at = os_now() + LINGER;
}

struct task *task_table_find(const struct task_table *table, pid_t tid)
{
    return map_get(&table->by_tid, (uint64_t)tid);
}

/* Adds a task in place of any other that had its TID. leader is NULL for a main thread. */
static struct task *add(struct task_table *table, struct task *leader, pid_t tid, uint64_t time)
{
    struct task *old = task_table_find(table, tid), *task = xcalloc(1, sizeof *task);

    if (old && !old->exited_at)
        mark_exited(table, old, time);
    task->name = (struct task_name){.tid = tid, .pid = leader ? leader->name.pid : tid};
    task->leader = leader ? leader : task;
    task->first_seen = time;
    if (leader)
        leader->other_threads++;
    map_put(&table->by_tid, (uint64_t)tid, task);
    ask_about(table, task);
    return task;
}

/* The main thread that a new task with these ids follows, or NULL if it is that thread. */
static struct task *leader_for(struct task_table *table, pid_t pid, pid_t tid, uint64_t time)
{
    if (pid == tid)
        return NULL;
    struct task *leader = task_table_find(table, pid);
    return leader && leader->leader == leader ? leader : add(table, NULL, pid, time);
}

struct task *task_table_find_or_add(struct task_table *table, pid_t pid, pid_t tid, uint64_t time)
{
    struct task *task = task_table_find(table, tid);

    if (task && task->name.pid == pid)
        return task;
    return add(table, leader_for(table, pid, tid, time), tid, time);
}

static void follow_fork(struct task_table *table, const struct task_record *fork)
{
    struct task *parent = NULL, *child = task_table_find(table, fork->tid);

    if (child && child->name.pid == fork->pid && child->first_seen >= fork->time)
        return; /* its first sample, on another CPU, was read before this record */
    if (fork->parent_pid > 0 && fork->parent_tid > 0) {
        parent = task_table_find_or_add(table, fork->parent_pid, fork->parent_tid, fork->time);
        ask_about(table, parent);
    }
    child = add(table, leader_for(table, fork->pid, fork->tid, fork->time), fork->tid, fork->time);
    child->name.birth = fork->time;
    child->figures.known = ~0U; /* all start from zero */
    child->parent = parent;
    child->name.parent = child->leader == child ? fork->parent_pid : child->leader->name.parent;
    if (parent)
        text_replace(&child->name.name, parent->name.name);
}

static void follow_comm(struct task_table *table, const struct task_record *comm)
{
    struct task *task = task_table_find_or_add(table, comm->pid, comm->tid, comm->time);

    text_replace(&task->name.name, comm->comm);
    if (!comm->is_exec)
        return;
    /* An exit comes before the exec of a set-user-ID program, and before another thread's exec. */
    task->may_have_new_user |= task->exited_at != 0;
    task->exited_at = 0;
    task->has_new_program = true;
    text_replace(&task->name.command, "");
    ask_about(table, task);
}

void task_table_follow(struct task_table *table, const struct task_record *record)
{
    if (record->pid <= 0 || record->tid <= 0)
        return; /* It is outside this PID namespace. */
    if (record->type == PERF_RECORD_FORK)
        follow_fork(table, record);
    else if (record->type == PERF_RECORD_COMM)
        follow_comm(table, record);
    else
        mark_exited(table, task_table_find_or_add(table, record->pid, record->tid, record->time),
                    record->time);
}

void task_table_doubt(struct task_table *table)
{
    table->doubted_at = os_now();
}

void task_table_forget_figures(struct task_table *table)
{
    struct task *task;

    for (size_t cursor = 0; (task = map_next(&table->by_tid, &cursor));) {
        task->figures.known = 0;
        task->read_late = false;
    }
}

void task_table_recheck(struct task_table *table, struct task *leader, uint64_t now)
{
    if (leader->checked_at < table->doubted_at || leader->checked_at + RECHECK_AFTER < now)
        ask_about(table, leader);
}

/* Returns whether the task is anywhere but at the root of the hierarchy that perf uses. */
static bool learn_perf_cgroup(const struct task *task, struct cgroup_index *cgroups)
{
    enum hierarchy used = cgroup_perf_hierarchy(cgroups->mounts);
    struct cgroup_mounts only = {0};

    only.point[used] = cgroups->mounts->point[used];
    only.root[used] = cgroups->mounts->root[used];
    char *id = cgroup_of_task(&only, task->name.pid, task->name.tid);
    bool is_below = id && cgroup_index_add(cgroups, id) && strcmp(id, "/") != 0;
    free(id);
    return is_below;
}

void task_locate(struct task *task, struct cgroup_index *cgroups)
{
    char *id =
        task->exited_at ? NULL : cgroup_of_task(cgroups->mounts, task->name.pid, task->name.tid);

    if (!id)
        return;
    if (strcmp(id, "/") == 0)
        task->is_below_perf_root = false;
    else if (!task->located || strcmp(id, task->cgroup) != 0)
        task->is_below_perf_root = learn_perf_cgroup(task, cgroups);
    free(task->cgroup);
    task->cgroup = id;
    task->located = true;
}

const char *task_cgroup_at(struct task *task, struct cgroup_index *cgroups, uint64_t inode,
                           bool *is_guess)
{
    const char *sampled = cgroup_index_get(cgroups, inode);

    *is_guess = false;
    if (!sampled || strcmp(sampled, "/") == 0) {
        task_locate(task, cgroups);
        sampled = inode ? cgroup_index_find(cgroups, inode) : "/";
    }
    if (!sampled || strcmp(sampled, "/") != 0) {
        if (inode == task->cgroup_inode)
            text_replace(&task->cgroup, sampled);
        task->located &= task->cgroup != NULL;
        return sampled;
    }
    /* At the root of perf's hierarchy, it may be anywhere in the others of version 1. */
    if (inode && task->is_below_perf_root)
        return sampled;
    *is_guess = !task->located;
    return task->cgroup || !inode ? task->cgroup : sampled;
}

static void take_owner(struct task *task, const struct task_name *from)
{
    task->name.uid = from->uid;
    task->name.kernel_thread = from->kernel_thread;
    text_replace(&task->name.user, from->user);
}

static void take_identity(struct task *task, const struct task_name *found)
{
    bool replaced = task->started && task->started != found->birth; /* and its fork was missed */

    if (replaced)
        task->figures = (struct figures){0};
    if (replaced || !task->name.birth)
        task->name.birth = found->birth;
    task->started = found->birth;
    task->name.parent = found->parent;
    take_owner(task, found);
    text_replace(&task->name.name, found->name);
    if (*found->command || replaced) /* a dying task has lost its own */
        text_replace(&task->name.command, found->command);
}

/* Root's children may have become anyone, so their owner stays unknown. */
static void inherit_from_parent(struct task *task, const struct task *parent)
{
    if (!task->may_have_new_user &&
        (parent->name.uid != 0 || parent->name.kernel_thread || parent->leader == task->leader))
        take_owner(task, &parent->name);
    if (!task->name.name)
        text_replace(&task->name.name, parent->name.name);
    if (!task->name.command)
        text_replace(&task->name.command, parent->name.command);
}

/* Whether /proc may still have it under its TID. A main thread stays while others live. */
static bool is_in_proc(const struct task_table *table, const struct task *task)
{
    return task_table_find(table, task->name.tid) == task &&
           (!task->exited_at || task->other_threads > 0 || !task->parent);
}

static void identify(struct task_table *table, struct task *task, const struct task_name *found)
{
    if (found && found->pid == task->name.pid && is_in_proc(table, task))
        take_identity(task, found);
    else if (task->parent)
        inherit_from_parent(task, task->parent);
    else if (task->may_have_new_user || (task->name.uid == 0 && task->has_new_program))
        text_replace(&task->name.user, NULL);
    task->may_have_new_user = task->has_new_program = false;
    if (task->parent) {
        text_replace(&task->cgroup, task->parent->cgroup);
        task->is_below_perf_root = task->parent->is_below_perf_root;
        task->located = false;
    }
    if (table->cgroups)
        task_locate(task, table->cgroups);
    task->parent = NULL;
    task->pending = false;
}

void task_table_identify(struct task_table *table)
{
    struct task_names names = {0};
    ARRAY(pid_t) ids = {0};
    uint64_t now = os_now();

    array_each (task, &table->pending)
        if (is_in_proc(table, *task))
            *array_push(&ids) = (*task)->name.tid;
    task_names_refresh(&names, ids.at, ids.count);
    array_each (task, &table->pending) {
        identify(table, *task, task_names_get(&names, (*task)->name.tid));
        (*task)->checked_at = now;
    }
    table->pending.count = 0;
    task_names_free(&names);
    array_free(&ids);
}

/* Exits are missed on CPUs that are not watched. Looks for those whenever the table has doubled. */
static void sweep(struct task_table *table)
{
    struct task_stat stat;
    struct task *task;

    if (table->by_tid.count <= 2 * table->swept_count + SWEEP_SLACK)
        return;
    table->swept_count = 0;
    for (size_t cursor = 0; (task = map_next(&table->by_tid, &cursor));) {
        if (!task->exited_at && task_stat_read(&stat, task->name.pid, task->name.tid) == -ESRCH)
            mark_exited(table, task, task->first_seen);
        table->swept_count += !task->exited_at;
    }
}

static void retire(struct task_table *table, struct task *task)
{
    if (task_table_find(table, task->name.tid) == task)
        map_remove(&table->by_tid, (uint64_t)task->name.tid);
    if (task->leader != task)
        task->leader->other_threads--;
    task_free(task);
}

void task_table_retire(struct task_table *table)
{
    uint64_t now = os_now();
    size_t kept = 0;

    sweep(table);
    for (size_t i = 0; i < table->exited.count; i++) {
        struct task *task = table->exited.at[i];

        if (!task->exited_at)
            task->retires_at = 0;
        else if (task->retires_at > now || task->other_threads > 0)
            table->exited.at[kept++] = task;
        else
            retire(table, task);
    }
    table->exited.count = kept;
}

void task_table_free(struct task_table *table)
{
    struct task *task;

    array_each (gone, &table->exited)
        if (task_table_find(table, (*gone)->name.tid) != *gone)
            task_free(*gone);
    for (size_t cursor = 0; (task = map_next(&table->by_tid, &cursor));)
        task_free(task);
    map_free(&table->by_tid);
    array_free(&table->exited);
    array_free(&table->pending);
}
