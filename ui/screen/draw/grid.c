#include "screen/draw/grid.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const wchar_t fancy[] = L"█═▬○≈▁▂▃▄▅▆▇─│╭╮╰╯├└┤┴━●·…▲▼◀▶←→↑↓×°µ✓";
static const char plain[] = "#=-o~_.,:;##-|++++|`|+=O-~^v<><>^vxou*";
_Static_assert(LENGTH(fancy) == LENGTH(plain), "each glyph has a look-alike");

struct area grid_reset(struct grid *grid, int width, int height)
{
    if (width != grid->width || height != grid->height)
        grid->cells =
            xreallocarray(grid->cells, (size_t)width * (size_t)height, sizeof(struct cell));
    grid->width = width;
    grid->height = height;
    for (int i = 0; i < width * height; i++)
        grid->cells[i] = (struct cell){.glyph = ' '};
    return (struct area){grid, 0, 0, width, height, ROLE_TEXT};
}

void grid_free(struct grid *grid)
{
    free(grid->cells);
    *grid = (struct grid){0};
}

static int within(int value, int least, int most)
{
    return MAX(least, MIN(value, most));
}

struct area area_part(struct area area, int x, int y, int width, int height)
{
    int left = within(x, 0, area.width), top = within(y, 0, area.height);

    area.x += left;
    area.y += top;
    area.width = within(x + width, left, area.width) - left;
    area.height = within(y + height, top, area.height) - top;
    return area;
}

struct area cut_top(struct area *area, int size)
{
    struct area piece = area_part(*area, 0, 0, area->width, size);

    area->y += piece.height;
    area->height -= piece.height;
    return piece;
}

struct area cut_bottom(struct area *area, int size)
{
    struct area piece = area_part(*area, 0, area->height - size, area->width, size);

    area->height -= piece.height;
    return piece;
}

struct area cut_left(struct area *area, int size)
{
    struct area piece = area_part(*area, 0, 0, size, area->height);

    area->x += piece.width;
    area->width -= piece.width;
    return piece;
}

struct area cut_right(struct area *area, int size)
{
    struct area piece = area_part(*area, area->width - size, 0, size, area->height);

    area->width -= piece.width;
    return piece;
}

struct area area_centered(struct area area, int width, int height)
{
    return area_part(area, (area.width - width) / 2, (area.height - height) / 2, width, height);
}

bool area_holds(struct area area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

static wchar_t look_alike(wchar_t glyph)
{
    const wchar_t *known = wcschr(fancy, glyph);

    return glyph && glyph <= '~' ? glyph : glyph && known ? plain[known - fancy] : '?';
}

/* Drawing over half of a wide glyph blanks its other half. */
static void set_cells(const struct area *area, int y, int width, enum role ink, wchar_t glyph)
{
    struct cell *cells = grid_cell(area->grid, area->x, y);
    const struct cell cell = {area->grid->ascii ? look_alike(glyph) : glyph, 0, (uint8_t)ink,
                              (uint8_t)area->paper};

    if (!cells[0].glyph)
        cells[-1].glyph = ' ';
    if (area->x + width < area->grid->width && !cells[width].glyph)
        cells[width].glyph = ' ';
    for (int i = 0; i < width; i++)
        cells[i] = cell;
}

void area_fill(struct area area, enum role ink, wchar_t glyph)
{
    for (int y = area.y; area.grid && area.width && y < area.y + area.height; y++)
        set_cells(&area, y, area.width, ink, glyph);
}

struct area area_clear(struct area area, enum role paper)
{
    area.paper = paper;
    area_fill(area, ROLE_TEXT, ' ');
    return area;
}

static bool is_clear(struct area line, int x)
{
    if (x < 0 || x >= line.width)
        return true;
    const struct cell *cell = grid_cell(line.grid, line.x + x, line.y);

    return cell->glyph == ' ' || cell->ink == ROLE_BORDER;
}

void area_rule(struct area line)
{
    for (int x = 0; line.height && x < line.width; x++)
        if (is_clear(line, x - 1) && is_clear(line, x) && is_clear(line, x + 1))
            area_fill(area_part(line, x, 0, 1, 1), ROLE_BORDER, L'─');
}

void area_fade(struct area area)
{
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            grid_cell(area.grid, x, y)->ink = ROLE_BORDER;
            grid_cell(area.grid, x, y)->paper = ROLE_TEXT;
        }
    }
}

void area_copy(struct area area, const struct grid *from, int line)
{
    for (int y = 0; y < MIN(area.height, from->height - line); y++)
        memcpy(grid_cell(area.grid, area.x, area.y + y), grid_cell(from, 0, line + y),
               (size_t)MIN(area.width, from->width) * sizeof(struct cell));
}

/* The text is UTF-8 even where the locale is not, so mbrtowc will not do. */
static wchar_t take_glyph(const char **text)
{
    unsigned char lead = (unsigned char)*(*text)++;
    int more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc0;
    int glyph = more ? lead & (0x3f >> more) : lead;

    for (; more && (**text & 0xc0) == 0x80; more--)
        glyph = glyph << 6 | (*(*text)++ & 0x3f);
    bool unprintable = glyph < ' ' || (glyph > '~' && wcwidth((wchar_t)glyph) < 0 &&
                                       !wcschr(fancy, (wchar_t)glyph));
    return more || unprintable || (lead & 0xc0) == 0x80 ? '?' : (wchar_t)glyph;
}

static int glyph_columns(wchar_t glyph)
{
    return glyph <= '~' ? 1 : abs(wcwidth(glyph));
}

int text_columns(const char *text)
{
    int columns = 0;

    while (*text)
        columns += glyph_columns(take_glyph(&text));
    return columns;
}

static struct cell *glyph_before(const struct area *line)
{
    struct cell *cell = grid_cell(line->grid, line->x - 1, line->y);

    return cell->glyph ? cell : cell - 1;
}

void put_glyph(struct area *line, enum role ink, wchar_t glyph)
{
    int columns = glyph_columns(glyph);

    if (columns > line->width)
        return;
    if (line->grid && line->height) {
        if (columns > 0)
            set_cells(line, line->y, columns, ink, glyph);
        if (columns > 1 && !line->grid->ascii)
            grid_cell(line->grid, line->x + 1, line->y)->glyph = 0;
        if (columns == 0 && line->x > 0 && !line->grid->ascii)
            glyph_before(line)->mark = glyph;
    }
    line->x += columns;
    line->width -= columns;
}

/* Where the text passes so many columns. */
static const char *text_after(const char *text, int columns)
{
    for (const char *next = text; *next; text = next)
        if ((columns -= glyph_columns(take_glyph(&next))) < 0)
            break;
    return text;
}

static void put_until(struct area *line, enum role ink, const char *text, const char *end)
{
    while (text < end)
        put_glyph(line, ink, take_glyph(&text));
}

void put(struct area *line, enum role ink, const char *text)
{
    const char *end = text_after(text, line->width);

    put_until(line, ink, text, *end ? text_after(text, line->width - 1) : end);
    if (*end)
        put_glyph(line, ink, L'…');
}

void put_right(struct area *line, enum role ink, const char *text)
{
    struct area piece = cut_right(line, text_columns(text));

    put(&piece, ink, text);
}

void put_format(struct area *line, enum role ink, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put(line, ink, text);
}

void put_wrapped(struct area *block, enum role ink, const char *text)
{
    while (*text && block->height > 0 && block->width > 1) {
        struct area line = cut_top(block, 1);
        const char *end = text_after(text, line.width);
        const char *space = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;

        if (space && space > text)
            end = space;
        if (block->height > 0)
            put_until(&line, ink, text, end);
        else
            put(&line, ink, text);
        text = end + strspn(end, " ");
    }
}

void put_item(struct area *block, enum role label_ink, const char *label, enum role ink,
              const char *text)
{
    struct area body = *block;

    put(&body, label_ink, *text ? label : "");
    put_wrapped(&body, ink, text);
    cut_top(block, block->height - body.height);
}

int text_lines(const char *text, int width)
{
    struct area block = {.width = width, .height = SHRT_MAX};

    put_wrapped(&block, ROLE_TEXT, text);
    return block.y;
}
