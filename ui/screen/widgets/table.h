/*
 * The table in which CPUs, tasks and cgroups are all shown, with a field for each column of the
 * plan. The CPU and task panels open one for each drawing. Fields that do not fit are dropped by
 * rank, but never the sort column.
 */
#pragma once

#include "screen/draw/panel.h"
#include "screen/draw/stack.h"
#include "screen/model/dashboard.h"

#define STACK_NUMBER_WIDTH 4 /* of a top-down share's number, and of its change */

enum field_kind { FIELD_LABEL, FIELD_USER, FIELD_NUMBER, FIELD_STACK, FIELD_BOUND, FIELD_NAME };

struct field {
    enum field_kind kind;
    const char *key;             /* what sorts by it; NULL if nothing does */
    const struct column *column; /* of a column */
    bool is_blank;               /* no row has that column */
    bool is_estimated; /* in all rows on show, so its heading has the mark in their place */
    struct short_text heading;
    double scale; /* of a column's bar; 0 for no bar */
};

struct table {
    struct dashboard *dashboard;
    struct list *list;
    struct frame *frame;
    const struct baseline *baseline;
    struct stack stack;
    ARRAY(struct field) fields;
    struct span *spans; /* one for each field */
    int label_width;
    int gap;           /* between fields */
    bool marks_column; /* the chosen column matters, so its heading stands out */
    bool has_bars;     /* for all of its columns, or for none */
    size_t hidden;     /* the columns that did not fit */
};

/* Lays the list's fields out across this width, with its chosen column among them. */
void table_open(struct table *table, struct dashboard *dashboard, struct list *list, int width);
void table_close(struct table *table);

/* Whether its rows are tasks or cgroups, which sort, rather than parts of the machine. */
bool table_lists_tasks(const struct table *table);

/* Finds the fields that are estimates throughout these rows. Call it before drawing them. */
void table_find_estimates(struct table *table, size_t first, size_t end);

/* These draw one line, and make it answer the mouse. */
void table_draw_heading(const struct table *table, struct area line);
void table_draw_row(const struct table *table, size_t index, struct area line);

/* The blank columns at the start of a field, which keep words apart from the number before them. */
int field_margin(const struct table *table, const struct field *field);

/* Says in a panel's caption how many columns are out of sight. */
void table_remark_on_hidden(const struct table *table, struct panel *panel);

/* Likewise what the stacked bar's colours mean, if the table has one. */
void table_put_legend(const struct table *table, struct panel *panel);

/* The sort key left or right of the list's; at either end, the list's own. */
const char *table_neighbour_key(struct dashboard *dashboard, struct list *list, int direction);

/* A click on the area will choose this entry, and a second one will open its details. */
void table_add_row_hotspot(const struct table *table, size_t index, struct area area);
