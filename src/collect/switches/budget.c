#include "collect/switches/budget.h"

#include <math.h>

#include "os/os.h"

#define BUDGET 16000.0 /* samples a second, and at a stretch */
#define CALM (BUDGET * 3 / 4)
#define THIN 6000.0 /* samples a second, over bursts and gaps */

#define BURST_SAMPLES 400.0
#define FIRST_BURST (2 * NS_PER_MS)
#define LONGEST_GAP (300 * NS_PER_MS)

/* All CPUs' bursts start on one beat, to share wake-ups. It is out of step with round periods. */
#define BEAT (37 * NS_PER_MS)

static void begin(struct pace *pace, enum sampling sampling, uint64_t now, uint64_t due,
                  uint64_t length)
{
    *pace = (struct pace){.sampling = sampling, .until = now + length, .since = now, .due = due};
}

/* A burst that ran over, because hwtop was kept waiting, is paid for with a longer gap. */
static void end_burst(struct pace *pace, uint64_t now, double samples)
{
    uint64_t gap = (uint64_t)fmin(samples / THIN * NS_PER_SECOND, LONGEST_GAP);

    pace->sampling = SAMPLING_GAP;
    pace->until = ((now + gap) / BEAT + 1) * BEAT;
}

void pace_update(struct pace *pace, uint64_t now, uint64_t due)
{
    double samples = due > pace->due ? (double)(due - pace->due) : 0;
    double seconds = (double)(now - pace->since) / NS_PER_SECOND;

    if (pace->sampling == SAMPLING_ALL) {
        double spent = fmax(pace->spent + samples - BUDGET * seconds, 0);

        begin(pace, spent > BUDGET ? SAMPLING_BURST : SAMPLING_ALL, now, due, FIRST_BURST);
        pace->spent = spent;
    } else if (now < pace->until) {
        return;
    } else if (pace->sampling == SAMPLING_BURST) {
        end_burst(pace, now, samples);
    } else if (samples <= CALM * seconds) {
        begin(pace, SAMPLING_ALL, now, due, 0);
        pace->spent = BUDGET / 2;
    } else {
        uint64_t milliseconds = (uint64_t)ceil(1000 * seconds * BURST_SAMPLES / samples);

        begin(pace, SAMPLING_BURST, now, due, milliseconds * NS_PER_MS);
    }
}

uint64_t pace_deadline(const struct pace *pace)
{
    return pace->sampling == SAMPLING_ALL ? OS_FOREVER : pace->until;
}
