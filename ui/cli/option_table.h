/* Every option, once: for getopt, for the check of conflicts and for --help. */
#pragma once

#include "cli/options.h"

/* What an option is about, so that others can refuse to go with it. */
enum topic {
    TOPIC_TASKS = 1 << 0,
    TOPIC_CGROUP = 1 << 1,
    TOPIC_COMMAND = 1 << 2,
    TOPIC_LIVE = 1 << 3, /* means nothing in a replay */
    TOPIC_RUN = 1 << 4,  /* means nothing to a listing */
    TOPIC_DELAY = 1 << 5,
    TOPIC_ACTION = 1 << 6,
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
    enum action action;
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;
