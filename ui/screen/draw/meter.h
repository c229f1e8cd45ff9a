/*
 * Draws numbers as bars and stacked bars, for tables and charts. A fraction is clamped to [0, 1],
 * and NAN stands for no measurement.
 */
#pragma once

#include "screen/draw/grid.h"

#define STACK_MAX_SEGMENTS 6

/* A part of a stacked bar. Its glyph tells it apart where there is no colour. */
struct segment {
    enum role ink;
    wchar_t glyph;
    double fraction;
};

/* Fills the area from the left. Bars are lower than a line, so that rows stay apart. */
void meter_bar(struct area area, enum role ink, double fraction);

/* Fills the area from the bottom, to an eighth of a cell, as one column of a chart. */
void meter_column(struct area area, enum role ink, double fraction);

/* Fills the area with one segment, as for a legend. */
void meter_swatch(struct area area, const struct segment *segment);

/* Shares the area out, from the left or else from the bottom. */
void meter_stack(struct area area, const struct segment *segments, size_t count, bool upright);

/* The least round number, such as 0.3 or 800, that is at least this; 1 for none. */
double meter_scale_for(double number);
