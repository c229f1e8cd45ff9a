/*
 * Parses counts in any locale's digits: 1,234.50 and 1.234,50, 1 234, 1'234 and 12,34,567. The
 * likes of 1,234 are read by what the file's other numbers show, or else refused.
 */
#pragma once

#include <stdbool.h>

#include "hwtop/error.h"

#define DIGITS "0123456789"

/* What a file has shown of its decimal mark. Zeroed, it has shown nothing. */
struct digits {
    bool point, comma;
};

enum notation {
    NOTATION_PLAIN,   /* never grouped, so a point or a comma is the decimal mark */
    NOTATION_GROUPED, /* may be grouped and may have decimals */
    NOTATION_WHOLE,   /* may be grouped, and is expected to have no decimals */
};

/* Learns from a number that can be read in one way only. */
void digits_observe(struct digits *digits, const char *text, enum notation notation);

/* Fails with -EBADMSG if it is no number, or if the file leaves it open how to read it. */
int digits_parse(const struct digits *digits, const char *text, enum notation notation,
                 double *number, struct error *error);
