/* How one value came about: its meaning, its formula, the counts and their coverage. */
#include <stdio.h>
#include <string.h>

#include "screen/widgets/widgets.h"

#define COVERAGE_WIDTH 10

/* A row that mixes core types draws on the counters of each, but for top-down on its main one. */
static intset counters_of(const struct frame *frame, const struct row *row,
                          const struct column *column)
{
    intset counters = {0};

    if (!row)
        return counters;
    int only = *column->metric.parent && row->core_type == ANY_CORE_TYPE
                   ? row_main_core_type(frame, row)
                   : row->core_type;

    for (int type = 0; type < frame->plan->machine->core_type_count; type++) {
        const struct binding *binding = &column->bindings[type];

        if (binding->missing || (only != ANY_CORE_TYPE && only != type))
            continue;
        for (size_t i = 0; i < binding->operand_count; i++)
            intset_add(&counters, binding->operands[i].counter);
    }
    return counters;
}

/* With commas between the thousands, whatever the locale. */
static void put_count(struct area *line, double count, int decimals)
{
    char text[32];

    snprintf(text, sizeof text, "%.*f", decimals, count);
    for (size_t end = strcspn(text, "."); end > 3; end -= 3) {
        put_right(line, ROLE_TEXT, text + end - 3);
        put_right(line, ROLE_TEXT, ",");
        text[end - 3] = '\0';
    }
    put_right(line, ROLE_TEXT, text);
    cut_right(line, 1);
}

static void draw_count(const struct plan *plan, const struct row *row, int index, struct area line)
{
    const struct counter *counter = &plan->counters.at[index];
    const struct count *count = &row->counts[index];
    bool never_ran = count->blind > 0 && count->blind >= count->enabled;
    char text[32];

    if (count->missing || never_ran) {
        put_right(&line, ROLE_FAINT,
                  missing_word(count->missing ? count->missing : MISSING_UNSCHEDULED));
    } else {
        struct area coverage = cut_right(&line, COVERAGE_WIDTH);

        snprintf(text, sizeof text, "%.0f%%",
                 count->enabled > 0 ? 100 * count->running / count->enabled : 100);
        put_right(&coverage, ROLE_FAINT, text);
        put_count(&line, count->value, counter->scale < 1 ? 3 : 0);
    }
    put(&line, ROLE_TEXT, counter->name);
    if (counter->core_type != ANY_CORE_TYPE)
        put_format(&line, ROLE_FAINT, " %s", plan->machine->core_types[counter->core_type].label);
}

static void draw_counts(const struct plan *plan, const struct row *row, const intset *counters,
                        struct area area)
{
    struct area heading = cut_top(&area, area.height > 1);
    struct area coverage = cut_right(&heading, COVERAGE_WIDTH);

    put_right(&coverage, ROLE_HEADING, "COVERAGE");
    put_right(&heading, ROLE_HEADING, "COUNT");
    put(&heading, ROLE_HEADING, "EVENT");
    array_each (index, counters)
        draw_count(plan, row, *index, cut_top(&area, 1));
}

/* Leaves `after` lines free for what follows, but may always take `share` lines. */
static void put_paragraph(struct area *area, enum role ink, const char *text, int after, int share)
{
    int lines = text_lines(text, area->width);
    struct area block = cut_top(area, MIN(lines, MAX(area->height - after, share)));

    put_wrapped(&block, ink, text);
    cut_top(area, lines && area->height > after);
}

static const char *formula_of(const struct frame *frame, const struct row *row,
                              const struct column *column)
{
    const struct binding *binding = row ? value_binding(frame, row, column) : &column->bindings[0];

    return binding->text ? binding->text : "";
}

int formula_panel_lines(const struct frame *frame, const struct row *row,
                        const struct column *column, int width)
{
    const char *const paragraphs[] = {column->why, column->metric.help,
                                      formula_of(frame, row, column)};
    intset counters = counters_of(frame, row, column);
    int lines = 1 + (int)counters.count;

    for (size_t i = 0; i < LENGTH(paragraphs); i++)
        lines += *paragraphs[i] ? text_lines(paragraphs[i], width) + 1 : 0;
    array_free(&counters);
    return lines;
}

void formula_panel_draw(const struct frame *frame, const struct row *row,
                        const struct column *column, struct area area, enum framing framing)
{
    const char *formula = formula_of(frame, row, column);
    struct panel panel = panel_open(area, framing, column->metric.name);
    struct value value = value_on_screen(frame, row, column);
    struct area *inside = &panel.inside;
    intset counters = counters_of(frame, row, column);
    int count_lines = counters.count ? 1 + (int)counters.count : 0;

    if (value.missing)
        panel_remark(&panel, ROLE_WARNING, "%s",
                     missing_is_idle(value.missing, frame, row) ? "too little ran to tell"
                                                                : missing_phrase(value.missing));
    else
        panel_remark(&panel, value.estimated ? ROLE_WARNING : ROLE_FAINT, "%scoverage %.0f%%",
                     value.estimated ? "estimate, " : "", 100 * value.coverage);
    put_paragraph(inside, ROLE_WARNING, column->why, 0, 1);
    put_paragraph(inside, ROLE_TEXT, column->metric.help,
                  count_lines + text_lines(formula, inside->width), MAX(inside->height / 3, 1));
    put_paragraph(inside, ROLE_ACCENT, formula, count_lines, 1);
    if (counters.count)
        draw_counts(frame->plan, row, &counters, *inside);
    array_free(&counters);
}
