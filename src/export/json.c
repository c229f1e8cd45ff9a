/* One JSON object per frame and line. hwtop-recording(5) describes the fields. */
#include <jansson.h>
#include <math.h>

#include "export/report.h"

#define JSON_OUTPUT_VERSION 1
#define DIGITS 15 /* all that a double is sure to hold */

/* Text in frames and plans is valid UTF-8 already. */
static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

/* Parts that most rows lack are made on first use. */
static json_t *part(json_t *row, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(row, key))
        set(row, key, make());
    return json_object_get(row, key);
}

static json_t *change_to_json(struct change change)
{
    bool is_sure = change.trend != TREND_UNSURE;

    return json_pack("{s:f, s:f, s:o, s:s}", "before", change.before, "delta", change.delta,
                     "noise", is_sure ? json_real(change.noise) : json_null(), "trend",
                     trend_name(change.trend));
}

static void add_column(json_t *object, const struct report *report, const struct row *row,
                       const struct column *column)
{
    json_t *figures = json_object_get(object, column_is_event(column) ? "events" : "metrics");
    struct value value = value_of(report->frame, row, column);
    const char *name = column->metric.name;

    if (value.missing) {
        set(figures, name, json_null());
        set(part(object, "missing", json_object), name, json_string(missing_name(value.missing)));
        return;
    }
    bool is_count = report_is_count(report, row, column, value.number);
    set(figures, name, is_count ? json_integer(llround(value.number)) : json_real(value.number));
    if (value.coverage < 1)
        set(part(object, "coverage", json_object), name,
            json_real(round(value.coverage * 1e6) / 1e6));
    if (value.estimated)
        json_array_append_new(part(object, "estimated", json_array), json_string(name));

    struct change change = report_change(report, row, column);
    if (change.trend != TREND_UNKNOWN)
        set(part(object, "baseline", json_object), name, change_to_json(change));
}

static json_t *row_to_json(const struct report *report, const struct row *row)
{
    json_t *object = json_object();

    set(object, "kind", json_string(row_kind_name(row->kind)));
    set(object, "id", json_string(row->id));
    if (row->kind != ROW_TOTAL)
        set(object, "name", json_string(row->name));
    if (row->kind == ROW_THREAD)
        set(object, "pid", row->pid > 0 ? json_integer(row->pid) : json_null());
    set(object, "events", json_object());
    set(object, "metrics", json_object());
    array_each (column, &report->frame->plan->columns)
        if (report_includes(row, column))
            add_column(object, report, row, column);
    return object;
}

static json_t *heading_to_json(const struct report *report)
{
    const struct frame *frame = report->frame;
    json_t *object = json_object(), *notes = json_array();
    char timestamp[TIMESTAMP_SIZE];

    array_each (note, &frame->notes)
        json_array_append_new(notes, json_string(*note));
    set(object, "version", json_integer(JSON_OUTPUT_VERSION));
    set(object, "host", json_string(frame->plan->machine->host));
    set(object, "timestamp",
        *report_timestamp(report, timestamp) ? json_string(timestamp) : json_null());
    set(object, "time", json_real(seconds_of(frame->time)));
    set(object, "interval", frame->interval ? json_real(seconds_of(frame->interval)) : json_null());
    set(object, "preset", json_string(frame->plan->preset));
    set(object, "scope", json_string(report_scope(report)));
    set(object, "notes", notes);
    return object;
}

/* jansson writes a few bytes at a time, so locking the stream for each would show. */
static int put_bytes(const char *bytes, size_t size, void *file)
{
    return fwrite_unlocked(bytes, 1, size, file) == size ? 0 : -1;
}

static void json_write(void **state, const struct report *report, FILE *file)
{
    json_t *object = heading_to_json(report), *rows = json_array();

    (void)state;
    for (size_t i = 1; i < report->rows.count; i++)
        json_array_append_new(rows, row_to_json(report, report->rows.at[i]));
    set(object, "total", row_to_json(report, report->rows.at[0]));
    set(object, "rows", rows);
    json_dump_callback(object, put_bytes, file, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
    putc('\n', file);
    json_decref(object);
}

const struct format_ops json_format = {.name = "json", .write = json_write};
