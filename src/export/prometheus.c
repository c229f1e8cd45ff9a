/*
 * Prometheus's text format. Names that users choose are labels, which may hold any text. The total
 * and the rows have families of their own, so that a sum over one counts nothing twice.
 */
#include <float.h>
#include <math.h>

#include "base/print.h"
#include "export/series.h"

#define GAUGE_DIGITS 9

/* One column of one row. */
struct cell {
    const struct report *report;
    const struct row *row;
    const struct column *column;
    struct value value;
};

struct gauge {
    const char *name, *help;
    double (*sample)(const struct cell *cell); /* NAN for none */
    bool needs_baseline;
};

/* A family's heading is printed with its first sample. */
struct family {
    const char *name, *type, *help;
    char full_name[64]; /* once begun */
};

static double sample_metric(const struct cell *cell)
{
    return cell->value.missing || column_is_event(cell->column) ? NAN : cell->value.number;
}

static double sample_coverage(const struct cell *cell)
{
    return !cell->value.missing && cell->value.estimated ? cell->value.coverage : NAN;
}

static double sample_missing(const struct cell *cell)
{
    return cell->value.missing ? 1 : NAN;
}

static double sample_change(const struct cell *cell)
{
    struct change change = report_change(cell->report, cell->row, cell->column);

    return change.trend == TREND_UNKNOWN ? NAN : change.delta;
}

static double sample_beyond_noise(const struct cell *cell)
{
    enum trend trend = report_change(cell->report, cell->row, cell->column).trend;

    return trend < TREND_STEADY ? NAN : (double)(trend != TREND_STEADY);
}

static const struct gauge gauges[] = {
    {"metric", "A metric over the latest interval.", sample_metric, false},
    {"coverage_ratio", "For an estimate, the share of the interval counted.", sample_coverage,
     false},
    {"missing", "A figure that has no value, and why.", sample_missing, false},
    {"change", "A figure minus its baseline.", sample_change, true},
    {"change_beyond_noise", "Whether that exceeds the baseline's noise.", sample_beyond_noise,
     true},
};

static void put_label(char before, const char *name, const char *text, FILE *file)
{
    putc(before, file);
    fputs(name, file);
    putc('=', file);
    print_json_string(file, text); /* clean text needs the same escapes in both */
}

static void end_sample(double sample, int digits, FILE *file)
{
    fputs("} ", file);
    print_real(file, sample, digits);
    putc('\n', file);
}

/* Prints up to the last label, and leaves the braces open. */
static void begin_sample(struct family *family, const struct series *series, const char *label,
                         const char *text, FILE *file)
{
    const char *kind = series->kind == ROW_TOTAL ? "" : row_kind_name(series->kind);
    char *name = family->full_name;

    if (!*name) {
        snprintf(name, sizeof family->full_name, "hwtop_%s%s%s", kind, *kind ? "_" : "",
                 family->name);
        fprintf(file, "# HELP %s %s\n# TYPE %s %s\n", name, family->help, name, family->type);
    }
    fputs(name, file);
    if (*kind)
        put_label('{', series->kind == ROW_NAME ? "process" : kind, series->label, file);
    put_label(*kind ? ',' : '{', label, text, file);
}

static void put_counters(const struct series_set *set, enum row_kind kind, enum total_kind which,
                         FILE *file)
{
    static const struct family families[] = {
        [TOTAL_EVENTS] = {"events_total", "counter", "Events since hwtop began.", ""},
        [TOTAL_SHARE_CYCLES] = {"topdown_cycles_total", "counter",
                                "A top-down share times the cycles.", ""},
        [TOTAL_BASE_CYCLES] = {"topdown_base_cycles_total", "counter",
                               "The cycles in which that share was measured.", ""},
    };
    struct family family = families[which];

    array_each (series, &set->all) {
        array_each (total, &(*series)->totals) {
            if ((*series)->kind != kind || total->kind != which)
                continue;
            begin_sample(&family, *series, which == TOTAL_EVENTS ? "event" : "name", total->name,
                         file);
            end_sample(total->count, DBL_DIG, file);
        }
    }
}

static void put_samples(struct family *family, const struct gauge *gauge,
                        const struct report *report, const struct series *series, FILE *file)
{
    array_each (column, &report->frame->plan->columns) {
        if (column->role == COLUMN_INPUT || !report_includes(report->frame, series->row, column))
            continue;
        struct value value = value_of(report->frame, series->row, column);
        double sample = gauge->sample(&(struct cell){report, series->row, column, value});

        if (isnan(sample))
            continue;
        begin_sample(family, series, "name", column->metric.name, file);
        if (value.missing)
            put_label(',', "reason", missing_name(value.missing), file);
        end_sample(sample, GAUGE_DIGITS, file);
    }
}

static void put_families(const struct series_set *set, const struct report *report,
                         enum row_kind kind, FILE *file)
{
    for (enum total_kind which = TOTAL_EVENTS; which <= TOTAL_BASE_CYCLES; which++)
        put_counters(set, kind, which, file);
    for (const struct gauge *gauge = gauges; gauge < gauges + LENGTH(gauges); gauge++) {
        struct family family = {gauge->name, "gauge", gauge->help, ""};

        if (gauge->needs_baseline && !report->baseline)
            continue;
        array_each (series, &set->all)
            if ((*series)->kind == kind && (*series)->row)
                put_samples(&family, gauge, report, *series, file);
    }
}

static void put_scalar(const char *name, const char *type, const char *help, double sample,
                       FILE *file)
{
    fprintf(file, "# HELP %s %s\n# TYPE %s %s\n%s %.15g\n", name, help, name, type, name, sample);
}

static void put_heading(const struct series_set *set, const struct report *report, FILE *file)
{
    const struct frame *frame = report->frame;
    struct family info = {"info", "gauge", "What is being counted.", ""};

    array_each (note, &frame->notes)
        fprintf(file, "# note: %s\n", *note);
    begin_sample(&info, set->all.at[0], "preset", frame->plan->preset, file);
    put_label(',', "scope", report_scope(report), file);
    put_label(',', "model", frame->plan->machine->model, file);
    fputs("} 1\n", file);
    if (frame->interval)
        put_scalar("hwtop_counted_seconds_total", "counter", "The time that the counters cover.",
                   set->seconds, file);
    if (frame->timestamp)
        put_scalar("hwtop_frame_timestamp_seconds", "gauge", "When the latest interval ended.",
                   seconds_of(frame->timestamp), file);
}

static void prometheus_write(void **state, const struct report *report, FILE *file)
{
    struct series_set *set = *state ? *state : (*state = xcalloc(1, sizeof *set));

    series_update(set, report);
    put_heading(set, report, file);
    put_families(set, report, ROW_TOTAL, file);
    if (report->by != ROW_TOTAL)
        put_families(set, report, report->by, file);
}

static void prometheus_release(void *state)
{
    series_free(state);
    free(state);
}

const struct format_ops prometheus_format = {
    .name = "prometheus",
    .hides_notes = true,
    .is_snapshot = true,
    .write = prometheus_write,
    .release = prometheus_release,
};
