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

static void add_entry(struct roster *roster, struct frame *frame, const struct row *row)
{
    *array_push(&roster->entries) = (struct entry){frame_ref(frame), row, 0};
}

static void start_over(struct roster *roster, enum row_kind kind)
{
    array_each (entry, &roster->entries)
        frame_unref(entry->frame);
    roster->entries.count = 0;
    roster->kind = kind;
}

static void place_cursor(struct roster *roster)
{
    roster->cursor = MIN(roster->cursor, MAX(roster->entries.count, 1) - 1);
    for (size_t i = 0; roster->chosen.row && i < roster->entries.count; i++) {
        if (rows_are_same(roster->entries.at[i].row, roster->chosen.row)) {
            roster_choose(roster, i);
            return;
        }
    }
    entry_hold(&roster->chosen, NULL);
}

static void add_rows(struct roster *roster, struct frame *frame, enum row_kind kind)
{
    array_each (row, frame_rows(frame, kind))
        add_entry(roster, frame, *row);
}

void roster_list_cores(struct roster *roster, struct frame *frame, enum row_kind kind)
{
    start_over(roster, kind);
    add_entry(roster, frame, frame_total(frame));
    if (frame->plan->machine->core_type_count > 1 && kind != ROW_PMU)
        add_rows(roster, frame, ROW_PMU);
    roster->totals = roster->entries.count;
    add_rows(roster, frame, kind);
    place_cursor(roster);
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
static bool is_news(struct map *seen, struct row *row)
{
    uint64_t key = hash_text(row->id) + row->birth;

    if (map_get(seen, key))
        return false;
    map_put(seen, key, row);
    return true;
}

static void gather_tasks(struct roster *roster, const struct playhead *playhead,
                         const struct task_filter *filter)
{
    const struct row *chosen = roster->chosen.row;
    struct map seen = {0};
    struct frame *frame;

    for (size_t age = 0; age < LINGER_FRAMES && (frame = playhead_frame(playhead, age)); age++) {
        if (seen.count >= LINGER_MOST_ROWS)
            break;
        array_each (row, frame_rows(frame, roster->kind))
            if (is_news(&seen, *row) && (age == 0 || !(*row)->exited) && passes(*row, filter))
                add_entry(roster, frame, *row);
    }
    map_free(&seen);
    if (!chosen || chosen->kind != roster->kind || !passes(chosen, filter))
        return;
    array_each (entry, &roster->entries)
        if (rows_are_same(entry->row, chosen))
            return;
    add_entry(roster, roster->chosen.frame, chosen);
}

/* Numbers fall and texts rise. A row with no number comes last either way. */
static int compare_entries(const void *left, const void *right, void *context)
{
    const struct entry *a = left, *b = right;
    const struct roster *roster = context;
    int by_id = strverscmp(a->row->id, b->row->id), order;

    if (isnan(a->order) != isnan(b->order))
        return isnan(a->order) ? 1 : -1;
    if (strcmp(roster->column, SORT_BY_ID) == 0)
        order = by_id;
    else if (strcmp(roster->column, SORT_BY_USER) == 0)
        order = strcmp(a->row->user, b->row->user);
    else if (strcmp(roster->column, SORT_BY_NAME) == 0)
        order = strcasecmp(a->row->name, b->row->name);
    else
        order = (a->order < b->order) - (a->order > b->order);
    return !order ? by_id : roster->inverted ? -order : order;
}

static void sort_tasks(struct roster *roster, const struct frame *shown)
{
    const struct column *column = plan_column(shown->plan, roster->column);

    array_each (entry, &roster->entries) {
        if (!column)
            break;
        struct value value = entry->frame == shown ? value_on_screen(shown, entry->row, column)
                                                   : (struct value){.missing = MISSING_IDLE};
        entry->order = value.missing ? NAN : value.number;
    }
    if (roster->entries.count > 1)
        qsort_r(roster->entries.at, roster->entries.count, sizeof(struct entry), compare_entries,
                roster);
}

void roster_list_tasks(struct roster *roster, const struct playhead *playhead, enum row_kind kind,
                       const struct task_filter *filter)
{
    start_over(roster, kind);
    gather_tasks(roster, playhead, filter);
    sort_tasks(roster, playhead_frame(playhead, 0));
    place_cursor(roster);
}

const struct entry *roster_current(const struct roster *roster)
{
    return roster->cursor < roster->entries.count ? &roster->entries.at[roster->cursor] : NULL;
}

void roster_choose(struct roster *roster, size_t index)
{
    roster->cursor = index;
    entry_hold(&roster->chosen, roster_current(roster));
}

void roster_choose_column(struct roster *roster, const char *key)
{
    if (key != roster->column)
        snprintf(roster->column, sizeof roster->column, "%s", key);
}

void roster_rewind(struct roster *roster)
{
    roster->cursor = 0;
    entry_hold(&roster->chosen, NULL);
}

bool roster_search(struct roster *roster, const char *text, size_t from)
{
    for (size_t i = 0; i < roster->entries.count; i++) {
        size_t index = (from + i) % roster->entries.count;

        if (row_mentions(roster->entries.at[index].row, text)) {
            roster_choose(roster, index);
            return true;
        }
    }
    return false;
}

void roster_free(struct roster *roster)
{
    roster_rewind(roster);
    start_over(roster, roster->kind);
    array_free(&roster->entries);
}
