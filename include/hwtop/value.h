/* Metrics are computed last, from summed counts: a socket's IPC is no mean of its cores' IPCs. */
#pragma once

#include "hwtop/frame.h"

struct value {
    enum missing missing; /* when set, the rest means nothing */
    double number;
    double coverage; /* the share of the time that was really counted */
    bool estimated;
};

/* column is one of the frame's plan, row one of the frame. */
struct value value_of(const struct frame *frame, const struct row *row,
                      const struct column *column);

/* The same by name; unsupported if the plan has no such column. */
struct value value_named(const struct frame *frame, const struct row *row, const char *name);

/* The binding that value_of would use for this row; the first one, if it mixes core types. */
const struct binding *value_binding(const struct frame *frame, const struct row *row,
                                    const struct column *column);

/* Whether a row did too little for its ratios to mean much. For screens and the verdict only. */
bool row_is_nearly_idle(const struct frame *frame, const struct row *row);

/* The number as its metric likes it shown, without the unit: "1.42", "12.3k". Returns buffer. */
char *value_format(char *buffer, size_t size, const struct metric *metric, double number);
