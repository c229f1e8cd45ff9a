/* The tasks that -p and -t name, or the command that hwtop starts. */
#pragma once

#include "collect/attach/process_tree.h"
#include "os/os.h"

struct quarry {
    struct family family;
    int pidfd; /* turns readable at its end; or -1, and /proc is asked now and then */
};

struct targets {
    ARRAY(struct quarry) all;
    struct os_child child; /* the command, held before its exec until it is launched */
    char *title;           /* "PID 4121 (postgres)" */
};

/* Fails with -EINVAL for a task that does not exist. Needs targets_free either way. */
int targets_find(struct targets *targets, struct pursuit *pursuit, struct error *error);

void targets_free(struct targets *targets);
