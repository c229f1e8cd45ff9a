#include "hwtop/profile.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "hwtop/verdict.h"

#define FEW_SAMPLES 25

/* Its binding on the first core type that has one; or NULL. */
static const struct binding *usable_binding(const struct plan *plan, const struct column *column)
{
    for (int type = 0; type < plan->machine->core_type_count; type++)
        if (!column->bindings[type].missing)
            return &column->bindings[type];
    return NULL;
}

bool profile_has_column(const struct frame *frame, const struct column *column)
{
    const struct row *whole = frame_profile(frame);
    const struct binding *binding = usable_binding(frame->plan, column);

    if (!whole || !binding)
        return false;
    for (size_t i = 0; i < binding->operand_count; i++)
        if (whole->counts[binding->operands[i].counter].missing == MISSING_UNSUPPORTED)
            return false;
    return binding->operand_count > 0;
}

bool profile_has_event(const struct frame *frame, const struct column *column)
{
    return column_is_event(column) && profile_has_column(frame, column);
}

/* An event has a counter on each core type, and may have copies in several groups. */
static bool counts_event(const struct plan *plan, const struct column *event, int counter)
{
    for (int type = 0; type < plan->machine->core_type_count; type++) {
        if (event->bindings[type].missing || !event->bindings[type].operand_count)
            continue;
        const int first = event->bindings[type].operands->counter;
        int at = first;

        do {
            if (at == counter)
                return true;
        } while ((at += plan->counters.at[at].next_copy) != first);
    }
    return false;
}

uint64_t profile_samples(const struct frame *frame, const struct row *row,
                         const struct column *event)
{
    uint64_t samples = 0;

    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (row->counts[i].samples && counts_event(frame->plan, event, (int)i))
            samples += row->counts[i].samples;
    return samples;
}

struct value profile_share(const struct frame *frame, const struct row *row,
                           const struct column *event)
{
    if (!frame_profile(frame))
        return (struct value){.missing = MISSING_UNSUPPORTED};
    struct value part = value_of(frame, row, event);
    struct value whole = value_of(frame, frame_profile(frame), event);

    if (part.missing || whole.missing || whole.number <= 0)
        return (struct value){.missing = part.missing ? part.missing : MISSING_IDLE};
    part.number = fmin(100 * part.number / whole.number, 100);
    part.low = fmin(100 * part.low / whole.number, 100);
    part.high = fmin(100 * part.high / whole.number, 100);
    return part;
}

static bool has_samples(const struct frame *frame, const struct column *column)
{
    return column && profile_has_event(frame, column) &&
           profile_samples(frame, frame_profile(frame), column) > 0;
}

const struct column *profile_time_event(const struct frame *frame)
{
    static const char *const names[] = {"cycles", "cpu-clock", "task-clock", "busy-time"};

    for (size_t i = 0; i < LENGTH(names); i++)
        if (has_samples(frame, plan_column(frame->plan, names[i])))
            return plan_column(frame->plan, names[i]);
    for (size_t i = 0; i < LENGTH(names); i++) {
        const struct column *column = plan_column(frame->plan, names[i]);

        if (column && profile_has_event(frame, column))
            return column;
    }
    array_each (column, &frame->plan->columns)
        if (profile_has_event(frame, column))
            return column;
    return NULL;
}

/* How much a column would grow with a little more of one event. */
static double growth_with(const struct frame *frame, const struct column *column,
                          const struct column *event)
{
    const struct row *whole = frame_profile(frame);
    size_t counters = frame->plan->counters.count;
    struct row *row = row_copy(whole, frame->plan);

    for (size_t i = 0; i < counters; i++)
        row->counts[i].period = 0; /* as if counted, so that nothing is withheld */
    struct value before = value_mainly(frame, row, column);
    for (size_t i = 0; i < counters; i++)
        if (counts_event(frame->plan, event, (int)i))
            row->counts[i].value *= 1.01;
    struct value after = value_mainly(frame, row, column);
    free(row);
    return before.missing || after.missing ? 0 : after.number - before.number;
}

static bool is_bad_speculation(const struct column *column)
{
    return strcmp(column->metric.name, "bad_spec_pct") == 0 ||
           strcmp(column->metric.name, "tma_bad_speculation") == 0;
}

const struct column *profile_event_behind(const struct frame *frame, const struct column *column)
{
    const struct column *strongest = NULL, *misses = plan_column(frame->plan, "branch_miss_pct");
    double most = 0;

    if (column_is_event(column))
        return profile_has_event(frame, column) ? column : NULL;
    /* Its formulas subtract from all slots or all work, so they would blame the busiest code. */
    if (is_bad_speculation(column) && misses && profile_has_column(frame, misses))
        column = misses;
    array_each (event, &frame->plan->columns) {
        double growth = has_samples(frame, event) ? growth_with(frame, column, event) : 0;

        if (growth > most) {
            strongest = event;
            most = growth;
        }
    }
    return strongest;
}

/* A preset with no top-down is about its first hardware metric that should be low. */
static const struct column *subject_of_preset(const struct frame *frame)
{
    const struct column *subject = NULL;

    if (strcmp(frame->plan->preset, "overview") == 0)
        return NULL;
    array_each (column, &frame->plan->columns) {
        if (column->role != COLUMN_METRIC || !profile_has_column(frame, column))
            continue;
        if (column_is_stacked(column))
            return NULL;
        int counter = usable_binding(frame->plan, column)->operands->counter;
        if (!subject && column->metric.better == BETTER_LOWER &&
            frame->plan->counters.at[counter].core_type != ANY_CORE_TYPE)
            subject = column;
    }
    return subject;
}

const struct column *profile_lead_event(const struct frame *frame)
{
    if (!frame_profile(frame))
        return NULL;
    array_each (column, &frame->plan->columns)
        if (column->role == COLUMN_EVENT && has_samples(frame, column))
            return column;
    const struct column *subject = subject_of_preset(frame);
    const struct column *blamed = subject ? subject : verdict_bound_by(frame, frame_profile(frame));
    const struct column *event = blamed ? profile_event_behind(frame, blamed) : NULL;

    /* A handful of samples would rank nothing, so they lead only if the user asked for them. */
    return event && (subject || profile_samples(frame, frame_profile(frame), event) >= FEW_SAMPLES)
               ? event
               : profile_time_event(frame);
}

const struct row *profile_blame(const struct frame *frame, const struct column *column,
                                const struct row *task)
{
    const struct row *whole = frame_profile(frame), *top = NULL;
    double most = 0;

    if (!whole || (whole->pid && (!task || task->pid <= 0 || task->number != whole->pid)))
        return NULL;
    const struct column *event = profile_event_behind(frame, column);
    if (!event)
        return NULL;
    array_each (row, &frame->rows[ROW_FUNCTION]) {
        double count = value_of(frame, *row, event).number;

        if (count > most) {
            top = *row;
            most = count;
        }
    }
    return top && profile_samples(frame, top, event) >= FEW_SAMPLES ? top : NULL;
}

bool profile_is_part_of(const struct row *part, const struct row *function)
{
    return strcmp(part->function, function->id) == 0 && strcmp(part->object, function->object) == 0;
}

static void add_caller(caller_list *callers, const char *stack, double count)
{
    const char *end = strrchr(stack, ';'),
               *before = end ? memrchr(stack, ';', (size_t)(end - stack)) : NULL;
    const char *start = before ? before + 1 : stack;
    char *name = xasprintf("%.*s", end ? (int)(end - start) : 0, start);

    array_each (caller, callers) {
        if (strcmp(caller->name, name) == 0) {
            caller->percent += count;
            free(name);
            return;
        }
    }
    *array_push(callers) = (struct caller){name, count};
}

static int largest_first(const void *left, const void *right)
{
    const struct caller *a = left, *b = right;

    return a->percent != b->percent ? (a->percent < b->percent ? 1 : -1) : strcmp(a->name, b->name);
}

caller_list profile_callers(const struct frame *frame, const struct row *function,
                            const struct column *event)
{
    caller_list callers = {0};
    double whole = 0;

    array_each (stack, &frame->rows[ROW_STACK]) {
        double count =
            profile_is_part_of(*stack, function) ? value_of(frame, *stack, event).number : 0;

        if (count > 0) {
            add_caller(&callers, (*stack)->name, count);
            whole += count;
        }
    }
    array_each (caller, &callers)
        caller->percent *= 100 / whole;
    if (callers.count)
        qsort(callers.at, callers.count, sizeof *callers.at, largest_first);
    return callers;
}

void caller_list_free(caller_list *callers)
{
    array_each (caller, callers)
        free(caller->name);
    array_free(callers);
}

char *profile_describe(char *buffer, size_t size, const struct frame *frame)
{
    const struct sample_stats *sampling = &frame->sampling;
    char *text;
    size_t length;
    FILE *file = xopen_memstream(&text, &length);

    fprintf(file, "%" PRIu64 " sample%s", sampling->samples, sampling->samples == 1 ? "" : "s");
    if (sampling->lost)
        fprintf(file, ", %" PRIu64 " lost", sampling->lost);
    if (sampling->throttles)
        fprintf(file, ", throttled %" PRIu64 " times", sampling->throttles);
    if (sampling->exact && sampling->samples)
        fprintf(file, ", %" PRIu64 "%% at exact addresses",
                100 * sampling->exact / sampling->samples);
    else if (sampling->samples)
        fputs(", addresses not exact", file);
    if (sampling->chains)
        fprintf(file, ", %.0f%% of call chains cut",
                100 * (double)sampling->cut_chains / (double)sampling->chains);
    fclose(file);
    snprintf(buffer, size, "%s", text);
    free(text);
    return buffer;
}
