/*
 * Hundreds of CPUs at a glance, one cell each. CPUs that share a socket, an L3 cache and a core
 * type form a block, and blocks flow into lines. A few cells that are far from the rest are
 * flagged.
 */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "screen/widgets/widgets.h"

#define EXTRA_LINES 2 /* the row of one cell, and the title */
#define MOST_PITCH 5
#define MOST_PITCH_ABOVE_TASKS 3
#define ROUND_RUN 8    /* a long block wraps at a multiple of this, so numbers are easy to find */
#define LABELLED_RUN 4 /* fewer consecutive CPUs than this get no label of their own */
#define SOCKET_LABEL_WIDTH 3
#define LIMITS_LEAST_WIDTH 56
#define OUTLIER_SPREADS 6 /* how far out an outlier is, in median distances from the median */
#define OUTLIER_SHARE 0.3 /* and as a share of the scale, at least */
/* If more CPUs than this stand out, none is flagged: the colours show them as a group. */
#define MOST_OUTLIERS_PCT 3

struct tile {
    size_t index; /* in the list */
    struct cpu cpu;
    struct value value;
    int x, line;
    bool starts_run;   /* so it follows a label and a border */
    bool follows_jump; /* in the numbering, so it follows a label */
    bool is_outlier;
};

struct heat_map {
    const struct table *table;
    const struct column *column;
    ARRAY(struct tile) tiles;
    double scale, median;
    const struct tile *furthest; /* of the outliers; or NULL */
    bool has_sockets, has_rules, labels_jumps;
    int pitch, lines;
};

/* A CPU of the row. Rows coarser than a core all count as one block. */
static struct cpu cpu_of(const struct machine *machine, const struct row *row)
{
    const struct cpu *own = row->kind == ROW_CPU ? machine_cpu(machine, row->number) : NULL;

    if (row->kind != ROW_CORE)
        return own ? *own : (struct cpu){0};
    char *rest; /* of an id such as "S0-C3" */
    long socket = strtol(row->id + 1, &rest, 10);
    long core = strtol(rest + strspn(rest, "-C"), NULL, 10);

    array_each (cpu, &machine->cpus)
        if (MAX(cpu->socket, 0) == socket && cpu->core == core)
            return *cpu;
    return (struct cpu){0};
}

static const struct row *row_of(const struct heat_map *map, const struct tile *tile)
{
    return map->table->list->entries.at[tile->index].row;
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

/* SMT siblings are often numbered far from their cores' first CPUs. */
static bool follows_jump(const struct heat_map *map, const struct tile *block, int length, int i)
{
    if (!map->labels_jumps || i < LABELLED_RUN || i + LABELLED_RUN > length)
        return false;
    return block[i].index != block[i - 1].index + 1 &&
           block[i + LABELLED_RUN - 1].index == block[i].index + LABELLED_RUN - 1;
}

/* Places the cells, and returns the lines that they take. */
static int flow(struct heat_map *map, int width)
{
    int margin = map->has_sockets ? SOCKET_LABEL_WIDTH : 0, lead = map->table->label_width + 1;
    int x = margin, line = 0;

    for (struct tile *block = map->tiles.at; block < map->tiles.at + map->tiles.count;) {
        int length = block_length(map, block), labels = lead;
        bool is_new_socket = block > map->tiles.at && block[-1].cpu.socket != block->cpu.socket;

        for (int i = 0; i < length; i++)
            labels += (block[i].follows_jump = follows_jump(map, block, length, i)) ? lead : 0;
        int room = MAX((width - margin - labels) / map->pitch, 1);
        int run = length <= room ? length : room < ROUND_RUN ? room : room - room % ROUND_RUN;

        for (int i = 0; i < length; i++, x += map->pitch) {
            struct tile *tile = &block[i];

            tile->starts_run = i % run == 0;
            if (tile->starts_run && x > margin &&
                (i || is_new_socket || x + labels + run * map->pitch > width)) {
                line += 1 + (!i && is_new_socket && map->has_rules);
                x = margin;
            }
            x += tile->starts_run || tile->follows_jump ? lead : 0;
            tile->x = x;
            tile->line = line;
        }
        x++;
        block += length;
    }
    return line + 1;
}

/* The widest cells that fit; then rules between sockets and more labels, if those fit too. */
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
    map.pitch = table->dashboard->view->ops->shows_tasks ? MOST_PITCH_ABOVE_TASKS : MOST_PITCH;
    while (map.pitch > 1 && flow(&map, width) > height)
        map.pitch--;
    map.has_rules = true;
    if (flow(&map, width) > height)
        map.has_rules = false;
    map.labels_jumps = map.pitch > 1;
    if (flow(&map, width) > height)
        map.labels_jumps = false;
    map.lines = flow(&map, width);
    return map;
}

int heat_map_height(const struct table *table, int width, int height)
{
    struct heat_map map = heat_map_open(table, width, height - EXTRA_LINES);

    array_free(&map.tiles);
    return MIN(map.lines + EXTRA_LINES, height);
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

static void measure(struct heat_map *map)
{
    const struct table *table = map->table;
    double *numbers = xcalloc(map->tiles.count, sizeof *numbers), largest = 0;
    size_t count = 0;

    array_each (tile, &map->tiles) {
        tile->value = value_on_screen(table->frame, row_of(map, tile), map->column);
        if (!tile->value.missing)
            largest = fmax(largest, numbers[count++] = tile->value.number);
    }
    map->scale = meter_scale_for(fmax(largest, map->column->metric.full_scale / 4));
    if (count)
        find_outliers(map, numbers, count);
    free(numbers);
}

/* Without colours, the glyph tells the level. */
static void draw_level(const struct heat_map *map, struct area area, int level)
{
    const wchar_t *glyphs = area.grid->ascii ? L"-=oO#" : area.grid->blends ? L"▆▆▆▆▆" : L"▁▂▄▅▇";

    area_fill(area, (enum role)(ROLE_HEAT + number_heat(map->column, level)), glyphs[level]);
}

static const char *idle_mark(struct area area)
{
    return area.grid->ascii ? "." : "·";
}

/* Where more is better, the low rate of an idle CPU must not look like a fault. */
static bool is_idle(const struct heat_map *map, const struct tile *tile)
{
    const struct frame *frame = map->table->frame;

    return missing_is_idle(tile->value.missing, frame, row_of(map, tile)) ||
           (map->column->metric.better == BETTER_HIGHER &&
            row_is_nearly_idle(frame, row_of(map, tile)));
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
    else if (is_idle(map, tile))
        put(&area, ROLE_FAINT, idle_mark(area));
    else if (tile->value.missing)
        put(&area, ROLE_WARNING, "?");
    else
        draw_level(map, area, number_level(map->column, tile->value.number, map->scale));
}

static void draw_tile(const struct heat_map *map, const struct tile *tile, struct area area, int y)
{
    const struct table *table = map->table;
    struct area before = area_part(area, 0, y, tile->x, 1);
    bool is_new_socket = tile == map->tiles.at || tile[-1].cpu.socket != tile->cpu.socket;

    draw_cell(map, tile, area_part(area, tile->x, y, map->pitch, 1));
    if (!tile->starts_run && !tile->follows_jump)
        return;
    put_right(&before, ROLE_FAINT, tile->starts_run ? "│" : " ");
    struct area label = cut_right(&before, table->label_width);

    put_right(&label, tile->starts_run ? ROLE_ACCENT : ROLE_BORDER,
              row_label(table->frame, row_of(map, tile)).text);
    if (map->has_sockets && is_new_socket)
        put_format(&before, ROLE_TITLE, "S%d", tile->cpu.socket);
    if (map->has_rules && is_new_socket)
        area_fill(area_part(area, 0, y - 1, area.width, 1), ROLE_BORDER, L'─');
}

/* Each level, with the numbers that part them if there is room for those. */
static void put_legend(const struct heat_map *map, struct area *line, bool has_limits)
{
    for (int level = 0; level < HEAT_LEVELS; level++) {
        draw_level(map, cut_left(line, has_limits ? 2 : 1), level);
        if (has_limits && level < HEAT_LEVELS - 1)
            put_format(
                line, ROLE_FAINT, " %s ",
                round_number_text(map->column, number_level_limit(map->column, level, map->scale))
                    .text);
    }
    put(line, ROLE_FAINT, "  ");
}

static void put_hint(struct area *line, const char *mark, const char *meaning)
{
    if (text_columns(mark) + text_columns(meaning) + 3 <= line->width)
        put_format(line, ROLE_FAINT, "%s %s  ", mark, meaning);
}

static void draw_title(const struct heat_map *map, struct area line)
{
    const struct table *table = map->table;
    bool is_estimated = false;
    const char *absence = NULL; /* the word for some busy CPU's missing value */

    array_each (tile, &map->tiles) {
        is_estimated |= !tile->value.missing && tile->value.estimated;
        if (tile->value.missing &&
            !missing_is_idle(tile->value.missing, table->frame, row_of(map, tile)))
            absence = missing_word(tile->value.missing);
    }
    area_fill(line, ROLE_BORDER, L'─');
    put(&line, ROLE_HEADING, is_estimated ? ESTIMATE_MARK : "");
    put(&line, ROLE_SORTED, column_heading(map->column).text);
    put(&line, ROLE_FAINT, "  ");
    put_legend(map, &line, line.width >= LIMITS_LEAST_WIDTH);
    if (map->furthest) {
        put(&line, ROLE_ALERT, "!");
        put_format(&line, ROLE_WARNING, " %s: %s, median %s  ", row_of(map, map->furthest)->name,
                   number_text(map->column, map->furthest->value.number).text,
                   number_text(map->column, map->median).text);
    }
    if (absence)
        put_hint(&line, "?", absence);
    if (table->dashboard->focus == table->list)
        put_hint(&line, "< >", "other metric");
    put_hint(&line, idle_mark(line), "idle");
    put_hint(&line, "│", "shared L3");
}

/* The chosen column or, if the CPUs have no values for it, the table's first. */
static const struct column *column_on_show(const struct table *table)
{
    const struct column *first = NULL;

    array_each (field, &table->fields) {
        if (field->column && strcmp(field->key, table->list->column) == 0)
            return field->column;
        first = first ? first : field->column;
    }
    for (size_t i = 0; i < table->stack.count; i++)
        if (strcmp(table->stack.columns[i]->metric.name, table->list->column) == 0)
            return table->stack.columns[i];
    return first;
}

/* The row above the map is that of the cursor or, until the cursor enters, of the odd one out. */
static size_t row_on_show(const struct heat_map *map)
{
    const struct list *list = map->table->list;
    bool has_cursor = map->table->dashboard->focus == list && list->cursor >= list->totals;

    return map->furthest && !has_cursor ? map->furthest->index : MAX(list->cursor, list->totals);
}

void heat_map_draw(const struct table *table, struct area area)
{
    struct list *list = table->list;
    struct area row = cut_top(&area, area.height > EXTRA_LINES);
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
    if ((map.column = column_on_show(table))) {
        measure(&map);
        draw_title(&map, title);
        array_each (tile, &map.tiles)
            if (tile->line >= (int)list->top && tile->line < (int)list->top + area.height)
                draw_tile(&map, tile, area, tile->line - (int)list->top);
    }
    table_draw_row(table, row_on_show(&map), row);
    array_free(&map.tiles);
}
