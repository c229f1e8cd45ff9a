/*
 * Turns the signals that hwtop handles into input on a descriptor, which the session polls beside
 * the source. A signal that arrives just before a wait therefore cannot be missed.
 */
#pragma once

#include <stdbool.h>

#include "hwtop/error.h"

struct caught {
    int number;   /* 0 when none is waiting */
    bool by_keys; /* Ctrl-C or Ctrl-\, which the terminal also sends to a launched command */
};

/*
 * Catches SIGINT, SIGTERM and SIGHUP, and for a command SIGQUIT, SIGUSR1 and SIGUSR2 too. With no
 * command, a signal that follows an unanswered one by seconds ends hwtop on the spot.
 */
int signals_catch(bool for_command, struct error *error);

/* Readable while a signal is waiting; -1 before signals_catch. */
int signals_descriptor(void);

struct caught signals_take(void);
