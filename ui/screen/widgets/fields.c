/* Which fields a table has, and how wide they are. table.c draws them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "screen/widgets/widgets.h"

#define PID_LEAST_WIDTH 5
#define LABEL_MOST_WIDTH 12
#define HEADING_MOST_WIDTH 28
#define BAR_LEAST_WIDTH 4 /* with the space before it */
#define BAR_IDEAL_WIDTH 7
#define BAR_MOST_WIDTH 24
#define ROOMY_WIDTH 100 /* from here on, two spaces part fields that no bars do */
#define MAIN_COLUMNS 4U /* these outrank the words about a task */

enum rank {
    RANK_ALWAYS,
    RANK_FIRST_COLUMN,
    RANK_STACK,
    RANK_MAIN_COLUMNS,
    RANK_WORDS,
    RANK_COLUMNS,
    RANK_EXTRA,
};

bool table_lists_tasks(const struct table *table)
{
    return !row_kind_is_topology(table->list->kind);
}

/* A list of everyone's tasks needs their owners and command lines more than it needs bars. */
static bool lists_all_tasks(const struct table *table)
{
    return table_lists_tasks(table) && row_kind_is_topology(table->frame->whole) &&
           table->list == &table->dashboard->tasks;
}

static bool has_parts(const struct table *table)
{
    return table_lists_tasks(table) || table->list->entries.count > table->list->totals;
}

static struct field *add_field(struct table *table, enum field_kind kind, const char *key,
                               const char *heading)
{
    struct field *field = array_push(&table->fields);

    *field = (struct field){.kind = kind, .key = key};
    snprintf(field->heading.text, sizeof field->heading.text, "%s", heading);
    return field;
}

/* The kernel may refuse or lack a column for CPUs that it gives for tasks. */
static bool is_blank(const struct table *table, const struct column *column)
{
    if (column->missing || table_lists_tasks(table))
        return column->missing;
    array_each (entry, &table->list->entries) {
        enum missing missing = value_of(table->frame, entry->row, column).missing;

        if (missing != MISSING_UNSUPPORTED && missing != MISSING_FORBIDDEN)
            return false;
    }
    return true;
}

static void add_column(struct table *table, const struct column *column)
{
    enum row_kind kind = has_parts(table) ? table->list->kind : table->frame->whole;
    bool is_cpu_share = !row_kind_is_topology(kind) && strcmp(column->metric.name, "busy_pct") == 0;

    if (!(column->row_kinds & 1U << kind))
        return;
    array_each (field, &table->fields)
        if (field->column == column)
            return;
    struct field *field = add_field(table, FIELD_NUMBER, column->metric.name,
                                    is_cpu_share ? "CPU%" : column_heading(column).text);
    field->column = column;
    field->is_blank = is_blank(table, column);
}

static void add_context(struct table *table, const char *name)
{
    const struct column *column = plan_column(table->frame->plan, name);

    if (column && !is_blank(table, column))
        add_column(table, column);
}

static void add_listed(struct table *table, bool blank)
{
    array_each (column, &table->frame->plan->columns)
        if (column_is_listed(column) && (column->missing || !column_is_stacked(column)) &&
            is_blank(table, column) == blank)
            add_column(table, column);
}

/* For CPUs of which the preset can tell no more than how busy they are. */
static void add_stand_ins(struct table *table)
{
    const struct row *cpu = table->list->entries.at[table->list->totals].row;

    array_each (column, &table->frame->plan->columns)
        if (column->role == COLUMN_CONTEXT && !value_of(table->frame, cpu, column).missing)
            add_column(table, column);
}

/* Empty columns are shown if the user named them, or if no other column has values. */
static bool shows_blanks(const struct table *table)
{
    const struct selection *selection = &table->dashboard->session->selection;
    bool any_works = false;

    array_each (column, &table->frame->plan->columns)
        any_works |= column_is_listed(column) && !column->missing &&
                     strcmp(column->metric.name, "busy_pct") != 0;
    return selection->event_count || selection->metric_count || !any_works;
}

static void list_fields(struct table *table)
{
    static const char *const ids[ROW_KIND_COUNT] = {
        "CPU", "CORE", "L3", "NODE", "SOCKET", "TYPE", "PID", "TID", [ROW_NAME] = "PROCS"};
    static const char *const names[ROW_KIND_COUNT] = {[ROW_PROCESS] = "COMMAND",
                                                      [ROW_THREAD] = "THREAD",
                                                      [ROW_CGROUP] = "CGROUP",
                                                      [ROW_NAME] = "NAME"};
    const struct stack *stack = &table->stack;
    enum row_kind kind = table->list->kind;
    bool tasks = table_lists_tasks(table);

    if (ids[kind])
        add_field(table, FIELD_LABEL, tasks ? SORT_BY_ID : NULL, has_parts(table) ? ids[kind] : "");
    if (lists_all_tasks(table) && kind != ROW_CGROUP)
        add_field(table, FIELD_USER, SORT_BY_USER, "USER");
    add_context(table, "busy_pct");
    if (tasks)
        add_context(table, kind == ROW_CGROUP ? "throttled_pct" : "wait_pct");
    add_listed(table, false);
    bool has_stack = stack->count && !is_blank(table, stack->columns[0]);

    if (!tasks && !has_stack && table->fields.count <= 2 && has_parts(table) &&
        table->frame->plan->user_only)
        add_stand_ins(table);
    if (shows_blanks(table))
        add_listed(table, true); /* last, where they crowd nothing out */
    if (has_stack)
        add_field(table, FIELD_STACK, stack->columns[stack->count - 1]->metric.name, "TOP-DOWN");
    if (tasks) {
        add_field(table, FIELD_BOUND, NULL, "BOUND BY");
        add_field(table, FIELD_NAME, SORT_BY_NAME, names[kind]);
    }
}

static int label_width(const struct table *table)
{
    int width = text_columns(table->fields.at[0].heading.text);

    array_each (entry, &table->list->entries) {
        const struct row *row = entry->row;

        if (table_lists_tasks(table))
            width = MAX(width, MAX(row->pid > 0 ? (int)strlen(row->id) : 0, PID_LEAST_WIDTH));
        else if (row->number >= 0 && table->frame->plan->machine->core_type_count == 1)
            width = MAX(width, (int)strlen(row->id)); /* cheaper than making the label */
        else
            width = MAX(width, text_columns(row_label(table->frame, row).text));
    }
    return MIN(width, LABEL_MOST_WIDTH);
}

static int numbers_width(const struct table *table, const struct column *column)
{
    return number_width(column) + (table->baseline ? CHANGE_WIDTH : 0);
}

/* A task's wait is shown second, but is dropped before the preset's first column or a verdict. */
static enum rank column_rank(const struct table *table, size_t place)
{
    if (place == 0)
        return RANK_ALWAYS;
    if (place == 1U + table_lists_tasks(table))
        return RANK_FIRST_COLUMN;
    if (place == 1 && table->stack.count)
        return RANK_COLUMNS;
    return place < MAIN_COLUMNS + table_lists_tasks(table) ? RANK_MAIN_COLUMNS : RANK_COLUMNS;
}

static struct span column_span(const struct table *table, const struct field *field, size_t place)
{
    bool has_arrow = table_lists_tasks(table) && strcmp(field->key, table->list->column) == 0;
    int heading = MIN(text_columns(heading_shortened(field->heading).text), HEADING_MOST_WIDTH);
    int numbers = numbers_width(table, field->column);
    struct span span = {.rank = RANK_EXTRA, .least = MAX(numbers, 1 + heading + has_arrow)};

    if (field->is_blank)
        return span;
    span.rank = (int)column_rank(table, place);
    if (table->has_bars) {
        span.least = MAX(span.least, numbers + BAR_LEAST_WIDTH);
        span.ideal = numbers + BAR_IDEAL_WIDTH;
        span.most = numbers + BAR_MOST_WIDTH;
    } else {
        span.ideal = MAX(span.least, 1 + heading + (table->gap == 1));
        span.most = MAX(numbers, 1 + text_columns(field->heading.text) + has_arrow) + 1;
    }
    return span;
}

int field_margin(const struct table *table, const struct field *field)
{
    return field->kind >= FIELD_STACK && table->gap == 1;
}

/* The kernel's longest name and a mark that it goes on; a container's, or a tree's lines too. */
static int name_width(const struct table *table, int width)
{
    int wanted = table->list->kind == ROW_CGROUP || list_shows_tree(table->list) ? 26 : 16;

    return MIN(wanted, width * 2 / 5);
}

static struct span word_span(const struct table *table, const struct field *field, int width)
{
    int shares = (int)table->stack.count * (table->baseline ? 2 : 1) * STACK_NUMBER_WIDTH;
    int margin = field_margin(table, field), name = margin + name_width(table, width);
    bool is_wordy = lists_all_tasks(table);

    switch (field->kind) {
    case FIELD_USER: return (struct span){.rank = RANK_COLUMNS, .least = 8, .most = 10};
    case FIELD_STACK:
        return (struct span){.rank = RANK_STACK,
                             .least = margin + 8,
                             .ideal = is_wordy ? 14 : 20 + shares,
                             .most = is_wordy ? 24 + shares : 72};
    case FIELD_BOUND: return (struct span){.rank = RANK_WORDS, .least = margin + 9};
    case FIELD_NAME:
        return (struct span){.least = name + (table->has_bars || width >= ROOMY_WIDTH ? 8 : 0),
                             .ideal = is_wordy ? 48 : 36,
                             .most = 999};
    default: return (struct span){.least = table->label_width};
    }
}

/* Leaves out so many columns after the first. Returns false if the chosen one lies further on. */
static bool fit_fields(struct table *table, int width, size_t skipped)
{
    size_t columns = 0;
    bool far_enough = true;

    for (size_t i = 0; i < table->fields.count; i++) {
        const struct field *field = &table->fields.at[i];
        size_t place = field->column ? columns++ : 0;

        if (!field->column)
            table->spans[i] = word_span(table, field, width);
        else if (place == 0 || place > skipped)
            table->spans[i] = column_span(table, field, place - MIN(place, skipped));
        else
            table->spans[i] = (struct span){0};
    }
    layout_spans(table->spans, table->fields.count, width, table->gap);
    table->hidden = 0;
    for (size_t i = 0; i < table->fields.count; i++) {
        if (table->fields.at[i].column && !table->spans[i].width) {
            table->hidden += !table->fields.at[i].is_blank;
            if (table->spans[i].least && strcmp(table->fields.at[i].key, table->list->column) == 0)
                far_enough = false;
        }
    }
    return far_enough;
}

/* What fills a column's bar: its own range, or else the list's largest value, rounded up. */
static double bar_scale(const struct table *table, const struct column *column)
{
    const struct list *list = table->list;
    double largest = 0;

    if (column->metric.full_scale > 0)
        return column->metric.full_scale;
    for (size_t i = list->totals; i < list->entries.count; i++) {
        const struct entry *entry = &list->entries.at[i];
        struct value value =
            value_on_screen(table->frame, entry_values(entry, table->frame), column);

        largest = value.missing ? largest : fmax(largest, value.number);
    }
    return meter_scale_for(largest);
}

/* Returns how many fields it left out, besides those with nothing to show. */
static size_t fit_around_chosen(struct table *table, int width, bool has_bars)
{
    size_t left_out = 0;

    table->has_bars = has_bars;
    table->gap = width >= ROOMY_WIDTH && !has_bars ? 2 : 1;
    for (size_t skipped = 0; !fit_fields(table, width, skipped) && skipped < table->fields.count;)
        skipped++;
    for (size_t i = 0; i < table->fields.count; i++)
        left_out += !table->spans[i].width && !table->fields.at[i].is_blank;
    return left_out;
}

static struct table table_of(struct dashboard *dashboard, struct list *list)
{
    struct table table = {.dashboard = dashboard,
                          .list = list,
                          .frame = dashboard_frame(dashboard),
                          .baseline = dashboard_baseline(dashboard),
                          .stack = stack_of(dashboard_plan(dashboard))};

    list_fields(&table);
    return table;
}

void table_open(struct table *table, struct dashboard *dashboard, struct list *list, int width)
{
    *table = table_of(dashboard, list);
    table->spans = xcalloc(table->fields.count, sizeof *table->spans);
    table->label_width = label_width(table);
    if (lists_all_tasks(table) || fit_around_chosen(table, width, true) > 0)
        fit_around_chosen(table, width, false);
    table->marks_column = table_lists_tasks(table) || table->hidden;
    for (size_t i = 0; table->has_bars && i < table->fields.count; i++)
        if (table->fields.at[i].column && !table->fields.at[i].is_blank)
            table->fields.at[i].scale = bar_scale(table, table->fields.at[i].column);
}

void table_close(struct table *table)
{
    array_free(&table->fields);
    free(table->spans);
}

const char *table_neighbour_key(struct dashboard *dashboard, struct list *list, int direction)
{
    struct table table = table_of(dashboard, list);
    ARRAY(const char *) keys = {0};
    const char *neighbour = list->column;

    array_each (field, &table.fields) {
        for (size_t i = 0; field->kind == FIELD_STACK && i + 1 < table.stack.count; i++)
            *array_push(&keys) = table.stack.columns[i]->metric.name;
        if (field->key)
            *array_push(&keys) = field->key;
    }
    for (size_t i = 0; i < keys.count; i++) {
        if (strcmp(keys.at[i], list->column) == 0) {
            neighbour = keys.at[direction > 0 ? MIN(i + 1, keys.count - 1) : MAX(i, 1) - 1];
            break;
        }
        neighbour = keys.at[0];
    }
    array_free(&keys);
    table_close(&table);
    return neighbour;
}
