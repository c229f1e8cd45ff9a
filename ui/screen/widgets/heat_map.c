/*
 * Hundreds of CPUs at a glance, one cell each. CPUs that share a socket, an L3 cache and a core
 * type form a block, and blocks flow into lines. A few cells that are far from the rest are
 * flagged.
 */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "screen/widgets/widgets.h"

#define HEAT_MAP_EXTRA_LINES 2
#define MOST_PITCH 3
#define ROUND_RUN                                                                                  \
    8 /* a long block wraps at a multiple of this, so that numbers are easy to find                \
       */
#define SOCKET_LABEL_WIDTH 3
#define OUTLIER_SPREADS 6   /* how far out an outlier is, in median distances from the median */
#define OUTLIER_SHARE 0.3   /* and as a share of the scale, at least */
#define MOST_OUTLIERS_PCT 3 /* any more are a kind of their own, which the colours show */

struct tile {
    size_t index; /* in the list */
    struct cpu cpu;
    struct value value;
    int x, line;
    bool has_label, is_outlier;
};

struct heat_map {
    const struct table *table;
    const struct column *column;
    ARRAY(struct tile) tiles;
    double scale, median;
    const struct tile *furthest; /* of the outliers; or NULL */
    bool has_sockets, has_rules;
    int pitch, lines;
};

/* A CPU of the row. Rows coarser than a core all count as one block. */
static struct cpu cpu_of(const struct machine *machine, const struct row *row)
{
    const struct cpu *own = row->kind == ROW_CPU ? machine_cpu(machine, row->number) : NULL;
    const char *core = row->kind == ROW_CORE ? strchr(row->id, 'C') : NULL;
    long socket = core ? strtol(row->id + 1, NULL, 10) : 0,
         number = core ? strtol(core + 1, NULL, 10) : 0;

    array_each (cpu, &machine->cpus) {
        if (own || !core)
            break;
        own = MAX(cpu->socket, 0) == socket && cpu->core == number ? cpu : NULL;
    }
    return own ? *own : (struct cpu){0};
}

static int compare_blocks(const struct cpu *a, const struct cpu *b)
{
    if (a->socket != b->socket)
        return a->socket < b->socket ? -1 : 1;
    return a->l3 != b->l3 ? (a->l3 < b->l3 ? -1 : 1) : a->core_type - b->core_type;
}

static int compare_tiles(const void *left, const void *right)
{
    const struct tile *a = left, *b = right;
    int order = compare_blocks(&a->cpu, &b->cpu);

    return order ? order : a->index < b->index ? -1 : 1;
}

static int block_length(const struct heat_map *map, const struct tile *first)
{
    int length = 1;

    while (first + length < map->tiles.at + map->tiles.count &&
           compare_blocks(&first->cpu, &first[length].cpu) == 0)
        length++;
    return length;
}

/* Each run of cells follows a label and a border. Returns the lines that all of them take. */
static int flow(struct heat_map *map, int width)
{
    int margin = map->has_sockets ? SOCKET_LABEL_WIDTH : 0, lead = map->table->label_width + 1;
    int room = MAX((width - margin - lead) / map->pitch, 1), x = margin, line = 0;

    for (struct tile *tile = map->tiles.at; tile < map->tiles.at + map->tiles.count;) {
        int length = block_length(map, tile);
        int run = length <= room ? length : room < ROUND_RUN ? room : room - room % ROUND_RUN;
        bool is_new_socket = tile > map->tiles.at && tile[-1].cpu.socket != tile->cpu.socket;

        for (int i = 0; i < length; i++, tile++, x += map->pitch) {
            tile->has_label = i % run == 0;
            if (tile->has_label && x > margin &&
                (i || is_new_socket || x + lead + run * map->pitch > width)) {
                line += 1 + (!i && is_new_socket && map->has_rules);
                x = margin;
            }
            x += tile->has_label ? lead : 0;
            tile->x = x;
            tile->line = line;
        }
        x++;
    }
    return line + 1;
}

/* The widest cells that fit, with a rule between sockets if that costs nothing. */
static struct heat_map heat_map_open(const struct table *table, int width, int height)
{
    const struct list *list = table->list;
    struct heat_map map = {.table = table};

    for (size_t i = list->totals; i < list->entries.count; i++)
        *array_push(&map.tiles) =
            (struct tile){i, .cpu = cpu_of(table->frame->plan->machine, list->entries.at[i].row)};
    assert(map.tiles.at); /* only rows that do not fit a list become a map */
    qsort(map.tiles.at, map.tiles.count, sizeof *map.tiles.at, compare_tiles);
    map.has_sockets = map.tiles.at[0].cpu.socket != map.tiles.at[map.tiles.count - 1].cpu.socket;
    for (map.pitch = MOST_PITCH; map.pitch > 1 && flow(&map, width) > height;)
        map.pitch--;
    map.has_rules = true;
    map.has_rules = flow(&map, width) <= height;
    map.lines = flow(&map, width);
    return map;
}

int heat_map_height(const struct table *table, int width, int height)
{
    struct heat_map map = heat_map_open(table, width, height - HEAT_MAP_EXTRA_LINES);

    array_free(&map.tiles);
    return MIN(map.lines + HEAT_MAP_EXTRA_LINES, height);
}

static int compare_numbers(const void *left, const void *right)
{
    const double *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

static double median_of(double *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return numbers[count / 2];
}

static void find_outliers(struct heat_map *map, double *numbers, size_t count)
{
    size_t far = 0;

    map->median = median_of(numbers, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = fabs(numbers[i] - map->median);
    double limit = fmax(OUTLIER_SPREADS * median_of(numbers, count), OUTLIER_SHARE * map->scale);

    for (size_t i = 0; i < count; i++)
        far += numbers[i] > limit;
    if (far > MAX(count * MOST_OUTLIERS_PCT / 100, 1))
        return;
    array_each (tile, &map->tiles) {
        double distance = tile->value.missing ? 0 : fabs(tile->value.number - map->median);

        tile->is_outlier = distance > limit;
        if (tile->is_outlier && distance == numbers[count - 1])
            map->furthest = tile;
    }
}

/* The scale fits the values, so that a miss rate of a few percent still uses every colour. */
static void measure(struct heat_map *map)
{
    const struct table *table = map->table;
    double *numbers = xcalloc(map->tiles.count, sizeof *numbers), largest = 0;
    size_t count = 0;

    array_each (tile, &map->tiles) {
        tile->value =
            value_on_screen(table->frame, table->list->entries.at[tile->index].row, map->column);
        if (!tile->value.missing)
            largest = fmax(largest, numbers[count++] = tile->value.number);
    }
    map->scale = meter_scale_for(fmax(largest, map->column->metric.full_scale / 4));
    if (count)
        find_outliers(map, numbers, count);
    free(numbers);
}

/* The hot end is the bad one. Without colours, the height tells the value. */
static void draw_heat(const struct heat_map *map, struct area area, double fraction)
{
    int level = (int)fmin(fmax(fraction, 0) * HEAT_LEVELS, HEAT_LEVELS - 1);
    int heat = map->column->metric.better == BETTER_HIGHER ? HEAT_LEVELS - 1 - level : level;

    area_fill(area, (enum role)(ROLE_HEAT + heat), area.grid->blends ? L'▆' : L"▁▂▄▅▇"[level]);
}

static void draw_cell(const struct heat_map *map, const struct tile *tile, struct area area)
{
    const struct table *table = map->table;

    table_add_row_hotspot(table, tile->index, area);
    cut_right(&area, area.width > 1);
    if (tile->index == table->list->cursor && table->dashboard->focus == table->list)
        area_fill(area, ROLE_BADGE, L'●');
    else if (tile->is_outlier)
        area_fill(area, ROLE_ALERT, '!');
    else if (tile->value.missing == MISSING_IDLE)
        put(&area, ROLE_FAINT, "·");
    else if (tile->value.missing)
        put(&area, ROLE_WARNING, "?");
    else
        draw_heat(map, area, tile->value.number / map->scale);
}

static void draw_tile(const struct heat_map *map, const struct tile *tile, struct area area, int y)
{
    const struct table *table = map->table;
    struct area before = area_part(area, 0, y, tile->x, 1);
    bool is_new_socket = tile == map->tiles.at || tile[-1].cpu.socket != tile->cpu.socket;

    draw_cell(map, tile, area_part(area, tile->x, y, map->pitch, 1));
    if (!tile->has_label)
        return;
    put_right(&before, ROLE_BORDER, "│");
    struct area label = cut_right(&before, table->label_width);

    put_right(&label, ROLE_FAINT,
              row_label(table->frame, table->list->entries.at[tile->index].row).text);
    if (map->has_sockets && is_new_socket)
        put_format(&before, ROLE_ACCENT, "S%d", tile->cpu.socket);
    if (map->has_rules && is_new_socket)
        area_fill(area_part(area, 0, y - 1, area.width, 1), ROLE_BORDER, L'─');
}

static void draw_title(const struct heat_map *map, struct area line)
{
    const struct list *list = map->table->list;
    bool is_estimated = false;

    array_each (tile, &map->tiles)
        is_estimated |= !tile->value.missing && tile->value.estimated;
    area_fill(line, ROLE_BORDER, L'─');
    put(&line, ROLE_HEADING, is_estimated ? ESTIMATE_MARK : "");
    put(&line, ROLE_SORTED, column_heading(map->column).text);
    put(&line, ROLE_FAINT, "  0 ");
    for (int level = 0; level < HEAT_LEVELS; level++)
        draw_heat(map, cut_left(&line, 2), (level + 0.5) / HEAT_LEVELS);
    put_format(&line, ROLE_FAINT, " %s  ", round_number_text(map->column, map->scale).text);
    if (map->furthest) {
        put(&line, ROLE_ALERT, "!");
        put_format(&line, ROLE_WARNING, " %s: %s, most are near %s  ",
                   list->entries.at[map->furthest->index].row->name,
                   number_text(map->column, map->furthest->value.number).text,
                   number_text(map->column, map->median).text);
    }
    const char *const hints[] = {map->table->dashboard->focus == list ? "< > other metric  " : "",
                                 "· idle  ", "│ shared L3  "};
    for (size_t i = 0; i < LENGTH(hints); i++)
        if (text_columns(hints[i]) <= line.width)
            put(&line, ROLE_FAINT, hints[i]);
}

void heat_map_draw(const struct table *table, struct area area)
{
    struct list *list = table->list;
    struct area cursor_row = cut_top(&area, area.height > HEAT_MAP_EXTRA_LINES);
    struct area title = cut_top(&area, area.height > 1);
    struct heat_map map = heat_map_open(table, area.width, area.height);
    size_t cursor = MAX(list->cursor, list->totals);

    array_each (tile, &map.tiles) {
        list->entries.at[tile->index].x = tile->x;
        list->entries.at[tile->index].line = tile->line + 1;
    }
    list->lines = area.height;
    list->top = layout_scroll(list->top, (size_t)list->entries.at[cursor].line - 1,
                              (size_t)map.lines, area.height);
    table_draw_row(table, cursor, cursor_row);
    if ((map.column = plan_column(table->frame->plan, list->column))) {
        measure(&map);
        draw_title(&map, title);
        array_each (tile, &map.tiles)
            if (tile->line >= (int)list->top && tile->line < (int)list->top + area.height)
                draw_tile(&map, tile, area, tile->line - (int)list->top);
    }
    array_free(&map.tiles);
}
