/* A session while it runs. open.c starts it. */
#include "session/session.h"

#include <assert.h>
#include <signal.h>
#include <string.h>

#include "hwtop/recorder.h"
#include "hwtop/runs.h"
#include "session/internal.h"
#include "session/signals.h"

#define COMMAND_POLL_MS 20

enum { OWN_SIGNALS, OWN_HELD_OUTPUT, OWN_CONTROL, OWN_COUNT };

void session_quit(struct session *session)
{
    session->quitting = true;
    if (session->machine && !session->ended)
        source_hurry(session->source, 0);
    else
        session->done = true;
}

/* A command decides what a signal means, and is counted until it ends. Only the screen closes. */
static void take_signal(struct session *session)
{
    struct caught caught = signals_take();
    bool has_command = source_command_is_running(session->source);

    if (caught.number && !caught.by_keys)
        source_signal_command(session->source, caught.number);
    if (!caught.number || caught.number == SIGUSR1 || caught.number == SIGUSR2)
        return;
    session->signal = caught.number;
    if (!has_command || (!session->options->batch && !session->done))
        session_quit(session);
}

static int record(struct session *session, struct frame *frame, struct error *error)
{
    const struct options *options = session->options;

    if (!options->replay && (options->by_given || options->runs))
        frame->by = row_kind_name(options->by);
    int status = session->recorder ? recorder_write(session->recorder, frame, error) : 0;
    if (status < 0) {
        recorder_close(session->recorder, &(struct error){0});
        session->recorder = NULL;
    }
    return status;
}

/* The note is added once the frame is recorded: it concerns this comparison, not the counts. */
static void note_baseline_damage(const struct session *session, struct frame *frame)
{
    if (*session->baseline_damage.message)
        frame_note(frame, "%s", session->baseline_damage.message);
}

/* A command's reports end in a summary, also when they are replayed. */
static bool needs_summary(const struct options *options, const struct frame *frame)
{
    return options->only_summary || options->target.command || options->limits.count ||
           (options->replay && options->batch && plan_column(frame->plan, "elapsed_seconds"));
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
    int status = options->runs ? 0 : record(session, frame, error);
    note_baseline_damage(session, frame);
    if (frame->run && options->batch) {
        runs_add(&session->runs, frame);
    } else if (needs_summary(options, frame)) {
        summary_accumulate(&session->summary, frame);
        session->summary->is_summary = true;
    }
    return status;
}

int session_add_run(struct session *session, struct frame *run, struct error *error)
{
    runs_add(&session->runs, run);
    run->run = (int)session->runs.count;
    run->time = session->runs_time += run->interval;
    return record(session, run, error);
}

/* Leaves out the time in which counting was disabled. Returns the event that remains. */
static int apply_control(struct session *session, int event, struct frame **frame)
{
    if (event == SOURCE_FRAME &&
        (*frame = control_filter(&session->control, session->source, *frame)))
        return SOURCE_FRAME;
    if ((event == SOURCE_ENDED || (event == SOURCE_FRAME && session->done && session->quitting)) &&
        (*frame = control_flush(&session->control)))
        return SOURCE_FRAME;
    return event == SOURCE_FRAME ? SOURCE_WOKEN : event;
}

/* One wait on the source, which also serves the session's own descriptors. */
static int step(struct session *session, struct pollfd *watched, size_t count, struct frame **frame,
                struct error *error)
{
    struct pollfd fds[OWN_COUNT + SESSION_MAX_WATCHED] = {
        [OWN_SIGNALS] = {.fd = signals_descriptor(), .events = POLLIN},
        [OWN_HELD_OUTPUT] = {.fd = session->held.pipe, .events = POLLIN},
        [OWN_CONTROL] = {.fd = session->ended ? -1 : control_descriptor(&session->control),
                         .events = POLLIN},
    };
    int event = SOURCE_WOKEN, status;

    assert(count <= SESSION_MAX_WATCHED);
    for (size_t i = 0; i < count; i++)
        fds[OWN_COUNT + i] = (struct pollfd){.fd = watched[i].fd, .events = watched[i].events};
    if (session->ended)
        poll(fds, OWN_COUNT + count, session->done ? COMMAND_POLL_MS : -1);
    else
        event = source_next(session->source, fds, OWN_COUNT + count, frame, error);
    for (size_t i = 0; i < count; i++)
        watched[i].revents = fds[OWN_COUNT + i].revents;

    session->done |= session->quitting && event != SOURCE_WOKEN;
    event = apply_control(session, event, frame);
    session->ended |= event == SOURCE_ENDED;
    if (fds[OWN_SIGNALS].revents)
        take_signal(session);
    if (fds[OWN_HELD_OUTPUT].revents)
        held_output_serve(&session->held);
    if (fds[OWN_CONTROL].revents)
        control_serve(&session->control, session->source);
    if (event == SOURCE_FRAME && (status = keep_frame(session, *frame, error)) < 0) {
        frame_unref(*frame);
        return status;
    }
    if (event == SOURCE_FRAME && !session->done)
        session_drill_on(session, *frame);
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

    if (status < 0 || (status = session_switch(session, preset, error)) < 0)
        return status;
    session->selection = selection_copy(selection, &arena);
    arena_free(&session->arena);
    session->arena = arena;
    return 0;
}

/*
 * No key and no -n ends a command: it runs on, counted, until it is done. Even when the counting
 * has ended or failed first, its output must be drained and its signals passed on.
 */
static int wait_for_command(struct session *session, struct error *error)
{
    int status = 0;

    session->done = true;
    while (!session->ended || source_command_is_running(session->source)) {
        struct frame *frame;
        int event = step(session, NULL, 0, &frame, error);

        if (event == SOURCE_FRAME)
            frame_unref(frame);
        status = event < 0 ? event : status;
        session->ended |= event < 0;
    }
    session->command_status = source_finish_command(session->source, 0);
    return status;
}

int session_run_command(struct session *session, char *const *argv, size_t pass,
                        struct error *error)
{
    frame_unref(session->summary);
    session->summary = NULL;
    session->target.command = argv;
    int status = session_launch(session, pass, error);

    session->ended = status < 0;
    return status < 0 ? status : wait_for_command(session, error);
}

int session_finish(struct session *session, struct error *error)
{
    const struct options *options = session->options;
    int waited = 0;

    held_output_release(&session->held);
    if (options->target.command && !options->runs) {
        if (!options->batch && source_command_is_running(session->source))
            fputs("hwtop: waiting for the command; Ctrl-C interrupts it\n", stderr);
        waited = wait_for_command(session, error);
        held_output_serve(&session->held);
        if (options->iterations && session->summary && !session->summary->ends_command)
            frame_note(session->summary, "-n ended the counting before the command did");
    }
    if (options->runs || session->runs.count) {
        frame_unref(session->summary);
        session->summary = session->runs.count ? runs_mean(&session->runs) : NULL;
    }
    int closed = recorder_close(session->recorder, error);

    session->recorder = NULL;
    return closed ? closed : waited;
}
