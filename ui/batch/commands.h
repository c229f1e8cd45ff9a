/* The commands of a repeated run, as argument lists for repeat.c to launch. */
#pragma once

#include "cli/options.h"

typedef ARRAY(char *) argument_list; /* ends in NULL */

struct command {
    argument_list argv;
    const char *name; /* for messages */
    const char *line; /* for the title, when a shell stands before it in argv; or NULL */
};

struct commands {
    struct command prepare, old; /* of --prepare and --against; either may be empty */
    struct command new;          /* the one that ends the command line */
    struct arena arena;
};

/* commands starts zeroed. */
void commands_build(struct commands *commands, const struct options *options);
void commands_free(struct commands *commands);

/* Refuses a recording that would mislead a later --baseline. Call it before any file is opened. */
int commands_check(const struct options *options, struct error *error);
