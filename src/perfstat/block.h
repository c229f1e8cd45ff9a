/*
 * Groups a capture's readings into blocks for the reader. A block makes one frame: it is an
 * interval of -I, or a whole run. Other programs' output may stand anywhere between the readings.
 */
#pragma once

#include "input/input.h"
#include "perfstat/line.h"

#define BLOCK_MAX_READINGS 500000

enum run_scope { RUN_UNKNOWN, RUN_TASKS, RUN_CPUS };

/* What a file has said of the run of perf that it is in. A copy lets reading resume there. */
struct run {
    uint64_t origin;  /* the frame time at which it began; runs are laid end to end */
    uint64_t latest;  /* the end of the last block */
    uint64_t started; /* in nanoseconds since 1970; 0 if unknown */
    enum run_scope scope;
    char target[128];
    long repeats;     /* by -r; else 0 */
    bool timed;       /* it has had intervals, so totals that follow only repeat them */
    bool in_report;   /* between a header and the elapsed time */
    bool surely_perf; /* the file has shown what is surely perf's */
    size_t last_size; /* the readings of its last interval */
};

/* Start with a zeroed one. */
struct block {
    ARRAY(struct reading) readings; /* all of one kind of row */
    uint64_t time, interval, timestamp;
    size_t left_out;   /* readings for another kind of row */
    long garbled_line; /* the line of a reading that could not be told from other output; or 0 */
    struct run run;    /* as of these readings */

    /* The rest is private. */
    struct arena arena;
    struct capture_line line;
    struct run next_run;
    bool complete, takes_comments;
    bool tentative; /* its readings may be another program's output */
    long lines_without_counts;
};

/* Gives 1 once the block holds the next frame's readings, or else what input_read gave. */
int block_read(struct block *block, struct input *input, struct error *error);

/* What its readings count, as far as the header or the labels tell. */
enum run_scope block_scope(const struct block *block);

/* Goes on from a block's next_run, with the input at the line after that block. */
void block_resume(struct block *block, const struct run *run);

void block_free(struct block *block);
