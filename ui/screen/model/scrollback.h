/* The frame on show, and those before it. Frames keep coming in while the view is frozen. */
#pragma once

#include "hwtop/history.h"

/* Zeroed, it is empty and follows the newest frame. */
struct playhead {
    struct history recent;
    struct history frozen; /* a copy, so that what is on show never expires */
    size_t age;            /* of the frame on show, in the copy */
    bool is_frozen;
};

/* The frame on show, or one so many before it; NULL past the oldest. */
struct frame *playhead_frame(const struct playhead *playhead, size_t before);

/* The frames that playhead_frame and playhead.age count in. */
const struct history *playhead_history(const struct playhead *playhead);

void playhead_freeze(struct playhead *playhead);
void playhead_thaw(struct playhead *playhead);

/* Each moves a frozen view by one frame, and returns false if there is none to move to. */
bool playhead_step_back(struct playhead *playhead);
bool playhead_step_ahead(struct playhead *playhead);

void playhead_free(struct playhead *playhead);
