/*
 * The frame and title around a widget or a dialog. On a small screen the frame shrinks to a rule or
 * to nothing, and remarks that find no room are dropped.
 */
#pragma once

#include "screen/draw/layout.h"

struct panel {
    struct area caption; /* what is left of the top border, for legends */
    struct area inside;
};

/* Clears the area and frames it. */
struct panel panel_open(struct area area, enum framing framing, const char *title);

/* Adds a remark to the caption, after the title. */
void panel_remark(struct panel *panel, enum role ink, const char *format, ...) PRINTF_LIKE(3, 4);
