#include "probe/probe.h"

#include <errno.h>

#include "machine/identity.h"
#include "machine/read.h"
#include "os/kernel_file.h"
#include "probe/test_group.h"

#define INTEL_SLOTS 0x400
#define INTEL_FIRST_TOPDOWN 0x8000 /* topdown-retiring; the other seven differ in bits 8 to 10 */

struct perf_event_attr probe_attr(const struct encoding *encoding)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = encoding->type,
        .config = encoding->config,
        .config1 = encoding->config1,
        .config2 = encoding->config2,
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_user = encoding->exclude_user,
        .exclude_kernel = encoding->exclude_kernel,
        .exclude_hv = encoding->exclude_hv,
        .exclude_guest = encoding->exclude_guest,
        .exclude_host = encoding->exclude_host,
    };
}

enum missing probe_classify(int negative_errno)
{
    switch (-negative_errno) {
    case 0: return MISSING_NONE;
    case EACCES:
    case EPERM: return MISSING_FORBIDDEN;
    case EMFILE:
    case ENFILE: return MISSING_UNSCHEDULED;
    default: return MISSING_UNSUPPORTED;
    }
}

/* The event alone, or behind slots if it is one of Intel's top-down events. */
static struct test_group group_of_event(const struct machine *machine, const struct event *event)
{
    bool is_topdown = event->pmu->kind == PMU_CORE &&
                      (event->code & ~UINT64_C(0x700)) == INTEL_FIRST_TOPDOWN &&
                      identity_is(&machine->core_types[0].identity, "intel");
    struct test_group group = {.count = is_topdown ? 2 : 1,
                               .events = {event->encoding, event->encoding}};

    if (is_topdown)
        group.events[0].config = INTEL_SLOTS;
    return group;
}

/* A whole CPU is the cheaper place: the first event on any task waits for an RCU grace period. */
static int open_event(const struct machine *machine, const struct event *event)
{
    struct test_group group = group_of_event(machine, event);
    int status = -ENODEV;

    if (!machine->access.cpus && event->pmu->kind != PMU_PACKAGE)
        return test_group_open(&group, &(struct test_place){.pid = 0, .cpu = -1});
    array_each (cpu, &machine->cpus) {
        if (event->pmu->cpus.count == 0 || intset_has(&event->pmu->cpus, cpu->id))
            status = test_group_open(&group, &(struct test_place){.pid = -1, .cpu = cpu->id});
        if (status != -ENODEV)
            break;
    }
    return status;
}

static struct test_place enter_pmu(const struct machine *machine, const struct pmu *pmu)
{
    int core_type = machine->core_type_count - 1;

    while (core_type > 0 && machine->core_types[core_type].pmu != pmu)
        core_type--;
    return test_place_enter(machine, core_type, -1, machine->access.cpus);
}

/* The loop runs in the host's user mode, whatever modes were asked for. */
static bool reads_zero(const struct machine *machine, const struct event *event)
{
    struct test_group group = {.count = 1, .events = {event->encoding}};
    struct test_place place = enter_pmu(machine, event->pmu);
    uint64_t count = 0;

    group.events->exclude_user = group.events->exclude_host = false;
    bool ran = place.on_core_type && test_group_count(&group, &place, &count) == 0;
    test_place_leave(&place);
    return ran && count == 0;
}

int probe_event(const struct machine *machine, const struct event *event)
{
    int status = event->pmu ? open_event(machine, event) : 0;

    return status == 0 && event->always_counts && reads_zero(machine, event) ? -ENODATA : status;
}

int probe_count(const struct machine *machine, const struct event *event, uint64_t *count)
{
    struct test_group group = group_of_event(machine, event);
    struct test_place place = enter_pmu(machine, event->pmu);
    int status = test_group_count(&group, &place, count);
    test_place_leave(&place);
    return status;
}

/* The leader stays in each try, since a top-down event needs it. */
static bool clashes(const struct test_group *group, size_t member, const struct test_place *place)
{
    for (size_t other = 0; other < member; other++) {
        struct test_group few = {.count = other ? 3 : 2,
                                 .events = {group->events[0], group->events[other]}};

        few.events[few.count - 1] = group->events[member];
        if (test_group_open(&few, place) == -EINVAL)
            return true;
    }
    return false;
}

struct group_test probe_group(const struct machine *machine, int core_type, int cpu, bool whole_cpu,
                              const struct encoding *events, size_t count)
{
    struct test_group group = {.count = count};

    for (size_t i = 0; i < count; i++)
        group.events[i] = events[i];
    struct test_place place = test_place_enter(machine, core_type, cpu, whole_cpu);
    struct group_test test = {.runs = test_group_runs(&group, &place)};

    if (group.opened < count && clashes(&group, group.opened, &place))
        test.clashing = group.opened;
    test_place_leave(&place);
    return test;
}

/* Whether a software event opens. Notes the refusal if not. */
static bool is_allowed(struct access *access, pid_t pid, int cpu, bool kernel)
{
    struct test_group group = {.count = 1,
                               .events = {{.type = PERF_TYPE_SOFTWARE,
                                           .config = PERF_COUNT_SW_CPU_CLOCK,
                                           .exclude_kernel = !kernel}}};
    int status = test_group_open(&group, &(struct test_place){.pid = pid, .cpu = cpu});

    if (status < 0)
        access->refusal = -status;
    return status == 0;
}

static void probe_machine(struct machine *machine)
{
    struct access *access = &machine->access;

    access->paranoid =
        (int)kernel_read_number(PARANOID_UNKNOWN, "/proc/sys/kernel/perf_event_paranoid");
    /* Each right includes the next. */
    access->cpus = is_allowed(access, -1, machine->cpus.at[0].id, true);
    access->kernel = access->cpus || is_allowed(access, 0, -1, true);
    access->tasks = access->kernel || is_allowed(access, 0, -1, false);
    for (int core_type = 0; core_type < machine->core_type_count; core_type++)
        machine->core_types[core_type] = probe_core_type(machine, core_type);
}

int machine_discover(struct machine **machine, struct error *error)
{
    *machine = machine_new();
    int status = machine_read(*machine, error);

    if (status < 0) {
        machine_unref(*machine);
        *machine = NULL;
        return status;
    }
    probe_machine(*machine);
    return 0;
}
