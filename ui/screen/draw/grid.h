/*
 * The screen in memory. Views draw here, and only terminal.c knows of curses.
 *
 * Space is handed out by cutting pieces off an area, so pieces never overlap, and nothing is drawn
 * outside its area. An area with no room left takes any call and draws nothing.
 */
#pragma once

#include <stdint.h>
#include <sys/param.h>
#include <wchar.h>

#include "screen/draw/theme.h"

struct cell {
    wchar_t glyph; /* 0 in the right half of a wide one */
    wchar_t mark;  /* a combining character, or 0 */
    uint8_t ink, paper;
};

struct grid {
    int width, height;
    bool ascii;  /* glyphs turn into look-alikes as they are drawn */
    bool blends; /* colour alone tells top-down shares apart, so they need no glyphs of their own */
    struct cell *cells;
};

struct area {
    struct grid *grid; /* NULL to measure without drawing */
    int x, y, width, height;
    enum role paper;
};

/* Blanks the grid at this size, and returns all of it. */
struct area grid_reset(struct grid *grid, int width, int height);
void grid_free(struct grid *grid);

static inline struct cell *grid_cell(const struct grid *grid, int x, int y)
{
    return &grid->cells[y * grid->width + x];
}

/* Each takes as much as there is, up to size, and leaves the rest in the area. */
struct area cut_top(struct area *area, int size);
struct area cut_bottom(struct area *area, int size);
struct area cut_left(struct area *area, int size);
struct area cut_right(struct area *area, int size);

/* The part of a rectangle, placed relative to the area, that lies inside it. */
struct area area_part(struct area area, int x, int y, int width, int height);
struct area area_centered(struct area area, int width, int height);
bool area_holds(struct area area, int x, int y);

/* Blanks it, and returns it with that paper. */
struct area area_clear(struct area area, enum role paper);
void area_fill(struct area area, enum role ink, wchar_t glyph);

/* Draws a rule through the gaps in a line of words, keeping a space from each. */
void area_rule(struct area line);

/* Greys out what is there, to lie behind a dialog. */
void area_fade(struct area area);

/* Fills it from a grid of the same width, from this line on. */
void area_copy(struct area area, const struct grid *from, int line);

/* These write UTF-8 on a line and cut off what they used. Text that is too long ends in "…". */
void put(struct area *line, enum role ink, const char *text);
void put_right(struct area *line, enum role ink, const char *text);
void put_glyph(struct area *line, enum role ink, wchar_t glyph);
void put_format(struct area *line, enum role ink, const char *format, ...) PRINTF_LIKE(3, 4);

/* Breaks the text between words, and cuts off the lines it used. */
void put_wrapped(struct area *block, enum role ink, const char *text);

/* The same beside a label, which it hangs from. Writes nothing for an empty text. */
void put_item(struct area *block, enum role label_ink, const char *label, enum role ink,
              const char *text);

int text_columns(const char *text);
int text_lines(const char *text, int width);
