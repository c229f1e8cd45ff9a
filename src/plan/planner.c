#include "plan/planner.h"

#include <errno.h>

#include "plan/columns.h"
#include "plan/groups.h"
#include "plan/new_plan.h"

struct planner {
    struct plan *plan;
    struct resolver resolvers[MAX_CORE_TYPES];
    struct chooser choosers[MAX_CORE_TYPES], fallbacks[MAX_CORE_TYPES];
};

static void prepare(struct planner *planner, const struct catalog *catalog,
                    const struct preset *preset, struct resolver resolver)
{
    struct plan *plan = planner->plan;
    const struct machine *machine = plan->machine;
    const struct plan_use use = resolver.use;

    plan->user_only = machine->access.tasks && !machine->access.kernel;
    for (int type = 0; type < machine->core_type_count; type++) {
        struct chooser *chooser = &planner->choosers[type];

        plan->capacity[type] = resolver.findings->usable[type];
        planner->resolvers[type] = resolver;
        *chooser =
            (struct chooser){.catalog = catalog,
                             .machine = machine,
                             .core_type = type,
                             .scope = scope_of_core_type(catalog, machine, type, preset),
                             .conditions = (machine->smt ? CONDITION_SMT : 0U) |
                                           (machine->idle_polls ? CONDITION_IDLE_POLLS : 0U) |
                                           (use.whole_cores ? CONDITION_WHOLE_CORES : 0U),
                             .find = resolver_find,
                             .context = &planner->resolvers[type],
                             .arena = &plan->arena};
        /* A formula whose events can be sampled is preferred, but any other will do. */
        if (use.sampled) {
            planner->fallbacks[type] = *chooser;
            chooser->fallback = &planner->fallbacks[type];
            chooser->find = resolver_find_sampled;
        }
    }
}

/* A name that shares the counter of another is still exported under its own. */
static void add_aliases(struct plan *plan, int type)
{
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
        groups_add_core(plan, &planner->choosers[type]);
    groups_add_others(plan, planner->choosers);
    if (plan->counters.count > PLAN_MAX_COUNTERS)
        return failure(error, EINVAL, "this needs %zu counters; the limit is %d",
                       plan->counters.count, PLAN_MAX_COUNTERS);
    columns_add_inputs(plan);
    for (int type = 0; type < plan->machine->core_type_count; type++)
        add_aliases(plan, type);
    columns_finish(plan);
    return 0;
}

/* Whether it is -e and -M without -P, which count only what they name. */
static bool is_bare_list(const struct preset *preset)
{
    return preset->layer->path && !*preset->layer->path && !preset->layer->parent;
}

/* Each core type starts with a copy of the resolver. */
static int make_plan(struct machine *machine, const struct catalog *catalog,
                     const struct preset *preset, struct resolver resolver, struct plan **plan,
                     struct error *error)
{
    struct planner planner = {.plan = plan_new(machine, preset->name)};
    int status = preset->problem ? failure(error, EINVAL, "%s", preset->problem) : 0;

    prepare(&planner, catalog, preset, resolver);
    if (!status)
        status = columns_add_preset(planner.plan, planner.choosers, preset,
                                    resolver.use.context || !is_bare_list(preset), error);
    if (!status && resolver.use.command)
        status = columns_add_command_totals(planner.plan, planner.choosers, error);
    if (!status)
        status = lay_out(&planner, error);
    for (int type = 0; type < machine->core_type_count; type++) {
        chooser_release(&planner.choosers[type]);
        chooser_release(&planner.fallbacks[type]);
        array_free(&planner.resolvers[type].events);
    }
    if (status)
        plan_unref(planner.plan);
    else
        *plan = planner.plan;
    return status;
}

int plan_with_findings(struct machine *machine, const struct catalog *catalog,
                       const struct preset *preset, struct plan_use use, struct findings *findings,
                       struct plan **plan, struct error *error)
{
    for (;;) {
        unprobed_list unprobed = {0};
        struct resolver resolver = {.use = use, .findings = findings, .unprobed = &unprobed};
        struct plan *draft = NULL;
        int status = make_plan(machine, catalog, preset, resolver, &draft, error);
        bool all_work = true;

        array_each (event, &unprobed)
            all_work &= findings_probe(findings, machine, event) == 0;
        array_free(&unprobed);
        if (all_work && draft)
            *plan = draft;
        if (all_work)
            return status;
        plan_unref(draft);
    }
}

int plan_build(struct machine *machine, const struct catalog *catalog, const struct preset *preset,
               struct plan_use use, struct plan **plan, struct error *error)
{
    struct findings findings = findings_of(machine);
    int status = plan_with_findings(machine, catalog, preset, use, &findings, plan, error);

    array_free(&findings.events);
    return status;
}
