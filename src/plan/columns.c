#include "plan/columns.h"

#include <errno.h>
#include <string.h>

#include "catalog/topdown.h"
#include "event/figure.h"
#include "plan/new_plan.h"

#define ALL_ROWS ((1U << ROW_KIND_COUNT) - 1)

static struct metric copy_metric(struct metric metric, struct arena *arena)
{
    const char **texts[] = {&metric.name,   &metric.label, &metric.unit,     &metric.help,
                            &metric.parent, &metric.bound, &metric.evidence, &metric.deeper};

    for (size_t i = 0; i < LENGTH(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    return metric;
}

static const struct topdown_node *copy_node(struct topdown_node node, struct arena *arena)
{
    const char **texts[] = {&node.name,     &node.parent, &node.label,   &node.advice,
                            &node.share_of, &node.gate,   &node.or_else, &node.locate};

    for (size_t i = 0; i < LENGTH(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    return arena_copy(arena, &node, 1, sizeof node);
}

struct column column_copy(struct column column, struct arena *arena)
{
    column.metric = copy_metric(column.metric, arena);
    column.why = arena_strdup(arena, column.why);
    for (struct binding *each = column.bindings; each < column.bindings + MAX_CORE_TYPES; each++) {
        if (each->missing) {
            *each = (struct binding){.missing = each->missing, .text = ""};
            continue;
        }
        each->text = arena_strdup(arena, each->text);
        formula_parse(each->text, arena, &each->formula, &(size_t){0}, &(struct error){0});
        each->node = each->node ? copy_node(*each->node, arena) : NULL;
        each->operands =
            arena_copy(arena, each->operands, each->operand_count, sizeof *each->operands);
    }
    return column;
}

static struct column event_column(const char *name, enum column_role role, struct arena *arena)
{
    struct column column = {.role = role, .why = ""};

    column.metric = copy_metric(scope_describe(&(struct scope){0}, name), arena);
    for (int type = 0; type < MAX_CORE_TYPES; type++)
        column.bindings[type] = (struct binding){.missing = MISSING_UNSUPPORTED, .text = ""};
    return column;
}

static void set_formula(struct binding *binding, const struct formula *formula, struct arena *arena)
{
    binding->missing = MISSING_NONE;
    binding->formula = formula;
    binding->text = formula_format(formula, arena);
    binding->operand_count = formula->name_count;
}

/* A name that one core type's tables lack is no mistake if another has it. */
static int choose_formulas(struct plan *plan, struct chooser *choosers,
                           const struct preset_item *item, struct column *column,
                           struct error *error)
{
    const struct scope *describer = NULL;
    struct reason reason = {0};
    int status = 0;

    for (int type = 0; type < plan->machine->core_type_count; type++) {
        struct binding *binding = &column->bindings[type];
        struct topdown_node node;
        struct choice choice;

        if (item->core_types && !(item->core_types & 1U << type))
            continue;
        int failed = choose_formula(&choosers[type], item, &choice, error);

        if (failed) {
            status = failed;
        } else if (choice.formula) {
            set_formula(binding, choice.formula, &plan->arena);
            binding->threshold = scope_threshold(&choosers[type].scope, item->name);
            if (scope_node(&choosers[type].scope, item->name, &node))
                binding->node = copy_node(node, &plan->arena);
            describer = describer ? describer : &choosers[type].scope;
        } else {
            binding->missing = reason_missing(choice.reason);
            reason = binding->missing > reason_missing(reason) ? choice.reason : reason;
        }
    }
    if (!describer && reason.cause) {
        column->missing = reason_missing(reason);
        reason_explain(reason, column, &plan->arena);
    }
    if (column->role != COLUMN_EVENT)
        column->metric = copy_metric(
            scope_describe(describer ? describer : &choosers->scope, item->name), &plan->arena);
    return describer || reason.cause ? 0 : status;
}

static bool is_metric(const struct plan *plan, const struct chooser *choosers, const char *name)
{
    for (int type = 0; type < plan->machine->core_type_count; type++)
        if (scope_has_formula(&choosers[type].scope, name))
            return true;
    return false;
}

int columns_add(struct plan *plan, struct chooser *choosers, const preset_item_list *items,
                enum column_role role, struct error *error)
{
    bool previous_is_missing = false;

    array_each (item, items) {
        if (plan_column(plan, item->name) || (item->is_fallback && !previous_is_missing)) {
            previous_is_missing = false;
            continue;
        }
        if (plan->columns.count == PLAN_MAX_COLUMNS - PLAN_MAX_COUNTERS)
            return failure(error, EINVAL, "more than %d events and metrics",
                           PLAN_MAX_COLUMNS - PLAN_MAX_COUNTERS);
        bool as_event = item->is_event || !is_metric(plan, choosers, item->name);
        struct column column =
            event_column(item->name, as_event ? COLUMN_EVENT : role, &plan->arena);
        int status = choose_formulas(plan, choosers, item, &column, error);

        if (status)
            return status;
        previous_is_missing = column.missing;
        if (!column.missing || !(item->optional || role == COLUMN_CONTEXT))
            *array_push(&plan->columns) = column;
    }
    return 0;
}

static int add_items_of(struct plan *plan, struct chooser *choosers, const struct layer *layer,
                        struct error *error)
{
    int status = layer->parent ? add_items_of(plan, choosers, layer->parent, error) : 0;

    return status ? status : columns_add(plan, choosers, &layer->items, COLUMN_METRIC, error);
}

int columns_add_preset(struct plan *plan, struct chooser *choosers, const struct preset *preset,
                       bool with_context, struct error *error)
{
    int status = add_items_of(plan, choosers, preset->layer, error);

    for (size_t i = 0; !status && with_context && i < choosers->scope.count; i++)
        status =
            columns_add(plan, choosers, &choosers->scope.layers[i]->context, COLUMN_CONTEXT, error);
    return status;
}

int columns_add_command_totals(struct plan *plan, struct chooser *choosers, struct error *error)
{
    static struct preset_item totals[] = {{.name = "elapsed_seconds"},
                                          {.name = "user_seconds"},
                                          {.name = "system_seconds"},
                                          {.name = "peak_memory_mib"}};

    return columns_add(plan, choosers, &(preset_item_list){totals, LENGTH(totals), 0},
                       COLUMN_CONTEXT, error);
}

struct operand *binding_new_operands(struct binding *binding, struct arena *arena)
{
    struct operand *operands = arena_alloc(arena, binding->operand_count, sizeof *operands);

    for (size_t i = 0; i < binding->operand_count; i++)
        operands[i].cycles = -1;
    binding->operands = operands;
    return operands;
}

void columns_add_input(struct plan *plan, const char *name, size_t counter)
{
    const struct column *namesake = plan_column(plan, name);
    int core_type = plan->counters.at[counter].core_type;

    if (namesake && namesake->role != COLUMN_INPUT)
        return;
    size_t index = namesake ? (size_t)(namesake - plan->columns.at) : plan->columns.count;
    if (!namesake)
        *array_push(&plan->columns) = event_column(name, COLUMN_INPUT, &plan->arena);
    for (int type = 0; type < plan->machine->core_type_count; type++) {
        struct binding *binding = &plan->columns.at[index].bindings[type];

        if (binding->missing && (core_type == type || core_type == ANY_CORE_TYPE)) {
            set_formula(binding, formula_of_name(name, &plan->arena), &plan->arena);
            binding_new_operands(binding, &plan->arena)->counter = (int)counter;
        }
    }
}

void columns_add_inputs(struct plan *plan)
{
    for (size_t i = 0; i < plan->counters.count; i++)
        columns_add_input(plan, plan->counters.at[i].name, i);
}

static unsigned counter_row_kinds(const struct plan *plan, size_t index)
{
    const struct group *group = plan->groups.at;
    enum figure figure = plan->counters.at[index].figure;

    while (index >= group->first + group->count)
        group++;
    if (!group->pmu)
        return figure ? figure_row_kinds(figure) : ALL_ROWS;
    return group->pmu->kind == PMU_PACKAGE ? 1U << ROW_SOCKET | 1U << ROW_TOTAL : ALL_ROWS;
}

static void find_row_kinds(const struct plan *plan, struct column *column)
{
    column->row_kinds = column->missing ? ALL_ROWS : 0;
    for (int type = 0; type < plan->machine->core_type_count; type++) {
        const struct binding *binding = &column->bindings[type];
        unsigned kinds = binding->missing ? 0 : ALL_ROWS;

        for (size_t i = 0; kinds && i < binding->operand_count; i++)
            kinds &= counter_row_kinds(plan, (size_t)binding->operands[i].counter);
        column->row_kinds |= kinds;
    }
}

void columns_finish(struct plan *plan)
{
    plan_link_copies(plan);
    array_each (column, &plan->columns) {
        enum missing worst = MISSING_NONE;
        bool can_be_had = false;

        for (int type = 0; type < plan->machine->core_type_count; type++) {
            can_be_had |= !column->bindings[type].missing;
            worst = column->bindings[type].missing > worst ? column->bindings[type].missing : worst;
        }
        column->missing = can_be_had ? MISSING_NONE : worst;
        if (can_be_had)
            reason_explain((struct reason){0}, column, &plan->arena);
        find_row_kinds(plan, column);
    }
}
