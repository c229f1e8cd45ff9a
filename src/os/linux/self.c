#include "os/linux/self.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "os/os.h"

#define CPU_SETS 8 /* of 1024 CPUs each: the most that Linux can be built for */

static struct rlimit first_descriptor_limit;

void os_describe_self(struct os_self *self)
{
    struct utsname system;

    *self = (struct os_self){.pid = getpid(),
                             .uid = getuid(),
                             .ticks_per_second = sysconf(_SC_CLK_TCK),
                             .page_size = sysconf(_SC_PAGESIZE)};
    if (uname(&system) == 0) {
        memcpy(self->host, system.nodename, sizeof self->host);
        memcpy(self->kernel, system.release, sizeof self->kernel);
    }
}

void os_allowed_cpus(void (*visit)(void *context, int cpu), void *context)
{
    cpu_set_t allowed[CPU_SETS];

    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return;
    for (int cpu = 0, left = CPU_COUNT_S(sizeof allowed, allowed); left > 0; cpu++) {
        if (CPU_ISSET_S((size_t)cpu, sizeof allowed, allowed)) {
            visit(context, cpu);
            left--;
        }
    }
}

int os_run_on(int cpu)
{
    static cpu_set_t first[CPU_SETS];
    static bool saved;
    cpu_set_t one[CPU_SETS] = {0};

    if (!saved && sched_getaffinity(0, sizeof first, first) != 0)
        return -errno;
    saved = true;
    if (cpu >= 0)
        CPU_SET_S((size_t)cpu, sizeof one, one);
    return sched_setaffinity(0, sizeof one, cpu >= 0 ? one : first) != 0 ? -errno : 0;
}

size_t os_raise_descriptor_limit(void)
{
    struct rlimit *first = &first_descriptor_limit;

    if (!first->rlim_max)
        getrlimit(RLIMIT_NOFILE, first);
    bool raised = setrlimit(RLIMIT_NOFILE, &(struct rlimit){first->rlim_max, first->rlim_max}) == 0;
    return (size_t)(raised ? first->rlim_max : first->rlim_cur);
}

void os_restore_descriptor_limit(void)
{
    if (first_descriptor_limit.rlim_max)
        setrlimit(RLIMIT_NOFILE, &first_descriptor_limit);
}
