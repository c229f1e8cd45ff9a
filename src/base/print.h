/*
 * Prints numbers and JSON strings for the writers and the recorder. They print thousands in each
 * frame, and fprintf or jansson would cost more than the counting does.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>

void print_integer(FILE *file, int64_t number);

/* A whole number in full; any other, which must be finite, with so many significant digits. */
void print_real(FILE *file, double number, int digits);

/* With its quotes. The text is safe to print, as all text in frames and plans is. */
void print_json_string(FILE *file, const char *text);
