/* Puts a bottleneck into words, and keeps the verdict steady from frame to frame. */
#include "hwtop/verdict.h"

#include <string.h>

#include "analysis/bottleneck.h"
#include "catalog/topdown.h"
#include "hwtop/drill.h"
#include "hwtop/profile.h"

#define FRAMES_TO_CHANGE 3
#define MOST 0.5
#define WHOLE_LEVEL_PCT 90.0 /* the shares of level 1 come to this much if none is left out */

static void print_value(FILE *out, const struct metric *metric, double number, bool labelled)
{
    char text[32];

    if (labelled)
        fprintf(out, "%s ", metric->label);
    fprintf(out, "%s%s", value_format(text, sizeof text, metric, number), metric->unit);
}

static void print_evidence(FILE *out, const struct frame *frame, const struct row *row,
                           const struct metric *metric)
{
    char *names = xstrdup(metric->evidence), *rest = names;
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
static void advise(struct verdict *verdict, const struct frame *frame, struct bottleneck bottleneck,
                   const struct path *path)
{
    const struct plan *plan = frame->plan;
    const struct metric *metric = &bottleneck.column->metric;
    const struct topdown_node *node = path->length ? path->steps[path->length - 1].node : NULL;
    bool has_tree = node && is_node_name(node->name) && *metric->parent;
    const char *deeper = has_tree && !node->is_leaf ? DRILL_PRESET : metric->deeper;
    const char *limit = "";

    if (has_tree && node->is_evidence && has_vendor_sibling(frame, bottleneck.row, node))
        limit = " The last step is evidence from outside the vendor's tree, and no share of the "
                "one before.";
    else if (has_tree && node->is_evidence)
        limit = " The vendor publishes nothing deeper for this CPU: the last step is evidence, and "
                "no share of the one before.";
    else if (has_tree && node->is_leaf && node->level <= 2)
        limit = " This CPU's top-down tree goes no deeper here.";
    else if (!has_tree && strcmp(plan->preset, DRILL_PRESET) == 0 &&
             bottleneck.column == bottleneck_worst_column(frame, bottleneck.row, HARDWARE_METRICS))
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

static bool has_rejected_breakdown(const struct frame *frame, const struct row *row)
{
    array_each (column, &frame->plan->columns)
        if (column_is_stacked(column) &&
            value_mainly(frame, row, column).missing == MISSING_IMPLAUSIBLE)
            return true;
    return false;
}

/* Whether hardware events are on show, and none of their metrics could ever be flagged. */
static bool lacks_thresholds(const struct frame *frame, const struct row *row)
{
    bool has_hardware = false;

    array_each (column, &frame->plan->columns) {
        const struct binding *binding = value_binding(frame, row, column);

        if (binding->missing || !binding->operand_count ||
            frame->plan->counters.at[binding->operands->counter].core_type == ANY_CORE_TYPE)
            continue;
        if (binding->threshold > 0)
            return false;
        has_hardware = true;
    }
    return has_hardware;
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
static void describe_no_bottleneck(struct verdict *verdict, const struct frame *frame,
                                   const struct row *row)
{
    bool is_whole = has_whole_breakdown(frame, row);
    const struct column *alone =
        is_whole ? NULL : bottleneck_worst_column(frame, row, NODES_WITHOUT_PARENT);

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
             : has_rejected_breakdown(frame, row)
                 ? "The top-down shares do not add up, so no verdict; try a longer interval."
             : has_any_node(frame, row)
                 ? "Only a part of top-down was measured, and it shows no bottleneck."
             : lacks_thresholds(frame, row)
                 ? "These counts have no thresholds to judge by; top-down tells what they cost."
                 : "Nothing that was measured is above its threshold; top-down was not among it.");
}

/* Time off the CPU comes first in a verdict, but the drill was asked about the time on it. */
static void print_drilled_path(FILE *out, const struct frame *frame, const struct row *row)
{
    const struct path path = path_of(frame, row);

    fputs(path.length ? "; on the CPU, " : "", out);
    print_path(out, &path, 0);
}

enum detail { WITHOUT_EVIDENCE, WITH_EVIDENCE, WITH_WHOLE_PATH };

static void write_sentence(char *buffer, size_t size, const struct frame *frame,
                           struct bottleneck bottleneck, struct culprit cause,
                           const struct path *path, enum detail detail)
{
    const struct metric *metric = &bottleneck.column->metric;
    const struct row *function = profile_blame(frame, bottleneck.column, cause.row);
    bool is_useful = metric->better == BETTER_HIGHER;
    char *sentence;
    size_t length;
    FILE *out = xopen_memstream(&sentence, &length);

    fprintf(out, is_useful ? "Mostly %s (" : "Bound by %s (", metric->bound);
    if (is_node_name(metric->name) && path->length)
        print_path(out, path, detail == WITH_WHOLE_PATH ? 0 : path->length - 1);
    else
        print_value(out, metric, value_mainly(frame, bottleneck.row, bottleneck.column).number,
                    strcasecmp(metric->label, metric->bound) != 0);
    fputc(')', out);
    if (bottleneck.row->kind == ROW_PMU)
        fprintf(out, " on %s", bottleneck.row->name);
    if (cause.row)
        fprintf(out,
                cause.row == bottleneck.row        ? " in %s"
                : is_useful || cause.share <= MOST ? ", led by %s"
                                                   : ", mostly %s",
                cause.row->name);
    if (detail != WITHOUT_EVIDENCE)
        print_evidence(out, frame, cause.row ? cause.row : bottleneck.row, metric);
    if (detail == WITH_WHOLE_PATH && !path->length &&
        strcmp(frame->plan->preset, DRILL_PRESET) == 0)
        print_drilled_path(out, frame, bottleneck.row);
    if (function)
        fprintf(out, "; top function %.60s", function->name);
    fclose(out);
    snprintf(buffer, size, "%s", sentence);
    free(sentence);
}

static bool can_weigh_by(const struct frame *frame, const struct row *row, struct path_step step)
{
    return !step.node->is_evidence && *step.column->metric.bound &&
           step.column->bindings[row_topdown_type(frame, row)].threshold > 0 &&
           (strcmp(step.node->share_of, TOP_DOWN_ROOT) == 0 ||
            strcmp(step.node->share_of, "cycles") == 0);
}

/* False if the metric is gone from this frame. */
static bool describe(struct verdict *verdict, struct frame *frame, struct bottleneck bottleneck,
                     bool names_cause)
{
    const struct metric *metric = &bottleneck.column->metric;
    bool is_part = !row_kind_is_topology(bottleneck.row->kind) && bottleneck.row->kind != ROW_TOTAL;
    bool is_one_process = frame->whole == ROW_PROCESS && frame->rows[ROW_PROCESS].count == 1;
    const struct path path = path_to(frame, bottleneck.row, bottleneck.column);
    struct bottleneck weighed = bottleneck;

    if (value_mainly(frame, bottleneck.row, bottleneck.column).missing)
        return false;
    /* The deepest node may have no threshold, or count something other than lost time. */
    for (int i = 0; is_node_name(metric->name) && i < path.length; i++)
        if (i == 0 || can_weigh_by(frame, bottleneck.row, path.steps[i]))
            weighed.column = path.steps[i].column;
    const struct culprit cause =
        is_part ? (struct culprit){bottleneck.row, 1}
        : !names_cause
            ? (struct culprit){0}
            : bottleneck_main_cause(frame, is_one_process ? ROW_THREAD : ROW_PROCESS, weighed);

    write_sentence(verdict->brief, sizeof verdict->brief, frame, bottleneck, cause, &path,
                   WITHOUT_EVIDENCE);
    write_sentence(verdict->line, sizeof verdict->line, frame, bottleneck, cause, &path,
                   WITH_EVIDENCE);
    write_sentence(verdict->text, sizeof verdict->text, frame, bottleneck, cause, &path,
                   WITH_WHOLE_PATH);
    verdict->subject =
        (struct verdict_subject){bottleneck.row->kind, hash_text(bottleneck.row->id)};
    snprintf(verdict->metric, sizeof verdict->metric, "%s", metric->name);
    advise(verdict, frame, bottleneck, &path);
    return true;
}

static const struct row *find_subject(struct frame *frame, struct verdict_subject subject)
{
    array_each (row, frame_rows(frame, subject.kind))
        if (hash_text((*row)->id) == subject.id_hash)
            return *row;
    return NULL;
}

/* A node below the one that the verdict names refines it, and is no disagreement. */
static bool goes_deeper(const struct frame *frame, struct bottleneck bottleneck, const char *metric)
{
    const struct path path =
        bottleneck.column ? path_to(frame, bottleneck.row, bottleneck.column) : (struct path){0};

    for (int i = 0; i < path.length; i++)
        if (is_node_name(metric) && strcmp(path.steps[i].column->metric.name, metric) == 0)
            return true;
    return false;
}

void verdict_update(struct verdict *verdict, struct frame *frame)
{
    struct bottleneck bottleneck = bottleneck_of_frame(frame);
    const char *name = bottleneck.column ? bottleneck.column->metric.name : "";
    const struct column *held = plan_column(frame->plan, verdict->metric);
    bool is_first = !verdict->frames++;

    verdict->challenges =
        strcmp(name, verdict->metric) == 0 || goes_deeper(frame, bottleneck, verdict->metric)
            ? 0
            : verdict->challenges + 1;
    if (verdict->challenges && verdict->challenges < FRAMES_TO_CHANGE && !is_first) {
        /* The old verdict stands, with this frame's values, for as long as there are any. */
        const struct row *row = find_subject(frame, verdict->subject);

        if (!*verdict->metric || (held && row && bottleneck_still_holds(frame, row, held) &&
                                  describe(verdict, frame, (struct bottleneck){row, held}, true)))
            return;
    }
    *verdict = (struct verdict){.frames = verdict->frames};
    if (bottleneck.column)
        describe(verdict, frame, bottleneck, true);
    else if (bottleneck.row)
        describe_no_bottleneck(verdict, frame, bottleneck.row);
}

struct verdict verdict_of_row(struct frame *frame, const struct row *row)
{
    struct verdict verdict = {0};
    struct bottleneck bottleneck = bottleneck_of_row(frame, row);

    if (bottleneck.column)
        describe(&verdict, frame, bottleneck, row->kind == ROW_PMU);
    else if (!verdict_ran_too_little(frame, row))
        describe_no_bottleneck(&verdict, frame, row);
    return verdict;
}
