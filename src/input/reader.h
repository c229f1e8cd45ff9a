/* What a kind of file implements for a replay. Its struct starts with a struct reader. */
#pragma once

#include "hwtop/frame.h"
#include "hwtop/replay.h"
#include "input/input.h"

struct reader;

struct reader_ops {
    /* Reads a seekable file through once, before anything else, and calls reader_index. */
    int (*survey)(struct reader *reader, struct error *error);

    /* Gives 1 and a frame, or 0 at the end. -EAGAIN says to wait for the input. */
    int (*read)(struct reader *reader, struct frame **frame, struct error *error);

    /* Forgets what it has read ahead. The input is at the mark of this bookmark. */
    void (*resume)(struct reader *reader, size_t bookmark);

    void (*close)(struct reader *reader);
};

/* A place where reading can resume, and the time of the first frame after it. */
struct bookmark {
    struct mark mark;
    uint64_t time;
};

struct reader {
    const struct reader_ops *ops;
    struct input *input;
    const struct catalog *catalog;
    const struct replay_request *request;
    struct timeline timeline;
    ARRAY(struct bookmark) bookmarks;
    uint64_t wanted; /* frames that end before this time may be skipped */
    int percent;     /* of the survey, as last reported */
};

/* Looks at the first line to tell the kind of file, and surveys it. May wait for a stream. */
int reader_open(const struct catalog *catalog, const struct replay_request *request,
                struct reader **reader, struct error *error);
void reader_close(struct reader *reader);

/* Goes back to a frame that ends at or before this time. */
int reader_seek(struct reader *reader, uint64_t time, struct error *error);

/* Counts a frame. Reading can resume at mark, unless it is NULL. True if that adds a bookmark. */
bool reader_index(struct reader *reader, uint64_t time, const struct mark *mark);

/* The kinds */

bool recording_starts_with(const char *line);
struct reader *recording_new(void);
struct reader *capture_new(void);
