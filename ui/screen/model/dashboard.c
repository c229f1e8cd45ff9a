#include "screen/model/dashboard.h"

#include <string.h>

#include "screen/model/playback.h"

#define GLIMPSE (30 * NS_PER_MS) /* to the very first frame */
#define HURRY (100 * NS_PER_MS)  /* to the one after that, and to the first after a change */
#define MESSAGE_TIME (3 * NS_PER_SECOND)

struct frame *dashboard_frame(const struct dashboard *dashboard)
{
    return playhead_frame(&dashboard->playhead, 0);
}

const struct plan *dashboard_plan(const struct dashboard *dashboard)
{
    const struct frame *frame = dashboard_frame(dashboard);

    return frame ? frame->plan : source_plan(dashboard->session->source);
}

const struct baseline *dashboard_baseline(const struct dashboard *dashboard)
{
    return dashboard->marked ? dashboard->marked : dashboard->session->baseline;
}

const struct entry *dashboard_subject(const struct dashboard *dashboard)
{
    const struct details *details = &dashboard->details;

    return details->depth ? &details->subjects[details->depth - 1] : NULL;
}

struct roster *dashboard_task_roster(struct dashboard *dashboard)
{
    return dashboard->details.depth ? &dashboard->details.members : &dashboard->tasks;
}

/* The wanted kind of row if the frame has any, else the first of a range that it has. */
static enum row_kind kind_at_hand(struct frame *frame, enum row_kind wanted, enum row_kind first,
                                  enum row_kind last)
{
    for (enum row_kind kind = first; !frame_rows(frame, wanted)->count && kind <= last; kind++)
        if (frame_rows(frame, kind)->count)
            return kind;
    return wanted;
}

static bool is_replay(const struct dashboard *dashboard)
{
    return !dashboard->session->machine;
}

bool dashboard_offers(const struct dashboard *dashboard, enum view view)
{
    if (view == VIEW_CORES)
        return dashboard->cores.entries.count > dashboard->cores.totals;
    if (view == VIEW_TASKS && is_replay(dashboard))
        return dashboard->tasks.entries.count || *dashboard->filter.text || *dashboard->filter.user;
    return true;
}

static void list_members(struct dashboard *dashboard, const struct row *subject)
{
    struct roster *members = &dashboard->details.members;

    if (subject->kind != ROW_PROCESS && subject->kind != ROW_CGROUP) {
        roster_free(members);
        return;
    }
    roster_list_tasks(members, &dashboard->playhead,
                      subject->kind == ROW_PROCESS ? ROW_THREAD : ROW_PROCESS,
                      &(struct task_filter){.within = subject});
}

/* A sort column that a new preset lacks gives way to the first one that it has. */
static void keep_column(const struct dashboard *dashboard, struct roster *roster)
{
    const struct plan *plan = source_plan(dashboard->session->source);
    const struct column *column = plan_column(plan, roster->column);

    if (strchr(roster->column, ' ') || !plan->columns.count)
        return;
    if (!column || column->role == COLUMN_INPUT)
        column = plan_column(plan, "busy_pct");
    roster_choose_column(roster, (column ? column : plan->columns.at)->metric.name);
}

static void keep_focus(struct dashboard *dashboard)
{
    struct roster *members = &dashboard->details.members;
    enum view *view = &dashboard->settings.view;

    if (!dashboard_offers(dashboard, *view))
        *view = VIEW_OVERVIEW;
    if (dashboard_subject(dashboard))
        dashboard->focus = dashboard->focus == members && members->entries.count ? members : NULL;
    else if (*view == VIEW_CORES || !dashboard_offers(dashboard, VIEW_TASKS))
        dashboard->focus = &dashboard->cores;
    else if (*view == VIEW_TASKS || dashboard->focus != &dashboard->cores)
        dashboard->focus = &dashboard->tasks;
}

void dashboard_refresh(struct dashboard *dashboard)
{
    struct frame *frame = dashboard_frame(dashboard);
    const struct entry *subject = dashboard_subject(dashboard);
    enum row_kind tasks = dashboard->settings.tasks;

    if (!frame)
        return;
    if (is_replay(dashboard))
        tasks = kind_at_hand(frame, tasks, ROW_PROCESS, ROW_CGROUP);
    keep_column(dashboard, &dashboard->cores);
    keep_column(dashboard, &dashboard->tasks);
    keep_column(dashboard, &dashboard->details.members);
    roster_list_cores(&dashboard->cores, frame,
                      kind_at_hand(frame, dashboard->settings.grouping, ROW_CPU, ROW_SOCKET));
    roster_list_tasks(&dashboard->tasks, &dashboard->playhead, tasks, &dashboard->filter);
    if (subject)
        list_members(dashboard, subject->row);
    keep_focus(dashboard);
}

/* A short interval shows a change at once, but -n counts on whole ones. */
static void hurry(const struct session *session, uint64_t within)
{
    if (!session->options->iterations)
        source_hurry(session->source, within);
}

void dashboard_request_rows(struct dashboard *dashboard)
{
    const struct screen_settings *settings = &dashboard->settings;
    unsigned kinds = options_screen_rows(dashboard->session->options) | 1U << settings->tasks;
    struct error error;

    if (!dashboard->transport.ended &&
        source_set_row_kinds(dashboard->session->source, kinds, &error) < 0)
        dashboard_warn(dashboard, "%s", error.message);
    hurry(dashboard->session, HURRY);
    dashboard_refresh(dashboard);
}

bool dashboard_select(struct dashboard *dashboard, const struct selection *selection)
{
    struct error error;

    if (dashboard->transport.ended && !transport_can_seek(dashboard)) {
        dashboard_warn(dashboard, "There is nothing left to count.");
        return false;
    }
    if (session_select(dashboard->session, selection, &error) < 0) {
        dashboard_warn(dashboard, "%s", error.message);
        return false;
    }
    hurry(dashboard->session, HURRY);
    transport_follow_switch(dashboard);
    dashboard->verdict = (struct verdict){0};
    return true;
}

bool dashboard_select_preset(struct dashboard *dashboard, const char *name)
{
    return dashboard_select(dashboard, &(struct selection){.preset = name});
}

void dashboard_post(struct dashboard *dashboard, bool is_warning)
{
    const struct frame *newest = history_at(&dashboard->playhead.recent, 0);

    dashboard->message_is_warning = is_warning;
    dashboard->message_time = newest ? newest->time : 0;
}

void dashboard_add_hotspot(struct dashboard *dashboard, struct hotspot spot)
{
    *array_push(&dashboard->hotspots) = spot;
}

void dashboard_show_dialog(struct dashboard *dashboard, struct dialog *dialog)
{
    if (dashboard->dialog && dashboard->dialog->release)
        dashboard->dialog->release(dashboard->dialog);
    free(dashboard->dialog);
    dashboard->dialog = dialog;
}

void dashboard_take_frame(struct dashboard *dashboard, struct frame *frame)
{
    history_push(&dashboard->playhead.recent, frame);
    if (frame->time < HURRY)
        hurry(dashboard->session, HURRY);
    if (!dashboard->message_is_warning && frame->time - dashboard->message_time > MESSAGE_TIME)
        *dashboard->message.message = '\0';
    if (dashboard->transport.seeking && frame->time >= dashboard->transport.sought) {
        transport_arrive(dashboard);
    } else if (!dashboard->playhead.is_frozen) {
        verdict_update(&dashboard->verdict, frame);
        dashboard_refresh(dashboard);
    }
}

static void apply_options(struct screen_settings *settings, const struct options *options)
{
    const struct target *target = &options->target;

    settings->interval = options->interval;
    if (target->pids.count || target->tids.count)
        settings->tasks = ROW_THREAD;
    if (options->by_given)
        *(row_kind_is_topology(options->by) ? &settings->grouping : &settings->tasks) = options->by;
}

void dashboard_open(struct dashboard *dashboard, struct session *session,
                    const struct screen_settings *settings)
{
    *dashboard = (struct dashboard){
        .session = session,
        .settings = *settings,
        .tasks.inverted = settings->inverted,
        .filter.kernel_threads = settings->kernel_threads,
        .message = settings->problem,
        .message_is_warning = true,
    };
    memcpy(dashboard->tasks.column, settings->sort, sizeof settings->sort);
    apply_options(&dashboard->settings, session->options);
    transport_start(dashboard);
    dashboard_request_rows(dashboard);
    if (!session->recorder) /* it is too rough to keep */
        hurry(session, GLIMPSE);
}

void dashboard_close(struct dashboard *dashboard)
{
    dashboard_show_dialog(dashboard, NULL);
    for (size_t i = 0; i < DETAILS_MOST_DEPTH; i++)
        entry_hold(&dashboard->details.subjects[i], NULL);
    roster_free(&dashboard->details.members);
    roster_free(&dashboard->tasks);
    roster_free(&dashboard->cores);
    baseline_free(dashboard->marked);
    playhead_free(&dashboard->playhead);
    array_free(&dashboard->hotspots);
}
