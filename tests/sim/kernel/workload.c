/* The programs that every machine runs, and where. */
#include "sim/kernel/kernel.h"

/* clang-format off */
/*                  top-down: level 1, then level 2         branches      loads and their misses
 *                  code misses and walks     prefetch, FP  kernel, faults */
static const struct profile
    memory_bound = {0.11, 0.03, 0.06,  0.12, 0.60, 0.88,    170, 0.008,   310, 0.110, 0.72, 0.74,
                    1.8, 5.20, 0.05,          6.0, 1,       0.09, 1200},
    branch_bound = {0.29, 0.41, 0.14,  0.06, 0.70, 0.45,    230, 0.094,   260, 0.021, 0.18, 0.12,
                    4.5, 0.30, 0.11,          0.2, 0.2,     0.04, 9000},
    fetch_bound  = {0.24, 0.08, 0.52,  0.10, 0.78, 0.55,    200, 0.022,   280, 0.034, 0.31, 0.22,
                    38.0, 0.90, 1.60,         1.5, 4,       0.12, 400},
    flop_heavy   = {0.74, 0.01, 0.04,  0.03, 0.35, 0.30,    45, 0.002,    330, 0.012, 0.09, 0.05,
                    0.1, 0.02, 0.001,         12.0, 520,    0.01, 40},
    balanced     = {0.42, 0.10, 0.19,  0.08, 0.55, 0.62,    190, 0.017,   290, 0.028, 0.24, 0.31,
                    9.0, 0.60, 0.30,          0.8, 12,      0.18, 2500},
    housekeeping = {0.20, 0.09, 0.33,  0.20, 0.72, 0.70,    210, 0.031,   270, 0.052, 0.42, 0.38,
                    24.0, 1.40, 0.80,         0.5, 0.1,     0.55, 3000},
    kernel_work  = {0.18, 0.06, 0.28,  0.25, 0.70, 0.75,    180, 0.024,   300, 0.064, 0.48, 0.45,
                    19.0, 1.10, 0.20,         2.0, 0,       1.00, 0};
/* clang-format on */

const struct profile *sim_profile(enum behaviour behaviour)
{
    static const struct profile *const profiles[] = {&memory_bound, &branch_bound, &fetch_bound,
                                                     &flop_heavy, &balanced};

    return profiles[behaviour];
}

#define SERVICE(name) "/system.slice/" name ".service"
#define SESSION "/user.slice/user-1000.slice/session-3.scope"

/* Fifteen bytes, with the bracket that ends a name in /proc/PID/stat among them. */
#define ODD_NAME "数据e\u0301\033[1m) "

static const struct process processes[] = {
    {1, 0, 0, "/init.scope", "/sbin/init"},
    {KTHREADD, 0, 0, "/", ""},
    {16, KTHREADD, 0, "/", ""},
    {17, KTHREADD, 0, "/", ""},
    {94, KTHREADD, 0, "/", ""},
    {412, 1, 0, SERVICE("systemd-journald"), "/lib/systemd/systemd-journald"},
    {688, 1, 0, SERVICE("cron"), "/usr/sbin/cron -f"},
    {731, 1, 0, SERVICE("ssh"), "sshd: /usr/sbin/sshd -D [listener]"},
    {905, 1, 0, SERVICE("docker"), "/usr/bin/dockerd -H fd://"},
    {1210, 1, 33, SERVICE("nginx"), "nginx: worker process"},
    {1534, 1, 110, SERVICE("redis-server"), "/usr/bin/redis-server 127.0.0.1:6379"},
    {SIM_PID_FRONTEND, 1, 112, SERVICE("orders"), "java -Xmx8g -jar /opt/orders/orders.jar"},
    {SIM_PID_THROTTLED, 905, 0, SIM_CONTAINER, "node /app/server.js"},
    {SIM_PID_MEMORY, 1, 114, SERVICE("postgresql"), "postgres: shop analytics [local] SELECT"},
    {6002, 731, 1000, SESSION, "-bash"},
    {SIM_PID_FLOPS, 6002, 1000, SESSION, "./solver --mesh wing.msh --steps 20000"},
    {SIM_PID_ODD_NAME, 6002, 1000, SESSION,
     "./" ODD_NAME "--title=报告\t\u202e\a\xc2\x9b"
     "2J"},
    {SIM_PID_BRANCH, 6002, 1000, SESSION, "cc1 -O2 parser.c"},
    {SIM_PID_SELF, 6002, 1000, SESSION, "hwtop"},
};

#define STAYS (-1)

/* Places 0-7 are the first eight cores, and 8-15 their siblings. */
static const struct task {
    pid_t tid, pid;
    const char *name;
    const struct profile *profile;
    double percent;
    int place, cpu_of_eight;
    int small_core; /* where it spends half of its time on a hybrid machine */
} tasks[] = {
    {1210, 1210, "nginx", &balanced, 22, 0, 0, STAYS},
    {1, 1, "systemd", &housekeeping, 0.4, 0, 0, STAYS},
    {16, 16, "ksoftirqd/0", &kernel_work, 1.6, 0, 0, STAYS},
    {412, 412, "systemd-journal", &housekeeping, 1.2, 0, 0, STAYS},
    {4121, SIM_PID_MEMORY, "postgres", &memory_bound, 96, 1, 1, STAYS},
    {4122, SIM_PID_MEMORY, "pg-scan-1", &memory_bound, 98, 2, 2, STAYS},
    {4123, SIM_PID_MEMORY, "pg-scan-2", &memory_bound, 92, 3, 5, STAYS},
    {4124, SIM_PID_MEMORY, "pg-hash-join", &memory_bound, 84, 9, 6, STAYS},
    {7788, SIM_PID_FLOPS, "solver", &flop_heavy, 100, 4, 3, STAYS},
    {9310, SIM_PID_BRANCH, "cc1", &branch_bound, 94, 5, 4, 0},
    {2260, SIM_PID_FRONTEND, "java", &fetch_bound, 58, 6, 7, STAYS},
    {1534, 1534, "redis-server", &balanced, 34, 6, 0, STAYS},
    {2271, SIM_PID_FRONTEND, "http-worker-1", &fetch_bound, 40, 11, 7, 1},
    {3377, SIM_PID_THROTTLED, "node", &balanced, 25, 10, 0, STAYS},
    {8088, SIM_PID_ODD_NAME, ODD_NAME, &balanced, 8, 13, 0, STAYS},
    {17, 17, "rcu_preempt", &kernel_work, 0.4, 8, 0, STAYS},
    {94, 94, "kworker/u32:2", &kernel_work, 0.8, 8, 0, STAYS},
    {905, 905, "dockerd", &housekeeping, 0.8, 8, 0, STAYS},
    {9900, SIM_PID_SELF, "hwtop", &balanced, 0.4, 8, 0, STAYS},
    {KTHREADD, KTHREADD, "kthreadd", &kernel_work, 0, 0, 0, STAYS},
    {688, 688, "cron", &housekeeping, 0, 0, 0, STAYS},
    {731, 731, "sshd", &housekeeping, 0, 0, 0, STAYS},
    {6002, 6002, "bash", &housekeeping, 0, 0, 0, STAYS},
};

#define PLACES 16
#define FIRST_WORKER 10000

static const struct process *process_of(pid_t pid)
{
    const struct process *process = processes;

    while (process->pid != pid)
        process++;
    return process;
}

static int cpu_of(const struct task *task)
{
    if (sim.cpus.count < PLACES)
        return task->cpu_of_eight;
    const struct processor *first = sim_cpu(task->place % 8 * (sim.model->adjacent_siblings + 1));
    if (!first->sibling)
        return task->place;
    return task->place < 8 ? first->id : first->sibling->id;
}

static void start_task(const struct task *task)
{
    int first_small = (int)sim.cpus.count - sim.model->small_cores;
    bool moves = sim.model->small_cores && task->small_core != STAYS;

    sim_add_thread((struct thread){task->tid, task->name, process_of(task->pid), task->profile,
                                   task->percent / 100, cpu_of(task),
                                   .second_cpu = moves ? first_small + task->small_core : -1});
}

/* On the cores past the first eight, the big programs run more threads, an L3 at a time. */
static void start_worker(const struct processor *cpu)
{
    static const pid_t owners[] = {SIM_PID_MEMORY, SIM_PID_MEMORY,   SIM_PID_FLOPS,
                                   SIM_PID_MEMORY, SIM_PID_FRONTEND, 1210};
    const struct thread *owner = sim_thread(owners[(size_t)cpu->l3 % LENGTH(owners)]);
    bool second = cpu->sibling && cpu->sibling->id < cpu->id;
    int luck = cpu->id * 37 % 101;

    if (luck % (second ? 4 : 8) != 0 ? second : !second)
        return;
    sim_add_thread((struct thread){
        FIRST_WORKER + cpu->id, arena_printf(&sim.arena, "worker-%d", cpu->id), owner->process,
        owner->profile, owner->duty * (50 + luck / 2.0) / 100, cpu->id, .second_cpu = -1});
}

void sim_start_workload(void)
{
    for (size_t i = 0; i < LENGTH(tasks); i++)
        start_task(&tasks[i]);
    array_each (cpu, &sim.cpus) {
        bool small = cpu->core == sim.model->small_core;

        if (small ? cpu->core_id >= 12 : cpu->sibling && (cpu->socket > 0 || cpu->core_id >= 8))
            start_worker(cpu);
    }
    sim.self = sim_thread(SIM_PID_SELF);
    sim.self_cpu = sim.self->cpu;
    sim.next_id = SIM_FIRST_BORN;
}

const char *sim_user_name(uid_t uid)
{
    switch (uid) {
    case 0: return "root";
    case 33: return "www-data";
    case 110: return "redis";
    case 112: return "orders";
    case 114: return "postgres";
    case 1000: return "dev";
    default: return "nobody";
    }
}
