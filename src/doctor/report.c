#include "doctor/report.h"

#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "hwtop/plan.h"
#include "hwtop/text.h"
#include "machine/pmu.h"
#include "machine/topology.h"
#include "os/kernel_file.h"
#include "os/os.h"
#include "probe/obstacle.h"

#define PERFMON_CAPABILITY 38 /* in the headers since Linux 5.8 */
#define DESCRIPTORS_PER_CPU 32
#define DESCRIPTORS_FOR_TASKS 4096

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

/* Safe to print; null for none. */
static json_t *text(const char *string)
{
    char *copy = text_clean(xstrdup(string ? string : ""));
    json_t *value = *copy ? json_string(copy) : json_null();

    free(copy);
    return value;
}

static json_t *cpu_list(const intset *cpus)
{
    char *list = intset_format(cpus);
    json_t *value = text(list);

    free(list);
    return value;
}

static json_t *add_row(json_t *rows)
{
    json_t *row = json_object();

    json_array_append_new(rows, row);
    return row;
}

/* A file in a folder of one CPU. */
static json_t *cpu_file(int cpu, const char *folder, const char *name)
{
    char content[256];

    kernel_read(content, sizeof content, CPU_FOLDER "/cpu%d/%s/%s", cpu, folder, name);
    return text(content);
}

static json_t *report_machine(const struct machine *machine)
{
    json_t *facts = json_object();

    put(facts, "program", text("hwtop " HWTOP_VERSION));
    put(facts, "cpu", text(machine->model));
    put(facts, "kernel", text(machine->kernel));
    put(facts, "virtual", json_boolean(machine->virtual));
    if (machine->simulated)
        put(facts, "simulated", json_true());
    put(facts, "governor", cpu_file(machine->cpus.at[0].id, "cpufreq", "scaling_governor"));
    put(facts, "nmi_watchdog", json_boolean(machine->watchdog));
    return facts;
}

/* Adds the size of a set of sysfs numbers, which is unknown if any of them is. Frees the set. */
static void put_count(json_t *facts, const char *key, intset *numbers)
{
    put(facts, key,
        intset_has(numbers, -1) ? json_null() : json_integer((json_int_t)numbers->count));
    array_free(numbers);
}

static bool starts_core(const struct machine *machine, const struct cpu *cpu)
{
    for (const struct cpu *before = machine->cpus.at; before < cpu && cpu->core >= 0; before++)
        if (before->core == cpu->core && before->socket == cpu->socket)
            return false;
    return true;
}

static json_t *report_topology(const struct machine *machine)
{
    intset sockets = {0}, nodes = {0}, l3s = {0}, cores = {0}, cpus = {0};
    json_t *facts = json_object();

    array_each (cpu, &machine->cpus) {
        intset_add(&sockets, cpu->socket);
        intset_add(&nodes, cpu->node);
        intset_add(&l3s, cpu->l3);
        intset_add(&cpus, cpu->id);
        if (starts_core(machine, cpu))
            intset_add(&cores, cpu->id);
    }
    put(facts, "online", cpu_list(&cpus));
    put_count(facts, "cpus", &cpus);
    put_count(facts, "cores", &cores);
    put_count(facts, "l3_caches", &l3s);
    put_count(facts, "nodes", &nodes);
    put_count(facts, "sockets", &sockets);
    put(facts, "smt", json_boolean(machine->smt));
    return facts;
}

static json_t *cache_number(int cpu, const char *folder, const char *name)
{
    long number = kernel_read_number(0, CPU_FOLDER "/cpu%d/%s/%s", cpu, folder, name);

    return number > 0 ? json_integer(number) : json_null();
}

/* False past the CPU's last cache. */
static bool add_cache(json_t *rows, int cpu, int index)
{
    char folder[32], type[16];

    snprintf(folder, sizeof folder, "cache/index%d", index);
    long level = kernel_read_number(0, CPU_FOLDER "/cpu%d/%s/level", cpu, folder);
    if (level <= 0)
        return false;
    kernel_read(type, sizeof type, CPU_FOLDER "/cpu%d/%s/type", cpu, folder);
    json_t *row = add_row(rows);
    put(row, "cache", json_sprintf("L%ld%s", level, *type == 'D' ? "d" : *type == 'I' ? "i" : ""));
    put(row, "size", cpu_file(cpu, folder, "size"));
    put(row, "ways", cache_number(cpu, folder, "ways_of_associativity"));
    put(row, "line_bytes", cache_number(cpu, folder, "coherency_line_size"));
    put(row, "cpus", cpu_file(cpu, folder, "shared_cpu_list"));
    return true;
}

/* Those of the first CPU of each core type. */
static json_t *report_caches(const struct machine *machine)
{
    json_t *rows = json_array();

    for (int type = 0; type < machine->core_type_count; type++)
        for (int index = 0; add_cache(rows, topology_first_cpu(machine, type), index); index++)
            continue;
    return rows;
}

static json_t *capabilities_in(const char *status)
{
    static const struct {
        int bit;
        const char *name;
    } useful[] = {{PERFMON_CAPABILITY, "CAP_PERFMON"},
                  {CAP_SYS_ADMIN, "CAP_SYS_ADMIN"},
                  {CAP_SYS_PTRACE, "CAP_SYS_PTRACE"}};
    const char *field = kernel_field(status, "CapEff");
    uint64_t held = field ? strtoull(field, NULL, 16) : 0;
    json_t *names = json_array();

    for (size_t i = 0; i < LENGTH(useful); i++)
        if (held >> useful[i].bit & 1)
            json_array_append_new(names, json_string(useful[i].name));
    return names;
}

static json_t *report_access(const struct access *access, size_t descriptor_limit)
{
    json_t *facts = json_object();
    struct os_self self;
    char status[8192];
    uint64_t seccomp;

    os_describe_self(&self);
    kernel_read(status, sizeof status, "/proc/self/status");
    put(facts, "uid", json_integer(self.uid));
    put(facts, "capabilities", capabilities_in(status));
    put(facts, "seccomp",
        json_boolean(kernel_field_number(status, "Seccomp", &seccomp) && seccomp));
    put(facts, "paranoid",
        access->paranoid == PARANOID_UNKNOWN ? json_null() : json_integer(access->paranoid));
    put(facts, "own_tasks", json_boolean(access->tasks));
    put(facts, "kernel_mode", json_boolean(access->kernel));
    put(facts, "whole_cpus", json_boolean(access->cpus));
    put(facts, "descriptor_limit", json_integer((json_int_t)descriptor_limit));
    return facts;
}

static json_t *describe_identity(const struct cpu_identity *identity)
{
    if (!*identity->vendor)
        return json_null();
    return json_sprintf("%s %x-%x-%x", identity->vendor, identity->family, identity->model,
                        identity->stepping);
}

static json_t *report_counters(const struct machine *machine, const struct catalog *catalog)
{
    json_t *rows = json_array();

    for (int index = 0; index < machine->core_type_count; index++) {
        const struct core_type *type = &machine->core_types[index];
        bool works = type->hardware == MISSING_NONE;
        json_t *row = add_row(rows);

        put(row, "pmu", text(type->pmu ? type->name : NULL));
        put(row, "cpus", type->pmu ? cpu_list(&type->pmu->cpus) : json_null());
        put(row, "identity", describe_identity(&type->identity));
        put(row, "cpu_file", text(catalog_cpu_name(catalog, machine, index)));
        put(row, "status", text(works ? "works" : missing_name(type->hardware)));
        put(row, "general", works ? json_integer(type->nominal.general) : json_null());
        put(row, "fixed",
            works ? json_integer(__builtin_popcount(type->nominal.fixed)) : json_null());
        put(row, "nominal", works ? json_integer(capacity_total(type->nominal)) : json_null());
        put(row, "usable", works ? json_integer(capacity_total(type->usable)) : json_null());
    }
    return rows;
}

static void count_event(void *count, UNUSED const char *name)
{
    ++*(int *)count;
}

static json_t *report_other_pmus(const struct machine *machine)
{
    json_t *rows = json_array();

    array_each (pmu, &machine->pmus) {
        int units = 0, events = 0;

        if (pmu->kind <= PMU_SOFTWARE || !pmu_leads_family(machine, pmu))
            continue;
        array_each (member, &machine->pmus)
            units += strcmp(member->family, pmu->family) == 0;
        pmu_each_event(pmu, count_event, &events);
        json_t *row = add_row(rows);
        put(row, "pmu", text(pmu->family));
        put(row, "units", json_integer(units));
        put(row, "named_events", json_integer(events));
        put(row, "cpus", cpu_list(&pmu->cpus));
    }
    return rows;
}

static void describe_plan(json_t *row, const struct plan *plan)
{
    json_t *missing = json_object_get(row, "missing");
    const char *why = NULL;
    size_t listed = 0;
    char cost[128];

    array_each (column, &plan->columns) {
        listed += column_is_listed(column);
        if (column_is_listed(column) && column->missing) {
            json_array_append_new(missing, text(column->metric.name));
            why = why ? why : column->why;
        }
    }
    size_t available = listed - json_array_size(missing);
    plan_describe_cost(plan, cost, sizeof cost);
    put(row, "status", text(available == 0 ? "unavailable" : why ? "partial" : "works"));
    put(row, "metrics", json_integer((json_int_t)available));
    put(row, "cost", text(available ? cost : NULL));
    put(row, "why", text(why));
}

static json_t *report_presets(struct machine *machine, const struct catalog *catalog)
{
    const struct plan_use use = {.whole_cpus = true};
    const struct preset *preset;
    json_t *rows = json_array();

    for (size_t i = 0; (preset = catalog_preset_at(catalog, i)); i++) {
        json_t *row = json_pack("{so ss si sn sn s[]}", "name", text(preset->name), "status",
                                "broken", "metrics", 0, "cost", "why", "missing");
        struct plan *plan = NULL;
        struct error error;

        if (preset->problem)
            put(row, "why", text(preset->problem));
        else if (plan_build(machine, catalog, preset, use, &plan, &error) != 0)
            put(row, "why", text(error.message));
        else
            describe_plan(row, plan);
        plan_unref(plan);
        json_array_append_new(rows, row);
    }
    return rows;
}

static void add_obstacle(json_t *rows, const struct obstacle *obstacle)
{
    json_t *row = add_row(rows);

    put(row, "cause", text(obstacle->cause));
    put(row, "fix", text(obstacle->remedy->fix));
    put(row, "command", text(obstacle->remedy->command));
    put(row, "advice", text(obstacle->remedy->advice));
}

static json_t *report_obstacles(const struct machine *machine, size_t descriptor_limit)
{
    static const struct remedy raise_limit = {
        "raise this shell's with", "sudo prlimit --pid $$ --nofile=1048576",
        "Each event takes a descriptor for each CPU or thread that it counts."};
    json_t *rows = json_array();
    struct obstacle obstacle;

    if (obstacle_in_hardware(machine, &obstacle))
        add_obstacle(rows, &obstacle);
    if (obstacle_in_access(machine, true, &obstacle))
        add_obstacle(rows, &obstacle);
    if (obstacle_in_files(machine, &obstacle))
        add_obstacle(rows, &obstacle);
    if (obstacle_in_capacity(machine, &obstacle))
        add_obstacle(rows, &obstacle);
    if (obstacle_in_idle(machine, &obstacle))
        add_obstacle(rows, &obstacle);
    if (obstacle_in_uncore(machine, &obstacle))
        add_obstacle(rows, &obstacle);
    size_t wanted = DESCRIPTORS_PER_CPU * machine->cpus.count;
    wanted = MAX(wanted, DESCRIPTORS_FOR_TASKS);
    if (descriptor_limit < wanted) {
        obstacle = (struct obstacle){.remedy = &raise_limit};
        snprintf(obstacle.cause, sizeof obstacle.cause,
                 "The hard limit on descriptors is %zu; %zu would do", descriptor_limit, wanted);
        add_obstacle(rows, &obstacle);
    }
    return rows;
}

json_t *report_identity(const struct machine *machine, const struct catalog *catalog)
{
    return json_pack("{si so so}", "version", 1, "machine", report_machine(machine), "counters",
                     report_counters(machine, catalog));
}

json_t *report_gather(struct machine *machine, const struct catalog *catalog)
{
    size_t descriptor_limit = os_raise_descriptor_limit();
    json_t *report = json_object();

    put(report, "version", json_integer(1));
    put(report, "machine", report_machine(machine));
    put(report, "topology", report_topology(machine));
    put(report, "caches", report_caches(machine));
    put(report, "access", report_access(&machine->access, descriptor_limit));
    put(report, "counters", report_counters(machine, catalog));
    put(report, "other_pmus", report_other_pmus(machine));
    put(report, "events", report_events(machine));
    put(report, "presets", report_presets(machine, catalog));
    put(report, "obstacles", report_obstacles(machine, descriptor_limit));
    return report;
}
