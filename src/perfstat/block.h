/*
 * Groups a capture's readings into blocks for the reader. A block makes one frame: it is an
 * interval of -I, or a whole run. Other programs' output may stand anywhere between the readings.
 */
#pragma once

#include "input/input.h"
#include "perfstat/runs.h"

#define BLOCK_MAX_READINGS 500000
#define BLOCK_LATEST_TIME (UINT64_C(1) << 60)

enum run_scope { RUN_UNKNOWN, RUN_TASKS, RUN_CPUS };

/* What a file has said of the run of perf that it is in. A copy lets reading resume there. */
struct capture_run {
    uint64_t origin;  /* the frame time at which it began; runs are laid end to end */
    uint64_t latest;  /* the end of the last block */
    uint64_t started; /* in nanoseconds since 1970; 0 if unknown */
    enum run_scope scope;
    char target[128];
    bool is_of_command;    /* perf launched it, so the counts are those of one whole job */
    long repeats;          /* by -r; else 0 */
    bool timed;            /* it has had intervals, so totals that follow only repeat them */
    bool in_report;        /* between a header and the elapsed time */
    bool surely_perf;      /* the file has shown what is surely perf's */
    bool start_is_known;   /* its next interval began at the time in latest */
    uint64_t period;       /* of -I; 0 before the first interval */
    size_t last_size;      /* the readings of its last interval */
    uint64_t last_reading; /* the hash of that interval's last one */
};

/* Start with a zeroed one. */
struct block {
    reading_span readings; /* all of one kind of row */
    uint64_t time, interval, timestamp;
    size_t left_out;      /* readings for another kind of row */
    long numberless_line; /* the line of a reading with no number in it; or 0 */
    long garbled_line;    /* the line of a reading that could not be told from other output; or 0 */
    bool follows_cut;     /* the interval before it lacked its first lines, and was left out */
    bool has_top_down;    /* perf printed shares that it derived */
    struct capture_run run; /* as of these readings */
    bool file_is_long;      /* The reader sets it if the file is known to have over two blocks. */

    /* The rest is private. */
    struct arena arena;
    struct capture_line line;
    struct capture_run next_run;
    ARRAY(struct capture_reading) gathered; /* to a line that ends them; maybe several runs */
    size_t given;                           /* how many of those have been in a block */
    uint64_t elapsed;                       /* by the footer that ended them; or 0 */
    bool is_gathered, takes_comments, after_gap;
    bool tentative; /* they have no header, and may be another program's output */
    long lines_without_counts;
};

/* Gives 1 once the block holds the next frame's readings, or else what input_read gave. */
int block_read(struct block *block, struct input *input, struct error *error);

/* What its readings count, as far as the header or the labels tell. */
enum run_scope block_scope(const struct block *block);

/* Whether it is one whole run of a command that perf launched. */
bool block_is_whole_command(const struct block *block);

/* Whether reading can resume after this block: no later run's lines have been read with it. */
bool block_is_last_gathered(const struct block *block);

/* Goes on from such a block's next_run, with the input at the line after that block. */
void block_resume(struct block *block, const struct capture_run *run);

void block_free(struct block *block);

/* For block.c, from interval.c. Both give 0 for a length that is unknown. */

/* The count of perf's own clock event, duration_time. */
uint64_t block_counted_duration(const struct block *block);

/* length is the time since the last timestamp, and next the time until the next one, or 0. */
uint64_t block_interval_length(struct block *block, uint64_t length, uint64_t next);
