/* The planner: binds a preset on each core type, packs its events, and lays out the groups. */
#include "hwtop/plan.h"

#include <errno.h>
#include <string.h>

#include "plan/adopt.h"
#include "plan/columns.h"
#include "plan/pack.h"
#include "plan/stock.h"

#define FIGURES_PMU "proc"

struct planner {
    struct plan *plan;
    struct stock stocks[MAX_CORE_TYPES];
    struct binder binders[MAX_CORE_TYPES], second_choices[MAX_CORE_TYPES];
};

static void prepare(struct planner *planner, const struct catalog *catalog,
                    const struct preset *preset, struct plan_use use)
{
    struct plan *plan = planner->plan;
    const struct machine *machine = plan->machine;

    plan->user_only = machine->access.tasks && !machine->access.kernel;
    for (int type = 0; type < machine->core_type_count; type++) {
        struct binder *binder = &planner->binders[type];

        plan->capacity[type] = machine->core_types[type].usable;
        planner->stocks[type].use = use;
        *binder = (struct binder){
            .catalog = catalog,
            .machine = machine,
            .core_type = type,
            .scope = scope_of(catalog, catalog_cpu_of(catalog, &machine->core_types[type]), preset),
            .conditions = (machine->smt ? CONDITION_SMT : 0U) |
                          (use.whole_cores ? CONDITION_WHOLE_CORES : 0U),
            .find = stock_find,
            .context = &planner->stocks[type],
            .arena = &plan->arena};
        /* A formula that tasks can have too beats one that only the CPUs can. */
        if (use.sampled) {
            planner->second_choices[type] = *binder;
            binder->second_choice = &planner->second_choices[type];
            binder->find = stock_find_sampled;
        }
    }
}

static bool is_core_event(const struct stocked_event *stocked)
{
    return stocked->event.pmu && stocked->event.pmu->kind == PMU_CORE;
}

static void add_group(struct plan *plan, const struct event *first, int core_type)
{
    const struct pmu *pmu = first->pmu;

    *array_push(&plan->groups) =
        (struct group){.pmu_name = !pmu                                             ? FIGURES_PMU
                                   : pmu->kind == PMU_PACKAGE && !first->one_member ? pmu->family
                                                                                    : pmu->name,
                       .pmu = pmu,
                       .core_type = core_type,
                       .first = plan->counters.count};
}

/* To the last group. */
static void add_counter(struct plan *plan, const struct stocked_event *stocked)
{
    struct group *group = &plan->groups.at[plan->groups.count - 1];
    const struct event *event = &stocked->event;

    group->count++;
    *array_push(&plan->counters) =
        (struct counter){stocked->name, group->core_type, event->encoding,
                         event->pmu ? event->scale : 1, event->figure};
}

/* Hardware events */

static int helper_event(struct planner *planner, int type, const char *name)
{
    struct error ignored;

    stock_find(&planner->binders[type], name, &(struct lack){0}, &ignored);
    return stock_index(&planner->stocks[type], name);
}

static struct packing packing_for(struct planner *planner, int type)
{
    const struct core_type *core = &planner->plan->machine->core_types[type];
    const struct stock *stock = &planner->stocks[type];
    struct packing packing = {.capacity = core->usable,
                              .fixed_only = core->nominal.fixed & (FIXED_REF_CYCLES | FIXED_SLOTS),
                              .cycles = helper_event(planner, type, "cycles"),
                              .slots = NO_EVENT,
                              .slots_apart = stock->use.sampled};

    if (core->nominal.fixed & FIXED_SLOTS)
        helper_event(planner, type, "slots");
    for (size_t i = stock->events.count; i-- > 0;)
        if (stock->constraints.at[i].fixed == FIXED_SLOTS && !stock->events.at[i].lack.missing)
            packing.slots = (int)i;
    packing.constraints = stock->constraints.at;
    return packing;
}

/* Until the groups are laid out, a hardware operand's counter holds its bin. */
static void pack_column(struct planner *planner, int type, struct packing *packing,
                        struct column *column)
{
    const struct stock *stock = &planner->stocks[type];
    struct binding *binding = &column->bindings[type];
    struct operand *operands = binding_new_operands(binding, &planner->plan->arena);
    size_t places[FORMULA_MAX_NAMES], bins[FORMULA_MAX_NAMES], count = 0;
    int events[FORMULA_MAX_NAMES];

    for (size_t i = 0; i < binding->operand_count; i++) {
        places[count] = i;
        events[count] = stock_index(stock, binding->formula->names[i]);
        count += is_core_event(&stock->events.at[events[count]]);
    }
    /* What nobody asked to see must not thin out the rest. */
    if (!(column->role == COLUMN_CONTEXT ? packing_add_for_free : packing_add)(packing, events,
                                                                               count, bins)) {
        *binding = (struct binding){.missing = MISSING_UNSCHEDULED, .text = ""};
        column->why = "no counter is free for it";
        return;
    }
    for (size_t i = 0; i < count; i++)
        operands[places[i]].counter = (int)bins[i];
}

static void point_at_groups(const struct planner *planner, int type, const struct packing *packing,
                            const struct group *groups, struct binding *binding)
{
    const struct stock *stock = &planner->stocks[type];
    struct operand *operands = binding->operands;
    bool is_split = false;

    for (size_t i = 0, first_bin = SIZE_MAX; i < binding->operand_count; i++) {
        int event = stock_index(stock, binding->formula->names[i]);
        size_t bin = (size_t)operands[i].counter;

        if (!is_core_event(&stock->events.at[event]))
            continue;
        int cycles = bin_find(&packing->bins.at[bin], packing->cycles);
        operands[i].counter = (int)groups[bin].first + bin_find(&packing->bins.at[bin], event);
        operands[i].cycles = cycles < 0 ? -1 : (int)groups[bin].first + cycles;
        first_bin = first_bin == SIZE_MAX ? bin : first_bin;
        is_split |= bin != first_bin;
    }
    for (size_t i = 0; !is_split && i < binding->operand_count; i++)
        operands[i].cycles = -1;
}

static void lay_out_core_type(struct planner *planner, int type)
{
    struct plan *plan = planner->plan;
    struct packing packing = packing_for(planner, type);
    const struct stocked_event *events = planner->stocks[type].events.at;
    size_t first_group = plan->groups.count;

    array_each (column, &plan->columns)
        if (!column->bindings[type].missing)
            pack_column(planner, type, &packing, column);
    array_each (bin, &packing.bins) {
        add_group(plan, &events[bin->events[0]].event, type);
        struct group *group = &plan->groups.at[plan->groups.count - 1];

        group->led_by_slots = bin->events[0] == packing.slots;
        for (size_t i = 0; i < bin->count; i++) {
            const struct constraint *constraint = &packing.constraints[bin->events[i]];

            add_counter(plan, &events[bin->events[i]]);
            group->counters_taken += constraint->needs_slots ? 0 : constraint->pair ? 2 : 1;
        }
    }
    array_each (column, &plan->columns)
        if (!column->bindings[type].missing && packing.bins.count)
            point_at_groups(planner, type, &packing, &plan->groups.at[first_group],
                            &column->bindings[type]);
    array_free(&packing.bins);
}

/* The other events, which all core types share and which never wait for a core's counters */

static int shared_counter(const struct plan *plan, const char *name)
{
    array_each (counter, &plan->counters)
        if (counter->core_type == ANY_CORE_TYPE && strcasecmp(counter->name, name) == 0)
            return (int)(counter - plan->counters.at);
    return -1;
}

/* A package PMU's counters are not probed, so its events go alone and the kernel rotates them. */
static int add_shared_counter(struct plan *plan, const struct stocked_event *stocked)
{
    const struct group *last = plan->groups.count ? &plan->groups.at[plan->groups.count - 1] : NULL;
    const struct pmu *pmu = stocked->event.pmu;

    if (!last || last->pmu != pmu || last->count == GROUP_MAX_COUNTERS ||
        (pmu && pmu->kind == PMU_PACKAGE))
        add_group(plan, &stocked->event, ANY_CORE_TYPE);
    add_counter(plan, stocked);
    return (int)plan->counters.count - 1;
}

static void lay_out_binding(struct planner *planner, int type, const struct pmu *pmu,
                            struct binding *binding)
{
    const struct stock *stock = &planner->stocks[type];

    for (size_t i = 0; i < binding->operand_count; i++) {
        const struct stocked_event *stocked =
            &stock->events.at[stock_index(stock, binding->formula->names[i])];

        if (stocked->event.pmu != pmu)
            continue;
        int counter = shared_counter(planner->plan, stocked->name);
        binding->operands[i].counter =
            counter >= 0 ? counter : add_shared_counter(planner->plan, stocked);
    }
}

static void lay_out_pmu(struct planner *planner, const struct pmu *pmu)
{
    array_each (column, &planner->plan->columns)
        for (int type = 0; type < planner->plan->machine->core_type_count; type++)
            lay_out_binding(planner, type, pmu, &column->bindings[type]);
}

static int lay_out(struct planner *planner, struct error *error)
{
    struct plan *plan = planner->plan;

    for (int type = 0; type < plan->machine->core_type_count; type++)
        lay_out_core_type(planner, type);
    array_each (pmu, &plan->machine->pmus)
        if (pmu->kind != PMU_CORE)
            lay_out_pmu(planner, pmu);
    lay_out_pmu(planner, NULL);
    if (plan->counters.count > PLAN_MAX_COUNTERS)
        return failure(error, EINVAL, "this needs %zu counters; the limit is %d",
                       plan->counters.count, PLAN_MAX_COUNTERS);
    columns_finish(plan);
    return 0;
}

int plan_build(struct machine *machine, const struct catalog *catalog, const struct preset *preset,
               struct plan_use use, struct plan **plan, struct error *error)
{
    struct planner planner = {.plan = plan_new(machine, preset->name)};
    const struct layer *top = preset->layer;
    bool is_bare = top->path && !*top->path && !top->parent;
    int status = preset->problem ? failure(error, EINVAL, "%s", preset->problem) : 0;

    prepare(&planner, catalog, preset, use);
    if (!status)
        status = columns_add_preset(planner.plan, planner.binders, preset, use.context || !is_bare,
                                    error);
    if (!status)
        status = lay_out(&planner, error);
    for (int type = 0; type < machine->core_type_count; type++) {
        binder_release(&planner.binders[type]);
        binder_release(&planner.second_choices[type]);
        stock_release(&planner.stocks[type]);
    }
    if (status)
        plan_unref(planner.plan);
    else
        *plan = planner.plan;
    return status;
}
