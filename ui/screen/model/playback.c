#include "screen/model/playback.h"

#include <math.h>

#define LEAD_IN_FRAMES 60 /* read ahead of a seek's goal, so that charts have a past */
#define VERDICT_FRAMES 4
#define JUMPS_PER_TIMELINE 10
#define SLOWEST 0.125
#define FASTEST 256
#define STANDSTILL 1e-6 /* a speed of 0 would mean no waiting */

static const uint64_t intervals_ms[] = {10,   20,   50,   100,   200,   500,
                                        1000, 2000, 5000, 10000, 30000, 60000};

bool playback_can_seek(const struct dashboard *dashboard)
{
    struct timeline timeline;

    return source_timeline(dashboard->session->source, &timeline) && timeline.seekable;
}

struct timeline playback_timeline(const struct dashboard *dashboard)
{
    const struct history *shown = scrollback_history(&dashboard->scrollback);
    struct timeline timeline = {0};

    if (playback_can_seek(dashboard))
        source_timeline(dashboard->session->source, &timeline);
    else if (shown->count)
        timeline = (struct timeline){history_at(shown, shown->count - 1)->time,
                                     history_at(&dashboard->scrollback.recent, 0)->time,
                                     shown->count,
                                     false,
                                     NULL,
                                     ""};
    return timeline;
}

static void apply_speed(struct dashboard *dashboard)
{
    const struct playback *playback = &dashboard->playback;
    double speed = playback->seeking ? 0 : playback->paused ? STANDSTILL : playback->speed;

    if (playback_can_seek(dashboard))
        source_set_speed(dashboard->session->source, speed);
}

void playback_start(struct dashboard *dashboard)
{
    dashboard->playback.speed = 1;
    apply_speed(dashboard);
}

/* A verdict rests on several frames in a row, so it is worked out anew after a jump in time. */
static void show_moment(struct dashboard *dashboard)
{
    dashboard->verdict = (struct verdict){0};
    for (size_t before = VERDICT_FRAMES; before-- > 0;)
        if (scrollback_frame(&dashboard->scrollback, before))
            verdict_update(&dashboard->verdict, scrollback_frame(&dashboard->scrollback, before));
    dashboard_refresh(dashboard);
}

static void read_up_to(struct dashboard *dashboard, uint64_t time)
{
    scrollback_freeze(&dashboard->scrollback);
    dashboard->playback.seeking = true;
    dashboard->playback.sought = time;
    apply_speed(dashboard);
}

static void seek(struct dashboard *dashboard, uint64_t time)
{
    struct timeline timeline = playback_timeline(dashboard);
    uint64_t lead_in = (timeline.last - timeline.first) / MAX(timeline.frames, 1) * LEAD_IN_FRAMES;
    struct error error;

    if (session_seek(dashboard->session, time - MIN(time, lead_in + 1), &error) < 0) {
        dashboard_warn(dashboard, "%s", error.message);
        return;
    }
    read_up_to(dashboard, time);
    history_clear(&dashboard->scrollback.recent);
    dashboard->playback.ended = false;
}

void playback_arrive(struct dashboard *dashboard)
{
    dashboard->playback.seeking = false;
    apply_speed(dashboard);
    if (!dashboard->scrollback.recent.count)
        return;
    scrollback_thaw(&dashboard->scrollback);
    if (dashboard->playback.paused)
        scrollback_freeze(&dashboard->scrollback);
    show_moment(dashboard);
}

void playback_end(struct dashboard *dashboard)
{
    dashboard->playback.ended = true;
    if (dashboard->playback.seeking)
        playback_arrive(dashboard);
}

static void pause_view(struct dashboard *dashboard)
{
    dashboard->playback.paused = true;
    scrollback_freeze(&dashboard->scrollback);
    apply_speed(dashboard);
}

void playback_toggle_pause(struct dashboard *dashboard)
{
    const struct frame *shown = dashboard_frame(dashboard);

    if (!shown || dashboard->playback.seeking)
        return;
    if (!dashboard->playback.paused) {
        pause_view(dashboard);
        return;
    }
    dashboard->playback.paused = false;
    if (playback_can_seek(dashboard) && shown != history_at(&dashboard->scrollback.recent, 0))
        seek(dashboard, shown->time);
    else
        playback_arrive(dashboard);
}

void playback_step(struct dashboard *dashboard, int direction)
{
    const struct frame *shown = dashboard_frame(dashboard);
    struct timeline timeline = playback_timeline(dashboard);
    struct scrollback *scrollback = &dashboard->scrollback;

    if (!shown || dashboard->playback.seeking)
        return;
    pause_view(dashboard);
    if (direction > 0 ? scrollback_step_ahead(scrollback) : scrollback_step_back(scrollback))
        show_moment(dashboard);
    else if (timeline.seekable && direction > 0 && !dashboard->playback.ended)
        read_up_to(dashboard, shown->time + 1);
    else if (timeline.seekable && direction < 0 && shown->time > timeline.first)
        seek(dashboard, shown->time - MIN(shown->time, shown->interval + shown->interval / 2));
}

void playback_go_to(struct dashboard *dashboard, uint64_t time)
{
    struct scrollback *scrollback = &dashboard->scrollback;

    if (!dashboard_frame(dashboard))
        return;
    if (playback_can_seek(dashboard)) {
        seek(dashboard, time);
        return;
    }
    pause_view(dashboard);
    while (scrollback_frame(scrollback, 1) && scrollback_frame(scrollback, 1)->time >= time)
        scrollback_step_back(scrollback);
    while (scrollback_frame(scrollback, 0)->time < time && scrollback_step_ahead(scrollback))
        continue;
    show_moment(dashboard);
}

void playback_jump(struct dashboard *dashboard, int direction)
{
    const struct frame *shown = dashboard_frame(dashboard);
    struct timeline timeline = playback_timeline(dashboard);

    if (!shown)
        return;
    uint64_t now = dashboard->playback.seeking ? dashboard->playback.sought : shown->time;
    uint64_t leap = MAX((timeline.last - timeline.first) / JUMPS_PER_TIMELINE,
                        shown->interval + shown->interval / 2);

    playback_go_to(dashboard,
                   direction > 0 ? MIN(now + leap, timeline.last) : now - MIN(now, leap));
}

static uint64_t next_interval(uint64_t interval, int direction)
{
    for (size_t i = 0; i < LENGTH(intervals_ms); i++) {
        uint64_t next = intervals_ms[direction > 0 ? i : LENGTH(intervals_ms) - 1 - i] * NS_PER_MS;

        if (direction > 0 ? next > interval : next < interval)
            return next;
    }
    return interval;
}

void playback_change_speed(struct dashboard *dashboard, int direction)
{
    struct playback *playback = &dashboard->playback;

    if (dashboard->session->machine) {
        dashboard->settings.interval = next_interval(dashboard->settings.interval, direction);
        source_set_interval(dashboard->session->source, dashboard->settings.interval);
    } else if (playback_can_seek(dashboard)) {
        playback->speed = fmin(fmax(ldexp(playback->speed, direction), SLOWEST), FASTEST);
        apply_speed(dashboard);
    } else {
        dashboard_say(dashboard, "A stream plays as it comes.");
    }
}

void playback_follow_switch(struct dashboard *dashboard)
{
    const struct frame *shown = dashboard_frame(dashboard);

    if (shown && playback_can_seek(dashboard))
        seek(dashboard, shown->time);
    else if (dashboard->playback.paused)
        playback_toggle_pause(dashboard);
}
