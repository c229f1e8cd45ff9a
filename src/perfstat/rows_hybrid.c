/*
 * A task's counter for one core type runs only while the task is on such a core. perf takes the
 * rest of the time for multiplexing and scales each type's count up to the whole run, so that
 * their sum is far too large. Where the types' shares of the time add up to the whole, nothing was
 * multiplexed and the scaling can be undone. Otherwise the time on each type is unknown.
 */
#include "perfstat/rows.h"

#include <math.h>

#define POINT 0.01           /* Some versions of perf cut a percentage's decimals off. */
#define HALF_DIGIT 0.00005   /* The others round it to two. */
#define TOLERATED_ERROR 0.01 /* of a count that is not marked as an estimate */

/* A row's time on each core type, which is that of the type's best counter. */
struct type_shares {
    double printed[MAX_CORE_TYPES]; /* 0 for a type on which it was not counted */
    double used[MAX_CORE_TYPES];
    double error; /* how far each of those may be off */
    double sum, largest;
    int types; /* on which it was counted */
    bool whole_points;
};

static struct type_shares printed_shares(const struct row *row, const struct plan *plan)
{
    struct type_shares shares = {.whole_points = true};

    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct count *count = &row->counts[i];
        int type = plan->counters.at[i].core_type;

        /* A share of 0.00% is a sliver of time, not none. */
        if (type != ANY_CORE_TYPE && !count->missing)
            shares.printed[type] =
                fmax(shares.printed[type], fmax(count->running / count->enabled, HALF_DIGIT / 2));
    }
    for (int type = 0; type < MAX_CORE_TYPES; type++) {
        double share = shares.used[type] = shares.printed[type];

        shares.sum += share;
        shares.largest = fmax(shares.largest, share);
        shares.types += share > 0;
        shares.whole_points &= fabs(remainder(share, POINT)) < HALF_DIGIT;
    }
    shares.error = fmax(fabs(shares.sum - 1), HALF_DIGIT);
    return shares;
}

/* With -x and -j, perf prints the run times, which give the shares in full if they agree. */
static bool use_runtimes(struct type_shares *shares, const double *runtimes)
{
    double sum = 0;

    for (int type = 0; type < MAX_CORE_TYPES; type++)
        sum += runtimes[type];
    for (int type = 0; type < MAX_CORE_TYPES; type++)
        if (sum <= 0 || fabs(runtimes[type] / sum - shares->printed[type]) >
                            (shares->whole_points ? POINT : 4 * HALF_DIGIT))
            return false;
    for (int type = 0; type < MAX_CORE_TYPES; type++)
        shares->used[type] = runtimes[type] / sum;
    shares->error = 0;
    return true;
}

/* Makes each type's counts stand for its share of the time. Only a writer rounds them. */
static void scale(struct row *row, const struct plan *plan, const struct type_shares *shares)
{
    for (size_t i = 0; i < plan->counters.count; i++) {
        struct count *count = &row->counts[i];
        int type = plan->counters.at[i].core_type;

        if (type == ANY_CORE_TYPE)
            continue;
        double printed = shares->types > 1 ? shares->printed[type] : 1;
        double covered =
            count->missing ? 0 : fmax(count->running / count->enabled, HALF_DIGIT / 2) / printed;

        count->value *= shares->used[type];
        count->enabled *= (float)shares->used[type];
        count->blind *= (float)shares->used[type];
        count->running = count->enabled * (float)fmin(covered, 1);
    }
}

/* False if the row's core types cannot be added. Else adds the types that are rough to a set. */
static bool unscale(struct row *row, const struct plan *plan, enum run_scope scope,
                    const double *runtimes, unsigned *rough_types)
{
    struct type_shares shares = printed_shares(row, plan);
    double slack = POINT * (shares.whole_points ? shares.types - 1 : 1) + HALF_DIGIT;

    if (shares.types == 1) { /* Its scaled counts are the best guess for the whole run. */
        for (int type = 0; type < MAX_CORE_TYPES; type++)
            shares.used[type] = shares.printed[type] > 0;
    } else if (fabs(shares.sum - 1) > slack) {
        /* A task cannot be on one type all the time and on another too: these are whole CPUs. */
        return shares.types == 0 || (scope == RUN_UNKNOWN && shares.largest >= 1 - POINT);
    } else if (!use_runtimes(&shares, runtimes)) {
        for (int type = 0; type < MAX_CORE_TYPES; type++)
            if (shares.used[type] > 0 && shares.error > TOLERATED_ERROR * shares.used[type])
                *rough_types |= 1U << type;
        row->estimated = shares.error > TOLERATED_ERROR / 2;
    }
    scale(row, plan, &shares);
    return true;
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

void rows_unscale_hybrid(struct frame *frame, enum run_scope scope, const struct map *runtimes)
{
    const struct plan *plan = frame->plan;
    row_list unaddable = {0};
    unsigned rough_types = 0;

    if (plan->machine->core_type_count == 1)
        return;
    array_each (row, &frame->rows[frame->whole])
        if (scope != RUN_CPUS &&
            !unscale(*row, plan, scope, map_get(runtimes, (uintptr_t)*row), &rough_types))
            *array_push(&unaddable) = *row;

    /* Each type's ratios hold either way, so its row is made now and kept as the source's own. */
    array_each (row, frame_rows(frame, ROW_PMU))
        (*row)->estimated = unaddable.count > 0 || rough_types & 1U << (*row)->core_type;
    frame->derived &= ~(1U << ROW_PMU);
    array_each (row, &unaddable)
        blank(*row, plan);
    if (unaddable.count > 0)
        frame_note(frame, "perf scaled each core type's counts to the whole run, so they cannot "
                          "be added; --by pmu shows each");
    array_free(&unaddable);
}
