/*
 * Prints the dashboard on a simulated machine as SVG, for the README.
 * With any argument, it shows the functions of a process.
 */
#include <stdio.h>

#include "support/stage.h"

#define COLUMNS 120
#define LINES 38
#define FUNCTIONS_LINES 25
#define CELL_WIDTH 8
#define CELL_HEIGHT 16
#define MARGIN 8
#define COLORS 256
#define DEFAULT_FOREGROUND 253
#define DEFAULT_BACKGROUND 233

static unsigned cube_level(int step)
{
    return step ? 55 + 40 * (unsigned)step : 0;
}

/* Of xterm's palette from 16 on; the default theme uses no other. */
static unsigned rgb(int shade, int otherwise)
{
    int cube = (shade < 16 ? otherwise : shade) - 16;

    if (cube >= 216)
        return 0x010101U * (8 + 10 * (unsigned)(cube - 216));
    return cube_level(cube / 36) << 16 | cube_level(cube / 6 % 6) << 8 | cube_level(cube % 6);
}

static void print_box(int x, int y, int width, int height, unsigned color)
{
    printf("<path d=\"M%d %dh%dv%dh-%dz\" fill=\"#%06x\"/>\n", x, y, width, height, width, color);
}

static bool is_text(wchar_t glyph)
{
    return glyph != ' ' && (glyph < L'─' || glyph > L'▟');
}

/* Each word is placed by itself, so that the columns hold in any font. */
static bool go_together(const struct cell *a, const struct cell *b)
{
    return a->ink == b->ink && a->paper == b->paper &&
           (is_text(a->glyph) ? is_text(b->glyph) : a->glyph == b->glyph);
}

static void print_word(const struct cell *cells, int count, int x, int y, struct look look)
{
    printf("<text x=\"%d\" y=\"%d\" fill=\"#%06x\"%s>", x, y + CELL_HEIGHT - 4,
           rgb(look.foreground, DEFAULT_FOREGROUND),
           look.attributes & STYLE_BOLD ? " font-weight=\"bold\"" : "");
    for (int i = 0; i < count; i++)
        printf(cells[i].glyph > '~' || wcschr(L"<&", cells[i].glyph) ? "&#%d;" : "%c",
               (int)cells[i].glyph);
    puts("</text>");
}

/* Blocks and frames become shapes, as fonts leave gaps between them. */
static void print_shape(wchar_t glyph, int count, int x, int y, unsigned color)
{
    const int middle_x = x + CELL_WIDTH / 2, middle_y = y + CELL_HEIGHT / 2;

    if (glyph >= L'▁') {
        int height = (glyph - L'▀') * CELL_HEIGHT / 8;

        print_box(x, y + CELL_HEIGHT - height, count * CELL_WIDTH, height, color);
    } else if (glyph == L'─') {
        print_box(x, middle_y, count * CELL_WIDTH, 1, color);
    } else if (glyph == L'│') {
        print_box(middle_x, y, 1, CELL_HEIGHT, color);
    } else {
        print_box(wcschr(L"╭╰", glyph) ? middle_x : x, middle_y, CELL_WIDTH / 2 + 1, 1, color);
        print_box(middle_x, wcschr(L"╭╮", glyph) ? middle_y : y, 1, CELL_HEIGHT / 2, color);
    }
}

/* Prints the cells from here on that can go together, and returns their number. */
static int print_run(const struct stage *stage, int column, int line)
{
    const struct cell *cells = grid_cell(&stage->grid, column, line);
    struct look look =
        theme_look(&stage->dashboard.settings.theme, cells->ink, cells->paper, COLORS);
    int x = MARGIN + column * CELL_WIDTH, y = MARGIN + line * CELL_HEIGHT, count = 0;

    while (column + count < COLUMNS && go_together(cells, &cells[count]))
        count++;
    if (look.background != SHADE_DEFAULT)
        print_box(x, y, count * CELL_WIDTH, CELL_HEIGHT, rgb(look.background, DEFAULT_BACKGROUND));
    if (is_text(cells->glyph))
        print_word(cells, count, x, y, look);
    else if (cells->glyph != ' ')
        print_shape(cells->glyph, count, x, y, rgb(look.foreground, DEFAULT_FOREGROUND));
    return count;
}

int main(int argc, UNUSED char **argv)
{
    const int lines = argc > 1 ? FUNCTIONS_LINES : LINES;
    const int width = COLUMNS * CELL_WIDTH + 2 * MARGIN, height = lines * CELL_HEIGHT + 2 * MARGIN;

    setenv("XDG_CONFIG_HOME", "/nonexistent", true);
    struct stage *stage =
        stage_open("tigerlake", argc > 1 ? "" : "vary exit=8088", argc > 1 ? "-p 4121" : "");

    stage->grid.blends = true;
    stage_resize(stage, COLUMNS, lines);
    stage_run(stage, 12);
    if (argc > 1) {
        stage_type(stage, "fc");
        stage_run(stage, 61);
    }
    printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
           "viewBox=\"0 0 %d %d\" shape-rendering=\"crispEdges\" font-size=\"13.3\" "
           "font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\">\n",
           width, height, width, height);
    print_box(0, 0, width, height, rgb(DEFAULT_BACKGROUND, 0));
    for (int line = 0; line < lines; line++)
        for (int column = 0; column < COLUMNS;)
            column += print_run(stage, column, line);
    puts("</svg>");
    stage_close(stage);
    return fflush(stdout) != 0;
}
