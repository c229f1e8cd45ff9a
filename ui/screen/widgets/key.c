/* A key and its label, as in the key bar. */
#include "screen/widgets/widgets.h"

int key_width(int key, const char *label)
{
    return text_columns(key_cap(key).text) + text_columns(label) + 3;
}

void put_key(struct dashboard *dashboard, struct area *line, int key, const char *label)
{
    if (key_width(key, label) > line->width)
        return;
    struct area area = cut_left(line, key_width(key, label));

    dashboard_add_hotspot(dashboard, (struct hotspot){area, .key = key});
    put_format(&area, ROLE_ACCENT, " %s", key_cap(key).text);
    put_format(&area, ROLE_TEXT, " %s ", label);
}
