/* Discovery and encoding survive any text in any one file. The first byte picks the file. */
#include <assert.h>

#include "event/event.h"
#include "machine/pmu.h"
#include "machine/topology.h"
#include "support/discover.h"

#define MAX_CPUS 1024 /* a list may name 65536, which only takes long */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const files[][3] = {
    {"skylake", PMU_FOLDER, "cpu/format/umask"},
    {"skylake", PMU_FOLDER, "cpu/events/cache-misses"},
    {"skylake", PMU_FOLDER, "power/events/energy-pkg.scale"},
    {"skylake", PMU_FOLDER, "power/cpumask"},
    {"skylake", PMU_FOLDER, "cpu/type"},
    {"skylake", CPU_FOLDER, "online"},
    {"skylake", CPU_FOLDER, "cpu1/topology/core_id"},
    {"skylake", CPU_FOLDER, "cpu1/topology/thread_siblings_list"},
    {"skylake", CPU_FOLDER, "cpu0/cache/index3/shared_cpu_list"},
    {"skylake", "/proc", "cpuinfo"},
    {"alderlake", PMU_FOLDER, "cpu_atom/cpus"},
    {"neoverse-n2", PMU_FOLDER, "armv8_pmuv3_0/events/cpu_cycles"},
    {"neoverse-n2", CPU_FOLDER, "cpu0/regs/identification/midr_el1"},
};

static void use_machine(const struct machine *machine)
{
    static const char *const names[] = {"cpu/cache-misses,umask=3/", "energy-pkg", "cpu_cycles"};
    struct event event;
    struct error error;
    char line[256];

    array_each (cpu, &machine->cpus)
        assert(machine_cpu(machine, cpu->id) == cpu && cpu->core_type < machine->core_type_count);
    for (size_t i = 0; i < LENGTH(names); i++)
        if (event_parse(names[i], machine, 0, "", &event, &error) == 0)
            assert(event.pmu && event.scale > 0);
    machine_diagnose(machine, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const char *const *file = files[data[0] % LENGTH(files)];
    char *text = strndup((const char *)data + 1, size - 1);
    struct machine *machine = NULL;
    struct error error;
    intset list = {0};

    intset_parse(&list, text, &error);
    boot(file[0], "");
    sim_folder("%s", file[1]);
    sim_file(file[2], "%s", text);
    if (list.count <= MAX_CPUS && machine_discover(&machine, &error) == 0)
        use_machine(machine);
    assert(sim_open_descriptors() == 0);
    machine_unref(machine);
    array_free(&list);
    free(text);
    return 0;
}
