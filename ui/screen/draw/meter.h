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

/* Fills the area from the left, to an eighth of a cell. */
void meter_bar(struct area area, enum role ink, double fraction);

/* Fills the area from the bottom, likewise: one column of a chart, or of a sparkline. */
void meter_column(struct area area, enum role ink, double fraction);

/* Fills the area with one segment, as for a legend. */
void meter_swatch(struct area area, const struct segment *segment);

/* Shares the area out, from the left or else from the bottom. */
void meter_stack(struct area area, const struct segment *segments, size_t count, bool upright);

/* The least of 1, 2 or 5 times a power of ten that holds the number; 1 for none. */
double meter_scale_for(double number);
