#include "collect/attach/unattributed.h"

#include <math.h>

#include "collect/attach/thread.h"

static bool is_worth_a_row(const struct plan *plan, const struct row *rest, bool has_unnamed)
{
    array_each (group, &plan->groups)
        for (size_t i = group->first; i < group->first + group->count; i++)
            if (group->pmu ? has_unnamed && rest->counts[i].value >= 1
                           : plan->counters.at[i].figure == FIGURE_BUSY_TIME &&
                                 rest->counts[i].value >= (double)TICK_SLACK)
                return true;
    return false;
}

void frame_add_unattributed(struct frame *frame, const struct row *named, double *excess,
                            bool has_unnamed)
{
    const struct plan *plan = frame->plan;
    struct row *rest = row_scratch(plan);

    array_each (process, &frame->rows[ROW_PROCESS])
        row_add(rest, *process, plan);
    for (size_t i = 0; i < plan->counters.count; i++) {
        struct count *count = &rest->counts[i];
        const struct count *part = &named->counts[i];

        if (count->missing)
            continue;
        double value = count->value - part->value - excess[i];
        rest->estimated |= part->running + part->blind < 0.999F * part->enabled;
        excess[i] = fmax(has_unnamed ? -value : part->value - count->value, 0);
        *count = (struct count){.value = fmax(value, 0),
                                .enabled = count->enabled - count->blind,
                                .running = count->running};
    }
    if (is_worth_a_row(plan, rest, has_unnamed))
        row_add(frame_row(frame, ROW_THREAD, UNATTRIBUTED, 0), rest, plan);
    free(rest);
}
