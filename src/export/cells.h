/*
 * The cells that both layouts for people share: table.c, with a line for each row, and vertical.c,
 * with a line for each column of a lone row. Numbers here are rounded, unlike those for programs.
 */
#pragma once

#include "export/report.h"
#include "hwtop/text_table.h"

#define NUMBER_SIZE 48

/* A metric's label, or an event's name. */
const char *cell_label(const struct column *column);

/* How the numbers of one column in one row are written. The first three are enough to set. */
struct notation {
    const struct report *report;
    const struct row *row;
    const struct column *column;
    bool is_roomy;      /* thousands are set apart, and nothing is rounded to zero */
    double time_factor; /* from the column's unit to the one that a time is shown in; or 0 */
};

/* The number without its unit. Returns text. */
char *cell_number(char text[NUMBER_SIZE], const struct notation *notation, double number);

/* The value with its mark as an estimate, or why there is none; in text or a constant. */
const char *cell_value(char text[NUMBER_SIZE], const struct notation *notation, struct value value);

/* "±1.2%": the standard deviation over the runs, or "". Returns text. */
char *cell_deviation(char text[NUMBER_SIZE], const struct notation *notation);

/* Either may be "". */
struct change_cells {
    char delta[NUMBER_SIZE];    /* "+0.12" for intervals, "+5.0%" for runs */
    char interval[NUMBER_SIZE]; /* for runs: "±0.3%", or "(-100% to +12.5%)" */
};

struct change_cells cell_change(const struct notation *notation, struct change change);

void cell_add_coverage(struct text_table *table, double coverage);

/* The columns to show, out of the report's plan. */
typedef ARRAY(const struct column *) column_list;

/* The report's total, downwards. */
struct text_table vertical_table(const struct report *report, const column_list *columns);
