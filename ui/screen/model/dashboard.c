#include "screen/model/dashboard.h"

#include <string.h>

#include "screen/model/playback.h"

#define FIRST_INTERVAL (30 * NS_PER_MS)  /* to the very first frame */
#define SHORT_INTERVAL (100 * NS_PER_MS) /* to the second, and to the first after a change */
#define MESSAGE_TIME (3 * NS_PER_SECOND)

struct frame *dashboard_frame(const struct dashboard *dashboard)
{
    return scrollback_frame(&dashboard->scrollback, 0);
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

/*
 * The row under the cursor, or else the view's subject, or else the total. Folded exited processes
 * give the row of their name. The entry is only borrowed.
 */
static struct entry current_entry(const struct dashboard *dashboard)
{
    const struct list *focus = dashboard->focus;
    const struct entry *current = focus && list_has_cursor(focus) ? list_current(focus) : NULL;
    struct frame *frame = dashboard_frame(dashboard);

    if (current && current->sum && !current->node.descendants && current->row->kind == ROW_PROCESS)
        return (struct entry){frame, .row = frame_find(frame, ROW_NAME, current->row->name, 0)};
    if (current)
        return *current;
    return dashboard->view->subject.row ? dashboard->view->subject
                                        : (struct entry){frame, .row = frame_total(frame)};
}

const struct row *dashboard_picked(const struct dashboard *dashboard)
{
    const struct list *focus = dashboard->focus;

    if (focus && list_has_pick(focus) && !row_kind_is_code(focus->kind))
        return current_entry(dashboard).row;
    return dashboard->view->subject.row;
}

struct verdict dashboard_verdict_on(const struct dashboard *dashboard, const struct row *row)
{
    struct frame *frame = dashboard_frame(dashboard);

    if (!row || row->kind == ROW_TOTAL)
        return dashboard->verdict;
    row = row_in_frame(row, frame);
    return row ? verdict_of_row(frame, row) : (struct verdict){0};
}

/* The wanted kind of row if the frame has any, else the first of a range that it has. */
static enum row_kind available_kind(struct frame *frame, enum row_kind wanted, enum row_kind first,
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

bool dashboard_has_cpus(const struct dashboard *dashboard)
{
    return dashboard->cores.entries.count > dashboard->cores.totals;
}

bool dashboard_has_tasks(const struct dashboard *dashboard)
{
    return !is_replay(dashboard) || dashboard->tasks.entries.count || *dashboard->filter.text ||
           *dashboard->filter.user;
}

bool dashboard_offers(const struct dashboard *dashboard, const struct view_ops *ops)
{
    return !ops->is_offered || (dashboard_frame(dashboard) && ops->is_offered(dashboard));
}

static void pop_view(struct dashboard *dashboard)
{
    struct view *view = dashboard->view;

    dashboard->view = view->below;
    if (view->below)
        dashboard->focus = view->focus_below;
    if (view->ops->close)
        view->ops->close(view, dashboard);
    entry_hold(&view->subject, NULL);
    free(view);
}

void dashboard_open_view(struct dashboard *dashboard, const struct view_ops *ops)
{
    struct view *view = xcalloc(1, ops->size);
    bool changes_rows = !ops->in_tab_cycle || ops->row_kinds;

    *view = (struct view){.ops = ops, .tasks = &dashboard->tasks};
    if (ops->in_tab_cycle) {
        for (; dashboard->view; pop_view(dashboard))
            changes_rows |= dashboard->view->below || dashboard->view->ops->row_kinds;
        dashboard->settings.view = ops;
    } else {
        struct entry current = current_entry(dashboard);

        entry_hold(&view->subject, &current);
        if (dashboard->focus && list_has_cursor(dashboard->focus))
            list_choose(dashboard->focus, dashboard->focus->cursor);
        view->below = dashboard->view;
        view->focus_below = dashboard->focus;
        dashboard->focus = NULL;
    }
    dashboard->view = view;
    if (changes_rows)
        dashboard_request_rows(dashboard);
    else
        dashboard_refresh(dashboard);
}

void dashboard_close_view(struct dashboard *dashboard)
{
    pop_view(dashboard);
    dashboard_request_rows(dashboard);
}

bool dashboard_cross(struct dashboard *dashboard, enum request request, struct list *upper,
                     bool upper_is_at_end, struct list *lower)
{
    struct list *from = dashboard->focus;

    if (request == REQUEST_UP && from == lower && lower->cursor == 0) {
        list_rewind(lower);
        dashboard->focus = upper;
    } else if (request == REQUEST_DOWN && from == upper && upper_is_at_end &&
               lower->entries.count) {
        list_choose(lower, 0);
        dashboard->focus = lower;
    }
    return dashboard->focus != from;
}

void dashboard_refresh(struct dashboard *dashboard)
{
    struct frame *frame = dashboard_frame(dashboard);
    const struct plan *plan = source_plan(dashboard->session->source);
    enum row_kind tasks = dashboard->settings.tasks;

    if (!frame)
        return;
    if (is_replay(dashboard))
        tasks = available_kind(frame, tasks, ROW_PROCESS, ROW_CGROUP);
    list_keep_column(&dashboard->tasks, plan);
    list_fill_cpus(&dashboard->cores, frame,
                   available_kind(frame, dashboard->settings.grouping, ROW_CPU, ROW_SOCKET));
    list_keep_column(&dashboard->cores, plan);
    list_fill_tasks(&dashboard->tasks, &dashboard->scrollback, tasks, &dashboard->filter);
    session_follow(dashboard->session, dashboard->view->subject.row);
    if (dashboard->view->ops->refresh)
        dashboard->view->ops->refresh(dashboard->view, dashboard);
}

/* Cuts one interval short to show a change at once, unless -n asks for whole intervals. */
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

    kinds |= dashboard->tasks.is_tree ? 1U << ROW_ANCESTOR : 0;
    for (const struct view *view = dashboard->view; view; view = view->below)
        kinds |= view->ops->row_kinds | view->row_kinds;
    if (!dashboard->playback.ended &&
        source_set_row_kinds(dashboard->session->source, kinds, &error) < 0)
        dashboard_warn(dashboard, "%s", error.message);
    hurry(dashboard->session, SHORT_INTERVAL);
    dashboard_refresh(dashboard);
}

bool dashboard_select(struct dashboard *dashboard, const struct selection *selection)
{
    struct error error;

    if (dashboard->playback.ended && !playback_can_seek(dashboard)) {
        dashboard_warn(dashboard, "There is nothing left to count.");
        return false;
    }
    if (session_select(dashboard->session, selection, &error) < 0) {
        dashboard_warn(dashboard, "%s", error.message);
        return false;
    }
    hurry(dashboard->session, SHORT_INTERVAL);
    playback_follow_switch(dashboard);
    dashboard->verdict = (struct verdict){0};
    return true;
}

bool dashboard_select_preset(struct dashboard *dashboard, const char *name)
{
    list_choose_column(&dashboard->cores, "");
    return dashboard_select(dashboard, &(struct selection){.preset = name});
}

void dashboard_post(struct dashboard *dashboard, bool is_warning)
{
    const struct frame *newest = history_at(&dashboard->scrollback.recent, 0);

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
    history_push(&dashboard->scrollback.recent, frame);
    if (frame->time < SHORT_INTERVAL)
        hurry(dashboard->session, SHORT_INTERVAL);
    if (!dashboard->message_is_warning && frame->time - dashboard->message_time > MESSAGE_TIME)
        *dashboard->message.message = '\0';
    if (dashboard->playback.seeking && frame->time >= dashboard->playback.sought) {
        playback_arrive(dashboard);
    } else if (!dashboard->scrollback.is_frozen) {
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
    if ((options->by_given && !row_kind_is_code(options->by)) || options->order.tree)
        *(row_kind_is_topology(options->by) ? &settings->grouping : &settings->tasks) = options->by;
}

static const char *sort_key_of(const struct screen_settings *settings,
                               const struct session *session)
{
    const char *sort = session->options->order.sort;
    const struct column *column =
        sort ? row_order_column(source_plan(session->source), sort) : NULL;

    return column ? column->metric.name : settings->sort;
}

void dashboard_open(struct dashboard *dashboard, struct session *session,
                    const struct screen_settings *settings)
{
    *dashboard = (struct dashboard){
        .session = session,
        .settings = *settings,
        .focus = &dashboard->tasks,
        .tasks.inverted = settings->inverted,
        .tasks.is_tree = settings->tree || session->options->order.tree,
        .filter.kernel_threads = settings->kernel_threads,
        .message = settings->problem,
        .message_is_warning = true,
    };
    list_choose_column(&dashboard->tasks, sort_key_of(settings, session));
    apply_options(&dashboard->settings, session->options);
    playback_start(dashboard);
    dashboard_open_view(dashboard, settings->view);
    dashboard_request_rows(dashboard);
    if (!session->recorder) /* so short a frame is too rough to record */
        hurry(session, FIRST_INTERVAL);
}

void dashboard_close(struct dashboard *dashboard)
{
    dashboard_show_dialog(dashboard, NULL);
    while (dashboard->view)
        pop_view(dashboard);
    list_free(&dashboard->tasks);
    list_free(&dashboard->cores);
    baseline_free(dashboard->marked);
    scrollback_free(&dashboard->scrollback);
    array_free(&dashboard->hotspots);
}
