#include "hwtop/verdict.h"

#include <math.h>
#include <string.h>

#include "catalog/formula.h"
#include "catalog/topdown.h"
#include "hwtop/drill.h"
#include "hwtop/profile.h"

#define MIN_COVERAGE 0.05
#define MIN_BUSY_SECONDS 0.005 /* of CPU time: less than this says nothing of a workload */
#define MIN_MACHINE_CPUS 0.2   /* a machine with less at work has no bottleneck worth naming */
#define FRAMES_TO_CHANGE 3
#define WHOLE_LEVEL_PCT 90.0 /* the shares of level 1 come to this much if none is left out */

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

enum candidates { SOFTWARE_METRICS, HARDWARE_METRICS, NODES_WITHOUT_PARENT };

static bool is_candidate(const struct frame *frame, const struct row *row,
                         const struct column *column, enum candidates candidates)
{
    const struct binding *binding = value_binding(frame, row, column);

    if (binding->threshold <= 0 || !binding->operand_count)
        return false;
    if (candidates == NODES_WITHOUT_PARENT)
        return binding->node && column->metric.better != BETTER_HIGHER &&
               path_step_named(frame, row, binding->node->parent).value.missing;
    int core_type = frame->plan->counters.at[binding->operands[0].counter].core_type;
    return !*column->metric.parent &&
           (core_type == ANY_CORE_TYPE) == (candidates == SOFTWARE_METRICS);
}

/* The one that is furthest above its threshold, or NULL. */
static const struct column *worst_of(const struct frame *frame, const struct row *row,
                                     enum candidates candidates)
{
    const struct column *worst = NULL;
    double furthest = 0;

    array_each (column, &frame->plan->columns) {
        if (!is_candidate(frame, row, column, candidates))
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

bool verdict_ran_too_little(const struct frame *frame, const struct row *row)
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

static bool has_whole_breakdown(const struct frame *frame, const struct row *row)
{
    double sum = 0;

    array_each (column, &frame->plan->columns) {
        const struct topdown_node *node = value_binding(frame, row, column)->node;
        /* A share may be there under two names, and counts under the first. */
        bool is_repeat = node && path_step_named(frame, row, node->name).column != column;

        if (column_is_stacked(column) && !is_repeat)
            sum += value_mainly(frame, row, column).number;
    }
    return sum >= WHOLE_LEVEL_PCT;
}

/* Time off the CPU comes first: no tuning of the code wins it back. */
const struct column *verdict_bound_by(const struct frame *frame, const struct row *row)
{
    if (verdict_ran_too_little(frame, row))
        return NULL;
    const struct column *found = worst_of(frame, row, SOFTWARE_METRICS);
    if (found)
        return found;
    if (!has_breakdown(frame, row))
        return worst_of(frame, row, HARDWARE_METRICS);
    const struct path path = path_of(frame, row);
    for (int i = 0; i < path.length; i++) {
        const struct path_step *step = &path.steps[i];

        /* Doing useful work is no bottleneck. */
        if (step->column->metric.better != BETTER_HIGHER && *step->column->metric.bound &&
            (is_node_name(step->column->metric.name) || step->value.coverage >= MIN_COVERAGE))
            found = step->column;
    }
    return found;
}

/* The machine's verdict */

struct finding {
    const struct row *row;
    const struct column *column;
};

/* A hybrid's total has no top-down, so its busiest core type speaks for it. */
const struct row *verdict_main_row(struct frame *frame)
{
    const struct row *busiest = frame_total(frame);
    double most = -1;

    if (frame->plan->machine->core_type_count == 1 || worst_of(frame, busiest, SOFTWARE_METRICS) ||
        (has_breakdown(frame, busiest) && row_main_core_type(frame, busiest) == ANY_CORE_TYPE))
        return busiest;
    array_each (row, frame_rows(frame, ROW_PMU)) {
        struct value cycles = value_named(frame, *row, "cycles");
        double work = !cycles.missing ? cycles.number
                      : has_breakdown(frame, *row)
                          ? row_share_on(frame, frame_total(frame), (*row)->core_type)
                          : -1;

        if (work > most) {
            busiest = *row;
            most = work;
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
            !verdict_ran_too_little(frame, *row)) {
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
        const struct column *column = cpus > most ? worst_of(frame, *row, SOFTWARE_METRICS) : NULL;

        if (column) {
            finding = (struct finding){*row, column};
            most = cpus;
        }
    }
    return finding;
}

/* Where nothing holds a row back, the drill still tells what kind of work it retires. */
static struct finding find_in_row(const struct frame *frame, const struct row *row)
{
    struct finding finding = {row, verdict_bound_by(frame, row)};

    if (!finding.column && !verdict_ran_too_little(frame, row)) {
        const struct path path = path_of(frame, row);

        if (path.length && path.steps[path.length - 1].column->metric.better == BETTER_HIGHER)
            finding.column = path.steps[path.length - 1].column;
    }
    return finding;
}

/* Its row is NULL if too little ran. */
static struct finding find(struct frame *frame)
{
    const struct row *row = verdict_main_row(frame);
    double cpus = cpus_at_work(frame, frame_total(frame));

    if (row->cpus && cpus >= 0 && cpus < MIN_MACHINE_CPUS)
        return (struct finding){0};
    struct finding finding = find_in_row(frame, row);
    if (!finding.column)
        finding = find_among(frame, ROW_CGROUP);
    if (!finding.column)
        finding = find_among(frame, ROW_PROCESS);
    return finding.column || verdict_ran_too_little(frame, row) ? finding
                                                                : (struct finding){row, NULL};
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

/* "Backend 87% > Memory 75% > DRAM 60% of cycles" */
static void print_path(FILE *out, const struct path *path, int first)
{
    for (int i = first; i < path->length; i++) {
        const struct path_step *step = &path->steps[i];

        fprintf(out, "%s%s %.0f%%",
                i == first                ? ""
                : step->node->is_evidence ? "; evidence: "
                                          : " > ",
                step->node->label, step->value.number);
        if (i + 1 == path->length && strcmp(step->node->share_of, TOP_DOWN_ROOT) != 0)
            fprintf(out, " %s", node_share_phrase(step->node));
    }
}

/* Whether the vendor's own tree has a step where this evidence stands. */
static bool has_vendor_sibling(const struct frame *frame, const struct row *row,
                               const struct topdown_node *evidence)
{
    array_each (column, &frame->plan->columns) {
        const struct topdown_node *node = column->bindings[row_topdown_type(frame, row)].node;

        if (node && !node->is_evidence && strcmp(node->parent, evidence->parent) == 0)
            return true;
    }
    return false;
}

/* The drill is the way on from any node with children; elsewhere the metric names a preset. */
static void advise(struct verdict *verdict, const struct frame *frame, struct finding finding,
                   const struct path *path)
{
    const struct plan *plan = frame->plan;
    const struct metric *metric = &finding.column->metric;
    const struct topdown_node *node = path->length ? path->steps[path->length - 1].node : NULL;
    bool has_tree = node && is_node_name(node->name) && *metric->parent;
    const char *deeper = has_tree && !node->is_leaf ? DRILL_PRESET : metric->deeper;
    const char *limit = "";

    if (has_tree && node->is_evidence && has_vendor_sibling(frame, finding.row, node))
        limit = " The last step is evidence from outside the vendor's tree, and no share of the "
                "one before.";
    else if (has_tree && node->is_evidence)
        limit = " The vendor publishes nothing deeper for this CPU: the last step is evidence, and "
                "no share of the one before.";
    else if (has_tree && node->is_leaf && node->level <= 2)
        limit = " This CPU's top-down tree goes no deeper here.";
    else if (!has_tree && strcmp(plan->preset, DRILL_PRESET) == 0 &&
             finding.column == worst_of(frame, finding.row, HARDWARE_METRICS))
        limit =
            " The vendor publishes no deeper top-down for this CPU, so this is the best evidence.";
    snprintf(verdict->advice, sizeof verdict->advice, "%s%s",
             node && *node->advice ? node->advice : metric->help, limit);
    snprintf(verdict->preset, sizeof verdict->preset, "%s",
             strcmp(deeper, plan->preset) != 0 ? deeper : "");
    verdict->path_length = path->length;
    for (int i = 0; i < path->length; i++)
        snprintf(verdict->path[i], sizeof verdict->path[i], "%s",
                 node_short_name(path->steps[i].node->name));
}

static bool has_any_node(const struct frame *frame, const struct row *row)
{
    array_each (column, &frame->plan->columns)
        if (*column->metric.parent && !value_mainly(frame, row, column).missing)
            return true;
    return false;
}

/*
 * A preset that cannot see a bottleneck must not deny one. Nor does a node prove one without its
 * ancestors, since the vendors flag it only when they are high too.
 */
static void describe_no_finding(struct verdict *verdict, const struct frame *frame,
                                const struct row *row)
{
    bool is_whole = has_whole_breakdown(frame, row);
    const struct column *alone = is_whole ? NULL : worst_of(frame, row, NODES_WITHOUT_PARENT);

    if (alone) {
        const struct topdown_node *node = value_binding(frame, row, alone)->node;

        snprintf(verdict->text, sizeof verdict->text,
                 "%s is high at %.0f%% %s; the path to it was not measured.", node->label,
                 value_mainly(frame, row, alone).number, node_share_phrase(node));
        snprintf(verdict->advice, sizeof verdict->advice, "%s", node->advice);
        return;
    }
    snprintf(verdict->text, sizeof verdict->text, "%s",
             is_whole ? "No top-down share of lost slots is above its threshold."
             : has_any_node(frame, row)
                 ? "Only a part of top-down was measured, and it shows no bottleneck."
                 : "Nothing that was measured is above its threshold; top-down was not among it.");
}

/* For a node, the sentence has the path from this step on. */
static void write_sentence(char *buffer, size_t size, struct frame *frame, struct finding finding,
                           const struct row *cause, const struct path *path, int first_step)
{
    const struct metric *metric = &finding.column->metric;
    const struct row *function = profile_blame(frame, finding.column, cause);
    bool is_useful = metric->better == BETTER_HIGHER;
    char *sentence;
    size_t length;
    FILE *out = xopen_memstream(&sentence, &length);

    fprintf(out, is_useful ? "Mostly %s (" : "Bound by %s (", metric->bound);
    if (is_node_name(metric->name) && path->length)
        print_path(out, path, first_step);
    else
        print_value(out, metric, value_mainly(frame, finding.row, finding.column).number,
                    strcasecmp(metric->label, metric->bound) != 0);
    fputc(')', out);
    if (finding.row->kind == ROW_PMU)
        fprintf(out, " on %s", finding.row->name);
    if (cause)
        fprintf(out,
                cause == finding.row ? " in %s"
                : is_useful          ? ", led by %s"
                                     : ", mostly %s",
                cause->name);
    print_evidence(out, frame, cause ? cause : finding.row, metric);
    if (function)
        fprintf(out, "; top function %.60s", function->name);
    fclose(out);
    snprintf(buffer, size, "%s", sentence);
    free(sentence);
}

/* False if the metric is gone from this frame. */
static bool describe(struct verdict *verdict, struct frame *frame, struct finding finding,
                     bool names_cause)
{
    const struct metric *metric = &finding.column->metric;
    bool is_part = !row_kind_is_topology(finding.row->kind) && finding.row->kind != ROW_TOTAL;
    bool is_one_process = frame->whole == ROW_PROCESS && frame->rows[ROW_PROCESS].count == 1;
    const struct path path = path_to(frame, finding.row, finding.column);
    struct finding weighed = finding;

    if (value_mainly(frame, finding.row, finding.column).missing)
        return false;
    if (is_node_name(metric->name) && path.length) /* a deep one may have no threshold */
        weighed.column = path.steps[0].column;
    const struct row *cause =
        is_part        ? finding.row
        : !names_cause ? NULL
                       : main_cause(frame, is_one_process ? ROW_THREAD : ROW_PROCESS, weighed);

    write_sentence(verdict->line, sizeof verdict->line, frame, finding, cause, &path,
                   path.length - 1);
    write_sentence(verdict->text, sizeof verdict->text, frame, finding, cause, &path, 0);
    verdict->subject = (struct verdict_subject){finding.row->kind, hash_text(finding.row->id)};
    snprintf(verdict->metric, sizeof verdict->metric, "%s", metric->name);
    advise(verdict, frame, finding, &path);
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
    return !verdict_ran_too_little(frame, row) &&
           value_mainly(frame, row, column).number >= threshold_of(frame, row, column) / 2;
}

/* A finding below the one that stands only adds to it. */
static bool goes_deeper(const struct frame *frame, struct finding finding, const char *metric)
{
    const struct path path =
        finding.column ? path_to(frame, finding.row, finding.column) : (struct path){0};

    for (int i = 0; i < path.length; i++)
        if (is_node_name(metric) && strcmp(path.steps[i].column->metric.name, metric) == 0)
            return true;
    return false;
}

void verdict_update(struct verdict *verdict, struct frame *frame)
{
    struct finding finding = find(frame);
    const char *name = finding.column ? finding.column->metric.name : "";
    const struct column *held = plan_column(frame->plan, verdict->metric);
    bool is_first = !verdict->frames++;

    verdict->challenges =
        strcmp(name, verdict->metric) == 0 || goes_deeper(frame, finding, verdict->metric)
            ? 0
            : verdict->challenges + 1;
    if (verdict->challenges && verdict->challenges < FRAMES_TO_CHANGE && !is_first) {
        /* The old verdict stands, with this frame's values, for as long as there are any. */
        const struct row *row = find_subject(frame, verdict->subject);

        if (!*verdict->metric || (held && row && still_holds(frame, row, held) &&
                                  describe(verdict, frame, (struct finding){row, held}, true)))
            return;
    }
    *verdict = (struct verdict){.frames = verdict->frames};
    if (finding.column)
        describe(verdict, frame, finding, true);
    else if (finding.row)
        describe_no_finding(verdict, frame, finding.row);
}

struct verdict verdict_of_row(struct frame *frame, const struct row *row)
{
    struct verdict verdict = {0};
    struct finding finding = find_in_row(frame, row);

    if (finding.column)
        describe(&verdict, frame, finding, row->kind == ROW_PMU);
    else if (!verdict_ran_too_little(frame, row))
        describe_no_finding(&verdict, frame, row);
    return verdict;
}
