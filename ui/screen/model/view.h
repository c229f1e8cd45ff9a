/*
 * A view is what fills the body of the screen, and its view_ops is all that the rest of the screen
 * knows of it. The views in Tab's cycle replace each other. Any other opens on top, about the row
 * under the cursor, and Esc closes it again.
 */
#pragma once

#include "screen/draw/layout.h"
#include "screen/keys.h"
#include "screen/model/list.h"

struct dashboard;

/* An open view. It is the first member of the view's own struct, which starts out zeroed. */
struct view {
    const struct view_ops *ops;
    struct view *below;       /* NULL for a view in Tab's cycle */
    struct list *focus_below; /* gets the cursor back when this view closes */
    struct entry subject;     /* the row that it was opened on; empty for a view in Tab's cycle */
    struct list *tasks;       /* the list that search acts on, and whose tasks are looked up */
    unsigned row_kinds;       /* as in view_ops, for those that it wants only at times */
};

/* A key that only one view has. The key bar shows it unless it has no label. */
struct view_key {
    struct shortcut shortcut;
    void (*press)(struct view *view, struct dashboard *dashboard);
};

/* Only name, size and draw are required. No function is called before there is a frame. */
struct view_ops {
    const char *name;             /* in the settings file, and above its keys in the help */
    size_t size;                  /* of the view's own struct */
    bool in_tab_cycle;            /* Tab reaches it */
    bool shows_cpus, shows_tasks; /* so the key bar offers the keys of those panels */
    bool hides_cursor;            /* so the key bar does not offer Enter */
    struct shortcut opener;       /* opens it from any view, and closes it again */
    const struct view_key *keys;  /* these outrank the common keys; a zeroed one ends them */
    unsigned row_kinds;           /* 1 << kind, for rows that are counted only while it is open */

    /* Whether there is anything for it to show now. */
    bool (*is_offered)(const struct dashboard *dashboard);
    /* Called on the top view after each frame and key. It may set the dashboard's focus. */
    void (*refresh)(struct view *view, struct dashboard *dashboard);
    void (*draw)(struct view *view, struct dashboard *dashboard, struct area area,
                 enum framing framing);
    /* Sees each common request first, and returns whether it has dealt with it. */
    bool (*request)(struct view *view, struct dashboard *dashboard, enum request request);
    /* Frees what the view's own struct points to. */
    void (*close)(struct view *view, struct dashboard *dashboard);
};
