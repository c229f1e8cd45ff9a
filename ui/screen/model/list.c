#include "screen/model/list.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "hwtop/profile.h"
#include "screen/draw/number.h"

#define LINGER_FRAMES 30
#define LINGER_MOST_ROWS 300 /* a list this long has no gaps to fill */

void entry_hold(struct entry *held, const struct entry *from)
{
    struct entry old = *held;

    *held = from ? (struct entry){frame_ref(from->frame), .row = from->row} : (struct entry){0};
    frame_unref(old.frame);
}

const struct row *entry_values(const struct entry *entry, const struct frame *shown)
{
    if (entry->sum)
        return entry->sum;
    return entry->frame == shown && entry->row->kind != ROW_ANCESTOR ? entry->row : NULL;
}

enum row_kind row_listed_kind(const struct row *row)
{
    return row->kind == ROW_ANCESTOR ? ROW_PROCESS : row->kind;
}

const struct row *row_in_frame(const struct row *row, struct frame *frame)
{
    return row->kind == ROW_TOTAL ? frame_total(frame)
                                  : frame_find(frame, row_listed_kind(row), row->id, row->birth);
}

static bool rows_are_same(const struct row *a, const struct row *b)
{
    return row_listed_kind(a) == row_listed_kind(b) && a->birth == b->birth &&
           strcmp(a->id, b->id) == 0;
}

static struct entry *add_entry(struct list *list, struct frame *frame, const struct row *row)
{
    struct entry *entry = array_push(&list->entries);

    *entry = (struct entry){frame_ref(frame), .row = row};
    return entry;
}

static void start_over(struct list *list, enum row_kind kind)
{
    array_each (entry, &list->entries)
        frame_unref(entry->frame);
    list->entries.count = 0;
    list->kind = kind;
    arena_free(&list->sums);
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

/*
 * Presets start with Busy and IPC for orientation, and what they are about comes next. Only the
 * overview is about IPC, and only a preset with no hardware counters is about Busy.
 */
static const struct column *leading_column(const struct plan *plan)
{
    const struct column *leading = NULL;

    array_each (column, &plan->columns) {
        if (!column_is_listed(column) || column->missing || !(column->row_kinds & 1U << ROW_CPU))
            continue;
        const char *name = column->metric.name;
        bool is_orientation =
            (strcmp(name, "busy_pct") == 0 && plan_group_count(plan, 0)) ||
            (strcmp(name, "ipc") == 0 && leading && strcmp(plan->preset, "overview") != 0);

        leading = column;
        if (!is_orientation)
            break;
    }
    return leading;
}

void list_keep_column(struct list *list, const struct plan *plan)
{
    const struct column *column = plan_column(plan, list->column);
    bool is_by_word = strchr(list->column, ' '); /* as SORT_BY_NAME is, and no column */

    if (is_by_word || !plan->columns.count)
        return;
    if (!column || column->role == COLUMN_INPUT)
        column = list->totals ? leading_column(plan) : plan_column(plan, "busy_pct");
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
    if (whole->kind == ROW_NAME)
        return strcmp(row->name, whole->id) == 0;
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
    /* A task goes by its number, which spares a cache miss on the id of every row of every frame.
     */
    uint64_t key = row->pid > 0 ? row->birth << 32 ^ (uint64_t)row->number : hash_text(row->id);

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
        array_each (row, frame_rows(frame, ROW_ANCESTOR))
            if (list_shows_tree(list) && is_first_seen(&seen, *row) && passes(*row, filter))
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

static void fold_into(struct list *list, struct entry *entry, const struct row *task,
                      const struct plan *plan)
{
    struct row *sum = entry->sum ? entry->sum : row_blank(&list->sums, plan, list->kind);

    row_add_task(sum, task, plan);
    entry->sum = sum;
}

/* In a tree, only siblings fold, and a process that has children in the list never does. */
static void fold_exited(struct list *list, const struct frame *shown)
{
    bool is_tree = list_shows_tree(list);
    struct map firsts = {0}, parents = {0};
    size_t kept = 0;

    for (size_t i = 0; is_tree && i < list->entries.count; i++)
        map_put(&parents, (uint64_t)list->entries.at[i].row->parent, list);
    array_each (entry, &list->entries) {
        const struct row *row = entry->row;
        bool folds = row->exited && row->pid > 0 && entry->frame == shown &&
                     !map_get(&parents, (uint64_t)row->pid);
        uint64_t key = folds ? hash_text(row->name) + (uint64_t)(is_tree * row->parent) : 0;
        struct entry *first = folds ? map_get(&firsts, key) : NULL;

        if (first) {
            if (!first->sum)
                fold_into(list, first, first->row, shown->plan);
            fold_into(list, first, row, shown->plan);
            frame_unref(entry->frame);
            continue;
        }
        if (folds)
            map_put(&firsts, key, &list->entries.at[kept]);
        list->entries.at[kept++] = *entry;
    }
    list->entries.count = kept;
    map_free(&firsts);
    map_free(&parents);
}

static int compare_ids(const struct row *a, const struct row *b)
{
    return a->pid > 0 && b->pid > 0 ? (a->number > b->number) - (a->number < b->number)
                                    : strverscmp(a->id, b->id);
}

/* Numbers fall and texts rise. A row with no number comes last either way. */
static int compare_entries(const void *left, const void *right, void *context)
{
    const struct entry *a = left, *b = right;
    const struct list *list = context;
    int order = (a->order < b->order) - (a->order > b->order);

    if (isnan(a->order) != isnan(b->order))
        return isnan(a->order) ? 1 : -1;
    if (!order && strcmp(list->column, SORT_BY_ID) == 0)
        order =
            list->kind == ROW_NAME ? b->row->tasks - a->row->tasks : compare_ids(a->row, b->row);
    else if (!order && strcmp(list->column, SORT_BY_USER) == 0)
        order = strcmp(a->row->user, b->row->user);
    else if (!order && strcmp(list->column, SORT_BY_NAME) == 0)
        order = strcasecmp(a->row->name, b->row->name);
    return !order ? compare_ids(a->row, b->row) : list->inverted ? -order : order;
}

static void sort_tasks(struct list *list, const struct frame *shown)
{
    const struct column *column = plan_column(shown->plan, list->column);

    array_each (entry, &list->entries) {
        if (!column)
            break;
        struct value value = value_on_screen(shown, entry_values(entry, shown), column);
        entry->order = value.missing ? NAN : value.number;
    }
    if (list->entries.count > 1)
        qsort_r(list->entries.at, list->entries.count, sizeof(struct entry), compare_entries, list);
}

/* A folded entry shows the sum of its subtree, whose other entries leave the list. */
static void arrange_tree(struct list *list, const struct frame *shown)
{
    struct entry *sorted = list->entries.at;
    size_t count = list->entries.count;
    const struct row **rows = xcalloc(count, sizeof *rows);

    for (size_t i = 0; i < count; i++)
        rows[i] = sorted[i].row;
    tree_node_list nodes = row_tree(rows, count, count);

    memset(&list->entries, 0, sizeof list->entries);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct tree_node *node = &nodes.at[i];
        struct entry *entry = add_entry(list, sorted[node->index].frame, rows[node->index]);
        bool is_folded = node->descendants && intset_has(&list->folded, entry->row->pid);

        entry->node = *node;
        entry->sum = is_folded ? NULL : sorted[node->index].sum;
        for (size_t k = 0; is_folded && k <= node->descendants; k++) {
            const struct row *values = entry_values(&sorted[node[k].index], shown);

            if (values)
                fold_into(list, entry, values, shown->plan);
        }
        i += is_folded ? node->descendants : 0;
    }
    for (size_t i = 0; i < count; i++)
        frame_unref(sorted[i].frame);
    array_free(&nodes);
    free(rows);
    free(sorted);
}

/* Following a picked task that has stopped running to the bottom would hide all that do run. */
static void keep_idle_pick_in_place(struct list *list, const struct frame *shown)
{
    struct entry *entries = list->entries.at;

    for (size_t i = list->cursor + 1; list->chosen.row && i < list->entries.count; i++) {
        const struct entry pick = entries[i];

        if (rows_are_same(pick.row, list->chosen.row) &&
            (pick.frame != shown || pick.row->exited)) {
            memmove(&entries[list->cursor + 1], &entries[list->cursor],
                    (i - list->cursor) * sizeof pick);
            entries[list->cursor] = pick;
        }
    }
}

void list_fill_tasks(struct list *list, const struct scrollback *scrollback, enum row_kind kind,
                     const struct task_filter *filter)
{
    const struct frame *shown = scrollback_frame(scrollback, 0);

    start_over(list, kind);
    gather_tasks(list, scrollback, filter);
    fold_exited(list, shown);
    sort_tasks(list, shown);
    if (list_shows_tree(list))
        arrange_tree(list, shown);
    else
        keep_idle_pick_in_place(list, shown);
    place_cursor(list);
}

static int compare_addresses(const void *left, const void *right, UNUSED void *context)
{
    const char *a = ((const struct entry *)left)->row->id,
               *b = ((const struct entry *)right)->row->id;

    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

void list_fill_code(struct list *list, struct frame *frame, enum row_kind kind,
                    const struct row *function, const struct column *event, const char *text)
{
    start_over(list, kind);
    if (!event)
        return;
    array_each (row, &frame->rows[kind])
        if ((!function || profile_is_part_of(*row, function)) &&
            (row_mentions(*row, text) || strcasestr((*row)->object, text)))
            add_entry(list, frame, *row)->order = value_of(frame, *row, event).number;
    if (list->entries.count > 1)
        qsort_r(list->entries.at, list->entries.count, sizeof(struct entry),
                kind == ROW_INSTRUCTION ? compare_addresses : compare_entries, list);
    place_cursor(list);
}

const struct entry *list_current(const struct list *list)
{
    return list->cursor < list->entries.count ? &list->entries.at[list->cursor] : NULL;
}

bool list_has_pick(const struct list *list)
{
    return list->chosen.row || list->cursor > 0;
}

bool list_has_cursor(const struct list *list)
{
    return list_has_pick(list) || list->totals || row_kind_is_code(list->kind);
}

void list_choose(struct list *list, size_t index)
{
    list->cursor = index;
    entry_hold(&list->chosen, list_current(list));
}

bool list_shows_tree(const struct list *list)
{
    return list->is_tree && list->kind == ROW_PROCESS;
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
    array_free(&list->folded);
}
