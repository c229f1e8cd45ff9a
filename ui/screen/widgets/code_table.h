/*
 * The table of functions, or of one function's lines or instructions, and the panels below it. The
 * functions view fills the list and draws these. Its first column is each row's share of one event.
 */
#pragma once

#include "hwtop/profile.h"
#include "screen/widgets/widgets.h"

struct code_table {
    struct dashboard *dashboard;
    struct list *list;
    struct frame *frame;         /* that the rows belong to */
    const struct column *lead;   /* the event whose shares come first */
    const struct column *chosen; /* the column that the lead event is behind; or NULL */
};

/* Whether the table has the column, and so whether the user can choose it. */
bool code_table_offers(const struct frame *frame, const struct column *column);

/* A click on a heading sets the list's column. */
void code_table_draw(const struct code_table *table, struct panel *panel);

/* Each value of a row with its interval, in as many columns as there is room for. */
int estimates_count(const struct frame *frame);
void estimates_draw(const struct frame *frame, const struct row *row, const struct column *lead,
                    struct area area, enum framing framing);

void callers_draw(const struct frame *frame, const struct row *function, const struct column *lead,
                  struct area area, enum framing framing);

/* "time" for the timer that stands in for busy-time, else the event's name. */
const char *event_word(const struct column *event);
