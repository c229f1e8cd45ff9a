#include "collect/switches/gaps.h"

#include <math.h>

#define FADED_AWAY 50.0 /* nanoseconds */

/* A gap gives no task more than this many times the rate that it showed in the bursts. */
#define PLAUSIBLE 4.0

/* Sharing out a gap may change a ratio of two frequent events by this factor at most. */
#define MOST_DISTORTION 1.5
#define FREQUENT 0.05 /* events a nanosecond; rarer ones differ between bursts by chance */

struct weight {
    pid_t tid;
    struct slice sum;
};

void gap_weigh(struct gap *gap, pid_t tid, const struct slice *slice, const struct group *group)
{
    struct weight *weight = map_get(&gap->weights, (uint64_t)tid);

    if (!weight) {
        weight = xcalloc(1, sizeof *weight);
        weight->tid = tid;
        map_put(&gap->weights, (uint64_t)tid, weight);
    }
    slice_add(&weight->sum, slice, group);
}

static struct slice weights_sum(const struct gap *gap, const struct group *group)
{
    struct slice sum = {0};
    const struct weight *weight;

    for (size_t cursor = 0; (weight = map_next(&gap->weights, &cursor));)
        slice_add(&sum, &weight->sum, group);
    return sum;
}

static struct slice share_of(const struct slice *gap, const struct slice *weight,
                             const struct slice *all, const struct group *group)
{
    double stretch = gap->running / all->running;
    struct slice share = {.running = weight->running * stretch,
                          .switches = weight->switches * stretch};

    for (size_t i = 0; i < group->count; i++)
        if (weight->values[i] > 0)
            share.values[i] =
                weight->values[i] * fmin(gap->values[i] / all->values[i], PLAUSIBLE * stretch);
    return share;
}

/* If not, other work ran in the gap, and its counts would give the known tasks false ratios. */
static bool is_like_bursts(const struct slice *gap, const struct slice *all,
                           const struct group *group)
{
    double least = INFINITY, most = 0;

    for (size_t i = 0; group->core_type != ANY_CORE_TYPE && i < group->count; i++) {
        if (all->values[i] > FREQUENT * all->running) {
            least = fmin(least, gap->values[i] / all->values[i]);
            most = fmax(most, gap->values[i] / all->values[i]);
        }
    }
    return most <= MOST_DISTORTION * least;
}

void gap_share_out(struct gap *gap, struct charges *charges, const struct slice_source *source,
                   uint64_t since)
{
    const struct group *group = source->group;
    const struct weight *weight;

    if (gap->unshared.running <= 0)
        return;
    struct slice all = weights_sum(gap, group), rest = gap->unshared;
    if (!is_like_bursts(&gap->unshared, &all, group)) {
        charges_mark_partial(charges, group);
        gap->unshared = (struct slice){0};
        return;
    }
    for (size_t cursor = 0; all.running > 0 && (weight = map_next(&gap->weights, &cursor));) {
        struct task *task = task_table_find(charges->tasks, weight->tid);
        struct slice share = share_of(&gap->unshared, &weight->sum, &all, group);

        if (task && (!task->exited_at || task->exited_at > since))
            charges_add(charges, task, source, &share)->estimated = true;
        else if (weight->tid != IDLE_TID)
            continue;
        rest.running = fmax(rest.running - share.running, 0);
        for (size_t i = 0; i < group->count; i++)
            rest.values[i] = fmax(rest.values[i] - share.values[i], 0);
    }
    rest.switches = 0; /* They are not counted in every gap. */
    charges->has_gaps = true;
    charges_add(charges, NULL, source, &rest)->estimated = true;
    gap->unshared = (struct slice){0};
}

void gap_fade(struct gap *gap, double factor, const struct group *group)
{
    struct map kept = {0};
    struct weight *weight;

    for (size_t cursor = 0; (weight = map_next(&gap->weights, &cursor));) {
        weight->sum.running *= factor;
        weight->sum.switches *= factor;
        for (size_t i = 0; i < group->count; i++)
            weight->sum.values[i] *= factor;
        if (weight->sum.running > FADED_AWAY)
            map_put(&kept, (uint64_t)weight->tid, weight);
        else
            free(weight);
    }
    map_free(&gap->weights);
    gap->weights = kept;
}
