#include "machine/obstacle.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FIND_HOLDERS "sudo find /proc/*/fd -lname '*perf_event*'"

PRINTF_LIKE(4, 5)
static bool found(struct obstacle *obstacle, const char *fix, const char *advice, const char *cause,
                  ...)
{
    va_list arguments;

    va_start(arguments, cause);
    vsnprintf(obstacle->cause, sizeof obstacle->cause, cause, arguments);
    va_end(arguments);
    snprintf(obstacle->fix, sizeof obstacle->fix, "%s", fix);
    obstacle->advice = advice;
    return true;
}

static const char virtual_advice[] =
    "Only the host can grant counters. On QEMU and KVM use -cpu host; on VMware turn on "
    "\"Virtualize CPU performance counters\"; in a cloud, pick a bare-metal instance or a type "
    "that "
    "offers a PMU.";

static bool found_no_pmu(const struct machine *machine, struct obstacle *obstacle)
{
    if (strcasestr(machine->kernel, "microsoft"))
        return found(obstacle, "on Windows 11, run: wsl --update",
                     "WSL2 passes counters through on Windows 11, unless .wslconfig sets "
                     "hardwarePerformanceCounters=false.",
                     "No hardware counters: this WSL machine exposes no PMU");
    if (machine->virtual)
        return found(obstacle, "enable one on its host (QEMU: -cpu host)", virtual_advice,
                     "No hardware counters: this virtual machine exposes no PMU");
    return found(obstacle, "see why with: sudo dmesg | grep -i pmu",
                 "The kernel may be older than the CPU, or the firmware may hide the PMU.",
                 "No hardware counters: this machine exposes no PMU");
}

bool obstacle_in_hardware(const struct machine *machine, struct obstacle *obstacle)
{
    for (int index = 0; index < machine->core_type_count; index++) {
        const struct core_type *type = &machine->core_types[index];

        if (type->hardware == MISSING_UNSUPPORTED)
            return found_no_pmu(machine, obstacle);
        if (type->hardware == MISSING_IMPLAUSIBLE)
            return found(obstacle, "enable the virtual PMU on the host (QEMU: -cpu host)",
                         virtual_advice, "Hardware counters open here but always read 0");
        if (type->pmu && type->hardware == MISSING_NONE && capacity_total(type->usable) == 0)
            return found(obstacle, "find it with: " FIND_HOLDERS, "",
                         "Another program holds every hardware counter");
    }
    return false;
}

/* Debian's level 3 and Ubuntu's 4 refuse every event. Other kernels take them for 2. */
static bool found_paranoid(const struct access *access, bool whole_cpus, struct obstacle *obstacle)
{
    const char *fix = whole_cpus ? "run: sudo sysctl kernel.perf_event_paranoid=0"
                                 : "run: sudo sysctl kernel.perf_event_paranoid=1";
    const char *advice = "Or run hwtop as root, or grant it the right: "
                         "sudo setcap cap_perfmon=ep \"$(command -v hwtop)\"";

    if (!access->tasks)
        return found(obstacle, fix,
                     "Or run hwtop as root. At this level CAP_PERFMON does not help: it takes "
                     "CAP_SYS_ADMIN.",
                     "No counters without CAP_SYS_ADMIN: perf_event_paranoid is %d",
                     access->paranoid);
    return found(obstacle, fix, advice, "%s: perf_event_paranoid is %d",
                 !whole_cpus      ? "User mode only"
                 : access->kernel ? "No CPU-wide counters"
                                  : "No CPU-wide counters, user mode only",
                 access->paranoid);
}

bool obstacle_in_access(const struct machine *machine, bool whole_cpus, struct obstacle *obstacle)
{
    const struct access *access = &machine->access;
    int lowest_to_blame = !access->tasks ? 3 : !access->kernel ? 2 : 1;

    if (whole_cpus ? access->cpus : access->kernel)
        return false;
    if (access->refusal == EACCES && access->paranoid >= lowest_to_blame)
        return found_paranoid(access, whole_cpus, obstacle);
    if (access->refusal == ENOSYS && access->paranoid == PARANOID_UNKNOWN)
        return found(obstacle, "boot one built with CONFIG_PERF_EVENTS=y", "",
                     "No counters: this kernel has no perf_event_open");
    if (access->refusal == EPERM || access->refusal == ENOSYS)
        return found(obstacle,
                     access->paranoid >= 3 ? "in Docker, add: --cap-add SYS_ADMIN"
                                           : "in Docker, add: --cap-add PERFMON",
                     "Add --pid host to see the host's processes. In a systemd unit, add "
                     "perf_event_open to SystemCallFilter.",
                     "No counters: a seccomp filter blocks perf_event_open");
    if (access->refusal == EACCES)
        return found(obstacle, "see its rule with: sudo journalctl -g perf_event",
                     "perf_event_paranoid is not the cause. SELinux has a perf_event class.",
                     "A security module refuses perf_event_open");
    return found(obstacle, "see: hwtop --doctor", "", "perf_event_open fails: %s",
                 strerror(access->refusal));
}

bool obstacle_in_capacity(const struct machine *machine, struct obstacle *obstacle)
{
    for (int index = 0; index < machine->core_type_count; index++) {
        const struct core_type *type = &machine->core_types[index];
        int nominal = capacity_total(type->nominal), held = nominal - capacity_total(type->usable);

        if (held == 1 && machine->watchdog)
            return found(obstacle, "run: sudo sysctl kernel.nmi_watchdog=0",
                         "Without it the kernel no longer detects hard lockups.",
                         "The NMI watchdog holds 1 of %d counters", nominal);
        if (held > 0)
            return found(obstacle, "find them with: " FIND_HOLDERS,
                         machine->watchdog ? "One is the NMI watchdog's, which this frees: "
                                             "sudo sysctl kernel.nmi_watchdog=0"
                                           : "",
                         "Other users hold %d of %d counters", held, nominal);
    }
    return false;
}

bool machine_diagnose(const struct machine *machine, bool whole_cpus, char *line, size_t size)
{
    struct obstacle obstacle;

    if (!obstacle_in_hardware(machine, &obstacle) &&
        !obstacle_in_access(machine, whole_cpus, &obstacle))
        return false;
    snprintf(line, size, "%s; %s", obstacle.cause, obstacle.fix);
    return true;
}
