#include "screen/draw/layout.h"

#include <limits.h>

#define COLUMN_LEAST_WIDTH 37

static struct span *next_to_admit(struct span *spans, size_t count)
{
    struct span *best = NULL;

    for (struct span *span = spans; span < spans + count; span++)
        if (!span->width && span->least && (!best || span->rank < best->rank))
            best = span;
    return best;
}

static int grow_spans(struct span *spans, size_t count, int spare, bool to_most)
{
    for (int before = INT_MAX; spare < before;) {
        before = spare;
        for (struct span *span = spans; span < spans + count && spare > 0; span++) {
            if (span->width && span->width < (to_most ? span->most : span->ideal)) {
                span->width++;
                spare--;
            }
        }
    }
    return spare;
}

void layout_spans(struct span *spans, size_t count, int width, int gap)
{
    int spare = width + gap, x = 0;

    for (size_t i = 0; i < count; i++)
        spans[i].width = 0;
    for (struct span *span; (span = next_to_admit(spans, count)) && span->least + gap <= spare;) {
        span->width = span->least;
        spare -= span->least + gap;
    }
    grow_spans(spans, count, grow_spans(spans, count, spare, false), true);
    for (size_t i = 0; i < count; i++) {
        spans[i].x = x;
        x += spans[i].width ? spans[i].width + gap : 0;
    }
}

bool layout_page(struct page *page, struct area screen, int note_lines, bool timeline)
{
    int height = screen.height, most_notes = height >= 30 ? 3 : height >= 20 ? 2 : 1;

    if (screen.width < SCREEN_LEAST_WIDTH || height < SCREEN_LEAST_HEIGHT)
        return false;
    page->framing = height >= 30 && screen.width >= 100 ? FRAMING_BOX
                    : height >= 18                      ? FRAMING_RULE
                                                        : FRAMING_NONE;
    page->header = cut_top(&screen, 1);
    page->notes = cut_top(&screen, MIN(note_lines, most_notes));
    page->verdict = cut_top(&screen, height >= 14 || !note_lines);
    page->keys = cut_bottom(&screen, 1);
    page->timeline = cut_bottom(&screen, timeline);
    page->body = screen;
    return true;
}

struct area layout_inside(struct area panel, enum framing framing)
{
    int margin = (int)framing; /* none, a space, or a border and a space */

    cut_top(&panel, framing != FRAMING_NONE);
    cut_bottom(&panel, framing == FRAMING_BOX);
    cut_left(&panel, margin);
    cut_right(&panel, margin);
    return panel;
}

struct cores_layout layout_cores(int rows, int width, int height)
{
    if (rows <= MAX(height, 0))
        return (struct cores_layout){CORES_LIST, 1, rows, width, rows};

    int across = height > 1 ? howmany(rows, height - 1) : width;
    int pitch = (width + COLUMN_GAP) / MAX(across, 1), down = howmany(rows, MAX(across, 1));

    if (pitch >= COLUMN_LEAST_WIDTH + COLUMN_GAP)
        return (struct cores_layout){CORES_COLUMNS, across, down, pitch, down + 1};
    return (struct cores_layout){.shape = CORES_HEAT_MAP, .height = MAX(height, 0)};
}

size_t layout_scroll(size_t top, size_t cursor, size_t count, int lines)
{
    size_t shown = (size_t)MAX(lines, 1);

    if (cursor >= top + shown)
        top = cursor - shown + 1;
    return MIN(MIN(top, cursor), count > shown ? count - shown : 0);
}
