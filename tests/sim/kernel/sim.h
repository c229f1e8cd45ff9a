/*
 * A simulated Linux kernel, which links in place of src/os. It shares no table or logic with the
 * engine: it decodes each perf_event_attr by the vendors' definitions, schedules groups by the
 * kernel's rules, and derives counts from a workload whose true rates a test can ask for.
 *
 * HWTOP_SIM names the machine: skylake, tigerlake (the default), sapphirerapids, alderlake, zen1,
 * zen3-wsl2, zen4-epyc, neoverse-n2 or vm-zero.
 *
 * HWTOP_SIM_SET, like sim_set(), takes settings between spaces, each NAME[=VALUE][@SECONDS]. The
 * value is 1 if left out. With a time, it takes effect that long after the start:
 *
 *     HWTOP_SIM=zen1 HWTOP_SIM_SET='fast steal=2@1.5' hwtop-sim -b -n 5
 *
 *   fast            waits take no real time; the default in every program but hwtop-sim
 *   stop            the clock stops for good, and keys still work: "fast stop@3.5" for a snapshot
 *   vary            the load drifts, with a spike now and then; otherwise it is steady
 *   uid=N           who runs hwtop: 0, but 1000 on zen3-wsl2
 *   perfmon         that user has CAP_PERFMON
 *   paranoid=N      perf_event_paranoid; 2 at first
 *   seccomp         perf_event_open fails with EPERM
 *   pmu=0           the machine exposes no hardware counters
 *   watchdog=0|1    the NMI watchdog holds a counter
 *   descriptors=N   the hard limit on descriptors
 *   steal=N         another user has N general counters pinned on every CPU
 *   filter=CODE     a hypervisor hides the event of this code, in decimal: it runs and reads 0
 *   brief           tasks sleep before each tick, so the kernel never rotates their groups
 *   isolated=CPU    that CPU, which is not 0, is isolated
 *   throttled=0|1   the kernel stops the groups that sample, as Linux 6.16 does
 *   offline=CPU, online=CPU
 *   thread=TID      that task starts a thread like itself; new IDs count up from SIM_FIRST_BORN
 *   fork=TID        the same, as a process
 *   exit=ID         a thread ends; for a PID, the whole process
 *   rewind_counts, rewind_times, rewind_proc
 *                   perf's counts, its times, or the figures in /proc jump back to 0
 *   errno=N fail=N  the Nth fallible call since the start fails with that errno (EIO at first)
 *
 * Time passes only in os_wait() and os_burn(), so output is the same on every run. The load repeats
 * every 25 ms, and groups rotate every 4 ms. workload.c lists the tasks.
 */
#pragma once

#include <stddef.h>

#include "hwtop/memory.h"
#include "sim/kernel/work.h"

enum sim_pid {
    SIM_PID_FRONTEND = 2260,  /* java: two threads, one of which shares its CPU */
    SIM_PID_THROTTLED = 3377, /* node, in a Docker container */
    SIM_PID_MEMORY = 4121,    /* postgres: four threads, and more on large machines */
    SIM_PID_FLOPS = 7788,     /* solver, of user 1000: never leaves its CPU */
    SIM_PID_ODD_NAME = 8088,  /* wide, combining and control characters */
    SIM_PID_BRANCH = 9310,    /* cc1, of user 1000: moves between core types */
    SIM_PID_SELF = 9900,
    SIM_FIRST_BORN = 20000,
};

#define SIM_CONTAINER                                                                              \
    "/system.slice/docker-3f9a1c7be2d04856a1b0c9e7f6d5a4382716f0e9d8c7b6a5948372615f0e1d2c.scope"

/* The share of all time in which some task stalls. */
#define SIM_CPU_PRESSURE 0.031
#define SIM_MEMORY_PRESSURE 0.001
#define SIM_IO_PRESSURE 0.004

/* Boots a machine afresh, without the environment's settings. Whatever was open is gone. */
void sim_reset(const char *machine);

/* The machines' names; NULL past the last. */
const char *sim_machine_name(size_t index);

/* Applies settings. A wrong one ends the program. */
void sim_set(const char *format, ...) PRINTF_LIKE(1, 2);

/*
 * Adds or replaces a one-line file in the folder named last. Names may hold slashes. A test does so
 * after a first os_open(), which makes the tree; the next setting makes it afresh.
 */
void sim_folder(const char *format, ...) PRINTF_LIKE(1, 2);
void sim_file(const char *name, const char *format, ...) PRINTF_LIKE(2, 3);

size_t sim_open_descriptors(void);
size_t sim_open_maps(void);

/* How often perf has interrupted a CPU, by a timer or for a call about one of its events. */
size_t sim_interrupts(int cpu);

/* The fallible calls since the start, and the errnos that the Nth can return, ending in 0. */
size_t sim_calls(void);
const int *sim_call_errors(size_t call);

/* A call that is made to find its task gone ends that task. This counts them. */
size_t sim_deaths(void);

enum sim_scope { SIM_MACHINE, SIM_SOCKET, SIM_CORE_TYPE, SIM_CPU, SIM_PROCESS, SIM_THREAD };

/* What really happens there in each nanosecond, on average. Core type 1 is the E-cores. */
struct sim_work sim_truth(enum sim_scope scope, int id);
struct sim_work sim_cgroup_truth(const char *cgroup);

double sim_celsius(int socket);
