/*
 * Pause, step, seek and pace. Live counters and streams run on behind a frozen view; a file waits.
 */
#pragma once

#include "screen/model/dashboard.h"

void transport_start(struct dashboard *dashboard);

bool transport_can_seek(const struct dashboard *dashboard);

/* The times that transport_go_to can reach: a file's, or else the history's. */
struct timeline transport_timeline(const struct dashboard *dashboard);

void transport_toggle_pause(struct dashboard *dashboard);

/* direction is 1 or -1. */
void transport_step(struct dashboard *dashboard, int direction);
void transport_jump(struct dashboard *dashboard, int direction);
void transport_change_pace(struct dashboard *dashboard, int direction);

/* Shows the first frame that ends at or after this time. */
void transport_go_to(struct dashboard *dashboard, uint64_t time);

/* The preset has changed, so frames counted the new way are to be shown. */
void transport_follow_switch(struct dashboard *dashboard);

/* The frame sought has come. */
void transport_arrive(struct dashboard *dashboard);

/* The source has no more frames. */
void transport_end(struct dashboard *dashboard);
