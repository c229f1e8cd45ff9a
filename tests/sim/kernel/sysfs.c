/* /sys: CPUs, caches, nodes, PMUs and sensors. */
#include <math.h>
#include <string.h>

#include "sim/kernel/kernel.h"

#define CPU_FOLDER "/sys/devices/system/cpu"

/* Whether a CPU belongs in a list that describes the subject. */
typedef bool chooser(const struct processor *cpu, const void *subject);

static void print_cpus(FILE *out, chooser *choose, const void *subject)
{
    const char *comma = "";
    int first = -1;

    for (int id = 0; id <= (int)sim.cpus.count; id++) {
        bool chosen = sim_cpu(id) && sim_cpu(id)->online && choose(sim_cpu(id), subject);

        if (chosen && first < 0)
            first = id;
        if (chosen || first < 0)
            continue;
        fprintf(out, "%s%d", comma, first);
        if (id - 1 > first)
            fprintf(out, "-%d", id - 1);
        comma = ",";
        first = -1;
    }
    fputc('\n', out);
}

/* Defines print_NAME, which lists the online CPUs that meet a condition on cpu and subject. */
#define CPU_LIST(name, type, condition)                                                            \
    static bool choose_##name(const struct processor *cpu, const void *about)                      \
    {                                                                                              \
        const type *subject = about; /* NOLINT(bugprone-macro-parentheses) */                      \
                                                                                                   \
        (void)cpu, (void)subject;                                                                  \
        return condition;                                                                          \
    }                                                                                              \
    static void print_##name(FILE *out, const void *subject)                                       \
    {                                                                                              \
        print_cpus(out, choose_##name, subject);                                                   \
    }

static bool is_first_in(const struct processor *cpu, enum reach reach)
{
    for (const struct processor *other = sim.cpus.at; other < cpu; other++)
        if (other->online && sim_cpus_share(cpu, other, reach))
            return false;
    return true;
}

CPU_LIST(online, void, true)
CPU_LIST(siblings, struct processor, cpu == subject || cpu == subject->sibling)
CPU_LIST(l3, struct processor, cpu->l3 == subject->l3)
CPU_LIST(socket, struct processor, cpu->socket == subject->socket)
CPU_LIST(core_type, struct core, cpu->core == subject)
CPU_LIST(cpumask, struct device, is_first_in(cpu, subject->reach))

static void add_caches(const struct processor *cpu)
{
    const struct core *core = cpu->core;
    const struct {
        int level, kib;
        const char *type;
    } caches[] = {{1, core->l1d_kib, "Data"},
                  {1, core->l1i_kib, "Instruction"},
                  {2, core->l2_kib, "Unified"},
                  {3, 1024 * sim.model->l3_mib, "Unified"}};

    for (size_t i = 0; i < LENGTH(caches); i++) {
        bool l3 = caches[i].level == 3;

        sim_folder(CPU_FOLDER "/cpu%d/cache/index%zu", cpu->id, i);
        sim_file("level", "%d", caches[i].level);
        sim_file("type", "%s", caches[i].type);
        sim_file("size", "%dK", caches[i].kib);
        sim_file("coherency_line_size", "64");
        if (core->vendor->id)
            sim_file("id", "%d", l3 ? cpu->l3 : cpu->socket * sim.model->cores + cpu->core_id);
        sim_live_file("shared_cpu_list", l3 ? print_l3 : print_siblings, cpu);
    }
}

static void add_topology(const struct processor *cpu)
{
    sim_folder(CPU_FOLDER "/cpu%d/topology", cpu->id);
    sim_file("core_id", "%d", cpu->core_id);
    sim_file("physical_package_id", "%d", cpu->socket);
    sim_live_file("thread_siblings_list", print_siblings, cpu);
    sim_live_file("core_siblings_list", print_socket, cpu);
    if (sim.model->version >= LINUX(5, 3)) {
        sim_live_file("core_cpus_list", print_siblings, cpu);
        sim_live_file("package_cpus_list", print_socket, cpu);
    }
}

static void add_cpu(const struct processor *cpu)
{
    const struct model *model = sim.model;

    sim_folder(CPU_FOLDER "/cpu%d/node%d", cpu->id, cpu->socket);
    sim_mark_link();
    sim_folder(CPU_FOLDER "/cpu%d", cpu->id);
    sim_file("online", "%d", cpu->online);
    if (!cpu->online)
        return;
    if (!cpu->core->vendor->id)
        sim_file("regs/identification/midr_el1", "0x%016x",
                 model->family << 24 | 0xf << 16 | model->number << 4 | model->stepping);
    if (!model->hypervisor) {
        sim_file("cpufreq/scaling_governor", "%s",
                 model->sockets > 1 ? "performance" : "powersave");
        sim_file("cpufreq/scaling_cur_freq", "%.0f", 1e6 * cpu->core->ghz);
        sim_file("cpufreq/cpuinfo_max_freq", "%.0f", 1e6 * cpu->core->ghz);
    }
    add_topology(cpu);
    add_caches(cpu);
}

static void add_cpus(void)
{
    sim_folder(CPU_FOLDER);
    sim_live_file("online", print_online, NULL);
    if (sim.isolated)
        sim_file("isolated", "%ld", sim.isolated);
    sim_file("nohz_full", "(null)");
    sim_file("present", "0-%zu", sim.cpus.count - 1);
    sim_file("possible", "0-%zu", sim.cpus.count - 1);
    sim_file("smt/active", "%d", sim.model->threads > 1);
    sim_file("smt/control", "%s", sim.model->threads > 1 ? "on" : "notsupported");
    array_each (cpu, &sim.cpus) {
        add_cpu(cpu);
        sim_folder("/sys/devices/system/node/node%d", cpu->socket);
        sim_live_file("cpulist", print_socket, cpu);
    }
    sim_folder("/sys/devices/system/node");
    sim_file("online", "%s", sim.model->sockets > 1 ? "0-1" : "0");
}

static void add_pmu(const char *name, uint32_t type)
{
    sim_folder("/sys/bus/event_source/devices/%s", name);
    sim_mark_link();
    sim_file("type", "%u", type);
    sim_file("perf_event_mux_interval_ms", "4");
}

static void add_unit(const struct unit *unit)
{
    const struct core *core = unit->core;

    add_pmu(unit->name, unit->type);
    for (const struct attribute *attribute = core ? core->vendor->attributes
                                                  : unit->device->attributes;
         attribute->path; attribute++)
        if (!core || attribute->designs & core->design)
            sim_file(attribute->path, "%s", attribute->text);
    if (core && strcmp(unit->name, "cpu") != 0)
        sim_live_file("cpus", print_core_type, core);
    if (!core && unit->device->reach != REACH_CPU)
        sim_live_file("cpumask", print_cpumask, unit->device);
}

static void print_temperature(FILE *out, const void *cpu)
{
    fprintf(out, "%.0f\n", 1000 * sim_celsius(((const struct processor *)cpu)->socket));
}

/* hwmon0 is never the CPU's, and the package's input is not its only one. */
static void add_sensors(void)
{
    bool intel = strcmp(sim.model->sensor, "coretemp") == 0;

    sim_folder("/sys/class/hwmon/hwmon0");
    sim_mark_link();
    sim_file("name", "nvme");
    sim_file("temp1_label", "Composite");
    sim_file("temp1_input", "31850");
    array_each (cpu, &sim.cpus) {
        if (!is_first_in(cpu, REACH_SOCKET))
            continue;
        sim_folder("/sys/class/hwmon/hwmon%d", 1 + cpu->socket);
        sim_mark_link();
        sim_file("name", "%s", sim.model->sensor);
        if (intel)
            sim_file("temp1_label", "Package id %d", cpu->socket);
        else
            sim_file("temp1_label", "Tctl");
        sim_live_file("temp1_input", print_temperature, cpu);
        sim_file("temp3_label", "%s", intel ? "Core 0" : "Tccd1");
        sim_file("temp3_input", "41000");
    }
}

void sim_add_sysfs(void)
{
    const char *hypervisor = sim.model->hypervisor;

    add_cpus();
    add_pmu("software", PERF_TYPE_SOFTWARE);
    add_pmu("tracepoint", PERF_TYPE_TRACEPOINT);
    add_pmu("breakpoint", PERF_TYPE_BREAKPOINT);
    array_each (unit, &sim.units)
        if (sim.has_pmu || (unit->device && unit->device->reach == REACH_CPU))
            add_unit(unit);
    sim_folder("/sys/class/hwmon");
    if (sim.model->sensor)
        add_sensors();
    if (hypervisor && *hypervisor) {
        sim_folder("/sys/class/dmi/id");
        sim_file("sys_vendor", "%s", hypervisor);
    }
}
