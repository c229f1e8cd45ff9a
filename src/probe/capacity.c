/* Counts a core type's counters, by filling a group until it no longer opens, or no longer runs. */
#include "probe/probe.h"

#include <errno.h>
#include <sys/param.h>

#include "hwtop/duration.h"
#include "os/os.h"
#include "probe/test_group.h"

#define CAPACITY_TRIES 3
#define MAX_GENERAL (GROUP_MAX_COUNTERS - 4) /* leaves room in a group for the fixed ones */
#define ARM_BRANCH_MISSES 0x10

/* The event for each bit of enum fixed_counter. */
static const char *const fixed_events[] = {"instructions", "cycles", "ref-cycles", "slots"};

/* The events with which to fill a core type's counters, and where. */
struct filler {
    struct test_place place;
    struct encoding general; /* can take no fixed counter */
    struct encoding fixed[LENGTH(fixed_events)];
    unsigned has_fixed; /* those of them that exist here */
};

static bool parse_event(const struct machine *machine, int core_type, const char *name,
                        struct event *event)
{
    struct error ignored;

    if (event_parse(name, machine, core_type, "", event, &ignored) != 0)
        return false;
    event->encoding.exclude_kernel = !machine->access.kernel;
    return true;
}

static struct filler filler_enter(const struct machine *machine, int core_type, int cpu,
                                  bool whole_cpu)
{
    struct filler filler = {.place = test_place_enter(machine, core_type, cpu, whole_cpu)};
    struct event event;

    for (size_t i = 0; i < LENGTH(fixed_events); i++) {
        char name[NAME_MAX + 16];

        /* Only sysfs knows of slots, and a plain name would be looked for in libpfm4 too. */
        snprintf(name, sizeof name, "%s/%s/", machine->core_types[core_type].pmu->name,
                 fixed_events[i]);
        if (parse_event(machine, core_type, 1U << i == FIXED_SLOTS ? name : fixed_events[i],
                        &event)) {
            filler.fixed[i] = event.encoding;
            filler.has_fixed |= 1U << i;
        }
    }
    /* A raw code takes a counter whether or not the PMU counts it. */
    if (parse_event(machine, core_type, "branch-misses", &event) && !probe_event(machine, &event))
        filler.general = event.encoding;
    else
        filler.general = (struct encoding){.type = machine->core_types[core_type].pmu->type,
                                           .config = ARM_BRANCH_MISSES,
                                           .exclude_kernel = !machine->access.kernel};
    return filler;
}

/* A group that takes exactly these counters. slots, the highest bit, must lead. */
static struct test_group group_filling(const struct filler *filler, struct capacity capacity)
{
    struct test_group group = {0};

    for (size_t i = LENGTH(fixed_events); i-- > 0;)
        if (capacity.fixed & 1U << i)
            group.events[group.count++] = filler->fixed[i];
    for (int i = 0; i < capacity.general; i++)
        group.events[group.count++] = filler->general;
    return group;
}

static bool capacity_opens(const struct filler *filler, struct capacity capacity)
{
    struct test_group group = group_filling(filler, capacity);

    return test_group_open(&group, &filler->place) == 0;
}

static bool capacity_runs(const struct filler *filler, struct capacity capacity)
{
    struct test_group group = group_filling(filler, capacity);

    return test_group_runs(&group, &filler->place);
}

/* With the general counters full, an event that still passes the test has a fixed one. */
static struct capacity add_fixed(const struct filler *filler, int general, unsigned candidates,
                                 bool (*test)(const struct filler *, struct capacity))
{
    struct capacity capacity = {.general = general};

    for (unsigned bit = 1; bit <= candidates; bit <<= 1)
        if ((candidates & bit) && test(filler, (struct capacity){general, capacity.fixed | bit}))
            capacity.fixed |= bit;
    return capacity;
}

static struct capacity nominal_capacity(const struct filler *filler)
{
    struct test_group group = group_filling(filler, (struct capacity){.general = MAX_GENERAL});

    test_group_open(&group, &filler->place);
    return add_fixed(filler, (int)group.opened, filler->has_fixed, capacity_opens);
}

static struct capacity running_capacity(const struct filler *filler, struct capacity nominal)
{
    struct capacity capacity = {.general = nominal.general};

    if (capacity_runs(filler, nominal))
        return nominal;
    while (!capacity_runs(filler, capacity))
        capacity.general--;
    return add_fixed(filler, capacity.general, nominal.fixed, capacity_runs);
}

/*
 * The watchdog explains one missing counter. If more are missing, another hwtop's probe may hold
 * them for a moment, so this one waits for a time that depends on its PID, and tries again.
 */
static struct capacity usable_capacity(const struct filler *filler, struct capacity nominal)
{
    struct capacity best = running_capacity(filler, nominal);
    struct os_self self;

    os_describe_self(&self);
    for (int tries = 1;
         tries < CAPACITY_TRIES && capacity_total(best) < capacity_total(nominal) - 1; tries++) {
        os_wait(NULL, 0, os_now() + (1 + (uint64_t)self.pid % 4) * NS_PER_MS);
        struct capacity again = running_capacity(filler, nominal);
        best = capacity_total(again) > capacity_total(best) ? again : best;
    }
    return best;
}

/* Tries instructions and cycles, which cannot be 0 while this thread spins. */
static enum missing test_hardware(const struct filler *filler)
{
    enum missing missing = MISSING_UNSUPPORTED;

    for (unsigned bit = FIXED_INSTRUCTIONS; bit <= FIXED_CYCLES; bit <<= 1) {
        struct test_group group =
            group_filling(filler, (struct capacity){.fixed = filler->has_fixed & bit});
        uint64_t count = 0;
        int status = group.count ? test_group_count(&group, &filler->place, &count) : -ENOENT;

        if (status == -EAGAIN || (status == 0 && (count > 0 || !filler->place.on_core_type)))
            return MISSING_NONE;
        enum missing cause = status == 0 ? MISSING_IMPLAUSIBLE : probe_classify(status);
        missing = MAX(cause, missing);
    }
    return missing;
}

struct capacity probe_capacity(const struct machine *machine, int core_type, int cpu,
                               bool whole_cpu)
{
    struct filler filler = filler_enter(machine, core_type, cpu, whole_cpu);
    struct capacity usable = usable_capacity(&filler, machine->core_types[core_type].nominal);

    test_place_leave(&filler.place);
    return usable;
}

struct core_type probe_core_type(const struct machine *machine, int core_type)
{
    struct core_type type = machine->core_types[core_type];

    if (!type.pmu || !machine->access.tasks) {
        type.hardware = type.pmu ? MISSING_FORBIDDEN : MISSING_UNSUPPORTED;
        return type;
    }
    struct filler filler = filler_enter(machine, core_type, -1, machine->access.cpus);
    type.hardware = test_hardware(&filler);
    if (type.hardware == MISSING_NONE) {
        type.nominal = nominal_capacity(&filler);
        type.usable = usable_capacity(&filler, type.nominal);
    }
    test_place_leave(&filler.place);
    return type;
}
