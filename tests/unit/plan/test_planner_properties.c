/* Random presets on random PMUs, judged by a scheduler that tries every assignment. */
#include "support/testing.h"

#include "plan/pack.h"

#define EVENTS 24
#define MOST_PER_METRIC 9
enum { CYCLES, INSTRUCTIONS, SLOTS };

struct trial {
    struct constraint constraints[EVENTS];
    struct packing packing;
};

/* Whether each of the events can have a counter of its own; busy marks those that are taken. */
static bool assignable(const struct trial *trial, const int *events, size_t count, uint32_t busy,
                       unsigned fixed, int general)
{
    if (general < 0 || !count)
        return general >= 0;
    const struct constraint *constraint = &trial->constraints[*events];

    if (constraint->needs_slots)
        return assignable(trial, events + 1, count - 1, busy, fixed, general);
    if ((constraint->fixed & fixed) &&
        assignable(trial, events + 1, count - 1, busy, fixed & ~constraint->fixed, general))
        return true;
    if (constraint->fixed == FIXED_SLOTS)
        return false;
    if (!constraint->counters)
        return assignable(trial, events + 1, count - 1, busy, fixed,
                          general - 1 - constraint->pair);
    for (uint32_t counter = 1; counter <= constraint->counters; counter <<= 1)
        if ((counter & constraint->counters & ~busy) &&
            assignable(trial, events + 1, count - 1, busy | counter, fixed, general - 1))
            return true;
    return false;
}

static bool runs(const struct trial *trial, const int *events, size_t count)
{
    struct bin led = {.count = count};
    struct capacity capacity = trial->packing.capacity;

    memcpy(led.events, events, count * sizeof *events);
    for (size_t i = 0; i < count; i++)
        if (trial->constraints[events[i]].needs_slots && bin_find(&led, SLOTS) < 0)
            led.events[led.count++] = SLOTS;
    return assignable(trial, led.events, led.count, 0, capacity.fixed, capacity.general);
}

static void invent_pmu(struct trial *trial, uint64_t *seed)
{
    *trial = (struct trial){.constraints = {[CYCLES] = {.fixed = FIXED_CYCLES},
                                            [INSTRUCTIONS] = {.fixed = FIXED_INSTRUCTIONS},
                                            [SLOTS] = {.fixed = FIXED_SLOTS}}};
    for (size_t i = SLOTS + 1; i < EVENTS; i++) {
        size_t kind = random_below(seed, 8);

        trial->constraints[i] =
            (struct constraint){.counters = kind < 3 ? (uint32_t)(1 + random_below(seed, 15)) : 0,
                                .pair = kind == 3,
                                .needs_slots = kind == 4};
    }
    trial->packing = (struct packing){
        .capacity = {(int)random_below(seed, 13), (unsigned)random_below(seed, 16)},
        .fixed_only = FIXED_SLOTS,
        .constraints = trial->constraints,
        .cycles = CYCLES,
        .slots = SLOTS,
        .slots_apart = random_below(seed, 2)};
}

static struct bin invent_metric(uint64_t *seed)
{
    struct bin metric = {0};

    for (size_t draws = 1 + random_below(seed, MOST_PER_METRIC); draws--;) {
        int event = (int)random_below(seed, EVENTS);

        if (bin_find(&metric, event) < 0)
            metric.events[metric.count++] = event;
    }
    return metric;
}

/* Returns whether the metric was split. */
static bool add_and_check(struct trial *trial, const struct bin *metric)
{
    bool is_available = true, is_split = false;
    size_t bins[MOST_PER_METRIC];

    for (size_t i = 0; i < metric->count; i++)
        is_available &= runs(trial, &metric->events[i], 1);
    assert_int_equal(packing_add(&trial->packing, metric->events, metric->count, bins),
                     is_available);
    for (size_t i = 0; is_available && i < metric->count; i++) {
        assert_true(bin_find(&trial->packing.bins.at[bins[i]], metric->events[i]) >= 0);
        is_split |= bins[i] != bins[0];
    }
    assert_int_equal(is_split, is_available && !runs(trial, metric->events, metric->count));
    for (size_t i = 0; is_split && i < metric->count; i++)
        if (metric->events[i] != CYCLES && runs(trial, (int[]){metric->events[i], CYCLES}, 2))
            assert_true(bin_find(&trial->packing.bins.at[bins[i]], CYCLES) >= 0);
    return is_split;
}

TEST(groups_fit_nothing_is_lost_and_nothing_is_split_without_need)
{
    uint64_t seed = 20260105;
    int splits = 0;

    for (int round = 0; round < 3000; round++) {
        struct trial trial;

        invent_pmu(&trial, &seed);
        for (size_t metrics = random_below(&seed, 12); metrics--;) {
            struct bin metric = invent_metric(&seed);

            splits += add_and_check(&trial, &metric);
        }
        array_each (bin, &trial.packing.bins) {
            assert_true(runs(&trial, bin->events, bin->count));
            for (size_t i = 0; i < bin->count; i++)
                if (trial.constraints[bin->events[i]].needs_slots)
                    assert_int_equal(bin->events[0], SLOTS);
        }
        array_free(&trial.packing.bins);
    }
    assert_true(splits > 1000); /* or the dice never reached the hard cases */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_fit_nothing_is_lost_and_nothing_is_split_without_need),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
