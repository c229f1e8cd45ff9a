/*
 * Cgroups under the names that people know them by. Every collector makes its cgroup rows here. The
 * name comes from the path alone, so no container runtime is asked.
 */
#pragma once

#include "hwtop/frame.h"

/* "nginx" for a systemd unit, "docker 4f2a9c01b7de" for a container. Returns name. */
char *cgroup_short_name(char *name, size_t size, const char *id);

/* Finds or adds a cgroup's row, under its short name. */
struct row *frame_cgroup_row(struct frame *frame, const char *id);
