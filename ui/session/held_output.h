/*
 * What a launched command writes to the terminal while the dashboard is on it. The command gets a
 * pipe rather than the file behind it, which "> /dev/stderr" in a script would truncate.
 */
#pragma once

#include <stdio.h>

#include "hwtop/error.h"

struct held_output {
    int pipe;     /* watch it for input; -1 when there is none */
    int ends[2];  /* the command's stdin and its end of the pipe */
    FILE *spool;  /* NULL once released */
    size_t bytes; /* taken so far */
    int lost;     /* the errno of a write to the spool that failed, or 0 */
};

#define HELD_OUTPUT_NONE ((struct held_output){.pipe = -1, .ends = {-1, -1}})

/* Replaces those of a command's three descriptors that are terminals. */
int held_output_open(struct held_output *held, int command_fds[3], struct error *error);

/* Takes what is in the pipe: into the spool or, once released, to stdout. */
void held_output_serve(struct held_output *held);

/* Prints all that was held. Fails if some of it could not be kept. */
int held_output_release(struct held_output *held, struct error *error);

void held_output_close(struct held_output *held);
