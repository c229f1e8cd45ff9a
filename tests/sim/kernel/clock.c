/* The virtual clock, and waiting on real and simulated descriptors at once. */
#include <errno.h>
#include <time.h>

#include "sim/kernel/kernel.h"

/* How far time moves between two looks at a ring. */
#define GLANCE (5 * MILLISECOND)

uint64_t os_now(void)
{
    sim_boot();
    return sim.now;
}

uint64_t os_wall_clock(void)
{
    return BOOT_DATE * SECOND + os_now();
}

/* A stopped clock moves even so, or a probe would find that nothing counts. */
void os_burn(uint64_t duration)
{
    sim_boot();
    long stopped = sim.stopped;
    sim.stopped = false;
    sim_set_burning(true);
    sim_run_until(sim.now + duration);
    sim_set_burning(false);
    sim.stopped |= stopped;
}

static uint64_t real_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static int poll_real(struct pollfd *fds, size_t count, uint64_t duration)
{
    struct timespec timeout = {(time_t)(duration / SECOND), (long)(duration % SECOND)};
    ARRAY(struct pollfd) real = {0};
    int ready = 0;

    for (size_t i = 0; i < count; i++)
        if (!sim_owns(fds[i].fd))
            *array_push(&real) = fds[i];
    if (real.count || duration)
        ready = ppoll(real.at, real.count, duration == OS_FOREVER ? NULL : &timeout, NULL);
    if (ready < 0)
        ready = -errno;
    for (size_t i = 0, next = 0; i < count && next < real.count; i++)
        if (!sim_owns(fds[i].fd))
            fds[i] = real.at[next++];
    array_free(&real);
    return ready;
}

static short poll_one(int fd)
{
    const struct descriptor *descriptor = sim_descriptor(fd);

    if (!descriptor)
        return POLLNVAL;
    if (descriptor->event)
        return sim_poll_event(descriptor->event);
    return descriptor->process && sim_thread(descriptor->process) ? 0 : POLLIN;
}

static int poll_simulated(struct pollfd *fds, size_t count)
{
    int ready = 0;

    for (struct pollfd *fd = fds; fd < fds + count; fd++) {
        if (sim_owns(fd->fd)) {
            fd->revents = (short)(poll_one(fd->fd) & (fd->events | POLLHUP | POLLNVAL));
            ready += fd->revents != 0;
        }
    }
    return ready;
}

/* Lets up to this much time pass, and less if a real descriptor turns ready. */
static int pass_time(struct pollfd *fds, size_t count, uint64_t duration, bool sleep)
{
    uint64_t began = real_now();
    int ready = poll_real(fds, count, sleep ? duration : 0);
    uint64_t slept = sleep ? real_now() - began : 0;

    sim_run_until(sim.now + (ready == 0 || slept > duration ? duration : slept));
    return ready;
}

/* Only a ring that fills, or a setting, can make a simulated descriptor ready. */
static uint64_t next_look(const struct pollfd *fds, size_t count, uint64_t deadline)
{
    uint64_t next = earlier(deadline, sim_apply_due_settings());

    for (size_t i = 0; i < count; i++) {
        const struct event *event = sim_event(fds[i].fd);

        if (event && event->ring && event->ring->size)
            return earlier(next, sim.now + GLANCE);
    }
    return earlier(next, sim.now + 3600 * SECOND);
}

int os_wait(struct pollfd *fds, size_t count, uint64_t deadline)
{
    int status = sim_enter(CALL_WAIT), simulated = status < 0 ? 0 : poll_simulated(fds, count);

    while (status == 0) {
        if (simulated > 0 || sim.now >= deadline) {
            status = poll_real(fds, count, 0);
            break;
        }
        if (sim.stopped) /* With no descriptor, nothing could end the wait. */
            return count ? poll_real(fds, count, OS_FOREVER) : 0;

        uint64_t duration = next_look(fds, count, deadline) - sim.now;
        status = pass_time(fds, count, duration, !sim.fast || deadline == OS_FOREVER);
        simulated = poll_simulated(fds, count);
    }
    return status < 0 ? status : status + simulated;
}
