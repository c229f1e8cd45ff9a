/*
 * A value's level comes from the window's summed counts, and its noise from how far single frames
 * strayed from that level. Counts are scaled to a common length of time before any formula sees
 * them, so that events, and metrics that are sums of events, compare across intervals.
 * Whole runs of a command are another matter, which is left to compare.c.
 */
#include "hwtop/baseline.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/compare.h"
#include "analysis/runs.h"

#include "event/figure.h"
#include "hwtop/drill.h"

#define MAX_WINDOWS 16
#define MAX_TASKS 4096 /* A window is pruned once it has gained this many tasks and cgroups. */
#define MIN_FRAMES 3   /* to know the noise */

/* A value over the frames that had it, each weighted by its seconds. */
struct moments {
    size_t frames;
    double seconds, mean, squares;
};

struct row_stats {
    uint64_t birth;
    size_t seen; /* the number of the last frame that had it */
    size_t count;
    struct moments moments[]; /* in the order of the window's names */
};

/* The frames of one signature_of. A switch of presets opens another. */
struct window {
    uint64_t signature;
    struct frame *sum;
    struct map rows;
    ARRAY(uint64_t) names; /* the hashes of all its columns' names, as they came */
    size_t frames, tasks;
    bool has_runs; /* Its frames are whole runs, whose counts are no rate. */
};

struct baseline {
    ARRAY(struct window) windows;
    struct reference runs;
    struct pairing pairing; /* for runs */
};

const char *trend_name(enum trend trend)
{
    static const char *const names[] = {
        [TREND_UNKNOWN] = "",        [TREND_UNSURE] = "unsure", [TREND_STEADY] = "steady",
        [TREND_CHANGED] = "changed", [TREND_BETTER] = "better", [TREND_WORSE] = "worse",
    };

    return names[trend];
}

struct baseline *baseline_new(void)
{
    return xcalloc(1, sizeof(struct baseline));
}

static void free_row_stats(struct map *rows)
{
    struct row_stats *stats;

    for (size_t cursor = 0; (stats = map_next(rows, &cursor));)
        free(stats);
    map_free(rows);
}

void baseline_free(struct baseline *baseline)
{
    if (!baseline)
        return;
    array_each (window, &baseline->windows) {
        free_row_stats(&window->rows);
        array_free(&window->names);
        frame_unref(window->sum);
    }
    array_free(&baseline->windows);
    frame_unref(baseline->runs.mean);
    pairing_free(&baseline->pairing);
    free(baseline);
}

static bool is_transient(enum row_kind kind)
{
    return kind == ROW_PROCESS || kind == ROW_THREAD || kind == ROW_CGROUP || kind == ROW_NAME ||
           kind == ROW_ANCESTOR;
}

static uint64_t key_of(const struct row *row)
{
    return hash_text(row->id) + row->kind;
}

/* Where no length is known, each frame is one whole run, and runs compare as they are. */
static uint64_t length_of(const struct frame *frame, const struct row *row)
{
    return frame->interval ? frame_length(frame, row->kind) : NS_PER_SECOND;
}

/* The row as it would be had it gone on for factor times as long. The caller frees it. */
static struct row *row_scaled(const struct row *row, const struct plan *plan, double factor)
{
    struct row *copy = row_copy(row, plan);

    for (size_t i = 0; i < plan->counters.count; i++)
        if (!figure_is_level(plan->counters.at[i].figure))
            copy->counts[i].value *= factor;
    return copy;
}

/* As much of a frame as values need, with another length. */
static struct frame frame_lasting(const struct frame *frame, uint64_t length)
{
    return (struct frame){.plan = frame->plan, .interval = frame->interval ? length : 0};
}

/* West's weighted form of Welford's update. */
static void moments_add(struct moments *moments, double number, double seconds)
{
    double step = number - moments->mean;

    moments->frames++;
    moments->seconds += seconds;
    moments->mean += step * seconds / moments->seconds;
    moments->squares += seconds * step * (number - moments->mean);
}

/* The number of names, if it is none of them. */
static size_t place_of(const struct window *window, const struct column *column)
{
    uint64_t name = hash_text(column->metric.name);
    size_t place = 0;

    while (place < window->names.count && window->names.at[place] != name)
        place++;
    return place;
}

/* With room for all of the window's names, and empty if the id was another task's. */
static struct row_stats *stats_for(struct window *window, const struct row *row)
{
    struct row_stats *old = map_get(&window->rows, key_of(row));
    bool is_same = old && old->birth == row->birth;

    if (is_same && old->count == window->names.count)
        return old;
    struct row_stats *stats =
        xcalloc(1, sizeof *stats + window->names.count * sizeof *stats->moments);

    stats->count = window->names.count;
    if (is_same)
        memcpy(stats->moments, old->moments, old->count * sizeof *old->moments);
    window->tasks += !old && is_transient(row->kind);
    map_put(&window->rows, key_of(row), stats);
    free(old);
    return stats;
}

/* places has the place_of each of the frame's columns. */
static void add_row(struct window *window, const struct frame *frame, const struct row *row,
                    const size_t *places)
{
    const struct plan *plan = frame->plan;
    struct row_stats *stats = stats_for(window, row);
    double seconds = seconds_of(length_of(frame, row));
    struct row *one_second = row_scaled(row, plan, 1 / seconds);
    const struct frame view = frame_lasting(frame, NS_PER_SECOND);

    stats->birth = row->birth;
    stats->seen = window->frames;
    for (size_t i = 0; i < plan->columns.count; i++) {
        struct value value = value_of(&view, one_second, &plan->columns.at[i]);

        if (!value.missing)
            moments_add(&stats->moments[places[i]], value.number, seconds);
    }
    free(one_second);
}

/* Whether a row of the sum stays. A task missing from the latest frame loses its statistics. */
static bool survives_pruning(struct window *window, const struct row *row)
{
    struct row_stats *stats = map_get(&window->rows, key_of(row));

    if (!is_transient(row->kind))
        return true;
    if (!stats || stats->birth != row->birth)
        return false;
    if (stats->seen == window->frames)
        return true;
    map_remove(&window->rows, key_of(row));
    free(stats);
    return false;
}

/* Forgets the tasks that are gone. Their counts stay in the total, as unattributed. */
static void prune(struct window *window)
{
    struct frame *old = window->sum, *rest = frame_new(old->plan, old->whole);

    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        size_t kept = 0;

        frame_rows(old, kind);
        array_each (row, &old->rows[kind]) {
            if (survives_pruning(window, *row))
                old->rows[kind].at[kept++] = *row;
            else if (!(old->derived & 1U << kind))
                row_add(frame_row(rest, kind, UNATTRIBUTED, 0), *row, old->plan);
        }
        old->rows[kind].count = kept;
    }
    window->sum = NULL;
    window->tasks = 0;
    frame_accumulate(&window->sum, old);
    frame_accumulate(&window->sum, rest);
    frame_unref(rest);
    frame_unref(old);
}

/* The drill's columns change with each step, but its frames belong together. */
static uint64_t signature_of(const struct plan *plan)
{
    uint64_t signature = 0;

    if (strcmp(plan->preset, DRILL_PRESET) == 0)
        return 0;
    array_each (column, &plan->columns)
        signature = signature * 31 + hash_text(column->metric.name);
    return signature;
}

static struct window *window_for(struct baseline *baseline, const struct plan *plan)
{
    uint64_t signature = signature_of(plan);

    array_each (window, &baseline->windows)
        if (window->signature == signature)
            return window;
    if (baseline->windows.count == MAX_WINDOWS)
        return NULL;

    struct window *window = array_push(&baseline->windows);
    window->signature = signature;
    return window;
}

void baseline_set_runs(struct baseline *baseline, frame_list *runs, bool interleaved)
{
    frame_unref(baseline->runs.mean);
    pairing_free(&baseline->pairing);
    baseline->runs = (struct reference){runs_mean(runs), interleaved, &baseline->pairing};
}

/* Whether it covers a command from exec to exit, but for the gaps that switching presets leaves. */
static bool is_whole_run(const struct frame *frame)
{
    return frame->runs.count || frame->run ||
           (frame->ends_command &&
            (frame->is_summary || frame->interval >= frame->time - frame->time / 20));
}

static void add_rows(struct window *window, struct frame *frame)
{
    size_t *places = xcalloc(frame->plan->columns.count + 1, sizeof *places);

    for (size_t i = 0; i < frame->plan->columns.count; i++)
        if ((places[i] = place_of(window, &frame->plan->columns.at[i])) == window->names.count)
            *array_push(&window->names) = hash_text(frame->plan->columns.at[i].metric.name);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++)
        if (kind <= ROW_TOTAL || kind == ROW_FUNCTION || kind == ROW_LINE)
            array_each (row, frame_rows(frame, kind))
                add_row(window, frame, *row, places);
    free(places);
}

void baseline_add(struct baseline *baseline, struct frame *frame)
{
    struct window *window = window_for(baseline, frame->plan);

    if (!window)
        return;
    window->frames++;
    window->has_runs |= frame->run > 0;
    summary_accumulate(&window->sum, frame);
    add_rows(window, frame);
    if (window->tasks > MAX_TASKS)
        prune(window);
    if (frame->ends_command && !frame->run && !frame->is_summary &&
        (baseline->windows.count == 1 || is_whole_run(window->sum))) {
        frame_list runs = {0};

        runs_add(&runs, window->sum);
        baseline_set_runs(baseline, &runs, false);
    }
}

/* The window's value for a frame of this length, with a count for the events that it never saw. */
static struct value level_with(const struct window *window, const struct row *sum,
                               const struct column *column, uint64_t length, double unseen)
{
    double whole = window->sum->interval ? (double)frame_length(window->sum, sum->kind)
                                         : (double)window->frames * NS_PER_SECOND;
    struct row *scaled = row_scaled(sum, window->sum->plan, (double)length / whole);
    const struct frame view = frame_lasting(window->sum, length);

    for (size_t i = 0; i < view.plan->counters.count; i++)
        if (scaled->counts[i].value == 0 && scaled->counts[i].enabled > 0)
            scaled->counts[i].value = unseen;
    struct value level = value_of(&view, scaled, column);
    free(scaled);
    return level;
}

static struct value level_of(const struct window *window, const struct row *sum,
                             const struct column *column, uint64_t length)
{
    return level_with(window, sum, column, length, 0);
}

/*
 * The distance from the level that 99 frames in 100 stay within. A shorter frame strays further. A
 * longer one is not trusted to stray less, because neighbouring frames are far from independent.
 */
static double noise_of(const struct moments *moments, double level, double seconds)
{
    static const double students_t[] = {9.92, 5.84, 4.60, 4.03, 3.71, 3.50, 3.36, 3.25, 3.17, 3};
    size_t step = moments->frames - MIN_FRAMES, last = LENGTH(students_t) - 1;
    double frames = (double)moments->frames, offset = moments->mean - level;
    double variance = moments->squares / moments->seconds * frames / (frames - 1) + offset * offset;
    double shortness = fmax(1, moments->seconds / frames / seconds);

    return students_t[MIN(step, last)] * sqrt(variance * (shortness + 1 / frames));
}

static struct change compare(const struct window *window, const struct frame *frame,
                             const struct row *row, const struct column *column)
{
    const struct row_stats *stats = map_get(&window->rows, key_of(row));
    const struct row *sum =
        stats ? frame_find(window->sum, row->kind, row->id, stats->birth) : NULL;
    const struct column *own = plan_column(window->sum->plan, column->metric.name);
    struct change change = {.trend = TREND_UNKNOWN};

    /* In another run, the same PID is most often another program. */
    if (!sum || (is_transient(row->kind) && strcmp(sum->name, row->name) != 0))
        return change;
    struct value now = value_of(frame, row, column);
    uint64_t length = length_of(frame, row);
    struct value before = level_of(window, sum, own, length);
    struct value per_second = level_of(window, sum, own, NS_PER_SECOND);
    double scale = per_second.number != 0 ? fabs(before.number / per_second.number) : 1;
    struct value twice = level_of(window, sum, own, 2 * NS_PER_SECOND);
    bool grows_with_time = fabs(twice.number - per_second.number) > 1e-9 * fabs(twice.number);

    if (now.missing || before.missing ||
        (grows_with_time && (window->has_runs || !frame->interval != !window->sum->interval)))
        return change;
    size_t place = place_of(window, own);
    change = (struct change){
        .trend = TREND_UNSURE, .before = before.number, .delta = now.number - before.number};
    if (place >= stats->count || stats->moments[place].frames < MIN_FRAMES)
        return change;
    const struct moments *moments = &stats->moments[place];
    double seconds = seconds_of(length);
    struct value rare = level_with(window, sum, own, length, RARE_EVENTS);
    double least = fmax(NOISE_FLOOR * fabs(before.number),
                        rare.missing ? 0 : fabs(rare.number - before.number));
    change.noise = fmax(scale * noise_of(moments, per_second.number, seconds), least);
    /* Values that rest on samples differ by chance, however steady the frames were. */
    change.noise = fmax(change.noise, hypot(now.high - now.low, before.high - before.low) / 2);
    change.trend = trend_of(change, column->metric.better);
    return change;
}

static bool window_has(const struct window *window, const struct column *column, enum row_kind kind)
{
    return plan_column(window->sum->plan, column->metric.name) &&
           (!window->sum->interval || frame_length(window->sum, kind));
}

/* Of those that have the column for such rows, the one with the most frames; or NULL. */
static const struct window *window_with(const struct baseline *baseline,
                                        const struct column *column, enum row_kind kind)
{
    const struct window *longest = NULL;

    array_each (window, &baseline->windows)
        if ((!longest || window->frames > longest->frames) && window_has(window, column, kind))
            longest = window;
    return longest;
}

bool baseline_compares_runs(const struct baseline *baseline, const struct frame *frame)
{
    return baseline->runs.mean && is_whole_run(frame);
}

struct change baseline_compare(const struct baseline *baseline, const struct frame *frame,
                               const struct row *row, const struct column *column)
{
    if (baseline_compares_runs(baseline, frame))
        return compare_runs(&baseline->runs, frame, row, column);
    const struct window *window = window_with(baseline, column, row->kind);
    return window ? compare(window, frame, row, column) : (struct change){.trend = TREND_UNKNOWN};
}

void baseline_add_vanished_rows(const struct baseline *baseline, struct frame *frame,
                                enum row_kind kind)
{
    if (baseline_compares_runs(baseline, frame))
        compare_add_vanished_rows(&baseline->runs, frame, kind);
}

static bool is_steady_beyond_its_interval(const struct reference *runs, const struct frame *frame,
                                          const struct row *row)
{
    array_each (column, &frame->plan->columns) {
        struct change change = compare_runs(runs, frame, row, column);

        if (change.trend == TREND_STEADY && fabs(change.delta) > change.margin)
            return true;
    }
    return false;
}

/* A report may show any row, and any count behind its metrics. */
static bool steady_needs_explaining(const struct reference *runs, struct frame *frame)
{
    bool found = is_steady_beyond_its_interval(runs, frame, frame_total(frame));

    for (size_t kind = 0; kind < LENGTH(frame->rows); kind++)
        array_each (row, &frame->rows[kind])
            found = found || is_steady_beyond_its_interval(runs, frame, *row);
    return found;
}

/* The outliers and drift of the baseline's runs matter as much as those of the frame's. */
static void note_runs(const struct frame *mean, struct frame *frame)
{
    if (runs_other_command(&mean->runs)) {
        frame_note(frame,
                   "the baseline is the mean of different commands, such as '%.60s' and '%.60s'",
                   mean->runs.at[0]->target, runs_other_command(&mean->runs));
    } else if (mean->runs.count > 1) {
        frame_note(frame, "the baseline is the mean of %zu runs of: %s", mean->runs.count,
                   mean->target);
        runs_note_disturbances(mean, "in the baseline, ", frame);
    } else if (mean->interval && frame->interval) {
        frame_note(frame,
                   "the command took %.4g s, and %.4g s in the baseline (%+.1f%%); one run shows "
                   "no noise, so use -r to record the baseline",
                   seconds_of(frame->interval), seconds_of(mean->interval),
                   100 * ((double)frame->interval / (double)mean->interval - 1));
    }
}

static void note_differences(const struct frame *old, struct frame *frame)
{
    const char *model = frame->plan->machine->model, *old_model = old->plan->machine->model;

    if (*model && *old_model && strcmp(model, old_model) != 0)
        frame_note(frame,
                   "the baseline is from another CPU, %s, where a figure may mean something else",
                   old_model);
    if (*model && *old_model && !*frame->target != !*old->target)
        frame_note(frame, "the baseline is of %s",
                   *old->target ? old->target : "the whole machine");
}

void baseline_note(const struct baseline *baseline, struct frame *frame)
{
    const struct frame *mean = is_whole_run(frame) ? baseline->runs.mean : NULL;
    bool has_any = false;

    array_each (column, &frame->plan->columns)
        has_any |=
            column_is_listed(column) && (mean ? plan_column(mean->plan, column->metric.name) != NULL
                                              : window_with(baseline, column, ROW_TOTAL) != NULL);
    if (!has_any)
        frame_note(frame, "the baseline has none of these figures; name them with -P, -e or -M");
    else if (mean)
        note_runs(mean, frame);
    if (has_any && (mean || baseline->windows.count))
        note_differences(mean ? mean : baseline->windows.at->sum, frame);
    if (mean && steady_needs_explaining(&baseline->runs, frame))
        frame_note(frame, "a change may be steady though its 95%% interval excludes zero, as the "
                          "word allows for the number of figures tested, and for tiny changes");
}
