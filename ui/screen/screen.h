/*
 * The full-screen dashboard, as main.c sees it. The settings are loaded apart and first, because
 * they may supply the preset and the interval that the session is opened with.
 */
#pragma once

#include "screen/model/settings.h"

struct session;

/*
 * Reads the settings file and the theme, before curses starts. theme is a name or a path, or NULL
 * for the saved one; only a mistake in it fails, with -EINVAL. A broken settings file gives the
 * defaults, and the screen reports it.
 */
int screen_settings_load(struct screen_settings *settings, const char *theme, bool ascii,
                         struct error *error);

/* Refuses to replace a file that has a mistake in it. */
int screen_settings_save(const struct screen_settings *settings, struct error *error);

/* Shows the session until the user quits or a signal ends it. Restores the terminal. */
int screen_run(struct session *session, const struct screen_settings *settings,
               struct error *error);
