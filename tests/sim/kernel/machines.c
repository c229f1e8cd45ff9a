/* The nine machines, and their topology. */
#include <string.h>

#include "sim/kernel/kernel.h"

#define FIRST_DYNAMIC_TYPE 8

/* Vendor, design, slots per cycle, general counters, widest vector, GHz, and cache sizes. */
static const struct core skylake = {&sim_intel, SKYLAKE, 4, 4, SIM_256_BIT, 4.1, 32, 32, 256};
static const struct core willow = {&sim_intel, WILLOW_COVE, 5, 8, SIM_512_BIT, 3.8, 48, 32, 1280};
static const struct core xeon = {&sim_intel, GOLDEN_COVE, 6, 8, SIM_512_BIT, 3.3, 48, 32, 2048};
static const struct core p_core = {&sim_intel, GOLDEN_COVE, 6, 8, SIM_256_BIT, 4.7, 48, 32, 1280};
static const struct core e_core = {&sim_intel, GRACEMONT, 5, 6, SIM_256_BIT, 3.6, 32, 64, 2048};
static const struct core zen1 = {&sim_amd, ZEN1, 6, 6, SIM_256_BIT, 3.7, 32, 64, 512};
static const struct core zen3 = {&sim_amd, ZEN3, 6, 6, SIM_256_BIT, 3.9, 32, 32, 512};
static const struct core zen4 = {&sim_amd, ZEN4, 6, 6, SIM_512_BIT, 3.5, 32, 32, 1024};
static const struct core n2 = {&sim_arm, NEOVERSE_N2, 5, 6, SIM_128_BIT, 3.4, 64, 64, 1024};

/* clang-format off */
static const struct model models[] = {
    {"skylake", "Intel(R) Core(TM) i7-6700K CPU @ 4.00GHz", "6.1.0-28-amd64", LINUX(6, 1),
     6, 0x5e, 3, &skylake, .sockets = 1, .cores = 4, .threads = 2, .cores_per_l3 = 4, .l3_mib = 8,
     .base_ghz = 4.0, .sensor = "coretemp", .watchdog = true,
     .devices = {&sim_msr, &sim_client_rapl, &sim_client_imc}},
    {"tigerlake", "11th Gen Intel(R) Core(TM) i7-11850H @ 2.50GHz", "6.12.9-amd64", LINUX(6, 12),
     6, 0x8d, 1, &willow, .sockets = 1, .cores = 8, .threads = 2, .cores_per_l3 = 8, .l3_mib = 24,
     .base_ghz = 2.5, .sensor = "coretemp",
     .devices = {&sim_msr, &sim_client_rapl, &sim_free_running_imc}},
    {"sapphirerapids", "Intel(R) Xeon(R) Gold 6426Y", "6.12.9-amd64", LINUX(6, 12),
     6, 0x8f, 8, &xeon, .sockets = 2, .cores = 16, .threads = 2, .cores_per_l3 = 16, .l3_mib = 38,
     .base_ghz = 2.5, .sensor = "coretemp",
     .devices = {&sim_msr, &sim_server_rapl, &sim_server_imc}},
    {"alderlake", "12th Gen Intel(R) Core(TM) i9-12900K", "6.12.9-amd64", LINUX(6, 12),
     6, 0x97, 2, &p_core, &e_core, .sockets = 1, .cores = 8, .threads = 2, .small_cores = 8,
     .cores_per_l3 = 16, .l3_mib = 30, .adjacent_siblings = true, .base_ghz = 3.2,
     .sensor = "coretemp", .devices = {&sim_msr, &sim_client_rapl, &sim_free_running_imc}},
    {"zen1", "AMD Ryzen 7 1800X Eight-Core Processor", "6.1.0-28-amd64", LINUX(6, 1),
     0x17, 0x01, 1, &zen1, .sockets = 1, .cores = 8, .threads = 2, .cores_per_l3 = 4, .l3_mib = 8,
     .base_ghz = 3.6, .sensor = "k10temp",
     .devices = {&sim_msr, &sim_amd_rapl, &sim_amd_l3, &sim_amd_df}},
    {"zen3-wsl2", "AMD Ryzen 7 5800H with Radeon Graphics", "6.6.87.2-microsoft-standard-WSL2",
     LINUX(6, 6), 0x19, 0x50, 0, &zen3, .sockets = 1, .cores = 8, .threads = 2, .cores_per_l3 = 8,
     .l3_mib = 16, .adjacent_siblings = true, .base_ghz = 3.2, .hypervisor = "", .uid = 1000,
     .devices = {&sim_virtual_msr}},
    {"zen4-epyc", "AMD EPYC 9654 96-Core Processor", "4.18.0-553.el8_10.x86_64", LINUX(4, 18),
     0x19, 0x11, 1, &zen4, .sockets = 2, .cores = 96, .threads = 2, .cores_per_l3 = 8, .l3_mib = 32,
     .base_ghz = 2.4, .sensor = "k10temp", .watchdog = true,
     .devices = {&sim_msr, &sim_amd_rapl, &sim_amd_l3}},
    {"neoverse-n2", "", "6.12.9-arm64", LINUX(6, 12),
     0x41, 0xd49, 0, &n2, .sockets = 1, .cores = 16, .threads = 1, .cores_per_l3 = 16, .l3_mib = 32,
     .base_ghz = 3.4},
    {"vm-zero", "Intel(R) Xeon(R) CPU E3-1275 v5 @ 3.60GHz", "6.1.0-28-amd64", LINUX(6, 1),
     6, 0x5e, 3, &skylake, .sockets = 1, .cores = 8, .threads = 1, .cores_per_l3 = 8, .l3_mib = 8,
     .base_ghz = 3.6, .hypervisor = "VMware, Inc.", .reads_zero = true,
     .devices = {&sim_virtual_msr}},
};
/* clang-format on */

const char *sim_machine_name(size_t index)
{
    return index < LENGTH(models) ? models[index].name : NULL;
}

const struct model *sim_model(const char *name)
{
    for (size_t i = 0; i < LENGTH(models); i++)
        if (strcmp(models[i].name, name) == 0)
            return &models[i];
    return NULL;
}

struct processor *sim_cpu(int id)
{
    return id >= 0 && (size_t)id < sim.cpus.count ? &sim.cpus.at[id] : NULL;
}

bool sim_cpus_share(const struct processor *a, const struct processor *b, enum reach reach)
{
    return reach == REACH_SOCKET ? a->socket == b->socket
           : reach == REACH_L3   ? a->l3 == b->l3
                                 : a == b;
}

static void place_cpu(struct processor *cpu, const struct model *model)
{
    int big_cores = model->sockets * model->cores, big_cpus = big_cores * model->threads;
    int id = cpu->id, core = model->adjacent_siblings ? id / model->threads : id % big_cores;

    if (id >= big_cpus) {
        cpu->core = model->small_core;
        cpu->core_id = big_cores + id - big_cpus;
        return;
    }
    cpu->core = model->core;
    cpu->socket = core / model->cores;
    cpu->core_id = core % model->cores;
    cpu->l3 = core / model->cores_per_l3;
    if (model->threads > 1)
        cpu->sibling = sim_cpu(model->adjacent_siblings ? id ^ 1 : (id + big_cores) % big_cpus);
}

static struct unit *add_unit(const char *name)
{
    struct unit *unit = array_push(&sim.units);

    snprintf(unit->name, sizeof unit->name, "%s", name);
    unit->type = FIRST_DYNAMIC_TYPE + (uint32_t)sim.units.count;
    return unit;
}

static void add_units(const struct model *model)
{
    bool x86 = model->core->vendor->id;
    struct unit *first = add_unit(!x86 ? "armv8_pmuv3_0" : model->small_core ? "cpu_core" : "cpu");

    first->core = model->core;
    if (x86)
        first->type = PERF_TYPE_RAW;
    if (model->small_core)
        add_unit("cpu_atom")->core = model->small_core;
    for (const struct device *const *device = model->devices;
         device < model->devices + LENGTH(model->devices) && *device; device++) {
        if (!(*device)->boxes)
            add_unit((*device)->name)->device = *device;
        for (int box = 0; box < (*device)->boxes; box++)
            add_unit(arena_printf(&sim.arena, "%s_%d", (*device)->name, box))->device = *device;
    }
}

void sim_build_machine(void)
{
    const struct model *model = sim.model;
    int count = model->sockets * model->cores * model->threads + model->small_cores;

    for (int id = 0; id < count; id++)
        *array_push(&sim.cpus) = (struct processor){.id = id, .online = true};
    array_each (cpu, &sim.cpus)
        place_cpu(cpu, model);
    add_units(model);
}
