#include "perfstat/rows.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "event/event.h"
#include "event/figure.h"

#define MAX_ROWS 65536
#define MAX_CELLS 4000000 /* rows times counters */

/* One frame in the making. */
struct frame_builder {
    const struct block *block;
    const struct capture_counters *counters;
    struct frame *frame;
    bool printed[PLAN_MAX_COUNTERS];
    struct map cells;    /* the addresses of the counts that have a line */
    struct map runtimes; /* on a hybrid CPU, by row: the longest run time on each core type */
    struct arena arena;
};

/* Counts for a cgroup go to its row, whatever CPUs they are for. */
static enum row_kind kind_of_rows(const struct block *block)
{
    array_each (reading, &block->readings)
        if (*reading->cgroup)
            return ROW_CGROUP;
    return block->readings.at[0].kind;
}

static struct row *cgroup_row(struct frame *frame, const char *cgroup)
{
    char id[LINE_MAX_LENGTH + 1];
    int length = snprintf(id, sizeof id, "/%s", cgroup + strspn(cgroup, "/"));

    while (length > 1 && id[length - 1] == '/')
        id[--length] = '\0';
    return frame_row(frame, ROW_CGROUP, id, 0);
}

static struct row *row_of(struct frame *frame, const struct capture_reading *reading)
{
    int number = capture_label_number(reading);

    if (frame->whole == ROW_CGROUP)
        return cgroup_row(frame, reading->cgroup);
    if (frame->whole == ROW_TOTAL)
        return frame_row(frame, ROW_TOTAL, "total", 0);

    struct row *row = number < 0 ? frame_row(frame, reading->kind, reading->label, 0)
                                 : frame_numbered_row(frame, reading->kind, number, 0);
    const char *dash = strrchr(reading->label, '-');
    if (reading->kind == ROW_THREAD && dash && row->name == row->id)
        row->name = frame_text(
            frame, arena_strndup(&frame->arena, reading->label, (size_t)(dash - reading->label)));
    if (reading->cpus > row->cpus) /* a package's events are read on one CPU alone */
        row->cpus = reading->cpus;
    return row;
}

/* perf prints no enabled time. Only its ratios matter, so the interval can stand for it. */
static float nominal_time(const struct frame_builder *builder, int cpus)
{
    uint64_t interval = builder->block->interval ? builder->block->interval : NS_PER_SECOND;

    return (float)(seconds_of(interval) * (cpus ? cpus : 1));
}

/* To guess at a clock's unit could be wrong a million times over. */
static int check_unit(const struct capture_reading *reading, const struct capture_counter *counter,
                      struct error *error)
{
    const char *unit = reading->unit;

    if (!counter->is_clock || !*unit || !strcasecmp(unit, "msec") || !strcasecmp(unit, "ns"))
        return 0;
    return failure(error, EBADMSG, "'%.20s' is not perf's unit for %s, which is msec", unit,
                   counter->name);
}

/* Clocks were in milliseconds before they had a unit, and lately are whole nanoseconds. */
static double in_live_unit(const struct capture_reading *reading,
                           const struct capture_counter *counter, double value)
{
    bool is_old_clock = counter->is_clock && !*reading->unit && value != trunc(value);

    return is_old_clock || strcasecmp(reading->unit, "msec") == 0 ? round(value * NS_PER_MS)
                                                                  : value;
}

static int count_of(const struct frame_builder *builder, const struct capture_reading *reading,
                    struct count *count, struct error *error)
{
    const struct capture_counter *counter = &builder->counters->list.at[reading->counter];
    float enabled = nominal_time(builder, reading->cpus);

    *count = (struct count){.missing = reading->missing};
    /* A task that slept all along is "not counted" too, but for 100% of no time. */
    if (reading->missing == MISSING_UNSCHEDULED && reading->share < 1)
        count->enabled = count->blind = enabled;
    if (reading->missing)
        return 0;
    int status = digits_parse(&builder->block->line.digits, reading->value, reading->notation,
                              &count->value, error);
    count->value = in_live_unit(reading, counter, count->value);
    count->enabled = enabled;
    count->running = (float)(enabled * reading->share);
    if (counter->is_hardware && counters_are_all_zero(builder->counters))
        count->missing = MISSING_IMPLAUSIBLE;
    return status < 0 ? status : check_unit(reading, counter, error);
}

static void keep_runtime(struct frame_builder *builder, const struct row *row,
                         const struct capture_reading *reading)
{
    int type = builder->frame->plan->counters.at[reading->counter].core_type;
    double *runtimes = map_get(&builder->runtimes, (uintptr_t)row);

    if (!runtimes) {
        runtimes = arena_alloc(&builder->arena, MAX_CORE_TYPES, sizeof *runtimes);
        map_put(&builder->runtimes, (uintptr_t)row, runtimes);
    }
    if (type != ANY_CORE_TYPE && !reading->missing)
        runtimes[type] = fmax(runtimes[type], reading->runtime);
}

static int add_reading(struct frame_builder *builder, const struct capture_reading *reading,
                       struct error *error)
{
    struct frame *frame = builder->frame;
    struct count count;
    int status = count_of(builder, reading, &count, error);
    struct row *row = row_of(frame, reading);

    count_add(&row->counts[reading->counter], &count);
    if (frame->plan->machine->core_type_count > 1)
        keep_runtime(builder, row, reading);
    builder->printed[reading->counter] = true;
    map_put(&builder->cells, (uintptr_t)&row->counts[reading->counter], row);
    size_t rows = frame->rows[frame->whole].count;
    if (rows > MAX_ROWS || rows * frame->plan->counters.count > MAX_CELLS)
        return failure(error, E2BIG, "more than %d rows, or %d rows times events", MAX_ROWS,
                       MAX_CELLS);
    return status;
}

static struct count sum_of_modes(const struct count *user, const struct count *kernel)
{
    struct count sum =
        user->missing > kernel->missing || (!kernel->missing && user->running < kernel->running)
            ? *user
            : *kernel;

    if (!sum.missing)
        sum.value = user->value + kernel->value;
    return sum;
}

static void add_modes(struct frame_builder *builder)
{
    struct frame *frame = builder->frame;

    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        const struct capture_counter *counter = &builder->counters->list.at[i];
        size_t user = counter->user_part, kernel = counter->kernel_part;

        if (!counter->is_sum || builder->printed[i] || !builder->printed[user] ||
            !builder->printed[kernel])
            continue;
        array_each (row, &frame->rows[frame->whole])
            (*row)->counts[i] = sum_of_modes(&(*row)->counts[user], &(*row)->counts[kernel]);
        builder->printed[i] = true;
        frame_note(frame, "counts of user mode and of kernel mode were added, to cover both");
    }
}

static void add_elapsed_time(struct frame_builder *builder)
{
    struct frame *frame = builder->frame;

    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        if (frame->plan->counters.at[i].figure != FIGURE_DURATION || builder->printed[i] ||
            frame->whole != ROW_TOTAL || !frame->ends_command || !frame->interval)
            continue;
        frame->rows[ROW_TOTAL].at[0]->counts[i] =
            count_scaled((double)frame->interval, frame->interval, frame->interval);
        builder->printed[i] = true;
    }
}

static bool has_line(const struct frame_builder *builder, const struct row *row, size_t counter)
{
    return map_get(&builder->cells, (uintptr_t)&row->counts[counter]);
}

/* Other events may belong to a package, and perf prints those for only one of its CPUs. */
static bool is_due_in_every_row(const struct frame *frame, const struct capture_counter *counter)
{
    return row_kind_is_topology(frame->whole) && counter->core_type == ANY_CORE_TYPE &&
           event_generic_name(counter->name_in_all_modes) &&
           !figure_named(counter->name_in_all_modes);
}

/* A row whose line is missing, as in an excerpt, must not pass for one that counted 0. */
static void mark_absent_readings(const struct frame_builder *builder)
{
    struct frame *frame = builder->frame;

    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        if (!builder->printed[i] || !is_due_in_every_row(frame, &builder->counters->list.at[i]))
            continue;
        array_each (row, &frame->rows[frame->whole]) {
            float time = nominal_time(builder, (*row)->cpus);

            if (has_line(builder, *row, i))
                continue;
            (*row)->counts[i] =
                (struct count){.enabled = time, .blind = time, .missing = MISSING_UNSCHEDULED};
            frame_note(frame, "some rows have no line for an event that others have");
        }
    }
}

/* A summary must know that this run lacks the events of the file's other runs. */
static void mark_other_runs(const struct frame_builder *builder)
{
    struct frame *frame = builder->frame;

    array_each (row, &frame->rows[frame->whole])
        for (size_t i = 0; i < frame->plan->counters.count; i++)
            if (!builder->printed[i])
                (*row)->counts[i].enabled = (*row)->counts[i].blind =
                    nominal_time(builder, (*row)->cpus);
}

/* The labels of cores and dies start with their socket's. */
static void sum_sockets(struct frame *frame)
{
    array_each (row, &frame->rows[frame->whole]) {
        long number = *(*row)->id == 'S' ? strtol((*row)->id + 1, NULL, 10) : -1;

        if (number < 0 || number > INT_MAX)
            continue;
        struct row *socket = frame_numbered_row(frame, ROW_SOCKET, (int)number, 0);
        row_add(socket, *row, frame->plan);
        socket->cpus += (*row)->cpus;
    }
}

static bool has_ancestor(struct frame *frame, const struct row *row)
{
    char *path = xstrdup(row->id);
    bool found = strcmp(path, "/") != 0 && frame_find(frame, ROW_CGROUP, "/", 0);

    for (char *slash; !found && (slash = strrchr(path, '/')) > path;) {
        *slash = '\0';
        found = frame_find(frame, ROW_CGROUP, path, 0);
    }
    free(path);
    return found;
}

/* A cgroup's counts include those of the cgroups within it. One cgroup's tell nothing of another's.
 */
static void sum_outer_cgroups(const struct frame_builder *builder)
{
    struct frame *frame = builder->frame;
    struct row *total = frame_row(frame, ROW_TOTAL, "total", 0);
    bool is_partial[PLAN_MAX_COUNTERS] = {false};

    array_each (row, &frame->rows[ROW_CGROUP]) {
        if (has_ancestor(frame, *row))
            continue;
        row_add(total, *row, frame->plan);
        for (size_t i = 0; i < frame->plan->counters.count; i++)
            is_partial[i] |=
                builder->printed[i] && (*row)->counts[i].missing == MISSING_UNSUPPORTED;
    }
    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        if (is_partial[i] && !total->counts[i].missing) {
            total->counts[i] = (struct count){.missing = MISSING_UNSCHEDULED};
            frame_note(frame, "an event that only some cgroups counted has no total");
        }
    }
}

static bool has_top_down(const struct plan *plan)
{
    array_each (column, &plan->columns)
        if (*column->metric.parent && !column->missing)
            return true;
    return false;
}

static void add_notes(const struct frame_builder *builder)
{
    struct frame *frame = builder->frame;
    const struct block *block = builder->block;

    if (counters_are_all_zero(builder->counters))
        frame_note(frame, "every hardware count is 0, as under a hypervisor that only pretends "
                          "to have counters");
    else if (builder->counters->cpu_note)
        frame_note(frame, "%s", builder->counters->cpu_note);
    if (builder->counters->modes_note)
        frame_note(frame, "%s", builder->counters->modes_note);
    if (block->left_out > 0)
        frame_note(frame, "%zu counts are left out, as they are not per %s like the first",
                   block->left_out, row_kind_name(block->readings.at[0].kind));
    if (block->garbled_line)
        frame_note(frame,
                   "the count on line %ld is left out, as other output runs into it; perf stat -o "
                   "FILE keeps them apart",
                   block->garbled_line);
    if (block->numberless_line)
        frame_note(frame, "line %ld is left out, as it names an event but its count is no number",
                   block->numberless_line);
    if (block->follows_cut)
        frame_note(frame, "the first interval is left out, as it lacks its first lines");
    if (block->readings.at->timed && !block->interval)
        frame_note(frame,
                   "the interval that ends at %.3f s has no rates, as lines before it may be cut "
                   "and its length is unknown",
                   seconds_of(block->readings.at->time));
    if (block->has_top_down && !has_top_down(frame->plan))
        frame_note(frame, NO_TOP_DOWN_COUNTS);
    if (block->run.repeats > 1)
        frame_note(frame, "the counts are the means of %ld runs", block->run.repeats);
}

static void finish(struct frame_builder *builder)
{
    struct frame *frame = builder->frame;
    const struct block *block = builder->block;

    frame->time = block->time;
    frame->interval = block->interval;
    frame->timestamp = block->timestamp;
    frame->target = frame_text(frame, block->run.target);
    frame->ends_command = frame->is_summary = block_is_whole_command(block);
    add_notes(builder);
    mark_absent_readings(builder);
    add_modes(builder);
    add_elapsed_time(builder);
    if (frame->whole == ROW_TOTAL || frame->whole == ROW_THREAD)
        rows_unscale_hybrid(frame, block_scope(block), &builder->runtimes);
    mark_other_runs(builder);
    if (frame->whole == ROW_CORE || frame->whole == ROW_L3)
        sum_sockets(frame);
    if (frame->whole == ROW_CGROUP)
        sum_outer_cgroups(builder);
}

int rows_make_frame(const struct block *block, const struct capture_counters *counters,
                    struct plan *plan, const struct input *input, struct frame **frame,
                    struct error *error)
{
    struct frame_builder builder = {
        .block = block, .counters = counters, .frame = frame_new(plan, kind_of_rows(block))};
    int status = 0;

    for (size_t i = 0; status == 0 && i < block->readings.count; i++)
        if (add_reading(&builder, &block->readings.at[i], error) < 0)
            status = input_blame(input, block->readings.at[i].line, error);
    if (status == 0) {
        finish(&builder);
        *frame = frame_ref(builder.frame);
    }
    frame_unref(builder.frame);
    map_free(&builder.cells);
    map_free(&builder.runtimes);
    arena_free(&builder.arena);
    return status;
}
