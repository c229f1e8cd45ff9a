#include "screen/draw/panel.h"

#include <stdarg.h>
#include <stdio.h>

static void draw_border(struct area line, wchar_t left, wchar_t right)
{
    area_fill(cut_left(&line, 1), ROLE_BORDER, left);
    area_fill(cut_right(&line, 1), ROLE_BORDER, right);
    area_fill(line, ROLE_BORDER, L'─');
}

struct panel panel_open(struct area area, enum framing framing, const char *title)
{
    struct panel panel = {.inside = layout_inside(area_clear(area, ROLE_TEXT), framing)};
    bool boxed = framing == FRAMING_BOX;

    panel.caption = cut_top(&area, framing != FRAMING_NONE);
    draw_border(panel.caption, boxed ? L'╭' : L'─', boxed ? L'╮' : L'─');
    if (boxed) {
        draw_border(cut_bottom(&area, 1), L'╰', L'╯');
        area_fill(cut_left(&area, 1), ROLE_BORDER, L'│');
        area_fill(cut_right(&area, 1), ROLE_BORDER, L'│');
        cut_left(&panel.caption, 1);
        cut_right(&panel.caption, 1);
    }
    panel_remark(&panel, ROLE_TITLE, "%s", title);
    return panel;
}

void panel_remark(struct panel *panel, enum role ink, const char *format, ...)
{
    char text[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cut_left(&panel->caption, 1);
    put_format(&panel->caption, ink, " %s ", text);
}
