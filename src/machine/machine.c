#include "hwtop/machine.h"

#include <errno.h>
#include <string.h>

#include "hwtop/text.h"
#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/read.h"
#include "machine/sensors.h"
#include "machine/topology.h"
#include "os/kernel_file.h"
#include "os/os.h"

struct machine *machine_new(void)
{
    struct machine *machine = xcalloc(1, sizeof *machine);

    machine->host = machine->kernel = machine->model = "";
    machine->access = (struct access){.tasks = true, .kernel = true, .cpus = true};
    machine->core_types[0] = (struct core_type){.name = "cpu", .label = "", .identity.vendor = ""};
    machine->core_type_count = 1;
    machine->references = 1;
    return machine;
}

struct machine *machine_ref(struct machine *machine)
{
    machine->references++;
    return machine;
}

void machine_unref(struct machine *machine)
{
    if (!machine || --machine->references > 0)
        return;
    array_each (pmu, &machine->pmus) {
        array_free(&pmu->cpus);
        array_free(&pmu->architected);
    }
    array_free(&machine->pmus);
    array_free(&machine->cpus);
    array_free(&machine->sensors);
    arena_free(&machine->arena);
    free(machine);
}

static int compare_id_to_cpu(const void *id, const void *cpu)
{
    int a = *(const int *)id, b = ((const struct cpu *)cpu)->id;

    return (a > b) - (a < b);
}

const struct cpu *machine_cpu(const struct machine *machine, int id)
{
    if (machine->cpus.count == 0)
        return NULL;
    return bsearch(&id, machine->cpus.at, machine->cpus.count, sizeof(struct cpu),
                   compare_id_to_cpu);
}

int capacity_total(struct capacity capacity)
{
    return capacity.general + __builtin_popcount(capacity.fixed);
}

bool machine_read_watchdog(void)
{
    return kernel_read_number(0, "/proc/sys/kernel/nmi_watchdog") == 1;
}

/* The option is idle=poll on x86, and nohlt on Arm. */
static bool idle_polls(void)
{
    char options[4096], *rest = options;

    kernel_read(options, sizeof options, "/proc/cmdline");
    for (const char *option; (option = strsep(&rest, " ")) && strcmp(option, "--") != 0;)
        if (strcmp(option, "idle=poll") == 0 || strcmp(option, "nohlt") == 0)
            return true;
    return false;
}

static void describe_system(struct machine *machine)
{
    struct os_self self;
    char text[8];

    os_describe_self(&self);
    machine->host = text_clean(arena_strdup(&machine->arena, self.host));
    machine->kernel = text_clean(arena_strdup(&machine->arena, self.kernel));
    machine->simulated = self.simulated;
    machine->proc_is_subset = kernel_read(text, sizeof text, "/proc/stat") == -ENOENT;
    machine->watchdog = machine_read_watchdog();
    machine->idle_polls = idle_polls();
}

/* One core type for each core PMU. With none, the one that machine_new made stays. */
static void assign_core_types(struct machine *machine)
{
    int count = 0;

    array_each (pmu, &machine->pmus) {
        if (pmu->kind != PMU_CORE || count == MAX_CORE_TYPES)
            continue;
        machine->core_types[count++] =
            (struct core_type){.name = pmu->name, .label = "", .pmu = pmu, .identity.vendor = ""};
        machine->core_type_count = count;
    }
}

int machine_read(struct machine *machine, struct error *error)
{
    intset online = {0};
    int status = pmus_discover(machine);

    if (status < 0)
        return failure(error, -status, "cannot read " PMU_FOLDER ": %s", strerror(-status));
    assign_core_types(machine);
    status = topology_refresh(machine, &online);
    array_free(&online);
    if (status < 0)
        return failure(error, -status, "cannot list the CPUs in " CPU_FOLDER "/online: %s",
                       strerror(-status));
    describe_system(machine);
    identity_discover(machine);
    sensors_discover(machine);
    return 0;
}
