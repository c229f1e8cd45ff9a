/* A key and its label, as in the key bar. */
#include "screen/widgets/widgets.h"

/* Up stands for both arrows. */
static struct key_cap cap_of(int key)
{
    return key == PRESS_UP ? (struct key_cap){"↑↓"} : key_cap(key);
}

int key_width(int key, const char *label)
{
    return text_columns(cap_of(key).text) + text_columns(label) + 3;
}

void put_key(struct dashboard *dashboard, struct area *line, int key, const char *label)
{
    if (key_width(key, label) > line->width)
        return;
    struct area area = cut_left(line, key_width(key, label));

    dashboard_add_hotspot(dashboard, (struct hotspot){area, .key = key});
    put_format(&area, ROLE_ACCENT, " %s", cap_of(key).text);
    put_format(&area, ROLE_TEXT, " %s ", label);
}
