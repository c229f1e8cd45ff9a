/* A live source on the simulated machine, with all that it needs. */
#pragma once

#include "hwtop/source.h"
#include "hwtop/value.h"

/* The caller fills in the first part; what it leaves zeroed has a default. */
struct watch {
    const char *preset, *metrics;
    enum row_kind by;
    bool interactive;
    pid_t pid;
    const char *cgroup;
    uint64_t interval; /* a second */

    struct target target;
    struct machine *machine;
    struct source *source;
    struct frame *frame; /* the latest */
    struct error error;
};

/* These return 0, or -errno with the error set. Either way, the watch must be closed. */
int watch_open(struct watch *watch);
int watch_next(struct watch *watch); /* -ESRCH once the target has ended */

struct value watch_total(const struct watch *watch, const char *metric); /* in the latest frame */

void watch_close(struct watch *watch);
