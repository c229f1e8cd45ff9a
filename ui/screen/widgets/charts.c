/* Values over time, one frame to a cell: charts with axes, and sparklines. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "screen/widgets/widgets.h"

#define AXIS_WIDTH 10
#define TICK_PITCH 20
#define OVERSHOOT 1.03 /* a task that reads 101% for once does not double the scale */

/* A row in the frames that one chart spans. */
struct window {
    const struct history *history;
    size_t newest; /* the age of the one at its right edge */
    const struct row *row;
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
    double *samples = xcalloc((size_t)plot.width, sizeof *samples), largest = 0, sum = 0;
    int measured = 0;
    double full = column->metric.full_scale;
    /* Below the last digit that a table shows, a chart would only magnify noise. */
    double least_scale = column->metric.decimals < 0 ? 0 : pow(10, -column->metric.decimals);
    struct stack stack = stack_of(history_at(window->history, window->newest)->plan);

    for (int x = 0; x < plot.width; x++) {
        samples[x] = sample(window->row, frame_at(window, plot, x), column);
        largest = fmax(largest, samples[x]);
        sum += isnan(samples[x]) ? 0 : samples[x];
        measured += !isnan(samples[x]);
    }
    double scale = meter_scale_for(fmax(largest, least_scale));
    /*
     * The chart has one colour, as stripes would exaggerate a value that hovers near a threshold.
     */
    enum role ink = stack_ink(&stack, column, number_ink(column, sum / MAX(measured, 1) / full));

    if (full > 0 && largest <= full * OVERSHOOT && (scale > full || plot.height == 1))
        scale = full;
    for (int x = 0; x < plot.width; x++)
        meter_column(area_part(plot, x, 0, 1, plot.height), ink, samples[x] / scale);
    free(samples);
    return scale;
}

void sparkline_draw(const struct dashboard *dashboard, const struct row *row,
                    const struct column *column, struct area line)
{
    const struct scrollback *scrollback = &dashboard->scrollback;

    draw_samples(&(struct window){scrollback_history(scrollback), scrollback->age, row}, column,
                 line);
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

/* A task's time is in percent of one CPU, which is hard to read when it is that of many. */
static struct short_text axis_label(const struct column *column, double number, double scale)
{
    const struct metric *metric = &column->metric;
    const char *noun = strcmp(metric->name, "wait_pct") == 0 ? "task" : "CPU";
    struct short_text label = round_number_text(column, number);

    if (scale > 100 && metric->full_scale == 100 && strcmp(metric->unit, "%") == 0)
        snprintf(label.text, sizeof label.text, "%g %s%s", number / 100, noun,
                 number == 100 ? "" : "s");
    return label;
}

static void draw_value_axis(struct area axis, const struct column *column, double scale)
{
    struct area marks = cut_right(&axis, 1);

    area_fill(marks, ROLE_BORDER, L'│');
    for (int half = axis.height > 1 ? 0 : 2; half <= 2; half += axis.height >= 7 ? 1 : 2) {
        int y = (axis.height - 1) * (2 - half) / 2;
        struct area label = area_part(axis, 0, y, axis.width, 1);

        put_right(&label, ROLE_FAINT,
                  half ? axis_label(column, scale * half / 2, scale).text : "0");
        area_fill(area_part(marks, 0, y, 1, 1), ROLE_BORDER, L'┤');
    }
}

static struct short_text tick_text(uint64_t age)
{
    struct short_text text = duration_text(age);

    if (age >= 9 * NS_PER_SECOND && age < 59 * NS_PER_SECOND)
        snprintf(text.text, sizeof text.text, "%.0f s", seconds_of(age));
    return text;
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
            put_format(&tick, ROLE_FAINT, "┴ -%s ", tick_text(end - frame->time).text);
    }
    area_fill(area_part(line, line.width - 1 - (int)(shown_age - window->newest), 0, 1, 1),
              ROLE_ACCENT, L'▲');
}

static void draw_title(const struct dashboard *dashboard, const struct row *known,
                       const struct column *column, struct area line)
{
    struct frame *frame = dashboard_frame(dashboard);
    const struct row *row = row_in_frame(known, frame);
    struct stack stack = stack_of(frame->plan);

    if (column) {
        put_format(&line, ROLE_HEADING, "%s ", column_heading(column).text);
        number_put_compared(&line, frame, row, column, value_on_screen(frame, row, column),
                            dashboard_baseline(dashboard));
        return;
    }
    put(&line, ROLE_HEADING, "TOP-DOWN ");
    if (known->kind == ROW_PMU)
        put_format(&line, ROLE_ACCENT, "%s ", row_label(frame, known).text);
    put(&line, ROLE_FAINT, missing_word_in(stack_measure(&stack, frame, row), frame, row));
}

void chart_draw(const struct dashboard *dashboard, const struct row *row,
                const struct column *column, struct area area)
{
    const struct scrollback *scrollback = &dashboard->scrollback;
    struct area title = cut_top(&area, 1), axis = cut_left(&area, AXIS_WIDTH);
    struct area corner = cut_bottom(&axis, 1);
    struct window window = {scrollback_history(scrollback),
                            scrollback->age - MIN(scrollback->age, (size_t)area.width * 3 / 4),
                            row};

    draw_title(dashboard, row, column, title);
    area_fill(cut_right(&corner, 1), ROLE_BORDER, L'└');
    draw_time_axis(&window, scrollback->age, cut_bottom(&area, 1));
    if (column) {
        draw_value_axis(axis, column, draw_samples(&window, column, area));
    } else {
        draw_stacks(&window, area);
        draw_value_axis(axis, stack_of(dashboard_plan(dashboard)).columns[0], 100);
    }
}
