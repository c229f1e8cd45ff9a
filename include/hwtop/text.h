/* Text from users and from the kernel. hwtop sets LC_CTYPE alone, so numbers ignore the locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "hwtop/memory.h"

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Replaces control characters and bytes that are not UTF-8 by '?', in place. Returns text. */
char *text_clean(char *text);

/* The columns that clean text takes on a terminal that shows UTF-8. */
size_t text_width(const char *text);

/* Drops white space at both ends, in place. */
char *text_trim(char *text);

/* Puts its letters in lower case, in place. */
void text_lower(char *text);

/* Frees *text, and sets it to a copy of value, which may be NULL or point into it. */
void text_replace(char **text, const char *value);

/* Whether the whole text is one number: decimal in [min, max], or finite. */
bool text_to_long(const char *text, long min, long max, long *number);
bool text_to_double(const char *text, double *number);

/* Three significant digits with an SI suffix: 0.25, 999, 12.3k, 4.00G. Returns buffer. */
char *text_from_quantity(char *buffer, size_t size, double quantity);

/* Finds the valid name closest to a mistyped one. Set typed, then offer every candidate. */
struct nearest {
    const char *typed;
    size_t distance;
    char hint[160]; /* "; did you mean 'NAME'?", or "" when none comes close */
};

void nearest_offer(struct nearest *nearest, const char *candidate);
