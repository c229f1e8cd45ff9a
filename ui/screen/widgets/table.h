/* Rows with a figure for each column of the plan: the one look of CPUs, tasks and cgroups. */
#pragma once

#include "screen/draw/number.h"
#include "screen/draw/panel.h"
#include "screen/model/dashboard.h"

enum field_kind { FIELD_LABEL, FIELD_USER, FIELD_FIGURE, FIELD_STACK, FIELD_BOUND, FIELD_NAME };

struct field {
    enum field_kind kind;
    const char *key;             /* what sorts by it; NULL if nothing does */
    const struct column *column; /* of a figure */
    bool is_blank;               /* no row has that figure */
    struct words heading;
    double scale; /* of a figure's bar; 0 for no bar */
};

struct table {
    struct dashboard *dashboard;
    struct roster *roster;
    struct frame *frame;
    const struct baseline *baseline;
    struct stack stack;
    ARRAY(struct field) fields;
    struct span *spans; /* one for each field */
    int label_width;
    bool has_bars; /* for all of its figures, or for none */
    size_t hidden; /* the figures that did not fit */
};

/* Lays the roster's fields out across this width, with its chosen column among them. */
void table_open(struct table *table, struct dashboard *dashboard, struct roster *roster, int width);
void table_close(struct table *table);

/* These draw one line, and make it answer the mouse. */
void table_draw_heading(const struct table *table, struct area line);
void table_draw_row(const struct table *table, size_t index, struct area line);

/* Says in a panel's caption how many columns are out of sight. */
void table_remark_on_hidden(const struct table *table, struct panel *panel);

/* Likewise what the stacked bar's colours mean, if the table has one. */
void table_put_legend(const struct table *table, struct panel *panel);

/* "all", "12 E", "4121" */
struct words table_label(const struct frame *frame, const struct row *row);

/* What fills a column's bar: its own range, or else the roster's largest value, rounded up. */
double table_scale(const struct table *table, const struct column *column);

/* The sort key left or right of the roster's; at either end, the roster's own. */
const char *table_neighbour_key(struct dashboard *dashboard, struct roster *roster, int direction);

/* Chooses the hotspot's entry, or opens its details if it was chosen already. */
void table_click_row(struct dashboard *dashboard, const struct hotspot *spot);
