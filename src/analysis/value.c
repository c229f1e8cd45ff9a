#include "hwtop/value.h"

#include <math.h>
#include <string.h>

#include "analysis/interval.h"
#include "catalog/formula.h"
#include "catalog/topdown.h"
#include "frame/operand.h"
#include "hwtop/text.h"

#define FULL_COVERAGE 0.9995 /* the kernel reads a group's two clocks a moment apart */
#define SHARE_SLACK 5.0      /* points that a top-down share may stray beyond 0 to 100 */
#define SUM_SLACK 10.0       /* and a whole level from 100 */
#define LEAST_TOGETHER 4     /* shares counted together, for the last to be what they leave */
#define STRAY_EVENTS 1000.0  /* misses that may be counted beside no accesses at all */
#define NEARLY_IDLE_PCT 2.0
#define TICK (10 * NS_PER_MS) /* the step in which /proc gives system time */
#define FEWEST_TICKS 2        /* a shorter interval has no system time */
#define ENOUGH_TICKS 50       /* a shorter one has only an estimate of it */

/* 1 << type, for each core type on which the row spent time. Never empty. */
static unsigned active_types(const struct plan *plan, const struct row *row,
                             const struct column *column)
{
    unsigned types = 0;
    int usable = 0;

    if (plan->machine->core_type_count == 1)
        return 1;
    if (row->core_type != ANY_CORE_TYPE)
        return 1U << row->core_type;
    for (size_t i = 0; i < plan->counters.count; i++)
        if (plan->counters.at[i].core_type != ANY_CORE_TYPE &&
            (row->counts[i].enabled > 0 || row->counts[i].value > 0))
            types |= 1U << plan->counters.at[i].core_type;
    while (usable + 1 < plan->machine->core_type_count && column->bindings[usable].missing)
        usable++;
    return types ? types : 1U << usable;
}

static double time_on(const struct plan *plan, const struct row *row, int core_type)
{
    double longest = 0;

    for (size_t i = 0; i < plan->counters.count; i++)
        if (plan->counters.at[i].core_type == core_type)
            longest = fmax(longest, row->counts[i].enabled);
    return longest;
}

double row_share_on(const struct frame *frame, const struct row *row, int core_type)
{
    double whole = 0;

    if (core_type == ANY_CORE_TYPE)
        return 1;
    for (int type = 0; type < frame->plan->machine->core_type_count; type++)
        whole += time_on(frame->plan, row, type);
    return whole > 0 ? time_on(frame->plan, row, core_type) / whole : 1;
}

int row_main_core_type(const struct frame *frame, const struct row *row)
{
    const struct plan *plan = frame->plan;
    int longest = 0, visited = 0;

    if (row->cpus || plan->machine->core_type_count == 1)
        return ANY_CORE_TYPE;
    for (int type = 0; type < plan->machine->core_type_count; type++) {
        visited += time_on(plan, row, type) > 0;
        if (time_on(plan, row, type) > time_on(plan, row, longest))
            longest = type;
    }
    return visited > 1 ? longest : ANY_CORE_TYPE;
}

const struct binding *value_binding(const struct frame *frame, const struct row *row,
                                    const struct column *column)
{
    int type = row_main_core_type(frame, row);

    if (type == ANY_CORE_TYPE || column->bindings[type].missing)
        type = __builtin_ctz(active_types(frame->plan, row, column));
    return &column->bindings[type];
}

/* A formula's events, summed over the core types so far. */
struct operand_sums {
    const struct binding *first;
    double names[FORMULA_MAX_NAMES];
    double enabled[FORMULA_MAX_NAMES], running[FORMULA_MAX_NAMES];
    struct sample_size sizes[FORMULA_MAX_NAMES];
};

static enum missing why_missing(const struct count *count)
{
    return count->missing                                       ? count->missing
           : count->blind > 0 && count->blind >= count->enabled ? MISSING_UNSCHEDULED
                                                                : MISSING_NONE;
}

/* Time that was never counted is taken to be like the rest. */
static double whole_count(const struct count *count)
{
    return count->blind > 0 ? count->value * count->enabled / (count->enabled - count->blind)
                            : count->value;
}

/* A formula split between groups was counted at different times: scale each by its cycles. */
static double piece_factor(const struct row *row, const struct binding *binding, size_t operand)
{
    int own = binding->operands[operand].cycles, common = own;

    for (size_t i = operand; i-- > 0;)
        if (binding->operands[i].cycles >= 0)
            common = binding->operands[i].cycles;
    if (own < 0 || why_missing(&row->counts[common]) || row->counts[own].value <= 0)
        return 1;
    return whole_count(&row->counts[common]) / whole_count(&row->counts[own]);
}

/* A tick's worth of system time may fall on either side of an interval's end. */
static struct count system_time_of(const struct frame *frame, const struct row *row,
                                   struct count count)
{
    const struct plan *plan = frame->plan;

    if (count.missing || !frame->interval)
        return count;
    if (frame->interval < FEWEST_TICKS * TICK)
        return (struct count){.missing = MISSING_UNSCHEDULED};
    if (frame->interval < ENOUGH_TICKS * TICK)
        count.running *= 1 - (float)TICK / (float)frame->interval;
    for (size_t i = 0; i < plan->counters.count; i++)
        if (plan->counters.at[i].figure == FIGURE_BUSY_TIME && !why_missing(&row->counts[i]) &&
            whole_count(&count) > whole_count(&row->counts[i]))
            count.value *= whole_count(&row->counts[i]) / whole_count(&count);
    return count;
}

/*
 * Unlike a rotating counter, a figure with gaps is no fair sample. System time comes in phases, and
 * one task's says even less of another's.
 */
static bool saw_too_little(const struct row *row, const struct count *count, enum figure figure)
{
    float most_blind = figure != FIGURE_SYSTEM_TIME ? 0.9F : row->tasks > 1 ? 0.1F : 0.5F;

    return figure && !count->missing && count->blind > most_blind * count->enabled;
}

static enum missing add_operands(struct operand_sums *sum, const struct frame *frame,
                                 const struct row *row, const struct binding *binding)
{
    enum missing missing = binding->missing;
    struct count counts[FORMULA_MAX_NAMES];

    for (size_t i = 0; !missing && i < binding->operand_count; i++) {
        enum figure figure = frame->plan->counters.at[binding->operands[i].counter].figure;

        counts[i] = operand_count(frame->plan, row, binding, i);
        if (figure == FIGURE_SYSTEM_TIME)
            counts[i] = system_time_of(frame, row, counts[i]);
        missing =
            saw_too_little(row, &counts[i], figure) ? MISSING_UNSCHEDULED : why_missing(&counts[i]);
    }
    if (missing)
        return missing;
    if (sum->first && !formula_same_shape(sum->first->formula, binding->formula))
        return MISSING_UNSUPPORTED;
    for (size_t i = 0; i < binding->operand_count; i++) {
        const struct count *count = &counts[i];

        if (!sum->first)
            sum->names[i] = sum->enabled[i] = sum->running[i] = sum->sizes[i].samples =
                sum->sizes[i].period = 0;
        else if (binding->operands[i].counter == sum->first->operands[i].counter)
            continue; /* a software event, which every core type shares */
        sum->names[i] += whole_count(count) * piece_factor(row, binding, i);
        sum->enabled[i] += count->enabled;
        sum->running[i] += count->running;
        sum->sizes[i].samples += count->samples;
        sum->sizes[i].period += count->period;
    }
    sum->first = sum->first ? sum->first : binding;
    return MISSING_NONE;
}

/* Whether a share's whole counted nothing, though a part of it counted plenty. */
static bool has_part_without_whole(const struct operand_sums *sum, uint64_t length)
{
    double names[FORMULA_MAX_NAMES];

    for (size_t i = 0; i < sum->first->operand_count; i++)
        names[i] = sum->names[i] != 0 ? sum->names[i] : 1;
    return formula_evaluate(sum->first->formula, &(struct formula_inputs){names, seconds_of(length),
                                                                          1}) > 100 * STRAY_EVENTS;
}

static struct value evaluate(const struct frame *frame, const struct row *row,
                             const struct operand_sums *sum)
{
    const struct formula *formula = sum->first->formula;
    const struct formula_inputs inputs = {sum->names, seconds_of(frame_length(frame, row->kind)),
                                          row->cpus ? row->cpus : 1};
    struct value value = {.number = formula_evaluate(formula, &inputs), .coverage = 1};

    if (!frame->interval && formula_uses(formula, OP_SECONDS))
        return (struct value){.missing = MISSING_UNSUPPORTED};
    if (!isfinite(value.number))
        return (struct value){.missing = MISSING_IDLE};
    for (size_t i = 0; i < sum->first->operand_count; i++) {
        if (sum->running[i] < FULL_COVERAGE * sum->enabled[i])
            value.coverage = fmin(value.coverage, sum->running[i] / sum->enabled[i]);
        value.estimated |= sum->first->operands[i].cycles >= 0;
    }
    value.estimated |= row->estimated || value.coverage < 1 || formula_uses(formula, OP_ESTIMATE);
    value.low = value.high = value.number;
    if (row_kind_is_code(row->kind))
        interval_estimate(&value, formula, &inputs, sum->sizes);
    return value;
}

/* The value before the checks that top-down shares get. */
static struct value compute(const struct frame *frame, const struct row *row,
                            const struct column *column, unsigned types)
{
    enum missing missing = MISSING_UNSUPPORTED;
    struct operand_sums sum;

    /* Slots of different core types are different things. */
    if (*column->metric.parent && (types & (types - 1)))
        return (struct value){.missing = MISSING_UNSUPPORTED};
    sum.first = NULL;
    for (; types; types &= types - 1) {
        const struct binding *binding = &column->bindings[__builtin_ctz(types)];
        bool is_absent = column_is_event(column) && binding->missing == MISSING_UNSUPPORTED;

        /* An event of one core type alone has still happened that often in the whole. */
        if (!is_absent && (missing = add_operands(&sum, frame, row, binding)))
            break;
    }
    if (missing)
        return (struct value){.missing = missing};
    struct value value = evaluate(frame, row, &sum);
    if (row_kind_is_code(row->kind) &&
        (value.missing == MISSING_IDLE ||
         (sum.first->operand_count > 1 && interval_is_too_wide(&value, &column->metric))))
        return (struct value){.missing = MISSING_FEW_SAMPLES};
    if (value.missing == MISSING_IDLE && strcmp(column->metric.unit, "%") == 0 &&
        has_part_without_whole(&sum, frame_length(frame, row->kind)))
        return (struct value){.missing = MISSING_IMPLAUSIBLE};
    return value;
}

/* Whether an earlier column is the same share by another name. */
static bool repeats_a_node(const struct plan *plan, const struct column *column, int type)
{
    const struct topdown_node *node = column->bindings[type].node;

    for (const struct column *earlier = plan->columns.at; node && earlier < column; earlier++)
        if (earlier->bindings[type].node &&
            strcmp(earlier->metric.parent, column->metric.parent) == 0 &&
            strcmp(earlier->bindings[type].node->name, node->name) == 0)
            return true;
    return false;
}

/* The group of a share's first count; NULL if it has none. */
static const struct group *group_of(const struct plan *plan, const struct binding *binding)
{
    return binding->operand_count ? plan_group_of(plan, binding->operands->counter) : NULL;
}

/* The shares under one parent. */
struct breakdown {
    bool is_plausible;
    const struct group *apart; /* of the one share that gets only what the others leave; or NULL */
    double left;
};

/*
 * A share that did not fit its siblings' group saw other moments, as AMD's SMT contention does
 * beside the NMI watchdog. It must not refute the others. A node's children may overlap.
 */
static struct breakdown check_breakdown(const struct frame *frame, const struct row *row,
                                        const char *parent, unsigned types)
{
    const struct group *home = NULL, *other = NULL;
    double sum = 0, other_sum = 0;
    int at_home = 0, elsewhere = 0, type = __builtin_ctz(types);

    if (is_node_name(parent) || strcmp(parent, ROOT_OF_CYCLES) == 0)
        return (struct breakdown){.is_plausible = true};
    array_each (sibling, &frame->plan->columns) {
        if (strcmp(sibling->metric.parent, parent) != 0 ||
            repeats_a_node(frame->plan, sibling, type))
            continue;
        struct value share = compute(frame, row, sibling, types);
        if (share.missing)
            continue;
        if (share.high < -SHARE_SLACK || share.low > 100 + SHARE_SLACK)
            return (struct breakdown){0};
        const struct group *group = group_of(frame->plan, &sibling->bindings[type]);
        home = home ? home : group;
        sum += share.low;
        if (group == home || share.coverage == 1) {
            at_home++;
        } else {
            elsewhere++;
            other = group;
            other_sum += share.low;
        }
    }
    if (sum <= 100 + SUM_SLACK || elsewhere != 1 || at_home < LEAST_TOGETHER)
        return (struct breakdown){.is_plausible = sum <= 100 + SUM_SLACK};
    return (struct breakdown){sum - other_sum <= 100 + SUM_SLACK, other, 100 - (sum - other_sum)};
}

static struct value value_on(const struct frame *frame, const struct row *row,
                             const struct column *column, unsigned types)
{
    struct value value = compute(frame, row, column, types);

    if (value.missing || !*column->metric.parent)
        return value;
    const struct breakdown breakdown = check_breakdown(frame, row, column->metric.parent, types);
    if (!breakdown.is_plausible ||
        (!column_is_stacked(column) &&
         !check_breakdown(frame, row, TOP_DOWN_ROOT, types).is_plausible))
        return (struct value){.missing = MISSING_IMPLAUSIBLE};
    if (breakdown.apart &&
        breakdown.apart == group_of(frame->plan, &column->bindings[__builtin_ctz(types)]))
        value.number = value.low = value.high = breakdown.left;
    value.number = fmin(fmax(value.number, 0), 100);
    value.low = fmin(fmax(value.low, 0), 100);
    value.high = fmin(fmax(value.high, 0), 100);
    return value;
}

struct value value_of(const struct frame *frame, const struct row *row, const struct column *column)
{
    return value_on(frame, row, column, active_types(frame->plan, row, column));
}

struct value value_mainly(const struct frame *frame, const struct row *row,
                          const struct column *column)
{
    int type = *column->metric.parent ? row_main_core_type(frame, row) : ANY_CORE_TYPE;

    if (type == ANY_CORE_TYPE)
        return value_of(frame, row, column);
    struct value value = value_on(frame, row, column, 1U << type);
    value.estimated = true;
    return value;
}

struct value value_named(const struct frame *frame, const struct row *row, const char *name)
{
    const struct column *column = plan_column(frame->plan, name);

    return column ? value_of(frame, row, column) : (struct value){.missing = MISSING_UNSUPPORTED};
}

/* A set of CPUs is judged by its summed time, so one busy CPU of 384 is not idle. */
bool row_is_nearly_idle(const struct frame *frame, const struct row *row)
{
    struct value busy = value_named(frame, row, "busy_pct");

    /* Code is judged by its samples instead. */
    return !row_kind_is_code(row->kind) && !busy.missing &&
           busy.number * (row->cpus ? row->cpus : 1) < NEARLY_IDLE_PCT;
}

char *value_format(char *buffer, size_t size, const struct metric *metric, double number)
{
    if (strcmp(metric->name, "task_state") == 0 && number >= 0 && number < sizeof TASK_STATES - 1) {
        snprintf(buffer, size, "%c", TASK_STATES[(int)number]);
        return buffer;
    }
    if (metric->decimals < 0 && number != 0 && fabs(number) < 0.1) {
        snprintf(buffer, size, fabs(number) < 0.001 ? "%.0e" : "%.2g", number);
        return buffer;
    }
    if (metric->decimals < 0 || fabs(number) >= 1e5)
        return text_from_quantity(buffer, size, number);
    snprintf(buffer, size, "%.*f", metric->decimals, number);
    return buffer;
}
