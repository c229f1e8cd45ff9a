/*
 * What Prometheus needs beyond one frame: counts that only grow, under labels of bounded number.
 * Tasks are summed by name, since PIDs never stop changing.
 */
#pragma once

#include "export/report.h"

#define SERIES_MAX_NAMED 200                  /* tasks or cgroups; the rest share SERIES_OTHER */
#define SERIES_LIFETIME (600 * NS_PER_SECOND) /* after it was last seen */
#define SERIES_OTHER "other"

/* Top-down shares cannot be added, and the cycles that they stand for can. */
enum total_kind {
    TOTAL_EVENTS,
    TOTAL_SHARE_CYCLES, /* a level 1 share times the cycles */
    TOTAL_BASE_CYCLES,  /* the cycles in which that share was measured */
};

struct series_total {
    enum total_kind kind;
    char *name; /* the event's, or the share's without "_pct" */
    double count;
};

struct series {
    enum row_kind kind;
    char *label;           /* "3", "postgres", "/system.slice" */
    const struct row *row; /* in the latest frame, or NULL */
    uint64_t seen;
    ARRAY(struct series_total) totals;
};

/* Zeroed, it is empty. */
struct series_set {
    ARRAY(struct series *) all; /* the total first */
    size_t listed;              /* the first so many are in the order of the latest report */
    struct map index;
    struct frame *merged; /* owns the rows that stand for several */
    double seconds;
};

void series_update(struct series_set *set, const struct report *report);
void series_free(struct series_set *set);
