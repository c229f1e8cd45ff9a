/*
 * Turns SIGINT, SIGTERM and SIGHUP into input on a descriptor, which the session polls beside the
 * source. A signal that arrives just before a wait therefore cannot be missed.
 */
#pragma once

#include <stdbool.h>

#include "hwtop/error.h"

struct caught {
    int number;   /* 0 when none is waiting */
    bool by_keys; /* Ctrl-C, which the terminal also sends to a launched command */
};

/* With impatient, a signal that follows an unanswered one by seconds ends hwtop on the spot. */
int signals_catch(bool impatient, struct error *error);

/* Readable while a signal is waiting; -1 before signals_catch. */
int signals_descriptor(void);

struct caught signals_take(void);
