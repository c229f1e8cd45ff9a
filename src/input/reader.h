/*
 * The interface between a replay and a file format. A format's struct starts with a struct reader.
 * A seekable file is read twice: first to index it, then to make its frames.
 */
#pragma once

#include "hwtop/frame.h"
#include "hwtop/replay.h"
#include "input/input.h"

struct reader;

struct reader_ops {
    /* Reads a seekable file through once, before anything else, and calls reader_add_to_index. */
    int (*build_index)(struct reader *reader, struct error *error);

    /* Gives 1 and a frame, or 0 at the end. -EAGAIN says to wait for the input. */
    int (*read)(struct reader *reader, struct frame **frame, struct error *error);

    /* Forgets what it has read ahead. The input is at the position of this seek point. */
    void (*resume)(struct reader *reader, size_t seek_point);

    void (*close)(struct reader *reader);
};

/* A place where reading can resume, and the time of the first frame after it. */
struct seek_point {
    struct position position;
    uint64_t time;
};

struct reader {
    const struct reader_ops *ops;
    struct input *input;
    const struct catalog *catalog;
    const struct replay_request *request;
    struct timeline timeline;
    ARRAY(struct seek_point) seek_points;
    uint64_t wanted; /* frames that end before this time may be skipped */
    int percent;     /* of the first pass, as last reported */
};

/* Once the first four fields are set, indexes a seekable file and goes back to its start. */
int reader_start(struct reader *reader, struct error *error);
void reader_close(struct reader *reader);

/* Goes back to a frame that ends at or before this time. */
int reader_seek(struct reader *reader, uint64_t time, struct error *error);

/* Counts a frame, before which reading can resume at a position. True if that is a seek point. */
bool reader_add_to_index(struct reader *reader, uint64_t time, const struct position *position);
