#include "batch/batch.h"

#include "hwtop/drill.h"

/* stdout belongs to a command or to a recording, unless "-o -" claims it. */
static FILE *stream_of(const struct options *options)
{
    bool is_taken = options->target.command || path_is_standard(options->record);

    return is_taken && !options->output ? stderr : stdout;
}

int batch_open(struct batch *batch, const struct options *options, struct error *error)
{
    FILE *stream = stream_of(options);
    const struct writer_request request = {
        .format = options->format,
        .path = path_is_standard(options->output) ? NULL : options->output,
        .stream = stream,
        .separator = options->separator,
        .messages = stream == stderr ? NULL : stderr,
        .order = options->order,
    };
    bool asks_for_reports = options->format_given || options->output || options->summary;

    *batch = (struct batch){.by = options->by,
                            .by_is_settled = options->by_given || options->order.tree ||
                                             options->by == ROW_TOTAL || !options->replay};
    if (path_is_standard(options->record) && !asks_for_reports)
        return 0;
    return writer_open(&request, &batch->writer, error);
}

/* The rows that a live run would have shown by default; ROW_TOTAL if the frame holds none. */
static enum row_kind default_kind_of(const struct frame *frame)
{
    static const enum row_kind kinds[] = {ROW_LINE,    ROW_FUNCTION, ROW_CPU,    ROW_CORE,
                                          ROW_L3,      ROW_NODE,     ROW_SOCKET, ROW_THREAD,
                                          ROW_PROCESS, ROW_CGROUP,   ROW_PMU};

    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (frame->rows[kinds[i]].count && !(frame->derived & 1U << kinds[i]))
            return kinds[i];
    return ROW_TOTAL;
}

static int report(struct batch *batch, const struct session *session, struct frame *frame,
                  struct error *error)
{
    if (!batch->writer)
        return 0;
    if (session->options->by_given) {
        batch->by = session->options->by; /* which a replay may have set since batch_open */
    } else if (!batch->by_is_settled) {
        batch->by = default_kind_of(frame);
        batch->by_is_settled = batch->by != ROW_TOTAL;
    }
    batch->had_rows |= frame_rows(frame, batch->by)->count > 0;
    if (session->options->callers && frame->sampling.samples && !frame->sampling.chains)
        frame_note(frame, "this was recorded without --callers, so it has none");
    drill_note_phases(frame);
    if (session->baseline) {
        baseline_add_vanished_rows(session->baseline, frame, batch->by);
        baseline_note(session->baseline, frame);
    }
    batch->reports++;
    return writer_write(batch->writer, frame, batch->by, session->baseline, error);
}

int batch_run(struct batch *batch, struct session *session, struct error *error)
{
    const struct options *options = session->options;

    if (options->target.user != ANY_USER &&
        (row_kind_is_topology(options->by) || options->by == ROW_CGROUP))
        fprintf(stderr, "hwtop: -u narrows only rows of tasks; those by %s cover all users\n",
                row_kind_name(options->by));
    if (options->summary && !options->replay)
        fputs("hwtop: counting\n", stderr);
    for (;;) {
        struct frame *frame;
        int event = session_next(session, NULL, 0, &frame, error);

        if (event == SESSION_FRAME) {
            int status =
                options->only_summary || frame->run ? 0 : report(batch, session, frame, error);

            frame_unref(frame);
            if (status < 0)
                return status;
        } else if (event != SESSION_WOKEN) {
            return event < 0 ? event : 0;
        }
    }
}

/* A summary after intervals helps a reader, but a parser would take it for another interval. */
static bool summary_is_due(const struct batch *batch, const struct session *session)
{
    const struct options *options = session->options;
    bool is_wanted = !options->replay || options->limits.count || session->summary->ends_command;
    bool is_for_people = options->format == FORMAT_TABLE || options->format == FORMAT_MARKDOWN;

    return batch->reports == 0 || (is_for_people && batch->reports > 1 && is_wanted);
}

int batch_conclude(struct batch *batch, const struct session *session, struct error *error)
{
    const struct options *options = session->options;
    int status = 0;

    if (session->summary && summary_is_due(batch, session))
        status = report(batch, session, session->summary, error);
    if (!session->summary && !batch->reports && !options->runs && session->control.was_disabled)
        fputs("hwtop: counting was never enabled, so there is nothing to report\n", stderr);
    if (status == 0 && options->replay && batch->reports && !batch->had_rows)
        fprintf(stderr, "hwtop: the replay holds no rows by %s, so only the total was shown\n",
                row_kind_name(batch->by));
    return status;
}

void batch_close(struct batch *batch)
{
    writer_close(batch->writer);
}
