/*
 * The colour of each role, read from the INI files of hwtop-themes(5). Drawing code names only
 * roles, and terminal.c asks here how they look. A cell has two roles: the ink of its glyph, and
 * the paper behind it.
 */
#pragma once

#include <stdbool.h>

#include "hwtop/error.h"

#define THEME_DEFAULT "default"
#define THEME_WITHOUT_COLOR "mono"
#define HEAT_LEVELS 5

enum role {
    ROLE_TEXT,
    ROLE_FAINT,
    ROLE_ACCENT,
    ROLE_WARNING,
    ROLE_BORDER,
    ROLE_TITLE,
    ROLE_HEADING,
    ROLE_SORTED,
    ROLE_SELECTION,
    ROLE_STRIP,
    ROLE_BADGE,
    ROLE_ALERT,
    ROLE_TRACK,
    ROLE_BAR,
    ROLE_GOOD,
    ROLE_FAIR,
    ROLE_POOR,
    ROLE_RETIRING,
    ROLE_BAD_SPEC,
    ROLE_FRONTEND,
    ROLE_BACKEND,
    ROLE_OTHER_SLOTS,
    ROLE_HEAT, /* the coolest of HEAT_LEVELS */
    ROLE_COUNT = ROLE_HEAT + HEAT_LEVELS,
};

enum { SHADE_UNSET = -2, SHADE_DEFAULT = -1 }; /* besides the terminal's colour numbers */

enum attribute { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_UNDERLINE = 4, STYLE_REVERSE = 8 };

struct color {
    int rich;  /* where there are 256 colours */
    int basic; /* where there are 16 or 8 */
};

struct style {
    struct color foreground, background;
    unsigned attributes;
};

struct theme {
    char name[256]; /* or its path */
    char description[128];
    struct style styles[ROLE_COUNT];
};

/* What a terminal is to show. */
struct look {
    int foreground, background;
    unsigned attributes;
};

/* name is a user's theme, a built-in one or a path. A failure leaves the theme as it was. */
int theme_load(struct theme *theme, const char *name, struct error *error);

/* Whatever the user's folder holds. name is one of the two above. */
void theme_load_builtin(struct theme *theme, const char *name);

/* Visits the built-in themes, then the user's. One with a mistake has that for a description. */
void screen_each_theme(void (*visit)(void *context, const char *name, const char *description),
                       void *context);

/* Loads the next one in that order. A broken one is passed over, and reported. */
int theme_load_next(struct theme *theme, struct error *error);

/* Text in the role ink, on a row or bar in the role paper, given so many colours. */
struct look theme_look(const struct theme *theme, enum role ink, enum role paper, int colors);

/* Whether each top-down share has a colour of its own. As paper, a share is that colour. */
bool theme_tells_shares_apart(const struct theme *theme, int colors);

const char *role_name(enum role role);
