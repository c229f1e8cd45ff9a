#include "hwtop/path.h"

#include <string.h>

#define MIN_COVERAGE 0.01
#define MIN_UNGRADED_PCT 10.0 /* for a node with no threshold to be worth following */

int row_topdown_type(const struct frame *frame, const struct row *row)
{
    int longest = 0;

    if (row->core_type != ANY_CORE_TYPE)
        return row->core_type;
    for (int type = 1; type < frame->plan->machine->core_type_count; type++)
        if (row_share_on(frame, row, type) > row_share_on(frame, row, longest))
            longest = type;
    return longest;
}

static struct path_step step_of(const struct frame *frame, const struct row *row,
                                const struct column *column, int type)
{
    struct path_step step = {column, column->bindings[type].node, value_mainly(frame, row, column)};

    if (!step.value.missing && step.value.coverage < MIN_COVERAGE)
        step.value.missing = MISSING_UNSCHEDULED;
    return step;
}

struct path_step path_step_named(const struct frame *frame, const struct row *row, const char *name)
{
    int type = row_topdown_type(frame, row);

    array_each (column, &frame->plan->columns)
        if (column->bindings[type].node && strcmp(column->bindings[type].node->name, name) == 0)
            return step_of(frame, row, column, type);
    return (struct path_step){.value.missing = MISSING_UNSUPPORTED};
}

static double threshold_of(const struct frame *frame, const struct row *row, struct path_step step)
{
    return step.column->bindings[row_topdown_type(frame, row)].threshold;
}

static bool exceeds_threshold(const struct frame *frame, const struct row *row,
                              struct path_step step)
{
    return !step.value.missing && threshold_of(frame, row, step) > 0 &&
           step.value.number > threshold_of(frame, row, step);
}

/* The node that flags this one, as heavy operations do retiring; else its column is NULL. */
static struct path_step flagging_step(const struct frame *frame, const struct row *row,
                                      struct path_step step)
{
    struct path_step other = path_step_named(frame, row, step.node->or_else);

    return exceeds_threshold(frame, row, other) ? other : (struct path_step){0};
}

bool path_step_is_flagged(const struct frame *frame, const struct row *row, struct path_step step)
{
    for (int level = 0; level < TOPDOWN_MAX_LEVEL && !step.value.missing; level++) {
        if (flagging_step(frame, row, step).column)
            return true;
        if (!exceeds_threshold(frame, row, step))
            return false;
        if (!*step.node->gate)
            return true;
        step = path_step_named(frame, row, step.node->gate);
    }
    return false;
}

/*
 * Siblings are ranked by kind, and within a kind by value; 0 is for one not to follow. Below level
 * 1, useful work is followed only where nothing else is.
 */
static double rank_of(const struct frame *frame, const struct row *row, struct path_step step)
{
    enum { USEFUL_WORK = 1000, WITHOUT_THRESHOLD = 2000, BOTTLENECK = 3000 };
    bool is_useful = step.column->metric.better == BETTER_HIGHER;
    struct path_step flagging = flagging_step(frame, row, step);

    if (step.value.missing)
        return 0;
    if (!*step.node->parent && exceeds_threshold(frame, row, step))
        return BOTTLENECK + step.value.number;
    if (flagging.column)
        return BOTTLENECK + flagging.value.number;
    if (exceeds_threshold(frame, row, step))
        return (is_useful ? USEFUL_WORK : BOTTLENECK) + step.value.number;
    if (threshold_of(frame, row, step) <= 0 && *step.node->parent &&
        step.value.number >= MIN_UNGRADED_PCT)
        return (is_useful ? USEFUL_WORK : WITHOUT_THRESHOLD) + step.value.number;
    return 0;
}

static struct path_step best_child(const struct frame *frame, const struct row *row,
                                   const char *parent)
{
    int type = row_topdown_type(frame, row);
    struct path_step best = {0};
    double highest = 0;

    array_each (column, &frame->plan->columns) {
        const struct topdown_node *node = column->bindings[type].node;

        if (!node || strcmp(node->parent, parent) != 0)
            continue;
        struct path_step step = step_of(frame, row, column, type);
        double rank = rank_of(frame, row, step);
        if (rank > highest) {
            best = step;
            highest = rank;
        }
    }
    return best;
}

struct path path_of(const struct frame *frame, const struct row *row)
{
    struct path path = {0};

    for (struct path_step step = best_child(frame, row, "");
         step.column && path.length < TOPDOWN_MAX_LEVEL;
         step = best_child(frame, row, step.node->name))
        path.steps[path.length++] = step;
    return path;
}

struct path path_to(const struct frame *frame, const struct row *row, const struct column *column)
{
    struct path path = {0};

    for (struct path_step step = step_of(frame, row, column, row_topdown_type(frame, row));
         step.node && !step.value.missing && path.length < TOPDOWN_MAX_LEVEL;
         step = path_step_named(frame, row, step.node->parent)) {
        memmove(path.steps + 1, path.steps, (size_t)path.length++ * sizeof step);
        path.steps[0] = step;
    }
    return path;
}

const char *node_share_phrase(const struct topdown_node *node)
{
    static const char *const phrases[][2] = {
        {"slots", "of slots"},       {"cycles", "of cycles"},           {"uops", "of uops"},
        {"ports", "of capacity"},    {"fills", "of L1 fills"},          {"fetches", "of fetches"},
        {"parent", "of the parent"}, {"grandparent", "of grandparent"},
    };

    for (size_t i = 0; i < LENGTH(phrases); i++)
        if (strcmp(node->share_of, phrases[i][0]) == 0)
            return phrases[i][1];
    return node->share_of;
}
