/* Hands each call to the kind of source that is open. */
#include "source/source_ops.h"

#include <errno.h>

void source_close(struct source *source)
{
    if (source)
        source->ops->close(source);
}

int source_next(struct source *source, struct pollfd *watched, size_t watched_count,
                struct frame **frame, struct error *error)
{
    return source->ops->next(source, watched, watched_count, frame, error);
}

struct plan *source_plan(struct source *source)
{
    return source->ops->plan(source);
}

int source_preview(struct source *source, const struct preset *preset, struct plan **plan,
                   struct error *error)
{
    return source->ops->preview(source, preset, plan, error);
}

int source_switch(struct source *source, const struct preset *preset, struct error *error)
{
    return source->ops->switch_preset(source, preset, error);
}

void source_set_interval(struct source *source, uint64_t interval)
{
    if (source->ops->set_interval)
        source->ops->set_interval(source, interval);
}

void source_hurry(struct source *source, uint64_t within)
{
    if (source->ops->hurry)
        source->ops->hurry(source, within);
}

int source_set_row_kinds(struct source *source, unsigned row_kinds, struct error *error)
{
    return source->ops->set_row_kinds ? source->ops->set_row_kinds(source, row_kinds, error) : 0;
}

void source_set_focus(struct source *source, const struct focus *focus)
{
    if (source->ops->set_focus)
        source->ops->set_focus(source, focus);
}

int source_rerun(struct source *source, size_t pass, struct error *error)
{
    return source->ops->rerun ? source->ops->rerun(source, pass, error) : 0;
}

bool source_command_is_running(struct source *source)
{
    return source->ops->command_is_running && source->ops->command_is_running(source);
}

void source_signal_command(struct source *source, int signal)
{
    if (source->ops->signal_command)
        source->ops->signal_command(source, signal);
}

int source_finish_command(struct source *source, int signal)
{
    return source->ops->finish_command ? source->ops->finish_command(source, signal) : 0;
}

int source_set_sampled(struct source *source, struct frame *frame, const struct row *row,
                       struct error *error)
{
    return source->ops->set_sampled ? source->ops->set_sampled(source, frame, row, error) : 0;
}

int source_annotate(struct source *source, const struct row *function, enum row_kind kind,
                    struct frame **frame, struct error *error)
{
    if (source->ops->annotate)
        return source->ops->annotate(source, function, kind, frame, error);
    return failure(error, ENOTSUP,
                   "a recording has no instructions, and lines only if it was made with --by line");
}

bool source_timeline(const struct source *source, struct timeline *timeline)
{
    if (source->ops->timeline)
        source->ops->timeline(source, timeline);
    return source->ops->timeline;
}

void source_set_speed(struct source *source, double speed)
{
    if (source->ops->set_speed)
        source->ops->set_speed(source, speed);
}

int source_seek(struct source *source, uint64_t time, struct error *error)
{
    return source->ops->seek ? source->ops->seek(source, time, error) : 0;
}
