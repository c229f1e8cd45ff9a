/* Which CPU's formulas a capture's counters get: the user's choice, or what their names tell. */
#include "perfstat/counters.h"

#include <fnmatch.h>
#include <string.h>

#include "catalog/scope.h"
#include "event/event.h"
#include "event/spec.h"
#include "plan/guess_cpu.h"

static int identify_cpu(struct capture_counters *counters, const struct catalog *catalog,
                        const char *cpu_model, const struct imported_counter *given,
                        struct machine *machine, struct error *error)
{
    counters->cpu_note = NULL;
    for (int i = 0; i < machine->core_type_count; i++) {
        struct core_type *type = &machine->core_types[i];
        const char *cpu_file = NULL;
        bool sure = true;
        int status =
            cpu_model ? plan_find_cpu(catalog, cpu_model, type->name, &cpu_file, error) : 0;

        if (status < 0)
            return status;
        if (!cpu_model)
            cpu_file = plan_guess_cpu(catalog, given, counters->list.count, i, type->name, &sure);
        type->cpu_file = cpu_file ? arena_strdup(&machine->arena, cpu_file) : NULL;
        if (cpu_file && !sure)
            counters->cpu_note = arena_printf(
                &counters->arena,
                "the events fit several CPUs whose formulas differ; %s is assumed, and "
                "--cpu-model NAME settles it",
                cpu_file);
    }
    return 0;
}

/* The uncore events, and perhaps the raw codes, that no metric uses. A CPU's file might. */
static size_t count_unexplained(const struct plan *plan, bool uncore_only)
{
    size_t count = 0;

    array_each (column, &plan->columns) {
        const char *name = column->metric.name;
        struct event_spec spec;

        if (column->role != COLUMN_EVENT)
            continue;
        event_spec_parse(name, &spec, &(struct error){0});
        if (capture_is_imc_event(name))
            strcpy(spec.pmu, "uncore_imc");
        if (*spec.pmu && !event_spec_has_core_pmu(&spec)
                ? fnmatch("@(uncore|amd|arm|nvidia)_*", spec.pmu, FNM_EXTMATCH) == 0
                : !uncore_only && (event_raw_code(spec.event, false, &(uint64_t){0}) ||
                                   strstr(spec.event, "event=")))
            count++;
    }
    return count;
}

/* An uncore PMU's name tells the vendor, whose file holds the formulas that its CPUs share. */
static void try_vendors(const struct catalog *catalog, const struct imported_counter *given,
                        size_t count, struct plan **plan)
{
    struct machine *machine = (*plan)->machine;

    array_each (cpu, &catalog->cpus) {
        struct plan *tried;

        if ((*cpu)->parent && (*cpu)->parent->parent)
            continue;
        const char *name = arena_strdup(&machine->arena, (*cpu)->name);
        for (int type = 0; type < machine->core_type_count; type++)
            machine->core_types[type].cpu_file = name;
        if (plan_import(machine, catalog, NULL, given, count, &tried, &(struct error){0}) < 0)
            continue;
        if (count_unexplained(tried, true) < count_unexplained(*plan, true)) {
            plan_unref(*plan);
            *plan = tried;
            return;
        }
        plan_unref(tried);
    }
    for (int type = 0; type < machine->core_type_count; type++)
        machine->core_types[type].cpu_file = NULL;
}

static bool has_cpu_file(const struct machine *machine)
{
    for (int type = 0; type < machine->core_type_count; type++)
        if (machine->core_types[type].cpu_file)
            return true;
    return false;
}

static void explain_by_vendor(struct capture_counters *counters, const struct catalog *catalog,
                              const struct imported_counter *given, struct plan **plan)
{
    if (count_unexplained(*plan, true) > 0)
        try_vendors(catalog, given, counters->list.count, plan);
    if (count_unexplained(*plan, false) > 0)
        counters->cpu_note =
            "raw codes and uncore events may give more metrics once --cpu-model NAME names the CPU";
}

int counters_import(struct capture_counters *counters, const struct catalog *catalog,
                    const char *cpu_model, const struct imported_counter *given,
                    struct machine *machine, struct plan **plan, struct error *error)
{
    int status = identify_cpu(counters, catalog, cpu_model, given, machine, error);

    if (status == 0)
        status = plan_import(machine, catalog, NULL, given, counters->list.count, plan, error);
    if (status == 0 && !has_cpu_file(machine))
        explain_by_vendor(counters, catalog, given, plan);
    return status;
}
