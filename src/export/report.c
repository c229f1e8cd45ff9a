#include "export/report.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define LARGEST_COUNT 9e18 /* what fits a signed 64-bit integer */

static bool has_note(const struct frame *frame, const char *note)
{
    array_each (each, &frame->notes)
        if (strcmp(*each, note) == 0)
            return true;
    return false;
}

void report_init(struct report *report, struct frame *frame, enum row_kind by,
                 const struct frame *previous, const struct baseline *baseline)
{
    *report =
        (struct report){.frame = frame, .by = by, .baseline = baseline, .is_first = !previous};
    *array_push(&report->rows) = frame_total(frame);
    report->conclusion = baseline ? baseline_conclusion(baseline, frame) : NULL;
    array_each (note, &frame->notes)
        if (!previous || !has_note(previous, *note))
            *array_push(&report->new_notes) = *note;
}

void report_free(struct report *report)
{
    free(report->conclusion);
    array_free(&report->rows);
    array_free(&report->left_out);
    array_free(&report->tree);
    array_free(&report->new_notes);
}

const row_list *report_finest_rows(const struct report *report)
{
    return frame_rows(report->frame, report->frame->rows[ROW_STACK].count ? ROW_STACK : report->by);
}

int report_processes(const struct row *row)
{
    return strcmp(row->id, UNATTRIBUTED) != 0 ? row->tasks : 0;
}

bool column_is_command_total(const struct column *column)
{
    return column->role == COLUMN_CONTEXT && column->row_kinds == 1U << ROW_TOTAL;
}

bool column_is_hidden(const struct column *column)
{
    return column->role == COLUMN_INPUT && column->row_kinds == 1U << ROW_TOTAL;
}

bool report_includes(const struct frame *frame, const struct row *row, const struct column *column)
{
    if (row->kind == ROW_ANCESTOR || column_is_hidden(column))
        return false;
    if (row_kind_is_code(row->kind))
        return column_is_listed(column) || profile_has_column(frame, column);
    return column_is_listed(column) || column->row_kinds & 1U << row->kind;
}

bool report_is_count(const struct report *report, const struct row *row,
                     const struct column *column, double number)
{
    if (!column_is_event(column) || fabs(number) > LARGEST_COUNT)
        return false;
    if (number == round(number))
        return true;
    const struct binding *binding = value_binding(report->frame, row, column);
    if (*column->metric.unit || !binding->operand_count)
        return false;
    const struct counter *counter = &report->frame->plan->counters.at[binding->operands->counter];
    double counted = row->counts[binding->operands->counter].value;
    return (counter->core_type != ANY_CORE_TYPE || counted == round(counted)) &&
           counter->scale == 1;
}

struct change report_change(const struct report *report, const struct row *row,
                            const struct column *column)
{
    if (!report->baseline)
        return (struct change){.trend = TREND_UNKNOWN};
    return baseline_compare(report->baseline, report->frame, row, column);
}

double change_lower_bound(struct change change)
{
    bool has_floor = change.before >= 0 && change.before + change.delta >= 0;

    return fmax(change.delta - change.margin, has_floor ? 0 - change.before : -HUGE_VAL);
}

const char *report_scope(const struct report *report)
{
    const struct plan *plan = report->frame->plan;

    return plan->user_only ? "user" : plan->kernel_only ? "kernel" : "all";
}

char *report_timestamp(const struct report *report, char buffer[TIMESTAMP_SIZE])
{
    uint64_t timestamp = report->frame->timestamp;
    time_t seconds = (time_t)(timestamp / NS_PER_SECOND);
    struct tm utc;

    *buffer = '\0';
    if (timestamp && gmtime_r(&seconds, &utc)) {
        size_t length = strftime(buffer, TIMESTAMP_SIZE, "%FT%T", &utc);

        snprintf(buffer + length, TIMESTAMP_SIZE - length, ".%03uZ",
                 (unsigned)(timestamp / NS_PER_MS % 1000));
    }
    return buffer;
}
