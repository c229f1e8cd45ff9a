/* Draws the headings and rows of a table. fields.c lays them out. */
#include <string.h>

#include "screen/widgets/widgets.h"

#define KERNEL_NAME_LENGTH 15
#define ARGUMENTS_LEAST_WIDTH 6
#define STACK_LEAST_WIDTH 12 /* before its numbers may show */

/* One row while it is drawn. */
struct table_row {
    const struct table *table;
    const struct entry *entry;
    const struct row *known; /* as it was last seen */
    const struct row *row;   /* NULL if it did not run in this frame */
    bool is_total;
    enum missing said; /* the last reason given for the whole row */
};

static struct area field_area(const struct table *table, const struct field *field,
                              struct area line)
{
    const struct span *span = &table->spans[field - table->fields.at];
    int margin = field_margin(table, field);

    return area_part(line, span->x + margin, 0, span->width - margin, 1);
}

static bool is_all_estimates(const struct table *table, const struct column *column, size_t first,
                             size_t end)
{
    bool any = false;

    for (size_t i = first; i < end && i < table->list->entries.count; i++) {
        const struct row *row = entry_values(&table->list->entries.at[i], table->frame);
        struct value value = value_on_screen(table->frame, row, column);

        if (!value.missing && !value.estimated && value.number != 0)
            return false;
        any |= !value.missing && value.estimated;
    }
    return any;
}

void table_find_estimates(struct table *table, size_t first, size_t end)
{
    array_each (field, &table->fields) {
        const struct column *column =
            field->kind == FIELD_STACK ? table->stack.columns[0] : field->column;

        if (column && table->spans[field - table->fields.at].width)
            field->is_estimated = is_all_estimates(table, column, first, end);
    }
}

/* Takes the room for a stack's numbers, if it has that much to spare. */
static struct area cut_shares(const struct table *table, struct area *area, int *pitch)
{
    int count = (int)table->stack.count;

    *pitch = STACK_NUMBER_WIDTH;
    if (table->baseline && area->width >= STACK_LEAST_WIDTH + 2 * count * STACK_NUMBER_WIDTH)
        *pitch *= 2;
    return cut_right(area, area->width >= STACK_LEAST_WIDTH + count * *pitch ? count * *pitch : 0);
}

static void click_heading(struct dashboard *dashboard, const struct hotspot *spot)
{
    if (strcmp(spot->list->column, spot->name) == 0)
        spot->list->inverted = !spot->list->inverted;
    list_choose_column(spot->list, spot->name);
    dashboard->focus = spot->list;
}

static void add_heading_hotspot(const struct table *table, struct area area, const char *key)
{
    if (key)
        dashboard_add_hotspot(table->dashboard, (struct hotspot){area, click_heading,
                                                                 .list = table->list, .name = key});
}

/* The stack takes the name of the share that it is sorted by. CPUs are never sorted. */
static struct field draw_share_headings(const struct table *table, struct field field,
                                        struct area *area)
{
    int pitch;
    struct area shares = cut_shares(table, area, &pitch);

    for (size_t i = 0; i < table->stack.count; i++) {
        const struct column *column = table->stack.columns[i];
        struct area share = cut_left(&shares, pitch), number = cut_left(&share, STACK_NUMBER_WIDTH);

        add_heading_hotspot(table, number, column->metric.name);
        put_right(&number, ROLE_HEADING, "%");
        meter_swatch(cut_right(&number, 1), &table->stack.segments[i]);
        if (table_lists_tasks(table) && strcmp(column->metric.name, table->list->column) == 0) {
            field.heading = column_heading(column);
            field.key = column->metric.name;
        }
    }
    return field;
}

/* A number leads its bar, so that the eye cannot pair it with the next one. */
static int number_end(const struct table *table, const struct field *field, int width)
{
    if (field->scale > 0)
        return number_width(field->column);
    return width - (field->column && table->baseline ? CHANGE_WIDTH : 0);
}

static void draw_field_heading(const struct table *table, struct field field, struct area area)
{
    const struct list *list = table->list;

    if (field.kind == FIELD_STACK)
        field = draw_share_headings(table, field, &area);
    add_heading_hotspot(table, area, field.key);

    bool chosen = table->marks_column && field.key && strcmp(field.key, list->column) == 0;
    bool rising = list->inverted == (field.kind == FIELD_NUMBER || field.kind == FIELD_STACK);
    const char *arrow = !chosen || !table_lists_tasks(table) ? "" : rising ? "▲" : "▼";

    int marks = field.is_estimated + text_columns(arrow);

    if (text_columns(field.heading.text) + marks + (table->gap == 1) > area.width)
        field.heading = heading_shortened(field.heading);
    if (field.kind == FIELD_LABEL || field.kind == FIELD_NUMBER)
        cut_left(&area,
                 number_end(table, &field, area.width) - text_columns(field.heading.text) - marks);
    if (field.kind == FIELD_STACK && field.is_estimated &&
        area.width == text_columns(field.heading.text)) {
        area.x--; /* the mark hangs in the gap */
        area.width++;
    }
    put(&area, ROLE_HEADING, field.is_estimated ? ESTIMATE_MARK : "");
    put_format(&area, chosen ? ROLE_SORTED : ROLE_HEADING, "%s%s", field.heading.text, arrow);
}

void table_draw_heading(const struct table *table, struct area line)
{
    array_each (field, &table->fields)
        draw_field_heading(table, *field, field_area(table, field, line));
}

void table_remark_on_hidden(const struct table *table, struct panel *panel)
{
    if (table->hidden)
        panel_remark(panel, ROLE_FAINT, "< > %zu more column%s", table->hidden,
                     table->hidden == 1 ? "" : "s");
}

void table_put_legend(const struct table *table, struct panel *panel)
{
    array_each (field, &table->fields)
        if (field->kind == FIELD_STACK)
            stack_put_legend(&panel->caption, &table->stack);
}

/* A row that is idle, or that the user may not count, says so once for a run of values. */
static bool repeats_absence(struct table_row *drawn, enum missing missing)
{
    bool is_of_row =
        missing == MISSING_FORBIDDEN || missing_is_idle(missing, drawn->table->frame, drawn->row);
    bool repeats = is_of_row && drawn->said == missing;

    if (is_of_row || !missing)
        drawn->said = missing;
    return repeats;
}

static struct change change_of(const struct table_row *drawn, const struct column *column)
{
    return baseline_compare(drawn->table->baseline, drawn->table->frame, drawn->row, column);
}

static void draw_number(struct table_row *drawn, const struct field *field, struct area area)
{
    const struct column *column = field->column;
    struct value value = value_on_screen(drawn->table->frame, drawn->row, column);

    if (repeats_absence(drawn, value.missing))
        return;
    value.estimated &= !field->is_estimated;
    cut_left(&area, number_end(drawn->table, field, area.width) - number_width(column));
    number_put_compared(&area, drawn->table->frame, drawn->row, column, value,
                        drawn->table->baseline);
    if (value.missing)
        return;
    cut_left(&area, 1);
    /* A total would overflow a scale that was fitted to its parts. */
    if (field->scale > 0 && (column->metric.full_scale > 0 || !drawn->is_total))
        meter_bar(area, number_ink(column, value.number / field->scale),
                  value.number / field->scale);
}

static void draw_share(const struct table_row *drawn, const struct column *column,
                       struct value value, struct area area)
{
    struct area number = cut_left(&area, STACK_NUMBER_WIDTH);
    struct column whole = *column;

    whole.metric.decimals = 0;
    whole.metric.unit = "";
    value.estimated = false;
    number_put(&number, &whole, value);
    if (area.width)
        number_put_change(&area, &whole, change_of(drawn, column));
}

/* A hybrid's core types have a top-down each, and none together. */
static const char *stack_absence(const struct table_row *drawn, enum missing missing, int width)
{
    const struct frame *frame = drawn->table->frame;

    if (missing == MISSING_UNSUPPORTED && drawn->table->list->totals > 1 && drawn->row &&
        drawn->row->core_type == ANY_CORE_TYPE)
        return width >= text_columns("per core type") ? "per core type" : "per type";
    return missing_word_in(missing, frame, drawn->row);
}

/*
 * One mark after the bar stands for all its shares. A task that ran on several core types gets the
 * label of the one whose shares these are. The room is taken in every row, so that bars line up.
 */
static void put_stack_mark(const struct table_row *drawn, bool is_estimated, struct area *bar)
{
    const struct frame *frame = drawn->table->frame;
    int main_type = row_main_core_type(frame, drawn->row);
    bool is_hybrid = frame->plan->machine->core_type_count > 1;
    bool has_both = is_hybrid && table_lists_tasks(drawn->table) && bar->width > STACK_LEAST_WIDTH;
    struct area mark = cut_right(bar, 1 + has_both);

    if (main_type != ANY_CORE_TYPE)
        put_right(&mark, ROLE_FAINT, frame->plan->machine->core_types[main_type].label);
    if (is_estimated)
        put(&mark, ROLE_FAINT, ESTIMATE_MARK);
}

static void draw_stack(struct table_row *drawn, const struct field *field, struct area area)
{
    struct stack stack = drawn->table->stack;
    enum missing missing = stack_measure(&stack, drawn->table->frame, drawn->row);
    int pitch;

    if (repeats_absence(drawn, missing))
        return;
    if (missing) {
        put(&area, ROLE_FAINT, stack_absence(drawn, missing, area.width));
        return;
    }
    struct area shares = cut_shares(drawn->table, &area, &pitch);

    put_stack_mark(drawn, stack.values[0].estimated && !field->is_estimated, &area);
    meter_stack(area, stack.segments, stack.count, false);
    for (size_t i = 0; i < stack.count && shares.width; i++)
        draw_share(drawn, stack.columns[i], stack.values[i], cut_left(&shares, pitch));
}

static void draw_bound(const struct table_row *drawn, struct area area)
{
    if (!drawn->row)
        return;
    const struct column *bound = verdict_bound_by(drawn->table->frame, drawn->row);

    if (bound)
        put(&area, ROLE_WARNING, bound->metric.bound);
}

/* A deep branch loses its outer lines, so that they never take more than half of the room. */
static void put_tree_lines(const struct table_row *drawn, struct area *area)
{
    struct tree_node node = drawn->entry->node;
    int excess = MAX(node.depth - area->width / 4, 0);
    char prefix[TREE_PREFIX_SIZE];

    node.depth -= excess;
    node.open_levels >>= excess;
    put(area, ROLE_FAINT, tree_prefix(prefix, &node));
    if (node.descendants && intset_has(&drawn->table->list->folded, drawn->known->pid))
        put_format(area, ROLE_ACCENT, "+%zu ", node.descendants);
}

/* The command line from its program's own name on: without a folder, or a login shell's dash. */
static const char *without_folder(const char *command)
{
    const char *slash = memrchr(command, '/', strcspn(command, " "));

    return slash ? slash + 1 : command + (*command == '-');
}

/* The name leads. Where the command line starts with it, that also restores a name cut short. */
static void draw_name(const struct table_row *drawn, struct area area)
{
    const struct row *row = drawn->known;
    const char *command = without_folder(row->command);
    size_t length = strlen(row->name), word = strcspn(command, " :");
    bool leads = strncmp(command, row->name, length) == 0 &&
                 (word <= length || length == KERNEL_NAME_LENGTH);
    enum role ink = !drawn->row || row->exited || row->kernel_thread ? ROLE_FAINT : ROLE_TEXT;

    put_tree_lines(drawn, &area);
    if (leads && word > length && length < (size_t)area.width)
        length = word;
    put_format(&area, ink, "%.*s", (int)length, leads ? command : row->name);
    if (area.width < ARGUMENTS_LEAST_WIDTH)
        return;
    if (row->exited)
        put(&area, ROLE_FAINT, " (exited)");
    else if (leads || *row->command)
        put_format(&area, ROLE_FAINT, "%s%s", leads ? "" : " ",
                   leads ? command + length : row->command);
}

static void draw_field(struct table_row *drawn, const struct field *field, struct area area)
{
    switch (field->kind) {
    case FIELD_LABEL:
        put_right(&area, drawn->is_total ? ROLE_TITLE : ROLE_ACCENT,
                  row_label(drawn->table->frame,
                            drawn->entry->sum && !drawn->entry->node.descendants ? drawn->row
                                                                                 : drawn->known)
                      .text);
        break;
    case FIELD_USER: put(&area, ROLE_FAINT, drawn->known->user); break;
    case FIELD_NUMBER: draw_number(drawn, field, area); break;
    case FIELD_STACK: draw_stack(drawn, field, area); break;
    case FIELD_BOUND: draw_bound(drawn, area); break;
    case FIELD_NAME: draw_name(drawn, area); break;
    }
}

static void click_row(struct dashboard *dashboard, const struct hotspot *spot)
{
    dashboard->focus = spot->list;
    list_choose(spot->list, spot->index);
}

void table_add_row_hotspot(const struct table *table, size_t index, struct area area)
{
    struct list *list = table->list;
    bool is_chosen = table->dashboard->focus == list && list->chosen.row && list->cursor == index;

    dashboard_add_hotspot(table->dashboard, (struct hotspot){area, click_row, list, index,
                                                             .key = is_chosen ? PRESS_ENTER : 0});
}

void table_draw_row(const struct table *table, size_t index, struct area line)
{
    struct list *list = table->list;
    const struct entry *entry = &list->entries.at[index];
    struct table_row drawn = {
        table,       entry, entry->row, entry_values(entry, table->frame), index < list->totals,
        MISSING_NONE};

    if (table->dashboard->focus == list && index == list->cursor && list_has_cursor(list))
        line = area_clear(line, ROLE_SELECTION);
    table_add_row_hotspot(table, index, line);
    array_each (field, &table->fields) {
        struct area area = field_area(table, field, line);

        if (area.width && area.height)
            draw_field(&drawn, field, area);
    }
}
