/* The dashboard: all that the rest of the program knows of the screen. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hwtop/error.h"

struct session;

/* What W saves. The preset and the interval are defaults, for when no option gives them. */
struct screen_settings {
    char preset[256];  /* "" if none is saved */
    uint64_t interval; /* 0 if none is saved */
};

/*
 * Reads the settings file and the theme, before curses starts. theme is a name or a path, or NULL
 * for the saved one; only a mistake in it fails, with -EINVAL. A broken settings file gives the
 * defaults, and the screen reports it.
 */
int screen_settings_load(struct screen_settings *settings, const char *theme, bool ascii,
                         struct error *error);

/* Shows the session until the user quits or a signal ends it. Restores the terminal. */
int screen_run(struct session *session, const struct screen_settings *settings,
               struct error *error);

/* Visits the built-in themes, then the user's. */
void screen_each_theme(void (*visit)(void *context, const char *name), void *context);
