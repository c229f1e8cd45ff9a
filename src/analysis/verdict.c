#include "hwtop/verdict.h"

#include <math.h>
#include <string.h>

#include "catalog/formula.h"
#include "hwtop/profile.h"

#define MIN_COVERAGE 0.05
#define MIN_BUSY_SECONDS 0.005 /* of CPU time: less than this says nothing of a workload */
#define MIN_MACHINE_CPUS 0.2   /* a machine with less at work has no bottleneck worth naming */
#define FRAMES_TO_CHANGE 3

/* How many CPUs the row kept busy; negative if that is not known. */
static double cpus_at_work(const struct frame *frame, const struct row *row)
{
    struct value busy = value_named(frame, row, "busy_pct");

    return busy.missing ? -1 : busy.number / 100 * (row->cpus ? row->cpus : 1);
}

/* Rates add up over CPUs, as do a task's times, so their thresholds are for each busy CPU. */
static double threshold_of(const struct frame *frame, const struct row *row,
                           const struct column *column)
{
    const struct binding *binding = value_binding(frame, row, column);

    if (binding->missing || binding->threshold <= 0 || !*column->metric.bound)
        return 0;
    bool adds_up = strcmp(column->metric.unit, "/s") == 0 ||
                   (!row->cpus && formula_uses(binding->formula, OP_CPUS));
    return binding->threshold * (adds_up ? fmax(1, cpus_at_work(frame, row)) : 1);
}

/* The value, if it is sound and above its threshold; else 0. */
static double flagged_value(const struct frame *frame, const struct row *row,
                            const struct column *column)
{
    double threshold = threshold_of(frame, row, column);

    if (threshold <= 0)
        return 0;
    struct value value = value_mainly(frame, row, column);
    return !value.missing && value.coverage >= MIN_COVERAGE && value.number > threshold
               ? value.number
               : 0;
}

/* The largest flagged share under a parent. Doing useful work is no bottleneck. */
static const struct column *worst_share(const struct frame *frame, const struct row *row,
                                        const char *parent)
{
    const struct column *worst = NULL;
    double largest = 0;

    array_each (column, &frame->plan->columns) {
        if (strcmp(column->metric.parent, parent) != 0 || column->metric.better == BETTER_HIGHER)
            continue;
        double share = flagged_value(frame, row, column);
        if (share > largest) {
            worst = column;
            largest = share;
        }
    }
    return worst;
}

/* Of the metrics outside top-down, the one furthest above its threshold. */
static const struct column *worst_metric(const struct frame *frame, const struct row *row,
                                         bool from_hardware)
{
    const struct column *worst = NULL;
    double furthest = 0;

    array_each (column, &frame->plan->columns) {
        const struct binding *binding = value_binding(frame, row, column);

        if (*column->metric.parent || binding->threshold <= 0 || !binding->operand_count ||
            from_hardware !=
                (frame->plan->counters.at[binding->operands[0].counter].core_type != ANY_CORE_TYPE))
            continue;
        double flagged = flagged_value(frame, row, column);
        double excess = flagged > 0 ? flagged / threshold_of(frame, row, column) : 0;
        if (excess > furthest) {
            worst = column;
            furthest = excess;
        }
    }
    return worst;
}

static bool ran_too_little(const struct frame *frame, const struct row *row)
{
    double cpus = cpus_at_work(frame, row);

    return row_is_nearly_idle(frame, row) ||
           (cpus >= 0 && frame->interval &&
            cpus * (double)frame->interval < MIN_BUSY_SECONDS * NS_PER_SECOND);
}

static bool has_breakdown(const struct frame *frame, const struct row *row)
{
    array_each (column, &frame->plan->columns)
        if (column_is_stacked(column) && !value_mainly(frame, row, column).missing)
            return true;
    return false;
}

/* Time off the CPU comes first: no tuning of the code wins it back. */
const struct column *verdict_bound_by(const struct frame *frame, const struct row *row)
{
    if (ran_too_little(frame, row))
        return NULL;
    const struct column *found = worst_metric(frame, row, false);
    if (found)
        return found;
    if (!has_breakdown(frame, row))
        return worst_metric(frame, row, true);
    const struct column *share = worst_share(frame, row, TOP_DOWN_ROOT);
    found = share ? worst_share(frame, row, share->metric.name) : NULL;
    return found ? found : share;
}

/* The machine's verdict */

struct finding {
    const struct row *row;
    const struct column *column;
};

/* A hybrid's total has no top-down, so its busiest core type speaks for it. */
static const struct row *row_to_judge(struct frame *frame)
{
    const struct row *busiest = frame_total(frame);
    double most = -1;

    if (frame->plan->machine->core_type_count == 1 || worst_metric(frame, busiest, false) ||
        (has_breakdown(frame, busiest) && row_main_core_type(frame, busiest) == ANY_CORE_TYPE))
        return busiest;
    array_each (row, frame_rows(frame, ROW_PMU)) {
        struct value cycles = value_named(frame, *row, "cycles");

        if (!cycles.missing && cycles.number > most) {
            busiest = *row;
            most = cycles.number;
        }
    }
    return busiest;
}

/* Of one kind, the row that accounts for most of a figure: a ratio counts for its time on CPUs. */
static const struct row *main_cause(struct frame *frame, enum row_kind kind, struct finding finding)
{
    const struct row *cause = NULL;
    double most = 0;

    array_each (row, frame_rows(frame, kind)) {
        double weight = flagged_value(frame, *row, finding.column) * cpus_at_work(frame, *row) *
                        row_share_on(frame, *row, finding.row->core_type);

        if (weight > most && strcmp((*row)->id, UNATTRIBUTED) != 0 &&
            !ran_too_little(frame, *row)) {
            cause = *row;
            most = weight;
        }
    }
    return cause;
}

/* One task's wait, or one cgroup's throttling, is lost in the total. */
static struct finding find_among(struct frame *frame, enum row_kind kind)
{
    struct finding finding = {0};
    double most = MIN_MACHINE_CPUS;

    array_each (row, frame_rows(frame, kind)) {
        double cpus = cpus_at_work(frame, *row);
        const struct column *column = cpus > most ? worst_metric(frame, *row, false) : NULL;

        if (column) {
            finding = (struct finding){*row, column};
            most = cpus;
        }
    }
    return finding;
}

static struct finding find(struct frame *frame)
{
    const struct row *row = row_to_judge(frame);
    double cpus = cpus_at_work(frame, frame_total(frame));

    if (row->cpus && cpus >= 0 && cpus < MIN_MACHINE_CPUS)
        return (struct finding){0};
    struct finding finding = {row, verdict_bound_by(frame, row)};
    if (!finding.column)
        finding = find_among(frame, ROW_CGROUP);
    return finding.column ? finding : find_among(frame, ROW_PROCESS);
}

static void print_value(FILE *out, const struct metric *metric, double number, bool labelled)
{
    char text[32];

    if (labelled)
        fprintf(out, "%s ", metric->label);
    fprintf(out, "%s%s", value_format(text, sizeof text, metric, number), metric->unit);
}

static void print_evidence(FILE *out, const struct frame *frame, const struct row *row,
                           const struct metric *bottleneck)
{
    char *names = xstrdup(bottleneck->evidence), *rest = names;
    int printed = 0;

    for (const char *name; printed < 2 && (name = strtok_r(rest, " ,", &rest));) {
        const struct column *column = plan_column(frame->plan, name);
        struct value value = value_named(frame, row, name);

        if (!value.missing) {
            fputs(printed++ ? ", " : ": ", out);
            print_value(out, &column->metric, value.number, true);
        }
    }
    free(names);
}

/* False if the metric is gone from this frame. */
static bool describe(struct verdict *verdict, struct frame *frame, struct finding finding)
{
    const struct metric *metric = &finding.column->metric;
    struct value value = value_mainly(frame, finding.row, finding.column);
    bool is_part = !row_kind_is_topology(finding.row->kind) && finding.row->kind != ROW_TOTAL;
    bool is_one_process = frame->whole == ROW_PROCESS && frame->rows[ROW_PROCESS].count == 1;
    const struct row *cause =
        is_part ? finding.row
                : main_cause(frame, is_one_process ? ROW_THREAD : ROW_PROCESS, finding);
    char *line;
    size_t size;

    if (value.missing)
        return false;
    FILE *out = xopen_memstream(&line, &size);
    fprintf(out, "Bound by %s (", metric->bound);
    print_value(out, metric, value.number, strcasecmp(metric->label, metric->bound) != 0);
    fputc(')', out);
    if (finding.row->kind == ROW_PMU)
        fprintf(out, " on %s", finding.row->name);
    if (cause)
        fprintf(out, is_part ? " in %s" : ", mostly %s", cause->name);
    const struct row *function = profile_blame(frame, finding.column, cause);
    if (function)
        fprintf(out, ", top function %.60s", function->name);
    print_evidence(out, frame, cause ? cause : finding.row, metric);
    fclose(out);
    snprintf(verdict->line, sizeof verdict->line, "%s", line);
    verdict->subject = (struct verdict_subject){finding.row->kind, hash_text(finding.row->id)};
    snprintf(verdict->metric, sizeof verdict->metric, "%s", metric->name);
    snprintf(verdict->preset, sizeof verdict->preset, "%s",
             strcmp(metric->deeper, frame->plan->preset) != 0 ? metric->deeper : "");
    free(line);
    return true;
}

static const struct row *find_subject(struct frame *frame, struct verdict_subject subject)
{
    array_each (row, frame_rows(frame, subject.kind))
        if (hash_text((*row)->id) == subject.id_hash)
            return *row;
    return NULL;
}

/* A value far below its threshold would contradict the verdict that quoted it. */
static bool still_holds(const struct frame *frame, const struct row *row,
                        const struct column *column)
{
    return !ran_too_little(frame, row) &&
           value_mainly(frame, row, column).number >= threshold_of(frame, row, column) / 2;
}

void verdict_update(struct verdict *verdict, struct frame *frame)
{
    struct finding finding = find(frame);
    const char *name = finding.column ? finding.column->metric.name : "";
    const struct column *held = plan_column(frame->plan, verdict->metric);
    bool is_first = !verdict->frames++;

    verdict->challenges = strcmp(name, verdict->metric) == 0 ? 0 : verdict->challenges + 1;
    if (verdict->challenges && verdict->challenges < FRAMES_TO_CHANGE && !is_first) {
        /* The old verdict stands, with this frame's values, for as long as there are any. */
        const struct row *row = find_subject(frame, verdict->subject);

        if (!*verdict->metric || (held && row && still_holds(frame, row, held) &&
                                  describe(verdict, frame, (struct finding){row, held})))
            return;
    }
    *verdict = (struct verdict){.frames = verdict->frames};
    if (finding.column)
        describe(verdict, frame, finding);
}
