#include "frame/operand.h"

#include <math.h>

/* Beside an event of just one group, cycles must be that group's, or the ratio would mix times. */
static bool reads_only_copies(const struct plan *plan, const struct binding *binding)
{
    for (size_t i = 0; i < binding->operand_count; i++) {
        const struct counter *counter = &plan->counters.at[binding->operands[i].counter];

        if (counter->core_type != ANY_CORE_TYPE && !counter->next_copy)
            return false;
    }
    return true;
}

struct count operand_count(const struct plan *plan, const struct row *row,
                           const struct binding *binding, size_t operand)
{
    const int first = binding->operands[operand].counter;
    double counted = 0, coverage = 0;
    float enabled = 0;
    uint32_t samples = 0;
    int at = first;

    if (!plan->counters.at[first].next_copy || !reads_only_copies(plan, binding))
        return row->counts[first];
    do {
        const struct count *copy = &row->counts[at];

        if (copy->missing && copy->missing != MISSING_UNSCHEDULED)
            return *copy;
        if (copy->running > 0 && copy->enabled > copy->blind) {
            counted += copy->value * copy->running / (copy->enabled - copy->blind);
            samples += copy->samples;
            coverage += copy->running / copy->enabled;
            enabled = fmaxf(enabled, copy->enabled);
        }
        at += plan->counters.at[at].next_copy;
    } while (at != first);
    if (coverage <= 0)
        return row->counts[first];
    return (struct count){.value = round(counted / coverage),
                          .enabled = enabled,
                          .running = (float)fmin(coverage, 1) * enabled,
                          .samples = samples,
                          .period = row->counts[first].period};
}
