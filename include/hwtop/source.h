/*
 * Where frames come from: this machine's counters, a recording, or a perf stat capture. The session
 * opens one source and takes frames from it, by the same calls for all three.
 */
#pragma once

#include <poll.h>

#include "hwtop/frame.h"
#include "hwtop/replay.h"
#include "hwtop/target.h"

#define INTERVAL_MIN (10 * NS_PER_MS)

struct live_request {
    const struct target *target; /* outlives the source */
    const struct preset *preset;
    unsigned row_kinds; /* 1 << kind, for the rows that will be looked at */
    uint64_t interval;
    bool interactive;  /* add the context columns, and look up only the tasks in focus */
    bool summary_only; /* only the sum of all frames is looked at, so a task's row may come late */
    size_t runs;       /* how often the command will be run, if by source_rerun; else 0 */
};

enum source_event {
    SOURCE_FRAME,
    SOURCE_WOKEN, /* one of the caller's descriptors is ready */
    SOURCE_ENDED, /* the target is gone or the file is over, and its last frame was given */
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

/* Changes the preset; a replay derives it from its counts. On failure the old one stays. */
int source_switch(struct source *source, const struct preset *preset, struct error *error);

/* Live sources; a replay ignores these. */

void source_set_interval(struct source *source, uint64_t interval);
void source_hurry(struct source *source, uint64_t within); /* ends this one interval early */
int source_set_row_kinds(struct source *source, unsigned row_kinds, struct error *error);
void source_set_focus(struct source *source, const struct focus *focus);

/*
 * Narrows the rows of code to what one row of a frame stands for; NULL is the whole target. If they
 * are being sampled, that starts afresh.
 */
int source_set_sampled(struct source *source, struct frame *frame, const struct row *row,
                       struct error *error);

/*
 * A new frame with the ROW_LINE or ROW_INSTRUCTION rows of one function, over all the frames since
 * an interactive source began to sample. The error says what to install or how to compile. A
 * replay has only the lines that were recorded, and fails with -ENOTSUP.
 */
int source_annotate(struct source *source, const struct row *function, enum row_kind kind,
                    struct frame **frame, struct error *error);

/*
 * Once the command has ended, starts the target's command, which may now be another, and counts it
 * by the same plan. Given runs for two rounds, it uses passes rather than multiplex: the first
 * run is pass 0, and each pass counts one group of each core type.
 */
int source_rerun(struct source *source, size_t pass, struct error *error);

/* The passes in which each of a plan's groups is counted once; 1 if they never multiplex. */
size_t plan_pass_count(const struct plan *plan);

bool source_command_is_running(struct source *source);

/* Sends the launched command a signal, and goes on counting. */
void source_signal_command(struct source *source, int signal);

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
