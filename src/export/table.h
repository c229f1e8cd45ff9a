/* Chooses the columns of a report's table and fills its cells. table_formats.c prints it. */
#pragma once

#include "export/report.h"
#include "hwtop/text_table.h"

/* The caller frees what each of these returns. */

/* Sets is_dropped for the columns that no row supports, and returns their note or "". */
char *table_drop_unsupported(const struct report *report, bool *is_dropped);

struct text_table table_of_report(const struct report *report);

/* "Elapsed 1.002 s, User time 0.5013 s", or "". */
char *table_command_totals(const struct report *report);
