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

bool transport_can_seek(const struct dashboard *dashboard)
{
    struct timeline timeline;

    return source_timeline(dashboard->session->source, &timeline) && timeline.seekable;
}

struct timeline transport_timeline(const struct dashboard *dashboard)
{
    const struct history *shown = playhead_history(&dashboard->playhead);
    struct timeline timeline = {0};

    if (transport_can_seek(dashboard))
        source_timeline(dashboard->session->source, &timeline);
    else if (shown->count)
        timeline = (struct timeline){history_at(shown, shown->count - 1)->time,
                                     history_at(&dashboard->playhead.recent, 0)->time, shown->count,
                                     false};
    return timeline;
}

static void apply_speed(struct dashboard *dashboard)
{
    const struct transport *transport = &dashboard->transport;
    double speed = transport->seeking ? 0 : transport->paused ? STANDSTILL : transport->speed;

    if (transport_can_seek(dashboard))
        source_set_speed(dashboard->session->source, speed);
}

void transport_start(struct dashboard *dashboard)
{
    dashboard->transport.speed = 1;
    apply_speed(dashboard);
}

/* A verdict rests on several frames in a row, so a leap in time calls for a new one. */
static void show_moment(struct dashboard *dashboard)
{
    dashboard->verdict = (struct verdict){0};
    for (size_t before = VERDICT_FRAMES; before-- > 0;)
        if (playhead_frame(&dashboard->playhead, before))
            verdict_update(&dashboard->verdict, playhead_frame(&dashboard->playhead, before));
    dashboard_refresh(dashboard);
}

static void read_up_to(struct dashboard *dashboard, uint64_t time)
{
    playhead_freeze(&dashboard->playhead);
    dashboard->transport.seeking = true;
    dashboard->transport.sought = time;
    apply_speed(dashboard);
}

static void seek(struct dashboard *dashboard, uint64_t time)
{
    struct timeline timeline = transport_timeline(dashboard);
    uint64_t lead_in = (timeline.last - timeline.first) / MAX(timeline.frames, 1) * LEAD_IN_FRAMES;
    struct error error;

    if (session_seek(dashboard->session, time - MIN(time, lead_in + 1), &error) < 0) {
        dashboard_warn(dashboard, "%s", error.message);
        return;
    }
    read_up_to(dashboard, time);
    history_clear(&dashboard->playhead.recent);
    dashboard->transport.ended = false;
}

void transport_arrive(struct dashboard *dashboard)
{
    dashboard->transport.seeking = false;
    apply_speed(dashboard);
    if (!dashboard->playhead.recent.count)
        return;
    playhead_thaw(&dashboard->playhead);
    if (dashboard->transport.paused)
        playhead_freeze(&dashboard->playhead);
    show_moment(dashboard);
}

void transport_end(struct dashboard *dashboard)
{
    dashboard->transport.ended = true;
    if (dashboard->transport.seeking)
        transport_arrive(dashboard);
}

static void pause_view(struct dashboard *dashboard)
{
    dashboard->transport.paused = true;
    playhead_freeze(&dashboard->playhead);
    apply_speed(dashboard);
}

void transport_toggle_pause(struct dashboard *dashboard)
{
    const struct frame *shown = dashboard_frame(dashboard);

    if (!shown || dashboard->transport.seeking)
        return;
    if (!dashboard->transport.paused) {
        pause_view(dashboard);
        return;
    }
    dashboard->transport.paused = false;
    if (transport_can_seek(dashboard) && shown != history_at(&dashboard->playhead.recent, 0))
        seek(dashboard, shown->time);
    else
        transport_arrive(dashboard);
}

void transport_step(struct dashboard *dashboard, int direction)
{
    const struct frame *shown = dashboard_frame(dashboard);
    struct timeline timeline = transport_timeline(dashboard);
    struct playhead *playhead = &dashboard->playhead;

    if (!shown || dashboard->transport.seeking)
        return;
    pause_view(dashboard);
    if (direction > 0 ? playhead_step_ahead(playhead) : playhead_step_back(playhead))
        show_moment(dashboard);
    else if (timeline.seekable && direction > 0 && !dashboard->transport.ended)
        read_up_to(dashboard, shown->time + 1);
    else if (timeline.seekable && direction < 0 && shown->time > timeline.first)
        seek(dashboard, shown->time - MIN(shown->time, shown->interval + shown->interval / 2));
}

void transport_go_to(struct dashboard *dashboard, uint64_t time)
{
    struct playhead *playhead = &dashboard->playhead;

    if (!dashboard_frame(dashboard))
        return;
    if (transport_can_seek(dashboard)) {
        seek(dashboard, time);
        return;
    }
    pause_view(dashboard);
    while (playhead_frame(playhead, 1) && playhead_frame(playhead, 1)->time >= time)
        playhead_step_back(playhead);
    while (playhead_frame(playhead, 0)->time < time && playhead_step_ahead(playhead))
        continue;
    show_moment(dashboard);
}

void transport_jump(struct dashboard *dashboard, int direction)
{
    const struct frame *shown = dashboard_frame(dashboard);
    struct timeline timeline = transport_timeline(dashboard);

    if (!shown)
        return;
    uint64_t now = dashboard->transport.seeking ? dashboard->transport.sought : shown->time;
    uint64_t leap = MAX((timeline.last - timeline.first) / JUMPS_PER_TIMELINE,
                        shown->interval + shown->interval / 2);

    transport_go_to(dashboard,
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

void transport_change_pace(struct dashboard *dashboard, int direction)
{
    struct transport *transport = &dashboard->transport;

    if (dashboard->session->machine) {
        dashboard->settings.interval = next_interval(dashboard->settings.interval, direction);
        source_set_interval(dashboard->session->source, dashboard->settings.interval);
    } else if (transport_can_seek(dashboard)) {
        transport->speed = fmin(fmax(ldexp(transport->speed, direction), SLOWEST), FASTEST);
        apply_speed(dashboard);
    } else {
        dashboard_say(dashboard, "A stream plays as it comes.");
    }
}

void transport_follow_switch(struct dashboard *dashboard)
{
    const struct frame *shown = dashboard_frame(dashboard);

    if (shown && transport_can_seek(dashboard))
        seek(dashboard, shown->time);
    else if (dashboard->transport.paused)
        transport_toggle_pause(dashboard);
}
