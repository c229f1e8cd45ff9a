/* The last two lines: the timeline, and the keys that matter most just now. */
#include <stdio.h>

#include "screen/model/playback.h"
#include "screen/widgets/widgets.h"

/* In the order shown, with a rank for when there is no room for all. */
struct offer {
    enum request request;
    int rank;
    bool (*applies)(const struct dashboard *dashboard); /* NULL for always */
};

static bool in_details(const struct dashboard *dashboard)
{
    return dashboard_subject(dashboard) != NULL;
}

static bool has_cursor(const struct dashboard *dashboard)
{
    return dashboard->focus && (in_details(dashboard) || dashboard->settings.view != VIEW_HISTORY);
}

static bool shows(const struct dashboard *dashboard, enum view part)
{
    enum view view = dashboard->settings.view;

    return !in_details(dashboard) && (view == VIEW_OVERVIEW || view == part) &&
           dashboard_offers(dashboard, part);
}

static bool shows_tasks(const struct dashboard *dashboard)
{
    return shows(dashboard, VIEW_TASKS);
}

static bool shows_cores(const struct dashboard *dashboard)
{
    return shows(dashboard, VIEW_CORES);
}

static bool is_paused(const struct dashboard *dashboard)
{
    return dashboard->transport.paused;
}

static bool is_live(const struct dashboard *dashboard)
{
    return dashboard->session->machine && !is_paused(dashboard);
}

static bool has_notes(const struct dashboard *dashboard)
{
    return dashboard_frame(dashboard) && dashboard_frame(dashboard)->notes.count;
}

static const struct offer offers[] = {
    {REQUEST_HELP, 0, NULL},
    {REQUEST_BACK, 0, in_details},
    {REQUEST_PRESETS, 1, NULL},
    {REQUEST_EVENTS, 5, is_live},
    {REQUEST_NEXT_VIEW, 2, NULL},
    {REQUEST_DETAILS, 4, has_cursor},
    {REQUEST_SEARCH, 6, shows_tasks},
    {REQUEST_NEXT_COLUMN, 9, shows_tasks},
    {REQUEST_THREADS, 9, shows_tasks},
    {REQUEST_GROUPING, 8, shows_cores},
    {REQUEST_PAUSE, 3, NULL},
    {REQUEST_EARLIER, 3, is_paused},
    {REQUEST_LATER, 3, is_paused},
    {REQUEST_JUMP_BACK, 5, transport_can_seek},
    {REQUEST_JUMP_AHEAD, 5, transport_can_seek},
    {REQUEST_LESS, 6, transport_can_seek},
    {REQUEST_MORE, 6, transport_can_seek},
    {REQUEST_BASELINE, 7, NULL},
    {REQUEST_NOTES, 6, has_notes},
    {REQUEST_THEME, 10, NULL},
    {REQUEST_QUIT, 0, NULL},
};

static int key_width(int key, const char *label)
{
    return text_columns(key_cap(key).text) + text_columns(label) + 3;
}

void footer_click_key(struct dashboard *dashboard, const struct hotspot *spot)
{
    dashboard_take_input(dashboard, (struct input){.key = (int)spot->index});
}

void footer_put_key(struct dashboard *dashboard, struct area *line, int key, const char *label)
{
    if (key_width(key, label) > line->width)
        return;
    struct area area = cut_left(line, key_width(key, label));

    dashboard_add_hotspot(dashboard,
                          (struct hotspot){area, footer_click_key, .index = (size_t)key});
    put_format(&area, ROLE_ACCENT, " %s", key_cap(key).text);
    put_format(&area, ROLE_TEXT, " %s ", label);
}

static const char *label_now(const struct dashboard *dashboard, enum request request)
{
    return request == REQUEST_PAUSE && is_paused(dashboard) ? "resume" : shortcuts[request].label;
}

void footer_draw_keys(struct dashboard *dashboard, struct area line)
{
    struct span spans[LENGTH(offers)] = {0};

    line = area_clear(line, ROLE_STRIP);
    for (size_t i = 0; i < LENGTH(offers); i++) {
        enum request request = offers[i].request;

        spans[i].rank = offers[i].rank;
        if (!offers[i].applies || offers[i].applies(dashboard))
            spans[i].least = key_width(shortcuts[request].keys[0], label_now(dashboard, request));
    }
    layout_spans(spans, LENGTH(spans), line.width, 0);
    for (size_t i = 0; i < LENGTH(offers); i++)
        if (spans[i].width)
            footer_put_key(dashboard, &line, shortcuts[offers[i].request].keys[0],
                           label_now(dashboard, offers[i].request));
}

static void click_timeline(struct dashboard *dashboard, const struct hotspot *spot)
{
    struct timeline timeline = transport_timeline(dashboard);
    double along = (double)spot->x / MAX(spot->area.width - 1, 1);

    transport_go_to(dashboard,
                    timeline.first + (uint64_t)(along * (double)(timeline.last - timeline.first)));
}

void footer_draw_timeline(struct dashboard *dashboard, struct area line)
{
    const struct transport *transport = &dashboard->transport;
    struct timeline timeline = transport_timeline(dashboard);
    uint64_t time = transport->seeking ? transport->sought : dashboard_frame(dashboard)->time;
    uint64_t now = MIN(MAX(time, timeline.first), timeline.last);
    char end[96];

    if (timeline.seekable)
        snprintf(end, sizeof end, " %s  %g× ", duration_words(timeline.last).text,
                 transport->speed);
    else
        snprintf(end, sizeof end, " %7s ago ", duration_words(timeline.last - now).text);
    put_format(&line, ROLE_TITLE, " %7s ", duration_words(now).text);
    put_right(&line, ROLE_TEXT, end);
    dashboard_add_hotspot(dashboard, (struct hotspot){.area = line, .click = click_timeline});

    double along = now == timeline.last
                       ? 1
                       : (double)(now - timeline.first) / (double)(timeline.last - timeline.first);
    area_fill(cut_left(&line, (int)(along * (line.width - 1))), ROLE_BAR, L'━');
    put_glyph(&line, ROLE_ACCENT, L'●');
    area_fill(line, ROLE_BORDER, L'─');
}
