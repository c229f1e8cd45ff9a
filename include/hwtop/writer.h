/*
 * Writes frames in one of the formats of --format, for batch mode. Each frame goes out in a single
 * write, so its lines stay together on a shared stream. hwtop-recording(5) lists the fields.
 */
#pragma once

#include <stdio.h>

#include "hwtop/baseline.h"

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_PROMETHEUS,
    FORMAT_FOLDED,
    FORMAT_PPROF,
    FORMAT_PERF_CSV,
    FORMAT_COUNT,
};

/* The word of --format. */
const char *format_name(enum format format);

/* Which rows a report has, and in what order. Zeroed, it is all of them, tasks busiest first. */
struct row_order {
    const char *sort; /* the column whose largest values come first; or NULL */
    long top;         /* the most rows to keep; 0 for all */
    bool tree;        /* processes come below their parents */
};

/* The column that a user means by this name or label, in any letter case; or NULL. */
const struct column *row_order_column(const struct plan *plan, const char *name);

/* All that it points to outlives the writer. */
struct writer_request {
    enum format format;
    const char *path; /* a file, which keeps its content until the first frame; or NULL */
    FILE *stream;     /* used when there is no path */
    FILE *messages;   /* gets each new note where the format hides notes from view; or NULL */
    struct row_order order;
    const char *separator; /* between the fields of FORMAT_PERF_CSV; NULL for a comma */
};

struct writer;

int writer_open(const struct writer_request *request, struct writer **writer, struct error *error);

/* Writes and flushes the total and the rows of one kind. baseline may be NULL. */
int writer_write(struct writer *writer, struct frame *frame, enum row_kind by,
                 const struct baseline *baseline, struct error *error);

void writer_close(struct writer *writer);

/* Flushes a file, and fails if any write to it has, with -EPIPE for a closed pipe. */
int output_flush(FILE *file, const char *name, struct error *error);
