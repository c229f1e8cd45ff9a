/*
 * The terminal, through ncurses, for the event loop in screen.c. No other file knows of curses.
 * There is only one terminal, and it is restored even when hwtop crashes.
 */
#pragma once

#include <poll.h>

#include "screen/draw/grid.h"
#include "screen/keys.h"

#define TERMINAL_WATCHED 2

struct terminal;

/* Keys come from stdin, or from /dev/tty when stdin is something else. */
int terminal_open(struct terminal **terminal, struct error *error);
void terminal_close(struct terminal *terminal);

bool terminal_is_utf8(void);

/* The descriptors to wait on for terminal_read. */
struct pollfd *terminal_watched(struct terminal *terminal);

/* What the last wait found: something for terminal_read, or a hang-up. */
bool terminal_has_input(const struct terminal *terminal);
bool terminal_is_gone(const struct terminal *terminal);

/* The next key, if one is waiting. Also carries out resizing, Ctrl-Z and Ctrl-L. */
bool terminal_read(struct terminal *terminal, struct input *input);

int terminal_colors(const struct terminal *terminal); /* 0 under NO_COLOR */

void terminal_size(int *width, int *height);

/* Sends what differs from the last grid shown. */
void terminal_show(struct terminal *terminal, const struct grid *grid, const struct theme *theme);
