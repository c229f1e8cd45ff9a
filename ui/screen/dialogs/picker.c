/* The presets: what each answers, what it costs here and what it lacks, before it is chosen. */
#include <stdio.h>
#include <string.h>

#include "screen/dialogs/dialogs.h"

#define PICKER_WIDTH 108
#define ABOUT_LINES 11
#define NAME_WIDTH 11
#define COST_WIDTH 36

struct choice {
    const struct preset *preset;
    struct plan *plan; /* NULL if it cannot be planned */
    size_t available, listed;
    struct error cost; /* or why there is no plan */
};

struct picker {
    struct dialog dialog;
    ARRAY(struct choice) choices;
};

static void preview(struct choice *choice, struct source *source)
{
    if (choice->preset->problem) {
        error_set(&choice->cost, "%s", choice->preset->problem);
        return;
    }
    if (source_preview(source, choice->preset, &choice->plan, &choice->cost) < 0)
        return;
    plan_describe_cost(choice->plan, choice->cost.message, sizeof choice->cost.message);
    array_each (column, &choice->plan->columns) {
        choice->listed += column_is_listed(column);
        choice->available += column_is_listed(column) && !column->missing;
    }
}

static bool is_in_force(const struct dashboard *dashboard, const struct preset *preset)
{
    return strcmp(preset->name, source_plan(dashboard->session->source)->preset) == 0;
}

static void put_state(struct area *line, const struct choice *choice)
{
    char share[64];

    snprintf(share, sizeof share, " %zu of %zu metrics", choice->available, choice->listed);
    if (!choice->plan)
        put_right(line, ROLE_POOR, " has a mistake");
    else if (choice->available < choice->listed)
        put_right(line, ROLE_WARNING, share);
    else if (line->width >= 2 * COST_WIDTH)
        put_right(line, ROLE_FAINT, choice->cost.message);
    cut_right(line, 1);
}

static void draw_choice(const struct dashboard *dashboard, size_t index, struct area line)
{
    const struct choice *choice = &((struct picker *)dashboard->dialog)->choices.at[index];
    struct area mark = cut_left(&line, 2);
    struct area name = cut_left(&line, MAX(NAME_WIDTH, text_columns(choice->preset->name) + 1));

    put(&mark, ROLE_GOOD, is_in_force(dashboard, choice->preset) ? "●" : "");
    put(&name, choice->available ? ROLE_ACCENT : ROLE_FAINT, choice->preset->name);
    put_state(&line, choice);
    put(&line, ROLE_TEXT, choice->preset->summary);
}

/* Whether an earlier column is missing for the same reason. */
static bool repeats_reason(const struct plan *plan, const struct column *column)
{
    for (const struct column *other = plan->columns.at; other < column; other++)
        if (column_is_listed(other) && other->missing && strcmp(other->why, column->why) == 0)
            return true;
    return false;
}

/* The labels of the columns that are missing for this reason or, for "", are there. */
static void join_labels(char *text, size_t size, const struct plan *plan, const char *why)
{
    size_t length = 0;

    *text = '\0';
    array_each (column, &plan->columns)
        if (column_is_listed(column) && strcmp(column->why, why) == 0 && length < size)
            length += (size_t)snprintf(text + length, size - length, "%s%s", length ? ", " : "",
                                       column->metric.label);
}

static void draw_about(const struct choice *choice, struct area area)
{
    const struct plan *plan = choice->plan;
    char labels[512], lack[1024];

    if (!plan) {
        put_wrapped(&area, ROLE_POOR, choice->cost.message);
        return;
    }
    put_item(&area, ROLE_HEADING, "Costs  ", ROLE_TEXT, choice->cost.message);
    array_each (column, &plan->columns) {
        if (!column_is_listed(column) || !column->missing || repeats_reason(plan, column))
            continue;
        join_labels(labels, sizeof labels, plan, column->why);
        snprintf(lack, sizeof lack, "%s: %s", labels, column->why);
        put_item(&area, ROLE_HEADING, "Lacks  ", ROLE_WARNING, lack);
    }
    join_labels(labels, sizeof labels, plan, "");
    put_item(&area, ROLE_HEADING, "Shows  ", ROLE_TEXT, labels);
    cut_top(&area, area.height > text_lines(choice->preset->help, area.width));
    put_wrapped(&area, ROLE_FAINT, choice->preset->help);
}

static void draw(struct dialog *dialog, struct dashboard *dashboard, struct area screen)
{
    const struct picker *picker = (struct picker *)dialog;
    int count = (int)picker->choices.count;
    struct dialog_box box =
        dialog_box_open(dashboard, screen, "Presets", PICKER_WIDTH, count + ABOUT_LINES);
    struct area *inside = &box.panel.inside;

    dialog_draw_list(dashboard, cut_top(inside, MIN(count, inside->height * 3 / 5)),
                     picker->choices.count, PRESS_ENTER, draw_choice);
    area_fill(cut_top(inside, inside->height > 4), ROLE_BORDER, L'─');
    draw_about(&picker->choices.at[dialog->cursor], *inside);
    put_key(dashboard, &box.keys, PRESS_ENTER, "switch");
    put_key(dashboard, &box.keys, PRESS_ESCAPE, "cancel");
    put(&box.keys, ROLE_FAINT, box.keys.width > 40 ? "  Up, Down or an initial chooses" : "");
}

static void jump_to_initial(struct picker *picker, int key)
{
    for (size_t i = 1; i <= picker->choices.count; i++) {
        size_t index = (picker->dialog.cursor + i) % picker->choices.count;

        if (*picker->choices.at[index].preset->name == key) {
            picker->dialog.cursor = index;
            return;
        }
    }
}

static bool press(struct dialog *dialog, struct dashboard *dashboard, int key)
{
    struct picker *picker = (struct picker *)dialog;
    enum request request = request_of(key);

    if (key == PRESS_ENTER)
        return !dashboard_select_preset(dashboard, picker->choices.at[dialog->cursor].preset->name);
    if (!request_moves(request, &dialog->cursor, picker->choices.count, dialog->lines))
        jump_to_initial(picker, key);
    return request != REQUEST_BACK && request != REQUEST_QUIT;
}

static void release(struct dialog *dialog)
{
    struct picker *picker = (struct picker *)dialog;

    array_each (choice, &picker->choices)
        plan_unref(choice->plan);
    array_free(&picker->choices);
}

void picker_open(struct dashboard *dashboard)
{
    const struct session *session = dashboard->session;
    struct picker *picker = xcalloc(1, sizeof *picker);
    const struct preset *preset;

    picker->dialog = (struct dialog){.draw = draw, .press = press, .release = release};
    for (size_t i = 0; (preset = catalog_preset_at(session->catalog, i)); i++) {
        struct choice *choice = array_push(&picker->choices);

        choice->preset = preset;
        preview(choice, session->source);
        if (is_in_force(dashboard, preset))
            picker->dialog.cursor = i;
    }
    dashboard_show_dialog(dashboard, &picker->dialog);
}
