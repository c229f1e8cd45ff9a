/* All that the screen shows, and where the user is in it. It knows nothing of the terminal. */
#pragma once

#include "hwtop/verdict.h"
#include "screen/draw/grid.h"
#include "screen/keys.h"
#include "screen/model/list.h"
#include "session/session.h"

#define DETAILS_MOST_DEPTH 3 /* a cgroup, its process, its thread */

struct dashboard;

/* A place that answers the mouse. Drawing notes them, so they are good until it next happens. */
struct hotspot {
    struct area area;
    void (*click)(struct dashboard *dashboard, const struct hotspot *spot); /* or NULL */
    struct roster *roster;
    size_t index;
    const char *name;
    int x; /* of the click, from the left of the area */
};

/* Something on top of the view, which takes the keys. It is the start of a larger allocation. */
struct dialog {
    void (*draw)(struct dialog *dialog, struct dashboard *dashboard, struct area screen);
    bool (*press)(struct dialog *dialog, struct dashboard *dashboard, int key); /* false closes */
    void (*release)(struct dialog *dialog);                                     /* may be NULL */
    size_t cursor, top; /* in its list, if it has one */
    int lines;          /* of that, as last drawn */
};

struct details {
    struct entry subjects[DETAILS_MOST_DEPTH]; /* the last is on show; Esc goes back */
    size_t depth;
    size_t cursor, top, metric_count;
    bool is_new; /* so the cursor has yet to go to the bottleneck */
    struct roster members;
    struct roster *came_from;
};

struct transport {
    bool paused, ended;
    bool seeking; /* taking frames as fast as they come, up to the time sought */
    uint64_t sought;
    double speed; /* of a replay */
};

struct dashboard {
    struct session *session;
    struct screen_settings settings;
    struct playhead playhead;
    struct transport transport;
    struct verdict verdict;
    struct baseline *marked; /* by b; it stands in for the session's */

    struct roster cores, tasks;
    struct roster *focus; /* the list with the cursor; NULL among the metrics of the details */
    struct task_filter filter;
    char search[128];
    struct details details;
    size_t first_chart;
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
void dashboard_take_input(struct dashboard *dashboard, struct input input);

/* Also tells the source which tasks are visible. */
void dashboard_draw(struct dashboard *dashboard, struct area screen);

/* For views, dialogs and controls */

struct frame *dashboard_frame(const struct dashboard *dashboard); /* NULL before the first */
const struct plan *dashboard_plan(const struct dashboard *dashboard);
const struct baseline *dashboard_baseline(const struct dashboard *dashboard); /* or NULL */
const struct entry *dashboard_subject(const struct dashboard *dashboard); /* of details, or NULL */

/* The list of tasks in sight: all of them, or the members of the subject. */
struct roster *dashboard_task_roster(struct dashboard *dashboard);

/* Whether the frames hold anything for this view. */
bool dashboard_offers(const struct dashboard *dashboard, enum view view);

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
