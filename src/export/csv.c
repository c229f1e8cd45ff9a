/* RFC 4180, but for its line ends. The first frame settles the columns. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/print.h"
#include "export/report.h"
#include "hwtop/runs.h"

#define DIGITS 9
#define FIRST_COLUMNS "time,interval,timestamp,scope,kind,id,name,pid"
#define LAST_COLUMNS "coverage,estimated,missing"

struct csv_column {
    const char *name;
    const struct column *column; /* in the frame at hand, or NULL */
    struct value value;          /* in the row at hand */
};

struct csv {
    ARRAY(struct csv_column) columns;
    struct plan *first_plan; /* owns the names */
    bool has_parents, has_processes, has_code;
};

/* Quoted where any common separator occurs; a leading ' keeps a spreadsheet from running it. */
static void put_text(const char *text, const char *suffix, FILE *file)
{
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, ",;\"") != NULL;

    fputs(quoted ? ",\"" : ",", file);
    if (first && strchr("=+-@", first))
        putc('\'', file);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', file);
        putc(*text, file);
    }
    fputs(suffix, file);
    if (quoted)
        putc('"', file);
}

static bool is_fixed_column(const char *name)
{
    char field[32];

    snprintf(field, sizeof field, ",%s,", name);
    return strstr("," FIRST_COLUMNS "," LAST_COLUMNS ",", field) != NULL;
}

static bool is_sampled(const struct csv *csv, const struct csv_column *field)
{
    return csv->has_code && column_is_event(plan_column(csv->first_plan, field->name));
}

static void put_code_headings(const struct csv *csv, FILE *file)
{
    fputs(",object,file,line", file);
    array_each (field, &csv->columns) {
        if (is_sampled(csv, field)) {
            put_text(field->name, "_samples", file);
            put_text(field->name, "_share", file);
        }
    }
}

static void put_code(const struct csv *csv, const struct frame *frame, const struct row *row,
                     FILE *file)
{
    put_text(row->object, "", file);
    put_text(row->file, "", file);
    fprintf(file, ",%.0d", row->line);
    array_each (field, &csv->columns) {
        if (!is_sampled(csv, field))
            continue;
        struct value share = row_kind_is_code(row->kind) && field->column
                                 ? profile_share(frame, row, field->column)
                                 : (struct value){.missing = MISSING_UNSUPPORTED};
        if (share.missing)
            fputs(",,", file);
        else
            fprintf(file, ",%" PRIu64 ",%.*g", profile_samples(frame, row, field->column), DIGITS,
                    share.number);
    }
}

static struct csv *csv_begin(const struct report *report, FILE *file)
{
    struct csv *csv = xcalloc(1, sizeof *csv);

    csv->first_plan = plan_ref(report->frame->plan);
    csv->has_parents = report->is_tree;
    csv->has_processes = report->by == ROW_NAME;
    csv->has_code = row_kind_is_code(report->by);
    fputs(FIRST_COLUMNS, file);
    array_each (column, &csv->first_plan->columns) {
        const char *name = column->metric.name;

        if ((column->role == COLUMN_CONTEXT && !column_is_command_total(column)) ||
            column_is_hidden(column))
            continue;
        array_push(&csv->columns)->name = name;
        put_text(name, is_fixed_column(name) ? "_" : "", file);
        if (report->baseline) {
            put_text(name, "_change", file);
            put_text(name, "_trend", file);
        }
        if (report->frame->runs.count) {
            put_text(name, "_spread", file);
            put_text(name, "_min", file);
            put_text(name, "_max", file);
        }
        if (report->frame->runs.count && report->baseline)
            put_text(name, "_margin", file);
    }
    fprintf(file, "," LAST_COLUMNS "%s",
            csv->has_parents     ? ",parent"
            : csv->has_processes ? ",processes"
                                 : "");
    if (csv->has_code)
        put_code_headings(csv, file);
    putc('\n', file);
    return csv;
}

/* The fields that a mean of runs adds to each value. */
static void put_spread(const struct report *report, const struct row *row,
                       const struct csv_column *field, struct change change, FILE *file)
{
    struct spread spread =
        field->value.missing ? (struct spread){0} : spread_of(report->frame, row, field->column);

    if (spread.runs > 1)
        fprintf(file, ",%.*g,%.*g,%.*g", DIGITS, spread.deviation, DBL_DIG, spread.least, DBL_DIG,
                spread.most);
    else
        fputs(",,,", file);
    if (change.of_runs && change.trend != TREND_UNSURE)
        fprintf(file, ",%.*g", DIGITS, change.margin);
    else if (report->baseline)
        putc(',', file);
}

static void put_value(const struct report *report, const struct row *row,
                      const struct csv_column *field, FILE *file)
{
    struct change change = {.trend = TREND_UNKNOWN};
    double number = field->value.number;

    putc(',', file);
    if (!field->value.missing) {
        print_real(file,
                   report_is_count(report, row, field->column, number) ? round(number) : number,
                   DIGITS);
        change = report_change(report, row, field->column);
    }
    if (change.trend != TREND_UNKNOWN)
        fprintf(file, ",%.*g,%s", DIGITS, change.delta, trend_name(change.trend));
    else if (report->baseline)
        fputs(",,", file);
    if (report->frame->runs.count)
        put_spread(report, row, field, change, file);
}

static const char *why_estimated(struct value value)
{
    return !value.missing && value.estimated ? "" : NULL;
}

static const char *why_missing(struct value value)
{
    return value.missing ? missing_name(value.missing) : NULL;
}

/* One field of "NAME" or "NAME=WHY" between spaces, for each field that has a why. */
static void put_remarks(const struct csv *csv, const char *(*why_of)(struct value), FILE *file)
{
    char *list = NULL;
    size_t size;
    FILE *stream = NULL;

    array_each (field, &csv->columns) {
        const char *why = why_of(field->value);

        if (!why || (field->column && column_is_command_total(field->column)))
            continue;
        if (stream)
            putc(' ', stream);
        else
            stream = xopen_memstream(&list, &size);
        fprintf(stream, "%s%s%s", field->name, *why ? "=" : "", why);
    }
    if (stream)
        fclose(stream);
    put_text(list ? list : "", "", file);
    free(list);
}

static void put_row(struct csv *csv, const struct report *report, const struct row *row, FILE *file)
{
    double coverage = 1;

    fputs(row_kind_name(row->kind), file);
    put_text(row->id, "", file);
    put_text(row->name, "", file);
    fprintf(file, ",%.0d", row->pid); /* nothing for 0 */
    array_each (field, &csv->columns) {
        field->value = field->column ? value_of(report->frame, row, field->column)
                                     : (struct value){.missing = MISSING_UNSUPPORTED};
        if (!field->value.missing)
            coverage = fmin(coverage, field->value.coverage);
        put_value(report, row, field, file);
    }
    fprintf(file, ",%.4g", coverage);
    put_remarks(csv, why_estimated, file);
    put_remarks(csv, why_missing, file);
    if (csv->has_parents || csv->has_processes)
        fprintf(file, ",%.0d", csv->has_parents ? row->parent : report_processes(row));
    if (csv->has_code)
        put_code(csv, report->frame, row, file);
    putc('\n', file);
}

static void csv_write(void **state, const struct report *report, FILE *file)
{
    const struct frame *frame = report->frame;
    struct csv *csv = *state ? *state : (*state = csv_begin(report, file));
    char timestamp[TIMESTAMP_SIZE], interval[32] = "";

    if (frame->interval)
        snprintf(interval, sizeof interval, "%.15g", seconds_of(frame->interval));
    char *prefix = xasprintf("%.15g,%s,%s,%s,", seconds_of(frame->time), interval,
                             report_timestamp(report, timestamp), report_scope(report));
    array_each (field, &csv->columns)
        field->column = plan_column(frame->plan, field->name);
    array_each (row, &report->rows) {
        fputs(prefix, file);
        put_row(csv, report, *row, file);
    }
    free(prefix);
}

static void csv_release(void *state)
{
    struct csv *csv = state;

    array_free(&csv->columns);
    plan_unref(csv->first_plan);
    free(csv);
}

const struct format_ops csv_format = {
    .name = "csv", .hides_notes = true, .write = csv_write, .release = csv_release};
