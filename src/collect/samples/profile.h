/*
 * Samples, tallied by address and by call chain, and the rows that come of them. The collector adds
 * samples as it drains the rings. A row's count is its samples times their period, scaled up by the
 * time for which the event had no counter.
 */
#pragma once

#include "collect/samples/record.h"
#include "hwtop/frame.h"

struct tally {
    double events; /* the periods of its samples, summed */
    uint32_t samples;
};

/* The samples of one counter at one address, or with one call chain. */
struct hit {
    struct location location;
    size_t counter;
    struct tally recent; /* since the last frame, and not yet scaled */
    struct tally earlier;
    size_t depth;
    struct function *callers[]; /* innermost first */
};

struct hit_table {
    struct map index;
    ARRAY(struct hit *) recent;
    struct arena arena;
};

/* Zeroed, it is empty. */
struct profile {
    struct address_spaces spaces;
    struct hit_table addresses, chains;
    struct sample_stats sampling; /* since the last frame */
    struct frame *whole;          /* the ROW_PROFILE rows so far, summed; or NULL */
};

void profile_add(struct profile *profile, const struct code_sample *sample, size_t counter,
                 uint64_t period);

/* Adds events that no sample stands for. */
void profile_add_unattributed(struct profile *profile, size_t counter, double events,
                              bool with_chain);

/*
 * Moves the recent samples into a frame, as rows of the kinds in row_kinds. The frame's ROW_PROFILE
 * row must hold each counter's times and period; this adds its samples. With keep, they stay at
 * hand for profile_annotate.
 */
void profile_collect(struct profile *profile, struct frame *frame, unsigned row_kinds, bool keep);

/* As source_annotate. */
int profile_annotate(struct profile *profile, const struct row *function, enum row_kind kind,
                     struct frame **frame, struct error *error);

/* Forgets the samples, but keeps the symbols for the next ones. */
void profile_clear(struct profile *profile);
void profile_free(struct profile *profile);
