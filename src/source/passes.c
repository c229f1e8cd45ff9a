#include "source/passes.h"

#include "hwtop/source.h"

#define MIN_ROUNDS 2 /* so that every count has a spread */

size_t plan_pass_count(const struct plan *plan)
{
    size_t most = 1;

    for (int type = 0; type < plan->machine->core_type_count; type++)
        most = plan_group_count(plan, type) > most ? plan_group_count(plan, type) : most;
    return most;
}

static bool uses_passes(const struct passes *passes)
{
    size_t count = passes->runs ? plan_pass_count(passes->plan) : 1;

    return count > 1 && passes->runs >= MIN_ROUNDS * count;
}

static bool is_in_pass(const struct passes *passes, const struct group *group)
{
    const struct plan *plan = passes->plan;
    size_t place = 0;

    for (const struct group *earlier = plan->groups.at; earlier < group; earlier++)
        place += earlier->core_type == group->core_type;
    return group->core_type == ANY_CORE_TYPE ||
           passes->current % plan_pass_count(plan) % plan_group_count(plan, group->core_type) ==
               place;
}

struct plan *passes_plan(const struct passes *passes)
{
    const struct plan *whole = passes->plan;

    if (!uses_passes(passes))
        return plan_ref(passes->plan);
    struct plan *part = xcalloc(1, sizeof *part);

    *part = *whole;
    part->references = 1;
    part->arena = (struct arena){0};
    part->counters = (__typeof__(part->counters)){0};
    part->groups = (__typeof__(part->groups)){0};
    part->columns = (__typeof__(part->columns)){0};
    machine_ref(part->machine);
    array_each (counter, &whole->counters)
        *array_push(&part->counters) = *counter;
    array_each (column, &whole->columns)
        *array_push(&part->columns) = *column;
    array_each (group, &whole->groups)
        if (is_in_pass(passes, group))
            *array_push(&part->groups) = *group;
    return part;
}

void passes_complete_frame(const struct passes *passes, struct frame *frame)
{
    size_t count = passes->runs ? plan_pass_count(passes->plan) : 1;

    if (count == 1)
        return;
    if (!uses_passes(passes)) {
        frame_note(
            frame,
            "%zu groups were multiplexed; with -r %zu or more, each is counted in runs of its own",
            count, MIN_ROUNDS * count);
        return;
    }
    frame_note(frame, "%zu groups took turns, one in each run, so no count is scaled", count);
    plan_unref(frame->plan);
    frame->plan = plan_ref(passes->plan);
    array_each (group, &passes->plan->groups)
        for (enum row_kind kind = 0; !is_in_pass(passes, group) && kind < ROW_KIND_COUNT; kind++)
            array_each (row, &frame->rows[kind])
                row_lack_group(*row, group, MISSING_UNSCHEDULED);
}
