#include "screen/widgets/code_table.h"

#include <string.h>

#define SHARE_WIDTH 6 /* "100.0%" */
#define BUSY_WIDTH 6  /* "231.5%" */
#define HEADING_MOST_WIDTH 16
#define FIRST_COLUMNS 2 /* these outrank the stack and the place */

enum code_field_kind { CODE_LEAD, CODE_ADDRESS, CODE_TEXT, CODE_COLUMN, CODE_STACK, CODE_PLACE };

struct code_field {
    enum code_field_kind kind;
    const struct column *column;
    struct short_text heading;
};

struct code_layout {
    const struct code_table *table;
    ARRAY(struct code_field) fields;
    ARRAY(struct span) spans;
    struct stack stack;
    double whole, largest; /* the sum of the rows' shares, and the greatest of them */
};

const char *event_word(const struct column *event)
{
    return strcmp(event->metric.name, "busy-time") == 0 ? "time" : event->metric.name;
}

bool code_table_offers(const struct frame *frame, const struct column *column)
{
    return column_is_listed(column) && profile_has_column(frame, column);
}

static bool is_busy(const struct column *column)
{
    return strcmp(column->metric.name, "busy_pct") == 0;
}

/* "libc.so.6" for a function, "parser.c:120" for a line or an instruction. */
static struct short_text place_of(const struct row *row)
{
    struct short_text place;

    if (row->kind == ROW_FUNCTION)
        snprintf(place.text, sizeof place.text, "%s", basename(row->object));
    else
        snprintf(place.text, sizeof place.text, "%.50s%s%.0d", basename(row->file),
                 row->line ? ":" : "", row->line);
    return place;
}

/* Fields */

static void add_field(struct code_layout *layout, enum code_field_kind kind,
                      const struct column *column, const char *heading, struct span span)
{
    struct code_field *field = array_push(&layout->fields);

    *field = (struct code_field){.kind = kind, .column = column};
    snprintf(field->heading.text, sizeof field->heading.text, "%s", heading);
    *array_push(&layout->spans) = span;
}

/* Events are shown as shares of the samples. Every metric is an estimate, and is marked here. */
static struct short_text heading_of(const struct column *column)
{
    struct short_text heading;

    snprintf(heading.text, sizeof heading.text, "%s%.60s",
             column_is_event(column) ? "" : ESTIMATE_MARK,
             is_busy(column) ? "CPU%" : heading_shortened(column_heading(column)).text);
    return heading;
}

static void add_columns(struct code_layout *layout)
{
    const struct code_table *table = layout->table;
    int place = 0;

    array_each (column, &table->frame->plan->columns) {
        if (!code_table_offers(table->frame, column) || column_is_stacked(column) ||
            column == table->lead)
            continue;
        struct short_text heading = heading_of(column);
        int numbers = column_is_event(column) ? SHARE_WIDTH
                      : is_busy(column)       ? BUSY_WIDTH
                                              : number_width(column);

        numbers += dashboard_baseline(table->dashboard) ? CHANGE_WIDTH : 0;
        int width = MAX(numbers, MIN(text_columns(heading.text), HEADING_MOST_WIDTH));
        int rank = column == table->chosen   ? 0
                   : is_busy(column)         ? 5
                   : place++ < FIRST_COLUMNS ? 1
                                             : 4;
        add_field(layout, CODE_COLUMN, column, heading.text,
                  (struct span){.rank = rank, .least = width, .most = width + 1});
    }
    if (layout->stack.count && profile_has_column(table->frame, layout->stack.columns[0]))
        add_field(layout, CODE_STACK, layout->stack.columns[layout->stack.count - 1],
                  ESTIMATE_MARK "TOP-DOWN",
                  (struct span){.rank = 2, .least = 10, .ideal = 16, .most = 28});
}

static void lay_out(struct code_layout *layout, int width)
{
    const struct list *list = layout->table->list;
    int text = 8, place = 6, address = 7;

    array_each (entry, &list->entries) {
        const struct row *row = entry->row;
        double share = profile_share(entry->frame, row, layout->table->lead).number;

        layout->whole += share;
        layout->largest = MAX(layout->largest, share);
        text = MAX(text, (int)strlen(row->kind == ROW_FUNCTION ? row->name : row->command));
        place = MAX(place, (int)strlen(place_of(row).text));
        address = MAX(address, (int)strlen(row->id));
    }
    const struct span for_text = {.least = MIN(text, width / 4),
                                  .ideal = MIN(text, width * 2 / 5),
                                  .most = MAX(text, width / 4)};
    struct span for_place = {
        .rank = 3, .least = MIN(place, 12), .ideal = MIN(place, 22), .most = place};

    add_field(
        layout, CODE_LEAD, NULL, "SHARE",
        (struct span){.least = SHARE_WIDTH, .ideal = SHARE_WIDTH + 8, .most = SHARE_WIDTH + 16});
    if (list->kind == ROW_FUNCTION) {
        add_field(layout, CODE_TEXT, NULL, "FUNCTION", for_text);
        add_columns(layout);
        add_field(layout, CODE_PLACE, NULL, "OBJECT", for_place);
    } else if (list->kind == ROW_LINE) {
        add_field(layout, CODE_PLACE, NULL, "LINE", (struct span){.least = MIN(place, width / 3)});
        add_field(
            layout, CODE_TEXT, NULL, "SOURCE",
            (struct span){.least = MIN(text, width / 2), .ideal = text, .most = for_text.most});
        add_columns(layout);
    } else {
        add_field(layout, CODE_ADDRESS, NULL, "ADDRESS",
                  (struct span){.rank = 1, .least = address});
        add_field(
            layout, CODE_TEXT, NULL, "INSTRUCTION",
            (struct span){.least = MIN(text, width / 2), .ideal = text, .most = for_text.most});
        add_field(layout, CODE_PLACE, NULL, "LINE", for_place);
    }
    layout_spans(layout->spans.at, layout->spans.count, width, COLUMN_GAP);
}

static struct area field_area(const struct code_layout *layout, size_t field, struct area line)
{
    return area_part(line, layout->spans.at[field].x, 0, layout->spans.at[field].width, 1);
}

/* Drawing */

static void click_heading(UNUSED struct dashboard *dashboard, const struct hotspot *spot)
{
    list_choose_column(spot->list, spot->name);
}

static void draw_heading(const struct code_layout *layout, struct area line)
{
    const struct code_table *table = layout->table;

    for (size_t i = 0; i < layout->fields.count; i++) {
        const struct code_field *field = &layout->fields.at[i];
        struct area area = field_area(layout, i, line);
        bool is_chosen = field->kind == CODE_STACK
                             ? table->chosen && column_is_stacked(table->chosen)
                             : field->column && field->column == table->chosen;

        if (field->column)
            dashboard_add_hotspot(table->dashboard,
                                  (struct hotspot){area, click_heading, table->list,
                                                   .name = field->column->metric.name});
        if (field->kind == CODE_COLUMN)
            cut_left(&area, area.width - text_columns(field->heading.text));
        if (field->kind == CODE_LEAD)
            put(&area, ROLE_SORTED,
                table->list->kind == ROW_INSTRUCTION ? " SHARE"
                : table->list->inverted              ? "SHARE▲"
                                                     : "SHARE▼");
        else
            put(&area, is_chosen ? ROLE_SORTED : ROLE_HEADING, field->heading.text);
    }
}

static void put_share(struct area *area, double percent)
{
    char text[16];

    snprintf(text, sizeof text, "%.1f%%", percent);
    put_right(area, ROLE_TEXT, text);
}

static void put_busy(struct area *area, double percent)
{
    char text[16];

    snprintf(text, sizeof text, "%.*f%%", percent < 999.95, percent);
    put_right(area, ROLE_TEXT, text);
}

/* The shares of lines and instructions are of their function. */
static void draw_lead(const struct code_layout *layout, const struct row *row, struct area area)
{
    struct value share = profile_share(layout->table->frame, row, layout->table->lead);
    struct area number = cut_left(&area, SHARE_WIDTH);

    if (share.missing || share.number <= 0) {
        if (row->kind != ROW_INSTRUCTION)
            put_right(&number, ROLE_FAINT, missing_word(MISSING_FEW_SAMPLES));
        return;
    }
    put_share(&number,
              row->kind == ROW_FUNCTION ? share.number : 100 * share.number / layout->whole);
    cut_left(&area, 1);
    meter_bar(area, ROLE_BAR, share.number / layout->largest);
}

/* No sample is not a count of 0, so it gets the same dot as a ratio of too few. */
static void draw_column(const struct code_table *table, const struct row *row,
                        const struct column *column, struct area area)
{
    const struct baseline *baseline = dashboard_baseline(table->dashboard);
    struct value value = column_is_event(column) ? profile_share(table->frame, row, column)
                                                 : value_on_screen(table->frame, row, column);
    struct area change = cut_right(&area, baseline ? CHANGE_WIDTH : 0);

    value.estimated = false;
    if (value.missing == MISSING_IDLE || (!value.missing && value.number == 0))
        put_right(&area, ROLE_FAINT, missing_word(MISSING_FEW_SAMPLES));
    else if (column_is_event(column) && !value.missing)
        put_share(&area, value.number);
    else if (is_busy(column) && !value.missing)
        put_busy(&area, value.number);
    else
        number_put(&area, column, value);
    if (!baseline || value.missing)
        return;
    const struct change compared = baseline_compare(baseline, table->frame, row, column);
    if (value.number != 0 || compared.before != 0)
        number_put_change(&change, column, compared);
}

static void draw_stack(const struct code_layout *layout, const struct row *row, struct area area)
{
    struct stack stack = layout->stack;
    enum missing missing = stack_measure(&stack, layout->table->frame, row);

    if (missing)
        put(&area, ROLE_FAINT, missing_word(missing));
    else
        meter_stack(area, stack.segments, stack.count, false);
}

static void draw_text(const struct code_table *table, const struct row *row, struct area area)
{
    if (row->kind == ROW_FUNCTION)
        put(&area, ROLE_TEXT, row->name);
    else if (row->kind == ROW_LINE && !row->line)
        put(&area, ROLE_FAINT, "(no line)");
    else
        put(&area, profile_samples(table->frame, row, table->lead) ? ROLE_TEXT : ROLE_FAINT,
            row->command);
}

static void click_row(UNUSED struct dashboard *dashboard, const struct hotspot *spot)
{
    list_choose(spot->list, spot->index);
}

static void draw_row(const struct code_layout *layout, size_t index, struct area line)
{
    const struct code_table *table = layout->table;
    const struct row *row = table->list->entries.at[index].row;
    bool is_current = index == table->list->cursor;

    if (is_current)
        line = area_clear(line, ROLE_SELECTION);
    dashboard_add_hotspot(table->dashboard, (struct hotspot){line, click_row, table->list, index,
                                                             .key = is_current ? PRESS_ENTER : 0});
    for (size_t i = 0; i < layout->fields.count; i++) {
        const struct code_field *field = &layout->fields.at[i];
        struct area area = field_area(layout, i, line);

        switch (field->kind) {
        case CODE_LEAD: draw_lead(layout, row, area); break;
        case CODE_ADDRESS: put_right(&area, ROLE_ACCENT, row->id); break;
        case CODE_TEXT: draw_text(table, row, area); break;
        case CODE_COLUMN: draw_column(table, row, field->column, area); break;
        case CODE_STACK: draw_stack(layout, row, area); break;
        case CODE_PLACE:
            put(&area, row->kind == ROW_LINE ? ROLE_ACCENT : ROLE_FAINT, place_of(row).text);
            break;
        }
    }
}

void code_table_draw(const struct code_table *table, struct panel *panel)
{
    struct code_layout layout = {.table = table, .stack = stack_of(table->frame->plan)};
    struct list *list = table->list;
    struct area area = panel->inside;

    lay_out(&layout, area.width);
    for (size_t i = 0; i < layout.fields.count; i++)
        if (layout.fields.at[i].kind == CODE_STACK && layout.spans.at[i].width)
            stack_put_legend(&panel->caption, &layout.stack);
    draw_heading(&layout, cut_top(&area, 1));
    list->lines = area.height;
    list->top = layout_scroll(list->top, list->cursor, list->entries.count, area.height);
    for (size_t i = list->top; i < list->entries.count && area.height > 0; i++)
        draw_row(&layout, i, cut_top(&area, 1));
    array_free(&layout.fields);
    array_free(&layout.spans);
}
