/*
 * Repeated runs of a command, and the one frame that is their mean. Batch mode builds it for -r
 * and from a recording of runs; the writers and the baseline read it. PIDs differ between runs, so
 * in a mean a task's id is its name, with "#2", "#3" and so on for later tasks of the same name.
 */
#pragma once

#include "hwtop/value.h"

/* Adds a copy of a frame that covers one whole run. A zeroed list is empty. */
void runs_add(frame_list *runs, const struct frame *run);

/*
 * The mean of one or more runs, with a note on any outliers or drift. It takes the runs, and leaves
 * the list empty. Each count is the mean over those runs that counted it.
 */
struct frame *runs_mean(frame_list *runs);

/* The command of a run that differs from the first run's, as in a paste of before and after; or
 * NULL. */
const char *runs_other_command(const frame_list *runs);

void runs_free(frame_list *runs);

/* A value over the runs that have it. */
struct spread {
    size_t runs;      /* 0 in a frame that is no mean */
    double deviation; /* the sample standard deviation; it needs two runs */
    double least, most;
};

struct spread spread_of(const struct frame *frame, const struct row *row,
                        const struct column *column);
