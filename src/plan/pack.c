#include "plan/pack.h"

#include <string.h>

#define MAX_GENERAL 32

int bin_find(const struct bin *bin, int event)
{
    for (size_t i = 0; i < bin->count; i++)
        if (bin->events[i] == event)
            return (int)i;
    return -1;
}

/* Whether one group can run */

/* Finds a counter among those allowed, moving earlier events to others (Kuhn's matching). */
static bool assign_counter(uint32_t allowed, uint32_t assigned[MAX_GENERAL], uint32_t *tried)
{
    for (uint32_t open; (open = allowed & ~*tried);) {
        int counter = __builtin_ctz(open);

        *tried |= UINT32_C(1) << counter;
        if (!assigned[counter] || assign_counter(assigned[counter], assigned, tried)) {
            assigned[counter] = allowed;
            return true;
        }
    }
    return false;
}

/* The kernel moves other users' events to any counter, so they only lessen the number. */
static bool counters_suffice(const struct pack_request *request, const struct bin *bin)
{
    unsigned fixed = request->capacity.fixed;
    uint32_t assigned[MAX_GENERAL] = {0};
    int general = 0;

    for (size_t i = 0; i < bin->count; i++) {
        const struct pack_event *event = &request->events[bin->events[i]];
        const struct constraint *needs = &event->constraint;

        if (event->alone && bin->count > 1U + needs->needs_slots)
            return false;
        if (needs->needs_slots) {
            if (bin->events[0] != event->leader)
                return false;
        } else if (needs->fixed & fixed) {
            fixed &= ~needs->fixed;
        } else if ((needs->fixed & request->fixed_only) ||
                   (needs->counters &&
                    !assign_counter(needs->counters, assigned, &(uint32_t){0}))) {
            return false;
        } else {
            general += needs->pair ? 2 : 1;
        }
    }
    return general <= request->capacity.general;
}

/* Events that want the same value share a register. */
static bool registers_suffice(const struct pack_request *request, const struct bin *bin)
{
    int left[] = {[EXTRA_OFFCORE] = 2, [EXTRA_FRONTEND] = 1, [EXTRA_LATENCY] = 1};

    for (size_t i = 0; i < bin->count; i++) {
        const struct pack_event *event = &request->events[bin->events[i]];
        bool takes_one = event->extra != EXTRA_NONE;

        for (size_t earlier = 0; takes_one && earlier < i; earlier++) {
            const struct pack_event *other = &request->events[bin->events[earlier]];

            takes_one = other->extra != event->extra || other->extra_value != event->extra_value;
        }
        if (takes_one && left[event->extra]-- == 0)
            return false;
    }
    return true;
}

static bool is_slots(const struct pack_request *request, int event)
{
    return request->events[event].constraint.fixed == FIXED_SLOTS;
}

static bool bin_insert(const struct pack_request *request, struct bin *bin, int event)
{
    if (event == NO_EVENT || bin_find(bin, event) >= 0)
        return event != NO_EVENT;
    if (bin->count == GROUP_MAX_COUNTERS)
        return false;
    size_t at = is_slots(request, event) ? 0 : bin->count;

    memmove(&bin->events[at + 1], &bin->events[at], (bin->count++ - at) * sizeof *bin->events);
    bin->events[at] = event;
    return true;
}

/* Adds events with the leaders that they need. False, with the bin unchanged, if it cannot run. */
static bool bin_extend(const struct pack_request *request, struct bin *bin, const int *events,
                       size_t count)
{
    struct bin larger = *bin;

    for (size_t i = 0; i < count; i++) {
        const struct pack_event *event = &request->events[events[i]];

        if ((event->constraint.needs_slots && !bin_insert(request, &larger, event->leader)) ||
            !bin_insert(request, &larger, events[i]))
            return false;
    }
    if (!counters_suffice(request, &larger) || !registers_suffice(request, &larger))
        return false;
    *bin = larger;
    return true;
}

/* Placing metrics */

/* Into the bin that it adds least to, the first of equals; else into a new one. */
static void place(const struct pack_request *request, bin_list *bins, const struct bin *unit)
{
    struct bin *best = NULL;
    size_t least = SIZE_MAX;

    array_each (bin, bins) {
        struct bin larger = *bin;

        if (request->slots_apart &&
            is_slots(request, *bin->events) != is_slots(request, *unit->events))
            continue;
        if (bin_extend(request, &larger, unit->events, unit->count) &&
            larger.count - bin->count < least) {
            best = bin;
            least = larger.count - bin->count;
        }
    }
    bin_extend(request, best ? best : array_push(bins), unit->events, unit->count);
}

/* Each piece goes with cycles, by which the pieces are later brought to a common scale. */
static void place_in_pieces(const struct pack_request *request, bin_list *bins,
                            const struct pack_metric *metric)
{
    for (size_t i = 0; i < metric->count; i++)
        if (!bin_extend(request, &(struct bin){0}, &metric->events[i], 1))
            return;
    for (size_t i = 0; i < metric->count; i++) {
        struct bin piece = {0};

        bin_extend(request, &piece, &metric->events[i], 1);
        if (request->cycles != NO_EVENT)
            bin_extend(request, &piece, &request->cycles, 1);
        place(request, bins, &piece);
    }
}

static void place_metric(const struct pack_request *request, bin_list *bins,
                         const struct pack_metric *metric)
{
    struct bin whole = {0};

    if (metric->count && bin_extend(request, &whole, metric->events, metric->count))
        place(request, bins, &whole);
    else
        place_in_pieces(request, bins, metric);
}

/* Whole if that takes no further bin, else in pieces if that takes none, else not at all. */
static void place_optional(const struct pack_request *request, bin_list *bins,
                           const struct pack_metric *metric)
{
    for (int in_pieces = 0; in_pieces <= 1; in_pieces++) {
        bin_list copy = {0};

        array_each (bin, bins)
            *array_push(&copy) = *bin;
        (in_pieces ? place_in_pieces : place_metric)(request, &copy, metric);
        if (copy.count == bins->count) {
            array_free(bins);
            *bins = copy;
            return;
        }
        array_free(&copy);
    }
}

/* The ways to pack that are tried, from the most natural on. A later one must save a group. */
enum { LARGEST_FIRST = 1 << 0, LEVEL_1_IN_PIECES = 1 << 1, WAYS = 1 << 2 };

/* Level 1 goes first, while the bins are empty, so that it fills as few as it can. */
static bin_list place_required(const struct pack_request *request, unsigned way)
{
    bool largest_first = way & LARGEST_FIRST;
    bin_list bins = {0};

    array_each (metric, &request->metrics)
        if (!metric->optional && metric->level_1)
            (way & LEVEL_1_IN_PIECES ? place_in_pieces : place_metric)(request, &bins, metric);
    for (size_t least = largest_first ? FORMULA_MAX_NAMES : 1; least > 0; least--)
        array_each (metric, &request->metrics)
            if (!metric->optional && !metric->level_1 && (!largest_first || metric->count == least))
                place_metric(request, &bins, metric);
    return bins;
}

/* The groups take turns on the PMU, so events that are in all of them are counted all the time. */
static void repeat_ipc(const struct pack_request *request, bin_list *bins)
{
    const int pair[] = {request->cycles, request->instructions};
    bool is_counted = false;

    array_each (bin, bins)
        is_counted |= bin_find(bin, pair[0]) >= 0 && bin_find(bin, pair[1]) >= 0;
    array_each (bin, bins)
        if (is_counted && !(request->slots_apart && is_slots(request, *bin->events)))
            bin_extend(request, bin, pair, LENGTH(pair));
}

bin_list pack(const struct pack_request *request)
{
    bin_list bins = place_required(request, 0);

    for (unsigned way = 1; way < WAYS && bins.count > 1; way++) {
        bin_list other = place_required(request, way);

        if (other.count < bins.count) {
            array_free(&bins);
            bins = other;
        } else {
            array_free(&other);
        }
    }
    array_each (metric, &request->metrics)
        if (metric->optional)
            place_optional(request, &bins, metric);
    repeat_ipc(request, &bins);
    return bins;
}

/* A bin with the whole metric is best; then one with cycles; then one with more of its events. */
static size_t rank_bin(const struct pack_request *request, const struct bin *bin,
                       const struct pack_metric *metric)
{
    size_t held = 0;

    for (size_t i = 0; i < metric->count; i++)
        held += bin_find(bin, metric->events[i]) >= 0;
    if (held == metric->count)
        return SIZE_MAX;
    return held + (bin_find(bin, request->cycles) >= 0 ? metric->count : 0);
}

bool pack_locate(const struct pack_request *request, const bin_list *bins,
                 const struct pack_metric *metric, size_t *places)
{
    for (size_t i = 0; i < metric->count; i++) {
        size_t best = 0;

        array_each (bin, bins) {
            size_t rank = bin_find(bin, metric->events[i]) < 0 ? 0 : rank_bin(request, bin, metric);

            if (rank > best) {
                best = rank;
                places[i] = (size_t)(bin - bins->at);
            }
        }
        if (!best)
            return false;
    }
    return true;
}
