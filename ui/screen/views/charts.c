/* Figures over time, one frame to a cell: the history view, and sparklines. */
#include <math.h>

#include "screen/views/views.h"

#define CHART_LEAST_WIDTH 36
#define CHART_IDEAL_WIDTH 48
#define CHART_LEAST_HEIGHT 5
#define CHART_GAP 2
#define AXIS_WIDTH 7
#define TICK_PITCH 20

/* A row in the frames that one chart spans. */
struct window {
    const struct history *history;
    size_t newest; /* the age of the one at its right edge */
    const struct row *row;
};

struct charts {
    const struct dashboard *dashboard;
    const struct row *row;
    struct stack stack;
    ARRAY(const struct column *) columns; /* NULL stands for the stack */
};

static struct frame *frame_at(const struct window *window, struct area plot, int x)
{
    return history_at(window->history, window->newest + (size_t)(plot.width - 1 - x));
}

/* NAN where nothing was measured. Columns go by name, as the plan may have changed. */
static double sample(const struct row *row, struct frame *frame, const struct column *column)
{
    if (!frame)
        return NAN;
    struct value value = value_on_screen(frame, row_in_frame(row, frame),
                                         plan_column(frame->plan, column->metric.name));
    return value.missing ? NAN : value.number;
}

/* Returns the value at the top of the plot, which fits the samples so that changes show. */
static double draw_samples(const struct window *window, const struct column *column,
                           struct area plot)
{
    double *samples = xcalloc((size_t)plot.width, sizeof *samples), largest = 0;
    double full = column->metric.full_scale;
    struct stack stack = stack_of(history_at(window->history, window->newest)->plan);

    for (int x = 0; x < plot.width; x++) {
        samples[x] = sample(window->row, frame_at(window, plot, x), column);
        largest = fmax(largest, samples[x]);
    }
    double scale = meter_scale_for(largest);
    if (full > 0 && largest <= full && (scale > full || plot.height == 1))
        scale = full;
    for (int x = 0; x < plot.width; x++)
        meter_column(area_part(plot, x, 0, 1, plot.height),
                     stack_ink(&stack, column, figure_ink(column, samples[x] / full)),
                     samples[x] / scale);
    free(samples);
    return scale;
}

void charts_draw_sparkline(const struct dashboard *dashboard, const struct row *row,
                           const struct column *column, struct area line)
{
    const struct playhead *playhead = &dashboard->playhead;

    draw_samples(&(struct window){playhead_history(playhead), playhead->age, row}, column, line);
}

static void draw_stacks(const struct window *window, struct area plot)
{
    for (int x = 0; x < plot.width; x++) {
        struct frame *frame = frame_at(window, plot, x);

        if (!frame)
            continue;
        struct stack stack = stack_of(frame->plan);
        if (!stack_measure(&stack, frame, row_in_frame(window->row, frame)))
            meter_stack(area_part(plot, x, 0, 1, plot.height), stack.segments, stack.count, true);
    }
}

static void draw_value_axis(struct area axis, const struct column *column, double scale)
{
    struct area marks = cut_right(&axis, 1);

    area_fill(marks, ROLE_BORDER, L'│');
    for (int half = axis.height > 1 ? 0 : 2; half <= 2; half += axis.height >= 7 ? 1 : 2) {
        int y = (axis.height - 1) * (2 - half) / 2;
        struct area label = area_part(axis, 0, y, axis.width, 1);

        put_right(&label, ROLE_FAINT, half ? figure_number(column, scale * half / 2).text : "0");
        area_fill(area_part(marks, 0, y, 1, 1), ROLE_BORDER, L'┤');
    }
}

/* Ticks tell how long before the right edge; an arrow points at the frame on show. */
static void draw_time_axis(const struct window *window, size_t shown_age, struct area line)
{
    uint64_t end = history_at(window->history, window->newest)->time;

    area_fill(line, ROLE_BORDER, L'─');
    for (int x = line.width - 1 - TICK_PITCH; x >= 0; x -= TICK_PITCH) {
        const struct frame *frame = frame_at(window, line, x);
        struct area tick = area_part(line, x, 0, TICK_PITCH, 1);

        if (frame)
            put_format(&tick, ROLE_FAINT, "┴ -%s ", duration_words(end - frame->time).text);
    }
    area_fill(area_part(line, line.width - 1 - (int)(shown_age - window->newest), 0, 1, 1),
              ROLE_ACCENT, L'▲');
}

static void draw_title(const struct charts *charts, const struct column *column, struct area line)
{
    struct frame *frame = dashboard_frame(charts->dashboard);

    put_format(&line, ROLE_HEADING, "%s ", column ? figure_heading(column).text : "TOP-DOWN");
    if (column)
        figure_put_compared(&line, frame, row_in_frame(charts->row, frame), column,
                            dashboard_baseline(charts->dashboard));
    else
        stack_put_legend(&line, &charts->stack);
}

static void draw_chart(const struct charts *charts, const struct column *column, struct area area)
{
    const struct playhead *playhead = &charts->dashboard->playhead;
    struct area title = cut_top(&area, 1), axis = cut_left(&area, AXIS_WIDTH);
    struct area corner = cut_bottom(&axis, 1);
    struct window window = {playhead_history(playhead),
                            playhead->age - MIN(playhead->age, (size_t)area.width * 3 / 4),
                            charts->row};

    draw_title(charts, column, title);
    area_fill(cut_right(&corner, 1), ROLE_BORDER, L'└');
    draw_time_axis(&window, playhead->age, cut_bottom(&area, 1));
    if (column) {
        draw_value_axis(axis, column, draw_samples(&window, column, area));
    } else {
        draw_stacks(&window, area);
        draw_value_axis(axis, charts->stack.columns[0], 100);
    }
}

static void list_charts(struct charts *charts)
{
    const struct plan *plan = dashboard_plan(charts->dashboard);

    charts->stack = stack_of(plan);
    if (charts->stack.count)
        *array_push(&charts->columns) = NULL;
    array_each (column, &plan->columns)
        if (column_is_listed(column) && !column->missing && !column_is_stacked(column) &&
            column->row_kinds & 1U << charts->row->kind)
            *array_push(&charts->columns) = column;
}

static void draw_side_by_side(const struct charts *charts, int first, int end, struct area strip)
{
    for (int i = first; i < end; i++) {
        draw_chart(charts, charts->columns.at[i],
                   cut_left(&strip, (strip.width + CHART_GAP) / (end - i) - CHART_GAP));
        cut_left(&strip, CHART_GAP);
    }
}

/* The first chart has a line to itself when that leaves no hole in the last. */
static void draw_all(const struct charts *charts, size_t *top, struct panel *panel)
{
    struct area area = panel->inside;
    int count = (int)charts->columns.count, most_down = MAX(area.height / CHART_LEAST_HEIGHT, 1);
    int across =
        area.width >= 2 * (count > most_down ? CHART_LEAST_WIDTH : CHART_IDEAL_WIDTH) ? 2 : 1;
    int lines = howmany(count, across), down = MIN(lines, most_down),
        spare = lines * across - count;

    *top = MIN(*top, (size_t)(lines - down));
    if (down < lines)
        panel_remark(panel, ROLE_FAINT, "Up Down for more");
    for (int line = (int)*top; down > 0; line++, down--)
        draw_side_by_side(charts, MAX(line * across - spare, 0), (line + 1) * across - spare,
                          cut_top(&area, howmany(area.height, down)));
}

void charts_draw(struct dashboard *dashboard, struct area area, enum framing framing)
{
    struct frame *frame = dashboard_frame(dashboard);
    const struct row *chosen =
        dashboard->focus->chosen.row ? dashboard->focus->chosen.row : dashboard->cores.chosen.row;
    struct charts charts = {.dashboard = dashboard, .row = chosen ? chosen : frame_total(frame)};
    struct panel panel = panel_open(area, framing, "History");

    panel_remark(&panel, ROLE_ACCENT, "%s", row_title(frame, charts.row).text);
    list_charts(&charts);
    draw_all(&charts, &dashboard->first_chart, &panel);
    array_free(&charts.columns);
}
