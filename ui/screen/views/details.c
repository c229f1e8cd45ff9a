/* One CPU, task or cgroup in full: each metric, how the chosen one came about, and its members. */
#include <stdio.h>
#include <string.h>

#include "hwtop/path.h"
#include "screen/views/views.h"
#include "screen/widgets/widgets.h"

#define LABEL_WIDTH 18
#define BAR_WIDTH 12
#define NUMBER_WIDTH 8
#define SHARE_MOST_DEPTH 5
#define ADVICE_LINES 2
#define ADVICE_LEAST_HEIGHT 16
#define SIDE_BY_SIDE_WIDTH 100
#define CHART_LEAST_HEIGHT 8
#define PAGE_LINES 3

struct metric_line {
    const struct column *column;
    int depth;    /* in the top-down tree */
    bool is_last; /* of its parent's shares */
};

struct details {
    struct view view;
    size_t cursor, top;  /* among the lines; they have the cursor while no list has the focus */
    struct list members; /* the threads of a process, or the processes of a name or cgroup */

    /* As of the frame on show. */
    struct dashboard *dashboard;
    struct frame *frame;
    const struct row *known; /* as it was last seen */
    const struct row *row;   /* NULL if it did not run in this frame */
    const struct column *bottleneck;
    int core_type; /* whose top-down it had when it last ran */
    struct stack stack;
    ARRAY(struct metric_line) lines;
};

/* Each core type of a hybrid CPU has a tree of its own. */
static bool is_of_other_tree(const struct details *details, const struct column *column)
{
    return *column->metric.parent && !column->missing &&
           column->bindings[details->core_type].missing;
}

static void add_line(struct details *details, const struct column *column, int depth)
{
    if (is_of_other_tree(details, column))
        return;
    array_each (line, &details->lines)
        if (line->column == column)
            return;
    *array_push(&details->lines) = (struct metric_line){column, depth, false};
}

static void add_share(struct details *details, const struct column *share, int depth)
{
    size_t last = 0;

    add_line(details, share, depth);
    array_each (column, &details->frame->plan->columns) {
        if (depth < SHARE_MOST_DEPTH && strcmp(column->metric.parent, share->metric.name) == 0 &&
            !is_of_other_tree(details, column)) {
            last = details->lines.count;
            add_share(details, column, depth + 1);
        }
    }
    if (last && last < details->lines.count)
        details->lines.at[last].is_last = true;
}

static void list_lines(struct details *details)
{
    details->lines.count = 0;
    for (size_t i = 0; i < details->stack.count; i++)
        add_share(details, details->stack.columns[i], 0);
    array_each (column, &details->frame->plan->columns)
        if (column->row_kinds & 1U << row_listed_kind(details->known) &&
            (column_is_listed(column) || (column->role == COLUMN_CONTEXT && !column->missing)))
            add_line(details, column, 0);
}

static void click_line(struct dashboard *dashboard, const struct hotspot *spot)
{
    dashboard->focus = NULL;
    ((struct details *)dashboard->view)->cursor = spot->index;
}

static void draw_label(const struct details *details, const struct metric_line *line,
                       struct area area)
{
    const struct metric *metric = &line->column->metric;
    bool is_bottleneck = line->column == details->bottleneck;

    for (size_t i = 0; i < details->stack.count; i++)
        if (details->stack.columns[i] == line->column)
            meter_swatch(area_part(area, 0, 0, 1, 1), &details->stack.segments[i]);
    cut_left(&area, 2 * MAX(line->depth, 1));
    if (line->depth)
        put(&area, ROLE_BORDER, line->is_last ? "└ " : "├ ");
    put(&area, is_bottleneck ? ROLE_WARNING : ROLE_TEXT, metric->label);
    if (*metric->unit && strcmp(metric->unit, "%") != 0)
        put_format(&area, ROLE_FAINT, " %s", metric->unit);
    if (is_bottleneck)
        put(&area, ROLE_WARNING, " ◀");
}

static void draw_line(const struct details *details, const struct metric_line *line,
                      struct area area)
{
    const struct column *column = line->column;
    struct value value = value_on_screen(details->frame, details->row, column);
    double scale = column->metric.full_scale;

    draw_label(details, line, cut_left(&area, MAX(LABEL_WIDTH, area.width / 4)));
    cut_left(&area, NUMBER_WIDTH - number_width(column));
    number_put_compared(&area, details->frame, details->row, column, value,
                        dashboard_baseline(details->dashboard));
    cut_left(&area, 1);
    struct area bar = cut_left(&area, area.width >= 2 * BAR_WIDTH ? BAR_WIDTH : 0);

    if (!value.missing && scale > 0)
        meter_bar(bar, stack_ink(&details->stack, column, number_ink(column, value.number / scale)),
                  value.number / scale);
    cut_left(&area, bar.width ? 2 : 0);
    sparkline_draw(details->dashboard, details->known, column, area);
}

static void draw_lines(struct details *details, struct area area)
{
    struct dashboard *dashboard = details->dashboard;

    details->top = layout_scroll(details->top, details->cursor, details->lines.count, area.height);
    for (size_t i = details->top; i < details->lines.count && area.height > 0; i++) {
        struct area line = cut_top(&area, 1);

        if (i == details->cursor && !dashboard->focus)
            line = area_clear(line, ROLE_SELECTION);
        dashboard_add_hotspot(dashboard, (struct hotspot){line, click_line, .index = i});
        draw_line(details, &details->lines.at[i], line);
    }
}

static void put_fact(struct area *line, const char *label, enum role ink, const char *text)
{
    if (!*text || line->width < text_columns(label) + 6)
        return;
    put_format(line, ROLE_FAINT, "%s ", label);
    put(line, ink, text);
    cut_left(line, 3);
}

static void put_status(struct area *line, const struct row *row)
{
    static const char *const states[] = {"running", "sleeping", "waiting for I/O", "stopped",
                                         "traced",  "exited",   "zombie",          "parked",
                                         "idle",    "unknown"};
    char text[32];

    put_fact(line, "state", ROLE_TEXT, states[strcspn(TASK_STATES, row->state)]);
    snprintf(text, sizeof text, "%d", row->last_cpu);
    put_fact(line, "last CPU", ROLE_TEXT, text);
    snprintf(text, sizeof text, "%.1f MiB", (double)row->resident_bytes / (1 << 20));
    put_fact(line, "resident", ROLE_TEXT, row->resident_bytes ? text : "");
}

static void draw_facts(const struct details *details, struct area line)
{
    const struct row *row = details->row ? details->row : details->known;
    int main_type = details->row ? row_main_core_type(details->frame, row) : ANY_CORE_TYPE;

    cut_left(&line, 1);
    if (main_type != ANY_CORE_TYPE && details->stack.count)
        put_fact(&line, "top-down of core type", ROLE_TEXT,
                 details->frame->plan->machine->core_types[main_type].label);
    if (details->row && *row->state)
        put_status(&line, row);
    else
        put_fact(&line, "state", ROLE_WARNING,
                 row->exited    ? "exited"
                 : details->row ? ""
                                : "not running");
    put_fact(&line, "user", ROLE_TEXT, row->user);
    put_fact(&line, "path", ROLE_TEXT, row->kind == ROW_CGROUP ? row->id : "");
    put_fact(&line, "command", ROLE_TEXT, row->command);
    put_fact(&line, "cgroup", ROLE_TEXT, row->cgroup);
}

static void draw_advice(const struct details *details, struct area *area)
{
    if (!details->bottleneck || area->height < ADVICE_LEAST_HEIGHT)
        return;
    const struct verdict verdict = verdict_of_row(details->frame, details->row);
    struct area block =
        cut_top(area, MIN(text_lines(verdict.advice, area->width - 2), ADVICE_LINES));

    cut_left(&block, 1);
    cut_right(&block, 1);
    put_wrapped(&block, ROLE_TEXT, verdict.advice);
}

static bool is_of_tasks(const struct row *row)
{
    return !row_kind_is_topology(row->kind) && row->kind != ROW_TOTAL;
}

static void refresh(struct view *view, struct dashboard *dashboard)
{
    struct details *details = (struct details *)view;
    const struct row *subject = view->subject.row;
    bool is_new = !details->frame;

    details->dashboard = dashboard;
    details->frame = dashboard_frame(dashboard);
    details->known = subject;
    details->row = row_in_frame(subject, details->frame);
    if (details->row)
        details->core_type = row_topdown_type(details->frame, details->row);
    details->stack = stack_of(details->frame->plan);
    details->bottleneck = details->row ? verdict_bound_by(details->frame, details->row) : NULL;
    list_lines(details);
    for (size_t i = 0; is_new && i < details->lines.count; i++)
        if (details->lines.at[i].column == details->bottleneck)
            details->cursor = i;
    details->cursor = MIN(details->cursor, MAX(details->lines.count, 1) - 1);

    view->tasks = &details->members;
    list_keep_column(view->tasks, source_plan(dashboard->session->source));
    if (is_of_tasks(subject) && subject->kind != ROW_THREAD)
        list_fill_tasks(view->tasks, &dashboard->scrollback,
                        subject->pid > 0 ? ROW_THREAD : ROW_PROCESS,
                        &(struct task_filter){.within = subject});
    if (!details->members.entries.count)
        dashboard->focus = NULL;
}

/* The height that the longest formula needs, so that nothing jumps as the cursor moves. */
static int formula_panel_height(const struct details *details, int width, enum framing framing)
{
    int lines = 0;

    array_each (line, &details->lines)
        lines = MAX(lines, formula_panel_lines(details->frame, details->row, line->column,
                                               width - 2 * (int)framing));
    return lines + (int)framing;
}

static void draw(struct view *view, struct dashboard *dashboard, struct area area,
                 enum framing framing)
{
    struct details *details = (struct details *)view;
    bool beside = area.width >= SIDE_BY_SIDE_WIDTH;
    int list = (int)details->lines.count + (int)framing;
    int aside_width = beside ? area.width * 9 / 20 : area.width;
    int formula = formula_panel_height(details, aside_width, framing);
    int upper = beside ? MAX(list, formula) : list + formula;
    int members = (int)MIN(details->members.entries.count, (size_t)area.height);

    draw_facts(details, cut_top(&area, is_of_tasks(details->known)));
    draw_advice(details, &area);
    if (members && area.height >= 12) {
        int least = MIN(members + 1 + (int)framing, area.height / 3);
        int ideal = MIN(members + 1 + (int)framing, area.height - upper);

        task_panel_draw(dashboard, &details->members, cut_bottom(&area, MAX(least, ideal)),
                        framing);
    }
    if (details->lines.count && area.height - upper >= CHART_LEAST_HEIGHT)
        chart_draw(dashboard, details->known, details->lines.at[details->cursor].column,
                   panel_open(cut_bottom(&area, area.height - upper), framing, "History").inside);
    struct area aside = beside ? cut_right(&area, aside_width)
                               : cut_bottom(&area, MAX(area.height * 2 / 5, area.height - list));
    struct panel panel = panel_open(area, framing, row_title(details->frame, details->known).text);

    if ((int)details->lines.count > panel.inside.height)
        panel_remark(&panel, ROLE_FAINT, "Up Down for more");
    draw_lines(details, panel.inside);
    if (details->lines.count)
        formula_panel_draw(details->frame, details->row, details->lines.at[details->cursor].column,
                           aside, framing);
}

static bool move(struct view *view, struct dashboard *dashboard, enum request request)
{
    struct details *details = (struct details *)view;
    size_t count = details->lines.count;

    return dashboard_cross(dashboard, request, NULL, details->cursor + 1 >= count, view->tasks) ||
           (!dashboard->focus && request_moves(request, &details->cursor, count, PAGE_LINES));
}

static void release(struct view *view, UNUSED struct dashboard *dashboard)
{
    struct details *details = (struct details *)view;

    list_free(&details->members);
    array_free(&details->lines);
}

static bool is_on_a_row(const struct dashboard *dashboard)
{
    return dashboard->focus && list_current(dashboard->focus);
}

const struct view_ops details_view = {
    .name = "details",
    .size = sizeof(struct details),
    .is_offered = is_on_a_row,
    .refresh = refresh,
    .draw = draw,
    .request = move,
    .close = release,
};
