#include "hwtop/sheet.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "hwtop/text.h"

#define CELL_MAX_BYTES 4096

static void add_cell(struct sheet *sheet, struct sheet_column *column, const char *format,
                     va_list arguments) PRINTF_LIKE(3, 0);

static void add_cell(struct sheet *sheet, struct sheet_column *column, const char *format,
                     va_list arguments)
{
    char text[CELL_MAX_BYTES];

    vsnprintf(text, sizeof text, format, arguments);
    size_t width = text_width(text_clean(text));
    column->width = width > column->width ? width : column->width;
    *array_push(&sheet->cells) = arena_strdup(&sheet->arena, text);
}

void sheet_column(struct sheet *sheet, enum align align, const char *format, ...)
{
    struct sheet_column *column = array_push(&sheet->columns);
    va_list arguments;

    column->align = align;
    va_start(arguments, format);
    add_cell(sheet, column, format, arguments);
    va_end(arguments);
}

void sheet_cell(struct sheet *sheet, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_cell(sheet, &sheet->columns.at[sheet->cells.count % sheet->columns.count], format,
             arguments);
    va_end(arguments);
}

/* Spaces are owed until text follows them, so no line ends in one. */
static void print_line(const struct sheet *sheet, const char *const *cell, FILE *file)
{
    size_t owed = 0;

    array_each (column, &sheet->columns) {
        size_t padding = column->width - text_width(*cell);

        owed += column->align == ALIGN_RIGHT ? padding : 0;
        if (**cell) {
            fprintf(file, "%*s%s", (int)owed, "", *cell);
            owed = 0;
        }
        owed += (column->align == ALIGN_LEFT ? padding : 0) + strlen("  ");
        cell++;
    }
    putc('\n', file);
}

void sheet_print(const struct sheet *sheet, FILE *file)
{
    for (size_t first = 0; first < sheet->cells.count; first += sheet->columns.count)
        print_line(sheet, &sheet->cells.at[first], file);
}

void markdown_print_text(const char *text, FILE *file)
{
    for (const char *at = text; *at; at++) {
        bool inside_word =
            at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);

        if (strchr("\\`*[]<>|&~$", *at) || (*at == '_' && !inside_word))
            putc('\\', file);
        putc(*at, file);
    }
}

static void print_markdown_line(const struct sheet *sheet, const char *const *cells, FILE *file)
{
    for (size_t i = 0; i < sheet->columns.count; i++) {
        fputs("| ", file);
        markdown_print_text(cells[i], file);
        putc(' ', file);
    }
    fputs("|\n", file);
}

void sheet_print_markdown(const struct sheet *sheet, FILE *file)
{
    print_markdown_line(sheet, sheet->cells.at, file);
    array_each (column, &sheet->columns)
        fputs(column->align == ALIGN_RIGHT ? "|--:" : "|---", file);
    fputs("|\n", file);
    for (size_t first = sheet->columns.count; first < sheet->cells.count;
         first += sheet->columns.count)
        print_markdown_line(sheet, &sheet->cells.at[first], file);
}

void sheet_free(struct sheet *sheet)
{
    array_free(&sheet->columns);
    array_free(&sheet->cells);
    arena_free(&sheet->arena);
}
