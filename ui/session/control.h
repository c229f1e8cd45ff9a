/*
 * -D and --control: which stretches of a run are counted. The counters themselves never stop. The
 * session ends a frame at each enable and disable, and this drops the frames in between, which
 * works alike for every target and for what is read from /proc.
 */
#pragma once

#include "cli/options.h"

enum control_request { CONTROL_NONE, CONTROL_ENABLE, CONTROL_DISABLE };

struct control {
    const struct options *options;
    int commands, acks; /* -1 for none */

    bool enabled, was_disabled;
    enum control_request request; /* takes effect, and is acknowledged, with the next frame */
    uint64_t start_at;            /* the time that -D gave, until it has come; else 0 */
    struct frame *kept;           /* the counted stretches that are not yet handed on */
    uint64_t handed_on_at;
};

#define CONTROL_CLOSED ((struct control){.commands = -1, .acks = -1, .enabled = true})

int control_open(struct control *control, const struct options *options, struct error *error);
void control_close(struct control *control);

/* Call it whenever the source has started to count. */
void control_start(struct control *control, struct source *source);

/* The descriptor to watch for input, or -1; and what to call when it has some. */
int control_descriptor(const struct control *control);
void control_serve(struct control *control, struct source *source);

/* Takes each frame of the source, and returns a frame of counted time once one is due; or NULL. */
struct frame *control_filter(struct control *control, struct source *source, struct frame *frame);

/* The counted time that is left at the end, or NULL. */
struct frame *control_flush(struct control *control);
