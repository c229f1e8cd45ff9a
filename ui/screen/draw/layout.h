/*
 * Decides how much room each part of the screen gets, for the page and the widgets. It is
 * arithmetic alone, so that tests can try every size.
 */
#pragma once

#include "screen/draw/grid.h"

#define SCREEN_LEAST_WIDTH 40
#define SCREEN_LEAST_HEIGHT 10
#define COLUMN_GAP 2

/* One of several things that share a line. */
struct span {
    int rank; /* when not all fit, the higher ranks are left out */
    int least, ideal, most;
    int x, width; /* the result; a width of 0 means left out */
};

/* Admits spans by rank, then grows them evenly: all to their ideal, and then to their most. */
void layout_spans(struct span *spans, size_t count, int width, int gap);

enum framing { FRAMING_NONE, FRAMING_RULE, FRAMING_BOX };

struct page {
    struct area header, notes, verdict, body, timeline, keys;
    enum framing framing;
};

/* Returns false when the screen is too small for a page. */
bool layout_page(struct page *page, struct area screen, int note_lines, bool timeline);

/* What is left inside a panel's frame. */
struct area layout_inside(struct area panel, enum framing framing);

enum cores_shape { CORES_LIST, CORES_COLUMNS, CORES_HEAT_MAP };

struct cores_layout {
    enum cores_shape shape;
    int across, down; /* the rows side by side, and the lines of them that show */
    int pitch;        /* from one of those rows to the next */
    int height;       /* with the line of headings that columns add */
};

/* The fullest shape in which so many rows fit. A heat map lays itself out within the height. */
struct cores_layout layout_cores(int rows, int width, int height);

/* The first line to show, so that the cursor's is among them and the view moves least. */
size_t layout_scroll(size_t top, size_t cursor, size_t count, int lines);
