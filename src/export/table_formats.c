/* The two formats for people, text and Markdown: a title, the notes, the table and the verdict. */
#include <string.h>

#include "export/cells.h"
#include "export/table.h"
#include "hwtop/drill.h"
#include "hwtop/text.h"
#include "hwtop/verdict.h"

/* "db1, PID 4121 (postgres), preset cache, 1.000 s ending at 2.001 s, 2026-01-05T10:00:02.001Z" */
static char *title_of(const struct report *report)
{
    const struct frame *frame = report->frame;
    char timestamp[TIMESTAMP_SIZE], preset[128], span[64] = "", *title;
    size_t size;
    FILE *file = xopen_memstream(&title, &size);

    snprintf(preset, sizeof preset, "preset %s", frame->plan->preset);
    if (frame->runs.count)
        snprintf(span, sizeof span, "%s%zu run%s", frame->runs.count > 1 ? "mean of " : "",
                 frame->runs.count, frame->runs.count > 1 ? "s" : "");
    else if (frame->interval && frame->interval == frame->time)
        snprintf(span, sizeof span, "%.3f s", seconds_of(frame->interval));
    else if (frame->interval)
        snprintf(span, sizeof span, "%.3f s ending at %.3f s", seconds_of(frame->interval),
                 seconds_of(frame->time));
    const char *parts[] = {
        frame->plan->machine->host,
        frame->target,
        preset,
        frame->plan->user_only     ? "user mode only"
        : frame->plan->kernel_only ? "kernel mode only"
                                   : "",
        span,
        report_timestamp(report, timestamp),
    };
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (*parts[i])
            fprintf(file, "%s%s", ftell(file) ? ", " : "", parts[i]);
    if (report->lead) {
        char sampling[160];

        fprintf(file, "; shares of %s; %s", report->lead->metric.name,
                profile_describe(sampling, sizeof sampling, frame));
    }
    fclose(file);
    return title;
}

/* How a format marks the lines around the table. */
struct style {
    const char *title, *note, *footer; /* what goes before each */
    const char *gap;                   /* before the table */
    void (*print_text)(const char *text, FILE *file);
    void (*print_table)(const struct text_table *table, FILE *file);
};

static void put_line(const struct style *style, const char *mark, const char *text, FILE *file)
{
    if (!text || !*text)
        return;
    fputs(mark, file);
    style->print_text(text, file);
    putc('\n', file);
}

static void put_verdict(const struct style *style, struct verdict verdict, FILE *file)
{
    put_line(style, style->footer, text_clean(verdict.text), file);
    put_line(style, style->footer, text_clean(verdict.advice), file);
}

/* A summary names a bottleneck if it has one. The drill always reports, on each core type. */
static void put_verdicts(const struct style *style, struct frame *frame, FILE *file)
{
    bool is_drill = strcmp(frame->plan->preset, DRILL_PRESET) == 0;
    struct verdict whole = {0};

    if (is_drill || frame->is_summary)
        verdict_update(&whole, frame);
    if (is_drill || *whole.line)
        put_verdict(style, whole, file);
    if (is_drill && whole.subject.kind == ROW_PMU)
        array_each (row, frame_rows(frame, ROW_PMU))
            if (hash_text((*row)->id) != whole.subject.id_hash)
                put_verdict(style, verdict_of_row(frame, *row), file);
}

/* The state is the latest note on unsupported columns, which is printed only when it changes. */
static void write_styled(const struct style *style, void **state, struct report report, FILE *file)
{
    bool *is_dropped = xcalloc(report.frame->plan->columns.count, sizeof *is_dropped);

    report.is_dropped = is_dropped;
    char *unsupported = table_drop_unsupported(&report, is_dropped);
    char *title = title_of(&report), *totals = table_command_totals(&report);
    struct text_table table = table_of_report(&report);

    fputs(report.is_first ? "" : "\n", file);
    put_line(style, style->title, title, file);
    array_each (note, &report.new_notes)
        put_line(style, style->note, *note, file);
    if (!*state || strcmp(*state, unsupported) != 0)
        put_line(style, style->note, unsupported, file);
    fputs(style->gap, file);
    style->print_table(&table, file);
    put_line(style, style->footer, totals, file);
    put_verdicts(style, report.frame, file);
    put_line(style, style->footer, report.conclusion, file);
    free(*state);
    *state = unsupported;
    text_table_free(&table);
    free(totals);
    free(title);
    free(is_dropped);
}

static void print_plain_text(const char *text, FILE *file)
{
    fputs(text, file);
}

static void table_write(void **state, const struct report *report, FILE *file)
{
    static const struct style style = {"# ", "# ", "# ", "", print_plain_text, text_table_print};

    write_styled(&style, state, *report, file);
}

static void markdown_write(void **state, const struct report *report, FILE *file)
{
    static const struct style style = {
        "### ", "\n> ", "\n", "\n", markdown_print_text, text_table_print_markdown};

    write_styled(&style, state, *report, file);
}

const struct format_ops table_format = {.name = "table", .write = table_write, .release = free};
const struct format_ops markdown_format = {
    .name = "markdown", .write = markdown_write, .release = free};
