/* What a kind of source implements. Its struct starts with a struct source. */
#pragma once

#include "hwtop/source.h"

/* As in hwtop/source.h. Those that a kind of source ignores are NULL. */
struct source_ops {
    int (*next)(struct source *source, struct pollfd *watched, size_t watched_count,
                struct frame **frame, struct error *error);
    struct plan *(*plan)(struct source *source);
    int (*preview)(struct source *source, const struct preset *preset, struct plan **plan,
                   struct error *error);
    int (*switch_preset)(struct source *source, const struct preset *preset, struct error *error);
    void (*close)(struct source *source);

    void (*set_interval)(struct source *source, uint64_t interval);
    void (*hurry)(struct source *source, uint64_t within);
    int (*set_row_kinds)(struct source *source, unsigned row_kinds, struct error *error);
    void (*set_focus)(struct source *source, const struct focus *focus);
    int (*set_sampled)(struct source *source, struct frame *frame, const struct row *row,
                       struct error *error);
    int (*annotate)(struct source *source, const struct row *function, enum row_kind kind,
                    struct frame **frame, struct error *error);
    int (*rerun)(struct source *source, size_t pass, struct error *error);
    bool (*command_is_running)(struct source *source);
    void (*signal_command)(struct source *source, int signal);
    int (*finish_command)(struct source *source, int signal);

    void (*timeline)(const struct source *source, struct timeline *timeline);
    void (*set_speed)(struct source *source, double speed);
    int (*seek)(struct source *source, uint64_t time, struct error *error);
};

struct source {
    const struct source_ops *ops;
};

/* Tells in a frame's notes what was wrong with the user's file for its preset. */
void note_preset_mistakes(struct frame *frame, const struct preset *preset);
