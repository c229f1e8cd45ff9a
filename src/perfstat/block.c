/* Finds where intervals and runs begin and end, among whatever else was written to the file. */
#include "perfstat/block.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MAX_LINES_WITHOUT_COUNTS 1000000
#define LATEST_TIME (UINT64_C(1) << 60)

/* What a line does to the block in hand. */
enum effect { GOES_ON, ENDS_WITH_LINE, ENDS_BEFORE_LINE };

static void clear(struct block *block)
{
    arena_free(&block->arena);
    block->readings.count = block->left_out = 0;
    block->interval = 0;
    block->garbled_line = 0;
    block->complete = block->tentative = block->takes_comments = false;
}

static void start_run(struct run *run)
{
    *run =
        (struct run){.origin = run->latest, .latest = run->latest, .surely_perf = run->surely_perf};
}

/* From the likes of "'system wide':", "process id '4121':" and "'make -j8' (5 runs):". */
static void describe_run(struct run *run, const char *subject)
{
    const char *open = strchr(subject, '\''), *close = strrchr(subject, '\'');
    const char *name = open ? open + 1 : "";
    int length = close > open ? (int)(close - name) : 0;
    bool is_system = strncasecmp(subject, "'system wide'", strlen("'system wide'")) == 0;
    const char *noun = strncmp(subject, "process", strlen("process")) == 0 ? "PID "
                       : strncmp(subject, "thread", strlen("thread")) == 0 ? "TID "
                                                                           : "";

    run->scope = is_system || strncmp(name, "CPU(s)", strlen("CPU(s)")) == 0 ? RUN_CPUS : RUN_TASKS;
    snprintf(run->target, sizeof run->target, "%s%.*s", noun, is_system ? 0 : length, name);
    run->repeats = close && strncmp(close, "' (", 3) == 0 ? strtol(close + 3, NULL, 10) : 0;
    run->in_report = true;
}

/* What only looked like counts gives way to what is surely perf's. */
static void drop_tentative(struct block *block)
{
    if (block->tentative)
        clear(block);
    block->next_run.surely_perf = true;
}

static enum effect take_marker(struct block *block)
{
    struct run *run = &block->next_run;

    drop_tentative(block);
    if (block->readings.count > 0)
        return ENDS_BEFORE_LINE;
    if (block->line.type == LINE_STARTED) {
        start_run(run);
        run->started = block->line.time;
    } else {
        if (run->in_report)
            start_run(run);
        describe_run(run, block->line.subject);
    }
    return GOES_ON;
}

static enum effect take_elapsed(struct block *block)
{
    if (block->readings.count == 0) {
        start_run(&block->next_run);
        return GOES_ON;
    }
    block->next_run.surely_perf = true;
    block->interval = block->line.time;
    return block->readings.at[0].timed ? ENDS_BEFORE_LINE : ENDS_WITH_LINE;
}

/*
 * Without headers, only its first count tells that a run has begun. An event also recurs when
 * it is in several groups, but those seldom fit the counters at once.
 */
static bool starts_over(const struct block *block, const struct reading *reading)
{
    const struct reading *first = block->readings.at;

    return !block->next_run.in_report && !block->tentative && reading->share == 1 &&
           strcmp(reading->event, first->event) == 0 && strcmp(reading->pmu, first->pmu) == 0 &&
           strcmp(reading->label, first->label) == 0 && strcmp(reading->cgroup, first->cgroup) == 0;
}

static bool belongs(const struct block *block, const struct reading *reading)
{
    const struct reading *first = block->readings.at;

    if (reading->timed || first->timed)
        return reading->timed && first->timed && reading->time == first->time;
    return !starts_over(block, reading);
}

static const char *keep(struct block *block, const char *text)
{
    return text && *text ? arena_strdup(&block->arena, text) : "";
}

static void add_reading(struct block *block, const struct reading *reading, long line)
{
    struct reading *copy = array_push(&block->readings);

    *copy = *reading;
    copy->line = line;
    copy->label = keep(block, reading->label);
    copy->cgroup = keep(block, reading->cgroup);
    copy->event = keep(block, reading->event);
    copy->unit = keep(block, reading->unit);
    copy->pmu = keep(block, reading->pmu);
    copy->value = keep(block, reading->value);
    block->takes_comments = true;
    block->lines_without_counts = 0;
}

static enum effect take_reading(struct block *block, long line)
{
    const struct reading *reading = &block->line.reading;
    struct run *run = &block->next_run;
    bool tentative = block->line.type != LINE_READING && !run->in_report;

    if (tentative && (block->line.type == LINE_POSSIBLE_READING ||
                      (block->readings.count > 0 && !block->tentative)))
        return GOES_ON;
    if (!tentative)
        drop_tentative(block);
    if (block->readings.count > 0 && !belongs(block, reading))
        return ENDS_BEFORE_LINE;
    if (run->timed && !reading->timed)
        return GOES_ON;
    if (block->readings.count > 0 && reading->kind != block->readings.at[0].kind) {
        block->left_out++;
        return GOES_ON;
    }
    if (run->timed && run->origin + reading->time <= run->latest)
        start_run(run);
    block->tentative = tentative;
    add_reading(block, reading, line);
    return GOES_ON;
}

static enum effect take_line(struct block *block, long number)
{
    const struct capture_line *line = &block->line;
    bool took_comments = block->takes_comments;

    block->takes_comments = false;
    switch (line->type) {
    case LINE_READING:
    case LINE_LIKELY_READING:
    case LINE_POSSIBLE_READING: return take_reading(block, number);
    case LINE_STARTED:
    case LINE_HEADER: return take_marker(block);
    case LINE_ELAPSED: return take_elapsed(block);
    case LINE_COMMENT:
        if (took_comments && line->reading.share < 1)
            block->readings.at[block->readings.count - 1].share = line->reading.share;
        block->takes_comments = took_comments;
        break;
    case LINE_GARBLED: block->garbled_line = number; break;
    case LINE_OTHER: break;
    }
    return GOES_ON;
}

/* perf's own clock event, for layouts that print no elapsed time. */
static uint64_t duration_of(const struct block *block)
{
    struct error ignored;
    double duration;

    array_each (reading, &block->readings)
        if (strncmp(reading->event, "duration_time", strlen("duration_time")) == 0 &&
            digits_parse(&block->line.digits, reading->value, NOTATION_WHOLE, &duration,
                         &ignored) == 0 &&
            duration < (double)LATEST_TIME)
            return (uint64_t)duration;
    return 0;
}

static int complete(struct block *block)
{
    const struct reading *first = block->readings.at;
    struct run *run = &block->next_run;

    if (first->timed)
        block->interval = run->origin + first->time - run->latest;
    else if (block->interval == 0)
        block->interval = duration_of(block);
    if (run->latest < LATEST_TIME)
        run->latest += block->interval;
    block->time = run->latest;
    block->timestamp = run->started ? run->started + (run->latest - run->origin) : 0;
    block->run = *run;
    block->complete = true;
    run->timed = first->timed;
    run->last_size = block->readings.count;
    if (!first->timed)
        start_run(run);
    return 1;
}

/* Half an interval would give a total that lacks some CPUs. Threads come and go anyway. */
static int complete_last(struct block *block, const struct input *input, struct error *error)
{
    const struct reading *first = block->readings.at;
    const struct run *run = &block->next_run;

    if (block->readings.count == 0 || (block->tentative && run->surely_perf))
        return 0;
    if (!run->timed || first->kind == ROW_THREAD || block->readings.count >= run->last_size)
        return complete(block);
    error_set(error, "the last interval is cut short");
    return input_blame(input, first->line, error);
}

static int check_limits(const struct block *block, const struct input *input, struct error *error)
{
    if (block->readings.count > BLOCK_MAX_READINGS)
        error_set(error, "an interval has more than %d counts", BLOCK_MAX_READINGS);
    else if (block->lines_without_counts > MAX_LINES_WITHOUT_COUNTS)
        error_set(error, "no perf stat counts in %d lines", MAX_LINES_WITHOUT_COUNTS);
    else
        return 0;
    return input_blame(input, input->position.line, error);
}

int block_read(struct block *block, struct input *input, struct error *error)
{
    enum effect effect = GOES_ON;
    const char *text = "";

    if (block->complete)
        clear(block);
    while (effect == GOES_ON) {
        int status = check_limits(block, input, error);

        if (status == 0)
            status = input_read(input, &text, error);
        if (status <= 0)
            return status < 0 ? status : complete_last(block, input, error);
        block->lines_without_counts++;
        capture_line_parse(&block->line, text);
        effect = take_line(block, input->position.line);
    }
    if (effect == ENDS_BEFORE_LINE)
        input_unread(input);
    return complete(block);
}

enum run_scope block_scope(const struct block *block)
{
    const struct reading *first = block->readings.at;

    if (first->kind == ROW_THREAD)
        return RUN_TASKS;
    return first->kind != ROW_TOTAL || *first->cgroup ? RUN_CPUS : block->run.scope;
}

void block_resume(struct block *block, const struct run *run)
{
    clear(block);
    block->next_run = *run;
    block->lines_without_counts = 0;
}

void block_free(struct block *block)
{
    arena_free(&block->arena);
    array_free(&block->readings);
}
