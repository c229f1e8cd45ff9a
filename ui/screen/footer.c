/* The last two lines: the timeline, and the keys that matter most just now. */
#include <stdio.h>

#include "screen/model/playback.h"
#include "screen/page.h"
#include "screen/views/views.h"
#include "screen/widgets/widgets.h"

#define MOST_KEYS 40

struct key_bar {
    struct shortcut at[MOST_KEYS];
    struct span spans[MOST_KEYS];
    size_t count;
};

/* A common key that the bar may show. Where room is short, the higher ranks are left out. */
struct key_hint {
    enum request request;
    int rank;
    bool (*applies)(const struct dashboard *dashboard); /* NULL for always */
};

static bool can_go_back(const struct dashboard *dashboard)
{
    return dashboard->view->below;
}

static bool can_look_deeper(const struct dashboard *dashboard)
{
    return dashboard->view->ops != &topdown_view;
}

static bool has_cursor(const struct dashboard *dashboard)
{
    return dashboard->focus && !dashboard->view->ops->hides_cursor;
}

static bool shows_tasks(const struct dashboard *dashboard)
{
    return dashboard->view->ops->shows_tasks && dashboard_has_tasks(dashboard);
}

static bool shows_cpus(const struct dashboard *dashboard)
{
    return dashboard->view->ops->shows_cpus && dashboard_has_cpus(dashboard);
}

static bool is_paused(const struct dashboard *dashboard)
{
    return dashboard->playback.paused;
}

static bool is_live(const struct dashboard *dashboard)
{
    return dashboard->session->machine && !is_paused(dashboard);
}

static bool is_not_live(const struct dashboard *dashboard)
{
    return !is_live(dashboard);
}

static bool has_notes(const struct dashboard *dashboard)
{
    return dashboard_frame(dashboard) && dashboard_frame(dashboard)->notes.count;
}

/* The main path comes first: pick a task, find its cause, open a view of it, and compare. */
static const struct key_hint hints[] = {
    {REQUEST_BACK, 0, can_go_back},
    {REQUEST_UP, 2, has_cursor},
    {REQUEST_SUGGESTED_PRESET, 1, can_look_deeper},
    {REQUEST_BASELINE, 1, NULL},
    {REQUEST_DETAILS, 4, has_cursor},
    {REQUEST_NEXT_VIEW, 3, NULL},
    {REQUEST_PRESETS, 5, NULL},
    {REQUEST_EVENTS, 8, is_live},
    {REQUEST_SEARCH, 7, shows_tasks},
    {REQUEST_NEXT_COLUMN, 10, shows_tasks},
    {REQUEST_TREE, 9, shows_tasks},
    {REQUEST_NAMES, 10, shows_tasks},
    {REQUEST_THREADS, 10, shows_tasks},
    {REQUEST_GROUPING, 10, shows_cpus},
    {REQUEST_PAUSE, 6, is_live},
    {REQUEST_PAUSE, 3, is_not_live},
    {REQUEST_EARLIER, 3, is_paused},
    {REQUEST_LATER, 3, is_paused},
    {REQUEST_JUMP_BACK, 5, playback_can_seek},
    {REQUEST_JUMP_AHEAD, 5, playback_can_seek},
    {REQUEST_LESS, 6, playback_can_seek},
    {REQUEST_MORE, 6, playback_can_seek},
    {REQUEST_NOTES, 7, has_notes},
    {REQUEST_THEME, 11, NULL},
    {REQUEST_HELP, 0, NULL},
    {REQUEST_QUIT, 0, NULL},
};

static void add_key(struct key_bar *bar, int rank, int key, const char *label)
{
    if (!label || bar->count == MOST_KEYS)
        return;
    bar->at[bar->count] = (struct shortcut){{key}, .label = label};
    bar->spans[bar->count++] = (struct span){.rank = rank, .least = key_width(key, label)};
}

/*
 * The keys of the view on top, of which the first matters most, then those that open other views.
 * The key for the cause leads to the top-down view too, so that view's own key is among the first
 * to be left out.
 */
static void add_view_keys(struct key_bar *bar, const struct dashboard *dashboard)
{
    const struct view_ops *top = dashboard->view->ops;

    for (const struct view_key *key = top->keys; key && key->press; key++)
        add_key(bar, key == top->keys ? 1 : 2, key->shortcut.keys[0], key->shortcut.label);
    for (size_t i = 0; i < LENGTH(views); i++)
        if (views[i] != top && dashboard_offers(dashboard, views[i]))
            add_key(bar, views[i] == &topdown_view ? 11 : 1, views[i]->opener.keys[0],
                    views[i]->opener.label);
}

void footer_draw_keys(struct dashboard *dashboard, struct area line)
{
    struct key_bar bar = {0};

    for (const struct key_hint *hint = hints; hint < hints + LENGTH(hints); hint++) {
        const struct shortcut *shortcut = &shortcuts[hint->request];
        bool resumes = hint->request == REQUEST_PAUSE && is_paused(dashboard);

        if (hint->request == REQUEST_BASELINE)
            add_view_keys(&bar, dashboard);
        if (!hint->applies || hint->applies(dashboard))
            add_key(&bar, hint->rank, shortcut->keys[0], resumes ? "resume" : shortcut->label);
    }
    line = area_clear(line, ROLE_STRIP);
    layout_spans(bar.spans, bar.count, line.width, 0);
    for (size_t i = 0; i < bar.count; i++)
        if (bar.spans[i].width)
            put_key(dashboard, &line, bar.at[i].keys[0], bar.at[i].label);
}

static void click_timeline(struct dashboard *dashboard, const struct hotspot *spot)
{
    struct timeline timeline = playback_timeline(dashboard);
    double along = (double)spot->x / MAX(spot->area.width - 1, 1);

    playback_go_to(dashboard,
                   timeline.first + (uint64_t)(along * (double)(timeline.last - timeline.first)));
}

void footer_draw_timeline(struct dashboard *dashboard, struct area line)
{
    const struct playback *playback = &dashboard->playback;
    struct timeline timeline = playback_timeline(dashboard);
    uint64_t time = playback->seeking ? playback->sought : dashboard_frame(dashboard)->time;
    uint64_t now = MIN(MAX(time, timeline.first), timeline.last);
    char end[96];

    if (timeline.seekable)
        snprintf(end, sizeof end, " %s  %g× ", duration_text(timeline.last).text, playback->speed);
    else
        snprintf(end, sizeof end, " %7s ago ", duration_text(timeline.last - now).text);
    put_format(&line, ROLE_TITLE, " %7s ", duration_text(now).text);
    put_right(&line, ROLE_TEXT, end);
    dashboard_add_hotspot(dashboard, (struct hotspot){.area = line, .click = click_timeline});

    double along = now == timeline.last
                       ? 1
                       : (double)(now - timeline.first) / (double)(timeline.last - timeline.first);
    area_fill(cut_left(&line, (int)(along * (line.width - 1))), ROLE_BAR, L'━');
    put_glyph(&line, ROLE_ACCENT, L'●');
    area_fill(line, ROLE_BORDER, L'─');
}
