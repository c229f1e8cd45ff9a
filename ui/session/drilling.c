/* Runs the drill for a session: shows it each live frame, and switches the counters as it moves. */
#include <stdio.h>
#include <string.h>

#include "hwtop/profile.h"
#include "session/internal.h"

/* Where nobody sees the intervals, short ones take the drill to the bottom of a short run. */
#define UNSEEN_INTERVAL (250 * NS_PER_MS)
#define MOST_TRIAL_RUNS 8 /* a command whose runs differ may never settle on one path */

static bool fits_one_group(void *session, const struct preset *step, int core_type)
{
    struct plan *plan = NULL;
    bool fits =
        source_preview(((struct session *)session)->source, step, &plan, &(struct error){0}) == 0 &&
        plan_group_count(plan, core_type) <= 1;

    plan_unref(plan);
    return fits;
}

/* The drill outlives a visit to another preset, and goes on from where it was. */
int session_switch(struct session *session, const struct preset *preset, struct error *error)
{
    bool is_drill = strcmp(preset->name, DRILL_PRESET) == 0;

    if (is_drill && preset != session->drill_base) {
        drill_free(session->drill);
        session->drill = drill_new(session->catalog, source_plan(session->source)->machine, preset,
                                   fits_one_group, session);
        session->drill_base = preset;
    }
    if (is_drill)
        preset = (session->machine ? drill_preset : drill_preset_of_all)(session->drill);
    int status = source_switch(session->source, preset, error);
    if (status == 0)
        session->is_drilling = is_drill && session->machine;
    return status;
}

/* A trial run counts every group, where the runs of -r might take turns. */
static void begin_trial_runs(struct session *session)
{
    const struct preset *preset = session->request.preset;

    if (strcmp(preset->name, DRILL_PRESET) != 0 || session->machine->core_types[0].hardware)
        return;
    session->drill = drill_new(session->catalog, session->machine, preset, fits_one_group, session);
    session->trial_runs_left = MOST_TRIAL_RUNS;
    session->request.runs = 0;
}

void session_drill_on_trial(struct session *session, struct frame *run)
{
    bool moved = drill_follow_run(session->drill, run);

    session->trial_runs_left = moved ? session->trial_runs_left - 1 : 0;
    session->request.runs = session->trial_runs_left ? 0 : (size_t)session->options->runs;
    session->request.preset = drill_preset(session->drill);
    source_close(session->source);
    session->source = NULL;
}

int session_begin_drill(struct session *session, struct error *error)
{
    const struct options *options = session->options;
    const struct preset *preset;

    if (options->runs) {
        begin_trial_runs(session);
        return 0;
    }
    const struct plan *plan = source_plan(session->source);
    if (!session->selection.preset || strcmp(plan->preset, DRILL_PRESET) != 0)
        return 0;
    int status =
        catalog_select(session->catalog, plan->machine, &session->selection, &preset, error);
    if (status < 0 || !session->machine)
        return status < 0 ? status : session_switch(session, preset, error);
    session->drill = drill_new(session->catalog, plan->machine, preset, fits_one_group, session);
    session->drill_base = preset;
    session->is_drilling = true;
    if (options->batch && (options->only_summary || options->target.command) &&
        !options->interval_given && !options->iterations)
        source_set_interval(session->source, UNSEEN_INTERVAL);
    else if (options->batch && options->format == FORMAT_CSV && !options->only_summary)
        fputs("hwtop: CSV keeps its first columns; for the drill's deeper nodes, use --summary or "
              "--format json\n",
              stderr);
    return 0;
}

void session_follow(struct session *session, const struct row *row)
{
    free(session->followed.id);
    session->followed =
        row ? (struct followed){row->kind, xstrdup(row->id), row->birth} : (struct followed){0};
}

/* A switch that fails leaves the old counters, or else fails the source's next frame. */
void session_drill_on(struct session *session, struct frame *frame)
{
    const struct followed *followed = &session->followed;
    const struct row *row =
        followed->id ? frame_find(frame, followed->kind, followed->id, followed->birth) : NULL;

    if (session->is_drilling && !frame_profile(frame) && (row || !followed->id) &&
        drill_update(session->drill, frame, row))
        source_switch(session->source, drill_preset(session->drill), &(struct error){0});
}

int session_pin(struct session *session, int core_type, const char *node, struct error *error)
{
    const struct preset *before = drill_preset(session->drill);

    drill_pin(session->drill, core_type, node);
    const struct preset *after = drill_preset(session->drill);
    return after == before ? 0 : source_switch(session->source, after, error);
}
