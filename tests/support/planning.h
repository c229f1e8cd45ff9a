/* Plans and frames on a simulated machine, with counts that a test makes up. */
#pragma once

#include "hwtop/value.h"

struct rig {
    struct machine *machine;
    struct catalog *catalog;
    struct plan *plan;
    struct error error;
};

/* Boots a simulated machine with these settings. */
void rig_open(struct rig *rig, const char *machine, const char *settings);
void rig_close(struct rig *rig);

/* Plans -P, -e and -M, any of which may be NULL, for whole CPUs. */
int rig_plan(struct rig *rig, const char *preset, const char *events, const char *metrics);

/* A frame of one second. */
struct frame *rig_frame(const struct rig *rig, enum row_kind whole);

/* Gives every counter of this name and core type a fully counted second. */
void rig_count(const struct rig *rig, struct row *row, int core_type, const char *name,
               double count);
