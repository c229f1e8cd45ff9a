/*
 * Reads a line of JSON from left to right, and builds no tree. A frame of a large machine has ten
 * thousand numbers, for which jansson takes ten times as long and thirty times the line's memory.
 *
 * The first mistake is remembered and ends every loop, so the caller need check only at the end.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hwtop/error.h"

#define SCAN_MAX_DEPTH 32

/* Set at and error. */
struct scanner {
    const char *at;
    struct error *error;
    bool failed;
    char key[32]; /* the latest one, cut to fit */
    char word[32];
    size_t passed; /* items and members so far */
};

void scan_fail(struct scanner *scanner, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails for the sake of this key, unless it holds. */
void scan_require(struct scanner *scanner, bool holds, const char *key);

/*
 * Whether there is another item, whose value the caller must then read or skip:
 *
 *     for (size_t i = 0; scan_member(scanner, i); i++)
 *
 * Members that are null are passed over.
 */
bool scan_item(struct scanner *scanner, size_t index);
bool scan_member(struct scanner *scanner, size_t index);

bool scan_key_is(const struct scanner *scanner, const char *key);
bool scan_at_text(struct scanner *scanner);

const char *scan_text(struct scanner *scanner, struct arena *arena); /* safe to print */
const char *scan_word(struct scanner *scanner); /* cut to fit, and valid until the next one */
bool scan_flag(struct scanner *scanner);
double scan_real(struct scanner *scanner);
int scan_int(struct scanner *scanner);
uint64_t scan_unsigned(struct scanner *scanner);
void scan_skip(struct scanner *scanner);

/* Checks that nothing follows. Returns 0, or -EBADMSG after any mistake. */
int scan_finish(struct scanner *scanner);
