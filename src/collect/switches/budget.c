#include "collect/switches/budget.h"

#include <math.h>

#include "hwtop/duration.h"
#include "os/os.h"

/* In samples a second. A CPU may also save up one second's worth. */
#define MACHINE_LIMIT 256000.0
#define CPU_LIMIT 16000.0
#define CALM (CPU_LIMIT * 3 / 4)
#define IN_BURSTS 5000.0 /* over bursts and gaps together */

#define BURST_SAMPLES 400.0
#define FIRST_BURST (2 * NS_PER_MS)
#define LONGEST_GAP (300 * NS_PER_MS)

/*
 * All CPUs' bursts start at multiples of this, to share wake-ups. It is a prime, to stay out of
 * step with work that has a round period.
 */
#define BURST_ALIGNMENT (37 * NS_PER_MS)

bool budget_is_heavy(const struct budget *budget, size_t cpus)
{
    return budget->rate * (double)cpus > MACHINE_LIMIT;
}

double budget_share(size_t heavy_cpus)
{
    return MACHINE_LIMIT / fmax(CPU_LIMIT * (double)heavy_cpus, MACHINE_LIMIT);
}

static void begin(struct budget *budget, enum sampling sampling, const struct budget_input *input,
                  uint64_t length)
{
    budget->sampling = sampling;
    budget->since = input->now;
    budget->until = input->now + length;
    budget->demand = input->demand;
}

/* A burst that ran over, because hwtop was kept waiting, is paid for with a longer gap. */
static void end_burst(struct budget *budget, const struct budget_input *input, double samples)
{
    uint64_t gap =
        (uint64_t)(fmin(samples / IN_BURSTS * NS_PER_SECOND, LONGEST_GAP) / input->share);
    bool may_be_calm = budget->rate <= CPU_LIMIT * input->share;

    budget->sampling = may_be_calm || input->has_long_slices ? SAMPLING_COUNTED_GAP : SAMPLING_GAP;
    budget->until = ((input->now + gap) / BURST_ALIGNMENT + 1) * BURST_ALIGNMENT;
}

void budget_update(struct budget *budget, const struct budget_input *input)
{
    double samples = input->demand > budget->demand ? (double)(input->demand - budget->demand) : 0;
    double seconds = seconds_of(input->now - budget->since);
    double limit = CPU_LIMIT * input->share;

    if (seconds <= 0 || (budget->sampling != SAMPLING_ALL && input->now < budget->until))
        return;
    if (budget->sampling != SAMPLING_GAP)
        budget->rate = samples / seconds;
    if (budget->sampling == SAMPLING_ALL) {
        budget->spent = fmax(budget->spent + samples - limit * seconds, 0);
        begin(budget, budget->spent > limit ? SAMPLING_BURST : SAMPLING_ALL, input, FIRST_BURST);
    } else if (budget->sampling == SAMPLING_BURST) {
        end_burst(budget, input, samples);
    } else if (budget->sampling == SAMPLING_COUNTED_GAP && budget->rate <= CALM * input->share) {
        budget->spent = limit / 2;
        begin(budget, SAMPLING_ALL, input, 0);
    } else {
        uint64_t milliseconds = (uint64_t)ceil(1000 * BURST_SAMPLES / budget->rate);

        begin(budget, SAMPLING_BURST, input, milliseconds * NS_PER_MS);
    }
}

uint64_t budget_deadline(const struct budget *budget)
{
    return budget->sampling == SAMPLING_ALL ? OS_FOREVER : budget->until;
}
