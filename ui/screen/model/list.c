#include "screen/model/list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "screen/draw/number.h"

#define LINGER_FRAMES 30
#define LINGER_MOST_ROWS 300 /* a list this long has no gaps to fill */

void entry_hold(struct entry *held, const struct entry *from)
{
    struct entry old = *held;

    *held = from ? (struct entry){frame_ref(from->frame), from->row, 0} : (struct entry){0};
    frame_unref(old.frame);
}

const struct row *row_in_frame(const struct row *row, struct frame *frame)
{
    return row->kind == ROW_TOTAL ? frame_total(frame)
                                  : frame_find(frame, row->kind, row->id, row->birth);
}

static bool rows_are_same(const struct row *a, const struct row *b)
{
    return a->kind == b->kind && a->birth == b->birth && strcmp(a->id, b->id) == 0;
}

static void add_entry(struct list *list, struct frame *frame, const struct row *row)
{
    *array_push(&list->entries) = (struct entry){frame_ref(frame), row, 0};
}

static void start_over(struct list *list, enum row_kind kind)
{
    array_each (entry, &list->entries)
        frame_unref(entry->frame);
    list->entries.count = 0;
    list->kind = kind;
}

static void place_cursor(struct list *list)
{
    list->cursor = MIN(list->cursor, MAX(list->entries.count, 1) - 1);
    for (size_t i = 0; list->chosen.row && i < list->entries.count; i++) {
        if (rows_are_same(list->entries.at[i].row, list->chosen.row)) {
            list_choose(list, i);
            return;
        }
    }
    entry_hold(&list->chosen, NULL);
}

static void add_rows(struct list *list, struct frame *frame, enum row_kind kind)
{
    array_each (row, frame_rows(frame, kind))
        add_entry(list, frame, *row);
}

void list_keep_column(struct list *list, const struct plan *plan)
{
    const struct column *column = plan_column(plan, list->column);

    if (strchr(list->column, ' ') || !plan->columns.count)
        return;
    if (!column || column->role == COLUMN_INPUT)
        column = plan_column(plan, "busy_pct");
    list_choose_column(list, (column ? column : plan->columns.at)->metric.name);
}

void list_fill_cpus(struct list *list, struct frame *frame, enum row_kind kind)
{
    start_over(list, kind);
    add_entry(list, frame, frame_total(frame));
    if (frame->plan->machine->core_type_count > 1 && kind != ROW_PMU)
        add_rows(list, frame, ROW_PMU);
    list->totals = list->entries.count;
    add_rows(list, frame, kind);
    place_cursor(list);
}

static bool row_mentions(const struct row *row, const char *text)
{
    return strcasestr(row->id, text) || strcasestr(row->name, text) ||
           strcasestr(row->command, text);
}

static bool is_within(const struct row *row, const struct row *whole)
{
    return whole->kind == ROW_CGROUP ? strcmp(row->cgroup, whole->id) == 0 : row->pid == whole->pid;
}

static bool passes(const struct row *row, const struct task_filter *filter)
{
    bool has_owner = row->kind != ROW_CGROUP;

    if (filter->within)
        return is_within(row, filter->within);
    return (filter->kernel_threads || !row->kernel_thread) && row_mentions(row, filter->text) &&
           (!*filter->user || !has_owner || strcmp(row->user, filter->user) == 0);
}

/* Whether this is the first time that the row is offered. */
static bool is_first_seen(struct map *seen, struct row *row)
{
    uint64_t key = hash_text(row->id) + row->birth;

    if (map_get(seen, key))
        return false;
    map_put(seen, key, row);
    return true;
}

static void gather_tasks(struct list *list, const struct scrollback *scrollback,
                         const struct task_filter *filter)
{
    const struct row *chosen = list->chosen.row;
    struct map seen = {0};
    struct frame *frame;

    for (size_t age = 0; age < LINGER_FRAMES && (frame = scrollback_frame(scrollback, age));
         age++) {
        if (seen.count >= LINGER_MOST_ROWS)
            break;
        array_each (row, frame_rows(frame, list->kind))
            if (is_first_seen(&seen, *row) && (age == 0 || !(*row)->exited) && passes(*row, filter))
                add_entry(list, frame, *row);
    }
    map_free(&seen);
    if (!chosen || chosen->kind != list->kind || !passes(chosen, filter))
        return;
    array_each (entry, &list->entries)
        if (rows_are_same(entry->row, chosen))
            return;
    add_entry(list, list->chosen.frame, chosen);
}

/* Numbers fall and texts rise. A row with no number comes last either way. */
static int compare_entries(const void *left, const void *right, void *context)
{
    const struct entry *a = left, *b = right;
    const struct list *list = context;
    int by_id = strverscmp(a->row->id, b->row->id), order;

    if (isnan(a->order) != isnan(b->order))
        return isnan(a->order) ? 1 : -1;
    if (strcmp(list->column, SORT_BY_ID) == 0)
        order = by_id;
    else if (strcmp(list->column, SORT_BY_USER) == 0)
        order = strcmp(a->row->user, b->row->user);
    else if (strcmp(list->column, SORT_BY_NAME) == 0)
        order = strcasecmp(a->row->name, b->row->name);
    else
        order = (a->order < b->order) - (a->order > b->order);
    return !order ? by_id : list->inverted ? -order : order;
}

static void sort_tasks(struct list *list, const struct frame *shown)
{
    const struct column *column = plan_column(shown->plan, list->column);

    array_each (entry, &list->entries) {
        if (!column)
            break;
        struct value value = entry->frame == shown ? value_on_screen(shown, entry->row, column)
                                                   : (struct value){.missing = MISSING_IDLE};
        entry->order = value.missing ? NAN : value.number;
    }
    if (list->entries.count > 1)
        qsort_r(list->entries.at, list->entries.count, sizeof(struct entry), compare_entries, list);
}

void list_fill_tasks(struct list *list, const struct scrollback *scrollback, enum row_kind kind,
                     const struct task_filter *filter)
{
    start_over(list, kind);
    gather_tasks(list, scrollback, filter);
    sort_tasks(list, scrollback_frame(scrollback, 0));
    place_cursor(list);
}

const struct entry *list_current(const struct list *list)
{
    return list->cursor < list->entries.count ? &list->entries.at[list->cursor] : NULL;
}

void list_choose(struct list *list, size_t index)
{
    list->cursor = index;
    entry_hold(&list->chosen, list_current(list));
}

void list_move(struct list *list, enum request request)
{
    size_t cursor = list->cursor, stride = MAX(list->down, 1);

    if (request == REQUEST_DOWN && cursor >= list->totals)
        cursor += stride - 1;
    else if (request == REQUEST_UP && cursor >= list->totals)
        cursor -= MIN(stride - 1, cursor - list->totals);
    request_moves(request, &cursor, list->entries.count, list->lines * (int)stride);
    if (request == REQUEST_FIRST)
        list_rewind(list);
    else
        list_choose(list, cursor);
}

bool list_is_at_end(const struct list *list)
{
    return list->cursor + (list->cursor < list->totals ? 1 : list->down) >= list->entries.count;
}

void list_choose_column(struct list *list, const char *key)
{
    if (key != list->column)
        snprintf(list->column, sizeof list->column, "%s", key);
}

void list_rewind(struct list *list)
{
    list->cursor = 0;
    entry_hold(&list->chosen, NULL);
}

bool list_search(struct list *list, const char *text, size_t from)
{
    for (size_t i = 0; i < list->entries.count; i++) {
        size_t index = (from + i) % list->entries.count;

        if (row_mentions(list->entries.at[index].row, text)) {
            list_choose(list, index);
            return true;
        }
    }
    return false;
}

void list_free(struct list *list)
{
    list_rewind(list);
    start_over(list, list->kind);
    array_free(&list->entries);
}
