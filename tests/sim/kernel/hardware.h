/* The simulated machines: their cores, their PMUs and what each event code counts. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/kernel/work.h"

#define BIT(n) (UINT64_C(1) << (n))
#define LINUX(major, minor) (100 * (major) + (minor))

/* Bits, so that a table row can name several. */
enum design {
    SKYLAKE = 1 << 0,
    WILLOW_COVE = 1 << 1,
    GOLDEN_COVE = 1 << 2,
    GRACEMONT = 1 << 3,
    ZEN1 = 1 << 4,
    ZEN3 = 1 << 5,
    ZEN4 = 1 << 6,
    NEOVERSE_N2 = 1 << 7,
    ANY_DESIGN = (1 << 8) - 1,
};

/* In a mask of counters, the general ones start at bit 0. */
#define FIXED_COUNTER(n) BIT(32 + (n))
#define METRIC_COUNTER(n) BIT(48 + (n))

/* The counters that can hold an event. */
struct constraint {
    uint64_t counters;
    bool pair; /* it takes the next one too */
};

struct core {
    const struct vendor *vendor;
    enum design design;
    int width, general;
    enum sim_width widest;
    double ghz;
    int l1d_kib, l1i_kib, l2_kib;
};

/* A small file of sysfs, which the PMUs of these designs have. Tables end with a NULL path. */
struct attribute {
    const char *path, *text;
    unsigned designs;
};

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* The code that the kernel chooses for a generic event. Tables end with no designs. */
struct generic {
    uint32_t type;
    uint64_t config, code;
    unsigned designs;
};

struct vendor {
    const char *id;    /* as in /proc/cpuinfo; NULL on Arm */
    uint64_t raw_bits; /* those of a raw config that reach the hardware */
    uint64_t cycles;   /* the watchdog's event */
    const struct generic *generics;
    const struct attribute *attributes;
    struct constraint (*constrain)(const struct core *core, uint64_t code);
    double (*count)(const struct core *core, uint64_t code, const struct sim_work *work);
};

extern const struct vendor sim_intel, sim_amd, sim_arm;

#define INTEL_ANY_THREAD BIT(21)
#define INTEL_SLOTS 0x400

enum reach { REACH_CPU, REACH_L3, REACH_SOCKET };

/* A PMU that lies outside the core's counters. */
struct device {
    const char *name;
    int boxes; /* name_0, name_1 and so on, which share the work; 0 for one without a number */
    enum reach reach;
    const struct attribute *attributes;
    double (*count)(uint64_t code, const struct sim_work *work); /* negative: no such event */
};

extern const struct device sim_msr, sim_virtual_msr, sim_client_rapl, sim_server_rapl, sim_amd_rapl,
    sim_client_imc, sim_free_running_imc, sim_server_imc, sim_amd_l3, sim_amd_df;

struct model {
    const char *name, *title, *release;
    int version; /* of Linux */
    int family, number, stepping;
    const struct core *core, *small_core;
    int sockets, cores, threads; /* cores in a socket, threads in a core */
    int small_cores;
    int cores_per_l3, l3_mib;
    bool adjacent_siblings; /* rather than all first threads, then all second ones */
    double base_ghz;
    const char *hypervisor; /* its DMI vendor, which may be ""; NULL on bare metal */
    const char *sensor;     /* the hwmon driver, or NULL */
    bool watchdog, reads_zero;
    unsigned uid;
    const struct device *devices[4];
};

const struct model *sim_model(const char *name); /* or NULL */

/* Where a core is at hand: an amount that only these designs count under some code. */
#define ON(designs, amount) (core->design & (designs) ? (amount) : 0)

/* For a unit mask whose bits each add something. */
static inline double if_bit(uint64_t umask, uint64_t bit, double amount)
{
    return umask & bit ? amount : 0;
}
