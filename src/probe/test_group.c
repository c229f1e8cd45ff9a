#include "probe/test_group.h"

#include <errno.h>

#include "hwtop/duration.h"
#include "os/os.h"
#include "probe/probe.h"

#define SPIN_TIME (20 * NS_PER_US)

struct test_place test_place_enter(const struct machine *machine, int core_type, int cpu,
                                   bool whole_cpu)
{
    struct test_place place = {.pid = whole_cpu ? -1 : 0, .cpu = -1};

    place.on_core_type = !whole_cpu && cpu < 0 && machine->core_type_count == 1;
    array_each (candidate, &machine->cpus) {
        if (place.on_core_type ||
            (cpu < 0 ? candidate->core_type != core_type : candidate->id != cpu))
            continue;
        place.moved = place.on_core_type = os_run_on(candidate->id) == 0;
        if (whole_cpu && (place.on_core_type || place.cpu < 0))
            place.cpu = candidate->id;
    }
    return place;
}

void test_place_leave(const struct test_place *place)
{
    if (place->moved)
        os_run_on(-1);
}

/*
 * Opens members until the kernel refuses one. Without enable_on_exec, Arm would leave the disabled
 * leader out when it checks the fit. Pinning gives an answer at once, where a group that shares a
 * CPU with other users' groups would have to wait for its turn.
 */
static int open_members(struct test_group *group, const struct test_place *place, int *fds)
{
    for (group->opened = 0; group->opened < group->count; group->opened++) {
        struct perf_event_attr attr = probe_attr(&group->events[group->opened]);
        bool leads = group->opened == 0;

        attr.disabled = attr.enable_on_exec = leads;
        attr.pinned = leads && place->pid < 0;
        int fd = os_perf_open(&attr, place->pid, place->cpu, leads ? -1 : fds[0], 0);
        if (fd < 0)
            return fd;
        fds[group->opened] = fd;
    }
    return 0;
}

/*
 * A pinned group pushes other users' groups off the counters until the next tick. Opening an event
 * makes the kernel schedule them again at once.
 */
static void restore_other_users(const struct test_group *group, const struct test_place *place)
{
    struct perf_event_attr attr = probe_attr(group->events);
    int fd = os_perf_open(&attr, place->pid, place->cpu, -1, 0);

    os_close(fd < 0 ? -1 : fd);
}

int test_group_count(struct test_group *group, const struct test_place *place, uint64_t *count)
{
    enum { MEMBERS, ENABLED, RUNNING, VALUES };
    uint64_t words[VALUES + GROUP_MAX_COUNTERS] = {0};
    int fds[GROUP_MAX_COUNTERS] = {-1};
    int status = open_members(group, place, fds);

    if (count && status == 0 && (status = os_perf_enable(fds[0])) == 0) {
        os_burn(SPIN_TIME);
        ssize_t length = os_perf_read(fds[0], words, sizeof words);
        status = length < 0 ? (int)length : words[RUNNING] == 0 ? -EAGAIN : 0;
    }
    if (count)
        *count = words[VALUES + group->count - 1];
    for (size_t i = group->opened; i-- > 0;)
        os_close(fds[i]);
    if (count && place->pid < 0)
        restore_other_users(group, place);
    return status;
}

int test_group_open(struct test_group *group, const struct test_place *place)
{
    return test_group_count(group, place, NULL);
}

bool test_group_runs(struct test_group *group, const struct test_place *place)
{
    bool can_run = place->pid != 0 || place->on_core_type;

    return !group->count || test_group_count(group, place, can_run ? &(uint64_t){0} : NULL) == 0;
}
