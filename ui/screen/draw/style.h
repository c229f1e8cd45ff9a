/* One value of a theme file: "bold 114/green on 236". */
#pragma once

#include "hwtop/ini.h"
#include "screen/draw/theme.h"

#define STYLE_PLAIN ((struct style){{SHADE_UNSET, SHADE_UNSET}, {SHADE_UNSET, SHADE_UNSET}, 0})

int style_parse(struct style *style, const struct ini_entry *entry, struct error *error);
