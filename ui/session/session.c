/* A session while it runs. open.c starts it. */
#include "session/session.h"

#include <assert.h>
#include <string.h>

#include "hwtop/recorder.h"
#include "session/signals.h"

enum { OWN_SIGNALS, OWN_HELD_OUTPUT, OWN_COUNT };

void session_quit(struct session *session)
{
    session->quitting = true;
    if (session->machine && !session->ended)
        source_hurry(session->source, 0);
    else
        session->done = true;
}

/* Ctrl-C has reached a command by itself, and without a screen to close there is no more to do. */
static void take_signal(struct session *session)
{
    struct caught caught = signals_take();
    bool is_commands = caught.by_keys && session->target.command;

    if (!caught.number || (is_commands && (session->options->batch || session->done)))
        return;
    if (!is_commands)
        session->signal = caught.number;
    session_quit(session);
}

/* Frames that a seek brings back have been recorded and summed already. */
static int keep_frame(struct session *session, struct frame *frame, struct error *error)
{
    const struct options *options = session->options;
    bool is_new = !session->revisiting || frame->time > session->latest;

    if (!is_new || (options->iterations && session->frames == options->iterations))
        return 0;
    session->revisiting = false;
    session->latest = frame->time;
    session->done |= ++session->frames == options->iterations;
    int status = session->recorder ? recorder_write(session->recorder, frame, error) : 0;
    if (*session->baseline_damage.message) /* it concerns this run, and not the recording */
        frame_note(frame, "%s", session->baseline_damage.message);
    if (options->summary || options->target.command)
        frame_accumulate(&session->summary, frame);
    return status;
}

/* One wait on the source, which also serves the session's own descriptors. */
static int step(struct session *session, struct pollfd *watched, size_t count, struct frame **frame,
                struct error *error)
{
    struct pollfd fds[OWN_COUNT + SESSION_MAX_WATCHED] = {
        [OWN_SIGNALS] = {.fd = signals_descriptor(), .events = POLLIN},
        [OWN_HELD_OUTPUT] = {.fd = session->held.pipe, .events = POLLIN},
    };
    int event = SOURCE_WOKEN, status;

    assert(count <= SESSION_MAX_WATCHED);
    for (size_t i = 0; i < count; i++)
        fds[OWN_COUNT + i] = (struct pollfd){.fd = watched[i].fd, .events = watched[i].events};
    if (session->ended)
        poll(fds, OWN_COUNT + count, -1);
    else
        event = source_next(session->source, fds, OWN_COUNT + count, frame, error);
    for (size_t i = 0; i < count; i++)
        watched[i].revents = fds[OWN_COUNT + i].revents;

    session->ended |= event == SOURCE_ENDED;
    session->done |= session->quitting && event != SOURCE_WOKEN;
    if (fds[OWN_SIGNALS].revents)
        take_signal(session);
    if (fds[OWN_HELD_OUTPUT].revents)
        held_output_serve(&session->held);
    if (event == SOURCE_FRAME && (status = keep_frame(session, *frame, error)) < 0) {
        frame_unref(*frame);
        recorder_close(session->recorder, &(struct error){0});
        session->recorder = NULL;
        return status;
    }
    return event;
}

int session_next(struct session *session, struct pollfd *watched, size_t watched_count,
                 struct frame **frame, struct error *error)
{
    while (!session->done) {
        size_t held = session->held.bytes;
        int event = step(session, watched, watched_count, frame, error);
        bool is_worth_telling = event != SOURCE_WOKEN || session->held.bytes == held;

        /* A talkative command is no reason to draw the screen again. */
        for (size_t i = 0; i < watched_count; i++)
            is_worth_telling |= watched[i].revents != 0;
        if (is_worth_telling)
            return event;
    }
    return SESSION_QUIT;
}

int session_seek(struct session *session, uint64_t time, struct error *error)
{
    int status = source_seek(session->source, time, error);

    if (status == 0) {
        session->ended = false;
        session->revisiting = session->frames > 0;
    }
    return status;
}

static const char *const *copy_list(struct arena *arena, const char *const *list, size_t count)
{
    const char **copy = arena_alloc(arena, count, sizeof *copy);

    for (size_t i = 0; i < count; i++)
        copy[i] = arena_strdup(arena, list[i]);
    return copy;
}

struct selection selection_copy(const struct selection *selection, struct arena *arena)
{
    return (struct selection){
        .preset = selection->preset ? arena_strdup(arena, selection->preset) : NULL,
        .events = copy_list(arena, selection->events, selection->event_count),
        .event_count = selection->event_count,
        .metrics = copy_list(arena, selection->metrics, selection->metric_count),
        .metric_count = selection->metric_count,
    };
}

int session_select(struct session *session, const struct selection *selection, struct error *error)
{
    const struct machine *machine = source_plan(session->source)->machine;
    const struct preset *preset;
    struct arena arena = {0};
    int status = catalog_select(session->catalog, machine, selection, &preset, error);

    if (status < 0 || (status = source_switch(session->source, preset, error)) < 0)
        return status;
    session->selection = selection_copy(selection, &arena);
    arena_free(&session->arena);
    session->arena = arena;
    return 0;
}

/* No key and no -n ends a command: it runs on, counted, until it is done or hwtop is signalled. */
static int wait_for_command(struct session *session, struct error *error)
{
    int event = SOURCE_WOKEN;

    session->done = true;
    if (!session->options->batch && !session->ended && !session->signal)
        fputs("hwtop: waiting for the command; Ctrl-C interrupts it\n", stderr);
    while (event >= 0 && !session->ended && !session->signal) {
        struct frame *frame;

        event = step(session, NULL, 0, &frame, error);
        if (event == SOURCE_FRAME)
            frame_unref(frame);
    }
    session->command_status = source_finish_command(session->source, session->signal);
    held_output_serve(&session->held);
    return event < 0 ? event : 0;
}

int session_finish(struct session *session, struct error *error)
{
    held_output_release(&session->held);
    int waited = session->target.command ? wait_for_command(session, error) : 0;
    int closed = recorder_close(session->recorder, error);

    session->recorder = NULL;
    return closed ? closed : waited;
}
