/* A plan's lifetime, and the questions that can be asked of a finished one. */
#include "hwtop/plan.h"

#include <string.h>

#include "event/spec.h"
#include "plan/new_plan.h"

struct plan *plan_new(struct machine *machine, const char *preset)
{
    struct plan *plan = xcalloc(1, sizeof *plan);

    plan->machine = machine_ref(machine);
    plan->preset = arena_strdup(&plan->arena, preset);
    plan->references = 1;
    return plan;
}

struct plan *plan_ref(struct plan *plan)
{
    plan->references++;
    return plan;
}

void plan_unref(struct plan *plan)
{
    if (!plan || --plan->references)
        return;
    array_free(&plan->counters);
    array_free(&plan->groups);
    array_free(&plan->columns);
    arena_free(&plan->arena);
    machine_unref(plan->machine);
    free(plan);
}

static struct counter *counter_in(struct plan *plan, const struct group *group, const char *name)
{
    for (size_t i = group->first; i < group->first + group->count; i++)
        if (strcmp(plan->counters.at[i].name, name) == 0)
            return &plan->counters.at[i];
    return NULL;
}

static void link_copies(struct plan *plan, int core_type, const char *name, const char *partner)
{
    struct counter *first = NULL, *last = NULL;

    array_each (group, &plan->groups) {
        struct counter *copy = counter_in(plan, group, name);

        if (group->core_type != core_type || !copy || !counter_in(plan, group, partner))
            continue;
        first = first ? first : copy;
        if (last)
            last->next_copy = (int)(copy - last);
        copy->next_copy = (int)(first - copy);
        last = copy;
    }
}

void plan_link_copies(struct plan *plan)
{
    for (int type = 0; type < plan->machine->core_type_count; type++) {
        link_copies(plan, type, "cycles", "instructions");
        link_copies(plan, type, "instructions", "cycles");
    }
}

const struct column *plan_column(const struct plan *plan, const char *name)
{
    array_each (column, &plan->columns)
        if (event_names_equal(column->metric.name, name))
            return column;
    return NULL;
}

bool column_is_event(const struct column *column)
{
    return column->role == COLUMN_EVENT || column->role == COLUMN_INPUT;
}

bool column_is_listed(const struct column *column)
{
    return column->role == COLUMN_METRIC || column->role == COLUMN_EVENT;
}

bool column_is_stacked(const struct column *column)
{
    return strcmp(column->metric.parent, TOP_DOWN_ROOT) == 0;
}

bool column_uses_event(const struct plan *plan, const struct column *column, const char *event)
{
    for (size_t type = 0; type < LENGTH(column->bindings); type++) {
        const struct binding *binding = &column->bindings[type];

        for (size_t i = 0; i < binding->operand_count; i++)
            if (strcmp(plan->counters.at[binding->operands[i].counter].name, event) == 0)
                return true;
    }
    return false;
}

const struct group *plan_group_of(const struct plan *plan, int counter)
{
    array_each (group, &plan->groups)
        if ((size_t)counter - group->first < group->count)
            return group;
    return NULL;
}

size_t plan_group_count(const struct plan *plan, int core_type)
{
    size_t count = 0;

    array_each (group, &plan->groups)
        count += group->core_type == core_type;
    return count;
}

/* Of a hybrid's core types, the one that is worst off speaks for all. */
void plan_describe_cost(const struct plan *plan, char *line, size_t size)
{
    const struct group *fullest = NULL;
    size_t most = 0;

    array_each (group, &plan->groups) {
        size_t count =
            group->core_type == ANY_CORE_TYPE ? 0 : plan_group_count(plan, group->core_type);

        if (count > most) {
            fullest = group;
            most = count;
        }
    }
    int free_counters = fullest ? capacity_total(plan->capacity[fullest->core_type]) : 0;
    if (!fullest)
        snprintf(line, size, "no hardware counters");
    else if (most > 1)
        snprintf(line, size, "%zu groups, %zu%% each", most, 100 / most);
    else if (free_counters)
        snprintf(line, size, "%d of %d counters, no multiplexing", fullest->counters_taken,
                 free_counters);
    else
        snprintf(line, size, "%zu hardware events", fullest->count);
}
