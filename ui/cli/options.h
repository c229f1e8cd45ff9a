/*
 * The command line, checked and with its defaults filled in. main.c parses it once, and the rest of
 * the front end only reads it. A new option is a field here and a row in option_table.c.
 */
#pragma once

#include <stdio.h>

#include "cli/limit.h"
#include "hwtop/source.h"
#include "hwtop/writer.h"

#define INTERVAL_DEFAULT NS_PER_SECOND
#define RUNS_DEFAULT 10 /* with --against */
#define TOPDOWN_LEVELS 6
#define RUNS_MAX 100000
#define INTERVAL_MAX (86400 * NS_PER_SECOND)

enum action {
    ACTION_WATCH,
    ACTION_DOCTOR,
    ACTION_EXPLAIN,
    ACTION_LIST_PRESETS,
    ACTION_LIST_METRICS,
    ACTION_LIST_EVENTS,
    ACTION_LIST_THEMES,
    ACTION_HELP,
    ACTION_VERSION,
};

typedef ARRAY(const char *) text_list;

/* Strings point into argv, and are NULL when the option was not given. */
struct options {
    enum action action;
    struct target target;
    const char *preset;
    const char *saved_preset; /* from the settings file: the default, as long as it works */
    text_list events, metrics;
    uint64_t interval;
    long iterations; /* 0 for no limit */
    enum row_kind by;
    struct row_order order;
    enum format format;
    bool interval_given, by_given, format_given;

    bool batch; /* asked for or implied */
    bool summary, callers, force, ascii, verify;
    const char *output;
    const char *record, *replay, *cpu_model, *baseline;
    const char *separator; /* of -x */
    bool only_summary;     /* no interval is reported: asked for, or implied */

    long start_after; /* in milliseconds; -1 to wait for --control */
    const char *control;
    bool topdown;
    long topdown_level; /* or 0 */
    long runs, warmups; /* runs is 0 unless the command is repeated or compared */
    const char *prepare, *against;
    ARRAY(struct limit) limits;

    const char *theme;
    const char *pattern; /* of --list-events */
};

/* A wrong call is -EINVAL. The options need options_free either way. */
int options_parse(struct options *options, int argc, char **argv, bool on_terminal,
                  struct error *error);
void options_free(struct options *options);

/* Whether any of -P, -e and -M was given. */
bool options_choose_figures(const struct options *options);

/* -P, -e and -M. It borrows from the options. */
struct selection options_selection(const struct options *options);

/* 1 << kind, for the rows that the dashboard always shows. */
unsigned options_screen_rows(const struct options *options);

/* Whether a path is "-", for stdin or stdout. */
bool path_is_standard(const char *path);

void options_print_help(FILE *file);
