/* A chart of each column over time, for the chosen row or else the total. */
#include "screen/views/views.h"
#include "screen/widgets/widgets.h"

#define CHART_LEAST_WIDTH 36
#define CHART_IDEAL_WIDTH 48
#define CHART_LEAST_HEIGHT 5
#define CHART_ROOMY_HEIGHT 9 /* from here on, a blank line parts it from the next */
#define CHART_GAP 2

struct history_view {
    struct view view;
    size_t top; /* the first line of charts in sight */
};

struct chart {
    const struct row *row;
    const struct column *column; /* NULL for the top-down stack */
};

typedef ARRAY(struct chart) chart_list;

/* A hybrid CPU has a top-down for each core type, and none for the whole. */
static chart_list list_charts(struct frame *frame, const struct row *row)
{
    const row_list *types = frame_rows(frame, ROW_PMU);
    bool is_split = row->kind == ROW_TOTAL && types->count > 1;
    chart_list charts = {0};

    if (stack_of(frame->plan).count && is_split) {
        array_each (type, types)
            *array_push(&charts) = (struct chart){*type, NULL};
    } else if (stack_of(frame->plan).count) {
        *array_push(&charts) = (struct chart){row, NULL};
    }
    array_each (column, &frame->plan->columns)
        if (column_is_listed(column) && !column->missing && !column_is_stacked(column) &&
            column->row_kinds & 1U << row->kind && !(is_split && *column->metric.parent))
            *array_push(&charts) = (struct chart){row, column};
    return charts;
}

static void draw_side_by_side(const struct dashboard *dashboard, const struct chart *charts,
                              int count, struct area strip)
{
    for (int i = 0; i < count; i++) {
        chart_draw(dashboard, charts[i].row, charts[i].column,
                   cut_left(&strip, (strip.width + CHART_GAP) / (count - i) - CHART_GAP));
        cut_left(&strip, CHART_GAP);
    }
}

/* The first chart has a line to itself when that leaves no hole in the last. */
static void draw_all(const struct dashboard *dashboard, size_t *top, const chart_list *charts,
                     struct panel *panel)
{
    struct area area = panel->inside;
    int count = (int)charts->count, most_down = MAX(area.height / CHART_LEAST_HEIGHT, 1);
    int across =
        area.width >= 2 * (count > most_down ? CHART_LEAST_WIDTH : CHART_IDEAL_WIDTH) ? 2 : 1;
    int lines = howmany(count, across), down = MIN(lines, most_down);
    int spare = lines * across - count;

    *top = MIN(*top, (size_t)(lines - down));
    if (down < lines)
        panel_remark(panel, ROLE_FAINT, "Up Down for more");
    for (int line = (int)*top; down > 0; line++, down--) {
        int first = MAX(line * across - spare, 0);
        struct area strip = cut_top(&area, howmany(area.height, down));

        cut_bottom(&strip, down > 1 && strip.height >= CHART_ROOMY_HEIGHT);
        draw_side_by_side(dashboard, &charts->at[first], (line + 1) * across - spare - first,
                          strip);
    }
}

static void draw(struct view *view, struct dashboard *dashboard, struct area area,
                 enum framing framing)
{
    struct frame *frame = dashboard_frame(dashboard);
    const struct row *chosen = dashboard->focus ? dashboard->focus->chosen.row : NULL;
    const struct row *row = chosen ? chosen : frame_total(frame);
    chart_list charts = list_charts(frame, row);
    struct stack stack = stack_of(frame->plan);
    struct panel panel = panel_open(area, framing, "History");

    panel_remark(&panel, ROLE_ACCENT, "%s", row_title(frame, row).text);
    draw_all(dashboard, &((struct history_view *)view)->top, &charts, &panel);
    stack_put_legend(&panel.caption, &stack);
    array_free(&charts);
}

static bool scroll(struct view *view, UNUSED struct dashboard *dashboard, enum request request)
{
    return request_moves(request, &((struct history_view *)view)->top, PLAN_MAX_COLUMNS, 2);
}

const struct view_ops history_view = {
    .name = "history",
    .size = sizeof(struct history_view),
    .in_tab_cycle = true,
    .hides_cursor = true,
    .draw = draw,
    .request = scroll,
};
