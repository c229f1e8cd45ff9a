/* The names that text_table.h had in release 1.0, for programs that were written against it. */
#pragma once

#include "hwtop/text_table.h"

#define sheet text_table
#define sheet_column text_table_column
#define sheet_cell text_table_cell
#define sheet_print text_table_print
#define sheet_print_markdown text_table_print_markdown
#define sheet_free text_table_free
