/* The frame, the list and the text entry that dialogs are made of. */
#include "screen/dialogs/dialogs.h"

struct dialog_box dialog_box_open(struct dashboard *dashboard, struct area screen,
                                  const char *title, int width, int height)
{
    struct area keys = area_clear(cut_bottom(&screen, 1), ROLE_STRIP);

    dashboard_add_hotspot(dashboard, (struct hotspot){screen, .key = PRESS_ESCAPE});
    cut_top(&screen, screen.height >= 14);
    area_fade(screen);
    struct area box = area_centered(screen, width + 4, height + 2);

    area_clear(area_centered(screen, box.width + 2, box.height), ROLE_TEXT);
    dashboard_add_hotspot(dashboard, (struct hotspot){.area = box});
    return (struct dialog_box){panel_open(box, FRAMING_BOX, title), keys};
}

static void click_item(struct dashboard *dashboard, const struct hotspot *spot)
{
    dashboard->dialog->cursor = spot->index;
}

void dialog_draw_list(struct dashboard *dashboard, struct area area, size_t count, int key,
                      void (*draw_item)(const struct dashboard *, size_t index, struct area line))
{
    struct dialog *dialog = dashboard->dialog;

    dialog->lines = area.height;
    dialog->top = layout_scroll(dialog->top, dialog->cursor, count, area.height);
    for (size_t i = dialog->top; i < count && area.height > 0; i++) {
        struct hotspot spot = {cut_top(&area, 1), click_item, .index = i};

        if (i == dialog->cursor)
            spot = (struct hotspot){area_clear(spot.area, ROLE_SELECTION), .key = key};
        dashboard_add_hotspot(dashboard, spot);
        draw_item(dashboard, i, spot.area);
    }
}

void dialog_put_entry(struct area *line, const char *label, const char *text)
{
    put_format(line, ROLE_ACCENT, "%s: ", label);
    while (*text && (text_columns(text) >= line->width || (*text & 0xc0) == 0x80))
        text++;
    put(line, ROLE_TITLE, text);
    put(line, ROLE_BADGE, " ");
}
