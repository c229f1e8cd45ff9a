/* Writes the session's frames to a recording, for --record; see hwtop-recording(5). */
#pragma once

#include "hwtop/frame.h"

struct recorder;

/* "-" is stdout. An existing file is -EEXIST unless forced. */
int recorder_open(const char *path, bool force, struct recorder **recorder, struct error *error);

/* Once this returns, the frame replays even if hwtop is killed. */
int recorder_write(struct recorder *recorder, const struct frame *frame, struct error *error);

/* Releases the recorder even when it fails. */
int recorder_close(struct recorder *recorder, struct error *error);
