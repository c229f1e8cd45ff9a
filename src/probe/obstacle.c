#include "probe/obstacle.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "machine/identity.h"
#include "machine/pmu.h"

#define AMD_FIRST_ZEN 0x17 /* the family */
#define SET_PARANOID "sudo sysctl kernel.perf_event_paranoid="
#define STOP_WATCHDOG "sudo sysctl kernel.nmi_watchdog=0"
#define FIND_HOLDERS "sudo find /proc/*/fd -lname '*perf_event*'"
#define BY_PERFMON "Or run hwtop as root, or grant it CAP_PERFMON: sudo setcap cap_perfmon=ep PATH"
#define BY_SYS_ADMIN "Or run hwtop as root. At this level CAP_PERFMON does not help."
#define BY_CONTAINER                                                                               \
    "Add --pid host to see the host's processes. Under systemd, allow it in SystemCallFilter."

/* Debian's level 3 and Ubuntu's 4 refuse every event. Other kernels take them for 2. */
#define PARANOID_REFUSES_ALL 3

static const struct remedy ask_host = {"enable one on its host (QEMU: -cpu host)", NULL,
                                       "On VMware, virtualize the CPU performance counters. In a "
                                       "cloud, pick bare metal or a type with a PMU."};
static const struct remedy update_wsl = {
    "on Windows 11, run", "wsl --update",
    "WSL2 passes counters through unless .wslconfig sets hardwarePerformanceCounters=false."};
static const struct remedy read_boot_log = {
    "see why with", "sudo dmesg | grep -i pmu",
    "The kernel may be older than the CPU, or the firmware may hide the PMU."};
static const struct remedy mount_whole_proc = {"mount it without subset=pid", NULL,
                                               "Under systemd, set ProcSubset=all."};
static const struct remedy run_on_host = {"for every CPU, run hwtop on the host", NULL,
                                          "The CPUs that hwtop may run on are counted as well."};
static const struct remedy rebuild_kernel = {"boot one built with CONFIG_PERF_EVENTS=y", NULL,
                                             NULL};
static const struct remedy read_audit_log = {"find its rule with", "sudo journalctl -g perf_event",
                                             "perf_event_paranoid is not the cause."};
static const struct remedy try_again = {"look closer with", "hwtop --doctor", NULL};
static const struct remedy stop_watchdog = {"run", STOP_WATCHDOG,
                                            "The kernel then no longer detects hard lockups."};
static const struct remedy find_holders = {"find them with", FIND_HOLDERS, NULL};
static const struct remedy let_idle_halt = {"boot without idle=poll or nohlt", NULL,
                                            "The rows of tasks and cgroups are not affected."};
static const struct remedy load_amd_uncore = {"run", "sudo modprobe amd_uncore", NULL};

/* By whether the kernel refuses all, then by whether whole CPUs are wanted. */
static const struct remedy lower_paranoid[2][2] = {
    {{"run", SET_PARANOID "1", BY_PERFMON}, {"run", SET_PARANOID "0", BY_PERFMON}},
    {{"run", SET_PARANOID "1", BY_SYS_ADMIN}, {"run", SET_PARANOID "0", BY_SYS_ADMIN}},
};
static const struct remedy add_capability[2] = {
    {"in Docker, add", "--cap-add PERFMON", BY_CONTAINER},
    {"in Docker, add", "--cap-add SYS_ADMIN", BY_CONTAINER},
};

PRINTF_LIKE(3, 4)
static bool found(struct obstacle *obstacle, const struct remedy *remedy, const char *cause, ...)
{
    va_list arguments;

    va_start(arguments, cause);
    vsnprintf(obstacle->cause, sizeof obstacle->cause, cause, arguments);
    va_end(arguments);
    obstacle->remedy = remedy;
    return true;
}

static bool found_no_pmu(const struct machine *machine, struct obstacle *obstacle)
{
    bool is_wsl = strcasestr(machine->kernel, "microsoft") != NULL;

    return found(obstacle,
                 is_wsl             ? &update_wsl
                 : machine->virtual ? &ask_host
                                    : &read_boot_log,
                 "No hardware counters: this %smachine exposes no PMU",
                 is_wsl             ? "WSL "
                 : machine->virtual ? "virtual "
                                    : "");
}

bool obstacle_in_hardware(const struct machine *machine, struct obstacle *obstacle)
{
    for (int index = 0; index < machine->core_type_count; index++) {
        const struct core_type *type = &machine->core_types[index];

        if (type->hardware == MISSING_UNSUPPORTED)
            return found_no_pmu(machine, obstacle);
        if (type->hardware == MISSING_IMPLAUSIBLE)
            return found(obstacle, machine->virtual ? &ask_host : &read_boot_log,
                         "Hardware counters always read 0: this machine has no working PMU");
        if (type->pmu && type->hardware == MISSING_NONE && capacity_total(type->usable) == 0)
            return found(obstacle, &find_holders, "Other programs hold every hardware counter");
    }
    return false;
}

static bool found_paranoid(const struct access *access, bool whole_cpus, struct obstacle *obstacle)
{
    const char *loss = !access->tasks   ? "No counters without CAP_SYS_ADMIN"
                       : access->kernel ? "No CPU-wide counters"
                       : whole_cpus     ? "No CPU-wide counters, user mode only"
                                        : "Counting user mode only";

    return found(obstacle, &lower_paranoid[!access->tasks][whole_cpus],
                 "%s: perf_event_paranoid is %d", loss, access->paranoid);
}

bool obstacle_in_access(const struct machine *machine, bool whole_cpus, struct obstacle *obstacle)
{
    const struct access *access = &machine->access;
    int lowest_to_blame = !access->tasks ? PARANOID_REFUSES_ALL : !access->kernel ? 2 : 1;

    if (whole_cpus ? access->cpus : access->kernel)
        return false;
    if (access->refusal == EACCES && access->paranoid >= lowest_to_blame)
        return found_paranoid(access, whole_cpus, obstacle);
    if (access->refusal == EACCES && access->paranoid == PARANOID_UNKNOWN)
        return found(obstacle, &lower_paranoid[!access->tasks][whole_cpus],
                     "Some counting is refused, and perf_event_paranoid cannot be read");
    if (access->refusal == EACCES)
        return found(obstacle, &read_audit_log, "A security module refuses perf_event_open");
    if (access->refusal == ENOSYS && access->paranoid == PARANOID_UNKNOWN)
        return found(obstacle, &rebuild_kernel, "No counters: this kernel has no perf_event_open");
    if (access->refusal == EPERM || access->refusal == ENOSYS)
        return found(obstacle, &add_capability[access->paranoid >= PARANOID_REFUSES_ALL],
                     "No counters: a seccomp filter blocks perf_event_open");
    return found(obstacle, &try_again, "perf_event_open fails: %s", strerror(access->refusal));
}

bool obstacle_in_files(const struct machine *machine, struct obstacle *obstacle)
{
    if (machine->proc_is_subset)
        return found(obstacle, &mount_whole_proc,
                     "/proc hides its system files, so CPUs lack the figures that come from there");
    return machine->lists_wrong_cpus &&
           found(obstacle, &run_on_host,
                 "hwtop may run on CPUs that sysfs does not list as online, as under lxcfs");
}

bool obstacle_in_capacity(const struct machine *machine, struct obstacle *obstacle)
{
    for (int index = 0; index < machine->core_type_count; index++) {
        const struct core_type *type = &machine->core_types[index];
        int nominal = capacity_total(type->nominal), held = nominal - capacity_total(type->usable);

        if (held == 1 && machine->watchdog)
            return found(obstacle, &stop_watchdog, "The NMI watchdog holds 1 of %d counters",
                         nominal);
        if (held > 0 && held < nominal)
            return found(obstacle, &find_holders, "Other programs%s hold %d of %d counters",
                         machine->watchdog ? " and the NMI watchdog" : "", held, nominal);
    }
    return false;
}

bool obstacle_in_idle(const struct machine *machine, struct obstacle *obstacle)
{
    return machine->idle_polls && !machine->core_types[0].hardware &&
           found(obstacle, &let_idle_halt, "Idle CPUs poll, so CPU rows count the idle loop too");
}

bool obstacle_in_uncore(const struct machine *machine, struct obstacle *obstacle)
{
    const struct core_type *type = &machine->core_types[0];

    return identity_is(&type->identity, "amd") && type->identity.family >= AMD_FIRST_ZEN &&
           type->pmu && !machine->virtual && !pmu_named(machine, "amd_l3") &&
           !pmu_named(machine, "amd_df") &&
           found(obstacle, &load_amd_uncore,
                 "No L3 or memory counters: their driver is not loaded");
}

static void diagnosis_add(struct diagnosis *diagnosis, const struct obstacle *obstacle)
{
    const char *command = obstacle->remedy->command;

    snprintf(diagnosis->lines[diagnosis->count++], sizeof *diagnosis->lines, "%s; %s%s%s",
             obstacle->cause, obstacle->remedy->fix, command ? ": " : "", command ? command : "");
}

struct diagnosis machine_diagnose(const struct machine *machine, bool whole_cpus)
{
    struct diagnosis diagnosis = {0};
    struct obstacle obstacle;

    if (obstacle_in_hardware(machine, &obstacle) ||
        (whole_cpus && machine->access.cpus && obstacle_in_idle(machine, &obstacle)))
        diagnosis_add(&diagnosis, &obstacle);
    if (obstacle_in_access(machine, whole_cpus, &obstacle))
        diagnosis_add(&diagnosis, &obstacle);
    if (whole_cpus && obstacle_in_files(machine, &obstacle))
        diagnosis_add(&diagnosis, &obstacle);
    return diagnosis;
}
