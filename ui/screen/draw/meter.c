#include "screen/draw/meter.h"

#include <math.h>

static int steps_of(double fraction, int steps)
{
    return (int)lround(fmin(fmax(fraction, 0), 1) * steps);
}

static wchar_t part_block(int eighths, bool upright)
{
    return (upright ? L" ▁▂▃▄▅▆▇" : L" ▏▎▍▌▋▊▉")[eighths];
}

void meter_bar(struct area area, enum role ink, double fraction)
{
    int eighths = steps_of(fraction, 8 * area.width);

    area = area_clear(area, ROLE_TRACK);
    area_fill(cut_left(&area, eighths / 8), ink, L'█');
    put_glyph(&area, ink, part_block(eighths % 8, false));
}

void meter_column(struct area area, enum role ink, double fraction)
{
    if (isnan(fraction))
        return;
    int eighths = MAX(steps_of(fraction, 8 * area.height), 1); /* zero is not nothing */

    area_fill(cut_bottom(&area, eighths / 8), ink, L'█');
    if (eighths % 8)
        area_fill(cut_bottom(&area, 1), ink, part_block(eighths % 8, true));
}

/* In its own colour on its own colour the glyph looks solid, yet survives being copied as text. */
void meter_swatch(struct area area, const struct segment *segment)
{
    if (area.grid && area.grid->blends)
        area.paper = segment->ink;
    area_fill(area, segment->ink, segment->glyph);
}

/* ends holds where each segment ends, in eighths from the start of this cell. */
static void draw_stack_cell(struct area cell, const struct segment *segments, const int *ends,
                            size_t count, bool upright)
{
    int eighths[STACK_MAX_SEGMENTS] = {0};
    size_t most = 0, next = count;

    for (size_t i = 0; i < count; i++) {
        eighths[i] = MAX(MIN(ends[i], 8) - MAX(i ? ends[i - 1] : 0, 0), 0);
        most = eighths[i] > eighths[most] ? i : most;
    }
    for (size_t i = 0; i < count; i++)
        if (i != most && eighths[i] > (next < count ? eighths[next] : 0))
            next = i;
    if (next < count && cell.grid->blends) { /* a cell has two colours: the two largest get them */
        size_t first = MIN(most, next), second = MAX(most, next);

        cell.paper = segments[second].ink;
        area_fill(cell, segments[first].ink, part_block(ends[first], upright));
    } else if (ends[count - 1] >= 4) {
        meter_swatch(cell, &segments[most]);
    }
}

void meter_stack(struct area area, const struct segment *segments, size_t count, bool upright)
{
    int size = upright ? area.height : area.width, ends[STACK_MAX_SEGMENTS];
    double sum = 0;

    area = area_clear(area, ROLE_TRACK);
    for (size_t i = 0; i < count; i++) {
        sum += segments[i].fraction;
        ends[i] = steps_of(sum, 8 * size); /* rounding the sum keeps the total right */
    }
    for (int done = 0; count && done < size; done++) {
        draw_stack_cell(upright ? cut_bottom(&area, 1) : cut_left(&area, 1), segments, ends, count,
                        upright);
        for (size_t i = 0; i < count; i++)
            ends[i] -= 8;
    }
}

double meter_scale_for(double number)
{
    if (!(number > 0))
        return 1;
    double power = pow(10, floor(log10(number))), digit = number / power;

    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}
