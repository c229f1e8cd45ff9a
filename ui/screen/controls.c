/* What keys and clicks do to the dashboard. */
#include <stdio.h>
#include <string.h>

#include "screen/dialogs/dialogs.h"
#include "screen/model/playback.h"

#define BASELINE_FRAMES 10
#define WHEEL_LINES 3

/* Up from a list's first row, or down from its last, leads to its neighbour on the screen. */
static bool cross_over(struct dashboard *dashboard, enum request request)
{
    struct details *details = &dashboard->details;
    struct roster *from = dashboard->focus;
    bool in_details = dashboard_subject(dashboard) != NULL;
    struct roster *upper = in_details ? NULL : &dashboard->cores;
    struct roster *lower = in_details ? &details->members : &dashboard->tasks;

    if (!in_details && dashboard->settings.view != VIEW_OVERVIEW)
        return false;
    if (request == REQUEST_UP && from == lower && from->cursor == 0) {
        roster_rewind(lower);
        dashboard->focus = upper;
    } else if (request == REQUEST_DOWN && from == upper && lower->entries.count &&
               (from ? from->cursor + (from->cursor < from->totals ? 1 : from->down) >=
                           from->entries.count
                     : details->cursor + 1 >= details->metric_count)) {
        roster_choose(lower, 0);
        dashboard->focus = lower;
    }
    return dashboard->focus != from;
}

static void move_in_roster(struct roster *roster, enum request request)
{
    size_t cursor = roster->cursor, stride = MAX(roster->down, 1);

    if (request == REQUEST_DOWN && cursor >= roster->totals)
        cursor += stride - 1;
    else if (request == REQUEST_UP && cursor >= roster->totals)
        cursor -= MIN(stride - 1, cursor - roster->totals);
    request_moves(request, &cursor, roster->entries.count, roster->lines * (int)stride);
    if (request == REQUEST_FIRST)
        roster_rewind(roster);
    else
        roster_choose(roster, cursor);
}

static void move_cursor(struct dashboard *dashboard, enum request request)
{
    struct details *details = &dashboard->details;

    if (!dashboard_subject(dashboard) && dashboard->settings.view == VIEW_HISTORY)
        request_moves(request, &dashboard->first_chart, PLAN_MAX_COLUMNS, 2);
    else if (dashboard->focus)
        move_in_roster(dashboard->focus, request);
    else
        request_moves(request, &details->cursor, details->metric_count, WHEEL_LINES);
}

static void change_column(struct dashboard *dashboard, int direction)
{
    struct roster *roster = dashboard->focus;

    if (roster)
        roster_choose_column(roster, table_neighbour_key(dashboard, roster, direction));
}

static void move_across(struct dashboard *dashboard, int direction)
{
    struct roster *roster = dashboard->focus;

    if (!roster || !roster->across)
        change_column(dashboard, direction);
    else if (direction > 0)
        roster_choose(roster, MIN(MAX(roster->cursor + roster->across, roster->totals),
                                  roster->entries.count - 1));
    else if (roster->cursor >= roster->totals + roster->across)
        roster_choose(roster, roster->cursor - roster->across);
}

static void step_or_move(struct dashboard *dashboard, int direction)
{
    const struct transport *transport = &dashboard->transport;

    if (transport->paused || transport->ended || transport_can_seek(dashboard))
        transport_step(dashboard, direction);
    else
        move_across(dashboard, direction);
}

static void set_subject(struct dashboard *dashboard, size_t depth, const struct entry *subject)
{
    struct details *details = &dashboard->details;

    if (subject)
        entry_hold(&details->subjects[depth - 1], subject);
    for (size_t i = depth; i < DETAILS_MOST_DEPTH; i++)
        entry_hold(&details->subjects[i], NULL);
    if (details->depth && !depth)
        dashboard->focus = details->came_from;
    else if (!details->depth)
        details->came_from = dashboard->focus;
    details->depth = depth;
    details->cursor = 0;
    details->is_new = true;
    roster_rewind(&details->members);
    dashboard_request_rows(dashboard);
}

static void open_details(struct dashboard *dashboard)
{
    const struct entry *current = dashboard->focus ? roster_current(dashboard->focus) : NULL;

    if (!current || dashboard->details.depth == DETAILS_MOST_DEPTH)
        return;
    roster_choose(dashboard->focus, dashboard->focus->cursor);
    set_subject(dashboard, dashboard->details.depth + 1, current);
}

static void go_back(struct dashboard *dashboard)
{
    struct task_filter *filter = &dashboard->filter;

    if (dashboard->details.depth)
        set_subject(dashboard, dashboard->details.depth - 1, NULL);
    else if (*filter->text || *filter->user)
        *filter->text = *filter->user = '\0';
    else if (dashboard->focus->chosen.row)
        roster_rewind(dashboard->focus);
    else
        dashboard->settings.view = VIEW_OVERVIEW;
}

static void change_view(struct dashboard *dashboard, int direction)
{
    enum view *view = &dashboard->settings.view;

    if (dashboard->details.depth)
        set_subject(dashboard, 0, NULL);
    do
        *view = (enum view)(((int)*view + direction + VIEW_COUNT) % VIEW_COUNT);
    while (!dashboard_offers(dashboard, *view));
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

static void follow_verdict(struct dashboard *dashboard)
{
    if (*dashboard->verdict.preset)
        dashboard_select_preset(dashboard, dashboard->verdict.preset);
    else
        dashboard_say(dashboard, "No bottleneck stands out, so there is no preset to suggest.");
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
    roster_rewind(&dashboard->tasks);
    dashboard_request_rows(dashboard);
}

static void toggle_baseline(struct dashboard *dashboard)
{
    size_t count = 0;

    if (dashboard->marked) {
        baseline_free(dashboard->marked);
        dashboard->marked = NULL;
        return;
    }
    dashboard->marked = baseline_new();
    while (count < BASELINE_FRAMES && playhead_frame(&dashboard->playhead, count))
        count++;
    for (size_t before = count; before-- > 0;)
        baseline_add(dashboard->marked, playhead_frame(&dashboard->playhead, before));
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
        if (!cross_over(dashboard, request))
            move_cursor(dashboard, request);
        break;
    case REQUEST_LEFT: move_across(dashboard, -1); break;
    case REQUEST_RIGHT: move_across(dashboard, 1); break;
    case REQUEST_NEXT_VIEW: change_view(dashboard, 1); break;
    case REQUEST_PREVIOUS_VIEW: change_view(dashboard, -1); break;
    case REQUEST_DETAILS: open_details(dashboard); break;
    case REQUEST_BACK: go_back(dashboard); break;
    case REQUEST_PRESETS: picker_open(dashboard); break;
    case REQUEST_PREVIOUS_PRESET: change_preset(dashboard, -1); break;
    case REQUEST_NEXT_PRESET: change_preset(dashboard, 1); break;
    case REQUEST_SUGGESTED_PRESET: follow_verdict(dashboard); break;
    case REQUEST_EVENTS: browser_open(dashboard); break;
    case REQUEST_GROUPING: change_grouping(dashboard); break;
    case REQUEST_THREADS: toggle_tasks(dashboard, ROW_THREAD); break;
    case REQUEST_CGROUPS: toggle_tasks(dashboard, ROW_CGROUP); break;
    case REQUEST_KERNEL_THREADS: dashboard->filter.kernel_threads ^= true; break;
    case REQUEST_PREVIOUS_COLUMN: change_column(dashboard, -1); break;
    case REQUEST_NEXT_COLUMN: change_column(dashboard, 1); break;
    case REQUEST_INVERT: dashboard_task_roster(dashboard)->inverted ^= true; break;
    case REQUEST_SEARCH:
    case REQUEST_FILTER:
    case REQUEST_USER: prompt_open(dashboard, request); break;
    case REQUEST_NEXT_MATCH: prompt_find_next(dashboard); break;
    case REQUEST_PAUSE: transport_toggle_pause(dashboard); break;
    case REQUEST_EARLIER: step_or_move(dashboard, -1); break;
    case REQUEST_LATER: step_or_move(dashboard, 1); break;
    case REQUEST_JUMP_BACK: transport_jump(dashboard, -1); break;
    case REQUEST_JUMP_AHEAD: transport_jump(dashboard, 1); break;
    case REQUEST_MORE: transport_change_pace(dashboard, 1); break;
    case REQUEST_LESS: transport_change_pace(dashboard, -1); break;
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

static void press(struct dashboard *dashboard, int key)
{
    enum request request = request_of(key);

    if (dashboard->dialog && key != shortcuts[REQUEST_QUIT].keys[1]) {
        if (!dashboard->dialog->press(dashboard->dialog, dashboard, key))
            dashboard_show_dialog(dashboard, NULL);
    } else if (dashboard_frame(dashboard) || request_needs_no_rows(request)) {
        carry_out(dashboard, request);
    }
}

static void scroll(struct dashboard *dashboard, struct input input)
{
    const struct hotspot *spot = hotspot_at(dashboard, input);
    int key = input.key == PRESS_WHEEL_UP ? PRESS_UP : PRESS_DOWN;

    if (spot && spot->roster)
        dashboard->focus = spot->roster;
    for (int i = 0; i < WHEEL_LINES; i++) {
        if (dashboard->dialog)
            press(dashboard, key);
        else if (dashboard_frame(dashboard))
            move_cursor(dashboard, request_of(key));
    }
}

static void click(struct dashboard *dashboard, struct hotspot spot, struct input input)
{
    spot.x = input.x - spot.area.x;
    spot.click(dashboard, &spot);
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
    else if (spot && spot->click)
        click(dashboard, *spot, input);
    dashboard->hotspots.count = 0;
    dashboard_refresh(dashboard);
}
