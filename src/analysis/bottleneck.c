#include "analysis/bottleneck.h"

#include <math.h>
#include <string.h>

#include "catalog/formula.h"
#include "catalog/topdown.h"
#include "hwtop/path.h"

#define MIN_COVERAGE 0.05
#define ENOUGH_SECONDS 0.05 /* of CPU time counted: this much is sound at any coverage */
#define MIN_CAUSE_SHARE 0.1
#define MIN_BUSY_SECONDS 0.005 /* of CPU time: less than this says nothing of a workload */
#define MIN_MACHINE_CPUS 0.2   /* a machine with less at work has no bottleneck worth naming */

/* How many CPUs the row kept busy; negative if that is not known. */
static double cpus_at_work(const struct frame *frame, const struct row *row)
{
    struct value busy = value_named(frame, row, "busy_pct");

    return busy.missing ? -1 : busy.number / 100 * (row->cpus ? row->cpus : 1);
}

/* Rates add up over CPUs, as do a task's times. */
static bool adds_up(const struct frame *frame, const struct row *row, const struct column *column)
{
    const struct binding *binding = value_binding(frame, row, column);

    return strcmp(column->metric.unit, "/s") == 0 ||
           (!row->cpus && !binding->missing && formula_uses(binding->formula, OP_CPUS));
}

/* Where values add up, the threshold is for each busy CPU. */
static double threshold_of(const struct frame *frame, const struct row *row,
                           const struct column *column)
{
    const struct binding *binding = value_binding(frame, row, column);

    if (binding->missing || binding->threshold <= 0 || !*column->metric.bound)
        return 0;
    return binding->threshold *
           (adds_up(frame, row, column) ? fmax(1, cpus_at_work(frame, row)) : 1);
}

static bool is_sound(const struct frame *frame, const struct row *row, struct value value)
{
    double seconds = seconds_of(frame_length(frame, row->kind));

    return !value.missing &&
           (value.coverage >= MIN_COVERAGE ||
            value.coverage * cpus_at_work(frame, row) * seconds >= ENOUGH_SECONDS);
}

/* The value, if it is sound and above its threshold; else 0. */
static double flagged_value(const struct frame *frame, const struct row *row,
                            const struct column *column)
{
    double threshold = threshold_of(frame, row, column);

    if (threshold <= 0)
        return 0;
    struct value value = value_mainly(frame, row, column);
    return is_sound(frame, row, value) && value.number > threshold ? value.number : 0;
}

static bool is_candidate(const struct frame *frame, const struct row *row,
                         const struct column *column, enum candidates candidates)
{
    const struct binding *binding = value_binding(frame, row, column);

    if (binding->threshold <= 0 || !binding->operand_count)
        return false;
    if (candidates == NODES_WITHOUT_PARENT)
        return binding->node && column->metric.better != BETTER_HIGHER &&
               path_step_named(frame, row, binding->node->parent).value.missing;
    int core_type = frame->plan->counters.at[binding->operands[0].counter].core_type;
    return !*column->metric.parent &&
           (core_type == ANY_CORE_TYPE) == (candidates == SOFTWARE_METRICS);
}

const struct column *bottleneck_worst_column(const struct frame *frame, const struct row *row,
                                             enum candidates candidates)
{
    const struct column *worst = NULL;
    double furthest = 0;

    array_each (column, &frame->plan->columns) {
        if (!is_candidate(frame, row, column, candidates))
            continue;
        double flagged = flagged_value(frame, row, column);
        double excess = flagged > 0 ? flagged / threshold_of(frame, row, column) : 0;
        if (excess > furthest) {
            worst = column;
            furthest = excess;
        }
    }
    return worst;
}

bool verdict_ran_too_little(const struct frame *frame, const struct row *row)
{
    double cpus = cpus_at_work(frame, row);

    return row_is_nearly_idle(frame, row) ||
           (cpus >= 0 && frame->interval &&
            cpus * (double)frame_length(frame, row->kind) < MIN_BUSY_SECONDS * NS_PER_SECOND);
}

static bool has_breakdown(const struct frame *frame, const struct row *row)
{
    array_each (column, &frame->plan->columns)
        if (column_is_stacked(column) && !value_mainly(frame, row, column).missing)
            return true;
    return false;
}

/* Time off the CPU comes first: no tuning of the code wins it back. */
const struct column *verdict_bound_by(const struct frame *frame, const struct row *row)
{
    if (verdict_ran_too_little(frame, row))
        return NULL;
    const struct column *found = bottleneck_worst_column(frame, row, SOFTWARE_METRICS);
    if (found)
        return found;
    if (!has_breakdown(frame, row))
        return bottleneck_worst_column(frame, row, HARDWARE_METRICS);
    const struct path path = path_of(frame, row);
    for (int i = 0; i < path.length; i++) {
        const struct path_step *step = &path.steps[i];

        /* Doing useful work is no bottleneck. */
        if (step->column->metric.better != BETTER_HIGHER && *step->column->metric.bound &&
            (is_node_name(step->column->metric.name) || is_sound(frame, row, step->value)))
            found = step->column;
    }
    return found;
}

/* The whole frame */

/* A hybrid's total has no top-down, so its busiest core type speaks for it. */
const struct row *verdict_main_row(struct frame *frame)
{
    const struct row *busiest = frame_total(frame);
    double most = -1;

    if (frame->plan->machine->core_type_count == 1 ||
        bottleneck_worst_column(frame, busiest, SOFTWARE_METRICS) ||
        (has_breakdown(frame, busiest) && row_main_core_type(frame, busiest) == ANY_CORE_TYPE))
        return busiest;
    array_each (row, frame_rows(frame, ROW_PMU)) {
        struct value cycles = value_named(frame, *row, "cycles");
        double work = !cycles.missing ? cycles.number
                      : has_breakdown(frame, *row)
                          ? row_share_on(frame, frame_total(frame), (*row)->core_type)
                          : -1;

        if (work > most) {
            busiest = *row;
            most = work;
        }
    }
    return busiest;
}

/*
 * A ratio says nothing of size, so it is weighted by each row's time on CPUs. No row is
 * blamed while a busier one has no sound value.
 */
struct culprit bottleneck_main_cause(struct frame *frame, enum row_kind kind,
                                     struct bottleneck bottleneck)
{
    const struct row *cause = NULL;
    double most = 0, sum = 0, cause_cpus = 0, unjudged_cpus = 0;

    array_each (row, frame_rows(frame, kind)) {
        struct value value = value_mainly(frame, *row, bottleneck.column);
        double cpus =
            cpus_at_work(frame, *row) * row_share_on(frame, *row, bottleneck.row->core_type);

        if (cpus <= 0 || verdict_ran_too_little(frame, *row))
            continue;
        double weight = adds_up(frame, *row, bottleneck.column) ? 1 : cpus;

        sum += value.missing ? 0 : value.number * weight;
        if (!is_sound(frame, *row, value) || strcmp((*row)->id, UNATTRIBUTED) == 0) {
            unjudged_cpus = fmax(unjudged_cpus, cpus);
        } else if (flagged_value(frame, *row, bottleneck.column) * weight > most) {
            cause = *row;
            cause_cpus = cpus;
            most = value.number * weight;
        }
    }
    return cause && cause_cpus >= unjudged_cpus && most >= MIN_CAUSE_SHARE * sum
               ? (struct culprit){cause, most / sum}
               : (struct culprit){0};
}

/* One task's wait, or one cgroup's throttling, is lost in the total. */
static struct bottleneck find_among(struct frame *frame, enum row_kind kind)
{
    struct bottleneck bottleneck = {0};
    double most = MIN_MACHINE_CPUS;

    array_each (row, frame_rows(frame, kind)) {
        double cpus = cpus_at_work(frame, *row);
        const struct column *column =
            cpus > most ? bottleneck_worst_column(frame, *row, SOFTWARE_METRICS) : NULL;

        if (column) {
            bottleneck = (struct bottleneck){*row, column};
            most = cpus;
        }
    }
    return bottleneck;
}

/* Where nothing holds a row back, the drill still tells what kind of work it retires. */
struct bottleneck bottleneck_of_row(const struct frame *frame, const struct row *row)
{
    struct bottleneck bottleneck = {row, verdict_bound_by(frame, row)};

    if (!bottleneck.column && !verdict_ran_too_little(frame, row)) {
        const struct path path = path_of(frame, row);

        if (path.length && path.steps[path.length - 1].column->metric.better == BETTER_HIGHER)
            bottleneck.column = path.steps[path.length - 1].column;
    }
    return bottleneck;
}

struct bottleneck bottleneck_of_frame(struct frame *frame)
{
    const struct row *row = verdict_main_row(frame);
    double cpus = cpus_at_work(frame, frame_total(frame));

    if (row->cpus && cpus >= 0 && cpus < MIN_MACHINE_CPUS)
        return (struct bottleneck){0};
    struct bottleneck bottleneck = bottleneck_of_row(frame, row);
    if (!bottleneck.column)
        bottleneck = find_among(frame, ROW_CGROUP);
    if (!bottleneck.column)
        bottleneck = find_among(frame, ROW_PROCESS);
    return bottleneck.column || verdict_ran_too_little(frame, row) ? bottleneck
                                                                   : (struct bottleneck){row, NULL};
}

/* A value far below its threshold would contradict the verdict that quoted it. */
bool bottleneck_still_holds(const struct frame *frame, const struct row *row,
                            const struct column *column)
{
    return !verdict_ran_too_little(frame, row) &&
           value_mainly(frame, row, column).number >= threshold_of(frame, row, column) / 2;
}
