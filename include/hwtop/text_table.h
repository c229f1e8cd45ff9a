/* Lines of cells, printed as aligned columns. The first line is the heading. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "hwtop/memory.h"

enum align { ALIGN_LEFT, ALIGN_RIGHT };

/* Zeroed, it is empty. */
struct sheet {
    ARRAY(struct sheet_column {
        enum align align;
        size_t width;
    }) columns;
    ARRAY(const char *) cells;
    struct arena arena;
};

/* Add every column first, then the cells, line by line. Text is copied and made safe to print. */
void sheet_column(struct sheet *sheet, enum align align, const char *format, ...) PRINTF_LIKE(3, 4);
void sheet_cell(struct sheet *sheet, const char *format, ...) PRINTF_LIKE(2, 3);

void sheet_print(const struct sheet *sheet, FILE *file);
void sheet_print_markdown(const struct sheet *sheet, FILE *file);
void sheet_free(struct sheet *sheet);

/* Prints text so that Markdown shows it as it is. */
void markdown_print_text(const char *text, FILE *file);
