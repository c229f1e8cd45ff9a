/* The panels under the table of code: how sure one row's values are, and who calls a function. */
#include <inttypes.h>
#include <string.h>

#include "screen/widgets/code_table.h"

#define LEAST_LABEL_WIDTH 12
#define NUMBER_WIDTH 8
#define RANGE_WIDTH 18
#define LEAST_ESTIMATE_WIDTH (LEAST_LABEL_WIDTH + NUMBER_WIDTH + RANGE_WIDTH)
#define CALLER_BAR_WIDTH 8

int estimates_count(const struct frame *frame)
{
    int count = 0;

    array_each (column, &frame->plan->columns)
        count += code_table_offers(frame, column);
    return count;
}

static struct short_text label_of(const struct metric *metric)
{
    struct short_text label;

    snprintf(label.text, sizeof label.text, "%.50s%.10s",
             *metric->label ? metric->label : metric->name,
             *metric->unit == '/' ? metric->unit : "");
    return label;
}

/* The width of one column of the list of estimates. */
static int estimate_width(const struct frame *frame)
{
    int label = LEAST_LABEL_WIDTH;

    array_each (column, &frame->plan->columns)
        if (code_table_offers(frame, column))
            label = MAX(label, text_columns(label_of(&column->metric).text) + 1);
    return label + NUMBER_WIDTH + RANGE_WIDTH;
}

static void draw_estimate(const struct frame *frame, const struct row *row,
                          const struct column *column, struct area line)
{
    struct value value = value_on_screen(frame, row, column);
    struct area range = cut_right(&line, line.width >= LEAST_ESTIMATE_WIDTH ? RANGE_WIDTH : 0);
    struct area number = cut_right(&line, NUMBER_WIDTH);

    put(&line, ROLE_TEXT, label_of(&column->metric).text);
    cut_left(&range, 2);
    if (value.missing == MISSING_FEW_SAMPLES) {
        put_right(&number, ROLE_FAINT, "·");
        put(&range, ROLE_FAINT, "too few samples");
    } else if (!value.missing && value.number == 0) {
        put_right(&number, ROLE_FAINT, "·");
        put_format(&range, ROLE_FAINT, "under %s", number_text(column, value.high).text);
    } else {
        number_put(&number, column, value);
        if (!value.missing)
            put_format(&range, ROLE_FAINT, "%s to %s", number_text(column, value.low).text,
                       number_text(column, value.high).text);
    }
}

void estimates_draw(const struct frame *frame, const struct row *row, const struct column *lead,
                    struct area area, enum framing framing)
{
    struct panel panel = panel_open(area, framing, "95% intervals");
    struct area column = {0};
    int width = estimate_width(frame);

    panel_remark(&panel, ROLE_FAINT, "%" PRIu64 " samples of %s", profile_samples(frame, row, lead),
                 event_word(lead));
    array_each (each, &frame->plan->columns) {
        if (!code_table_offers(frame, each))
            continue;
        if (column.height <= 0) {
            bool is_first = !column.grid;

            if (!is_first && panel.inside.width < width)
                break;
            column = cut_left(&panel.inside, width);
            cut_left(&panel.inside, COLUMN_GAP);
        }
        draw_estimate(frame, row, each, cut_top(&column, 1));
    }
}

void callers_draw(const struct frame *frame, const struct row *function, const struct column *lead,
                  struct area area, enum framing framing)
{
    struct panel panel = panel_open(area, framing, "Called by");
    caller_list callers = profile_callers(frame, function, lead);

    array_each (caller, &callers) {
        struct area line = cut_top(&panel.inside, 1);

        put_format(&line, ROLE_TEXT, "%5.1f%% ", caller->percent);
        meter_bar(cut_left(&line, CALLER_BAR_WIDTH), ROLE_BAR, caller->percent / 100);
        cut_left(&line, 1);
        put(&line, *caller->name ? ROLE_TEXT : ROLE_FAINT,
            *caller->name ? caller->name : "unknown; compile with -fno-omit-frame-pointer");
    }
    caller_list_free(&callers);
}
