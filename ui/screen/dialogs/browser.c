/* Every event of this machine, to search, to add to the live view and to keep as a preset. */
#include <string.h>

#include "hwtop/event_list.h"
#include "screen/dialogs/dialogs.h"

#define BROWSER_LEAST_WIDTH 76
#define BROWSER_MOST_WIDTH 150
#define ABOUT_LINES 6
#define NAME_MOST_WIDTH 48
#define NAME_MARGINS 6
#define STATE_WIDTH 11

struct probe {
    bool done;
    enum missing result;
};

struct browser {
    struct dialog dialog;
    struct event_list list;
    struct probe *probes;  /* one for each event, tried when it first shows */
    ARRAY(size_t) matches; /* indices of events */
    int name_width;        /* for the longest of those */
    char pattern[96];
    bool naming; /* a new preset */
    char name[48];
};

static const struct listed_event *match_at(const struct browser *browser, size_t index)
{
    return &browser->list.events.at[browser->matches.at[index]];
}

static void search(struct browser *browser)
{
    browser->matches.count = browser->dialog.cursor = 0;
    browser->name_width = 0;
    for (size_t i = 0; i < browser->list.events.count; i++) {
        const struct listed_event *event = &browser->list.events.at[i];

        if (!listed_event_matches(event, browser->pattern))
            continue;
        *array_push(&browser->matches) = i;
        browser->name_width = MAX(browser->name_width, text_columns(event->name) + NAME_MARGINS);
    }
}

static bool is_selected(const struct selection *selection, const char *name)
{
    for (size_t i = 0; i < selection->event_count; i++)
        if (strcmp(selection->events[i], name) == 0)
            return true;
    return false;
}

/* Events alone would count nothing else, so the default preset is named along with them. */
static struct selection selection_in_force(const struct session *session)
{
    struct selection selection = session->selection;

    if (!selection.preset && !selection.event_count && !selection.metric_count)
        selection.preset = source_plan(session->source)->preset;
    return selection;
}

static void toggle(struct dashboard *dashboard, const char *name)
{
    struct selection selection = selection_in_force(dashboard->session);
    bool adding = !is_selected(&selection, name);
    ARRAY(const char *) events = {0};

    for (size_t i = 0; i < selection.event_count; i++)
        if (strcmp(selection.events[i], name) != 0)
            *array_push(&events) = selection.events[i];
    if (adding)
        *array_push(&events) = name;
    selection.events = events.at;
    selection.event_count = events.count;
    if (dashboard_select(dashboard, &selection) && adding) {
        list_choose_column(&dashboard->cores, name);
        list_choose_column(&dashboard->tasks, name);
    }
    array_free(&events);
}

static bool save(const struct browser *browser, struct dashboard *dashboard)
{
    struct session *session = dashboard->session;
    struct selection selection = selection_in_force(session);
    struct error error;

    if (catalog_save_preset(session->catalog, session->machine, browser->name, &selection, &error) <
        0) {
        dashboard_warn(dashboard, "%s", error.message);
        return false;
    }
    if (dashboard_select_preset(dashboard, browser->name))
        dashboard_say(dashboard, "Saved as the preset '%s'.", browser->name);
    return true;
}

static void draw_event(const struct dashboard *dashboard, size_t index, struct area line)
{
    const struct browser *browser = (struct browser *)dashboard->dialog;
    const struct session *session = dashboard->session;
    const struct listed_event *event = match_at(browser, index);
    struct probe *probe = &browser->probes[browser->matches.at[index]];
    struct area state = cut_right(&line, STATE_WIDTH);
    struct area description =
        cut_right(&line, line.width - MIN(browser->name_width, NAME_MOST_WIDTH));
    struct area mark = cut_left(&line, event->is_unit_mask && !*browser->pattern ? 4 : 2);

    if (!probe->done)
        *probe =
            (struct probe){true, listed_event_probe(event, session->machine, session->catalog)};
    put(&mark, ROLE_GOOD, is_selected(&session->selection, event->name) ? "✓" : "");
    cut_right(&line, 1);
    put(&line, probe->result ? ROLE_FAINT : ROLE_ACCENT, event->name);
    put(&description, ROLE_FAINT, event->description);
    put_right(&state, probe->result ? ROLE_FAINT : ROLE_GOOD,
              probe->result ? missing_word(probe->result) : "available");
}

static void draw_about(const struct listed_event *event, struct area area)
{
    area_fill(cut_top(&area, 1), ROLE_BORDER, L'─');
    struct area title = cut_top(&area, 1), modifiers = cut_bottom(&area, !!*event->modifiers);

    put(&title, ROLE_TITLE, event->name);
    put_format(&title, ROLE_FAINT, "  %s", event->origin);
    put_wrapped(&area, ROLE_TEXT, event->description);
    put_format(&modifiers, ROLE_FAINT, "Modifiers: %s", event->modifiers);
}

static void draw_typing(const struct browser *browser, struct dashboard *dashboard,
                        struct area line, struct area keys)
{
    if (browser->naming) {
        dialog_put_entry(&line, "Name of the new preset", browser->name);
        put_key(dashboard, &keys, PRESS_ENTER, "save");
        put_key(dashboard, &keys, PRESS_ESCAPE, "cancel");
        return;
    }
    dialog_put_entry(&line, "Search", browser->pattern);
    put(&line, ROLE_FAINT, *browser->pattern ? "" : " type words of a name or description");
    put_key(dashboard, &keys, PRESS_ENTER, "add or remove");
    put_key(dashboard, &keys, PRESS_ESCAPE, "close");
    put_key(dashboard, &keys, PRESS_TAB, "save as a preset");
}

static void draw(struct dialog *dialog, struct dashboard *dashboard, struct area screen)
{
    const struct browser *browser = (struct browser *)dialog;
    int width = MIN(MAX(screen.width - 12, BROWSER_LEAST_WIDTH), BROWSER_MOST_WIDTH);
    struct dialog_box box =
        dialog_box_open(dashboard, screen, "Events", width, MAX(screen.height - 10, 20));
    struct area *inside = &box.panel.inside;
    struct area about = cut_bottom(inside, inside->height >= 2 * ABOUT_LINES ? ABOUT_LINES : 0);
    char cost[96];

    plan_describe_cost(source_plan(dashboard->session->source), cost, sizeof cost);
    panel_remark(&box.panel, ROLE_FAINT, "%zu of %zu", browser->matches.count,
                 browser->list.events.count);
    panel_remark(&box.panel, ROLE_FAINT, "in use: %s", cost);
    draw_typing(browser, dashboard, cut_top(inside, 1), box.keys);
    dialog_draw_list(dashboard, *inside, browser->matches.count, browser->naming ? 0 : PRESS_ENTER,
                     draw_event);
    if (browser->matches.count)
        draw_about(match_at(browser, dialog->cursor), about);
    else
        put(inside, ROLE_FAINT, "No event has all of these words.");
}

static bool press_while_naming(struct browser *browser, struct dashboard *dashboard, int key)
{
    key_edits(key, browser->name, sizeof browser->name);
    browser->naming = key != PRESS_ESCAPE;
    return key != PRESS_ENTER || !save(browser, dashboard);
}

static bool press(struct dialog *dialog, struct dashboard *dashboard, int key)
{
    struct browser *browser = (struct browser *)dialog;
    bool is_habit = key == '/' && !*browser->pattern; /* elsewhere it starts a search */

    if (browser->naming)
        return press_while_naming(browser, dashboard, key);
    if (key == PRESS_ENTER && browser->matches.count)
        toggle(dashboard, match_at(browser, dialog->cursor)->name);
    else if (key == PRESS_TAB)
        browser->naming = true;
    else if (!is_habit && key_edits(key, browser->pattern, sizeof browser->pattern))
        search(browser);
    else
        request_moves(request_of(key), &dialog->cursor, browser->matches.count, dialog->lines);
    return key != PRESS_ESCAPE;
}

static void release(struct dialog *dialog)
{
    struct browser *browser = (struct browser *)dialog;

    event_list_free(&browser->list);
    array_free(&browser->matches);
    free(browser->probes);
}

void browser_open(struct dashboard *dashboard)
{
    const struct session *session = dashboard->session;

    if (!session->machine) {
        dashboard_say(dashboard, "A replay has only the events that were recorded.");
        return;
    }
    struct browser *browser = xcalloc(1, sizeof *browser);

    browser->dialog = (struct dialog){.draw = draw, .press = press, .release = release};
    event_list_load(&browser->list, session->machine, session->catalog);
    browser->probes = xcalloc(browser->list.events.count, sizeof *browser->probes);
    search(browser);
    dashboard_show_dialog(dashboard, &browser->dialog);
}
