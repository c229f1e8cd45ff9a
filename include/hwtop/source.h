/* Where frames come from: this machine's counters, a recording, or a perf stat capture. */
#pragma once

#include <poll.h>

#include "hwtop/frame.h"

#define INTERVAL_MIN (10 * NS_PER_MS)
#define ANY_USER ((uid_t)-1)

/* What to count. With no PIDs, TIDs, cgroup or command, it is the whole machine. */
struct target {
    intset pids, tids;
    intset cpus;          /* narrows any target; empty for all */
    const char *cgroup;   /* or NULL */
    char *const *command; /* an argv, or NULL */
    int command_fds[3];   /* its stdin, stdout and stderr */
    uid_t user;           /* narrows task rows; or ANY_USER */
};

/* Whether it is some PIDs, TIDs or a command. */
bool target_is_tasks(const struct target *target);

/* The tasks on the screen. Only they get what costs a look-up: command line, run-queue wait. */
struct focus {
    const pid_t *ids; /* PIDs or TIDs */
    size_t count;
    pid_t opened; /* a process whose threads are wanted even without ROW_THREAD; or 0 */
};

struct live_request {
    const struct target *target; /* outlives the source */
    const struct preset *preset;
    unsigned row_kinds; /* 1 << kind, for the rows that will be looked at */
    uint64_t interval;
    bool interactive; /* add the context columns, and look up only the tasks in focus */
};

struct replay_request {
    const char *path;                  /* "-" is stdin */
    const char *cpu_model;             /* a CPU file's name, for a capture; or NULL */
    const struct selection *selection; /* NULL: as recorded, or all that a capture's counts allow */
    void (*progress)(void *context, double done); /* called while a long file opens; or NULL */
    void *context;
};

enum source_event {
    SOURCE_FRAME,
    SOURCE_WOKEN, /* one of the caller's descriptors is ready */
    SOURCE_ENDED, /* the target is gone or the file is over, and its last frame was given */
};

/* The extent of a replay, in frame time. */
struct timeline {
    uint64_t first, last;
    size_t frames;
    bool seekable; /* a stream is not */
};

struct source;

/* The catalog outlives the source. A wrong request, such as an unknown event or CPU, is -EINVAL. */
int source_open_live(struct machine *machine, const struct catalog *catalog,
                     const struct live_request *request, struct source **source,
                     struct error *error);
int source_open_replay(struct catalog *catalog, const struct replay_request *request,
                       struct source **source, struct error *error);
void source_close(struct source *source);

/* The plan that a live request would start with, for --explain. Attaches to nothing. */
int source_preview_live(struct machine *machine, const struct catalog *catalog,
                        const struct live_request *request, struct plan **plan,
                        struct error *error);

/*
 * Waits for the next frame, which the caller then owns, or for one of the caller's descriptors.
 * Returns an enum source_event or -errno. Once ended, it says so at once.
 */
int source_next(struct source *source, struct pollfd *watched, size_t watched_count,
                struct frame **frame, struct error *error);

/* The plan of the frames to come; for a replay, of the last one given or else the first. */
struct plan *source_plan(struct source *source);

/* What a preset would cost and lack here, without touching the counters in use. */
int source_preview(struct source *source, const struct preset *preset, struct plan **plan,
                   struct error *error);

/* Changes the preset; a replay works it out from the counts it has. On failure the old one stays.
 */
int source_switch(struct source *source, const struct preset *preset, struct error *error);

/* Live sources; a replay ignores these. */

void source_set_interval(struct source *source, uint64_t interval);
void source_hurry(struct source *source, uint64_t within); /* ends this one interval early */
int source_set_row_kinds(struct source *source, unsigned row_kinds, struct error *error);
void source_set_focus(struct source *source, const struct focus *focus);

/*
 * The shell-style status of the launched command. If it still runs, it is sent this signal (0 for
 * none) and waited for. Returns 0 when there is no command.
 */
int source_finish_command(struct source *source, int signal);

/* Replays; a live source ignores these. */

bool source_timeline(const struct source *source, struct timeline *timeline); /* false if live */
void source_set_speed(struct source *source, double speed); /* 0, the default, never waits */

/* The next frame will be the first one that ends at or after this time, even after the end. */
int source_seek(struct source *source, uint64_t time, struct error *error);
