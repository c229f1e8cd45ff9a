/*
 * Adds what /proc/PID/stat says of a task right now: its resident memory, state, last CPU and
 * ancestors. The live source calls this once the collectors have made a frame's rows. It reads
 * nothing unless a column, the opened process or the process tree asks for it.
 */
#pragma once

#include "collect/collector.h"
#include "proc/task_names.h"

/* ancestors is a cache of their names, kept from frame to frame; or NULL if none is wanted. */
void task_status_add(struct frame *frame, const struct monitor *monitor,
                     struct task_names *ancestors);
