/* With -a, -p, -t or -G, a command is not counted. This collector ends the run when it exits. */
#include "collect/collector.h"

#include <errno.h>

#define POLL_PERIOD (20 * NS_PER_MS)

struct command_watch {
    struct collector collector;
    int pidfd; /* negative before Linux 5.3, and the child is polled */
};

static int start(UNUSED struct collector *collector, UNUSED struct error *error)
{
    return 0;
}

static void stop(UNUSED struct collector *collector)
{
}

static void collect(UNUSED struct collector *collector, UNUSED struct frame *frame)
{
}

static uint64_t watch(struct collector *collector, poll_list *fds)
{
    int pidfd = ((struct command_watch *)collector)->pidfd;

    *array_push(fds) = (struct pollfd){.fd = pidfd, .events = POLLIN};
    return pidfd < 0 ? os_now() + POLL_PERIOD : OS_FOREVER;
}

static void serve(struct collector *collector, UNUSED const struct pollfd *fds, UNUSED size_t count)
{
    collector->ended = os_child_reap(&collector->monitor->child, false) != -EAGAIN;
}

static void destroy(struct collector *collector)
{
    struct command_watch *command = (struct command_watch *)collector;

    os_close(command->pidfd < 0 ? -1 : command->pidfd);
    free(command);
}

struct collector *command_collector_new(struct monitor *monitor)
{
    static const struct collector_ops ops = {.start = start,
                                             .stop = stop,
                                             .collect = collect,
                                             .destroy = destroy,
                                             .watch = watch,
                                             .serve = serve};
    struct command_watch *command = xcalloc(1, sizeof *command);

    *command = (struct command_watch){.collector = {.ops = &ops, .monitor = monitor},
                                      .pidfd = os_watch_process(monitor->child.pid)};
    return &command->collector;
}
