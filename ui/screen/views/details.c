/* One CPU, task or cgroup in full: each metric, how the chosen one came about, and its members. */
#include <stdio.h>
#include <string.h>

#include "screen/widgets/widgets.h"

#define LABEL_WIDTH 18
#define BAR_WIDTH 12
#define NUMBER_WIDTH 8
#define TREE_MOST_DEPTH 3
#define SIDE_BY_SIDE_WIDTH 100
#define CHART_LEAST_HEIGHT 8

struct metric_line {
    const struct column *column;
    int depth;    /* in the top-down tree */
    bool is_last; /* of its parent's shares */
};

struct sheet {
    struct dashboard *dashboard;
    struct frame *frame;
    const struct row *known; /* as it was last seen */
    const struct row *row;   /* NULL if it did not run in this frame */
    const struct column *bottleneck;
    struct stack stack;
    ARRAY(struct metric_line) lines;
};

struct words row_title(const struct frame *frame, const struct row *row)
{
    struct words title;

    if (row->kind == ROW_TOTAL)
        snprintf(title.text, sizeof title.text, "%s", *frame->target ? frame->target : "all CPUs");
    else if (row->pid > 0)
        snprintf(title.text, sizeof title.text, "%s (%s)", row->name, row->id);
    else
        snprintf(title.text, sizeof title.text, "%s", row->name);
    return title;
}

static void add_line(struct sheet *sheet, const struct column *column, int depth)
{
    array_each (line, &sheet->lines)
        if (line->column == column)
            return;
    *array_push(&sheet->lines) = (struct metric_line){column, depth, false};
}

static void add_share(struct sheet *sheet, const struct column *share, int depth)
{
    size_t last = 0;

    add_line(sheet, share, depth);
    array_each (column, &sheet->frame->plan->columns) {
        if (depth < TREE_MOST_DEPTH && strcmp(column->metric.parent, share->metric.name) == 0) {
            last = sheet->lines.count;
            add_share(sheet, column, depth + 1);
        }
    }
    if (last && last < sheet->lines.count)
        sheet->lines.at[last].is_last = true;
}

static void list_lines(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->stack.count; i++)
        add_share(sheet, sheet->stack.columns[i], 0);
    array_each (column, &sheet->frame->plan->columns)
        if (column->row_kinds & 1U << sheet->known->kind &&
            (column_is_listed(column) || (column->role == COLUMN_CONTEXT && !column->missing)))
            add_line(sheet, column, 0);
}

static void click_line(struct dashboard *dashboard, const struct hotspot *spot)
{
    dashboard->focus = NULL;
    dashboard->details.cursor = spot->index;
}

static void draw_label(const struct sheet *sheet, const struct metric_line *line, struct area area)
{
    const struct metric *metric = &line->column->metric;
    bool is_bottleneck = line->column == sheet->bottleneck;

    for (size_t i = 0; i < sheet->stack.count; i++)
        if (sheet->stack.columns[i] == line->column)
            meter_swatch(area_part(area, 0, 0, 1, 1), &sheet->stack.segments[i]);
    cut_left(&area, 2 * MAX(line->depth, 1));
    if (line->depth)
        put(&area, ROLE_BORDER, line->is_last ? "└ " : "├ ");
    put(&area, is_bottleneck ? ROLE_WARNING : ROLE_TEXT, metric->label);
    if (*metric->unit && strcmp(metric->unit, "%") != 0)
        put_format(&area, ROLE_FAINT, " %s", metric->unit);
    if (is_bottleneck)
        put(&area, ROLE_WARNING, " ◀");
}

static void draw_line(const struct sheet *sheet, const struct metric_line *line, struct area area)
{
    const struct column *column = line->column;
    struct value value = value_on_screen(sheet->frame, sheet->row, column);
    double scale = column->metric.full_scale;

    draw_label(sheet, line, cut_left(&area, MAX(LABEL_WIDTH, area.width / 4)));
    cut_left(&area, NUMBER_WIDTH - figure_width(column));
    figure_put_compared(&area, sheet->frame, sheet->row, column, value,
                        dashboard_baseline(sheet->dashboard));
    cut_left(&area, 1);
    struct area bar = cut_left(&area, area.width >= 2 * BAR_WIDTH ? BAR_WIDTH : 0);

    if (!value.missing && scale > 0)
        meter_bar(bar, stack_ink(&sheet->stack, column, figure_ink(column, value.number / scale)),
                  value.number / scale);
    cut_left(&area, bar.width ? 2 : 0);
    charts_draw_sparkline(sheet->dashboard, sheet->known, column, area);
}

static void draw_lines(const struct sheet *sheet, struct area area)
{
    struct dashboard *dashboard = sheet->dashboard;
    struct details *details = &dashboard->details;

    details->top = layout_scroll(details->top, details->cursor, sheet->lines.count, area.height);
    for (size_t i = details->top; i < sheet->lines.count && area.height > 0; i++) {
        struct area line = cut_top(&area, 1);

        if (i == details->cursor && !dashboard->focus)
            line = area_clear(line, ROLE_SELECTION);
        dashboard_add_hotspot(dashboard, (struct hotspot){line, click_line, .index = i});
        draw_line(sheet, &sheet->lines.at[i], line);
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

static void draw_facts(const struct sheet *sheet, struct area line)
{
    const struct row *row = sheet->row ? sheet->row : sheet->known;
    int main_type = sheet->row ? row_main_core_type(sheet->frame, row) : ANY_CORE_TYPE;

    cut_left(&line, 1);
    put_fact(&line, "bound by", ROLE_WARNING,
             sheet->bottleneck ? sheet->bottleneck->metric.bound : "");
    if (main_type != ANY_CORE_TYPE && sheet->stack.count)
        put_fact(&line, "top-down of core type", ROLE_TEXT,
                 sheet->frame->plan->machine->core_types[main_type].label);
    put_fact(&line, "state", ROLE_WARNING,
             row->exited  ? "exited"
             : sheet->row ? ""
                          : "not running");
    put_fact(&line, "user", ROLE_TEXT, row->user);
    put_fact(&line, "path", ROLE_TEXT, row->kind == ROW_CGROUP ? row->id : "");
    put_fact(&line, "command", ROLE_TEXT, row->command);
    put_fact(&line, "cgroup", ROLE_TEXT, row->cgroup);
}

static struct sheet sheet_open(struct dashboard *dashboard)
{
    const struct entry *subject = dashboard_subject(dashboard);
    struct sheet sheet = {.dashboard = dashboard,
                          .frame = dashboard_frame(dashboard),
                          .known = subject->row,
                          .row = row_in_frame(subject->row, dashboard_frame(dashboard)),
                          .stack = stack_of(dashboard_plan(dashboard))};

    if (sheet.row)
        sheet.bottleneck = verdict_bound_by(sheet.frame, sheet.row);
    list_lines(&sheet);
    for (size_t i = 0; dashboard->details.is_new && i < sheet.lines.count; i++)
        if (sheet.lines.at[i].column == sheet.bottleneck)
            dashboard->details.cursor = i;
    dashboard->details.is_new = false;
    dashboard->details.metric_count = sheet.lines.count;
    dashboard->details.cursor = MIN(dashboard->details.cursor, MAX(sheet.lines.count, 1) - 1);
    return sheet;
}

/* That of the longest, so that nothing jumps as the cursor moves. */
static int working_height(const struct sheet *sheet, int width, enum framing framing)
{
    int lines = 0;

    array_each (line, &sheet->lines)
        lines = MAX(
            lines, working_lines(sheet->frame, sheet->row, line->column, width - 2 * (int)framing));
    return lines + (int)framing;
}

void details_draw(struct dashboard *dashboard, struct area area, enum framing framing)
{
    struct details *details = &dashboard->details;
    struct sheet sheet = sheet_open(dashboard);
    bool beside = area.width >= SIDE_BY_SIDE_WIDTH;
    int list = (int)sheet.lines.count + (int)framing;
    int aside_width = beside ? area.width * 9 / 20 : area.width;
    int working = working_height(&sheet, aside_width, framing);
    int upper = beside ? MAX(list, working) : list + working;
    int members = (int)MIN(details->members.entries.count, (size_t)area.height);

    draw_facts(&sheet,
               cut_top(&area, sheet.bottleneck || !row_kind_is_topology(sheet.known->kind)));
    if (members && area.height >= 12) {
        int least = MIN(members + 1 + (int)framing, area.height / 3);
        int ideal = MIN(members + 1 + (int)framing, area.height - upper);

        tasks_draw(dashboard, &details->members, cut_bottom(&area, MAX(least, ideal)), framing);
    }
    if (sheet.lines.count && area.height - upper >= CHART_LEAST_HEIGHT)
        charts_draw_one(
            dashboard, sheet.known, sheet.lines.at[details->cursor].column,
            panel_open(cut_bottom(&area, area.height - upper), framing, "History").inside);
    struct area aside = beside ? cut_right(&area, aside_width)
                               : cut_bottom(&area, MAX(area.height * 2 / 5, area.height - list));
    struct panel panel = panel_open(area, framing, row_title(sheet.frame, sheet.known).text);

    if ((int)sheet.lines.count > panel.inside.height)
        panel_remark(&panel, ROLE_FAINT, "Up Down for more");
    draw_lines(&sheet, panel.inside);
    if (sheet.lines.count)
        working_draw(sheet.frame, sheet.row, sheet.lines.at[details->cursor].column, aside,
                     framing);
    array_free(&sheet.lines);
}
