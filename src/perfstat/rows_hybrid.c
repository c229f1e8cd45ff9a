/*
 * A task's counter for one core type runs only while the task is on such a core. perf takes the
 * rest of the time for multiplexing and scales each type's count up to the whole run, so that
 * their sum is far too large. Where the types' shares of the time add up to the whole, nothing was
 * multiplexed and the scaling can be undone. Otherwise the time on each type is unknown.
 */
#include "perfstat/rows.h"

#include <math.h>

#define SLACK 0.01 /* perf rounds its percentages, and older ones cut off the decimals */

struct type_shares {
    float shares[MAX_CORE_TYPES]; /* the least that it was on each type: its best counter's */
    float sum, largest;
    int types; /* on which it was counted */
};

static struct type_shares type_shares_of(const struct row *row, const struct plan *plan)
{
    struct type_shares time = {0};
    bool counted[MAX_CORE_TYPES] = {false};

    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct count *count = &row->counts[i];
        int type = plan->counters.at[i].core_type;

        if (type != ANY_CORE_TYPE && !count->missing) {
            time.shares[type] = fmaxf(time.shares[type], count->running / count->enabled);
            counted[type] = true;
        }
    }
    for (int type = 0; type < MAX_CORE_TYPES; type++) {
        time.sum += time.shares[type];
        time.largest = fmaxf(time.largest, time.shares[type]);
        time.types += counted[type];
    }
    return time;
}

/* Makes each type's counts stand for this share of the time. */
static void scale(struct row *row, const struct plan *plan, const float *shares)
{
    for (size_t i = 0; i < plan->counters.count; i++) {
        struct count *count = &row->counts[i];
        int type = plan->counters.at[i].core_type;

        if (type == ANY_CORE_TYPE)
            continue;
        count->value = round(count->value * shares[type]);
        count->enabled *= shares[type];
        count->blind *= shares[type];
        count->running = fminf(count->running, count->enabled);
    }
}

/* False if the row's core types cannot be added. */
static bool unscale(struct row *row, const struct plan *plan, enum run_scope scope)
{
    struct type_shares time = type_shares_of(row, plan);

    if (time.types == 1) /* its scaled counts are the best guess for the whole run */
        for (int type = 0; type < MAX_CORE_TYPES; type++)
            time.shares[type] = time.shares[type] > 0 ? 1 : 0;
    if (time.types == 1 || fabsf(time.sum - 1) <= SLACK) {
        scale(row, plan, time.shares);
        return true;
    }
    /* A task cannot be on one type all the time and on another too: these are whole CPUs. */
    return time.types == 0 || (scope == RUN_UNKNOWN && time.largest >= 1 - SLACK);
}

static void blank(struct row *row, const struct plan *plan)
{
    for (size_t i = 0; i < plan->counters.count; i++) {
        float enabled = row->counts[i].enabled;

        if (plan->counters.at[i].core_type != ANY_CORE_TYPE)
            row->counts[i] = (struct count){
                .enabled = enabled, .blind = enabled, .missing = MISSING_UNSUPPORTED};
    }
}

void rows_unscale_hybrid(struct frame *frame, enum run_scope scope)
{
    const struct plan *plan = frame->plan;

    if (plan->machine->core_type_count == 1)
        return;
    array_each (row, &frame->rows[frame->whole])
        (*row)->estimated = scope != RUN_CPUS && !unscale(*row, plan, scope);

    /* Each type's ratios hold either way, so its row is made now and kept as the source's own. */
    frame_rows(frame, ROW_PMU);
    frame->derived &= ~(1U << ROW_PMU);
    array_each (row, &frame->rows[frame->whole]) {
        if (!(*row)->estimated)
            continue;
        (*row)->estimated = false;
        blank(*row, plan);
        frame_note(frame, "perf scaled each core type's counts to the whole run, so they cannot "
                          "be added; --by pmu shows each");
    }
}
