/*
 * Batch mode: hands each frame of the session to a writer. main.c also uses it after the dashboard
 * has closed, to print a command's summary.
 */
#pragma once

#include "hwtop/writer.h"
#include "session/session.h"

/* Zeroed, it prints nothing. */
struct batch {
    struct writer *writer;
    enum row_kind by;
    bool by_is_settled; /* a replay's rows are known only once some have come */
    bool had_rows;
    long reports;
};

/* Before the session, so that a bad -o stops hwtop before it starts a command. */
int batch_open(struct batch *batch, const struct options *options, struct error *error);

/* Reports each frame, unless only the summary is wanted, until the session is over. */
int batch_run(struct batch *batch, struct session *session, struct error *error);

/* After session_finish: reports the summary, if one is due. */
int batch_conclude(struct batch *batch, const struct session *session, struct error *error);

void batch_close(struct batch *batch);
