/*
 * The source that plays a file or a stream. It delivers a reader's frames on time, with the chosen
 * preset.
 */
#include "hwtop/source.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "os/os.h"
#include "perfstat/modes.h"
#include "source/rebind.h"
#include "source/replay_file.h"
#include "source/source_ops.h"

#define LONGEST_WAIT 0x1p60 /* nanoseconds; keeps a deadline from overflowing */

struct replay {
    struct source source;
    struct replay_request request;
    struct catalog *catalog;
    struct reader *reader;
    struct frame *next;  /* read, and not yet given */
    bool ended;          /* nothing follows it */
    struct error damage; /* why, if the file does not end there; else "" */

    char by[16]; /* the word of --by in the first frame */

    const struct preset *preset; /* NULL to show the file's own columns */
    struct plan *read, *shown;   /* the latest frame's plan as it was read, and for the preset */
    char *modes_note;            /* for the preset's columns, or NULL */

    double speed;
    bool started;                     /* a frame was given since the last seek */
    uint64_t time;                    /* of that frame */
    uint64_t start_time, start_clock; /* a frame time, and the clock when it was due */
};

/* Presets */

static int preview(struct source *source, const struct preset *preset, struct plan **plan,
                   struct error *error)
{
    const struct replay *replay = (struct replay *)source;

    return rebind_plan(replay->read, replay->catalog, preset, plan, error);
}

static int show(struct replay *replay, struct plan *read, const struct preset *preset,
                struct error *error)
{
    struct plan *shown = NULL;
    int status = preset ? rebind_plan(read, replay->catalog, preset, &shown, error) : 0;

    if (status < 0)
        return status;
    plan_ref(read);
    plan_unref(replay->read);
    plan_unref(replay->shown);
    replay->read = read;
    replay->shown = shown ? shown : plan_ref(read);
    replay->preset = preset;
    free(replay->modes_note);
    replay->modes_note = shown ? modes_describe(shown) : NULL;
    return 0;
}

static int switch_preset(struct source *source, const struct preset *preset, struct error *error)
{
    struct replay *replay = (struct replay *)source;

    return show(replay, replay->read, preset, error);
}

static struct plan *current_plan(struct source *source)
{
    return ((struct replay *)source)->shown;
}

/* Frames */

/* -EAGAIN if a stream has no whole frame yet. */
static int read_ahead(struct replay *replay, struct error *error)
{
    struct reader *reader = replay->reader;

    while (!replay->next && !replay->ended) {
        int status = reader->ops->read(reader, &replay->next, error);

        replay->ended = status <= 0 && status != -EAGAIN;
        if (status < 0)
            return status;
        if (replay->next && !reader->input->seekable)
            reader_add_to_index(reader, replay->next->time, NULL);
        if (replay->next && replay->next->time < reader->wanted) {
            frame_unref(replay->next);
            replay->next = NULL;
        }
    }
    return 0;
}

/* Waits for the stream too, if it is the input that is lacking. True if the caller must wake. */
static bool wait_until(const struct replay *replay, struct pollfd *watched, size_t count,
                       uint64_t deadline)
{
    struct pollfd *all = xcalloc(count + 1, sizeof *all);

    for (size_t i = 0; i < count; i++)
        all[i] = watched[i];
    all[count] = (struct pollfd){.fd = replay->reader->input->fd, .events = POLLIN};
    bool woken = os_wait(all, replay->next ? count : count + 1, deadline) < 0;
    for (size_t i = 0; i < count; i++) {
        watched[i].revents = all[i].revents;
        woken |= all[i].revents != 0;
    }
    free(all);
    return woken;
}

static uint64_t next_due(const struct replay *replay)
{
    if (replay->speed <= 0 || !replay->started)
        return 0;
    double wait = (double)(replay->next->time - replay->start_time) / replay->speed;
    return replay->start_clock + (uint64_t)fmin(wait, LONGEST_WAIT);
}

static void restart_clock(struct replay *replay)
{
    replay->start_time = replay->time;
    replay->start_clock = os_now();
}

static int deliver_next(struct replay *replay, struct frame **frame, struct error *error)
{
    bool seekable = replay->reader->input->seekable;
    struct frame *given = replay->next;
    int status = given->plan == replay->read ? 0 : show(replay, given->plan, replay->preset, error);

    if (status < 0)
        return status;
    plan_unref(given->plan);
    given->plan = plan_ref(replay->shown); /* the same counters, in the same order */
    if (replay->modes_note)
        frame_note(given, "%s", replay->modes_note);
    replay->time = given->time;
    if (seekable || !replay->started) /* a stream that was held up must catch up */
        restart_clock(replay);
    replay->started = true;
    replay->next = NULL;

    if (replay->preset)
        note_preset_mistakes(given, replay->preset);
    if (seekable && read_ahead(replay, &replay->damage) < 0)
        frame_note(given, "%s; the replay ends here", replay->damage.message);
    *frame = given;
    return SOURCE_FRAME;
}

static int next_frame(struct source *source, struct pollfd *watched, size_t watched_count,
                      struct frame **frame, struct error *error)
{
    struct replay *replay = (struct replay *)source;
    int status;

    while ((status = read_ahead(replay, error)) == -EAGAIN)
        if (wait_until(replay, watched, watched_count, OS_FOREVER))
            return SOURCE_WOKEN;
    if (status < 0)
        return status;
    if (!replay->next)
        return SOURCE_ENDED;
    if (wait_until(replay, watched, watched_count, next_due(replay)))
        return SOURCE_WOKEN;
    return deliver_next(replay, frame, error);
}

/* Time */

static void describe_timeline(const struct source *source, struct timeline *timeline)
{
    const struct replay *replay = (const struct replay *)source;

    *timeline = replay->reader->timeline;
    timeline->by = replay->by;
    timeline->damage = *replay->damage.message ? replay->damage.message : NULL;
}

static void set_speed(struct source *source, double speed)
{
    struct replay *replay = (struct replay *)source;

    replay->speed = speed;
    restart_clock(replay);
}

static int seek(struct source *source, uint64_t time, struct error *error)
{
    struct replay *replay = (struct replay *)source;
    uint64_t last = replay->reader->timeline.last;

    if (!replay->reader->input->seekable)
        return failure(error, ESPIPE, "cannot seek in a stream; save it to a file first");
    frame_unref(replay->next);
    replay->next = NULL;
    replay->started = false;
    replay->ended = time > last;
    return replay->ended ? 0 : reader_seek(replay->reader, time, error);
}

/* Opening and closing */

static void close_replay(struct source *source)
{
    struct replay *replay = (struct replay *)source;

    frame_unref(replay->next);
    plan_unref(replay->read);
    plan_unref(replay->shown);
    free(replay->modes_note);
    reader_close(replay->reader);
    free(replay);
}

/* Only the first frame tells the machine, and so what a selection means. */
static int start(struct replay *replay, struct error *error)
{
    const struct selection *selection = replay->request.selection;
    const struct preset *preset = NULL;
    int status;

    while ((status = read_ahead(replay, error)) == -EAGAIN)
        wait_until(replay, NULL, 0, OS_FOREVER);
    if (status < 0)
        return status;
    if (!replay->next)
        return failure(error, EBADMSG, "%s holds no frames", replay->reader->input->name);
    snprintf(replay->by, sizeof replay->by, "%s", replay->next->by);
    if (selection && (selection->preset || selection->event_count || selection->metric_count))
        status =
            catalog_select(replay->catalog, replay->next->plan->machine, selection, &preset, error);
    return status < 0 ? status : show(replay, replay->next->plan, preset, error);
}

int source_open_replay(struct catalog *catalog, const struct replay_request *request,
                       struct source **source, struct error *error)
{
    static const struct source_ops ops = {
        .next = next_frame,
        .plan = current_plan,
        .preview = preview,
        .switch_preset = switch_preset,
        .close = close_replay,
        .timeline = describe_timeline,
        .set_speed = set_speed,
        .seek = seek,
    };
    struct replay *replay = xcalloc(1, sizeof *replay);

    replay->source.ops = &ops;
    replay->request = *request;
    replay->catalog = catalog;
    int status = replay_file_open(catalog, &replay->request, &replay->reader, error);
    if (status == 0)
        status = start(replay, error);
    if (status < 0)
        close_replay(&replay->source);
    else
        *source = &replay->source;
    return status;
}
