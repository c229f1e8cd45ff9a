/* The dashboard: all that the rest of the program knows of the screen. */
#pragma once

#include <stdint.h>

#include "hwtop/frame.h"
#include "screen/draw/theme.h"

#define SORT_KEY_SIZE 256

struct session;

enum view { VIEW_OVERVIEW, VIEW_CORES, VIEW_TASKS, VIEW_HISTORY, VIEW_COUNT };

/* What W saves. The preset and the interval are defaults, for when no option gives them. */
struct screen_settings {
    char preset[256];  /* "" if none is saved */
    uint64_t interval; /* 0 if none is saved */

    /* The rest is the screen's own. */
    struct theme theme;
    enum view view;
    enum row_kind grouping, tasks;
    char sort[SORT_KEY_SIZE];
    bool inverted, kernel_threads, ascii;
    struct error problem; /* with the file or its theme; "" for none */
};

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

/* Visits the built-in themes, then the user's. One with a mistake has that for a description. */
void screen_each_theme(void (*visit)(void *context, const char *name, const char *description),
                       void *context);
