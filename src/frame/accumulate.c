/* Sums frames over time, for a summary or a baseline. */
#include "hwtop/frame.h"

#include <string.h>
#include <sys/param.h>

#include "event/figure.h"
#include "frame/sums.h"

static void update_text(struct frame *frame, const char **text, const char *latest)
{
    if (*latest && strcmp(*text, latest) != 0)
        *text = frame_text(frame, latest);
}

static void update_identity(struct frame *frame, struct row *sum, const struct row *latest)
{
    update_text(frame, &sum->name, latest->name);
    update_text(frame, &sum->command, latest->command);
    update_text(frame, &sum->user, latest->user);
    update_text(frame, &sum->cgroup, latest->cgroup);
    update_text(frame, &sum->object, latest->object);
    update_text(frame, &sum->function, latest->function);
    update_text(frame, &sum->file, latest->file);
    sum->line = latest->line;
    sum->pid = latest->pid;
    sum->parent = latest->parent ? latest->parent : sum->parent;
    update_text(frame, &sum->state, latest->state);
    sum->last_cpu = latest->last_cpu;
    sum->resident_bytes = latest->resident_bytes;
    sum->core_type = latest->core_type;
    sum->cpus = latest->cpus;
    sum->kernel_thread = latest->kernel_thread;
    sum->exited = latest->exited;
}

/* What a row of another plan knows of a counter: the best-covered count of that event. */
static struct count count_from_other_plan(const struct counter *wanted, const struct row *row,
                                          const struct plan *plan)
{
    const struct count *best = NULL;
    float active = 0;

    for (size_t i = 0; i < plan->counters.count; i++) {
        const struct counter *counter = &plan->counters.at[i];
        const struct count *count = &row->counts[i];

        if (counter->core_type != wanted->core_type)
            continue;
        active = MAX(count->enabled, active);
        if (strcmp(counter->name, wanted->name) == 0 && (!best || count->running > best->running))
            best = count;
    }
    if (best)
        return *best;
    return (struct count){.enabled = active,
                          .blind = active,
                          .missing = active > 0 ? MISSING_UNSCHEDULED : MISSING_UNSUPPORTED};
}

static void add_later_row(struct frame *sum, const struct frame *frame, const struct row *row)
{
    struct row *into = frame_row(sum, row->kind, row->id, row->birth);

    update_identity(sum, into, row);
    for (size_t i = 0; i < sum->plan->counters.count; i++) {
        const struct counter *counter = &sum->plan->counters.at[i];
        struct count count = frame->plan == sum->plan
                                 ? row->counts[i]
                                 : count_from_other_plan(counter, row, frame->plan);

        if (!figure_is_level(counter->figure))
            count_add(&into->counts[i], &count);
        else if (!count.missing)
            into->counts[i] = count;
    }
    into->busy_time += row->busy_time;
    into->estimated |= row->estimated;
}

uint64_t frame_length(const struct frame *frame, enum row_kind kind)
{
    return frame->interval - frame->uncollected[kind];
}

/*
 * A frame without such rows may only have been idle. But a process that ran had a thread and a
 * cgroup, and sampling always leaves a profile row.
 */
static bool was_collected(const struct frame *frame, enum row_kind kind)
{
    if (frame->rows[kind].count || kind == frame->whole)
        return true;
    if (kind == ROW_THREAD || kind == ROW_CGROUP)
        return !frame->rows[ROW_PROCESS].count || frame->derived & 1U << ROW_PROCESS;
    return !row_kind_is_code(kind) || frame_profile(frame);
}

static void note_partial_rows(struct frame *sum)
{
    for (enum row_kind kind = 0; kind <= ROW_FUNCTION; kind++)
        if (sum->uncollected[kind] && sum->rows[kind].count)
            frame_note(sum,
                       "the %s rows cover only the part of this time in which they were collected",
                       row_kind_name(kind));
}

static void add_times(struct frame *sum, const struct frame *frame)
{
    uint64_t interval = sum->interval + frame->interval;

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        sum->uncollected[kind] +=
            was_collected(frame, kind) ? frame->uncollected[kind] : frame->interval;
    if (!sum->interval || frame->own_cpu < 0)
        sum->own_cpu = frame->own_cpu;
    else
        sum->own_cpu +=
            (frame->own_cpu - sum->own_cpu) * (double)frame->interval / (double)interval;
    /* Several whole runs do not add up to one. */
    sum->ends_command = frame->ends_command && !(frame->is_summary && sum->interval);
    sum->interval = interval;
    sum->time = frame->time;
    sum->timestamp = frame->timestamp;
}

static void add_sampling(struct sample_stats *sum, const struct sample_stats *part)
{
    sum->samples += part->samples;
    sum->exact += part->exact;
    sum->lost += part->lost;
    sum->throttles += part->throttles;
    sum->chains += part->chains;
    sum->cut_chains += part->cut_chains;
}

/*
 * Counts of an unknown length would swell the rates of a sum whose other frames have one. So they
 * are dropped, whichever came first. Returns whether that is this frame.
 */
static bool drop_untimed(struct frame **sum, const struct frame *frame)
{
    if (!*sum || !frame->time || !(*sum)->interval == !frame->interval)
        return false;
    if (frame->interval) {
        frame_unref(*sum);
        *sum = frame_new(frame->plan, frame->whole);
    }
    frame_note(*sum, "counts over an unknown length of time are left out of the sum");
    return !frame->interval;
}

void frame_accumulate(struct frame **sum, const struct frame *frame)
{
    if (drop_untimed(sum, frame))
        return;
    struct frame *into = *sum ? *sum : (*sum = frame_new(frame->plan, frame->whole));

    add_times(into, frame);
    add_sampling(&into->sampling, &frame->sampling);
    if (frame->is_summary && *into->target && strcmp(into->target, frame->target) != 0)
        frame_note(into, "this is the sum of different commands, and named after the last");
    if (!frame->is_summary && frames_sample_apart(into, frame))
        frame_note(into, "different tasks were sampled in turn, and their functions are summed");
    update_text(into, &into->target, frame->target);
    into->one_user |= frame->one_user;
    array_each (note, &frame->notes)
        frame_note(into, "%s", *note);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (!((frame->derived | into->derived) & 1U << kind))
            array_each (row, &frame->rows[kind])
                add_later_row(into, frame, *row);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (into->derived & 1U << kind)
            frame_derive_again(into, kind);
    note_partial_rows(into);
}

void frame_accumulate_code(struct frame **sum, const struct frame *frame)
{
    struct frame *into = *sum ? *sum : (*sum = frame_new(frame->plan, ROW_PROFILE));

    add_times(into, frame);
    add_sampling(&into->sampling, &frame->sampling);
    for (enum row_kind kind = ROW_FUNCTION; row_kind_is_code(kind); kind++)
        array_each (row, &frame->rows[kind])
            add_later_row(into, frame, *row);
}
