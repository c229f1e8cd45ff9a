/* The machine and the plan that a capture's counters imply. */
#include "perfstat/counters.h"

#include <string.h>

#include "catalog/scope.h"
#include "event/figure.h"
#include "event/spec.h"
#include "hwtop/text.h"
#include "perfstat/modes.h"

static const char *core_type_label(const char *pmu)
{
    static const char *const labels[][2] = {
        {"cpu_core", "P"}, {"cpu_atom", "E"}, {"cpu_lowpower", "LP"}};

    for (size_t i = 0; i < LENGTH(labels); i++)
        if (strcmp(pmu, labels[i][0]) == 0)
            return labels[i][1];
    return strchr(pmu, '_') + 1; /* "armv8_cortex_a53" */
}

static struct machine *describe_machine(const struct capture_counters *counters)
{
    struct machine *machine = machine_new();

    if (counters_are_all_zero(counters))
        machine->core_types[0].hardware = MISSING_IMPLAUSIBLE;
    for (int i = 0; i < counters->core_type_count; i++) {
        struct core_type *type = &machine->core_types[i];

        *type = machine->core_types[0];
        type->name = text_clean(arena_strdup(&machine->arena, counters->core_types[i]));
        type->label = counters->core_type_count > 1 ? core_type_label(type->name) : "";
        machine->core_type_count = i + 1;
    }
    array_each (id, &counters->cpus) {
        int type = machine->core_type_count - 1;

        while (type > 0 && !intset_has(&counters->cpus_of_type[type], *id))
            type--;
        *array_push(&machine->cpus) = (struct cpu){*id, -1, -1, -1, -1, type};
    }
    return machine;
}

/* perf prints no groups, but a group's members are neighbours and ran for the same share. */
static bool joins_group(const struct capture_counter *list, size_t first, size_t index)
{
    const struct capture_counter *leader = &list[first], *counter = &list[index];
    bool joins = counter->share == leader->share && counter->core_type == leader->core_type &&
                 counter->is_hardware == leader->is_hardware;

    for (size_t i = first; joins && i < index; i++)
        joins = strcmp(list[i].name, counter->name) != 0;
    return joins;
}

/* On whole CPUs, task-clock runs while they are idle too. */
static const char *event_of(const struct capture_counters *counters, const char *name,
                            struct arena *arena)
{
    const char *event = event_spec_meaning(name, arena);
    bool is_busy =
        !counters->maybe_cpus && strncasecmp(event, "task-clock", strlen("task-clock")) == 0;

    if (capture_is_imc_event(event))
        return arena_printf(arena, "uncore_imc/%s/", event);
    return is_busy ? figure_name(FIGURE_BUSY_TIME) : event;
}

/* Software events are often left without a mode, so only a hardware event's lack of one counts. */
static bool is_only_in_mode(const struct capture_counters *counters, unsigned mode)
{
    bool any = false;

    array_each (counter, &counters->list) {
        if (counter->mode != mode && (counter->is_hardware || counter->mode))
            return false;
        any |= counter->mode == mode;
    }
    return any;
}

static struct imported_counter *list_counters(const struct capture_counters *counters,
                                              struct arena *arena)
{
    struct imported_counter *given = arena_alloc(arena, counters->list.count, sizeof *given);

    for (size_t i = 0, first = 0; i < counters->list.count; i++) {
        const struct capture_counter *counter = &counters->list.at[i];
        const char *name = text_clean(arena_strdup(arena, counter->name));
        bool of_only_type = counter->is_hardware && counters->core_type_count <= 1;

        if (!joins_group(counters->list.at, first, i))
            first = i;
        given[i] = (struct imported_counter){.name = name,
                                             .event = event_of(counters, name, arena),
                                             .core_type = of_only_type ? 0 : counter->core_type,
                                             .group = (int)first};
    }
    return given;
}

static void add_units(const struct capture_counters *counters, struct plan *plan)
{
    array_each (column, &plan->columns)
        array_each (counter, &counters->list)
            if (column_is_event(column) && *counter->unit &&
                strcmp(column->metric.name, counter->name) == 0)
                column->metric.unit = arena_strdup(&plan->arena, counter->unit);
}

static bool label_recurs(const struct plan *plan, const struct column *column)
{
    array_each (other, &plan->columns)
        if (other != column && strcmp(other->metric.label, column->metric.label) == 0 &&
            strcmp(other->metric.unit, column->metric.unit) == 0)
            return true;
    return false;
}

/*
 * A CPU file labels the generic cache miss by the level that it stands for. Beside that level's own
 * metric, it takes its portable label again.
 */
static void tell_labels_apart(const struct catalog *catalog, struct plan *plan)
{
    struct scope portable = scope_of(catalog, catalog_cpu_named(catalog, "generic"), NULL);

    array_each (column, &plan->columns)
        if (!column_is_event(column) && label_recurs(plan, column))
            column->metric.label =
                arena_strdup(&plan->arena, scope_describe(&portable, column->metric.name).label);
}

static void list_counter(struct plan *plan, int counter)
{
    array_each (column, &plan->columns)
        if (column->role == COLUMN_INPUT &&
            strcmp(column->metric.name, plan->counters.at[counter].name) == 0)
            column->role = COLUMN_EVENT;
}

/* Where there can be no rates, the counts are shown in their place. */
static void list_counts_for_rates(struct plan *plan)
{
    array_each (column, &plan->columns) {
        for (int type = 0; type < plan->machine->core_type_count; type++) {
            const struct binding *binding = &column->bindings[type];

            if (binding->missing || !formula_uses(binding->formula, OP_SECONDS))
                continue;
            column->role = COLUMN_CONTEXT;
            for (size_t i = 0; i < binding->operand_count; i++)
                list_counter(plan, binding->operands[i].counter);
        }
    }
}

static void hide_implied_counts(const struct capture_counters *counters, struct plan *plan)
{
    array_each (column, &plan->columns)
        array_each (counter, &counters->list)
            if (counter->is_implied && strcmp(column->metric.name, counter->name) == 0)
                column->role = COLUMN_INPUT;
}

static void finish_plan(struct capture_counters *counters, const struct catalog *catalog,
                        struct plan *plan)
{
    plan->user_only = is_only_in_mode(counters, MODE_USER);
    plan->kernel_only = is_only_in_mode(counters, MODE_KERNEL);
    add_units(counters, plan);
    hide_implied_counts(counters, plan);
    tell_labels_apart(catalog, plan);
    if (!counters->has_length)
        list_counts_for_rates(plan);
    free(counters->modes_note);
    counters->modes_note = modes_describe(plan);
}

int counters_make_plan(struct capture_counters *counters, const struct catalog *catalog,
                       const char *cpu_model, struct plan **plan, struct error *error)
{
    struct arena arena = {0};
    struct machine *machine = describe_machine(counters);
    struct imported_counter *given = list_counters(counters, &arena);
    int status = counters_import(counters, catalog, cpu_model, given, machine, plan, error);

    if (status == 0)
        finish_plan(counters, catalog, *plan);
    counters->changed = status != 0;
    machine_unref(machine);
    arena_free(&arena);
    return status;
}
