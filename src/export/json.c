/*
 * One JSON object per frame and line. hwtop-recording(5) describes the fields. It is printed as it
 * goes, since building jansson's tree cost more than all the counting.
 */
#include <inttypes.h>
#include <math.h>

#include "base/print.h"
#include "export/report.h"
#include "hwtop/runs.h"
#include "hwtop/text.h"
#include "hwtop/verdict.h"

#define JSON_OUTPUT_VERSION 1
#define DIGITS 15 /* all that a double is sure to hold */

/* A column of the row at hand. */
struct entry {
    const struct column *column;
    struct value value;
    struct change change;
    struct spread spread;
    bool is_count;
    bool is_sampled; /* an event in a row of code, which then has: */
    uint64_t samples;
    struct value share;
};

typedef ARRAY(struct entry) entry_list;

/* Keeps its point even when whole, for readers that take a field's type from its first value. */
static void put_real(double number, FILE *file)
{
    if (isfinite(number))
        print_real(file, number, DIGITS);
    else
        fputs("null", file);
    if (fabs(number) < 0x1p53 && number == trunc(number))
        fputs(".0", file);
}

static bool is_event(const struct entry *entry)
{
    return column_is_event(entry->column);
}

static bool is_metric(const struct entry *entry)
{
    return !column_is_event(entry->column);
}

static bool is_partly_covered(const struct entry *entry)
{
    return !entry->value.missing && entry->value.coverage < 1;
}

static bool is_estimated(const struct entry *entry)
{
    return !entry->value.missing && entry->value.estimated;
}

static bool is_missing(const struct entry *entry)
{
    return entry->value.missing;
}

static bool has_change(const struct entry *entry)
{
    return entry->change.trend != TREND_UNKNOWN;
}

static bool is_sampled(const struct entry *entry)
{
    return entry->is_sampled;
}

static bool has_range(const struct entry *entry)
{
    return !entry->value.missing && !is_event(entry) && entry->value.low < entry->value.high;
}

static void put_samples(const struct entry *entry, FILE *file)
{
    print_integer(file, (int64_t)entry->samples);
}

static void put_share(const struct entry *entry, FILE *file)
{
    put_real(entry->share.missing ? NAN : entry->share.number, file);
}

static void put_range(const struct entry *entry, FILE *file)
{
    fprintf(file, "[%.4g,%.4g]", entry->value.low, entry->value.high);
}

static bool has_spread(const struct entry *entry)
{
    return entry->spread.runs > 1;
}

static void put_pair(double first, double second, FILE *file)
{
    putc('[', file);
    put_real(first, file);
    putc(',', file);
    put_real(second, file);
    putc(']', file);
}

static void put_deviation(const struct entry *entry, FILE *file)
{
    put_real(entry->spread.deviation, file);
}

static void put_extremes(const struct entry *entry, FILE *file)
{
    put_pair(entry->spread.least, entry->spread.most, file);
}

static void put_value(const struct entry *entry, FILE *file)
{
    if (entry->value.missing)
        fputs("null", file);
    else if (entry->is_count)
        print_integer(file, llround(entry->value.number));
    else
        put_real(entry->value.number, file);
}

static void put_coverage(const struct entry *entry, FILE *file)
{
    put_real(round(entry->value.coverage * 1e6) / 1e6, file);
}

static void put_reason(const struct entry *entry, FILE *file)
{
    print_json_string(file, missing_name(entry->value.missing));
}

static void put_change(const struct entry *entry, FILE *file)
{
    fputs("{\"before\":", file);
    put_real(entry->change.before, file);
    fputs(",\"delta\":", file);
    put_real(entry->change.delta, file);
    fputs(",\"noise\":", file);
    if (entry->change.trend == TREND_UNSURE)
        fputs("null", file);
    else
        put_real(entry->change.noise, file);
    if (entry->change.of_runs && entry->change.trend != TREND_UNSURE) {
        fputs(",\"interval\":", file);
        put_pair(change_lower_bound(entry->change), entry->change.delta + entry->change.margin,
                 file);
    }
    fprintf(file, ",\"trend\":\"%s\"}", trend_name(entry->change.trend));
}

/* The members of a row that go by the names of its columns. */
static const struct part {
    const char *opening;
    bool (*holds)(const struct entry *entry);
    void (*put)(const struct entry *entry, FILE *file); /* NULL for a list of the names alone */
    bool even_if_empty;
} parts[] = {
    {",\"events\":{", is_event, put_value, true},
    {",\"metrics\":{", is_metric, put_value, true},
    {",\"samples\":{", is_sampled, put_samples, false},
    {",\"share\":{", is_sampled, put_share, false},
    {",\"range\":{", has_range, put_range, false},
    {",\"coverage\":{", is_partly_covered, put_coverage, false},
    {",\"estimated\":[", is_estimated, NULL, false},
    {",\"missing\":{", is_missing, put_reason, false},
    {",\"spread\":{", has_spread, put_deviation, false},
    {",\"extremes\":{", has_spread, put_extremes, false},
    {",\"baseline\":{", has_change, put_change, false},
};

static void put_part(const struct part *part, const entry_list *entries, FILE *file)
{
    bool begun = false;

    array_each (entry, entries) {
        if (!part->holds(entry))
            continue;
        fputs(begun ? "," : part->opening, file);
        begun = true;
        print_json_string(file, entry->column->metric.name);
        if (part->put) {
            putc(':', file);
            part->put(entry, file);
        }
    }
    if (!begun && part->even_if_empty)
        fputs(part->opening, file);
    if (begun || part->even_if_empty)
        putc(part->put ? '}' : ']', file);
}

static void put_text(const char *before, const char *text, FILE *file)
{
    fputs(before, file);
    print_json_string(file, text);
}

static void list_entries(entry_list *entries, const struct report *report, const struct row *row)
{
    entries->count = 0;
    array_each (column, &report->frame->plan->columns) {
        if (!report_includes(report->frame, row, column))
            continue;
        struct entry *entry = array_push(entries);

        entry->column = column;
        entry->value = value_of(report->frame, row, column);
        if (entry->value.missing)
            continue;
        if ((entry->is_sampled = row_kind_is_code(row->kind) && is_event(entry))) {
            entry->samples = profile_samples(report->frame, row, column);
            entry->share = profile_share(report->frame, row, column);
        }
        entry->is_count = report_is_count(report, row, column, entry->value.number);
        entry->change = report_change(report, row, column);
        entry->spread = spread_of(report->frame, row, column);
    }
}

static void put_code(const struct report *report, const struct row *row, FILE *file)
{
    put_text(",\"object\":", row->object, file);
    if (row->line) {
        put_text(",\"file\":", row->file, file);
        fprintf(file, ",\"line\":%d", row->line);
    } else if (row->kind == ROW_LINE) {
        fputs(",\"file\":null,\"line\":null", file);
    }
    if (row->kind != ROW_FUNCTION || !report->lead || !report->frame->sampling.chains)
        return;
    caller_list callers = profile_callers(report->frame, row, report->lead);
    fputs(",\"callers\":{", file);
    array_each (caller, &callers) {
        put_text(caller == callers.at ? "" : ",", caller->name, file);
        putc(':', file);
        put_real(caller->percent, file);
    }
    putc('}', file);
    caller_list_free(&callers);
}

static void put_sampling(const struct report *report, FILE *file)
{
    const struct sample_stats *sampling = &report->frame->sampling;

    put_text(",\"sampling\":{\"lead\":", report->lead->metric.name, file);
    fprintf(file,
            ",\"samples\":%" PRIu64 ",\"exact\":%" PRIu64 ",\"lost\":%" PRIu64
            ",\"throttles\":%" PRIu64 ",\"chains\":%" PRIu64 ",\"cut_chains\":%" PRIu64 "}",
            sampling->samples, sampling->exact, sampling->lost, sampling->throttles,
            sampling->chains, sampling->cut_chains);
}

static void put_row(const struct report *report, const struct row *row, entry_list *entries,
                    FILE *file)
{
    put_text("{\"kind\":", row_kind_name(row->kind), file);
    put_text(",\"id\":", row->id, file);
    if (row->kind != ROW_TOTAL)
        put_text(",\"name\":", row->name, file);
    if (row->kind == ROW_THREAD) {
        fputs(row->pid > 0 ? ",\"pid\":" : ",\"pid\":null", file);
        if (row->pid > 0)
            print_integer(file, row->pid);
    }
    if (report_processes(row))
        fprintf(file, ",\"processes\":%d", row->tasks);
    if (report->is_tree && row->parent > 0)
        fprintf(file, ",\"parent\":%d", row->parent);
    if (row_kind_is_code(row->kind))
        put_code(report, row, file);
    list_entries(entries, report, row);
    for (size_t i = 0; i < LENGTH(parts); i++)
        put_part(&parts[i], entries, file);
    if (report->frame->runs.count == 1)
        fputs(",\"spread\":{}", file);
    putc('}', file);
}

static void put_heading(const struct report *report, FILE *file)
{
    const struct frame *frame = report->frame;
    char timestamp[TIMESTAMP_SIZE];

    fprintf(file, "{\"version\":%d", JSON_OUTPUT_VERSION);
    put_text(",\"host\":", frame->plan->machine->host, file);
    if (*report_timestamp(report, timestamp))
        put_text(",\"timestamp\":", timestamp, file);
    else
        fputs(",\"timestamp\":null", file);
    fputs(",\"time\":", file);
    put_real(seconds_of(frame->time), file);
    fputs(frame->interval ? ",\"interval\":" : ",\"interval\":null", file);
    if (frame->interval)
        put_real(seconds_of(frame->interval), file);
    put_text(",\"preset\":", frame->plan->preset, file);
    put_text(",\"scope\":", report_scope(report), file);
    if (frame->runs.count)
        fprintf(file, ",\"runs\":%zu", frame->runs.count);
    if (report->conclusion)
        put_text(",\"conclusion\":", report->conclusion, file);
    fputs(",\"notes\":[", file);
    for (size_t i = 0; i < frame->notes.count; i++)
        put_text(i ? "," : "", frame->notes.at[i], file);
    putc(']', file);
}

static void put_verdict(const struct report *report, FILE *file)
{
    struct verdict verdict = {0};

    verdict_update(&verdict, report->frame);
    if (!*verdict.text) {
        fputs(",\"verdict\":null", file);
        return;
    }
    fputs(",\"verdict\":{\"path\":[", file);
    for (int i = 0; i < verdict.path_length; i++)
        put_text(i ? "," : "", verdict.path[i], file);
    put_text("],\"text\":", text_clean(verdict.text), file);
    put_text(",\"advice\":", text_clean(verdict.advice), file);
    putc('}', file);
}

static void json_write(UNUSED void **state, const struct report *report, FILE *file)
{
    entry_list entries = {0};

    put_heading(report, file);
    if (report->lead)
        put_sampling(report, file);
    put_verdict(report, file);
    fputs(",\"total\":", file);
    put_row(report, report->rows.at[0], &entries, file);
    fputs(",\"rows\":[", file);
    for (size_t i = 1; i < report->rows.count; i++) {
        fputs(i > 1 ? "," : "", file);
        put_row(report, report->rows.at[i], &entries, file);
    }
    fputs("]}\n", file);
    array_free(&entries);
}

const struct format_ops json_format = {.name = "json", .write = json_write};
