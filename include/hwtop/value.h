/*
 * A column's value in one row, as every screen and writer gets it. It is computed on request from
 * summed counts, so a socket's IPC is not the mean of its cores' IPCs.
 */
#pragma once

#include "hwtop/frame.h"

struct value {
    enum missing missing; /* when set, the rest means nothing */
    double number;
    double coverage; /* the share of the time that was really counted */
    bool estimated;
    double low, high; /* in a row of code, the 95% interval; elsewhere both are the number */
};

/* column is one of the frame's plan, row one of the frame. */
struct value value_of(const struct frame *frame, const struct row *row,
                      const struct column *column);

/* The same by name; unsupported if the plan has no such column. */
struct value value_named(const struct frame *frame, const struct row *row, const char *name);

/*
 * Top-down has no value across core types. For screens and the verdict, a task that ran on several
 * takes that of its main one, as an estimate. Everything else is as value_of gives it.
 */
struct value value_mainly(const struct frame *frame, const struct row *row,
                          const struct column *column);

/* Where a task or cgroup ran longest, if it ran on several core types; else ANY_CORE_TYPE. */
int row_main_core_type(const struct frame *frame, const struct row *row);

/* The share of the row's time that it spent on a core type, from 0 to 1. */
double row_share_on(const struct frame *frame, const struct row *row, int core_type);

/* The binding that value_mainly would use for this row; one of them, if it uses several. */
const struct binding *value_binding(const struct frame *frame, const struct row *row,
                                    const struct column *column);

/* Whether a row did too little for its ratios to mean much. For screens and the verdict only. */
bool row_is_nearly_idle(const struct frame *frame, const struct row *row);

/* The number as its metric likes it shown, without the unit: "1.42", "12.3k". Returns buffer. */
char *value_format(char *buffer, size_t size, const struct metric *metric, double number);
