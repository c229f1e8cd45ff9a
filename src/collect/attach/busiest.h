/*
 * Chooses the threads that get an evlist of their own when descriptors are short, or when counting
 * all would slow the machine. The collectors choose at the end of a frame, just after reading the
 * threads, because closing an evlist loses what it has counted since.
 */
#pragma once

#include "collect/attach/process.h"

/* Zeroed but for the context, it has no candidates. */
struct busiest {
    struct attach_context *context;
    bool is_late; /* the interval has begun */
    ARRAY(struct thread *) candidates;
    size_t open_count;
};

/* Adds the threads that need an evlist of their own; with busy_only, those that ran lately. */
void busiest_add_candidates(struct busiest *busiest, struct process *process, bool tells_apart,
                            bool busy_only);

/* Opens evlists on at most that many, and closes the others'. Returns how many are left out. */
size_t busiest_open(struct busiest *busiest, size_t most);
