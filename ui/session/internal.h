/* What open.c, session.c and drilling.c share. Front ends use session.h alone. */
#pragma once

#include "session/session.h"

/* Opens the live source, or starts its command again. */
int session_launch(struct session *session, size_t pass, struct error *error);

/* Like source_switch. For the drill preset, it switches to the nodes that the drill wants. */
int session_switch(struct session *session, const struct preset *preset, struct error *error);

/* Starts the drill, if that is the preset with which the session was opened. */
int session_begin_drill(struct session *session, struct error *error);

/* Shows the drill a frame, and switches the counters if it moves. */
void session_drill_on(struct session *session, struct frame *frame);
