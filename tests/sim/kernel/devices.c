/* PMUs outside the core: model-specific registers, energy meters and memory controllers. */
#include "sim/kernel/kernel.h"

#define NO_SUCH_EVENT (-1)

#define SCALED(name, terms, scale, unit)                                                           \
    {"events/" name, terms, ANY_DESIGN}, {"events/" name ".scale", scale, ANY_DESIGN},             \
    {                                                                                              \
        "events/" name ".unit", unit, ANY_DESIGN                                                   \
    }
#define ENERGY(name, terms) SCALED(name, terms, "2.3283064365386962890625e-10", "Joules")
#define LINES(name, terms) SCALED(name, terms, "6.103515625e-5", "MiB")
#define FORMAT(name, bits)                                                                         \
    {                                                                                              \
        "format/" name, bits, ANY_DESIGN                                                           \
    }

static double count_virtual_msr(uint64_t code, const struct sim_work *work)
{
    (void)work;
    return code == 0 ? sim.model->base_ghz : NO_SUCH_EVENT;
}

static double count_msr(uint64_t code, const struct sim_work *work)
{
    return code == 1   ? work->cycles
           : code == 2 ? work->reference_cycles
                       : count_virtual_msr(code, work);
}

static double energy_units(double nanojoules)
{
    return nanojoules / 1e9 * 0x1p32;
}

static double count_amd_rapl(uint64_t code, const struct sim_work *work)
{
    return code == 2 ? energy_units(work->package_energy) : NO_SUCH_EVENT;
}

static double count_client_rapl(uint64_t code, const struct sim_work *work)
{
    return code == 1 ? energy_units(work->core_energy) : count_amd_rapl(code, work);
}

static double count_server_rapl(uint64_t code, const struct sim_work *work)
{
    return code == 3 ? energy_units(work->dram_energy) : count_amd_rapl(code, work);
}

static double count_client_imc(uint64_t code, const struct sim_work *work)
{
    return code == 1 ? work->dram_reads : code == 2 ? work->dram_writes : NO_SUCH_EVENT;
}

static double count_free_running_imc(uint64_t code, const struct sim_work *work)
{
    return code == 0x20ff ? work->dram_reads : code == 0x30ff ? work->dram_writes : NO_SUCH_EVENT;
}

static double count_server_imc(uint64_t code, const struct sim_work *work)
{
    return code == 0xcf05 ? work->dram_reads : code == 0xf005 ? work->dram_writes : 0;
}

static double count_amd_l3(uint64_t code, const struct sim_work *work)
{
    struct sim_traffic all = sim_all_traffic(work);

    return code == 0xff04 ? all.l2_misses : code == 0x104 ? all.l3_misses : 0;
}

/* Two channels of the eight are fitted. */
static double count_amd_df(uint64_t code, const struct sim_work *work)
{
    return code == 0x3807 || code == 0x3847 ? (work->dram_reads + work->dram_writes) / 2 : 0;
}

/* clang-format off */
#define ATTRIBUTES(...) (const struct attribute[]){__VA_ARGS__, {0}}

const struct device sim_virtual_msr = {
    "msr", 0, REACH_CPU,
    ATTRIBUTES(FORMAT("event", "config:0-63"), {"events/tsc", "event=0x00", ANY_DESIGN}),
    count_virtual_msr};

const struct device sim_msr = {
    "msr", 0, REACH_CPU,
    ATTRIBUTES(FORMAT("event", "config:0-63"), {"events/tsc", "event=0x00", ANY_DESIGN},
               {"events/aperf", "event=0x01", ANY_DESIGN},
               {"events/mperf", "event=0x02", ANY_DESIGN}),
    count_msr};

const struct device sim_amd_rapl = {
    "power", 0, REACH_SOCKET,
    ATTRIBUTES(FORMAT("event", "config:0-7"), ENERGY("energy-pkg", "event=0x02")),
    count_amd_rapl};

const struct device sim_client_rapl = {
    "power", 0, REACH_SOCKET,
    ATTRIBUTES(FORMAT("event", "config:0-7"), ENERGY("energy-cores", "event=0x01"),
               ENERGY("energy-pkg", "event=0x02")),
    count_client_rapl};

const struct device sim_server_rapl = {
    "power", 0, REACH_SOCKET,
    ATTRIBUTES(FORMAT("event", "config:0-7"), ENERGY("energy-pkg", "event=0x02"),
               ENERGY("energy-ram", "event=0x03")),
    count_server_rapl};

const struct device sim_client_imc = {
    "uncore_imc", 0, REACH_SOCKET,
    ATTRIBUTES(FORMAT("event", "config:0-7"), LINES("data_reads", "event=0x01"),
               LINES("data_writes", "event=0x02")),
    count_client_imc};

const struct device sim_free_running_imc = {
    "uncore_imc_free_running", 2, REACH_SOCKET,
    ATTRIBUTES(FORMAT("event", "config:0-7"), FORMAT("umask", "config:8-15"),
               LINES("data_read", "event=0xff,umask=0x20"),
               LINES("data_write", "event=0xff,umask=0x30")),
    count_free_running_imc};

const struct device sim_server_imc = {
    "uncore_imc", 8, REACH_SOCKET,
    ATTRIBUTES(FORMAT("event", "config:0-7"), FORMAT("umask", "config:8-15"),
               LINES("cas_count_read", "event=0x05,umask=0xcf"),
               LINES("cas_count_write", "event=0x05,umask=0xf0")),
    count_server_imc};

const struct device sim_amd_l3 = {
    "amd_l3", 0, REACH_L3,
    ATTRIBUTES(FORMAT("event", "config:0-7"), FORMAT("umask", "config:8-15")),
    count_amd_l3};

const struct device sim_amd_df = {
    "amd_df", 0, REACH_SOCKET,
    ATTRIBUTES(FORMAT("event", "config:0-7,32-35,59-60"), FORMAT("umask", "config:8-15")),
    count_amd_df};
/* clang-format on */
