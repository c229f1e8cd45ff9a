#include "collect/samples/scope.h"

#include <errno.h>
#include <string.h>

#include "os/kernel_file.h"
#include "os/os.h"
#include "proc/cgroup_files.h"
#include "proc/task_search.h"

static void add_all(intset *set, const intset *members)
{
    array_each (member, members)
        intset_add(set, *member);
}

static bool is_in_cgroup(const struct cgroup_mounts *mounts, pid_t pid, const char *cgroup)
{
    char *own = cgroup_of_task(mounts, pid, pid);
    size_t length = strcmp(cgroup, "/") == 0 ? 0 : strlen(cgroup);
    bool is_inside = own && strncmp(own, cgroup, length) == 0 && strchr("/", own[length]);

    free(own);
    return is_inside;
}

/* Without the right to whole CPUs, what is left of the machine is the user's own processes. */
static void add_own_processes(intset *pids, const struct cgroup_mounts *mounts, const char *cgroup)
{
    struct os_self self;
    intset all = {0};
    char status[1024];
    uint64_t uid;

    os_describe_self(&self);
    kernel_list_numbers(&all, "/proc");
    array_each (pid, &all)
        if (*pid != self.pid && kernel_read(status, sizeof status, "/proc/%d/status", *pid) > 0 &&
            kernel_field_number(status, "Uid", &uid) && uid == self.uid &&
            (!cgroup || is_in_cgroup(mounts, *pid, cgroup)))
            intset_add(pids, *pid);
    array_free(&all);
}

static void narrow_machine(struct sample_scope *scope, const char *cgroup_path)
{
    struct cgroup_mounts mounts;

    cgroup_mounts_find(&mounts);
    char *cgroup = cgroup_path ? cgroup_id_from_path(&mounts, cgroup_path) : NULL;
    if (!scope->on_cpus) {
        add_own_processes(&scope->pids, &mounts, cgroup);
        scope->refusal = scope->pids.count ? 0 : -EACCES;
    } else if (cgroup) {
        scope->cgroup_fd = cgroup_open(&mounts, cgroup_perf_hierarchy(&mounts), cgroup, "");
        scope->refusal = scope->cgroup_fd < 0 ? scope->cgroup_fd : 0;
    }
    free(cgroup);
    cgroup_mounts_free(&mounts);
}

void sample_scope_find(struct sample_scope *scope, const struct run *run, bool uses_hardware)
{
    const struct sample_subject *subject = &run->subject;
    bool picks_tasks = subject->pids.count || subject->tids.count;

    *scope = (struct sample_scope){.cgroup_fd = -1};
    add_all(&scope->pids, picks_tasks ? &subject->pids : &run->pids);
    add_all(&scope->tids, picks_tasks ? &subject->tids : &run->target->tids);
    array_each (cpu, &run->online)
        if (!subject->cpus.count || intset_has(&subject->cpus, *cpu))
            intset_add(&scope->cpus, *cpu);
    /* A command's row holds all that it has started. */
    scope->is_held = target_is_command(run->target) && run->child.state == CHILD_HELD;
    if (target_is_command(run->target) ? !scope->is_held && intset_has(&scope->pids, run->child.pid)
                                       : run->target->children && !picks_tasks)
        processes_add_descendants(&scope->pids);

    bool has_tasks = scope->pids.count || scope->tids.count;
    scope->on_cpus =
        run->machine->access.cpus && !target_is_tasks(run->target) && (uses_hardware || !has_tasks);
    if (!has_tasks)
        narrow_machine(scope, subject->cgroup ? subject->cgroup : run->target->cgroup);
}

void sample_scope_free(struct sample_scope *scope)
{
    os_close(scope->cgroup_fd);
    array_free(&scope->pids);
    array_free(&scope->tids);
    array_free(&scope->cpus);
}

bool sample_scope_has(const struct sample_scope *scope, pid_t pid, pid_t tid, int cpu)
{
    bool picks_tasks = scope->on_cpus && (scope->pids.count || scope->tids.count);

    return intset_has(&scope->cpus, cpu) &&
           (!picks_tasks || intset_has(&scope->pids, pid) || intset_has(&scope->tids, tid));
}

void sample_scope_prune(struct sample_scope *scope)
{
    size_t kept = 0;

    if (scope->on_cpus)
        return; /* with none left, every task would be in scope */
    array_each (pid, &scope->pids)
        if (os_process_cpu_time(*pid, &(uint64_t){0}) == 0)
            scope->pids.at[kept++] = *pid;
    scope->pids.count = kept;
}

void sample_scope_threads(const struct sample_scope *scope, scoped_threads *threads)
{
    array_each (pid, &scope->pids) {
        intset tids = {0};

        kernel_list_numbers(&tids, "/proc/%d/task", *pid);
        array_each (tid, &tids)
            if (!intset_has(&scope->tids, *tid))
                *array_push(threads) = (struct scoped_thread){*pid, *tid, 0};
        array_free(&tids);
    }
    array_each (tid, &scope->tids)
        *array_push(threads) = (struct scoped_thread){*tid, *tid, 0};
}

static int busiest_first(const void *left, const void *right)
{
    const struct scoped_thread *a = left, *b = right;

    return (a->busy_time < b->busy_time) - (a->busy_time > b->busy_time);
}

void scoped_threads_rank(scoped_threads *threads)
{
    char times[80];

    array_each (thread, threads)
        if (kernel_read(times, sizeof times, "/proc/%d/task/%d/schedstat", thread->pid,
                        thread->tid) > 0)
            thread->busy_time = strtoull(times, NULL, 10);
    if (threads->count)
        qsort(threads->at, threads->count, sizeof *threads->at, busiest_first);
}
