/* What keys and clicks do to the dashboard. */
#include <stdio.h>
#include <string.h>

#include "screen/dialogs/dialogs.h"
#include "screen/model/playback.h"
#include "screen/page.h"
#include "screen/screen.h"

#define BASELINE_FRAMES 10
#define WHEEL_LINES 3

static void change_column(struct dashboard *dashboard, int direction)
{
    struct list *list = dashboard->focus;

    if (list)
        list_choose_column(list, table_neighbour_key(dashboard, list, direction));
}

static void move_across(struct dashboard *dashboard, int direction)
{
    if (dashboard->focus && !list_move_across(dashboard->focus, direction))
        change_column(dashboard, direction);
}

static void step_or_move(struct dashboard *dashboard, int direction)
{
    const struct playback *playback = &dashboard->playback;

    if (playback->paused || playback->ended || playback_can_seek(dashboard))
        playback_step(dashboard, direction);
    else
        move_across(dashboard, direction);
}

static void open_view(struct dashboard *dashboard, const struct view_ops *ops)
{
    if (dashboard_offers(dashboard, ops))
        dashboard_open_view(dashboard, ops);
}

static void leave_view(struct dashboard *dashboard)
{
    if (dashboard->view->below)
        dashboard_close_view(dashboard);
    else
        dashboard_open_view(dashboard, &overview_view);
}

static void go_back(struct dashboard *dashboard)
{
    struct task_filter *filter = &dashboard->filter;
    bool is_on_top = dashboard->view->below;

    if (!is_on_top && (*filter->text || *filter->user))
        *filter->text = *filter->user = '\0';
    else if (!is_on_top && dashboard->focus && list_has_pick(dashboard->focus))
        list_rewind(dashboard->focus);
    else
        leave_view(dashboard);
}

static void change_view(struct dashboard *dashboard, int direction)
{
    size_t i = 0;

    while (views[i] != dashboard->settings.view)
        i++;
    do
        i = (direction > 0 ? i + 1 : i + LENGTH(views) - 1) % LENGTH(views);
    while (!views[i]->in_tab_cycle || !dashboard_offers(dashboard, views[i]));
    dashboard_open_view(dashboard, views[i]);
}

/* Passes over presets with a mistake in them. */
static void change_preset(struct dashboard *dashboard, int direction)
{
    const struct catalog *catalog = dashboard->session->catalog;
    const char *current = source_plan(dashboard->session->source)->preset;
    const struct preset *preset;
    size_t count = 0, index = 0;

    for (; (preset = catalog_preset_at(catalog, count)); count++)
        if (strcmp(preset->name, current) == 0)
            index = count;
    for (size_t tried = 0; tried < count && (!preset || preset->problem); tried++) {
        index = (direction > 0 ? index + 1 : index + count - 1) % count;
        preset = catalog_preset_at(catalog, index);
    }
    if (preset)
        dashboard_select_preset(dashboard, preset->name);
}

/* Opens a view about the picked row, or with none about the whole, which the verdict judges. */
static void open_on_pick(struct dashboard *dashboard, const struct view_ops *ops)
{
    struct list *focus = dashboard->focus;

    if (dashboard_picked(dashboard) == dashboard->view->subject.row)
        dashboard->focus = NULL;
    dashboard_open_view(dashboard, ops);
    dashboard->view->focus_below = focus;
}

static bool can_drill(const struct dashboard *dashboard)
{
    const struct plan *plan = dashboard_plan(dashboard);
    struct topdown_tree tree = catalog_topdown(dashboard->session->catalog, plan->machine, 0);
    bool has_tree = tree.nodes.count;

    topdown_free(&tree);
    return has_tree && !plan->machine->core_types[0].hardware;
}

static void follow_suggestion(struct dashboard *dashboard, const char *preset)
{
    if (dashboard_select_preset(dashboard, preset))
        dashboard_say(dashboard,
                      "The %s preset looks closer; f finds the code, and p picks another.", preset);
}

/*
 * Opens the drill if it can tell more, or else a preset that can, or else the details with their
 * advice.
 */
static void find_cause(struct dashboard *dashboard)
{
    const struct session *session = dashboard->session;
    const struct verdict verdict = dashboard_verdict_on(dashboard, dashboard_picked(dashboard));
    bool suggests_drill = strcmp(verdict.preset, DRILL_PRESET) == 0;
    bool is_open_question = !*verdict.line && can_drill(dashboard);

    if (session->machine && (suggests_drill || is_open_question || session->is_drilling))
        open_on_pick(dashboard, &topdown_view);
    else if (*verdict.preset && !suggests_drill &&
             strcmp(verdict.preset, dashboard_plan(dashboard)->preset) != 0)
        follow_suggestion(dashboard, verdict.preset);
    else if (dashboard->view->ops != &details_view)
        open_on_pick(dashboard, &details_view);
    else
        dashboard_say(dashboard, "No preset looks deeper here; f shows where the time goes.");
}

/* Passes over groupings that the frame lacks, and core types where there is but one. */
static void change_grouping(struct dashboard *dashboard)
{
    struct frame *frame = dashboard_frame(dashboard);
    enum row_kind current = dashboard->cores.kind, kind = current;
    size_t count;

    do {
        kind = kind == ROW_PMU ? ROW_CPU : kind + 1;
        count = frame_rows(frame, kind)->count;
    } while (kind != current && (!count || (kind == ROW_PMU && count == 1)));
    dashboard->settings.grouping = kind;
    if (kind == current)
        dashboard_say(dashboard, "There are no CPUs to group here.");
}

static void toggle_tasks(struct dashboard *dashboard, enum row_kind kind)
{
    dashboard->settings.tasks = dashboard->settings.tasks == kind ? ROW_PROCESS : kind;
    list_rewind(&dashboard->tasks);
    dashboard_request_rows(dashboard);
}

static void toggle_tree(struct dashboard *dashboard)
{
    dashboard->tasks.is_tree = !list_shows_tree(&dashboard->tasks);
    dashboard->settings.tasks = ROW_PROCESS;
    dashboard_request_rows(dashboard);
}

/* It stops at another task's samples, which would dilute the functions of the latest. */
static size_t count_baseline_frames(const struct dashboard *dashboard)
{
    const struct frame *sampled = dashboard_frame(dashboard);

    for (size_t count = 0; count < BASELINE_FRAMES; count++) {
        const struct frame *frame = scrollback_frame(&dashboard->scrollback, count);

        if (!frame || frames_sample_apart(frame, sampled))
            return count;
        if (frame_profile(frame))
            sampled = frame;
    }
    return BASELINE_FRAMES;
}

static void toggle_baseline(struct dashboard *dashboard)
{
    if (dashboard->marked) {
        baseline_free(dashboard->marked);
        dashboard->marked = NULL;
        return;
    }
    dashboard->marked = baseline_new();
    dashboard->marked_until = dashboard_frame(dashboard)->time;
    size_t count = count_baseline_frames(dashboard);
    for (size_t before = count; before-- > 0;)
        baseline_add(dashboard->marked, scrollback_frame(&dashboard->scrollback, before));
    dashboard_say(dashboard, "Comparing with the last %zu frame%s; b ends the comparison.", count,
                  count == 1 ? "" : "s");
}

static void change_theme(struct dashboard *dashboard)
{
    struct theme *theme = &dashboard->settings.theme;
    struct error error;

    if (theme_load_next(theme, &error) < 0)
        dashboard_warn(dashboard, "Passed over a theme: %s", error.message);
    else
        dashboard_say(dashboard, "Theme %s. %s", theme->name, theme->description);
}

static void save_settings(struct dashboard *dashboard)
{
    struct screen_settings *settings = &dashboard->settings;
    const char *preset = dashboard->session->selection.preset;
    struct error error;

    snprintf(settings->preset, sizeof settings->preset, "%s", preset ? preset : "");
    memcpy(settings->sort, dashboard->tasks.column, sizeof settings->sort);
    settings->inverted = dashboard->tasks.inverted;
    settings->tree = dashboard->tasks.is_tree;
    settings->kernel_threads = dashboard->filter.kernel_threads;
    if (screen_settings_save(settings, &error) < 0)
        dashboard_warn(dashboard, "Not saved: %s", error.message);
    else
        dashboard_say(dashboard, "Settings saved.");
}

static void carry_out(struct dashboard *dashboard, enum request request)
{
    switch (request) {
    case REQUEST_UP:
    case REQUEST_DOWN:
    case REQUEST_PAGE_UP:
    case REQUEST_PAGE_DOWN:
    case REQUEST_FIRST:
    case REQUEST_LAST:
        if (dashboard->focus)
            list_move(dashboard->focus, request);
        break;
    case REQUEST_LEFT: move_across(dashboard, -1); break;
    case REQUEST_RIGHT: move_across(dashboard, 1); break;
    case REQUEST_NEXT_VIEW: change_view(dashboard, 1); break;
    case REQUEST_PREVIOUS_VIEW: change_view(dashboard, -1); break;
    case REQUEST_DETAILS: open_view(dashboard, &details_view); break;
    case REQUEST_BACK: go_back(dashboard); break;
    case REQUEST_PRESETS: picker_open(dashboard); break;
    case REQUEST_PREVIOUS_PRESET: change_preset(dashboard, -1); break;
    case REQUEST_NEXT_PRESET: change_preset(dashboard, 1); break;
    case REQUEST_SUGGESTED_PRESET: find_cause(dashboard); break;
    case REQUEST_EVENTS: browser_open(dashboard); break;
    case REQUEST_GROUPING: change_grouping(dashboard); break;
    case REQUEST_THREADS: toggle_tasks(dashboard, ROW_THREAD); break;
    case REQUEST_CGROUPS: toggle_tasks(dashboard, ROW_CGROUP); break;
    case REQUEST_NAMES: toggle_tasks(dashboard, ROW_NAME); break;
    case REQUEST_TREE: toggle_tree(dashboard); break;
    case REQUEST_KERNEL_THREADS: dashboard->filter.kernel_threads ^= true; break;
    case REQUEST_PREVIOUS_COLUMN: change_column(dashboard, -1); break;
    case REQUEST_NEXT_COLUMN: change_column(dashboard, 1); break;
    case REQUEST_INVERT: dashboard->view->tasks->inverted ^= true; break;
    case REQUEST_SEARCH:
    case REQUEST_FILTER:
    case REQUEST_USER: prompt_open(dashboard, request); break;
    case REQUEST_NEXT_MATCH: prompt_find_next(dashboard); break;
    case REQUEST_PAUSE: playback_toggle_pause(dashboard); break;
    case REQUEST_EARLIER: step_or_move(dashboard, -1); break;
    case REQUEST_LATER: step_or_move(dashboard, 1); break;
    case REQUEST_JUMP_BACK: playback_jump(dashboard, -1); break;
    case REQUEST_JUMP_AHEAD: playback_jump(dashboard, 1); break;
    case REQUEST_MORE: playback_change_speed(dashboard, 1); break;
    case REQUEST_LESS: playback_change_speed(dashboard, -1); break;
    case REQUEST_BASELINE: toggle_baseline(dashboard); break;
    case REQUEST_NOTES: notes_open(dashboard); break;
    case REQUEST_THEME: change_theme(dashboard); break;
    case REQUEST_SAVE: save_settings(dashboard); break;
    case REQUEST_HELP: help_open(dashboard); break;
    case REQUEST_QUIT: session_quit(dashboard->session); break;
    case REQUEST_COUNT: break;
    }
}

/* What was drawn last lies on top. */
static const struct hotspot *hotspot_at(const struct dashboard *dashboard, struct input input)
{
    for (size_t i = dashboard->hotspots.count; i-- > 0;)
        if (area_holds(dashboard->hotspots.at[i].area, input.x, input.y))
            return &dashboard->hotspots.at[i];
    return NULL;
}

static bool request_needs_no_rows(enum request request)
{
    return request == REQUEST_QUIT || request == REQUEST_HELP || request == REQUEST_PRESETS ||
           request == REQUEST_EVENTS || request == REQUEST_THEME;
}

/* The view's own keys come first, then the keys that open views, then the common requests. */
static bool view_takes(struct dashboard *dashboard, int key)
{
    struct view *view = dashboard->view;

    for (const struct view_key *own = view->ops->keys; own && own->press; own++) {
        if (shortcut_has(&own->shortcut, key)) {
            own->press(view, dashboard);
            return true;
        }
    }
    for (size_t i = 0; i < LENGTH(views); i++) {
        if (!shortcut_has(&views[i]->opener, key))
            continue;
        if (views[i] == view->ops)
            leave_view(dashboard);
        else
            open_view(dashboard, views[i]);
        return true;
    }
    return view->ops->request && view->ops->request(view, dashboard, request_of(key));
}

static void press(struct dashboard *dashboard, int key)
{
    enum request request = request_of(key);

    if (dashboard->dialog && key != shortcuts[REQUEST_QUIT].keys[1]) {
        if (!dashboard->dialog->press(dashboard->dialog, dashboard, key))
            dashboard_show_dialog(dashboard, NULL);
    } else if (dashboard_frame(dashboard) ? !view_takes(dashboard, key)
                                          : request_needs_no_rows(request)) {
        carry_out(dashboard, request);
    }
}

static void scroll(struct dashboard *dashboard, struct input input)
{
    const struct hotspot *spot = hotspot_at(dashboard, input);
    int key = input.key == PRESS_WHEEL_UP ? PRESS_UP : PRESS_DOWN;

    if (spot && spot->list)
        dashboard->focus = spot->list;
    for (int i = 0; i < WHEEL_LINES; i++) {
        if (spot && spot->list)
            list_move(spot->list, request_of(key));
        else
            press(dashboard, key);
    }
}

static void click(struct dashboard *dashboard, struct hotspot spot, struct input input)
{
    spot.x = input.x - spot.area.x;
    if (spot.click)
        spot.click(dashboard, &spot);
    if (spot.key)
        press(dashboard, spot.key);
}

void dashboard_take_input(struct dashboard *dashboard, struct input input)
{
    const struct hotspot *spot = hotspot_at(dashboard, input);

    if (!input.key)
        return;
    *dashboard->message.message = '\0';
    if (input.key == PRESS_WHEEL_UP || input.key == PRESS_WHEEL_DOWN)
        scroll(dashboard, input);
    else if (input.key != PRESS_CLICK)
        press(dashboard, input.key);
    else if (spot)
        click(dashboard, *spot, input);
    dashboard->hotspots.count = 0;
    dashboard_refresh(dashboard);
}
