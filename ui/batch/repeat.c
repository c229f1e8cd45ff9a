#include "batch/repeat.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "batch/commands.h"
#include "hwtop/runs.h"

#define PROGRESS_PERIOD 0.1 /* seconds */
#define PROGRESS_WIDTH 60
#define STATUS_SIGNALLED 128

struct repeat {
    struct session *session;
    struct commands commands;
    frame_list old_runs;
    struct arena arena;
    bool shows_progress;
    double began, shown; /* in seconds */
};

/* Progress */

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NS_PER_SECOND;
}

/* Rounds below 0 are warm-ups, and the drill's trial runs come before those. */
static char *name_round(struct repeat *repeat, long round)
{
    const struct options *options = repeat->session->options;

    if (round < -options->warmups)
        return arena_strdup(&repeat->arena, "a trial run of the drill");
    return round < 0 ? arena_printf(&repeat->arena, "warm-up %ld of %ld",
                                    options->warmups + round + 1, options->warmups)
                     : arena_printf(&repeat->arena, "run %ld of %ld", round + 1, options->runs);
}

static void show_progress(struct repeat *repeat, long round)
{
    const struct options *options = repeat->session->options;
    double now = seconds_now(), done = (double)(options->warmups + round);
    char line[PROGRESS_WIDTH];

    if (!repeat->shows_progress || now - repeat->shown < PROGRESS_PERIOD)
        return;
    int length = snprintf(line, sizeof line, "hwtop: %s", name_round(repeat, round));
    if (done > 0)
        snprintf(line + length, sizeof line - (size_t)length, ", about %.0f s left",
                 (now - repeat->began) / done * (double)(options->runs - round));
    fprintf(stderr, "%s\033[K\r", line);
    repeat->shown = now;
}

/* Running */

/* *run stays NULL when a signal has cut the run short. */
static int run_command(struct repeat *repeat, const struct command *command, long round,
                       struct frame **run, struct error *error)
{
    struct session *session = repeat->session;
    int status = session->signal ? 0
                                 : session_run_command(session, command->argv.at,
                                                       round < 0 ? 0 : (size_t)round, error);

    if (status < 0 || session->signal)
        return status;
    if (session->command_status)
        return failure(error, ECANCELED, "%s failed with status %d in %s", command->name,
                       session->command_status, name_round(repeat, round));
    if (!run)
        return 0;
    if (!session->summary)
        return failure(error, ENODATA, "counting was never enabled in %s",
                       name_round(repeat, round));
    *run = frame_ref(session->summary);
    if (command->line) {
        (*run)->target = frame_text(*run, command->line);
        frame_note(*run, "--against needs a shell, so the figures of both commands include one");
    }
    return 0;
}

static int prepare_and_run(struct repeat *repeat, const struct command *command, long round,
                           struct frame **run, struct error *error)
{
    int status = repeat->commands.prepare.argv.count
                     ? run_command(repeat, &repeat->commands.prepare, round, NULL, error)
                     : 0;

    return status < 0 ? status : run_command(repeat, command, round, run, error);
}

/* Going first may help or hurt, so the two change places, after each round of passes. */
static bool old_goes_first(const struct session *session, long round)
{
    return round <= 0 || (size_t)round / plan_pass_count(source_plan(session->source)) % 2 == 0;
}

static int run_round(struct repeat *repeat, long round, struct error *error)
{
    struct frame *old = NULL, *new = NULL;
    bool has_old = repeat->commands.old.argv.count > 0,
         old_first = old_goes_first(repeat->session, round);
    int status = has_old && old_first
                     ? prepare_and_run(repeat, &repeat->commands.old, round, &old, error)
                     : 0;

    if (status == 0)
        status = prepare_and_run(repeat, &repeat->commands.new, round, &new, error);
    if (status == 0 && has_old && !old_first)
        status = prepare_and_run(repeat, &repeat->commands.old, round, &old, error);
    if (status == 0 && round >= 0 && !repeat->session->signal) {
        if (old)
            runs_add(&repeat->old_runs, old);
        status = session_add_run(repeat->session, new, error);
    }
    frame_unref(old);
    frame_unref(new);
    return status;
}

/* A fix is judged on the path of the command that had the problem. */
static int run_drill_trials(struct repeat *repeat, struct error *error)
{
    struct session *session = repeat->session;
    const struct command *command =
        repeat->commands.old.argv.count ? &repeat->commands.old : &repeat->commands.new;
    int status = 0;

    while (session->trial_runs_left && !status && !session->signal) {
        struct frame *run = NULL;

        status = prepare_and_run(repeat, command, -session->options->warmups - 1, &run, error);
        if (run)
            session_drill_on_trial(session, run);
        frame_unref(run);
    }
    return status;
}

int repeat_run(struct session *session, struct error *error)
{
    const struct options *options = session->options;
    struct repeat repeat = {.session = session, .shows_progress = isatty(STDERR_FILENO)};

    commands_build(&repeat.commands, options);
    int status = run_drill_trials(&repeat, error);
    repeat.began = seconds_now();
    for (long round = -options->warmups; round < options->runs && !status && !session->signal;
         round++) {
        show_progress(&repeat, round);
        status = run_round(&repeat, round, error);
    }
    if (repeat.shows_progress)
        fputs("\033[K", stderr);
    if (session->signal) {
        fprintf(stderr, "hwtop: interrupted after %zu of %ld runs\n", session->runs.count,
                options->runs);
        session->command_status = STATUS_SIGNALLED + session->signal;
    }
    if (status < 0)
        runs_free(&session->runs);
    if (status == 0 && repeat.old_runs.count) {
        session->baseline = baseline_new();
        baseline_set_runs(session->baseline, &repeat.old_runs, true);
    }
    session->target.command = options->target.command; /* the last argv is about to be freed */
    runs_free(&repeat.old_runs);
    commands_free(&repeat.commands);
    arena_free(&repeat.arena);
    return status;
}
