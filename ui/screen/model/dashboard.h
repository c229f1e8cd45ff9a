/*
 * The state of the screen: the frames, the lists, the open views and the cursor. Views and dialogs
 * draw from it and keys change it. It knows nothing of the terminal, so tests can run it in memory.
 */
#pragma once

#include "hwtop/verdict.h"
#include "screen/model/settings.h"
#include "session/session.h"

/* A place that answers the mouse. Each drawing of the screen lists them anew. */
struct hotspot {
    struct area area;
    void (*click)(struct dashboard *dashboard, const struct hotspot *spot); /* or NULL */
    struct list *list;
    size_t index;
    const char *name;
    int key; /* pressed after click is called; or 0 */
    int x;   /* of the click, from the left of the area */
};

/* Something on top of the view, which takes the keys. It is the start of a larger allocation. */
struct dialog {
    void (*draw)(struct dialog *dialog, struct dashboard *dashboard, struct area screen);
    bool (*press)(struct dialog *dialog, struct dashboard *dashboard, int key); /* false closes */
    void (*release)(struct dialog *dialog);                                     /* may be NULL */
    size_t cursor, top; /* in its list, if it has one */
    int lines;          /* of that, as last drawn */
};

struct playback {
    bool paused, ended;
    bool seeking; /* taking frames as fast as they come, up to the time sought */
    uint64_t sought;
    double speed; /* of a replay */
};

struct dashboard {
    struct session *session;
    struct screen_settings settings;
    struct scrollback scrollback;
    struct playback playback;
    struct verdict verdict;
    struct baseline *marked; /* by b; it stands in for the session's */
    uint64_t marked_until;   /* the end of its last frame */

    struct list cores, tasks;
    struct list *focus; /* the list with the cursor; NULL if the view has a cursor of its own */
    struct task_filter filter;
    char search[128];
    struct view *view; /* the one on top */
    struct dialog *dialog;

    struct error message; /* in place of the key bar, for a moment; "" for none */
    bool message_is_warning;
    uint64_t message_time;
    ARRAY(struct hotspot) hotspots;
};

void dashboard_open(struct dashboard *dashboard, struct session *session,
                    const struct screen_settings *settings);
void dashboard_close(struct dashboard *dashboard);

/* Takes a reference of its own. */
void dashboard_take_frame(struct dashboard *dashboard, struct frame *frame);

/* For views, dialogs and controls */

struct frame *dashboard_frame(const struct dashboard *dashboard); /* NULL before the first */
const struct plan *dashboard_plan(const struct dashboard *dashboard);
const struct baseline *dashboard_baseline(const struct dashboard *dashboard); /* or NULL */

/* The CPU or task that the user put the cursor on, or else the view's subject; or NULL. */
const struct row *dashboard_picked(const struct dashboard *dashboard);

/* The verdict on a row in the frame on show. For the total or NULL, it is the dashboard's own. */
struct verdict dashboard_verdict_on(const struct dashboard *dashboard, const struct row *row);

/* Whether the frames hold anything for these panels, or for this view. */
bool dashboard_has_cpus(const struct dashboard *dashboard);
bool dashboard_has_tasks(const struct dashboard *dashboard);
bool dashboard_offers(const struct dashboard *dashboard, const struct view_ops *ops);

/* A view in Tab's cycle closes all others. Only a view that opened on top can be closed. */
void dashboard_open_view(struct dashboard *dashboard, const struct view_ops *ops);
void dashboard_close_view(struct dashboard *dashboard);

/* Moves the focus between two lists if Up or Down leads across their border, and says if it did. */
bool dashboard_cross(struct dashboard *dashboard, enum request request, struct list *upper,
                     bool upper_is_at_end, struct list *lower);

/* Lists the rows again, after a change of frame, order or filter. */
void dashboard_refresh(struct dashboard *dashboard);

/* Tells the source which kinds of row are wanted now, and refreshes. */
void dashboard_request_rows(struct dashboard *dashboard);

/* Switches the counters. Returns false after a warning. */
bool dashboard_select(struct dashboard *dashboard, const struct selection *selection);
bool dashboard_select_preset(struct dashboard *dashboard, const char *name);

/* A warning stays until a key is pressed. */
#define dashboard_say(dashboard, ...)                                                              \
    (error_set(&(dashboard)->message, __VA_ARGS__), dashboard_post(dashboard, false))
#define dashboard_warn(dashboard, ...)                                                             \
    (error_set(&(dashboard)->message, __VA_ARGS__), dashboard_post(dashboard, true))
void dashboard_post(struct dashboard *dashboard, bool is_warning);

void dashboard_add_hotspot(struct dashboard *dashboard, struct hotspot spot);

/* Takes the place of any other; NULL just closes that. */
void dashboard_show_dialog(struct dashboard *dashboard, struct dialog *dialog);
