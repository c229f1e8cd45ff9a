/* Threads and processes: their births and ends, and what a program may ask about them. */
#include <errno.h>
#include <string.h>

#include "sim/kernel/kernel.h"

struct thread *sim_add_thread(struct thread thread)
{
    thread.alive = true;
    thread.serial = ++sim.serial;
    return *array_push(&sim.threads) = arena_copy(&sim.arena, &thread, 1, sizeof thread);
}

struct thread *sim_thread(pid_t tid)
{
    array_each (thread, &sim.threads)
        if ((*thread)->tid == tid && (*thread)->alive)
            return *thread;
    return NULL;
}

uid_t sim_owner(const struct thread *thread)
{
    return thread == sim.self ? (uid_t)sim.uid : thread->process->uid;
}

bool sim_in_cgroup(const struct thread *thread, const char *cgroup)
{
    const char *own = thread ? thread->process->cgroup : "/";
    size_t length = strlen(cgroup);

    return length == 1 || (strncmp(own, cgroup, length) == 0 && strchr("/", own[length]));
}

void sim_usage_add(struct usage *sum, const struct usage *part)
{
    sum->run += part->run;
    sum->system += part->system;
    sum->wait += part->wait;
    sum->minor_faults += part->minor_faults;
    sum->major_faults += part->major_faults;
    sum->switches += part->switches;
    sum->migrations += part->migrations;
}

struct usage sim_process_usage(pid_t pid)
{
    struct usage sum = {0};

    array_each (thread, &sim.threads)
        if ((*thread)->process->pid == pid)
            sim_usage_add(&sum, &(*thread)->usage);
    return sum;
}

static int idlest_cpu(void)
{
    int idlest = 0;

    array_each (cpu, &sim.cpus)
        if (cpu->online && cpu->seats.count < sim_cpu(idlest)->seats.count)
            idlest = cpu->id;
    return idlest;
}

void sim_spawn(pid_t creator_id, bool as_process)
{
    const struct thread *creator = sim_thread(creator_id);

    if (!creator)
        sim_panic("there is no task %d to start another", creator_id);
    struct thread *born = sim_add_thread((struct thread){
        sim.next_id++, creator->name, creator->process, creator->profile, creator->duty,
        idlest_cpu(), .second_cpu = -1, .creator = creator, .born = sim.now});
    if (as_process) {
        struct process *process = arena_copy(&sim.arena, born->process, 1, sizeof *process);

        process->parent = process->pid;
        process->pid = born->tid;
        born->process = process;
    }
    sim_announce(PERF_RECORD_FORK, born);
    if (as_process)
        sim_announce(PERF_RECORD_COMM, born);
    sim_lay_out();
}

void sim_exit(pid_t id)
{
    array_each (each, &sim.threads) {
        struct thread *thread = *each;

        if (thread->alive && (thread->tid == id || thread->process->pid == id)) {
            sim_announce(PERF_RECORD_EXIT, thread);
            thread->alive = false;
        }
    }
    sim_lay_out();
}

int os_describe_tasks(const pid_t *ids, size_t count,
                      void (*visit)(void *context, const struct os_task *task), void *context)
{
    int status = sim_enter(CALL_DESCRIBE);

    for (size_t i = 0; status == 0 && i < count; i++) {
        const struct thread *thread = sim_thread(ids[i]);

        if (thread)
            visit(context, &(struct os_task){thread->tid, thread->process->pid, sim_owner(thread),
                                             thread->name, sim_user_name(sim_owner(thread)),
                                             thread->process->command});
    }
    return status;
}

static bool is_process(pid_t pid)
{
    const struct thread *thread = sim_thread(pid);

    return thread && thread->process->pid == pid;
}

int os_process_cpu_time(pid_t pid, uint64_t *time)
{
    int status = sim_enter_about(CALL_CLOCK, pid);

    if (status < 0)
        return status;
    if (pid == 0)
        pid = SIM_PID_SELF;
    if (!is_process(pid))
        return -ESRCH;
    *time = (uint64_t)sim_process_usage(pid).run;
    return 0;
}

int os_watch_process(pid_t pid)
{
    int status = sim_enter_about(CALL_PIDFD, pid);

    if (status < 0)
        return status;
    if (sim.model->version < LINUX(5, 3))
        return -ENOSYS;
    if (!is_process(pid))
        return sim_thread(pid) ? -EINVAL : -ESRCH;
    return sim_install((struct descriptor){.process = pid});
}

void os_describe_self(struct os_self *self)
{
    sim_boot();
    *self = (struct os_self){.pid = SIM_PID_SELF,
                             .uid = (uid_t)sim.uid,
                             .ticks_per_second = TICKS_PER_SECOND,
                             .page_size = PAGE,
                             .simulated = true};
    snprintf(self->host, sizeof self->host, "%s", sim.model->name);
    snprintf(self->kernel, sizeof self->kernel, "%s", sim.model->release);
}

void os_allowed_cpus(void (*visit)(void *context, int cpu), void *context)
{
    array_each (cpu, &sim.cpus)
        if (cpu->online)
            visit(context, cpu->id);
}

int os_run_on(int cpu)
{
    int status = sim_enter(CALL_AFFINITY);

    if (status < 0)
        return status;
    if (cpu >= 0 && (!sim_cpu(cpu) || !sim_cpu(cpu)->online))
        return -EINVAL;
    sim.self_cpu = cpu < 0 ? sim.self->cpu : cpu;
    return 0;
}

/* A real command has no place on a simulated machine, so there is never a child. */

int os_child_start(struct os_child *child, char *const *argv, const int fds[3])
{
    (void)child, (void)argv, (void)fds;
    return -ENOSYS;
}

int os_child_release(struct os_child *child)
{
    (void)child;
    return -ECHILD;
}

void os_child_signal(const struct os_child *child, int signal)
{
    (void)child, (void)signal;
}

int os_child_reap(struct os_child *child, bool block)
{
    (void)child, (void)block;
    return -ECHILD;
}
