/*
 * A report is a frame made ready for output: its rows in order, and its new notes. writer.c builds
 * one for each frame and hands it to a format, which is one file that fills in a format_ops.
 */
#pragma once

#include <stdio.h>

#include "hwtop/profile.h"
#include "hwtop/row_tree.h"
#include "hwtop/writer.h"

#define TIMESTAMP_SIZE sizeof "2026-01-05T10:00:02.001Z"

struct report {
    struct frame *frame;
    enum row_kind by;
    ARRAY(const struct row *) rows;     /* the total, then those of that kind, in order */
    ARRAY(const struct row *) left_out; /* by --top */
    tree_node_list tree;                /* in a tree, one for each row after the total */
    ARRAY(const char *) new_notes;      /* the notes that the frame before did not have */
    const struct baseline *baseline;    /* or NULL */
    const struct column *lead;          /* the event that rows of code are ranked by; or NULL */
    char *conclusion;                   /* see baseline_conclusion; or NULL */
    const char *separator;              /* as in the writer's request */
    const bool *is_dropped;             /* in a table, for each column: a note stands for it */
    bool is_first, is_tree;
};

struct format_ops {
    const char *name;
    bool hides_notes; /* notes are easy to miss in it, so stderr gets them too */
    bool is_snapshot; /* each frame supersedes the last, so a file holds only one */
    bool is_binary;   /* it must not go to a terminal */

    /* *state starts as NULL and is the format's own; release gets it at the end, unless NULL. */
    void (*write)(void **state, const struct report *report, FILE *file);
    void (*release)(void *state);
};

extern const struct format_ops table_format, csv_format, json_format, markdown_format,
    prometheus_format, perf_csv_format, folded_format, pprof_format;

/* The report borrows from the frame. previous may be NULL. */
void report_init(struct report *report, struct frame *frame, enum row_kind by,
                 const struct frame *previous, const struct baseline *baseline);
void report_add_rows(struct report *report, const struct row_order *order);
void report_free(struct report *report);

/* The stacks if there are any, or else the lines or functions that the report is by. */
const row_list *report_finest_rows(const struct report *report);

/* How many processes a row of names sums; 0 for any other row. */
int report_processes(const struct row *row);

/* Whether it is one of a command's times or its peak memory, which nobody has to ask for. */
bool column_is_command_total(const struct column *column);

/* Whether it is an event that is there only to give such a total, which it would merely repeat. */
bool column_is_hidden(const struct column *column);

/* Whether a row carries the column: always if it is listed, else where it has a meaning. */
bool report_includes(const struct frame *frame, const struct row *row, const struct column *column);

/* Whether the number counts events, so that its fraction is only left over from scaling. */
bool report_is_count(const struct report *report, const struct row *row,
                     const struct column *column, double number);

/* TREND_UNKNOWN without a baseline. */
struct change report_change(const struct report *report, const struct row *row,
                            const struct column *column);

/* The lower end of the change's 95% interval. What is not negative cannot fall below zero. */
double change_lower_bound(struct change change);

/* "all", "user" or "kernel". */
const char *report_scope(const struct report *report);

/* The end of the frame in UTC, or "" if unknown. Returns buffer. */
char *report_timestamp(const struct report *report, char buffer[TIMESTAMP_SIZE]);
