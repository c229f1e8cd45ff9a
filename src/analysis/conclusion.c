/* One line on what moved most between two versions of a command, and so on why one is faster. */
#include "hwtop/baseline.h"

#include <math.h>
#include <string.h>

#include "analysis/generic_column.h"
#include "hwtop/profile.h"

#define MAX_CAUSES 2
#define TYPICAL_HERTZ 3e9
/* A cause is named only if it accounts for this share of the run's cycles. */
#define LEAST_WEIGHT 0.02
/* A change within the noise is named only if it is this share of the old value. */
#define LEAST_SHARE 0.1
#define USELESS_NOISE 0.5 /* Noise of this share of the time would hide even twice the speed. */
#define MOST 0.5          /* A function is named only if it has over this share of the change. */
#define LEAST_POINTS 5    /* A top-down share is named only if it moved by this many points. */

/* The costs are rough. They only decide which changes are named, and are never shown. */
static const struct likely_cause {
    const char *event, *noun;
    double cycles;
} causes[] = {
    {"branch-misses", "branch misses", 15},
    {"cache-misses", "cache misses", 100},
    {"LLC-load-misses", "last-level cache misses", 200},
    {"L1-dcache-load-misses", "L1 data misses", 10},
    {"L1-icache-load-misses", "L1 instruction misses", 10},
    {"dTLB-load-misses", "data TLB misses", 30},
    {"iTLB-load-misses", "instruction TLB misses", 30},
    {"page-faults", "page faults", 3e3},
    {"major-faults", "major faults", 3e5},
    {"context-switches", "context switches", 5e3},
};

struct writing {
    const struct baseline *baseline;
    struct frame *frame;
    struct change time;
    bool differs; /* in time or in instructions */
    FILE *line;
    int clauses;
};

static struct change change_named(const struct writing *writing, const char *name)
{
    const struct column *column = plan_column(writing->frame->plan, name);

    if (!column)
        return (struct change){.trend = TREND_UNKNOWN};
    return baseline_compare(writing->baseline, writing->frame, frame_total(writing->frame), column);
}

static bool has_moved(struct change change)
{
    return change.trend > TREND_STEADY;
}

/*
 * Fewer misses do not explain a slower run. Once the two commands are known to differ, a cause need
 * only be beyond its own 95% interval: it may rest on the few runs that counted its group.
 */
static bool agrees_with_time(const struct writing *writing, struct change change)
{
    bool is_likely = writing->differs && change.trend == TREND_STEADY &&
                     fabs(change.delta) > fmax(change.margin, LEAST_SHARE * change.before);

    return (has_moved(change) || is_likely) &&
           (!has_moved(writing->time) || (change.delta > 0) == (writing->time.delta > 0));
}

static FILE *next_clause(struct writing *writing)
{
    fputs(writing->clauses++ ? ", " : ": ", writing->line);
    return writing->line;
}

/* Never rounds to 0% or to 100%. */
static void put_percent(double share, FILE *line)
{
    double percent = 100 * fabs(share);

    fprintf(line, "%.*f%%", percent < 9.5 || (percent > 99 && percent < 100) ? 1 : 0,
            percent < 100 ? fmin(percent, 99.9) : percent);
}

static void put_time(struct change time, FILE *line)
{
    double after = time.before + time.delta,
           ratio = fmax(after, time.before) / fmin(after, time.before);

    if (!has_moved(time) && time.noise >= USELESS_NOISE * time.before) {
        fputs("Too much noise to see a change in time", line);
        return;
    }
    if (!has_moved(time)) {
        fputs("No change in time beyond the noise of ", line);
        put_percent(time.noise / time.before, line);
        return;
    }
    if (ratio >= 1.5)
        fprintf(line, "%.3g times", ratio);
    else
        put_percent(time.delta / time.before, line);
    fputs(time.delta < 0 ? " faster" : " slower", line);
}

static void put_amount(struct writing *writing, struct change change, const char *fewer,
                       const char *noun)
{
    FILE *line = next_clause(writing);

    if (change.before == 0) {
        fprintf(line, "%.0f %s in place of none", change.delta, noun);
    } else if (change.delta >= 2 * change.before) {
        fprintf(line, "%.1f times the %s", 1 + change.delta / change.before, noun);
    } else {
        put_percent(change.delta / change.before, line);
        fprintf(line, " %s %s", change.delta < 0 ? fewer : "more", noun);
    }
}

/* Instructions measure the work. With no counters, the time in each mode comes closest. */
static void put_work(struct writing *writing)
{
    struct change instructions = change_named(writing, "instructions");
    struct change user = change_named(writing, "user_seconds");
    struct change system = change_named(writing, "system_seconds");

    if (has_moved(instructions))
        put_amount(writing, instructions, "fewer", "instructions");
    else if (instructions.trend == TREND_STEADY)
        fputs("the same instructions", next_clause(writing));
    else if (fabs(user.delta) >= fabs(system.delta) && agrees_with_time(writing, user) &&
             user.before > 0)
        put_amount(writing, user, "less", "user time");
    else if (agrees_with_time(writing, system) && system.before > 0)
        put_amount(writing, system, "less", "system time");
}

/* Returns whether it named any. */
static bool put_causes(struct writing *writing)
{
    struct change cycles = change_named(writing, "cycles"), changes[LENGTH(causes)];
    double least =
        LEAST_WEIGHT * (cycles.trend ? cycles.before : writing->time.before * TYPICAL_HERTZ);
    double weights[LENGTH(causes)];
    int named = 0;

    for (size_t i = 0; i < LENGTH(causes); i++) {
        changes[i] = change_named(writing, causes[i].event);
        weights[i] =
            agrees_with_time(writing, changes[i]) ? fabs(changes[i].delta) * causes[i].cycles : 0;
    }
    for (; named < MAX_CAUSES; named++) {
        size_t heaviest = 0;

        for (size_t i = 1; i < LENGTH(causes); i++)
            heaviest = weights[i] > weights[heaviest] ? i : heaviest;
        if (weights[heaviest] <= least)
            break;
        put_amount(writing, changes[heaviest], "fewer", causes[heaviest].noun);
        weights[heaviest] = 0;
    }
    return named > 0;
}

/* The column whose change has the highest score above 0, or NULL. */
static const struct column *top_column(const struct writing *writing,
                                       double (*score_of)(const struct writing *writing,
                                                          const struct column *column,
                                                          struct change change))
{
    const struct column *top = NULL;
    double best = 0;

    array_each (column, &writing->frame->plan->columns) {
        struct change change = change_named(writing, column->metric.name);
        double score = agrees_with_time(writing, change) ? score_of(writing, column, change) : 0;

        if (score > best) {
            best = score;
            top = column;
        }
    }
    return top;
}

static double score_lost_slots(UNUSED const struct writing *writing, const struct column *column,
                               struct change change)
{
    bool is_loss = column_is_stacked(column) && column->metric.better == BETTER_LOWER;

    return is_loss ? fabs(change.delta) - LEAST_POINTS : 0;
}

static bool put_top_down(struct writing *writing)
{
    const struct column *share = top_column(writing, score_lost_slots);

    if (share) {
        struct change change = change_named(writing, share->metric.name);

        fprintf(next_clause(writing), "%s from %.0f%% to %.0f%% of the slots", share->metric.label,
                change.before, change.before + change.delta);
    }
    return share;
}

static const char *noun_of(const struct column *column)
{
    for (size_t i = 0; i < LENGTH(causes); i++)
        if (strcmp(causes[i].event, column->metric.name) == 0)
            return causes[i].noun;
    return NULL;
}

/* A longer run has more of these whatever made it longer, so they explain nothing. */
static bool comes_with_time(const struct column *column)
{
    static const char *const events[] = {"cycles",        "ref-cycles",       "task-clock",
                                         "cpu-clock",     "context-switches", "cpu-migrations",
                                         "duration_time", "user_time",        "system_time"};

    for (size_t i = 0; i < LENGTH(events); i++)
        if (column_counts(column, events[i]))
            return true;
    return false;
}

static double score_other_event(const struct writing *writing, const struct column *column,
                                struct change change)
{
    bool is_candidate = noun_of(column) || (column->role == COLUMN_EVENT &&
                                            strcmp(column->metric.name, "instructions") != 0);

    if (!is_candidate || (has_moved(writing->time) && comes_with_time(column)))
        return 0;
    return fabs(change.delta) / (2 * change.before + change.delta);
}

static void put_other_event(struct writing *writing)
{
    const struct column *event = top_column(writing, score_other_event);

    if (event)
        put_amount(writing, change_named(writing, event->metric.name), "fewer",
                   noun_of(event) ? noun_of(event) : event->metric.name);
}

/* The part of the change in elapsed time that CPU time accounts for. The rest is waiting. */
static double share_on_cpus(const struct writing *writing)
{
    double seconds =
        change_named(writing, "user_seconds").delta + change_named(writing, "system_seconds").delta;

    return fmin(seconds / writing->time.delta, 1);
}

/* Time that other functions gained may only have moved there, as by inlining or a new name. */
static void put_function(const struct writing *writing)
{
    struct frame *frame = writing->frame;
    const struct column *time = profile_time_event(frame);
    const struct row *top = NULL;
    double top_share = 0, opposite_share = 0;

    if (!time || !has_moved(writing->time))
        return;
    struct change whole = change_named(writing, time->metric.name);
    if (!agrees_with_time(writing, whole))
        return;
    array_each (row, frame_rows(frame, ROW_FUNCTION)) {
        struct change change = baseline_compare(writing->baseline, frame, *row, time);
        double share = change.delta / whole.delta;

        opposite_share += fmin(share, 0);
        if (agrees_with_time(writing, change) && share > top_share) {
            top_share = share;
            top = *row;
        }
    }
    if (top && (top_share + opposite_share) * share_on_cpus(writing) > MOST)
        fprintf(writing->line, "; mostly in %s",
                strcmp(top->name, UNATTRIBUTED) == 0 ? "brief tasks" : top->name);
}

char *baseline_conclusion(const struct baseline *baseline, struct frame *frame)
{
    struct writing writing = {.baseline = baseline, .frame = frame};
    char *text;
    size_t size;

    writing.time = change_named(&writing, "elapsed_seconds");
    if (!writing.time.of_runs || writing.time.trend < TREND_STEADY)
        return NULL;
    writing.differs = has_moved(writing.time) || has_moved(change_named(&writing, "instructions"));
    writing.line = xopen_memstream(&text, &size);
    put_time(writing.time, writing.line);
    put_work(&writing);
    bool has_cause = put_causes(&writing);
    if (!put_top_down(&writing) && !has_cause)
        put_other_event(&writing);
    put_function(&writing);
    fclose(writing.line);
    return text;
}
