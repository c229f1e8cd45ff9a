#include "screen/draw/meter.h"

#include <math.h>

#define BAR_EIGHTHS 6 /* the height of a bar, which leaves air between one row and the next */

static int steps_of(double fraction, int steps)
{
    return (int)lround(fmin(fmax(fraction, 0), 1) * steps);
}

static wchar_t low_block(int eighths)
{
    return L" ▁▂▃▄▅▆▇"[eighths];
}

/* A value too small for a cell still colours the start of the track. */
void meter_bar(struct area area, enum role ink, double fraction)
{
    int cells = steps_of(fraction, area.width);

    area_fill(area, ROLE_TRACK, area.grid && area.grid->ascii ? ' ' : low_block(1));
    area_fill(cut_left(&area, cells), ink, low_block(BAR_EIGHTHS));
    if (!cells && fraction > 0)
        put_glyph(&area, ink, low_block(1));
}

void meter_column(struct area area, enum role ink, double fraction)
{
    if (isnan(fraction))
        return;
    int steps = area.height == 1 ? BAR_EIGHTHS : 8 * area.height;
    int eighths = MAX(steps_of(fraction, steps), 1); /* so that zero differs from no measurement */

    area_fill(cut_bottom(&area, eighths / 8), ink, L'█');
    if (eighths % 8)
        area_fill(cut_bottom(&area, 1), ink, low_block(eighths % 8));
}

void meter_swatch(struct area area, const struct segment *segment)
{
    area_fill(area, segment->ink,
              area.grid && area.grid->blends ? low_block(BAR_EIGHTHS) : segment->glyph);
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
    bool is_solid = upright && cell.grid->blends;

    if (next < count && is_solid) { /* a cell has two colours: the two largest get them */
        size_t first = MIN(most, next), second = MAX(most, next);

        cell.paper = segments[second].ink;
        area_fill(cell, segments[first].ink, low_block(ends[first]));
    } else if (ends[count - 1] >= 4 && is_solid) {
        area_fill(cell, segments[most].ink, L'█');
    } else if (ends[count - 1] >= 4) {
        meter_swatch(cell, &segments[most]);
    }
}

void meter_stack(struct area area, const struct segment *segments, size_t count, bool upright)
{
    int size = upright ? area.height : area.width, ends[STACK_MAX_SEGMENTS];
    double sum = 0;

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
    static const double steps[] = {1, 2, 3, 4, 5, 6, 8, 10};
    size_t i = 0;

    if (!(number > 0))
        return 1;
    double power = pow(10, floor(log10(number)));

    while (i + 1 < LENGTH(steps) && steps[i] * power < number)
        i++;
    return steps[i] * power;
}
