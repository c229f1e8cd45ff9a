#include "screen/model/profile_sum.h"

#include <string.h>
#include <sys/param.h>

/* A live source starts afresh with each plan. A recording repeats its plan every so often. */
static bool belong_together(const struct dashboard *dashboard, const struct frame *a,
                            const struct frame *b)
{
    if (!frame_profile(a) || !frame_profile(b))
        return false;
    if (dashboard->session->machine)
        return a->plan == b->plan;
    return strcmp(a->plan->preset, b->plan->preset) == 0 &&
           a->plan->columns.count == b->plan->columns.count && !frames_sample_apart(a, b);
}

/* With the baseline's own samples in the sum, a change would look smaller than it is. */
static uint64_t start_of(const struct profile_sum *sum, const struct dashboard *dashboard)
{
    bool is_compared =
        dashboard->marked && dashboard_frame(dashboard)->time > dashboard->marked_until;

    return is_compared ? MAX(sum->cleared, dashboard->marked_until) : sum->cleared;
}

static void add_frame(struct profile_sum *sum, struct frame *frame, const struct row *subject)
{
    const struct row *row = row_in_frame(subject, frame);

    frame_accumulate_code(&sum->frame, frame);
    sum->has_exited = row && row->exited && row->pid > 0;
}

bool profile_sum_update(struct profile_sum *sum, const struct dashboard *dashboard,
                        const struct row *subject)
{
    const struct frame *shown = dashboard_frame(dashboard), *frame;
    const struct session *session = dashboard->session;
    bool is_outdated = session->machine && !dashboard->scrollback.is_frozen &&
                       shown->plan != source_plan(session->source);
    bool starts_over = sum->frame && (is_outdated || shown->time < sum->frame->time ||
                                      !belong_together(dashboard, sum->frame, shown));
    size_t count = 0;

    if (shown->time < sum->cleared)
        sum->cleared = 0;
    uint64_t since = start_of(sum, dashboard);
    /* After an exit no samples will come to replace these. */
    starts_over |= since != sum->since && !sum->has_exited;
    if (starts_over) {
        frame_unref(sum->frame);
        *sum = (struct profile_sum){.cleared = sum->cleared, .since = since};
    }
    while (!is_outdated && !sum->has_exited &&
           (frame = scrollback_frame(&dashboard->scrollback, count)) &&
           frame->time > (sum->frame ? sum->frame->time : sum->since) &&
           belong_together(dashboard, frame, shown))
        count++;
    for (size_t before = count; before-- > 0 && !sum->has_exited;)
        add_frame(sum, scrollback_frame(&dashboard->scrollback, before), subject);
    return starts_over || count;
}

void profile_sum_clear(struct profile_sum *sum, const struct dashboard *dashboard)
{
    frame_unref(sum->frame);
    *sum = (struct profile_sum){.cleared = dashboard_frame(dashboard)->time};
}
