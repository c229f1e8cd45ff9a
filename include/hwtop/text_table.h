/*
 * Lines of cells, printed as aligned columns or as Markdown, for batch output and the listings. The
 * first line is the heading. Nothing is printed until all widths are known.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "hwtop/memory.h"

enum align { ALIGN_LEFT, ALIGN_RIGHT };

/* Zeroed, it is empty. */
struct text_table {
    ARRAY(struct text_table_column {
        enum align align;
        size_t width;
    }) columns;
    ARRAY(const char *) cells;
    struct arena arena;
};

/* Add every column first, then the cells, line by line. Text is copied and made safe to print. */
void text_table_column(struct text_table *table, enum align align, const char *format, ...)
    PRINTF_LIKE(3, 4);
void text_table_cell(struct text_table *table, const char *format, ...) PRINTF_LIKE(2, 3);

void text_table_print(const struct text_table *table, FILE *file);
void text_table_print_markdown(const struct text_table *table, FILE *file);
void text_table_free(struct text_table *table);

/* Prints text so that Markdown shows it as it is. */
void markdown_print_text(const char *text, FILE *file);
