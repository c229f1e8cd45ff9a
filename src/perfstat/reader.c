/* A file's first pass learns its events and how it writes numbers. A stream has only one pass. */
#include "perfstat/reader.h"

#include <errno.h>

#include "perfstat/rows.h"

struct capture {
    struct reader reader;
    struct block block;
    struct capture_counters counters;
    struct plan *plan;
    ARRAY(struct capture_run) runs; /* one for each seek point */
};

static int refuse(const struct capture *capture, struct error *error)
{
    const struct block *block = &capture->block;

    error_set(error, block->has_top_down ? NO_TOP_DOWN_COUNTS
                     : block->next_run.surely_perf
                         ? "perf stat printed no counts; run it without --metric-only or --null"
                         : "this is neither a recording nor perf stat output with counts in it");
    return input_blame(capture->reader.input, 1, error);
}

static void observe_digits(struct block *block)
{
    array_each (reading, &block->readings)
        if (!reading->missing)
            digits_observe(&block->line.digits, reading->value, reading->notation);
}

static int check_number(const struct block *block, const struct capture_reading *reading,
                        struct error *error)
{
    return reading->missing ? 0
                            : digits_parse(&block->line.digits, reading->value, reading->notation,
                                           &(double){0}, error);
}

/* Keeps the first number that cannot be read yet: the rest of the file may settle it. */
static void keep_first_unparsed(struct capture *capture, struct capture_reading *unparsed)
{
    struct error ignored;

    array_each (reading, &capture->block.readings) {
        if (unparsed->line && check_number(&capture->block, unparsed, &ignored) < 0)
            return;
        unparsed->line = 0;
        if (check_number(&capture->block, reading, &ignored) < 0) {
            *unparsed = *reading;
            unparsed->value = arena_strdup(&capture->counters.arena, reading->value);
        }
    }
}

static int build_index(struct reader *reader, struct error *error)
{
    struct capture *capture = (struct capture *)reader;
    struct block *block = &capture->block;
    struct position position = reader->input->position;
    struct capture_run run = {0};
    struct capture_reading unparsed = {0};
    bool can_resume = true;
    int status;

    while ((status = block_read(block, reader->input, error)) > 0) {
        if (counters_add_block(&capture->counters, block, reader->input, error) < 0)
            return -EBADMSG;
        observe_digits(block);
        keep_first_unparsed(capture, &unparsed);
        if (reader_add_to_index(reader, block->time, can_resume ? &position : NULL))
            *array_push(&capture->runs) = run;
        can_resume = block_is_last_gathered(block);
        run = block->next_run;
        position = input_next_position(reader->input);
    }
    if (unparsed.line && check_number(block, &unparsed, error) < 0)
        return input_blame(reader->input, unparsed.line, error);
    block->file_is_long = reader->timeline.frames > 2;
    if (reader->timeline.frames > 0)
        return 0; /* any damage is met again, and told, when the replay gets there */
    return status < 0 ? status : refuse(capture, error);
}

static int update_plan(struct capture *capture, struct error *error)
{
    const struct reader *reader = &capture->reader;

    if (!capture->counters.changed)
        return 0;
    plan_unref(capture->plan);
    capture->plan = NULL;
    return counters_make_plan(&capture->counters, reader->catalog, reader->request->cpu_model,
                              &capture->plan, error);
}

static int read_frame(struct reader *reader, struct frame **frame, struct error *error)
{
    struct capture *capture = (struct capture *)reader;
    struct block *block = &capture->block;
    int status = block_read(block, reader->input, error);

    if (status == 0 && !capture->plan)
        return refuse(capture, error);
    if (status <= 0)
        return status;
    observe_digits(block);
    status = counters_add_block(&capture->counters, block, reader->input, error);
    if (status == 0)
        status = update_plan(capture, error);
    if (status == 0)
        status =
            rows_make_frame(block, &capture->counters, capture->plan, reader->input, frame, error);
    return status < 0 ? status : 1;
}

static void resume(struct reader *reader, size_t seek_point)
{
    struct capture *capture = (struct capture *)reader;

    block_resume(&capture->block, &capture->runs.at[seek_point]);
}

static void close_capture(struct reader *reader)
{
    struct capture *capture = (struct capture *)reader;

    block_free(&capture->block);
    counters_free(&capture->counters);
    plan_unref(capture->plan);
    array_free(&capture->runs);
    free(capture);
}

struct reader *perfstat_reader_new(void)
{
    static const struct reader_ops ops = {build_index, read_frame, resume, close_capture};
    struct capture *capture = xcalloc(1, sizeof *capture);

    capture->reader.ops = &ops;
    return &capture->reader;
}
