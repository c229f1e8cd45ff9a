/* The planner: binds a preset on each core type, packs its events, and lays out the groups. */
#include "hwtop/plan.h"

#include <errno.h>
#include <string.h>

#include "plan/columns.h"
#include "plan/import.h"
#include "plan/pack.h"
#include "plan/resolve.h"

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
    *array_push(&plan->counters) = (struct counter){.name = stocked->name,
                                                    .core_type = group->core_type,
                                                    .encoding = event->encoding,
                                                    .scale = event->pmu ? event->scale : 1,
                                                    .figure = event->figure};
}

/* Hardware events */

static int helper_event(struct planner *planner, int type, const char *name)
{
    struct error ignored;

    stock_find(&planner->binders[type], name, &(struct lack){0}, &ignored);
    return stock_index(&planner->stocks[type], name);
}

/* The slots event that counts in the same modes as a top-down event, and so can lead it. */
static int leader_for(struct planner *planner, int type, struct encoding modes)
{
    const struct stock *stock = &planner->stocks[type];
    int plain = helper_event(planner, type, "slots");
    char name[sizeof "slots:ukhGH"];

    if (plain >= 0 && encoding_same_modes(&stock->events.at[plain].event.encoding, &modes))
        return stock->events.at[plain].shared;
    snprintf(name, sizeof name, "slots:%s%s%s%s", modes.exclude_user ? "" : "u",
             modes.exclude_kernel ? "" : "k", modes.exclude_hv ? "" : "h",
             modes.exclude_guest  ? "H"
             : modes.exclude_host ? "G"
                                  : "");
    int found = helper_event(planner, type, name);
    return found < 0 ? NO_EVENT : stock->events.at[found].shared;
}

static enum extra_register extra_register_of(const struct event *event)
{
    if (!event->encoding.config1)
        return EXTRA_NONE;
    switch (event->code & 0xff) {
    case 0x2a:
    case 0x2b:
    case 0xb7:
    case 0xbb: return EXTRA_OFFCORE;
    case 0xad:
    case 0xc2:
    case 0xc6: return EXTRA_FRONTEND;
    case 0xcd:
    case 0xd0: return EXTRA_LATENCY;
    default: return EXTRA_NONE;
    }
}

/* The stock's events as the packer sees them. The caller frees them. */
static struct pack_event *pack_events(struct planner *planner, int type)
{
    const struct stock *stock = &planner->stocks[type];
    bool is_intel = strcmp(scope_vendor(&planner->binders[type].scope), "intel") == 0;
    ARRAY(struct pack_event) events = {0};

    /* Finding a leader may add it to the stock. */
    for (size_t i = 0; i < stock->events.count; i++) {
        const struct stocked_event stocked = stock->events.at[i];
        int leader = stocked.constraint.needs_slots && !stocked.lack.missing
                         ? leader_for(planner, type, stocked.event.encoding)
                         : NO_EVENT;

        *array_push(&events) =
            (struct pack_event){.constraint = stocked.constraint,
                                .leader = leader,
                                .extra = is_intel ? extra_register_of(&stocked.event) : EXTRA_NONE,
                                .extra_value = stocked.event.encoding.config1};
    }
    return events.at;
}

/* The event whose counter a name reads, or NO_EVENT if it is no core event. */
static int core_event(const struct stock *stock, const char *name)
{
    int index = stock_index(stock, name);

    return index >= 0 && is_core_event(&stock->events.at[index]) ? stock->events.at[index].shared
                                                                 : NO_EVENT;
}

static size_t metric_find(const struct pack_metric *metric, int event)
{
    size_t at = 0;

    while (at < metric->count && metric->events[at] != event)
        at++;
    return at;
}

static struct pack_metric metric_of(const struct stock *stock, const struct column *column,
                                    int type)
{
    const struct binding *binding = &column->bindings[type];
    struct pack_metric metric = {.level_1 = column_is_stacked(column),
                                 .optional = column->role == COLUMN_CONTEXT};

    for (size_t i = 0; i < binding->operand_count; i++) {
        int event = core_event(stock, binding->formula->names[i]);

        if (event != NO_EVENT && metric_find(&metric, event) == metric.count)
            metric.events[metric.count++] = event;
    }
    return metric;
}

static void point_at_groups(struct planner *planner, int type, const struct pack_request *request,
                            const bin_list *bins, struct column *column)
{
    struct plan *plan = planner->plan;
    struct binding *binding = &column->bindings[type];
    const struct pack_metric *metric = &request->metrics.at[column - plan->columns.at];
    size_t places[FORMULA_MAX_NAMES];
    bool is_split = false;

    if (!pack_locate(request, bins, metric, places)) {
        *binding = (struct binding){.missing = MISSING_UNSCHEDULED, .text = ""};
        column->why = "no counter is free for it";
        return;
    }
    for (size_t i = 1; i < metric->count; i++)
        is_split |= places[i] != places[0];
    struct operand *operands = binding_new_operands(binding, &plan->arena);
    for (size_t i = 0; i < binding->operand_count; i++) {
        int event = core_event(&planner->stocks[type], binding->formula->names[i]);

        if (event == NO_EVENT)
            continue;
        size_t place = places[metric_find(metric, event)];
        int first = (int)plan->groups.at[plan->groups.count - bins->count + place].first;
        int cycles = is_split ? bin_find(&bins->at[place], request->cycles) : -1;

        operands[i].counter = first + bin_find(&bins->at[place], event);
        operands[i].cycles = cycles < 0 ? -1 : first + cycles;
    }
}

static void add_bin(struct planner *planner, int type, const struct bin *bin)
{
    struct plan *plan = planner->plan;
    const struct stocked_event *events = planner->stocks[type].events.at;

    add_group(plan, &events[bin->events[0]].event, type);
    struct group *group = &plan->groups.at[plan->groups.count - 1];

    group->led_by_slots = events[bin->events[0]].constraint.fixed == FIXED_SLOTS;
    for (size_t i = 0; i < bin->count; i++) {
        const struct constraint *constraint = &events[bin->events[i]].constraint;

        add_counter(plan, &events[bin->events[i]]);
        group->counters_taken += constraint->needs_slots ? 0 : constraint->pair ? 2 : 1;
    }
}

static void lay_out_core_type(struct planner *planner, int type)
{
    struct plan *plan = planner->plan;
    const struct core_type *core = &plan->machine->core_types[type];
    const struct stock *stock = &planner->stocks[type];

    helper_event(planner, type, "cycles");
    struct pack_event *events = pack_events(planner, type);
    struct pack_request request = {.capacity = plan->capacity[type],
                                   .fixed_only =
                                       core->nominal.fixed & (FIXED_REF_CYCLES | FIXED_SLOTS),
                                   .events = events,
                                   .cycles = core_event(stock, "cycles"),
                                   .instructions = core_event(stock, "instructions"),
                                   .slots_apart = stock->use.sampled};

    array_each (column, &plan->columns)
        *array_push(&request.metrics) = metric_of(stock, column, type);
    bin_list bins = pack(&request);
    array_each (bin, &bins)
        add_bin(planner, type, bin);
    array_each (column, &plan->columns)
        if (!column->bindings[type].missing)
            point_at_groups(planner, type, &request, &bins, column);
    array_free(&bins);
    array_free(&request.metrics);
    free(events);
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

/* A name that shares the counter of another is still exported under its own. */
static void add_aliases(struct planner *planner, int type)
{
    struct plan *plan = planner->plan;

    for (size_t at = 0; at < plan->columns.count; at++) {
        const struct binding binding = plan->columns.at[at].bindings[type];

        for (size_t i = 0; i < binding.operand_count; i++)
            columns_add_input(plan, binding.formula->names[i], (size_t)binding.operands[i].counter);
    }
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
    columns_add_inputs(plan);
    for (int type = 0; type < plan->machine->core_type_count; type++)
        add_aliases(planner, type);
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
