#include "probe/probe.h"

#include <errno.h>

#include "hwtop/duration.h"
#include "machine/identity.h"
#include "machine/read.h"
#include "os/kernel_file.h"
#include "os/os.h"

#define SPIN_TIME (20 * NS_PER_US)
#define MAX_GENERAL (GROUP_MAX_COUNTERS - 4) /* leaves room in a group for the fixed ones */
#define INTEL_SLOTS 0x400
#define ARM_BRANCH_MISSES 0x10

/* Where to try: on one whole CPU, or in this thread. */
struct site {
    pid_t pid;
    int cpu;
    bool entered; /* this thread was moved for it */
    bool reached; /* it is on the core type that was asked for */
};

/* A group to try. */
struct trial {
    size_t count, opened;
    struct encoding events[GROUP_MAX_COUNTERS];
    int fds[GROUP_MAX_COUNTERS];
};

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

/* Moves this thread to a CPU of the core type, so that its spinning is counted there. */
static struct site site_enter(const struct machine *machine, int core_type, int cpu, bool whole_cpu)
{
    struct site site = {.pid = whole_cpu ? -1 : 0, .cpu = -1};

    site.reached = !whole_cpu && cpu < 0 && machine->core_type_count == 1;
    array_each (candidate, &machine->cpus) {
        if (site.reached || (cpu < 0 ? candidate->core_type != core_type : candidate->id != cpu))
            continue;
        site.entered = site.reached = os_run_on(candidate->id) == 0;
        if (whole_cpu && (site.reached || site.cpu < 0))
            site.cpu = candidate->id;
    }
    return site;
}

static void site_leave(const struct site *site)
{
    if (site->entered)
        os_run_on(-1);
}

static void trial_close(struct trial *trial)
{
    while (trial->opened > 0)
        os_close(trial->fds[--trial->opened]);
}

/*
 * Opens members until the kernel refuses one. Without enable_on_exec, Arm would leave the disabled
 * leader out when it checks the fit. Pinning gives an answer at once, where a group that shares a
 * CPU with other users' groups would have to wait for its turn.
 */
static int trial_open(struct trial *trial, const struct site *site)
{
    for (; trial->opened < trial->count; trial->opened++) {
        struct perf_event_attr attr = probe_attr(&trial->events[trial->opened]);
        bool leads = trial->opened == 0;

        attr.disabled = attr.enable_on_exec = leads;
        attr.pinned = leads && site->pid < 0;
        int fd = os_perf_open(&attr, site->pid, site->cpu, leads ? -1 : trial->fds[0], 0);
        if (fd < 0)
            return fd;
        trial->fds[trial->opened] = fd;
    }
    return 0;
}

static int trial_fit(struct trial *trial, const struct site *site)
{
    int status = trial_open(trial, site);

    trial_close(trial);
    return status;
}

/* Gives the count of the last member, or -EAGAIN if the group opens and does not run. */
static int trial_run(struct trial *trial, const struct site *site, uint64_t *count)
{
    enum { MEMBERS, ENABLED, RUNNING, VALUES };
    uint64_t words[VALUES + GROUP_MAX_COUNTERS] = {0};
    int status = trial_open(trial, site);

    if (status == 0)
        status = os_perf_enable(trial->fds[0]);
    if (status == 0) {
        os_burn(SPIN_TIME);
        ssize_t length = os_perf_read(trial->fds[0], words, sizeof words);
        status = length < 0 ? (int)length : words[RUNNING] == 0 ? -EAGAIN : 0;
    }
    *count = words[VALUES + trial->count - 1];
    trial_close(trial);
    return status;
}

static struct trial trial_of_event(const struct machine *machine, const struct event *event)
{
    bool is_topdown = event->pmu->kind == PMU_CORE && (event->code & ~UINT64_C(0x700)) == 0x8000 &&
                      identity_is(&machine->core_types[0].identity, "intel");
    struct trial trial = {.count = is_topdown ? 2 : 1,
                          .events = {event->encoding, event->encoding}};

    if (is_topdown)
        trial.events[0].config = INTEL_SLOTS;
    return trial;
}

/* A whole CPU is the cheaper place: the first event on any task waits for an RCU grace period. */
int probe_event(const struct machine *machine, const struct event *event)
{
    if (!event->pmu)
        return 0;
    struct trial trial = trial_of_event(machine, event);
    int status = -ENODEV;

    if (!machine->access.cpus && event->pmu->kind != PMU_PACKAGE)
        return trial_fit(&trial, &(struct site){.pid = 0, .cpu = -1});
    array_each (cpu, &machine->cpus) {
        if (event->pmu->cpus.count == 0 || intset_has(&event->pmu->cpus, cpu->id))
            status = trial_fit(&trial, &(struct site){.pid = -1, .cpu = cpu->id});
        if (status != -ENODEV)
            break;
    }
    return status;
}

int probe_count(const struct machine *machine, const struct event *event, uint64_t *count)
{
    struct trial trial = trial_of_event(machine, event);
    int core_type = machine->core_type_count - 1;

    while (core_type > 0 && machine->core_types[core_type].pmu != event->pmu)
        core_type--;
    struct site site = site_enter(machine, core_type, -1, machine->access.cpus);
    int status = trial_run(&trial, &site, count);
    site_leave(&site);
    return status;
}

/* Out of this thread's reach, that a group opens is all that can be known. */
static bool trial_runs(struct trial *trial, const struct site *site)
{
    uint64_t count;

    if (site->pid == 0 && !site->reached)
        return trial_fit(trial, site) == 0;
    return trial_run(trial, site, &count) == 0;
}

bool probe_group_runs(const struct machine *machine, int core_type, int cpu, bool whole_cpu,
                      const struct encoding *events, size_t count)
{
    struct trial trial = {.count = count};

    if (count == 0 || count > GROUP_MAX_COUNTERS)
        return count == 0;
    for (size_t i = 0; i < count; i++)
        trial.events[i] = events[i];
    struct site site = site_enter(machine, core_type, cpu, whole_cpu);
    bool runs = trial_runs(&trial, &site);
    site_leave(&site);
    return runs;
}

/* The event for each bit of enum fixed_counter. */
static const char *const fixed_events[] = {"instructions", "cycles", "ref-cycles", "slots"};

/* The events with which to fill a core type's counters, and where. */
struct gauge {
    struct site site;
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

static struct gauge gauge_enter(const struct machine *machine, int core_type, int cpu,
                                bool whole_cpu)
{
    struct gauge gauge = {.site = site_enter(machine, core_type, cpu, whole_cpu)};
    struct event event;

    for (size_t i = 0; i < LENGTH(fixed_events); i++) {
        char name[NAME_MAX + 16];

        /* Only sysfs knows of slots, and a plain name would be looked for in libpfm4 too. */
        snprintf(name, sizeof name, "%s/%s/", machine->core_types[core_type].pmu->name,
                 fixed_events[i]);
        if (parse_event(machine, core_type, 1U << i == FIXED_SLOTS ? name : fixed_events[i],
                        &event)) {
            gauge.fixed[i] = event.encoding;
            gauge.has_fixed |= 1U << i;
        }
    }
    /* A raw code takes a counter whether or not the PMU counts it. */
    if (parse_event(machine, core_type, "branch-misses", &event) && !probe_event(machine, &event))
        gauge.general = event.encoding;
    else
        gauge.general = (struct encoding){.type = machine->core_types[core_type].pmu->type,
                                          .config = ARM_BRANCH_MISSES,
                                          .exclude_kernel = !machine->access.kernel};
    return gauge;
}

/* A group that takes exactly these counters. slots, the highest bit, must lead. */
static struct trial gauge_fill(const struct gauge *gauge, struct capacity capacity)
{
    struct trial trial = {0};

    for (size_t i = LENGTH(fixed_events); i-- > 0;)
        if (capacity.fixed & 1U << i)
            trial.events[trial.count++] = gauge->fixed[i];
    for (int i = 0; i < capacity.general; i++)
        trial.events[trial.count++] = gauge->general;
    return trial;
}

static bool gauge_opens(const struct gauge *gauge, struct capacity capacity)
{
    struct trial trial = gauge_fill(gauge, capacity);

    return trial_fit(&trial, &gauge->site) == 0;
}

static bool gauge_runs(const struct gauge *gauge, struct capacity capacity)
{
    struct trial trial = gauge_fill(gauge, capacity);

    return trial.count == 0 || trial_runs(&trial, &gauge->site);
}

/* With the general counters full, an event that still passes the test has a fixed one. */
static struct capacity gauge_add_fixed(const struct gauge *gauge, int general, unsigned candidates,
                                       bool (*test)(const struct gauge *, struct capacity))
{
    struct capacity capacity = {.general = general};

    for (unsigned bit = 1; bit <= candidates; bit <<= 1)
        if ((candidates & bit) && test(gauge, (struct capacity){general, capacity.fixed | bit}))
            capacity.fixed |= bit;
    return capacity;
}

static struct capacity gauge_nominal(const struct gauge *gauge)
{
    struct trial trial = gauge_fill(gauge, (struct capacity){.general = MAX_GENERAL});

    trial_open(&trial, &gauge->site);
    int general = (int)trial.opened;
    trial_close(&trial);
    return gauge_add_fixed(gauge, general, gauge->has_fixed, gauge_opens);
}

static struct capacity gauge_usable(const struct gauge *gauge, struct capacity nominal)
{
    struct capacity capacity = {.general = nominal.general};

    if (gauge_runs(gauge, nominal))
        return nominal;
    while (!gauge_runs(gauge, capacity))
        capacity.general--;
    return gauge_add_fixed(gauge, capacity.general, nominal.fixed, gauge_runs);
}

/* Tries instructions and cycles, which cannot be 0 while this thread spins. */
static enum missing gauge_hardware(const struct gauge *gauge)
{
    enum missing missing = MISSING_UNSUPPORTED;

    for (unsigned bit = FIXED_INSTRUCTIONS; bit <= FIXED_CYCLES; bit <<= 1) {
        struct trial trial = gauge_fill(gauge, (struct capacity){.fixed = gauge->has_fixed & bit});
        uint64_t count = 0;
        int status = trial.count ? trial_run(&trial, &gauge->site, &count) : -ENOENT;

        if (status == -EAGAIN || (status == 0 && (count > 0 || !gauge->site.reached)))
            return MISSING_NONE;
        enum missing cause = status == 0 ? MISSING_IMPLAUSIBLE : probe_classify(status);
        missing = cause > missing ? cause : missing;
    }
    return missing;
}

void probe_capacity(struct machine *machine, int core_type, int cpu, bool whole_cpu)
{
    struct core_type *type = &machine->core_types[core_type];

    if (type->hardware != MISSING_NONE)
        return;
    struct gauge gauge = gauge_enter(machine, core_type, cpu, whole_cpu);
    type->usable = gauge_usable(&gauge, type->nominal);
    site_leave(&gauge.site);
}

static void probe_core_type(struct machine *machine, int core_type)
{
    struct core_type *type = &machine->core_types[core_type];

    if (!type->pmu || !machine->access.tasks) {
        type->hardware = type->pmu ? MISSING_FORBIDDEN : MISSING_UNSUPPORTED;
        return;
    }
    struct gauge gauge = gauge_enter(machine, core_type, -1, machine->access.cpus);
    type->hardware = gauge_hardware(&gauge);
    if (type->hardware == MISSING_NONE) {
        type->nominal = gauge_nominal(&gauge);
        type->usable = gauge_usable(&gauge, type->nominal);
    }
    site_leave(&gauge.site);
}

/* Whether a software event opens. Notes the refusal if not. */
static bool is_allowed(struct access *access, pid_t pid, int cpu, bool kernel)
{
    struct trial trial = {.count = 1,
                          .events = {{.type = PERF_TYPE_SOFTWARE,
                                      .config = PERF_COUNT_SW_CPU_CLOCK,
                                      .exclude_kernel = !kernel}}};
    int status = trial_fit(&trial, &(struct site){.pid = pid, .cpu = cpu});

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
        probe_core_type(machine, core_type);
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
