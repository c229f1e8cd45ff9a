/* Figures over time, one frame to a cell: the history view, and sparklines. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "screen/widgets/widgets.h"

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

struct chart {
    const struct row *row;
    const struct column *column; /* NULL for the top-down stack */
};

typedef ARRAY(struct chart) chart_list;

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
    double *samples = xcalloc((size_t)plot.width, sizeof *samples), largest = 0, sum = 0;
    int measured = 0;
    double full = column->metric.full_scale;
    struct stack stack = stack_of(history_at(window->history, window->newest)->plan);

    for (int x = 0; x < plot.width; x++) {
        samples[x] = sample(window->row, frame_at(window, plot, x), column);
        largest = fmax(largest, samples[x]);
        sum += isnan(samples[x]) ? 0 : samples[x];
        measured += !isnan(samples[x]);
    }
    double scale = meter_scale_for(largest);
    /* One colour for all, as stripes would make much of a level that hovers near a limit. */
    enum role ink = stack_ink(&stack, column, figure_ink(column, sum / MAX(measured, 1) / full));

    if (full > 0 && largest <= full && (scale > full || plot.height == 1))
        scale = full;
    for (int x = 0; x < plot.width; x++)
        meter_column(area_part(plot, x, 0, 1, plot.height), ink, samples[x] / scale);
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

/* Without the zeros that only line figures up: "50%" for "50.0%". */
static struct words round_number(const struct column *column, double number)
{
    struct words words = figure_number(column, number);
    char *point = strchr(words.text, '.');

    if (point) {
        const char *rest = point + 1 + strspn(point + 1, "0");

        if (!isdigit((unsigned char)*rest))
            memmove(point, rest, strlen(rest) + 1);
    }
    return words;
}

static void draw_value_axis(struct area axis, const struct column *column, double scale)
{
    struct area marks = cut_right(&axis, 1);

    area_fill(marks, ROLE_BORDER, L'│');
    for (int half = axis.height > 1 ? 0 : 2; half <= 2; half += axis.height >= 7 ? 1 : 2) {
        int y = (axis.height - 1) * (2 - half) / 2;
        struct area label = area_part(axis, 0, y, axis.width, 1);

        put_right(&label, ROLE_FAINT, half ? round_number(column, scale * half / 2).text : "0");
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

static void draw_title(const struct dashboard *dashboard, struct chart chart, struct area line)
{
    struct frame *frame = dashboard_frame(dashboard);
    const struct row *row = row_in_frame(chart.row, frame);
    struct stack stack = stack_of(frame->plan);

    if (chart.column) {
        put_format(&line, ROLE_HEADING, "%s ", figure_heading(chart.column).text);
        figure_put_compared(&line, frame, row, chart.column,
                            value_on_screen(frame, row, chart.column),
                            dashboard_baseline(dashboard));
        return;
    }
    put(&line, ROLE_HEADING, "TOP-DOWN ");
    if (chart.row->kind == ROW_PMU)
        put_format(&line, ROLE_ACCENT, "%s ", table_label(frame, chart.row).text);
    put(&line, ROLE_FAINT, missing_word(stack_measure(&stack, frame, row)));
}

void charts_draw_one(const struct dashboard *dashboard, const struct row *row,
                     const struct column *column, struct area area)
{
    const struct playhead *playhead = &dashboard->playhead;
    struct area title = cut_top(&area, 1), axis = cut_left(&area, AXIS_WIDTH);
    struct area corner = cut_bottom(&axis, 1);
    struct window window = {playhead_history(playhead),
                            playhead->age - MIN(playhead->age, (size_t)area.width * 3 / 4), row};

    draw_title(dashboard, (struct chart){row, column}, title);
    area_fill(cut_right(&corner, 1), ROLE_BORDER, L'└');
    draw_time_axis(&window, playhead->age, cut_bottom(&area, 1));
    if (column) {
        draw_value_axis(axis, column, draw_samples(&window, column, area));
    } else {
        draw_stacks(&window, area);
        draw_value_axis(axis, stack_of(dashboard_plan(dashboard)).columns[0], 100);
    }
}

/* A hybrid CPU has a top-down for each core type, and none for the whole. */
static chart_list list_charts(struct frame *frame, const struct row *row)
{
    const row_list *types = frame_rows(frame, ROW_PMU);
    chart_list charts = {0};

    if (stack_of(frame->plan).count && row->kind == ROW_TOTAL && types->count > 1) {
        array_each (type, types)
            *array_push(&charts) = (struct chart){*type, NULL};
    } else if (stack_of(frame->plan).count) {
        *array_push(&charts) = (struct chart){row, NULL};
    }
    array_each (column, &frame->plan->columns)
        if (column_is_listed(column) && !column->missing && !column_is_stacked(column) &&
            column->row_kinds & 1U << row->kind)
            *array_push(&charts) = (struct chart){row, column};
    return charts;
}

static void draw_side_by_side(const struct dashboard *dashboard, const struct chart *charts,
                              int count, struct area strip)
{
    for (int i = 0; i < count; i++) {
        charts_draw_one(dashboard, charts[i].row, charts[i].column,
                        cut_left(&strip, (strip.width + CHART_GAP) / (count - i) - CHART_GAP));
        cut_left(&strip, CHART_GAP);
    }
}

/* The first chart has a line to itself when that leaves no hole in the last. */
static void draw_all(struct dashboard *dashboard, const chart_list *charts, struct panel *panel)
{
    struct area area = panel->inside;
    int count = (int)charts->count, most_down = MAX(area.height / CHART_LEAST_HEIGHT, 1);
    int across =
        area.width >= 2 * (count > most_down ? CHART_LEAST_WIDTH : CHART_IDEAL_WIDTH) ? 2 : 1;
    int lines = howmany(count, across), down = MIN(lines, most_down);
    int spare = lines * across - count;

    dashboard->first_chart = MIN(dashboard->first_chart, (size_t)(lines - down));
    if (down < lines)
        panel_remark(panel, ROLE_FAINT, "Up Down for more");
    for (int line = (int)dashboard->first_chart; down > 0; line++, down--) {
        int first = MAX(line * across - spare, 0);

        draw_side_by_side(dashboard, &charts->at[first], (line + 1) * across - spare - first,
                          cut_top(&area, howmany(area.height, down)));
    }
}

void charts_draw(struct dashboard *dashboard, struct area area, enum framing framing)
{
    struct frame *frame = dashboard_frame(dashboard);
    const struct row *chosen = dashboard->focus->chosen.row;
    const struct row *row = chosen ? chosen : frame_total(frame);
    chart_list charts = list_charts(frame, row);
    struct stack stack = stack_of(frame->plan);
    struct panel panel = panel_open(area, framing, "History");

    panel_remark(&panel, ROLE_ACCENT, "%s", row_title(frame, row).text);
    draw_all(dashboard, &charts, &panel);
    stack_put_legend(&panel.caption, &stack);
    array_free(&charts);
}
