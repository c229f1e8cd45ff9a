/*
 * Pausing, stepping, seeking and speed, for the controls and the timeline. Live counters and
 * streams run on while the view is paused, whereas a file waits.
 */
#pragma once

#include "screen/model/dashboard.h"

void playback_start(struct dashboard *dashboard);

bool playback_can_seek(const struct dashboard *dashboard);

/* The times that playback_go_to can reach: a file's, or else the history's. */
struct timeline playback_timeline(const struct dashboard *dashboard);

void playback_toggle_pause(struct dashboard *dashboard);

/* direction is 1 or -1. */
void playback_step(struct dashboard *dashboard, int direction);
void playback_jump(struct dashboard *dashboard, int direction);
void playback_change_speed(struct dashboard *dashboard, int direction);

/* Shows the first frame that ends at or after this time. */
void playback_go_to(struct dashboard *dashboard, uint64_t time);

/* The preset has changed, so frames counted the new way are to be shown. */
void playback_follow_switch(struct dashboard *dashboard);

/* The frame sought has come. */
void playback_arrive(struct dashboard *dashboard);

/* The source has no more frames. */
void playback_end(struct dashboard *dashboard);
