/*
 * A machine as hwtop found it, or as a recording describes it. Plans and frames refer to it. It
 * does not change once discovered, except that a CPU which comes online later is added.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "hwtop/intset.h"
#include "hwtop/missing.h"

#define MAX_CORE_TYPES 4
#define PARANOID_UNKNOWN INT_MIN

enum pmu_kind {
    PMU_CORE,     /* the hardware counters of one core type */
    PMU_SOFTWARE, /* counted by the kernel; never short of counters */
    PMU_PER_CPU,  /* msr: follows a CPU or a task and takes no counter */
    PMU_PACKAGE,  /* memory controllers, RAPL: one for many CPUs, never for a task */
};

struct pmu {
    const char *name;   /* "uncore_imc_3" */
    const char *family; /* "uncore_imc": the members of a family are summed */
    enum pmu_kind kind;
    uint32_t type;
    intset cpus;        /* a core PMU's CPUs; a package PMU's cpumask */
    intset architected; /* on Arm, the codes of the events that sysfs lists */
};

enum fixed_counter {
    FIXED_INSTRUCTIONS = 1 << 0,
    FIXED_CYCLES = 1 << 1,
    FIXED_REF_CYCLES = 1 << 2,
    FIXED_SLOTS = 1 << 3,
};

struct capacity {
    int general;
    unsigned fixed; /* enum fixed_counter */
};

/* On Arm: vendor "arm", then the implementer, the part, and 16 * variant + revision. */
struct cpu_identity {
    const char *vendor; /* "intel", "amd", "arm" or "" */
    int family, model, stepping;
};

struct core_type {
    const char *name;      /* its PMU's, or "cpu" */
    const char *label;     /* "P", "E", "LP", "A53"; "" when all cores are alike */
    const char *cpu_file;  /* overrides the catalog's match by identity; may be NULL */
    const struct pmu *pmu; /* NULL when there is none, and in a replay */
    struct cpu_identity identity;
    enum missing hardware;   /* MISSING_IMPLAUSIBLE: the counters run and always read 0 */
    struct capacity nominal; /* what the kernel accepts in a group */
    struct capacity usable;  /* what it then runs */
};

/* Numbers as in sysfs, -1 where unknown. core is unique within its socket, l3 in the machine. */
struct cpu {
    int id, core, l3, node, socket;
    int core_type;
};

/* A package's temperature sensor. */
struct sensor {
    int hwmon, socket;
    int input; /* the N of its tempN_input */
};

/* What this user may count, found by trying. */
struct access {
    bool tasks;   /* their own tasks, at least in user mode */
    bool kernel;  /* kernel mode too */
    bool cpus;    /* whole CPUs and cgroups */
    int refusal;  /* the errno that stood in the way, or 0 */
    int paranoid; /* or PARANOID_UNKNOWN */
};

struct machine {
    const char *host, *kernel, *model; /* "" where unknown */
    bool smt, virtual, simulated;
    bool watchdog; /* the NMI watchdog is on, and holds a counter */
    struct access access;
    ARRAY(struct cpu) cpus; /* every CPU seen online, by id */
    ARRAY(struct pmu) pmus; /* fixed once discovered */
    ARRAY(struct sensor) sensors;
    struct core_type core_types[MAX_CORE_TYPES];
    int core_type_count; /* at least 1 */
    int references;
    struct arena arena;    /* owns the strings */
    bool idle_polls;       /* idle CPUs spin instead of halting, so their counters run on */
    bool lists_wrong_cpus; /* sysfs leaves out CPUs that hwtop may run on */
    bool proc_is_subset;   /* /proc has only the tasks' folders */
};

/* Looks at this machine and probes its counters. Fails only if sysfs cannot be read. */
int machine_discover(struct machine **machine, struct error *error);

/* An empty machine with one core type and full access, for a replay to fill in. */
struct machine *machine_new(void);

struct machine *machine_ref(struct machine *machine);
void machine_unref(struct machine *machine);

const struct cpu *machine_cpu(const struct machine *machine, int id); /* or NULL */

/* Fixed counters included. */
int capacity_total(struct capacity capacity);

/* What this user cannot count, with its true cause and the exact fix: hardware, access, files. */
struct diagnosis {
    size_t count;
    char lines[3][256];
};

/* whole_cpus says whether the target needs CPU-wide counting. */
struct diagnosis machine_diagnose(const struct machine *machine, bool whole_cpus);
