/*
 * The frame on show and those before it, for lists and charts. Frames keep coming in while the view
 * is frozen, so freezing takes a copy from which nothing expires.
 */
#pragma once

#include "hwtop/history.h"

/* Zeroed, it is empty and follows the newest frame. */
struct scrollback {
    struct history recent;
    struct history frozen; /* a copy, so that what is on show never expires */
    size_t age;            /* of the frame on show, in the copy */
    bool is_frozen;
};

/* The frame on show, or one so many before it; NULL past the oldest. */
struct frame *scrollback_frame(const struct scrollback *scrollback, size_t before);

/* The frames that scrollback_frame and scrollback.age count in. */
const struct history *scrollback_history(const struct scrollback *scrollback);

void scrollback_freeze(struct scrollback *scrollback);
void scrollback_thaw(struct scrollback *scrollback);

/* Each moves a frozen view by one frame, and returns false if there is none to move to. */
bool scrollback_step_back(struct scrollback *scrollback);
bool scrollback_step_ahead(struct scrollback *scrollback);

void scrollback_free(struct scrollback *scrollback);
