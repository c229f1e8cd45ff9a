/*
 * Parses one value of a theme file, such as "bold 114/green on 236", for theme.c. Each colour has
 * two forms: one for terminals with 256 colours, and one for those with 16 or 8.
 */
#pragma once

#include "hwtop/ini.h"
#include "screen/draw/theme.h"

#define STYLE_PLAIN ((struct style){{SHADE_UNSET, SHADE_UNSET}, {SHADE_UNSET, SHADE_UNSET}, 0})

int style_parse(struct style *style, const struct ini_entry *entry, struct error *error);
