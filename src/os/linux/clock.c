#include "hwtop/duration.h"
#include "os/os.h"

#include <errno.h>
#include <time.h>

static int read_clock(clockid_t clock, uint64_t *time)
{
    struct timespec now;

    if (clock_gettime(clock, &now) != 0)
        return -errno;
    *time = (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
    return 0;
}

static uint64_t time_on(clockid_t clock)
{
    uint64_t time = 0;

    read_clock(clock, &time);
    return time;
}

uint64_t os_now(void)
{
    return time_on(CLOCK_MONOTONIC);
}

uint64_t os_wall_clock(void)
{
    return time_on(CLOCK_REALTIME);
}

void os_burn(uint64_t duration)
{
    for (uint64_t end = os_now() + duration; os_now() < end;)
        for (volatile int spins = 0; spins < 1000; spins++)
            continue;
}

int os_wait(struct pollfd *fds, size_t count, uint64_t deadline)
{
    uint64_t now = os_now(), left = deadline > now ? deadline - now : 0;
    struct timespec timeout = {(time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND)};
    int ready = ppoll(fds, count, deadline == OS_FOREVER ? NULL : &timeout, NULL);

    return ready < 0 ? -errno : ready;
}

int os_process_cpu_time(pid_t pid, uint64_t *time)
{
    /* The kernel's encoding of a process's clock: clock_getcpuclockid() would cost a second call.
     */
    enum { SCHEDULER_TIME = 2 };
    int status = read_clock((clockid_t)(~(unsigned)pid << 3 | SCHEDULER_TIME), time);

    return status == -EINVAL ? -ESRCH : status;
}
