/* Each core, L3, node and socket is read once, with its list of CPUs, rather than once a CPU. */
#include "machine/topology.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "machine/pmu.h"
#include "os/kernel_file.h"
#include "os/os.h"

#define NODE_FOLDER "/sys/devices/system/node"
#define UNKNOWN (-1)

enum level { SOCKET, NODE, L3, CORE };

static int *number_at(struct cpu *cpu, enum level level)
{
    int *numbers[] = {
        [SOCKET] = &cpu->socket, [NODE] = &cpu->node, [L3] = &cpu->l3, [CORE] = &cpu->core};

    return numbers[level];
}

static void add_cpu(struct machine *machine, int id)
{
    struct cpu *slot = array_push(&machine->cpus);

    for (; slot > machine->cpus.at && slot[-1].id > id; slot--)
        slot[0] = slot[-1];
    *slot = (struct cpu){id, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 0};
}

static struct cpu *cpu_to_change(struct machine *machine, int id)
{
    const struct cpu *cpu = machine_cpu(machine, id);

    return cpu ? &machine->cpus.at[cpu - machine->cpus.at] : NULL;
}

/* Gives the members this number, or the one that any of them has already. Frees the set. */
static void share_number(struct machine *machine, enum level level, intset *members, int number)
{
    array_each (id, members) {
        struct cpu *cpu = cpu_to_change(machine, *id);

        if (cpu && *number_at(cpu, level) != UNKNOWN)
            number = *number_at(cpu, level);
    }
    array_each (id, members) {
        struct cpu *cpu = cpu_to_change(machine, *id);

        if (cpu)
            *number_at(cpu, level) = number;
    }
    array_free(members);
}

/* sysfs may give no number for an L3, and starts core numbers over in each Arm cluster. */
static int unique_number(struct machine *machine, const struct cpu *cpu, enum level level,
                         int wanted)
{
    bool taken = wanted == UNKNOWN;
    int highest = UNKNOWN;

    array_each (other, &machine->cpus) {
        int number = *number_at(other, level);

        if (level == CORE && other->socket != cpu->socket)
            continue;
        taken |= number == wanted;
        highest = MAX(number, highest);
    }
    return taken ? highest + 1 : wanted;
}

/* Reads a CPU's number at one level, and who shares it, from two files in a folder of that CPU. */
static void read_level(struct machine *machine, const struct cpu *cpu, enum level level,
                       const char *folder, const char *number_file, const char *members_file)
{
    long read =
        kernel_read_number(UNKNOWN, CPU_FOLDER "/cpu%d/%s/%s", cpu->id, folder, number_file);
    int number = read < 0 || read > INT_MAX / 2 ? UNKNOWN : (int)read;
    intset members = {0};

    kernel_read_set(&members, CPU_FOLDER "/cpu%d/%s/%s", cpu->id, folder, members_file);
    if (level != SOCKET && members.count > 0)
        number = unique_number(machine, cpu, level, number);
    if (level == CORE && members.count > 1)
        machine->smt = true;
    intset_add(&members, cpu->id);
    share_number(machine, level, &members, number);
}

static void read_l3(struct machine *machine, const struct cpu *cpu)
{
    static const char *const folders[] = {"cache/index3", "cache/index2"};

    for (size_t i = 0; i < LENGTH(folders) && cpu->l3 == UNKNOWN; i++)
        if (kernel_read_number(0, CPU_FOLDER "/cpu%d/%s/level", cpu->id, folders[i]) == 3)
            read_level(machine, cpu, L3, folders[i], "id", "shared_cpu_list");
}

static void read_nodes(struct machine *machine)
{
    intset nodes = {0}, members = {0};

    kernel_read_set(&nodes, NODE_FOLDER "/online");
    array_each (node, &nodes) {
        kernel_read_set(&members, NODE_FOLDER "/node%d/cpulist", *node);
        share_number(machine, NODE, &members, *node);
    }
    array_free(&nodes);
}

/* A core PMU lists only its online CPUs, and the only one of a machine may list none. */
static void read_core_types(struct machine *machine)
{
    for (int type = 0; type < machine->core_type_count && machine->core_types[type].pmu; type++) {
        struct pmu *pmu = &machine->pmus.at[machine->core_types[type].pmu - machine->pmus.at];
        bool has_all = kernel_read_set(&pmu->cpus, PMU_FOLDER "/%s/cpus", pmu->name) == -ENOENT;

        array_each (cpu, &machine->cpus) {
            if (has_all)
                intset_add(&pmu->cpus, cpu->id);
            if (intset_has(&pmu->cpus, cpu->id))
                cpu->core_type = type;
        }
    }
}

static void place_cpus(struct machine *machine, const intset *online)
{
    array_each (cpu, &machine->cpus) {
        if (!intset_has(online, cpu->id))
            continue;
        if (cpu->socket == UNKNOWN)
            read_level(machine, cpu, SOCKET, "topology", "physical_package_id",
                       "core_siblings_list");
        if (cpu->core == UNKNOWN)
            read_level(machine, cpu, CORE, "topology", "core_id", "thread_siblings_list");
        read_l3(machine, cpu);
    }
    read_nodes(machine);
    read_core_types(machine);
}

static void add_online(void *online, int cpu)
{
    intset_add(online, cpu);
}

/* In a container, lxcfs may list CPUs from 0 up in place of those that its tasks really run on. */
int topology_refresh(struct machine *machine, intset *online)
{
    size_t known = machine->cpus.count;
    int status = kernel_read_set(online, CPU_FOLDER "/online");

    if (status < 0 || online->count == 0)
        return status < 0 ? status : -ENODATA;
    size_t listed = online->count;
    os_allowed_cpus(add_online, online);
    machine->lists_wrong_cpus = online->count > listed;
    array_each (id, online)
        if (!machine_cpu(machine, *id))
            add_cpu(machine, *id);
    if (machine->cpus.count > known)
        place_cpus(machine, online);
    return 0;
}

int topology_first_cpu(const struct machine *machine, int core_type)
{
    array_each (cpu, &machine->cpus)
        if (cpu->core_type == core_type)
            return cpu->id;
    return -1;
}
