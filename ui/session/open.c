/* From the options to a running source. */
#include "session/session.h"

#include <errno.h>
#include <unistd.h>

#include "hwtop/recorder.h"
#include "hwtop/text.h"
#include "session/signals.h"

#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define PROGRESS_QUIET_CALLS 3 /* a file that opens within these shows none */

struct progress {
    const char *what;
    int calls, percent;
};

static void show_progress(void *context, double done)
{
    struct progress *progress = context;
    int percent = (int)(100 * done);

    if (++progress->calls > PROGRESS_QUIET_CALLS && percent != progress->percent) {
        fprintf(stderr, "hwtop: opening the %s: %2d%%\r", progress->what, percent);
        progress->percent = percent;
    }
}

static int open_replay(struct session *session, const char *path, const struct selection *selection,
                       struct source **source, struct error *error)
{
    struct progress progress = {path == session->options->replay ? "replay" : "baseline", 0, -1};
    const struct replay_request request = {path, session->options->cpu_model, selection,
                                           isatty(STDERR_FILENO) ? show_progress : NULL, &progress};
    int status = source_open_replay(session->catalog, &request, source, error);

    if (progress.percent >= 0)
        fprintf(stderr, "%40s\r", "");
    return status;
}

static int load_baseline(struct session *session, struct error *error)
{
    const struct selection selection = options_selection(session->options);
    struct source *source = NULL;
    struct frame *frame;
    int event = open_replay(session, session->options->baseline, &selection, &source, error);

    session->baseline = baseline_new();
    while (event >= 0 && event != SOURCE_ENDED) {
        event = source_next(source, NULL, 0, &frame, error);
        if (event == SOURCE_FRAME) {
            baseline_add(session->baseline, frame);
            frame_unref(frame);
        }
    }
    struct timeline timeline;
    if (event >= 0 && source_timeline(source, &timeline) && timeline.damage)
        error_set(&session->baseline_damage,
                  "the baseline is damaged, and used only up to there: %s", timeline.damage);
    source_close(source);
    return event < 0 ? failure(error, -event, "--baseline: %s", error->message) : 0;
}

/* A recording may be replayed on the dashboard, so it gets those rows unless --by narrows it. */
static unsigned row_kinds_of(const struct options *options)
{
    if (!options->batch)
        return options_screen_rows(options);
    return 1U << options->by | (options->callers ? 1U << ROW_STACK : 0) |
           (options->order.tree ? 1U << ROW_ANCESTOR : 0) |
           (options->record && !options->by_given ? 1U << ROW_PROCESS : 0);
}

static int check_sort(const struct plan *plan, const char *sort, struct error *error)
{
    struct nearest nearest = {.typed = sort};

    if (!sort || row_order_column(plan, sort))
        return 0;
    array_each (column, &plan->columns)
        nearest_offer(&nearest, column->metric.name);
    return failure(error, EINVAL, "--sort: '%s' is not among what is counted%s", sort,
                   *nearest.hint ? nearest.hint : "; add it with -M or -e");
}

/* It uses a preview of the plan, so that a mistake starts no command. */
static int check_live_sort(struct session *session, const struct live_request *request,
                           struct error *error)
{
    const char *sort = session->options->order.sort;
    struct plan *plan = NULL;
    int status =
        sort ? source_preview_live(session->machine, session->catalog, request, &plan, error) : 0;

    if (status == 0)
        status = check_sort(plan, sort, error);
    plan_unref(plan);
    return status;
}

static int prepare_live(struct session *session, struct live_request *request, struct error *error)
{
    const struct options *options = session->options;
    const struct selection saved = {.preset = options->saved_preset};
    int status = machine_discover(&session->machine, error);

    *request = (struct live_request){
        .target = &session->target,
        .row_kinds = row_kinds_of(options),
        .interval = options->interval,
        .interactive = !options->batch,
    };
    if (status < 0)
        return status;
    if (saved.preset &&
        catalog_select(session->catalog, session->machine, &saved, &request->preset, error) == 0) {
        session->selection = saved;
        return 0;
    }
    if (saved.preset)
        error_set(&session->bad_setting, "Using the default preset: settings.ini: %s",
                  error->message);
    return catalog_select(session->catalog, session->machine, &session->selection, &request->preset,
                          error);
}

/* As a shell would. */
static int status_of_failed_exec(int code)
{
    static const int not_executable[] = {EACCES, ENOEXEC, ENOTDIR,      EISDIR,
                                         ELOOP,  ETXTBSY, ENAMETOOLONG, E2BIG};

    for (size_t i = 0; i < LENGTH(not_executable); i++)
        if (code == not_executable[i])
            return STATUS_NOT_EXECUTABLE;
    return code == ENOENT ? STATUS_NOT_FOUND : 0;
}

static int open_live(struct session *session, struct error *error)
{
    const struct options *options = session->options;
    struct target *target = &session->target;
    struct live_request request;
    int status = prepare_live(session, &request, error);

    if (status == 0)
        status = check_live_sort(session, &request, error);
    if (path_is_standard(options->record))
        target->command_fds[STDOUT_FILENO] = STDERR_FILENO;
    if (status == 0 && target->command && !options->batch)
        status = held_output_open(&session->held, target->command_fds, error);
    if (status < 0 || (status = signals_catch(!target->command, error)) < 0)
        return status;
    status =
        source_open_live(session->machine, session->catalog, &request, &session->source, error);
    if (status < 0 && target->command)
        session->command_status = status_of_failed_exec(-status);
    return status;
}

static void begin(struct session *session, const struct options *options)
{
    *session = (struct session){
        .options = options,
        .catalog = catalog_open(),
        .selection = options_selection(options),
        .target = options->target,
        .held = HELD_OUTPUT_NONE,
    };
}

/* Signals are caught only after the files are open, so Ctrl-C can cut a slow one short. */
int session_open(struct session *session, const struct options *options, struct error *error)
{
    int status = 0;

    begin(session, options);
    if (options->baseline)
        status = load_baseline(session, error);
    if (status == 0 && options->replay)
        status =
            open_replay(session, options->replay, &session->selection, &session->source, error);
    if (status == 0 && options->replay)
        status = check_sort(source_plan(session->source), options->order.sort, error);
    if (status == 0 && options->record)
        status = recorder_open(options->record, options->force, &session->recorder, error);
    if (status < 0)
        return status;
    return options->replay ? signals_catch(true, error) : open_live(session, error);
}

int session_preview(struct session *session, const struct options *options, struct plan **plan,
                    struct error *error)
{
    struct live_request request;
    int status;

    begin(session, options);
    if (options->replay) {
        status =
            open_replay(session, options->replay, &session->selection, &session->source, error);
        *plan = status < 0 ? NULL : plan_ref(source_plan(session->source));
        return status;
    }
    status = prepare_live(session, &request, error);
    return status < 0
               ? status
               : source_preview_live(session->machine, session->catalog, &request, plan, error);
}

void session_close(struct session *session)
{
    recorder_close(session->recorder, &(struct error){0});
    source_close(session->source);
    held_output_close(&session->held);
    frame_unref(session->summary);
    baseline_free(session->baseline);
    machine_unref(session->machine);
    catalog_close(session->catalog);
    arena_free(&session->arena);
}
