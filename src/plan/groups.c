#include "plan/groups.h"

#include <string.h>

#include "event/spec.h"
#include "plan/columns.h"
#include "plan/pack.h"

#define FIGURES_PMU "proc"

static bool is_core_event(const struct resolved_event *resolved)
{
    return resolved->event.pmu && resolved->event.pmu->kind == PMU_CORE;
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
static void add_counter(struct plan *plan, const struct resolved_event *resolved)
{
    struct group *group = &plan->groups.at[plan->groups.count - 1];
    const struct event *event = &resolved->event;

    group->count++;
    *array_push(&plan->counters) = (struct counter){.name = resolved->name,
                                                    .core_type = group->core_type,
                                                    .encoding = event->encoding,
                                                    .scale = event->pmu ? event->scale : 1,
                                                    .figure = event->figure};
}

/* Core events */

/* The event whose counter a name reads, or NO_EVENT if it is no core event. */
static int core_event(const struct resolver *resolver, const char *name)
{
    int index = resolver_index(resolver, name);

    return index >= 0 && is_core_event(&resolver->events.at[index])
               ? resolver->events.at[index].shared
               : NO_EVENT;
}

/* The same, for an event that no formula may have asked for. */
static int add_core_event(const struct chooser *chooser, const char *name)
{
    resolver_find(chooser, name, &(struct reason){0}, &(struct error){0});
    return core_event(chooser->context, name);
}

/* The slots event that counts in the same modes as a top-down event, and so can lead it. */
static int leader_for(const struct chooser *chooser, struct encoding modes)
{
    const struct resolver *resolver = chooser->context;
    int plain = add_core_event(chooser, "slots");
    char name[sizeof "slots:ukhGH"];

    if (plain >= 0 && encoding_same_modes(&resolver->events.at[plain].event.encoding, &modes))
        return plain;
    snprintf(name, sizeof name, "slots:%s%s%s%s", modes.exclude_user ? "" : "u",
             modes.exclude_kernel ? "" : "k", modes.exclude_hv ? "" : "h",
             modes.exclude_guest  ? "H"
             : modes.exclude_host ? "G"
                                  : "");
    return add_core_event(chooser, name);
}

static enum extra_register extra_register_of(const struct event *event)
{
    if (!event->encoding.config1)
        return EXTRA_NONE;
    switch (event->code & 0xff) {
    case 0x2a: /* ocr, since Golden Cove */
    case 0x2b:
    case 0xb7: /* offcore_response */
    case 0xbb: return EXTRA_OFFCORE;
    case 0xad: /* int_misc.unknown_branch_cycles */
    case 0xc2: /* uops_retired.ms */
    case 0xc6: /* frontend_retired */ return EXTRA_FRONTEND;
    case 0xcd: /* mem_trans_retired.load_latency */
    case 0xd0: /* the same on E-cores */ return EXTRA_LATENCY;
    default: return EXTRA_NONE;
    }
}

/* The resolved events as the packer sees them. The caller frees them. */
static struct pack_event *pack_events(const struct chooser *chooser)
{
    const struct resolver *resolver = chooser->context;
    bool is_intel = strcmp(scope_vendor(&chooser->scope), "intel") == 0;
    ARRAY(struct pack_event) events = {0};

    /* Finding a leader may add to the resolver's events. */
    for (size_t i = 0; i < resolver->events.count; i++) {
        const struct resolved_event resolved = resolver->events.at[i];
        int leader = resolved.constraint.needs_slots && !resolved.reason.cause
                         ? leader_for(chooser, resolved.event.encoding)
                         : NO_EVENT;

        *array_push(&events) =
            (struct pack_event){.constraint = resolved.constraint,
                                .leader = leader,
                                .alone = resolved.alone,
                                .extra = is_intel ? extra_register_of(&resolved.event) : EXTRA_NONE,
                                .extra_value = resolved.event.encoding.config1};
    }
    return events.at;
}

static size_t metric_find(const struct pack_metric *metric, int event)
{
    size_t at = 0;

    while (at < metric->count && metric->events[at] != event)
        at++;
    return at;
}

static void metric_add(struct pack_metric *metric, const struct chooser *chooser,
                       const struct column *column)
{
    const struct binding *binding = &column->bindings[chooser->core_type];

    for (size_t i = 0; i < binding->operand_count && metric->count < FORMULA_MAX_NAMES; i++) {
        int event = core_event(chooser->context, binding->formula->names[i]);

        if (event != NO_EVENT && metric_find(metric, event) == metric->count)
            metric->events[metric->count++] = event;
    }
}

/* The events that the user put in braces with this one are packed as if it needed them. */
static void metric_add_braces(struct pack_metric *metric, const struct plan *plan,
                              const struct chooser *chooser, const preset_item_list *items,
                              const char *name)
{
    int group = 0;

    array_each (item, items)
        if (!group && item->group && event_names_equal(item->name, name))
            group = item->group;
    array_each (item, items)
        if (group && item->group == group)
            metric_add(metric, chooser, plan_column(plan, item->name));
}

static struct pack_metric metric_of(const struct plan *plan, const struct chooser *chooser,
                                    const struct column *column)
{
    struct pack_metric metric = {.level_1 = column_is_stacked(column),
                                 .optional = column->role == COLUMN_CONTEXT};

    metric_add(&metric, chooser, column);
    for (size_t i = 0; metric.count && i < chooser->scope.count; i++)
        metric_add_braces(&metric, plan, chooser, &chooser->scope.layers[i]->items,
                          column->metric.name);
    return metric;
}

static void point_at_groups(struct plan *plan, const struct chooser *chooser,
                            const struct pack_request *request, const bin_list *bins, size_t index)
{
    struct column *column = &plan->columns.at[index];
    struct binding *binding = &column->bindings[chooser->core_type];
    const struct pack_metric *metric = &request->metrics.at[index];
    size_t places[FORMULA_MAX_NAMES];
    bool is_split = false;

    if (!pack_locate(request, bins, metric, places)) {
        *binding = (struct binding){.missing = MISSING_UNSCHEDULED, .text = ""};
        reason_explain((struct reason){.cause = CAUSE_NO_COUNTER}, column, &plan->arena);
        return;
    }
    for (size_t i = 1; i < metric->count; i++)
        is_split |= places[i] != places[0];
    struct operand *operands = binding_new_operands(binding, &plan->arena);
    for (size_t i = 0; i < binding->operand_count; i++) {
        int event = core_event(chooser->context, binding->formula->names[i]);

        if (event == NO_EVENT)
            continue;
        size_t place = places[metric_find(metric, event)];
        int first = (int)plan->groups.at[plan->groups.count - bins->count + place].first;
        int cycles = is_split ? bin_find(&bins->at[place], request->cycles) : -1;

        operands[i].counter = first + bin_find(&bins->at[place], event);
        operands[i].cycles = cycles < 0 ? -1 : first + cycles;
    }
}

static void add_bin(struct plan *plan, const struct chooser *chooser, const struct bin *bin)
{
    const struct resolver *resolver = chooser->context;
    const struct resolved_event *events = resolver->events.at;

    add_group(plan, &events[bin->events[0]].event, chooser->core_type);
    struct group *group = &plan->groups.at[plan->groups.count - 1];

    group->led_by_slots = events[bin->events[0]].constraint.fixed == FIXED_SLOTS;
    for (size_t i = 0; i < bin->count; i++) {
        const struct constraint *constraint = &events[bin->events[i]].constraint;

        add_counter(plan, &events[bin->events[i]]);
        group->counters_taken += constraint->needs_slots ? 0 : constraint->pair ? 2 : 1;
    }
}

void groups_add_core(struct plan *plan, const struct chooser *chooser)
{
    int type = chooser->core_type;
    const struct core_type *core = &plan->machine->core_types[type];
    const struct resolver *resolver = chooser->context;

    int cycles = add_core_event(chooser, "cycles");
    struct pack_event *events = pack_events(chooser);
    struct pack_request request = {.capacity = plan->capacity[type],
                                   .fixed_only = core->nominal.fixed & FIXED_ONLY,
                                   .events = events,
                                   .cycles = cycles,
                                   .instructions = core_event(resolver, "instructions"),
                                   .slots_apart = resolver->use.sampled};

    array_each (column, &plan->columns)
        *array_push(&request.metrics) = metric_of(plan, chooser, column);
    bin_list bins = pack(&request);
    array_each (bin, &bins)
        add_bin(plan, chooser, bin);
    for (size_t i = 0; i < request.metrics.count; i++)
        if (!plan->columns.at[i].bindings[type].missing)
            point_at_groups(plan, chooser, &request, &bins, i);
    array_free(&bins);
    array_free(&request.metrics);
    free(events);
}

/* The other events, which all core types share and which never wait for a core's counters */

static int shared_counter(const struct plan *plan, const char *name)
{
    array_each (counter, &plan->counters)
        if (counter->core_type == ANY_CORE_TYPE && event_names_equal(counter->name, name))
            return (int)(counter - plan->counters.at);
    return -1;
}

/* A package PMU's counters are not probed, so its events go alone and the kernel rotates them. */
static int add_shared_counter(struct plan *plan, const struct resolved_event *resolved)
{
    const struct group *last = plan->groups.count ? &plan->groups.at[plan->groups.count - 1] : NULL;
    const struct pmu *pmu = resolved->event.pmu;

    if (!last || last->pmu != pmu || last->count == GROUP_MAX_COUNTERS ||
        (pmu && pmu->kind == PMU_PACKAGE))
        add_group(plan, &resolved->event, ANY_CORE_TYPE);
    add_counter(plan, resolved);
    return (int)plan->counters.count - 1;
}

static void lay_out_binding(struct plan *plan, const struct chooser *chooser, const struct pmu *pmu,
                            struct binding *binding)
{
    const struct resolver *resolver = chooser->context;

    for (size_t i = 0; i < binding->operand_count; i++) {
        const struct resolved_event *resolved =
            &resolver->events.at[resolver_index(resolver, binding->formula->names[i])];

        if (resolved->event.pmu != pmu)
            continue;
        int counter = shared_counter(plan, resolved->name);
        binding->operands[i].counter = counter >= 0 ? counter : add_shared_counter(plan, resolved);
    }
}

static void lay_out_pmu(struct plan *plan, const struct chooser *choosers, const struct pmu *pmu)
{
    array_each (column, &plan->columns)
        for (int type = 0; type < plan->machine->core_type_count; type++)
            lay_out_binding(plan, &choosers[type], pmu, &column->bindings[type]);
}

void groups_add_others(struct plan *plan, const struct chooser *choosers)
{
    array_each (pmu, &plan->machine->pmus)
        if (pmu->kind != PMU_CORE)
            lay_out_pmu(plan, choosers, pmu);
    lay_out_pmu(plan, choosers, NULL);
}
