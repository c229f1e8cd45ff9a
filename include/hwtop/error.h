/*
 * Every call that can fail returns 0 or -errno, and explains itself in a buffer that the caller
 * owns. The engine never prints the message: the front end does.
 */
#pragma once

#include "hwtop/memory.h"

/* One line for the user: the cause, then the fix. No program name, no newline. */
struct error {
    char message[512];
};

/* Sets the message, made safe to print. Arguments may point into the old message. */
void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the message and yields -code. */
#define failure(error, code, ...) (error_set(error, __VA_ARGS__), -(code))
