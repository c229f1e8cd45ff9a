#include "screen/draw/meter.h"

#include <math.h>

static int steps_of(double fraction, int steps)
{
    return (int)lround(fmin(fmax(fraction, 0), 1) * steps);
}

void meter_bar(struct area area, enum role ink, double fraction)
{
    int eighths = steps_of(fraction, 8 * area.width);

    area = area_clear(area, ROLE_TRACK);
    area_fill(cut_left(&area, eighths / 8), ink, L'█');
    put_glyph(&area, ink, L" ▏▎▍▌▋▊▉"[eighths % 8]);
}

void meter_column(struct area area, enum role ink, double fraction)
{
    if (isnan(fraction))
        return;
    int eighths = MAX(steps_of(fraction, 8 * area.height), 1); /* zero is not nothing */

    area_fill(cut_bottom(&area, eighths / 8), ink, L'█');
    if (eighths % 8)
        area_fill(cut_bottom(&area, 1), ink, L" ▁▂▃▄▅▆▇"[eighths % 8]);
}

void meter_stack(struct area area, const struct segment *segments, size_t count, bool upright)
{
    int size = upright ? area.height : area.width, used = 0;
    double sum = 0;

    area = area_clear(area, ROLE_TRACK);
    for (size_t i = 0; i < count; i++) {
        sum += segments[i].fraction;
        int cells = steps_of(sum, size) - used; /* rounding the sum keeps the total right */

        area_fill(upright ? cut_bottom(&area, cells) : cut_left(&area, cells), segments[i].ink,
                  segments[i].glyph);
        used += cells;
    }
}

double meter_scale_for(double number)
{
    if (!(number > 0))
        return 1;
    double power = pow(10, floor(log10(number))), digit = number / power;

    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}
