#include "hwtop/text_table.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "hwtop/text.h"

#define CELL_MAX_BYTES 4096

static void add_cell(struct text_table *table, struct text_table_column *column, const char *format,
                     va_list arguments) PRINTF_LIKE(3, 0);

static void add_cell(struct text_table *table, struct text_table_column *column, const char *format,
                     va_list arguments)
{
    char text[CELL_MAX_BYTES];

    vsnprintf(text, sizeof text, format, arguments);
    size_t width = text_width(text_clean(text));
    column->width = MAX(width, column->width);
    *array_push(&table->cells) = arena_strdup(&table->arena, text);
}

void text_table_column(struct text_table *table, enum align align, const char *format, ...)
{
    struct text_table_column *column = array_push(&table->columns);
    va_list arguments;

    column->align = align;
    va_start(arguments, format);
    add_cell(table, column, format, arguments);
    va_end(arguments);
}

void text_table_cell(struct text_table *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_cell(table, &table->columns.at[table->cells.count % table->columns.count], format,
             arguments);
    va_end(arguments);
}

/* Padding is printed only when text follows it, so no line ends in a space. */
static void print_line(const struct text_table *table, const char *const *cell, FILE *file)
{
    size_t pending = 0;

    array_each (column, &table->columns) {
        size_t padding = column->width - text_width(*cell);

        pending += column->align == ALIGN_RIGHT ? padding : 0;
        if (**cell) {
            fprintf(file, "%*s%s", (int)pending, "", *cell);
            pending = 0;
        }
        pending += (column->align == ALIGN_LEFT ? padding : 0) + strlen("  ");
        cell++;
    }
    putc('\n', file);
}

void text_table_print(const struct text_table *table, FILE *file)
{
    for (size_t first = 0; first < table->cells.count; first += table->columns.count)
        print_line(table, &table->cells.at[first], file);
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

static void print_markdown_line(const struct text_table *table, const char *const *cells,
                                FILE *file)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        fputs("| ", file);
        markdown_print_text(cells[i], file);
        putc(' ', file);
    }
    fputs("|\n", file);
}

void text_table_print_markdown(const struct text_table *table, FILE *file)
{
    print_markdown_line(table, table->cells.at, file);
    array_each (column, &table->columns)
        fputs(column->align == ALIGN_RIGHT ? "|--:" : "|---", file);
    fputs("|\n", file);
    for (size_t first = table->columns.count; first < table->cells.count;
         first += table->columns.count)
        print_markdown_line(table, &table->cells.at[first], file);
}

void text_table_free(struct text_table *table)
{
    array_free(&table->columns);
    array_free(&table->cells);
    arena_free(&table->arena);
}
