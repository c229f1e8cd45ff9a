/* From the options to a running source. */
#include "session/session.h"

#include <errno.h>
#include <unistd.h>

#include "hwtop/recorder.h"
#include "hwtop/runs.h"
#include "hwtop/text.h"
#include "session/internal.h"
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

static int take_runs(struct session *session, frame_list *runs, struct error *error)
{
    const char *other = runs_other_command(runs);

    if (other && session->options->limits.count)
        return failure(
            error, EINVAL,
            "it has runs of different commands, '%.60s' and '%.60s', so --fail-if cannot go by it",
            runs->at[0]->target, other);
    baseline_set_runs(session->baseline, runs, false);
    return 0;
}

static int load_baseline(struct session *session, struct error *error)
{
    struct source *source = NULL;
    struct frame *frame;
    frame_list runs = {0};
    int event =
        open_replay(session, session->options->baseline, &session->selection, &source, error);

    session->baseline = baseline_new();
    while (event >= 0 && event != SOURCE_ENDED) {
        event = source_next(source, NULL, 0, &frame, error);
        if (event == SOURCE_FRAME) {
            baseline_add(session->baseline, frame);
            /* perf stat -x gives a whole run with no times at all. */
            if (frame->run || frame->is_summary || (!frame->time && !frame->interval))
                runs_add(&runs, frame);
            frame_unref(frame);
        }
    }
    if (event >= 0 && runs.count)
        event = take_runs(session, &runs, error);
    runs_free(&runs);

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
           (options->record && !options->by_given && !options->runs ? 1U << ROW_PROCESS : 0);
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
static int check_live_sort(const struct session *session, const struct live_request *request,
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
    int status = session->machine ? 0 : machine_discover(&session->machine, error);

    *request = (struct live_request){
        .target = &session->target,
        .row_kinds = row_kinds_of(options),
        .interval = options->interval,
        .interactive = !options->batch,
        .summary_only = options->batch && !options->record && !options->interval_given &&
                        !options->iterations && !options->start_after && !options->control,
        .runs = (size_t)options->runs,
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

/* The exit status that a shell gives for this errno of exec; 0 if it is not one of exec's. */
static int status_of_failed_exec(int code)
{
    static const int not_executable[] = {EACCES, ENOEXEC, ENOTDIR,      EISDIR,
                                         ELOOP,  ETXTBSY, ENAMETOOLONG, E2BIG};

    for (size_t i = 0; i < LENGTH(not_executable); i++)
        if (code == not_executable[i])
            return STATUS_NOT_EXECUTABLE;
    return code == ENOENT ? STATUS_NOT_FOUND : 0;
}

int session_launch(struct session *session, size_t pass, struct error *error)
{
    int status = session->source ? source_rerun(session->source, pass, error)
                                 : source_open_live(session->machine, session->catalog,
                                                    &session->request, &session->source, error);

    if (status == 0)
        control_start(&session->control, session->source);
    else if (session->target.command)
        session->command_status = status_of_failed_exec(-status);
    return status;
}

static int open_live(struct session *session, struct error *error)
{
    const struct options *options = session->options;
    struct target *target = &session->target;
    int status = prepare_live(session, &session->request, error);

    if (status == 0)
        status = check_live_sort(session, &session->request, error);
    if (path_is_standard(options->record))
        target->command_fds[STDOUT_FILENO] = STDERR_FILENO;
    if (status == 0 && target->command && !options->batch)
        status = held_output_open(&session->held, target->command_fds, error);
    if (status < 0 || (status = signals_catch(target->command != NULL, error)) < 0)
        return status;
    return options->runs ? 0 : session_launch(session, 0, error);
}

static int preview_live(struct session *session, struct plan **plan, struct error *error)
{
    struct live_request request;
    int status = prepare_live(session, &request, error);

    return status < 0
               ? status
               : source_preview_live(session->machine, session->catalog, &request, plan, error);
}

/* Adds a limit's metric to what is counted. If that cannot be, it fails before the run. */
static int count_limited_metric(struct session *session, const struct limit *limit,
                                struct error *error)
{
    struct selection *selection = &session->selection;
    struct plan *plan = NULL;
    int status = preview_live(session, &plan, error);

    if (status == 0 && !plan_column(plan, limit->name)) {
        const char **metrics =
            arena_alloc(&session->arena, selection->metric_count + 1, sizeof *metrics);

        if (!selection->preset && !selection->event_count && !selection->metric_count)
            selection->preset = arena_strdup(&session->arena, plan->preset);
        for (size_t i = 0; i < selection->metric_count; i++)
            metrics[i] = selection->metrics[i];
        metrics[selection->metric_count++] = limit->name;
        selection->metrics = metrics;
        plan_unref(plan);
        plan = NULL;
        if ((status = preview_live(session, &plan, error)) < 0)
            error_set(error, "--fail-if: %s", error->message);
    }
    if (status == 0)
        status = limit_check_plan(limit, plan, error);
    plan_unref(plan);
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
        .control = CONTROL_CLOSED,
    };
}

/* Signals are caught only after the files are open, so Ctrl-C can cut a slow one short. */
int session_open(struct session *session, const struct options *options, struct error *error)
{
    begin(session, options);
    int status = control_open(&session->control, options, error);

    for (size_t i = 0; status == 0 && !options->replay && i < options->limits.count; i++)
        status = count_limited_metric(session, &options->limits.at[i], error);
    if (status == 0 && options->baseline)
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
    status = options->replay ? signals_catch(false, error) : open_live(session, error);
    return status < 0 ? status : session_begin_drill(session, error);
}

int session_preview(struct session *session, const struct options *options, struct plan **plan,
                    struct error *error)
{
    begin(session, options);
    if (!options->replay)
        return preview_live(session, plan, error);
    int status =
        open_replay(session, options->replay, &session->selection, &session->source, error);
    *plan = status < 0 ? NULL : plan_ref(source_plan(session->source));
    return status;
}

void session_close(struct session *session)
{
    recorder_close(session->recorder, &(struct error){0});
    source_close(session->source);
    held_output_close(&session->held);
    control_close(&session->control);
    runs_free(&session->runs);
    frame_unref(session->summary);
    baseline_free(session->baseline);
    machine_unref(session->machine);
    drill_free(session->drill);
    free(session->followed.id);
    catalog_close(session->catalog);
    arena_free(&session->arena);
}
