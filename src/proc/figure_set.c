#include "proc/figure_set.h"

#include "event/figure.h"

void figures_set(struct figures *figures, enum figure figure, uint64_t value)
{
    figures->known |= 1U << figure;
    figures->values[figure] = value;
}

void figures_add(struct figures *sum, const struct figures *part)
{
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (part->known & 1U << figure)
            figures_set(sum, figure, sum->values[figure] + part->values[figure]);
}

struct figures figures_since(const struct figures *now, const struct figures *before)
{
    struct figures delta = {0};

    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if ((now->known & before->known & 1U << figure) &&
            now->values[figure] >= before->values[figure])
            figures_set(&delta, figure, now->values[figure] - before->values[figure]);
    return delta;
}

unsigned figures_wanted(const struct plan *plan)
{
    unsigned wanted = 0;

    array_each (counter, &plan->counters)
        wanted |= 1U << counter->figure;
    return wanted & ~(1U << FIGURE_NONE);
}

void row_fill_figures(struct row *row, const struct frame *frame, const struct figures *delta)
{
    if (delta->known & 1U << FIGURE_BUSY_TIME && !row->cpus)
        row->busy_time = delta->values[FIGURE_BUSY_TIME];
    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        enum figure figure = frame->plan->counters.at[i].figure;

        if (row->counts[i].missing && figure && (delta->known & 1U << figure))
            row->counts[i] =
                count_scaled((double)delta->values[figure], frame->interval, frame->interval);
    }
}

struct count count_from_part(double figure, uint64_t length, double share_seen)
{
    return count_scaled(figure, length,
                        share_seen < 0.5 ? 0 : (uint64_t)(share_seen * (double)length));
}

void row_lack_stand_ins(struct row *row, const struct frame *frame, enum missing missing)
{
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (figure_is_event(frame->plan->counters.at[i].figure))
            count_add(&row->counts[i], &(struct count){.missing = missing});
}

void row_miss_figures(struct row *row, const struct frame *frame, unsigned figures)
{
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        if (row->counts[i].missing == MISSING_UNSUPPORTED &&
            figures & 1U << frame->plan->counters.at[i].figure)
            row->counts[i] = count_scaled(0, frame->interval, 0);
}
