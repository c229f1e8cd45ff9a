#include "frame/uncounted_cpus.h"

#define IDLE_WEIGHT 0.001F /* If all CPUs are idle, they weigh alike. */
#define MOST_MISSING 0.75F

void uncounted_cpus_find(struct uncounted_cpus *uncounted, const struct frame *frame)
{
    const struct plan *plan = frame->plan;

    *uncounted = (struct uncounted_cpus){.busy_counter = -1};
    for (size_t i = 0; i < plan->counters.count; i++)
        if (plan->counters.at[i].figure == FIGURE_BUSY_TIME && frame->interval)
            uncounted->busy_counter = (int)i;
    array_each (cpu, &frame->rows[ROW_CPU]) {
        for (size_t i = 0; i < plan->counters.count; i++) {
            const struct count *count = &(*cpu)->counts[i];

            if (count->missing > uncounted->cause[i] && count->blind > 0 &&
                plan->counters.at[i].core_type != ANY_CORE_TYPE) {
                uncounted->cause[i] = count->missing;
                uncounted->any = true;
            }
        }
    }
}

void uncounted_cpus_add(const struct uncounted_cpus *uncounted, const struct frame *frame,
                        struct row *sum, const struct row *cpu)
{
    int busy = uncounted->busy_counter;

    if (!uncounted->any || busy < 0 || cpu->counts[busy].missing) {
        row_add(sum, cpu, frame->plan);
        return;
    }
    float weight = (float)(cpu->counts[busy].value / (double)frame->interval) + IDLE_WEIGHT;
    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        struct count count = cpu->counts[i];

        if (uncounted->cause[i]) {
            count.enabled *= weight;
            count.running *= weight;
            count.blind *= weight;
        }
        count_add(&sum->counts[i], &count);
    }
    sum->estimated |= cpu->estimated;
}

/* Only a CPU that counts can run backwards, so without busy times such a one is taken for busy. */
void uncounted_cpus_finish(const struct uncounted_cpus *uncounted, const struct frame *frame,
                           struct row *sum)
{
    for (size_t i = 0; uncounted->any && i < frame->plan->counters.count; i++) {
        struct count *count = &sum->counts[i];
        enum missing cause = uncounted->cause[i];

        if (count->missing || !cause || count->blind <= 0)
            continue;
        if (uncounted->busy_counter < 0 ? cause == MISSING_IMPLAUSIBLE
                                        : count->blind > MOST_MISSING * count->enabled)
            *count = (struct count){
                .enabled = count->enabled, .blind = count->enabled, .missing = cause};
    }
}
