/*
 * Sums frames whose plans differ. In the sum's plan every column has counters of its own, which
 * grow only while that column is counted. So a ratio never mixes the counts of different times.
 */
#include "hwtop/drill.h"

#include <string.h>

#include "catalog/topdown.h"
#include "frame/operand.h"
#include "hwtop/path.h"
#include "hwtop/verdict.h"
#include "plan/columns.h"
#include "plan/new_plan.h"

#define PHASE_POINTS 5 /* by which a node must exceed its parent to get a note */
#define SUM_PMU "sum"  /* marks the groups of such a plan */

/* The same column's binding in another plan, if it is counted there by the same formula. */
static const struct binding *counterpart(const struct plan *plan, const struct column *column,
                                         int type)
{
    const struct column *other = plan_column(plan, column->metric.name);
    const struct binding *binding = other ? &other->bindings[type] : NULL;

    return binding && !binding->missing && strcmp(binding->text, column->bindings[type].text) == 0
               ? binding
               : NULL;
}

static bool is_plan_of_sums(const struct plan *plan)
{
    return plan->groups.count && strcmp(plan->groups.at[0].pmu_name, SUM_PMU) == 0;
}

static bool brings_more(const struct plan *plan, const struct plan *sum)
{
    array_each (column, &plan->columns) {
        const struct column *known = plan_column(sum, column->metric.name);

        if (!known || (column_is_listed(column) && !column_is_listed(known)))
            return true;
        for (int type = 0; type < plan->machine->core_type_count; type++)
            if (known->bindings[type].missing && !column->bindings[type].missing)
                return true;
    }
    return false;
}

/* The counters from first on are this column's. Its core types share those of software events. */
static int add_counter(struct plan *sum, size_t first, struct counter counter)
{
    for (size_t i = first; counter.core_type == ANY_CORE_TYPE && i < sum->counters.count; i++)
        if (strcmp(sum->counters.at[i].name, counter.name) == 0)
            return (int)i;
    counter.name = arena_strdup(&sum->arena, counter.name);
    counter.next_copy = 0;
    *array_push(&sum->groups) = (struct group){.pmu_name = SUM_PMU,
                                               .core_type = counter.core_type,
                                               .first = sum->counters.count,
                                               .count = 1};
    *array_push(&sum->counters) = counter;
    return (int)sum->counters.count - 1;
}

/* The column takes each core type's binding from the first of the plans that has one. */
static void add_column(struct plan *sum, const struct plan *const plans[2], const char *name)
{
    const struct column *sources[] = {plan_column(plans[0], name), plan_column(plans[1], name)};
    struct column column = *sources[!sources[0] || (sources[0]->missing && sources[1])];
    size_t first = sum->counters.count;
    int from[MAX_CORE_TYPES];

    if (sources[1] && column_is_listed(sources[1]))
        column.role = sources[1]->role;
    for (int type = 0; type < MAX_CORE_TYPES; type++) {
        from[type] = !sources[0] || (sources[0]->bindings[type].missing && sources[1]);
        column.bindings[type] = sources[from[type]]->bindings[type];
    }
    column = column_copy(column, &sum->arena);
    for (int type = 0; type < MAX_CORE_TYPES; type++) {
        struct operand *operands = column.bindings[type].operands;

        for (size_t i = 0; i < column.bindings[type].operand_count; i++)
            operands[i] = (struct operand){
                add_counter(sum, first, plans[from[type]]->counters.at[operands[i].counter]), -1};
    }
    *array_push(&sum->columns) = column;
}

static struct plan *union_of(const struct plan *earlier, const struct plan *later)
{
    const struct plan *const plans[] = {earlier, later};
    struct plan *sum = plan_new(later->machine, later->preset);

    sum->user_only = later->user_only;
    for (enum column_role role = COLUMN_METRIC; role <= COLUMN_INPUT; role++)
        for (size_t i = 0; i < LENGTH(plans); i++)
            array_each (column, &plans[i]->columns)
                if (column->role == role && !plan_column(sum, column->metric.name))
                    add_column(sum, plans, column->metric.name);
    return sum;
}

/* The time in which the row could have been counted, but was not. */
static struct count uncounted(const struct plan *plan, const struct row *row, int core_type)
{
    float active = 0;

    for (size_t i = 0; i < plan->counters.count; i++)
        if (plan->counters.at[i].core_type == core_type && row->counts[i].enabled > active)
            active = row->counts[i].enabled;
    return (struct count){.enabled = active,
                          .blind = active,
                          .missing = active > 0 ? MISSING_UNSCHEDULED : MISSING_UNSUPPORTED};
}

static void convert_binding(struct frame *converted, const struct frame *frame,
                            const struct binding *to, const struct binding *from)
{
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        for (size_t at = 0; at < converted->rows[kind].count; at++) {
            const struct row *row = frame->rows[kind].at[at];

            for (size_t i = 0; i < to->operand_count; i++) {
                int counter = to->operands[i].counter;

                converted->rows[kind].at[at]->counts[counter] =
                    from ? operand_count(frame->plan, row, from, i)
                         : uncounted(frame->plan, row,
                                     converted->plan->counters.at[counter].core_type);
            }
        }
    }
}

/* Adds a frame to a sum that has this plan, or is NULL. */
static void add_converted(struct frame **sum, struct plan *plan, const struct frame *frame)
{
    struct frame *empty = frame_new(plan, frame->whole), converted = *frame;

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (!(frame->derived & 1U << kind))
            array_each (row, &frame->rows[kind])
                *frame_row(empty, kind, (*row)->id, (*row)->birth) = **row;
    /* All else is borrowed from the frame. */
    converted.plan = plan;
    memcpy(converted.rows, empty->rows, sizeof converted.rows);
    array_each (column, &plan->columns)
        for (int type = 0; type < plan->machine->core_type_count; type++)
            if (!column->bindings[type].missing)
                convert_binding(&converted, frame, &column->bindings[type],
                                counterpart(frame->plan, column, type));
    frame_accumulate(sum, &converted);
    frame_unref(empty);
}

void drill_accumulate(struct frame **sum, const struct frame *frame)
{
    struct frame *old = *sum;

    if (!old || old->plan == frame->plan) {
        frame_accumulate(sum, frame);
        return;
    }
    if (!is_plan_of_sums(old->plan) || brings_more(frame->plan, old->plan)) {
        struct plan *plan = union_of(old->plan, frame->plan);

        *sum = NULL;
        add_converted(sum, plan, old);
        plan_unref(plan);
        frame_unref(old);
    }
    add_converted(sum, (*sum)->plan, frame);
}

static bool fills_a_gap(const struct plan *plan, const struct plan *sum)
{
    array_each (column, &plan->columns) {
        const struct column *known = plan_column(sum, column->metric.name);

        if (known && known->missing && !column->missing && is_node_name(column->metric.name))
            return true;
    }
    return false;
}

void summary_accumulate(struct frame **sum, const struct frame *frame)
{
    const struct plan *plan = *sum ? (*sum)->plan : frame->plan;

    if (strcmp(frame->plan->preset, DRILL_PRESET) == 0 ||
        (plan != frame->plan && (is_plan_of_sums(plan) || fills_a_gap(frame->plan, plan))))
        drill_accumulate(sum, frame);
    else
        frame_accumulate(sum, frame);
}

/* The drill counts a node mostly while it is high, so its mean can exceed its parent's. */
void drill_note_phases(struct frame *sum)
{
    if (!is_plan_of_sums(sum->plan))
        return;
    const struct path path = path_of(sum, verdict_main_row(sum));

    for (int i = 1; i < path.length; i++) {
        const struct value parent = path.steps[i - 1].value, child = path.steps[i].value;

        if (!path.steps[i].node->is_evidence && child.number > parent.number + PHASE_POINTS &&
            child.coverage < parent.coverage)
            frame_note(sum, "the workload changed, and the deeper nodes saw only a part of it; "
                            "--td-level counts all nodes throughout");
    }
}
