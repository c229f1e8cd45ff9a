/*
 * The screen without a terminal: keys go in, and a drawn grid comes out. The event loop in screen.c
 * calls this, and so do the tests. What a click means depends on the last drawing.
 */
#pragma once

#include "screen/model/dashboard.h"

void dashboard_take_input(struct dashboard *dashboard, struct input input);

/* Also tells the source which tasks are visible. */
void dashboard_draw(struct dashboard *dashboard, struct area screen);

/* The parts around the view. The verdict and the timeline need a frame. */
void header_draw(const struct dashboard *dashboard, struct area line);
void header_draw_verdict(struct dashboard *dashboard, struct area line);
void footer_draw_keys(struct dashboard *dashboard, struct area line);
void footer_draw_timeline(struct dashboard *dashboard, struct area line);
