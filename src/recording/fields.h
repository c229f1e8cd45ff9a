/*
 * The plain members of a frame and of a row that a recording keeps. Encoding, decoding and the
 * round-trip test all go by these tables, so a new member needs one line in fields.c. A member at
 * its usual value is left out of the file, which is also how files from before it are read.
 */
#pragma once

#include "recording/scanner.h"

enum field_type {
    FIELD_TEXT,     /* const char *, usually "" */
    FIELD_FLAG,     /* bool */
    FIELD_INT,      /* int or pid_t */
    FIELD_UNSIGNED, /* uint64_t */
    FIELD_REAL,     /* double; one that is not finite is read as the usual value */
};

struct field {
    const char *key; /* NULL ends a table */
    size_t offset;
    enum field_type type;
    int usual; /* of an int or a real */
};

extern const struct field frame_fields[], row_fields[];

/* Gives every field of a frame or a row its usual value. */
void fields_reset(const struct field *fields, void *record);

/* Prints each field that is unusual, after a comma. */
void fields_print(const struct field *fields, const void *record, FILE *out);

/* Reads the value of the scanner's latest key, or skips it if it is no field. */
void fields_scan(const struct field *fields, void *record, struct scanner *scanner,
                 struct arena *arena);
