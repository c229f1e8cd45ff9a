/* Hundreds of CPUs at a glance. Height repeats what colour says, for terminals that have none. */
#include <math.h>

#include "screen/widgets/widgets.h"

struct heat_map {
    const struct table *table;
    const struct column *column;
    double scale;
    struct cores_layout layout;
};

static void draw_heat(struct area area, double fraction)
{
    int level = (int)fmin(fmax(fraction, 0) * HEAT_LEVELS, HEAT_LEVELS - 1);

    area_fill(area, (enum role)(ROLE_HEAT + level), L"▁▂▄▅▇"[level]);
}

static void draw_cell(const struct heat_map *map, size_t index, struct area area)
{
    const struct table *table = map->table;
    struct list *list = table->list;
    struct value value = value_on_screen(table->frame, list->entries.at[index].row, map->column);

    table_add_row_hotspot(table, index, area);
    cut_right(&area, area.width > 1);
    if (index == list->cursor && table->dashboard->focus == list)
        area_fill(area, ROLE_BADGE, L'●');
    else if (value.missing == MISSING_IDLE)
        put(&area, ROLE_FAINT, "·");
    else if (value.missing)
        put(&area, ROLE_WARNING, "?");
    else
        draw_heat(area, value.number / map->scale);
}

static void draw_line(const struct heat_map *map, size_t first, struct area line)
{
    const struct table *table = map->table;
    const struct list *list = table->list;
    struct area label = cut_left(&line, table->label_width);
    size_t end = MIN(first + (size_t)map->layout.across, list->entries.count);
    const struct row *row = list->entries.at[first].row;
    bool is_one_type = row->core_type == list->entries.at[end - 1].row->core_type;

    put_right(&label, ROLE_FAINT, is_one_type ? table_label(table->frame, row).text : row->id);
    cut_left(&line, 1);
    for (size_t i = first; i < end; i++)
        draw_cell(map, i, cut_left(&line, map->layout.pitch));
}

static void draw_legend(const struct heat_map *map, struct area line)
{
    cut_left(&line, map->table->label_width + 1);
    put(&line, ROLE_SORTED, column_heading(map->column).text);
    put(&line, ROLE_FAINT, "  0 ");
    for (int level = 0; level < HEAT_LEVELS; level++)
        draw_heat(cut_left(&line, 2), (level + 0.5) / HEAT_LEVELS);
    put_format(&line, ROLE_FAINT, " %s", number_text(map->column, map->scale).text);
    if (line.width >= 42)
        put(&line, ROLE_FAINT, "   · idle  ? no value   < > another metric");
}

void heat_map_draw(const struct table *table, struct cores_layout layout, struct area area)
{
    struct list *list = table->list;
    struct heat_map map = {table, plan_column(table->frame->plan, list->column), 0, layout};
    size_t across = (size_t)layout.across, cursor = MAX(list->cursor, list->totals);

    if (!map.column)
        return;
    map.scale = table_scale(table, map.column);
    list->top = layout_scroll(list->top, (cursor - list->totals) / across,
                              howmany(list->entries.count - list->totals, across), layout.down);
    for (size_t line = list->top; line < list->top + (size_t)layout.down; line++)
        draw_line(&map, list->totals + line * across, cut_top(&area, 1));
    table_draw_row(table, cursor, cut_top(&area, 1));
    draw_legend(&map, cut_top(&area, 1));
}
