/* /proc/PID and the cgroup tree: what they say of tasks. */
#include <inttypes.h>
#include <string.h>

#include "sim/kernel/kernel.h"

#define TICK (SECOND / TICKS_PER_SECOND)
#define KERNEL_THREAD_FLAG 0x200000
#define PERFMON_BIT 38

static bool is_kernel_thread(const struct thread *thread)
{
    return thread->process->pid == KTHREADD || thread->process->parent == KTHREADD;
}

static int thread_count(const struct process *process)
{
    int count = 0;

    array_each (thread, &sim.threads)
        count += (*thread)->alive && (*thread)->process == process;
    return count;
}

static void print_stat(FILE *out, const struct thread *thread, struct usage usage)
{
    uint64_t ticks = (uint64_t)usage.run / TICK, system = (uint64_t)usage.system / TICK;
    const struct process *process = thread->process;

    fprintf(
        out,
        "%d (%s) %c %d %d %d 0 -1 %d %.0f 0 %.0f 0 %" PRIu64 " %" PRIu64 " 0 0 20 0 %d 0 %" PRIu64
        " 268435456 16384 18446744073709551615 0 0 0 0 0 0 0 0 0 0 0 0 17 %d 0 0 0 0 0 0 0 0 0 0"
        " 0 0 0\n",
        thread->tid, thread->name, thread->duty > 0.5 ? 'R' : 'S', process->parent, process->pid,
        process->pid, is_kernel_thread(thread) ? KERNEL_THREAD_FLAG | 0x40 : 0x400100,
        usage.minor_faults, usage.major_faults, ticks - system, system, thread_count(process),
        thread->born / TICK + (thread->born ? 0 : (uint64_t)process->pid), thread->cpu);
}

static void print_thread_stat(FILE *out, const void *subject)
{
    const struct thread *thread = subject;

    print_stat(out, thread, thread->usage);
}

static void print_process_stat(FILE *out, const void *subject)
{
    const struct thread *thread = subject;

    print_stat(out, thread, sim_process_usage(thread->process->pid));
}

static void print_status(FILE *out, const void *subject)
{
    const struct thread *thread = subject;
    uid_t uid = sim_owner(thread);
    bool self = thread == sim.self;
    uint64_t capabilities = uid == 0 ? BIT(41) - 1 : self && sim.perfmon ? BIT(PERFMON_BIT) : 0;

    fprintf(out,
            "Name:\t%s\nState:\t%s\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nUid:\t%u\t%u\t%u\t%u\n"
            "Gid:\t%u\t%u\t%u\t%u\nThreads:\t%d\nCapPrm:\t%016" PRIx64 "\nCapEff:\t%016" PRIx64 "\n"
            "NoNewPrivs:\t0\nSeccomp:\t%d\nCpus_allowed_list:\t0-%zu\n"
            "voluntary_ctxt_switches:\t%.0f\nnonvoluntary_ctxt_switches:\t0\n",
            thread->name, thread->duty > 0.5 ? "R (running)" : "S (sleeping)", thread->process->pid,
            thread->tid, thread->process->parent, uid, uid, uid, uid, uid, uid, uid, uid,
            thread_count(thread->process), capabilities, capabilities, self && sim.seccomp ? 2 : 0,
            sim.cpus.count - 1, thread->usage.switches);
}

static void print_schedstat(FILE *out, const void *subject)
{
    const struct usage *usage = &((const struct thread *)subject)->usage;

    fprintf(out, "%.0f %.0f %.0f\n", usage->run, usage->wait, usage->switches);
}

static void print_sched(FILE *out, const void *subject)
{
    const struct thread *thread = subject;
    uint64_t run = (uint64_t)thread->usage.run;

    fprintf(out, "%s (%d, #threads: %d)\n", thread->name, thread->tid,
            thread_count(thread->process));
    fputs("-------------------------------------------------------------------\n", out);
    fprintf(out, "%-45s:%14" PRIu64 ".%06" PRIu64 "\n", "se.sum_exec_runtime", run / MILLISECOND,
            run % MILLISECOND);
    fprintf(out, "%-45s:%21.0f\n", "se.nr_migrations", thread->usage.migrations);
    fprintf(out, "%-45s:%21.0f\n", "nr_switches", thread->usage.switches);
    fprintf(out, "%-45s:%21.0f\n", "nr_voluntary_switches", thread->usage.switches);
    fprintf(out, "%-45s:%21d\n", "nr_involuntary_switches", 0);
}

static void add_task(const struct thread *thread, printer *stat)
{
    sim_live_file("stat", stat, thread);
    sim_live_file("status", print_status, thread);
    sim_live_file("schedstat", print_schedstat, thread);
    sim_live_file("sched", print_sched, thread);
    sim_live_file("maps", sim_print_maps, thread);
    sim_file("comm", "%s", thread->name);
    sim_file("cgroup", "0::%s", thread->process->cgroup);
}

static void add_self(void)
{
    sim_folder("/proc/self");
    sim_mark_link();
    add_task(sim.self, print_process_stat);
    sim_file("mounts", "/dev/sda2 / ext4 rw,relatime 0 0\n"
                       "proc /proc proc rw,nosuid,nodev,noexec,relatime 0 0\n"
                       "cgroup2 " CGROUP_ROOT " cgroup2 rw,nosuid,nodev,noexec,relatime 0 0");
    sim_file("mountinfo", "21 1 8:2 / / rw,relatime shared:1 - ext4 /dev/sda2 rw\n"
                          "23 21 0:21 / /proc rw,relatime shared:12 - proc proc rw\n"
                          "30 21 0:26 / " CGROUP_ROOT " rw,relatime shared:9 - cgroup2 cgroup2 rw");
    sim_file("limits",
             "Limit                     Soft Limit           Hard Limit           Units     \n"
             "Max open files            %-20ld %-20ld files     ",
             sim.descriptor_limit, sim.descriptor_limit);
}

/* A thread has a folder in /proc too, which no listing shows. */
void sim_add_task_files(void)
{
    array_each (each, &sim.threads) {
        const struct thread *thread = *each;

        if (!thread->alive)
            continue;
        sim_folder("/proc/%d/task/%d", thread->process->pid, thread->tid);
        add_task(thread, print_thread_stat);
        sim_folder("/proc/%d", thread->tid);
        add_task(thread, print_process_stat);
        if (thread->tid == thread->process->pid)
            continue;
        sim_mark_unlisted();
        sim_folder("/proc/%d/task/%d", thread->tid, thread->tid);
        add_task(thread, print_thread_stat);
    }
    add_self();
}

static void print_cpu_stat(FILE *out, const void *cgroup)
{
    bool limited = strcmp(cgroup, SIM_CONTAINER) == 0;
    struct usage sum = {0};

    array_each (thread, &sim.threads)
        if (sim_in_cgroup(*thread, cgroup))
            sim_usage_add(&sum, &(*thread)->usage);
    fprintf(out, "usage_usec %.0f\nuser_usec %.0f\nsystem_usec %.0f\n", sum.run / 1000,
            (sum.run - sum.system) / 1000, sum.system / 1000);
    uint64_t periods = limited ? sim.now / (100 * MILLISECOND) : 0;
    fprintf(out, "nr_periods %" PRIu64 "\nnr_throttled %" PRIu64 "\nthrottled_usec %.0f\n", periods,
            periods, limited ? THROTTLING * sum.run / 1000 : 0);
}

static void print_members(FILE *out, const char *cgroup, bool threads)
{
    array_each (each, &sim.threads) {
        const struct thread *thread = *each;

        if (thread->alive && strcmp(thread->process->cgroup, cgroup) == 0 &&
            (threads || thread->tid == thread->process->pid))
            fprintf(out, "%d\n", thread->tid);
    }
}

static void print_processes(FILE *out, const void *cgroup)
{
    print_members(out, cgroup, false);
}

static void print_threads(FILE *out, const void *cgroup)
{
    print_members(out, cgroup, true);
}

static void add_cgroup(const char *cgroup)
{
    sim_folder(CGROUP_ROOT "%s", strcmp(cgroup, "/") == 0 ? "" : cgroup);
    sim_file("cgroup.controllers", "cpuset cpu io memory pids");
    sim_live_file("cgroup.procs", print_processes, cgroup);
    sim_live_file("cgroup.threads", print_threads, cgroup);
    sim_live_file("cpu.stat", print_cpu_stat, cgroup);
    sim_add_pressures("cpu.pressure", "memory.pressure", "io.pressure");
}

/* A cgroup goes away with its last task. */
void sim_add_cgroupfs(void)
{
    add_cgroup("/system.slice");
    add_cgroup("/user.slice");
    add_cgroup("/user.slice/user-1000.slice");
    array_each (thread, &sim.threads)
        if ((*thread)->alive)
            add_cgroup((*thread)->process->cgroup);
}

uint64_t sim_cgroup_inode(const struct thread *thread)
{
    const char *cgroup = thread ? thread->process->cgroup : "/";
    char path[256];

    snprintf(path, sizeof path, CGROUP_ROOT "%s", strcmp(cgroup, "/") == 0 ? "" : cgroup);
    return hash_text(path);
}
