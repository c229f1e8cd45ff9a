#include "collect/samples/population.h"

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

static void narrow_machine(struct population *population, const char *cgroup_path)
{
    struct cgroup_mounts mounts;

    cgroup_mounts_find(&mounts);
    char *cgroup = cgroup_path ? cgroup_id_from_path(&mounts, cgroup_path) : NULL;
    if (!population->on_cpus) {
        add_own_processes(&population->pids, &mounts, cgroup);
        population->refusal = population->pids.count ? 0 : -EACCES;
    } else if (cgroup) {
        population->cgroup_fd = cgroup_open(&mounts, cgroup_perf_hierarchy(&mounts), cgroup, "");
        population->refusal = population->cgroup_fd < 0 ? population->cgroup_fd : 0;
    }
    free(cgroup);
    cgroup_mounts_free(&mounts);
}

/* Tasks that the user named are followed wherever they run, as they are when counted. */
static void add_cpus(intset *cpus, const struct monitor *monitor)
{
    const intset *picked = &monitor->subject.cpus;
    intset isolated = {0};

    if (!target_is_tasks(monitor->target))
        monitor_find_isolated(monitor, &isolated);
    array_each (cpu, &monitor->online)
        if (!intset_has(&isolated, *cpu) && (!picked->count || intset_has(picked, *cpu)))
            intset_add(cpus, *cpu);
    array_free(&isolated);
}

void population_find(struct population *population, const struct monitor *monitor,
                     bool uses_hardware)
{
    const struct sample_subject *subject = &monitor->subject;
    bool picks_tasks = subject->pids.count || subject->tids.count;

    *population = (struct population){.cgroup_fd = -1};
    add_all(&population->pids, picks_tasks ? &subject->pids : &monitor->pids);
    add_all(&population->tids, picks_tasks ? &subject->tids : &monitor->target->tids);
    add_cpus(&population->cpus, monitor);
    /* A command's row holds all that it has started. */
    population->is_held = target_is_command(monitor->target) && monitor->child.state == CHILD_HELD;
    if (target_is_command(monitor->target)
            ? !population->is_held && intset_has(&population->pids, monitor->child.pid)
            : monitor->target->children && !picks_tasks)
        processes_add_descendants(&population->pids);

    bool has_tasks = population->pids.count || population->tids.count;
    population->on_cpus = monitor->machine->access.cpus && !target_is_tasks(monitor->target) &&
                          (uses_hardware || !has_tasks);
    if (!has_tasks)
        narrow_machine(population, subject->cgroup ? subject->cgroup : monitor->target->cgroup);
}

void population_free(struct population *population)
{
    os_close(population->cgroup_fd);
    array_free(&population->pids);
    array_free(&population->tids);
    array_free(&population->cpus);
}

bool population_has(const struct population *population, pid_t pid, pid_t tid, int cpu)
{
    bool picks_tasks = population->on_cpus && (population->pids.count || population->tids.count);

    return intset_has(&population->cpus, cpu) &&
           (!picks_tasks || intset_has(&population->pids, pid) ||
            intset_has(&population->tids, tid));
}

void population_prune(struct population *population)
{
    size_t kept = 0;

    if (population->on_cpus)
        return; /* with none left, every task would be in the population */
    array_each (pid, &population->pids)
        if (os_process_cpu_time(*pid, &(uint64_t){0}) == 0)
            population->pids.at[kept++] = *pid;
    population->pids.count = kept;
}

void population_threads(const struct population *population, sampled_threads *threads)
{
    array_each (pid, &population->pids) {
        intset tids = {0};

        kernel_list_numbers(&tids, "/proc/%d/task", *pid);
        array_each (tid, &tids)
            if (!intset_has(&population->tids, *tid))
                *array_push(threads) = (struct sampled_thread){*pid, *tid, 0};
        array_free(&tids);
    }
    array_each (tid, &population->tids)
        *array_push(threads) = (struct sampled_thread){*tid, *tid, 0};
}

static int busiest_first(const void *left, const void *right)
{
    const struct sampled_thread *a = left, *b = right;

    return (a->busy_time < b->busy_time) - (a->busy_time > b->busy_time);
}

void sampled_threads_rank(sampled_threads *threads)
{
    char times[80];

    array_each (thread, threads)
        if (kernel_read(times, sizeof times, "/proc/%d/task/%d/schedstat", thread->pid,
                        thread->tid) > 0)
            thread->busy_time = strtoull(times, NULL, 10);
    if (threads->count)
        qsort(threads->at, threads->count, sizeof *threads->at, busiest_first);
}
