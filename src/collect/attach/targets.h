/*
 * Finds the tasks that -p and -t name, or the command, and words their title. attach.c does
 * this once; the trees then outlast every change of plan.
 */
#pragma once

#include "collect/attach/process_tree.h"

struct targets {
    ARRAY(struct process_tree) trees;

    char *title; /* "PID 4121 (postgres)" */
};

/* Fails with -EINVAL for a task that does not exist. Needs targets_free either way. */
int targets_find(struct targets *targets, struct attach_context *context, struct error *error);

void targets_free(struct targets *targets);
