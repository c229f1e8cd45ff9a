/*
 * What each metric must read in one of the known loops, for verify.c. Exact counts get a narrow
 * range. Ratios get one that any CPU should meet, and that a wrong event code would miss.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "os/loops.h"

struct check {
    const char *metric;
    enum os_loop loop;
    double low, high; /* a PAPI count is taken per iteration of the loop */
};

const struct check *check_at(size_t index); /* NULL past the last */

bool check_is_per_iteration(const struct check *check);
