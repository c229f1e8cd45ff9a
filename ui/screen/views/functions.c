/* The functions behind one row, and the lines and instructions of one of them. */
#include "screen/views/functions.h"

#include <errno.h>
#include <string.h>

#include "screen/model/profile_sum.h"
#include "screen/views/views.h"
#include "screen/widgets/code_table.h"

#define LEAST_TABLE_HEIGHT 9
#define MOST_PANEL_LINES 8

struct functions {
    struct view view;
    bool has_begun, is_narrowed;
    struct profile_sum sum;
    struct list all;          /* the functions; its column is the chosen one, or "" */
    struct list parts;        /* of the opened function: its lines or instructions */
    struct entry opened;      /* empty while the functions are on show */
    struct frame *annotation; /* holds the parts */
    char outer_filter[sizeof((struct task_filter *)0)->text];
    struct selection outer_selection; /* to return to, if has_own_selection */
    bool has_own_selection;
    struct arena arena;
};

static struct list *shown_list(struct functions *functions)
{
    return functions->opened.row ? &functions->parts : &functions->all;
}

/* The column that the user chose, if the frame has it. */
static const struct column *chosen_column(const struct functions *functions,
                                          const struct frame *frame)
{
    const struct column *column = plan_column(frame->plan, functions->all.column);

    return column && code_table_offers(frame, column) ? column : NULL;
}

/* A ratio would put tiny functions first, so rows are ranked by the event behind it. */
static const struct column *lead_event(const struct functions *functions, const struct frame *frame)
{
    const struct frame *sum = functions->sum.frame;
    const struct column *chosen = chosen_column(functions, sum);
    const struct column *behind = chosen ? profile_event_behind(sum, chosen) : NULL;
    const struct column *lead = behind ? behind : profile_lead_event(sum);

    return lead ? plan_column(frame->plan, lead->metric.name) : NULL;
}

/* Sampling */

static bool can_sample(const struct dashboard *dashboard)
{
    return dashboard->session->machine && !dashboard->playback.ended;
}

static bool is_offered(const struct dashboard *dashboard)
{
    return can_sample(dashboard) || frame_profile(dashboard_frame(dashboard));
}

/* With --by function the whole target is sampled from the start, whatever view is open. */
static bool always_samples(const struct dashboard *dashboard)
{
    return row_kind_is_code(dashboard->session->options->by);
}

static bool is_whole_target(struct entry entry)
{
    return entry.row->kind == ROW_TOTAL ||
           (entry.row->kind == entry.frame->whole && entry.frame->rows[entry.row->kind].count == 1);
}

static void sample(struct dashboard *dashboard, struct entry subject)
{
    struct error error;

    if (can_sample(dashboard) &&
        source_set_sampled(dashboard->session->source, subject.frame, subject.row, &error) < 0)
        dashboard_warn(dashboard, "%s", error.message);
}

static void begin(struct functions *functions, struct dashboard *dashboard)
{
    functions->has_begun = true;
    memcpy(functions->outer_filter, dashboard->filter.text, sizeof functions->outer_filter);
    *dashboard->filter.text = '\0';
    functions->is_narrowed = !is_whole_target(functions->view.subject);
    if (functions->is_narrowed || !always_samples(dashboard))
        sample(dashboard, functions->is_narrowed ? functions->view.subject : (struct entry){0});
    functions->view.row_kinds = 1U << ROW_FUNCTION;
    dashboard_request_rows(dashboard);
}

static void clear_samples(struct view *view, struct dashboard *dashboard)
{
    struct functions *functions = (struct functions *)view;

    if (dashboard->playback.ended || functions->sum.has_exited) {
        dashboard_say(dashboard, "No more samples will come, so these are kept.");
        return;
    }
    profile_sum_clear(&functions->sum, dashboard);
    sample(dashboard, functions->is_narrowed ? view->subject : (struct entry){0});
    dashboard_request_rows(dashboard);
}

static void toggle_callers(struct view *view, struct dashboard *dashboard)
{
    if (dashboard->session->options->callers) {
        dashboard_say(dashboard, "--callers keeps them on.");
    } else if (!can_sample(dashboard)) {
        dashboard_say(dashboard, "Callers have to be sampled; run again with --callers.");
    } else {
        view->row_kinds ^= 1U << ROW_STACK;
        dashboard_request_rows(dashboard);
    }
}

/* One function's parts */

static bool has_recorded_lines(const struct functions *functions, const struct row *function)
{
    array_each (line, &functions->sum.frame->rows[ROW_LINE])
        if (profile_is_part_of(*line, function))
            return true;
    return false;
}

static int annotate(struct functions *functions, struct dashboard *dashboard,
                    const struct row *function, enum row_kind kind, struct error *error)
{
    struct frame *frame = NULL;
    int status = source_annotate(dashboard->session->source, function, kind, &frame, error);

    if (status == -ENOTSUP && kind == ROW_LINE && has_recorded_lines(functions, function))
        frame = frame_ref(functions->sum.frame);
    if (!frame)
        return status;
    frame_unref(functions->annotation);
    functions->annotation = frame;
    functions->parts.kind = kind;
    return 0;
}

static void fill_lists(struct functions *functions, const struct dashboard *dashboard)
{
    struct frame *sum = functions->sum.frame, *annotation = functions->annotation;

    list_fill_code(&functions->all, sum, ROW_FUNCTION, NULL,
                   sum ? lead_event(functions, sum) : NULL, dashboard->filter.text);
    if (sum && functions->opened.row)
        list_fill_code(&functions->parts, annotation, functions->parts.kind, functions->opened.row,
                       lead_event(functions, annotation), "");
}

static void choose_hottest(struct list *list)
{
    size_t hottest = 0;

    list_rewind(list);
    for (size_t i = 0; i < list->entries.count; i++)
        hottest = list->entries.at[i].order > list->entries.at[hottest].order ? i : hottest;
    if (hottest)
        list_choose(list, hottest);
    list->top = hottest - MIN(hottest, (size_t)list->lines / 2);
}

static bool open_parts(struct functions *functions, struct dashboard *dashboard, enum row_kind kind)
{
    const struct entry *function =
        functions->opened.row ? &functions->opened : list_current(&functions->all);
    struct error error;

    if (!function || !functions->sum.frame)
        return false;
    if (annotate(functions, dashboard, function->row, kind, &error) < 0) {
        dashboard_warn(dashboard, "%s", error.message);
        return false;
    }
    if (functions->annotation->notes.count)
        dashboard_say(dashboard, "%s", functions->annotation->notes.at[0]);
    if (!functions->opened.row) {
        list_choose(&functions->all, functions->all.cursor);
        entry_hold(&functions->opened, function);
    }
    functions->parts.lines = functions->all.lines;
    fill_lists(functions, dashboard);
    choose_hottest(&functions->parts);
    return true;
}

static void show_lines(struct view *view, struct dashboard *dashboard)
{
    struct functions *functions = (struct functions *)view;
    bool shows_lines = functions->opened.row && functions->parts.kind == ROW_LINE;

    open_parts(functions, dashboard, shows_lines ? ROW_INSTRUCTION : ROW_LINE);
}

static void show_instructions(struct view *view, struct dashboard *dashboard)
{
    open_parts((struct functions *)view, dashboard, ROW_INSTRUCTION);
}

/* The view's operations */

static void refresh(struct view *view, struct dashboard *dashboard)
{
    struct functions *functions = (struct functions *)view;

    if (!functions->has_begun)
        begin(functions, dashboard);
    dashboard->focus = NULL; /* a search or the wheel sets it, but its rows are no tasks */
    if (*functions->parts.column)
        list_choose_column(&functions->all, functions->parts.column);
    *functions->parts.column = '\0';
    if (profile_sum_update(&functions->sum, dashboard, view->subject.row) &&
        functions->opened.row && functions->sum.frame)
        annotate(functions, dashboard, functions->opened.row, functions->parts.kind,
                 &(struct error){0});
    /* After a change of preset, the function has to be found among the new samples first. */
    if (!functions->sum.frame || (functions->opened.row && can_sample(dashboard) &&
                                  functions->annotation->plan != functions->sum.frame->plan))
        entry_hold(&functions->opened, NULL);
    fill_lists(functions, dashboard);
    view->tasks = shown_list(functions);
}

static void draw_below(struct functions *functions, const struct code_table *table,
                       struct area *area, enum framing framing)
{
    const struct entry *current = list_current(table->list);
    const struct frame *sum = functions->sum.frame;
    int lines = MIN(MAX(estimates_count(sum), 4), MOST_PANEL_LINES);
    int height =
        MIN(lines + (int)framing, MIN(area->height - LEAST_TABLE_HEIGHT, area->height / 3));

    if (!current || height <= (int)framing || table->list->kind == ROW_INSTRUCTION)
        return;
    struct area below = cut_bottom(area, height);
    if (sum->sampling.chains)
        callers_draw(sum, functions->opened.row ? functions->opened.row : current->row,
                     lead_event(functions, sum), cut_right(&below, below.width * 9 / 20), framing);
    estimates_draw(table->frame, current->row, table->lead, below, framing);
}

static const char *why_empty(const struct functions *functions, const struct dashboard *dashboard)
{
    const struct frame *sum = functions->sum.frame;
    const struct row *subject = functions->view.subject.row;
    const struct row *latest = row_in_frame(subject, dashboard_frame(dashboard));

    if (sum->sampling.samples)
        return "No function matches.";
    if (subject->exited || (latest && latest->exited))
        return "It has exited, so there is nothing to sample.";
    if (value_of(sum, frame_profile(sum), lead_event(functions, sum)).missing == MISSING_FORBIDDEN)
        return "This user may not sample it; run hwtop with sudo.";
    return "No samples yet.";
}

static void draw(struct view *view, struct dashboard *dashboard, struct area area,
                 enum framing framing)
{
    struct functions *functions = (struct functions *)view;
    struct frame *sum = functions->sum.frame;
    const struct row *opened = functions->opened.row;
    struct code_table table = {dashboard, shown_list(functions),
                               .frame = opened ? functions->annotation : sum};
    char text[256];

    if (!sum || !(table.lead = lead_event(functions, table.frame))) {
        struct panel panel = panel_open(area, framing, "Functions");

        put_wrapped(&panel.inside, ROLE_FAINT,
                    sum ? "Nothing in this preset takes samples; p picks another."
                    : dashboard->playback.paused ? "No samples were taken at this time."
                                                 : "Sampling…");
        return;
    }
    table.chosen = chosen_column(functions, table.frame);
    struct area facts = cut_top(&area, 1);
    put(&facts, ROLE_FAINT, " shares of ");
    put(&facts, ROLE_ACCENT, event_word(table.lead));
    put_format(&facts, ROLE_FAINT, " over %s · %s", duration_text(sum->interval).text,
               profile_describe(text, sizeof text, sum));
    draw_below(functions, &table, &area, framing);
    if (opened)
        snprintf(text, sizeof text, "%s of %.*s",
                 table.list->kind == ROW_LINE ? "Lines" : "Instructions", area.width / 2,
                 opened->name);
    else
        snprintf(text, sizeof text, "Functions of %.*s", area.width / 2, frame_profile(sum)->name);
    struct panel panel = panel_open(area, framing, text);
    if (functions->sum.has_exited)
        panel_remark(&panel, ROLE_WARNING, "exited");
    if (!opened && *dashboard->filter.text)
        panel_remark(&panel, ROLE_WARNING, "filter: %s", dashboard->filter.text);
    code_table_draw(&table, &panel);
    cut_top(&panel.inside, 1);
    if (!table.list->entries.count)
        put(&panel.inside, ROLE_FAINT, why_empty(functions, dashboard));
}

/* Left of the first column, the choice is hwtop's again. */
static void choose_column(struct functions *functions, int direction)
{
    const struct frame *sum = functions->sum.frame;
    const struct column *chosen = sum ? chosen_column(functions, sum) : NULL, *next = NULL;

    if (!sum)
        return;
    array_each (column, &sum->plan->columns)
        if (code_table_offers(sum, column) &&
            (direction > 0 ? !next && (!chosen || column > chosen) : chosen && column < chosen))
            next = column;
    if (next || direction < 0)
        list_choose_column(&functions->all, next ? next->metric.name : "");
}

static bool take_request(struct view *view, struct dashboard *dashboard, enum request request)
{
    struct functions *functions = (struct functions *)view;

    switch (request) {
    case REQUEST_UP:
    case REQUEST_DOWN:
    case REQUEST_PAGE_UP:
    case REQUEST_PAGE_DOWN:
    case REQUEST_FIRST:
    case REQUEST_LAST: list_move(shown_list(functions), request); return true;
    case REQUEST_LEFT:
    case REQUEST_PREVIOUS_COLUMN: choose_column(functions, -1); return true;
    case REQUEST_RIGHT:
    case REQUEST_NEXT_COLUMN: choose_column(functions, 1); return true;
    case REQUEST_BACK: break;
    default: return false;
    }
    if (functions->opened.row)
        entry_hold(&functions->opened, NULL);
    else if (*dashboard->filter.text)
        *dashboard->filter.text = '\0';
    else
        return false;
    return true;
}

static void release(struct view *view, struct dashboard *dashboard)
{
    struct functions *functions = (struct functions *)view;

    if (functions->is_narrowed && always_samples(dashboard))
        sample(dashboard, (struct entry){0});
    if (functions->has_own_selection && can_sample(dashboard))
        dashboard_select(dashboard, &functions->outer_selection);
    memcpy(dashboard->filter.text, functions->outer_filter, sizeof functions->outer_filter);
    list_free(&functions->all);
    list_free(&functions->parts);
    entry_hold(&functions->opened, NULL);
    frame_unref(functions->annotation);
    frame_unref(functions->sum.frame);
    arena_free(&functions->arena);
}

void functions_view_open(struct dashboard *dashboard, const struct selection *selection)
{
    struct arena arena = {0};
    struct selection outer = selection_copy(&dashboard->session->selection, &arena);

    if (!can_sample(dashboard) || !dashboard_select(dashboard, selection)) {
        arena_free(&arena);
        return;
    }
    dashboard_open_view(dashboard, &functions_view);
    struct functions *functions = (struct functions *)dashboard->view;
    functions->outer_selection = outer;
    functions->has_own_selection = true;
    functions->arena = arena;
}

static const struct view_key keys[] = {
    {{{PRESS_ENTER}, "lines", "source lines, then instructions", NULL}, show_lines},
    {{{'a'}, "asm", "the function's instructions", NULL}, show_instructions},
    {{{'c'}, "callers", "sample callers, or stop that", NULL}, toggle_callers},
    {{{'z'}, "clear", "forget the samples so far", NULL}, clear_samples},
    {{{0}, NULL, NULL, NULL}, NULL},
};

const struct view_ops functions_view = {
    .name = "functions",
    .size = sizeof(struct functions),
    .opener = {{'f'}, "functions", "the functions behind the row", NULL},
    .keys = keys,
    .is_offered = is_offered,
    .refresh = refresh,
    .draw = draw,
    .request = take_request,
    .close = release,
};
