#include "source/rebind.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "event/figure.h"
#include "event/spec.h"

/* A code tells what a counter counts under any label. A capture's counters have no encoding. */
static const char *event_of(const struct counter *counter, bool user_only, struct arena *arena)
{
    const struct encoding *encoding = &counter->encoding;
    bool is_code = counter->core_type != ANY_CORE_TYPE && encoding->type >= PERF_TYPE_RAW &&
                   !encoding->config1 && !encoding->config2;

    if (is_code && !encoding->exclude_user && encoding->exclude_kernel == user_only)
        return arena_printf(arena, "r%" PRIx64, encoding->config);
    if (encoding->type != PERF_TYPE_SOFTWARE && counter->figure && figure_name(counter->figure))
        return figure_name(counter->figure);
    return event_spec_meaning(counter->name, arena);
}

static struct imported_counter *list_counters(const struct plan *old, struct arena *arena)
{
    struct imported_counter *given = arena_alloc(arena, old->counters.count, sizeof *given);

    for (size_t i = 0; i < old->counters.count; i++) {
        const struct counter *counter = &old->counters.at[i];

        given[i] = (struct imported_counter){.name = counter->name,
                                             .event = event_of(counter, old->user_only, arena),
                                             .core_type = counter->core_type};
    }
    array_each (group, &old->groups)
        for (size_t i = 0; i < group->count; i++)
            given[group->first + i].group = (int)group->first;
    return given;
}

static void copy_units(const struct plan *old, struct plan *plan)
{
    array_each (column, &plan->columns) {
        const struct column *namesake = plan_column(old, column->metric.name);

        if (column_is_event(column) && namesake && column_is_event(namesake))
            column->metric.unit = arena_strdup(&plan->arena, namesake->metric.unit);
    }
}

int rebind_plan(const struct plan *old, const struct catalog *catalog, const struct preset *preset,
                struct plan **plan, struct error *error)
{
    struct arena arena = {0};
    const struct imported_counter *given = list_counters(old, &arena);
    int status =
        plan_import(old->machine, catalog, preset, given, old->counters.count, plan, error);

    if (status == 0) {
        (*plan)->user_only = old->user_only;
        (*plan)->kernel_only = old->kernel_only;
        copy_units(old, *plan);
    }
    arena_free(&arena);
    return status;
}
