/*
 * Gives the readers of recordings and of perf stat output one line at a time, from a file or a
 * pipe, plain or in gzip members. Reading never blocks, so that the dashboard stays alive on a slow
 * stream.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "hwtop/error.h"

#define INPUT_MAX_LINE (16 << 20)

/* A line to come back to. */
struct position {
    off_t offset;    /* where reading can restart: the line itself, or its gzip member */
    long first_line; /* the number of the line that starts there */
    long line;
};

struct input {
    const char *name; /* for messages */
    int fd;
    bool seekable;
    struct position position; /* of the last line given, or of one that could not be read */
    size_t length;            /* of that line, which may hold NULs */
    bool unended;             /* the file ends in it, with no newline */
};

/* "-" is stdin. */
int input_open(const char *path, struct input **input, struct error *error);
void input_close(struct input *input);

/*
 * Gives 1 and the next line, without its ending or a byte-order mark, or 0 at the end. The line is
 * valid until the next call. -EAGAIN says to wait for the descriptor, -EBADMSG that it is damaged.
 */
int input_read(struct input *input, const char **line, struct error *error);

/* Makes input_read give the same line again. */
void input_unread(struct input *input);

/* The position of the line that input_read will give next. */
struct position input_next_position(const struct input *input);

/* Makes the line at this position the next one. */
int input_seek(struct input *input, struct position position, struct error *error);

/* The share of a seekable file that has been read. */
double input_progress(const struct input *input);

/* Puts the file's name and a line number before the error's message. Returns -EBADMSG. */
int input_blame(const struct input *input, long line, struct error *error);
