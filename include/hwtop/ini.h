/*
 * The INI dialect of presets, CPU files, themes and settings.
 *
 * CRLF, a byte-order mark, indentation and a title above the first section make no difference.
 * A line that ends in a backslash continues on the next. Callers compare names without case.
 */
#pragma once

#include "hwtop/error.h"

#define INI_MAX_BYTES (256 * 1024)
#define INI_MAX_LINE 197

struct ini_entry {
    const char *path;
    const char *section, *key, *value; /* valid during the call */
    int line, key_column, value_column;
};

/* Returns 0 to go on, or -errno after ini_fail. */
typedef int ini_visitor(void *context, const struct ini_entry *entry, struct error *error);

/* Visit each key in order. Errors read "PATH:LINE:COLUMN: cause"; no such file is -ENOENT. */
int ini_read_text(const char *path, const char *text, ini_visitor *visit, void *context,
                  struct error *error);
int ini_read_file(const char *path, ini_visitor *visit, void *context, struct error *error);

/* The same, but visit_heading is called for each "[section]" too, even one with no keys. */
int ini_read_file_with_headings(const char *path, ini_visitor *visit, ini_visitor *visit_heading,
                                void *context, struct error *error);

/* Reports a mistake at a column of the entry's line. Returns -EINVAL. */
int ini_fail(const struct ini_entry *entry, int column, struct error *error, const char *format,
             ...) PRINTF_LIKE(4, 5);

/* A file compiled into the binary. Tables of them end with a NULL name. */
struct builtin_file {
    const char *name; /* without folder or ".ini" */
    const char *text;
};
