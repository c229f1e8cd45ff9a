/* The command line, checked and with its defaults filled in. See hwtop(1). */
#pragma once

#include <stdio.h>

#include "hwtop/source.h"

#define INTERVAL_DEFAULT NS_PER_SECOND
#define INTERVAL_MAX (86400 * NS_PER_SECOND)

enum action {
    ACTION_WATCH,
    ACTION_DOCTOR,
    ACTION_EXPLAIN,
    ACTION_LIST_PRESETS,
    ACTION_LIST_METRICS,
    ACTION_LIST_EVENTS,
    ACTION_HELP,
    ACTION_VERSION,
};

/* Strings point into argv, and are NULL when the option was not given. */
struct options {
    enum action action;
    struct target target;
    const char *user; /* target.user, as typed */
    const char *preset;
    ARRAY(const char *) events, metrics;
    uint64_t interval;
    long iterations; /* 0 for no limit */
    enum row_kind by;
    bool interval_given, by_given;

    bool batch; /* asked for or implied */
    bool summary, force, ascii;
    const char *format, *output;
    const char *record, *replay, *cpu_model, *baseline;
    const char *theme;
    const char *pattern; /* of --list-events */
};

/* A wrong call is -EINVAL. The options need options_free either way. */
int options_parse(struct options *options, int argc, char **argv, bool on_terminal,
                  struct error *error);
void options_free(struct options *options);

/* -P, -e and -M. It borrows from the options. */
struct selection options_selection(const struct options *options);

void options_print_help(FILE *file);
