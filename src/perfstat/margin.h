/*
 * Finds what a mail, a comment, a diff or a log put before each line of perf's output. line.c tries
 * each guess in turn, and keeps the first that leaves one of perf's lines.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each gives the length of the margin that the text starts with, or 0. */

size_t margin_like(const char *known, const char *text); /* the same but for its numbers */
size_t margin_of_marks(const char *text);                /* "> >", "//", " * ", "#" */
size_t margin_of_words(const char *text);                /* "old.txt:", "[job 7]", a log's time */

/* Removes the "|" or the end of a comment that closes a line. */
void margin_drop_right(char *text);

/* Equal for the margins of one run, whatever their times and line numbers. 0 for no margin. */
uint64_t margin_hash(const char *text, size_t length);
