/* The descriptor table, and the faults that any call can be given. */
#include <errno.h>

#include "sim/kernel/kernel.h"

/* Above any real descriptor. None is used twice, so a stale one is always caught. */
#define FIRST_DESCRIPTOR (1 << 24)
#define SOFT_LIMIT 1024
#define STANDARD_STREAMS 3

static const int errors[][12] = {
    [CALL_OPEN] = {ENOENT, EACCES, EMFILE, ENOMEM},
    [CALL_READ] = {EIO, ESRCH, ENODEV},
    [CALL_LIST] = {ENOENT, EACCES, EMFILE},
    [CALL_PERF_OPEN] = {EPERM, EACCES, E2BIG, EINVAL, EMFILE, ENODEV, ESRCH, ENOENT, EOPNOTSUPP,
                        EBUSY, ENOMEM},
    [CALL_PERF_READ] = {ECHILD, ENOSPC, ENOMEM},
    [CALL_IOCTL] = {EINVAL, EPERM},
    [CALL_MAP] = {EPERM, ENOMEM, EINVAL},
    [CALL_WAIT] = {EINTR, ENOMEM},
    [CALL_AFFINITY] = {EINVAL, EPERM},
    [CALL_DESCRIBE] = {ENOMEM},
    [CALL_CLOCK] = {ESRCH},
    [CALL_PIDFD] = {ESRCH, EMFILE, ENOSYS, EPERM},
};

static uint8_t first_calls[1 << 14];

int sim_enter(enum call call)
{
    sim_boot();
    if (sim.calls < LENGTH(first_calls))
        first_calls[sim.calls] = (uint8_t)call;
    return (long)++sim.calls == sim.failing_call ? -(int)sim.failing_errno : 0;
}

int sim_enter_about(enum call call, pid_t task)
{
    int status = sim_enter(call);

    if (task > 0 && task != SIM_PID_SELF && sim_thread(task) &&
        (status == -ESRCH || (status == -ENOENT && call != CALL_PERF_OPEN))) {
        sim.deaths++;
        sim_set("exit=%d", task);
    }
    return status;
}

size_t sim_deaths(void)
{
    return sim.deaths;
}

size_t sim_calls(void)
{
    return sim.calls;
}

const int *sim_call_errors(size_t call)
{
    if (call == 0 || call > sim.calls || call > LENGTH(first_calls))
        sim_panic("call %zu is not on record", call);
    return errors[first_calls[call - 1]];
}

size_t os_raise_descriptor_limit(void)
{
    sim_boot();
    sim.limit_raised = true;
    return (size_t)sim.descriptor_limit;
}

bool sim_out_of_descriptors(void)
{
    long open = STANDARD_STREAMS + (long)sim.descriptors.count;

    return open >= sim.descriptor_limit || (!sim.limit_raised && open >= SOFT_LIMIT);
}

size_t sim_open_descriptors(void)
{
    return sim.descriptors.count;
}

int sim_install(struct descriptor descriptor)
{
    if (sim_out_of_descriptors())
        return -EMFILE;
    struct descriptor *installed = xcalloc(1, sizeof *installed);
    int fd = FIRST_DESCRIPTOR + sim.next_descriptor++;

    *installed = descriptor;
    map_put(&sim.descriptors, (uint64_t)fd, installed);
    return fd;
}

bool sim_owns(int fd)
{
    return fd >= FIRST_DESCRIPTOR;
}

struct descriptor *sim_descriptor(int fd)
{
    return map_get(&sim.descriptors, (uint64_t)fd);
}

struct event *sim_event(int fd)
{
    const struct descriptor *descriptor = sim_descriptor(fd);

    return descriptor ? descriptor->event : NULL;
}

static void release(struct descriptor *descriptor)
{
    if (descriptor->event) {
        descriptor->event->closed = true;
        sim_release_event(descriptor->event);
    }
    free(descriptor->path);
    free(descriptor->text);
    free(descriptor);
}

void os_close(int fd)
{
    struct descriptor *descriptor = sim_descriptor(fd);

    if (fd < 0)
        return;
    if (!descriptor)
        sim_panic("descriptor %d is closed, but was not open", fd);
    map_remove(&sim.descriptors, (uint64_t)fd);
    release(descriptor);
}

void sim_close_all(void)
{
    size_t cursor = 0;

    for (struct descriptor *descriptor; (descriptor = map_next(&sim.descriptors, &cursor));)
        release(descriptor);
    map_free(&sim.descriptors);
}
