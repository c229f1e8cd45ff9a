/*
 * What the key W saves. screen/settings.c reads and writes the file, and the dashboard works on a
 * copy. The preset and the interval are only defaults, for when no option gives them.
 */
#pragma once

#include "screen/model/view.h"

struct screen_settings {
    char preset[256];  /* "" if none is saved */
    uint64_t interval; /* 0 if none is saved */

    /* The rest is the screen's own. */
    struct theme theme;
    const struct view_ops *view; /* one in Tab's cycle */
    enum row_kind grouping, tasks;
    char sort[SORT_KEY_SIZE];
    bool inverted, tree, kernel_threads, ascii;
    struct error problem; /* with the file or its theme; "" for none */
};
