/* Random presets on random PMUs, judged by a scheduler that tries every assignment. */
#include "support/testing.h"

#include "plan/pack.h"

#define EVENTS 24
#define MOST_PER_METRIC 9
enum { CYCLES, INSTRUCTIONS, SLOTS };

struct trial {
    struct pack_event events[EVENTS];
    struct pack_request request;
};

/* Whether each of the events can have a counter of its own; busy marks those that are taken. */
static bool assignable(const struct trial *trial, const int *events, size_t count, uint32_t busy,
                       unsigned fixed, int general)
{
    if (general < 0 || !count)
        return general >= 0;
    const struct constraint *constraint = &trial->events[*events].constraint;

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
    struct capacity capacity = trial->request.capacity;

    memcpy(led.events, events, count * sizeof *events);
    for (size_t i = 0; i < count; i++)
        if (trial->events[events[i]].constraint.needs_slots && bin_find(&led, SLOTS) < 0)
            led.events[led.count++] = SLOTS;
    return assignable(trial, led.events, led.count, 0, capacity.fixed, capacity.general);
}

static void invent_pmu(struct trial *trial, uint64_t *seed)
{
    *trial = (struct trial){.events = {[CYCLES].constraint.fixed = FIXED_CYCLES,
                                       [INSTRUCTIONS].constraint.fixed = FIXED_INSTRUCTIONS,
                                       [SLOTS].constraint.fixed = FIXED_SLOTS}};
    for (size_t i = SLOTS + 1; i < EVENTS; i++) {
        size_t kind = random_below(seed, 8);

        trial->events[i].leader = SLOTS;
        trial->events[i].constraint =
            (struct constraint){.counters = kind < 3 ? (uint32_t)(1 + random_below(seed, 15)) : 0,
                                .pair = kind == 3,
                                .needs_slots = kind == 4};
    }
    trial->request = (struct pack_request){
        .capacity = {(int)random_below(seed, 13), (unsigned)random_below(seed, 16)},
        .fixed_only = FIXED_SLOTS,
        .events = trial->events,
        .cycles = CYCLES,
        .instructions = INSTRUCTIONS,
        .slots_apart = random_below(seed, 2)};
}

static struct pack_metric invent_metric(uint64_t *seed)
{
    struct pack_metric metric = {.level_1 = random_below(seed, 4) == 0};
    bool drawn[EVENTS] = {0};

    for (size_t draws = 1 + random_below(seed, MOST_PER_METRIC); draws--;) {
        int event = (int)random_below(seed, EVENTS);

        if (!drawn[event])
            metric.events[metric.count++] = event;
        drawn[event] = true;
    }
    return metric;
}

/* Returns whether the metric was split. */
static bool check_metric(const struct trial *trial, const bin_list *bins,
                         const struct pack_metric *metric)
{
    bool is_available = true, is_split = false;
    size_t places[MOST_PER_METRIC];

    for (size_t i = 0; i < metric->count; i++)
        is_available &= runs(trial, &metric->events[i], 1);
    assert_int_equal(pack_locate(&trial->request, bins, metric, places), is_available);
    for (size_t i = 0; is_available && i < metric->count; i++) {
        assert_true(bin_find(&bins->at[places[i]], metric->events[i]) >= 0);
        is_split |= places[i] != places[0];
    }
    if (!metric->level_1)
        assert_int_equal(is_split, is_available && !runs(trial, metric->events, metric->count));
    for (size_t i = 0; is_split && i < metric->count; i++)
        if (metric->events[i] != CYCLES && runs(trial, (int[]){metric->events[i], CYCLES}, 2))
            assert_true(bin_find(&bins->at[places[i]], CYCLES) >= 0);
    return is_split;
}

/* Returns whether there are several level 1 shares, and one group can hold them all. */
static bool check_level_1(const struct trial *trial, const bin_list *bins)
{
    struct bin all = {0};
    size_t places[MOST_PER_METRIC], shares = 0;

    array_each (metric, &trial->request.metrics)
        for (size_t i = 0; metric->level_1 && i < metric->count; i++)
            if (bin_find(&all, metric->events[i]) < 0)
                all.events[all.count++] = metric->events[i];
    if (trial->request.slots_apart || !runs(trial, all.events, all.count))
        return false;
    array_each (metric, &trial->request.metrics) {
        if (metric->level_1) {
            pack_locate(&trial->request, bins, metric, places);
            assert_int_equal(places[0], 0);
            shares++;
        }
    }
    return shares > 1;
}

TEST(groups_fit_nothing_is_lost_and_nothing_is_split_without_need)
{
    uint64_t seed = 20260105;
    int splits = 0, whole_levels = 0;

    for (int round = 0; round < 3000; round++) {
        struct trial trial;

        invent_pmu(&trial, &seed);
        for (size_t metrics = random_below(&seed, 12); metrics--;)
            *array_push(&trial.request.metrics) = invent_metric(&seed);
        bin_list bins = pack(&trial.request);
        array_each (metric, &trial.request.metrics)
            splits += check_metric(&trial, &bins, metric);
        whole_levels += check_level_1(&trial, &bins);
        array_each (bin, &bins) {
            assert_true(runs(&trial, bin->events, bin->count));
            for (size_t i = 0; i < bin->count; i++)
                if (trial.events[bin->events[i]].constraint.needs_slots)
                    assert_int_equal(bin->events[0], SLOTS);
        }
        array_free(&bins);
        array_free(&trial.request.metrics);
    }
    assert_true(splits > 1000 && whole_levels > 50); /* or the dice never reached the hard cases */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_fit_nothing_is_lost_and_nothing_is_split_without_need),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
