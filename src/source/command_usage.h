/*
 * The figures of a whole run: how long it took, and what the kernel says that the command used.
 * The live source adds them to each frame. They go in a host row, so that only the total has them.
 */
#pragma once

#include "collect/collector.h"

/* The command's usage is known only in the frame in which it ends. */
void command_usage_add(struct frame *frame, const struct monitor *monitor);
