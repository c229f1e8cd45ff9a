#include "plan/import.h"

#include <errno.h>
#include <string.h>

#include "event/event.h"
#include "event/figure.h"
#include "event/spec.h"
#include "hwtop/text.h"
#include "plan/columns.h"
#include "plan/event_identity.h"
#include "plan/new_plan.h"

/* The given counters as one core type's CPU file sees them. */
struct import {
    const struct imported_counter *given;
    struct event_identity *identities;
    size_t count;
};

static bool counts_event(const struct chooser *chooser, size_t index, const char *name,
                         const struct event_identity *wanted)
{
    const struct import *import = chooser->context;
    const struct imported_counter *given = &import->given[index];

    return (given->core_type == chooser->core_type || given->core_type == ANY_CORE_TYPE) &&
           (event_names_equal(given->name, name) ||
            event_identity_equal(&import->identities[index], wanted));
}

static int find_imported(const struct chooser *chooser, const char *name, struct reason *reason,
                         struct error *error)
{
    const struct import *import = chooser->context;
    struct event_identity wanted = event_identity_of(&chooser->scope, name);

    for (size_t i = 0; i < import->count; i++)
        if (counts_event(chooser, i, name, &wanted))
            return 0;
    *reason = (struct reason){CAUSE_NOT_COUNTED, name};
    bool is_known = wanted.code != NO_CODE || event_generic_name(wanted.name) ||
                    figure_named(wanted.name) || strchr(name, '/') || event_sole_mode(name);
    return is_known ? 0 : failure(error, ENOENT, "unknown event '%s'", name);
}

/* perf leaves guests out unless asked, so a count of the host goes with a plain one. */
static bool is_of_guests(const struct imported_counter *counter)
{
    return event_sole_side(counter->name) == MODE_GUEST;
}

/* All modes say more than user mode, and that more than the kernel's. Guests' say least. */
static int breadth_of(const struct imported_counter *counter)
{
    return MODE_HYPERVISOR - (int)event_sole_mode(counter->name) +
           (is_of_guests(counter) ? 0 : MODE_HYPERVISOR + 1);
}

/*
 * Picks each operand to go with one counter, the anchor: in its mode, unless the formula names
 * another, and if possible in its group. Returns how many are in its group, or -1 if one cannot be
 * had.
 */
static int pick_operands(const struct chooser *chooser, const struct formula *formula,
                         const struct event_identity *wanted, size_t anchor,
                         struct operand *operands)
{
    const struct import *import = chooser->context;
    const struct imported_counter *given = import->given;
    int together = 0;

    for (size_t name = 0; name < formula->name_count; name++) {
        int best_rank = 0;

        for (size_t i = 0; i < import->count; i++) {
            if (!counts_event(chooser, i, formula->names[name], &wanted[name]))
                continue;
            unsigned mode = event_sole_mode(given[i].name);
            /* A clock or a package's event is given no mode, and goes with any. */
            bool mode_suits = (given[i].core_type == ANY_CORE_TYPE && !mode) ||
                              event_sole_mode(formula->names[name]) ||
                              mode == event_sole_mode(given[anchor].name);
            bool side_suits = given[i].core_type == ANY_CORE_TYPE ||
                              event_sole_side(formula->names[name]) ||
                              is_of_guests(&given[i]) == is_of_guests(&given[anchor]);
            int rank = mode_suits && side_suits
                           ? 1 + (given[i].group == given[anchor].group) + (i == anchor)
                           : 0;

            if (rank > best_rank) {
                best_rank = rank;
                operands[name] = (struct operand){(int)i, -1};
            }
        }
        if (!best_rank)
            return -1;
        together += best_rank > 1;
    }
    return together;
}

static bool is_operand(const struct chooser *chooser, const struct formula *formula,
                       const struct event_identity *wanted, size_t index)
{
    for (size_t name = 0; name < formula->name_count; name++)
        if (counts_event(chooser, index, formula->names[name], &wanted[name]))
            return true;
    return false;
}

static void point_at_counters(const struct chooser *chooser, struct column *column)
{
    const struct import *import = chooser->context;
    struct binding *binding = &column->bindings[chooser->core_type];
    const struct formula *formula = binding->formula;
    struct operand trial[FORMULA_MAX_NAMES];
    struct event_identity wanted[FORMULA_MAX_NAMES];
    int best = formula->name_count ? -1 : 0;

    binding_new_operands(binding, chooser->arena);
    for (size_t name = 0; name < formula->name_count; name++)
        wanted[name] = event_identity_of(&chooser->scope, formula->names[name]);
    for (size_t anchor = 0; anchor < import->count; anchor++) {
        if (!is_operand(chooser, formula, wanted, anchor))
            continue;
        int together = pick_operands(chooser, formula, wanted, anchor, trial);
        int score = together < 0
                        ? -1
                        : breadth_of(&import->given[anchor]) * (FORMULA_MAX_NAMES + 1) + together;

        if (score > best) {
            best = score;
            memcpy(binding->operands, trial, formula->name_count * sizeof *trial);
        }
    }
    if (best < 0) {
        *binding = (struct binding){.missing = MISSING_UNSUPPORTED, .text = ""};
        reason_explain((struct reason){.cause = CAUSE_MIXED_MODES}, column, chooser->arena);
    }
}

static void take_counters(struct plan *plan, const struct imported_counter *given, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int type = given[i].core_type;

        if (!i || given[i].group != given[i - 1].group || type != given[i - 1].core_type ||
            plan->groups.at[plan->groups.count - 1].count == GROUP_MAX_COUNTERS)
            *array_push(&plan->groups) = (struct group){
                .pmu_name =
                    type == ANY_CORE_TYPE ? "software" : plan->machine->core_types[type].name,
                .core_type = type,
                .first = i};
        plan->groups.at[plan->groups.count - 1].count++;
        *array_push(&plan->counters) =
            (struct counter){.name = arena_strdup(&plan->arena, given[i].name),
                             .core_type = type,
                             .scale = 1,
                             .figure = figure_named(given[i].event)};
    }
}

/* PAPI's names and the upper nodes restate what is there already, so they must be asked for. */
static int add_every_metric(struct plan *plan, struct chooser *choosers, struct error *error)
{
    preset_item_list items = {0};
    struct metric metric;

    for (size_t i = 0; catalog_metric_at(choosers->catalog, plan->machine, i, &metric); i++)
        if (!text_starts_with(metric.name, "PAPI_") &&
            !scope_restated_by(&choosers->scope, metric.name))
            *array_push(&items) = (struct preset_item){.name = metric.name, .optional = true};
    int status = columns_add(plan, choosers, &items, COLUMN_METRIC, error);
    array_free(&items);
    return status;
}

static bool feeds_a_metric(const struct plan *plan, const char *name)
{
    array_each (column, &plan->columns)
        if (!column_is_event(column) && column_uses_event(plan, column, name))
            return true;
    return false;
}

/* Counts that no metric uses are listed for their own sake, or left out. They come last. */
static void list_unused_counts(struct plan *plan, bool listed)
{
    size_t kept = 0;

    for (size_t i = 0; i < plan->columns.count; i++) {
        struct column column = plan->columns.at[i];
        /* A run's times, such as duration_time, stay among the events that the file named. */
        bool is_spare = column.role == COLUMN_INPUT && (column.row_kinds == 1U << ROW_TOTAL ||
                                                        !feeds_a_metric(plan, column.metric.name));

        column.role = is_spare ? COLUMN_EVENT : column.role;
        if (listed || !is_spare)
            plan->columns.at[kept++] = column;
    }
    plan->columns.count = kept;
}

int plan_import(struct machine *machine, const struct catalog *catalog, const struct preset *preset,
                const struct imported_counter *given, size_t count, struct plan **imported,
                struct error *error)
{
    if (count > PLAN_MAX_COUNTERS)
        return failure(error, EINVAL, "%zu events; the limit is %d", count, PLAN_MAX_COUNTERS);
    struct plan *plan = plan_new(machine, preset ? preset->name : "all");
    struct chooser choosers[MAX_CORE_TYPES] = {0};
    struct import imports[MAX_CORE_TYPES];
    int types = machine->core_type_count;

    take_counters(plan, given, count);
    for (int type = 0; type < types; type++) {
        choosers[type] =
            (struct chooser){.catalog = catalog,
                             .machine = machine,
                             .core_type = type,
                             .scope = scope_of_core_type(catalog, machine, type, preset),
                             .conditions = machine->idle_polls ? CONDITION_IDLE_POLLS : 0,
                             .unknown = CONDITION_SMT | CONDITION_WHOLE_CORES,
                             .find = find_imported,
                             .context = &imports[type],
                             .arena = &plan->arena};
        imports[type] =
            (struct import){given, xcalloc(count, sizeof(struct event_identity)), count};
        for (size_t i = 0; i < count; i++)
            imports[type].identities[i] = event_identity_of(&choosers[type].scope, given[i].event);
    }
    int status = preset ? columns_add_preset(plan, choosers, preset, true, error)
                        : add_every_metric(plan, choosers, error);
    if (!status)
        status = columns_add_command_totals(plan, choosers, error);
    for (int type = 0; type < types; type++) {
        array_each (column, &plan->columns)
            if (!column->bindings[type].missing)
                point_at_counters(&choosers[type], column);
        chooser_release(&choosers[type]);
        free(imports[type].identities);
    }
    if (status) {
        plan_unref(plan);
        return status;
    }
    columns_add_inputs(plan);
    columns_finish(plan);
    list_unused_counts(plan, !preset);
    *imported = plan;
    return 0;
}
