/*
 * Finds the tasks that -p and -t name, or starts the command, and words their title. attach.c does
 * this once; the trees then outlast every change of plan.
 */
#pragma once

#include "collect/attach/process_tree.h"
#include "os/os.h"

struct targets {
    ARRAY(struct process_tree) trees;
    struct os_child child; /* the command, held before its exec until it is launched */
    char *title;           /* "PID 4121 (postgres)" */
};

/* Fails with -EINVAL for a task that does not exist. Needs targets_free either way. */
int targets_find(struct targets *targets, struct attach_context *context, struct error *error);

void targets_free(struct targets *targets);
