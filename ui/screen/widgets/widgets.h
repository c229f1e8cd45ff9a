/* The parts of the screen. page.c puts them together; all but header and keys need a frame. */
#pragma once

#include "screen/widgets/table.h"

void header_draw(const struct dashboard *dashboard, struct area line);
void header_draw_verdict(struct dashboard *dashboard, struct area line);

void footer_draw_keys(struct dashboard *dashboard, struct area line);
void footer_draw_timeline(struct dashboard *dashboard, struct area line);

/* A key and what it does, which a click presses. Draws nothing unless all of it fits. */
void footer_put_key(struct dashboard *dashboard, struct area *line, int key, const char *label);

/* Presses the key in the hotspot's index. */
void footer_click_key(struct dashboard *dashboard, const struct hotspot *spot);

/* The height that the CPUs take in an area, which is at most the area's. */
int cores_height(struct dashboard *dashboard, struct area area, enum framing framing);
void cores_draw(struct dashboard *dashboard, struct area area, enum framing framing);

/* One cell for each row, coloured by the roster's chosen column. */
void heat_map_draw(const struct table *table, struct cores_layout layout, struct area area);

void tasks_draw(struct dashboard *dashboard, struct roster *roster, struct area area,
                enum framing framing);

void charts_draw(struct dashboard *dashboard, struct area area, enum framing framing);

/* One chart with its title and axes. A NULL column stands for the top-down stack. */
void charts_draw_one(const struct dashboard *dashboard, const struct row *row,
                     const struct column *column, struct area area);

/* A line of small bars for a row's last frames, up to the one on show. */
void charts_draw_sparkline(const struct dashboard *dashboard, const struct row *row,
                           const struct column *column, struct area line);

void details_draw(struct dashboard *dashboard, struct area area, enum framing framing);

/* row is NULL if it did not run in the frame. */
int working_lines(const struct frame *frame, const struct row *row, const struct column *column,
                  int width);
void working_draw(const struct frame *frame, const struct row *row, const struct column *column,
                  struct area area, enum framing framing);

/* "all CPUs", "CPU 3", "postgres (4121)" */
struct words row_title(const struct frame *frame, const struct row *row);
