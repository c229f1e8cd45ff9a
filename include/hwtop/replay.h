/* What a front end asks of a replay, and what it learns of the file. See source_open_replay. */
#pragma once

#include <stdint.h>

#include "hwtop/catalog.h"

struct replay_request {
    const char *path;                  /* "-" is stdin */
    const char *cpu_model;             /* a CPU file's name, for a capture; or NULL */
    const struct selection *selection; /* NULL: as recorded, or all that a capture's counts allow */
    void (*progress)(void *context, double done); /* called while a long file opens; or NULL */
    void *context;
};

/* The extent of a replay, in frame time. */
struct timeline {
    uint64_t first, last;
    size_t frames;
    bool seekable;      /* a stream is not */
    const char *damage; /* what ended the file early, once that point was reached; else NULL */
    const char *by;     /* the word of --by with which its first frame was recorded */
};
