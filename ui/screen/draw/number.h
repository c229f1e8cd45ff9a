/*
 * How a value looks in any widget: its number or the word for its absence, its colour and its
 * change. Unlike the exports, the screen withholds the ratios of a row that hardly ran.
 */
#pragma once

#include "hwtop/baseline.h"
#include "screen/draw/meter.h"

#define CHANGE_WIDTH 7
#define ESTIMATE_MARK "≈"

struct short_text {
    char text[64];
};

/* Like value_of, but the hardware ratios of a nearly idle row are idle, as is a NULL row. */
struct value value_on_screen(const struct frame *frame, const struct row *row,
                             const struct column *column);

/* What stands in place of a number, and what that means. A zero denominator is "none". */
const char *missing_word(enum missing missing);
const char *missing_phrase(enum missing missing);

/* Whether the value is missing because the row hardly ran; then its word is "idle". */
bool missing_is_idle(enum missing missing, const struct frame *frame, const struct row *row);
const char *missing_word_in(enum missing missing, const struct frame *frame, const struct row *row);

/* In capitals, unless the user typed it, and with a unit that the numbers do not show. */
struct short_text column_heading(const struct column *column);

/* "BR MISS" for "BRANCH MISS", where room is short. */
struct short_text heading_shortened(struct short_text heading);

/* "12.5%", "1.42", "12.3k" */
struct short_text number_text(const struct column *column, double number);

/* For a scale, with just the digits that it needs: "0.5%", "2", "30k". */
struct short_text round_number_text(const struct column *column, double number);

/* "0.05 s", "42.0 s", "3:05", "1:02:03" */
struct short_text duration_text(uint64_t nanoseconds);

/* The room that number_put needs. */
int number_width(const struct column *column);

/* Writes the number, marked if it is an estimate, or why there is none, at the line's right end. */
void number_put(struct area *line, const struct column *column, struct value value);

/* Writes from the left. An arrow and a colour mark a change beyond the noise. */
void number_put_change(struct area *line, const struct column *column, struct change change);

/* Writes both for the row's value, from the left. The row and the baseline may be NULL. */
void number_put_compared(struct area *line, const struct frame *frame, const struct row *row,
                         const struct column *column, struct value value,
                         const struct baseline *baseline);

/*
 * Numbers fall into HEAT_LEVELS levels, from low to high. A metric with a range and a good
 * direction has fixed limits, so that a colour always means the same. Any other divides the scale
 * evenly.
 */
int number_level(const struct column *column, double number, double scale);
double number_level_limit(const struct column *column, int level, double scale); /* its upper one */

/* The same levels from good to bad. */
int number_heat(const struct column *column, int level);

/* The colour of a bar that is this full. It agrees with the heat. */
enum role number_ink(const struct column *column, double fraction);
