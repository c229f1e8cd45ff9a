#include "export/series.h"

#include <string.h>

static uint64_t key_of(enum row_kind kind, const char *label)
{
    return hash_text(label) + kind;
}

static struct series *series_for(struct series_set *set, enum row_kind kind, const char *label)
{
    struct series *series = map_get(&set->index, key_of(kind, label));

    if (!series) {
        series = xcalloc(1, sizeof *series);
        series->kind = kind;
        series->label = xstrdup(label);
        map_put(&set->index, key_of(kind, label), series);
        *array_push(&set->all) = series;
    }
    return series;
}

static void series_destroy(struct series *series)
{
    array_each (total, &series->totals)
        free(total->name);
    array_free(&series->totals);
    free(series->label);
    free(series);
}

/* The series of tasks in the latest frame move to the front, in the order of the report. */
static void list_series(struct series_set *set, struct series *series, const struct row *row)
{
    bool moves = !series->row && !row_kind_is_topology(series->kind);

    series->row = row;
    if (!moves)
        return;
    size_t place = set->listed;

    while (set->all.at[place] != series)
        place++;
    set->all.at[place] = set->all.at[set->listed];
    set->all.at[set->listed++] = series;
}

static void add_row(struct series_set *set, const struct row *row, bool is_left_out)
{
    if (!is_left_out && (row->kind == ROW_TOTAL || row_kind_is_topology(row->kind))) {
        list_series(set, series_for(set, row->kind, row->id), row);
        return;
    }
    const char *label = row->kind == ROW_CGROUP || row->kind == ROW_LINE ? row->id : row->name;
    if (strcmp(label, SERIES_OTHER) == 0)
        label = SERIES_OTHER "_";
    if (is_left_out ||
        (set->all.count > SERIES_MAX_NAMED && !map_get(&set->index, key_of(row->kind, label))))
        label = SERIES_OTHER;

    struct row *sum = frame_row(set->merged, row->kind, label, 0);
    row_add(sum, row, set->merged->plan);
    sum->cpus += row->cpus;
    list_series(set, series_for(set, row->kind, label), sum);
}

/* Totals go by name, so they survive a change of plan. */
static void add_to_total(struct series *series, enum total_kind kind, const char *name,
                         double count)
{
    array_each (total, &series->totals) {
        if (total->kind == kind && strcmp(total->name, name) == 0) {
            total->count += count;
            return;
        }
    }
    *array_push(&series->totals) = (struct series_total){kind, xstrdup(name), count};
}

static void add_shares(struct series *series, const struct frame *frame, const struct row *row)
{
    struct value cycles = value_named(frame, row, "cycles");

    array_each (column, &frame->plan->columns) {
        if (cycles.missing || !column_is_stacked(column))
            continue;
        struct value share = value_of(frame, row, column);
        const char *suffix = strstr(column->metric.name, "_pct");
        char name[64];

        if (share.missing)
            continue;
        snprintf(name, sizeof name, "%.*s",
                 suffix ? (int)(suffix - column->metric.name) : (int)sizeof name - 1,
                 column->metric.name);
        add_to_total(series, TOTAL_SHARE_CYCLES, name, cycles.number * share.number / 100);
        add_to_total(series, TOTAL_BASE_CYCLES, name, cycles.number);
    }
}

/* A row that mixes core types has no shares of its own, but each type's part of it has. */
static void add_shares_by_core_type(struct series *series, const struct frame *frame)
{
    struct row *part = row_copy(series->row, frame->plan);

    for (part->core_type = 0; part->core_type < frame->plan->machine->core_type_count;
         part->core_type++)
        if (series->row->core_type == ANY_CORE_TYPE || series->row->core_type == part->core_type)
            add_shares(series, frame, part);
    free(part);
}

static void add_counts(struct series *series, const struct frame *frame)
{
    series->seen = frame->time;
    array_each (column, &frame->plan->columns) {
        if (!column_is_event(column) || !report_includes(frame, series->row, column))
            continue;
        struct value value = value_of(frame, series->row, column);
        if (!value.missing)
            add_to_total(series, TOTAL_EVENTS, column->metric.name, value.number);
    }
    if (!row_kind_is_code(series->kind))
        add_shares_by_core_type(series, frame);
}

static void drop_stale(struct series_set *set, uint64_t now)
{
    size_t kept = 0;

    array_each (each, &set->all) {
        struct series *series = *each;

        if (series->seen + SERIES_LIFETIME >= now) {
            set->all.at[kept++] = series;
            continue;
        }
        map_remove(&set->index, key_of(series->kind, series->label));
        series_destroy(series);
    }
    set->all.count = kept;
}

void series_update(struct series_set *set, const struct report *report)
{
    frame_unref(set->merged);
    set->merged = frame_new(report->frame->plan, report->by);
    set->listed = 0;
    set->seconds += seconds_of(report->frame->interval);
    array_each (series, &set->all)
        (*series)->row = NULL;
    array_each (row, &report->rows)
        add_row(set, *row, false);
    array_each (row, &report->left_out)
        add_row(set, *row, true);
    array_each (series, &set->all)
        if ((*series)->row)
            add_counts(*series, report->frame);
    drop_stale(set, report->frame->time);
}

void series_free(struct series_set *set)
{
    array_each (series, &set->all)
        series_destroy(*series);
    array_free(&set->all);
    map_free(&set->index);
    frame_unref(set->merged);
}
