/*
 * From an address to its source line, through libdw, and to that line's text. An object's debug
 * information is read only when the first of its lines is asked for.
 */
#pragma once

#include "hwtop/error.h"
#include "symbols/object.h"

struct source_line {
    const char *file; /* lives as long as the object */
    int number;
};

/* False if the address has no line. In code that was inlined, it is the inlined function's line. */
bool line_find(struct object *object, uint64_t address, struct source_line *line);

/* Says why an address had no line, and what to install or how to compile. */
void line_explain_absence(const struct object *object, struct error *why);

/* The text without its indentation, or NULL if it cannot be read. It lives as the object does. */
const char *line_text(struct object *object, struct source_line line);

void line_table_free(struct line_table *table); /* or NULL */
