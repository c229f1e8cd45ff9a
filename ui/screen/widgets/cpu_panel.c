/* The totals, the values known only of whole packages, and the CPUs in whichever shape fits. */
#include "screen/widgets/widgets.h"

#define GAUGE_SPARK_WIDTH 8
#define GAUGE_GAP 3

struct parts {
    struct area heading, totals, rows, gauges;
    struct cores_layout layout;
};

static size_t part_count(const struct list *list)
{
    return list->entries.count - list->totals;
}

/* Watts, DRAM bandwidth and pressure belong to no CPU, so the table has no column for them. */
static bool is_gauge(const struct table *table, const struct column *column)
{
    array_each (field, &table->fields)
        if (field->column == column)
            return false;
    if (!column_is_listed(column) || column_is_stacked(column) ||
        !(column->row_kinds & 1U << ROW_TOTAL))
        return false;
    enum missing missing = value_of(table->frame, frame_total(table->frame), column).missing;

    /* The kernel may lack or refuse for the machine what it gives for tasks. */
    return column->missing || (missing != MISSING_UNSUPPORTED && missing != MISSING_FORBIDDEN);
}

static int gauge_width(const struct table *table, const struct column *column)
{
    return text_columns(column_heading(column).text) + 1 + number_width(column) +
           (table->baseline ? CHANGE_WIDTH : 0) + (column->missing ? 0 : 1 + GAUGE_SPARK_WIDTH);
}

static void draw_gauge(const struct table *table, const struct column *column, struct area area)
{
    const struct row *total = frame_total(table->frame);

    put_format(&area, ROLE_HEADING, "%s ", column_heading(column).text);
    number_put_compared(&area, table->frame, total, column,
                        value_on_screen(table->frame, total, column), table->baseline);
    cut_left(&area, 1);
    /* The track ties a short sparkline to its label. */
    area_fill(area, ROLE_TRACK, area.grid->ascii ? ' ' : L'·');
    sparkline_draw(table->dashboard, total, column, area);
}

/* Flows the gauges into lines, and returns how many they take. */
static int place_gauges(const struct table *table, struct area area)
{
    struct area rest = area, line = {0};

    array_each (column, &table->frame->plan->columns) {
        if (!is_gauge(table, column))
            continue;
        if (gauge_width(table, column) > line.width)
            line = cut_top(&rest, 1);
        struct area gauge = cut_left(&line, gauge_width(table, column));

        if (gauge.grid)
            draw_gauge(table, column, gauge);
        cut_left(&line, GAUGE_GAP);
    }
    return area.height - rest.height;
}

static struct parts divide(const struct table *table, struct area inside)
{
    int gauge_lines =
        place_gauges(table, (struct area){.width = inside.width, .height = inside.height / 3});
    struct parts parts = {.heading = cut_top(&inside, 1)};

    parts.totals = cut_top(&inside, (int)table->list->totals);
    parts.layout =
        layout_cores((int)part_count(table->list), inside.width, inside.height - gauge_lines);
    if (parts.layout.shape == CORES_HEAT_MAP)
        parts.layout.height = heat_map_height(table, inside.width, parts.layout.height);
    parts.rows = cut_top(&inside, parts.layout.height);
    parts.gauges = cut_top(&inside, gauge_lines);
    return parts;
}

int cpu_panel_height(struct dashboard *dashboard, struct area area, enum framing framing)
{
    struct area inside = layout_inside(area, framing);
    struct table table;

    table_open(&table, dashboard, &dashboard->cores, inside.width);
    struct area gauges = divide(&table, inside).gauges;
    table_close(&table);
    return area.height - (inside.y + inside.height - gauges.y - gauges.height);
}

static void draw_rows(const struct table *table, size_t first, size_t end, struct area area)
{
    for (size_t i = first; i < end && area.height > 0; i++)
        table_draw_row(table, i, cut_top(&area, 1));
}

static void draw_columns(const struct table *whole, struct cores_layout layout, struct area area)
{
    const struct list *list = whole->list;
    struct table table;

    table_open(&table, whole->dashboard, whole->list, layout.pitch - COLUMN_GAP);
    table_find_estimates(&table, list->totals, list->entries.count);
    table.marks_column = false;
    for (size_t i = list->totals; i < list->entries.count; i += (size_t)layout.down) {
        struct area column = cut_left(&area, layout.pitch - COLUMN_GAP);

        cut_left(&area, COLUMN_GAP);
        struct area heading = cut_top(&column, 1);

        table_draw_heading(&table, heading);
        area_rule(heading);
        draw_rows(&table, i, list->entries.count, column);
    }
    table_close(&table);
}

static void draw_parts(const struct table *table, struct cores_layout layout, struct area area)
{
    struct list *list = table->list;

    list->lines = layout.down;
    list->is_map = layout.shape == CORES_HEAT_MAP;
    list->across = 0;
    switch (layout.shape) {
    case CORES_LIST: draw_rows(table, list->totals, list->entries.count, area); break;
    case CORES_COLUMNS:
        list->across = (size_t)layout.down;
        draw_columns(table, layout, area);
        break;
    case CORES_HEAT_MAP: heat_map_draw(table, area); break;
    }
}

void cpu_panel_draw(struct dashboard *dashboard, struct area area, enum framing framing)
{
    static const char *const titles[] = {"CPUs",  "Cores",   "L3 caches",
                                         "Nodes", "Sockets", "Core types"};
    struct list *list = &dashboard->cores;
    struct panel panel = panel_open(area, framing, part_count(list) ? titles[list->kind] : "Total");
    struct table table;

    table_open(&table, dashboard, list, panel.inside.width);
    table_remark_on_hidden(&table, &panel);
    table_put_legend(&table, &panel);

    struct parts parts = divide(&table, panel.inside);
    table_find_estimates(&table, 0,
                         parts.layout.shape == CORES_COLUMNS ? list->totals : list->entries.count);
    table_draw_heading(&table, parts.heading);
    draw_rows(&table, 0, list->totals, parts.totals);
    draw_parts(&table, parts.layout, parts.rows);
    place_gauges(&table, parts.gauges);
    table_close(&table);
}
