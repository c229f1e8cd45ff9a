/*
 * Every option, described once. options.c derives the arguments of getopt and the check of
 * conflicts from this table, and --help is printed from it.
 */
#pragma once

#include "cli/options.h"

/* What an option is about, so that others can refuse to go with it. */
enum topic {
    TOPIC_TASKS = 1 << 0,
    TOPIC_CGROUP = 1 << 1,
    TOPIC_BY = 1 << 2,
    TOPIC_LIVE = 1 << 3, /* means nothing in a replay */
    TOPIC_RUN = 1 << 4,  /* means nothing to a listing */
    TOPIC_DELAY = 1 << 5,
    TOPIC_ACTION = 1 << 6,
    TOPIC_FORMAT = 1 << 7,
    TOPIC_INTERVALS = 1 << 8, /* asks for a report of each */
};

struct option_spec {
    char letter;          /* or 0 */
    const char *name;     /* or NULL */
    const char *argument; /* its name in the help, or NULL for none */
    const char *help;
    const char *heading; /* opens a part of the help, or NULL */
    unsigned topics, excludes;

    /* Its message need not name the option. Without it, the argument or true is stored at field. */
    int (*take)(struct options *options, const char *argument, struct error *error);
    size_t field;
    bool is_list;        /* the field is a text_list, to which each argument is added */
    long least, most;    /* when they differ, the field is a long in this range */
    const char *implied; /* what take gets, for an option with no argument of its own */
    enum action action;
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;
