/*
 * The pieces that views are made of. Each draws the dashboard's frame into the area it is given,
 * and adds the hotspots that make it answer the mouse. Only put_key works before there is a frame.
 */
#pragma once

#include "screen/widgets/table.h"

/* A key and what it does, which a click presses. Draws nothing unless all of it fits. */
void put_key(struct dashboard *dashboard, struct area *line, int key, const char *label);
int key_width(int key, const char *label);

/* The height that the CPUs take in an area, which is at most the area's. */
int cpu_panel_height(struct dashboard *dashboard, struct area area, enum framing framing);
void cpu_panel_draw(struct dashboard *dashboard, struct area area, enum framing framing);

/* The cursor's row, a title, and a cell for each row that is coloured by the chosen column. */
int heat_map_height(const struct table *table, int width, int height);
void heat_map_draw(const struct table *table, struct area area);

void task_panel_draw(struct dashboard *dashboard, struct list *list, struct area area,
                     enum framing framing);

/* One chart with its title and axes. A NULL column stands for the top-down stack. */
void chart_draw(const struct dashboard *dashboard, const struct row *row,
                const struct column *column, struct area area);

/* A line of small bars for a row's last frames, up to the one on show. */
void sparkline_draw(const struct dashboard *dashboard, const struct row *row,
                    const struct column *column, struct area line);

/* How a value came about: its meaning, formula and counts. A row that did not run is NULL. */
int formula_panel_lines(const struct frame *frame, const struct row *row,
                        const struct column *column, int width);
void formula_panel_draw(const struct frame *frame, const struct row *row,
                        const struct column *column, struct area area, enum framing framing);

/* "all", "12 E", "4121" */
struct short_text row_label(const struct frame *frame, const struct row *row);

/* "all CPUs", "CPU 3", "postgres (4121)" */
struct short_text row_title(const struct frame *frame, const struct row *row);
