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

/* Seats a choosy event, moving others on where need be: Kuhn's matching. */
static bool seat(uint32_t allowed, uint32_t seated[MAX_GENERAL], uint32_t *tried)
{
    for (uint32_t open; (open = allowed & ~*tried);) {
        int counter = __builtin_ctz(open);

        *tried |= UINT32_C(1) << counter;
        if (!seated[counter] || seat(seated[counter], seated, tried)) {
            seated[counter] = allowed;
            return true;
        }
    }
    return false;
}

/* Other users' events move aside for choosy ones, so they only lessen the number of counters. */
bool packing_fits(const struct packing *packing, const struct bin *bin)
{
    unsigned fixed = packing->capacity.fixed;
    uint32_t seated[MAX_GENERAL] = {0};
    int general = 0;

    for (size_t i = 0; i < bin->count; i++) {
        const struct constraint *constraint = &packing->constraints[bin->events[i]];

        if (constraint->needs_slots) {
            if (bin->events[0] != packing->slots)
                return false;
        } else if (constraint->fixed & fixed) {
            fixed &= ~constraint->fixed;
        } else if ((constraint->fixed & packing->fixed_only) ||
                   (constraint->counters && !seat(constraint->counters, seated, &(uint32_t){0}))) {
            return false;
        } else {
            general += constraint->pair ? 2 : 1;
        }
    }
    return general <= packing->capacity.general;
}

static bool bin_insert(const struct packing *packing, struct bin *bin, int event)
{
    size_t at = event == packing->slots ? 0 : bin->count;

    if (bin_find(bin, event) >= 0)
        return true;
    if (bin->count == GROUP_MAX_COUNTERS)
        return false;
    memmove(&bin->events[at + 1], &bin->events[at], (bin->count++ - at) * sizeof *bin->events);
    bin->events[at] = event;
    return true;
}

/* Adds events, with the leader that they need; false if the result does not fit. */
static bool bin_extend(const struct packing *packing, struct bin *bin, const int *events,
                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool needs_leader =
            packing->constraints[events[i]].needs_slots && packing->slots != NO_EVENT;

        if ((needs_leader && !bin_insert(packing, bin, packing->slots)) ||
            !bin_insert(packing, bin, events[i]))
            return false;
    }
    return packing_fits(packing, bin);
}

static bool has_slots(const struct packing *packing, const struct bin *bin)
{
    return bin->count && bin->events[0] == packing->slots;
}

/* Into the bin that it adds least to, the first of equals; else into a new one. */
static size_t place(struct packing *packing, const struct bin *unit)
{
    size_t best = packing->bins.count, least = SIZE_MAX;

    for (size_t i = 0; i < packing->bins.count; i++) {
        struct bin trial = packing->bins.at[i];
        size_t before = trial.count;

        if (packing->slots_apart && has_slots(packing, &trial) != has_slots(packing, unit))
            continue;
        if (bin_extend(packing, &trial, unit->events, unit->count) &&
            trial.count - before < least) {
            best = i;
            least = trial.count - before;
        }
    }
    if (best == packing->bins.count)
        (void)array_push(&packing->bins);
    bin_extend(packing, &packing->bins.at[best], unit->events, unit->count);
    return best;
}

static size_t place_piece(struct packing *packing, int event)
{
    struct bin alone = {0};

    bin_extend(packing, &alone, &event, 1);
    struct bin timed = alone;
    bool has_cycles =
        packing->cycles != NO_EVENT && bin_extend(packing, &timed, &packing->cycles, 1);
    return place(packing, has_cycles ? &timed : &alone);
}

static bool add_pieces(struct packing *packing, const int *events, size_t count, size_t *bins)
{
    for (size_t i = 0; i < count; i++)
        if (!bin_extend(packing, &(struct bin){0}, &events[i], 1))
            return false;
    for (size_t i = 0; i < count; i++)
        bins[i] = place_piece(packing, events[i]);
    return true;
}

bool packing_add(struct packing *packing, const int *events, size_t count, size_t *bins)
{
    struct bin whole = {0};

    if (count && bin_extend(packing, &whole, events, count)) {
        bins[0] = place(packing, &whole);
        for (size_t i = 1; i < count; i++)
            bins[i] = bins[0];
        return true;
    }
    return add_pieces(packing, events, count, bins);
}

bool packing_add_for_free(struct packing *packing, const int *events, size_t count, size_t *bins)
{
    size_t before = packing->bins.count;
    struct bin *kept = xcalloc(before + 1, sizeof *kept);
    bool is_free = false;

    for (size_t i = 0; i < before; i++)
        kept[i] = packing->bins.at[i];
    for (int in_pieces = 0; !is_free && in_pieces <= 1; in_pieces++) {
        is_free = (in_pieces ? add_pieces : packing_add)(packing, events, count, bins) &&
                  packing->bins.count == before;
        packing->bins.count = before;
        for (size_t i = 0; !is_free && i < before; i++)
            packing->bins.at[i] = kept[i];
    }
    free(kept);
    return is_free;
}
