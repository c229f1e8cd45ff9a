/*
 * Holds what a launched command writes to the terminal while the dashboard is on it. The session
 * prints it once the screen has closed. Only the newest HELD_OUTPUT_MAX bytes are kept, in memory.
 */
#pragma once

#include "hwtop/error.h"

#define HELD_OUTPUT_MAX ((size_t)16 << 20)

struct held_output {
    int pipe;     /* watch it for input; -1 when there is none */
    int ends[2];  /* the command's stdin and its end of the pipe */
    char *ring;   /* NULL once released */
    size_t bytes; /* taken so far */
};

#define HELD_OUTPUT_NONE ((struct held_output){.pipe = -1, .ends = {-1, -1}})

/* Replaces those of a command's three descriptors that are terminals. */
int held_output_open(struct held_output *held, int command_fds[3], struct error *error);

/* Takes what is in the pipe: into the ring or, once released, to stdout. */
void held_output_serve(struct held_output *held);

/* Prints what was held, and then says on stderr how much was dropped, if any was. */
void held_output_release(struct held_output *held);

void held_output_close(struct held_output *held);
