/* Finds where intervals and runs begin and end, among whatever else was written to the file. */
#include "perfstat/block.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"

#define MAX_LINES_WITHOUT_COUNTS 1000000

/* What a line does to the block in hand. */
enum effect { GOES_ON, ENDS_WITH_LINE, ENDS_BEFORE_LINE };

static void clear(struct block *block)
{
    arena_free(&block->arena);
    block->gathered.count = block->given = block->left_out = 0;
    block->elapsed = 0;
    block->garbled_line = block->numberless_line = 0;
    block->is_gathered = block->tentative = block->takes_comments = block->has_top_down = false;
}

static void start_run(struct capture_run *run)
{
    *run = (struct capture_run){
        .origin = run->latest, .latest = run->latest, .surely_perf = run->surely_perf};
}

/* From the likes of "'system wide':", "process id '4121':" and "'make -j8' (5 runs):". */
static void describe_run(struct capture_run *run, const char *subject)
{
    const char *open = strchr(subject, '\''), *close = strrchr(subject, '\'');
    const char *name = open ? open + 1 : "";
    int length = close > open ? (int)(close - name) : 0;
    bool is_system = strncasecmp(subject, "'system wide'", strlen("'system wide'")) == 0;
    const char *noun = text_starts_with(subject, "process")  ? "PID "
                       : text_starts_with(subject, "thread") ? "TID "
                                                             : "";

    run->scope = is_system || text_starts_with(name, "CPU(s)") ? RUN_CPUS : RUN_TASKS;
    snprintf(run->target, sizeof run->target, "%s%.*s", noun, is_system ? 0 : length, name);
    run->is_of_command = run->scope == RUN_TASKS && !*noun;
    run->repeats = close && text_starts_with(close, "' (") ? strtol(close + 3, NULL, 10) : 0;
    run->in_report = true;
}

static enum effect take_marker(struct block *block)
{
    struct capture_run *run = &block->next_run;

    run->surely_perf = true;
    if (block->gathered.count > 0)
        return ENDS_BEFORE_LINE;
    if (block->line.type == LINE_STARTED) {
        start_run(run);
        run->started = block->line.time;
        run->start_is_known = true;
    } else {
        if (run->in_report)
            start_run(run);
        describe_run(run, block->line.subject);
    }
    return GOES_ON;
}

static enum effect take_elapsed(struct block *block)
{
    if (block->gathered.count == 0) {
        start_run(&block->next_run);
        return GOES_ON;
    }
    block->next_run.surely_perf = true;
    block->elapsed = block->line.time;
    return block->gathered.at[0].timed ? ENDS_BEFORE_LINE : ENDS_WITH_LINE;
}

/*
 * Most runs are told apart once they are all gathered. A stream of runs of -x or -j must not wait
 * for that, so there the return of the first event ends a run.
 */
static bool belongs(const struct block *block, const struct capture_reading *reading)
{
    const struct capture_reading *first = block->gathered.at;

    if (reading->timed || first->timed)
        return reading->timed && first->timed && reading->time == first->time;
    return block->next_run.in_report || block->tentative || reading->share < 1 ||
           !reading_recurs(reading, first);
}

static const char *keep(struct block *block, const char *text)
{
    return text && *text ? arena_strdup(&block->arena, text) : "";
}

static void add_reading(struct block *block, const struct capture_reading *reading, long line)
{
    struct capture_reading *copy = array_push(&block->gathered);

    *copy = *reading;
    copy->line = line;
    copy->bad_share = NULL; /* check_line refuses it */
    copy->after_gap = block->after_gap;
    copy->label = keep(block, reading->label);
    copy->cgroup = keep(block, reading->cgroup);
    copy->event = keep(block, reading->event);
    copy->unit = keep(block, reading->unit);
    copy->pmu = keep(block, reading->pmu);
    copy->value = keep(block, reading->value);
    block->takes_comments = true;
    block->after_gap = false;
    block->lines_without_counts = 0;
}

static enum effect take_reading(struct block *block, long line)
{
    const struct capture_reading *reading = &block->line.reading;
    struct capture_run *run = &block->next_run;
    bool tentative = block->line.type != LINE_READING && !run->in_report;

    if (tentative && (block->line.type == LINE_POSSIBLE_READING ||
                      (block->gathered.count > 0 && !block->tentative)))
        return GOES_ON;
    run->surely_perf |= !tentative;
    if (block->gathered.count > 0 && (tentative != block->tentative || !belongs(block, reading)))
        return ENDS_BEFORE_LINE;
    if (run->timed && !reading->timed)
        return GOES_ON;
    if (block->gathered.count > 0 && reading->kind != block->gathered.at[0].kind) {
        block->left_out++;
        return GOES_ON;
    }
    if (run->timed && run->origin + reading->time <= run->latest)
        start_run(run);
    block->tentative = tentative;
    add_reading(block, reading, line);
    return GOES_ON;
}

/* With -x and -j, a line that holds only a metric is still perf's. */
static bool is_gap(const struct capture_line *line)
{
    return !strchr(line->clean, '{') && !(*line->separator && strstr(line->clean, line->separator));
}

static enum effect take_line(struct block *block, long number)
{
    struct capture_line *line = &block->line;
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
            block->gathered.at[block->gathered.count - 1].share = line->reading.share;
        block->takes_comments = took_comments;
        break;
    case LINE_GARBLED:
        /* After intervals, this is perf's own "summary," before a total that is skipped anyway. */
        if (!block->gathered.count || !block->gathered.at->timed)
            block->garbled_line = number;
        break;
    case LINE_OTHER: block->after_gap |= is_gap(line); break;
    }
    if (block->next_run.in_report ? line->type == LINE_OTHER && capture_text_lacks_number(line)
                                  : line->type != LINE_GARBLED && capture_csv_lacks_number(line))
        block->numberless_line = number;
    return GOES_ON;
}

/* Blocks from what was gathered */

/* The first reading of the interval that ended this one, or NULL. */
static const struct capture_reading *next_interval(const struct block *block)
{
    const struct capture_reading *next = &block->line.reading, *first = block->readings.at;

    return line_has_reading(&block->line) && next->timed &&
                   (!first->timed || next->time > first->time)
               ? next
               : NULL;
}

/* False for an interval that lacks its first lines, as it would give a total of some CPUs only. */
static bool time_interval(struct block *block)
{
    const struct capture_reading *first = block->readings.at, *next = next_interval(block);
    struct capture_run *run = &block->next_run;
    uint64_t length = run->origin + first->time - run->latest;
    bool is_cut = !run->period && !run->started && next && first->kind != ROW_THREAD &&
                  !reading_recurs(first, next);

    if (is_cut) /* A lone line may have lost the first digits of its time. */
        run->start_is_known = block->readings.count > 1;
    else
        block->interval = block_interval_length(block, length, next ? next->time - first->time : 0);
    block->follows_cut = !is_cut && run->timed && !run->last_size;
    run->latest += run->latest < BLOCK_LATEST_TIME ? length : 0;
    run->last_size = is_cut ? 0 : block->readings.count;
    run->last_reading = reading_hash(&first[block->readings.count - 1]);
    return !is_cut;
}

/* False for lines that only look like a run. */
static bool time_run(struct block *block)
{
    struct capture_run *run = &block->next_run;
    bool has_footer = block->elapsed > 0;
    bool is_cut_line =
        block->readings.count == 1 && block->readings.at->line == 1 && next_interval(block);

    if (is_cut_line || (block->tentative && run->surely_perf && !has_footer &&
                        !run_is_believable(block->readings)))
        return false;
    block->interval = has_footer && block_is_last_gathered(block) ? block->elapsed
                                                                  : block_counted_duration(block);
    block->follows_cut = false;
    run->latest += run->latest < BLOCK_LATEST_TIME ? block->interval : 0;
    return true;
}

/* Makes a block of the next interval or run that was gathered. False if that is left out. */
static bool give_block(struct block *block)
{
    reading_span rest = {block->gathered.at + block->given, block->gathered.count - block->given};
    struct capture_run *run = &block->next_run;
    bool timed = rest.at->timed;

    block->readings =
        (reading_span){rest.at, timed ? rest.count : first_run_length(rest, block->tentative)};
    block->given += block->readings.count;
    bool is_whole = timed ? time_interval(block) : time_run(block);

    block->time = run->latest;
    block->timestamp = run->started ? run->started + (run->latest - run->origin) : 0;
    block->run = *run;
    run->timed |= timed;
    if (!timed && is_whole)
        start_run(run);
    return is_whole;
}

/* Half an interval would give a total that lacks some CPUs. Threads come and go anyway. */
static int check_last(const struct block *block, const struct input *input, struct error *error)
{
    const struct capture_reading *first = block->gathered.at,
                                 *last = &first[block->gathered.count - 1];
    const struct capture_run *run = &block->next_run;
    bool ends_midline = input->unended && block->lines_without_counts == 0 &&
                        reading_hash(last) != run->last_reading;

    if (!run->last_size || first->kind == ROW_THREAD ||
        (block->gathered.count >= run->last_size && !ends_midline))
        return 1;
    error_set(error, "the last interval is cut short");
    return input_blame(input, first->line, error);
}

static int check_limits(const struct block *block, const struct input *input, struct error *error)
{
    if (block->gathered.count > BLOCK_MAX_READINGS)
        error_set(error, "an interval has more than %d counts", BLOCK_MAX_READINGS);
    else if (block->lines_without_counts > MAX_LINES_WITHOUT_COUNTS)
        error_set(error, "no perf stat counts in %d lines", MAX_LINES_WITHOUT_COUNTS);
    else
        return 0;
    return input_blame(input, input->position.line, error);
}

/* On a hybrid CPU, to skip such a line or to guess its share would change the total. */
static int check_line(const struct capture_line *line, const struct input *input,
                      struct error *error)
{
    const struct capture_reading *reading = &line->reading;

    if (line->type != LINE_READING || reading->missing)
        return 0;
    if (reading->bad_share)
        error_set(error, "'%.20s' is not perf's percentage of the time counted, such as 40.00",
                  reading->bad_share);
    else if (line->has_wide_digits && reading->kind != ROW_THREAD) /* a name may have them */
        error_set(error, "the line has full-width digits, which perf never prints");
    else
        return 0;
    return input_blame(input, input->position.line, error);
}

/* Gives 1 once a line or the end of the file has ended some readings. */
static int gather(struct block *block, struct input *input, struct error *error)
{
    enum effect effect = GOES_ON;
    const char *text = "";

    while (effect == GOES_ON) {
        int status = check_limits(block, input, error);

        if (status == 0)
            status = input_read(input, &text, error);
        if (status < 0 || (status == 0 && block->gathered.count == 0))
            return status;
        if (status == 0) {
            block->line.type = LINE_OTHER;
            return check_last(block, input, error);
        }
        block->lines_without_counts++;
        capture_line_parse(&block->line, text);
        effect = take_line(block, input->position.line);
        if (effect != ENDS_BEFORE_LINE && (status = check_line(&block->line, input, error)) < 0)
            return status;
        block->has_top_down |= effect == GOES_ON && block->line.has_top_down;
    }
    if (effect == ENDS_BEFORE_LINE)
        input_unread(input);
    return 1;
}

bool block_is_last_gathered(const struct block *block)
{
    return block->given == block->gathered.count;
}

int block_read(struct block *block, struct input *input, struct error *error)
{
    do {
        if (block->is_gathered && block_is_last_gathered(block))
            clear(block);
        int status = block->is_gathered ? 1 : gather(block, input, error);

        if (status <= 0)
            return status;
        block->is_gathered = true;
    } while (!give_block(block));
    return 1;
}

enum run_scope block_scope(const struct block *block)
{
    const struct capture_reading *first = block->readings.at;

    if (first->kind == ROW_THREAD)
        return RUN_TASKS;
    return first->kind != ROW_TOTAL || *first->cgroup ? RUN_CPUS : block->run.scope;
}

bool block_is_whole_command(const struct block *block)
{
    return block->run.is_of_command && !block->readings.at->timed;
}

void block_resume(struct block *block, const struct capture_run *run)
{
    clear(block);
    block->next_run = *run;
    block->lines_without_counts = 0;
}

void block_free(struct block *block)
{
    arena_free(&block->arena);
    array_free(&block->gathered);
}
