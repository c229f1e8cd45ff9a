/* Parses the command line, and hands the run to the dashboard, to batch mode or to ui/info. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "batch/batch.h"
#include "batch/commands.h"
#include "batch/repeat.h"
#include "cli/privilege.h"
#include "info/info.h"
#include "screen/screen.h"
#include "session/session.h"

#define EXIT_WRONG_CALL 2
#define EXIT_LIMIT_CROSSED 3

/* A closed pipe, as after `| head`, is no failure. */
static int exit_status_of(int status, const struct error *error)
{
    if (status == 0 || status == -EPIPE)
        return EXIT_SUCCESS;
    fprintf(stderr, "hwtop: %s\n", error->message);
    return status == -EINVAL ? EXIT_WRONG_CALL : EXIT_FAILURE;
}

/* Prints the error, if any. Once a source runs, even -EINVAL is a failure and no wrong call. */
static bool succeeded(int status, const struct error *error)
{
    return exit_status_of(status, error) == EXIT_SUCCESS;
}

/* An option outweighs a saved setting, and a replay shows what it holds. */
static int load_settings(struct screen_settings *settings, struct options *options,
                         struct error *error)
{
    int status = screen_settings_load(settings, options->theme, options->ascii, error);

    if (options->batch)
        return status; /* it only had a theme's name to check */
    if (*settings->preset && !options_choose_figures(options))
        options->saved_preset = settings->preset;
    if (settings->interval && !options->interval_given)
        options->interval = settings->interval;
    return status;
}

/* A replay shows the rows that were asked for when it was recorded. */
static void default_to_recorded_rows(struct options *options, const struct source *source)
{
    struct timeline timeline;

    if (options->by_given || options->order.tree || options->separator ||
        !source_timeline(source, &timeline))
        return;
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        if (strcmp(timeline.by, row_kind_name(kind)) == 0 &&
            (kind != ROW_TOTAL || options->batch)) {
            options->by = kind;
            options->by_given = true;
        }
    }
}

static int judge_limits(const struct session *session)
{
    bool failed = false, crossed = false;

    array_each (limit, &session->options->limits) {
        struct error message;
        int outcome = limit_judge(limit, session->summary, session->baseline, &message);

        if (outcome != LIMIT_KEPT)
            fprintf(stderr, "hwtop: %s\n", message.message);
        failed |= outcome < 0;
        crossed |= outcome == LIMIT_CROSSED;
    }
    return failed ? EXIT_FAILURE : crossed ? EXIT_LIMIT_CROSSED : EXIT_SUCCESS;
}

static int run(struct session *session, struct batch *batch, const struct screen_settings *settings)
{
    struct error error;
    int status = session->options->runs    ? repeat_run(session, &error)
                 : session->options->batch ? batch_run(batch, session, &error)
                                           : screen_run(session, settings, &error);
    if (status == -EINVAL && !session->source)
        return exit_status_of(status, &error); /* with -r, the first run finds a wrong call */
    bool ok = succeeded(status, &error);

    ok &= succeeded(session_finish(session, &error), &error);
    if (status == 0 || !batch->reports)
        ok &= succeeded(batch_conclude(batch, session, &error), &error);
    return ok ? judge_limits(session) : EXIT_FAILURE;
}

static int watch(struct options *options)
{
    static struct screen_settings settings; /* the options point into it */
    struct session session;
    struct batch batch;
    struct error error;
    int status = options->batch && !options->theme ? 0 : load_settings(&settings, options, &error);

    if (status < 0 || (status = commands_check(options, &error)) < 0 ||
        (status = batch_open(&batch, options, &error)) < 0)
        return exit_status_of(status, &error);
    status = session_open(&session, options, &error);
    if (status == 0 && options->replay)
        default_to_recorded_rows(options, session.source);
    if (*session.bad_setting.message)
        settings.problem = session.bad_setting;
    int exit_status =
        status < 0 ? exit_status_of(status, &error) : run(&session, &batch, &settings);
    if (session.command_status)
        exit_status = session.command_status;
    batch_close(&batch);
    session_close(&session);
    return exit_status;
}

/* Else the next file to be opened would take their place. Writing to them still fails. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    struct options options = {0};
    struct error error;

    fill_standard_descriptors();
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN); /* both come back as errors from write */
    signal(SIGXFSZ, SIG_IGN);

    int status = privilege_confine(&error);
    if (status == 0)
        status = options_parse(&options, argc, argv, isatty(STDOUT_FILENO), &error);
    if (status == 0 && options.action != ACTION_WATCH)
        status = info_show(&options, &error);
    int exit_status = status == 0 && options.action == ACTION_WATCH
                          ? watch(&options)
                          : exit_status_of(status, &error);
    options_free(&options);
    return exit_status;
}
