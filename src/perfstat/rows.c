#include "perfstat/rows.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_ROWS 65536
#define MAX_CELLS 4000000 /* rows times counters */

/* One frame in the making. */
struct frame_builder {
    const struct block *block;
    const struct capture_counters *counters;
    struct frame *frame;
    bool printed[PLAN_MAX_COUNTERS];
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

static struct row *row_of(struct frame *frame, const struct reading *reading)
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

    return (float)((double)interval / NS_PER_SECOND * (cpus ? cpus : 1));
}

/* Clocks were in milliseconds before they had a unit, and lately are whole nanoseconds. */
static double in_live_unit(const struct reading *reading, const struct capture_counter *counter,
                           double value)
{
    bool is_old_clock = counter->is_clock && !*reading->unit && value != trunc(value);

    return is_old_clock || strcasecmp(reading->unit, "msec") == 0 ? round(value * NS_PER_MS)
                                                                  : value;
}

static int count_of(const struct frame_builder *builder, const struct reading *reading,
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
    return status;
}

static int add_reading(struct frame_builder *builder, const struct reading *reading,
                       struct error *error)
{
    struct frame *frame = builder->frame;
    struct count count;
    int status = count_of(builder, reading, &count, error);

    count_add(&row_of(frame, reading)->counts[reading->counter], &count);
    builder->printed[reading->counter] = true;
    size_t rows = frame->rows[frame->whole].count;
    if (rows > MAX_ROWS || rows * frame->plan->counters.count > MAX_CELLS)
        return failure(error, E2BIG, "more than %d rows, or %d rows times events", MAX_ROWS,
                       MAX_CELLS);
    return status;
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

/* A cgroup's counts include those of the cgroups within it. */
static void sum_outer_cgroups(struct frame *frame)
{
    struct row *total = frame_row(frame, ROW_TOTAL, "total", 0);

    array_each (row, &frame->rows[ROW_CGROUP])
        if (!has_ancestor(frame, *row))
            row_add(total, *row, frame->plan);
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
    if (block->left_out > 0)
        frame_note(frame, "%zu counts are left out, as they are not per %s like the first",
                   block->left_out, row_kind_name(block->readings.at[0].kind));
    if (block->garbled_line)
        frame_note(frame,
                   "the count on line %ld is left out, as other output runs into it; perf stat -o "
                   "FILE keeps them apart",
                   block->garbled_line);
    if (block->run.repeats > 1)
        frame_note(frame, "the counts are the means of %ld runs", block->run.repeats);
}

static void finish(const struct frame_builder *builder)
{
    struct frame *frame = builder->frame;
    const struct block *block = builder->block;

    frame->time = block->time;
    frame->interval = block->interval;
    frame->timestamp = block->timestamp;
    frame->target = frame_text(frame, block->run.target);
    add_notes(builder);
    if (frame->whole == ROW_TOTAL || frame->whole == ROW_THREAD)
        rows_unscale_hybrid(frame, block_scope(block));
    mark_other_runs(builder);
    if (frame->whole == ROW_CORE || frame->whole == ROW_L3)
        sum_sockets(frame);
    if (frame->whole == ROW_CGROUP)
        sum_outer_cgroups(frame);
}

int rows_make_frame(const struct block *block, const struct capture_counters *counters,
                    struct plan *plan, const struct input *input, struct frame **frame,
                    struct error *error)
{
    struct frame_builder builder = {block, counters, frame_new(plan, kind_of_rows(block)), {false}};

    array_each (reading, &block->readings) {
        if (add_reading(&builder, reading, error) < 0) {
            frame_unref(builder.frame);
            return input_blame(input, reading->line, error);
        }
    }
    finish(&builder);
    *frame = builder.frame;
    return 0;
}
