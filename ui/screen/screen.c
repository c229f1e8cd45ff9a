/* The event loop: frames and keys in, one drawing out. */
#include "screen/screen.h"

#include "screen/model/playback.h"
#include "screen/page.h"
#include "screen/terminal.h"
#include "screen/views/views.h"

struct screen {
    struct terminal *terminal;
    struct dashboard dashboard;
    struct grid grid;
};

static void draw(struct screen *screen)
{
    int width, height;

    screen->grid.blends =
        !screen->grid.ascii && theme_tells_shares_apart(&screen->dashboard.settings.theme,
                                                        terminal_colors(screen->terminal));
    terminal_size(&width, &height);
    dashboard_draw(&screen->dashboard, grid_reset(&screen->grid, width, height));
}

static void show(struct screen *screen)
{
    draw(screen);
    terminal_show(screen->terminal, &screen->grid, &screen->dashboard.settings.theme);
}

/* What a key or a click means depends on the layout, so the screen is drawn between any two. */
static void take_inputs(struct screen *screen)
{
    struct input input;

    for (bool first = true; terminal_read(screen->terminal, &input); first = false) {
        if (!first)
            draw(screen);
        dashboard_take_input(&screen->dashboard, input);
    }
}

/* --by function starts in that view, which needs a frame to open on. */
static void take_frame(struct dashboard *dashboard, struct frame *frame)
{
    bool is_first = !dashboard_frame(dashboard);

    dashboard_take_frame(dashboard, frame);
    if (is_first && row_kind_is_code(dashboard->session->options->by) &&
        dashboard_offers(dashboard, &functions_view)) {
        dashboard->focus = NULL; /* so that it is about the total */
        dashboard_open_view(dashboard, &functions_view);
    }
}

static int run(struct screen *screen, struct session *session, struct error *error)
{
    size_t watched = TERMINAL_WATCHED; /* none, once the terminal is gone */
    bool changed = true;

    for (int event = SESSION_WOKEN; event != SESSION_QUIT;) {
        struct frame *frame = NULL;

        if (watched && changed)
            show(screen);
        event = session_next(session, terminal_watched(screen->terminal), watched, &frame, error);
        if (event < 0)
            return event;
        if (event == SESSION_FRAME)
            take_frame(&screen->dashboard, frame);
        else if (event == SESSION_ENDED)
            playback_end(&screen->dashboard);
        frame_unref(frame);
        changed = event != SESSION_WOKEN && !screen->dashboard.playback.seeking;
        if (watched && terminal_is_gone(screen->terminal)) {
            watched = 0;
            session_quit(session);
        } else if (watched && terminal_has_input(screen->terminal)) {
            take_inputs(screen);
            changed = true;
        }
    }
    return 0;
}

int screen_run(struct session *session, const struct screen_settings *settings, struct error *error)
{
    struct screen screen = {.grid.ascii = settings->ascii || !terminal_is_utf8()};
    int status = terminal_open(&screen.terminal, error);

    if (status < 0)
        return status;
    dashboard_open(&screen.dashboard, session, settings);
    status = run(&screen, session, error);
    terminal_close(screen.terminal);
    dashboard_close(&screen.dashboard);
    grid_free(&screen.grid);
    return status;
}
