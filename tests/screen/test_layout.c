/* Nothing overlaps or overflows at any size from 1x1 to 300x100. */
#include "screen/draw/layout.h"
#include "support/stage.h"
#include "support/testing.h"

#define MOST_WIDTH 300
#define MOST_HEIGHT 100

/* Steps through every size, from 0x0 on. */
static bool next_size(int *width, int *height)
{
    *height += *width % MOST_WIDTH == 0;
    *width = *width % MOST_WIDTH + 1;
    return *height <= MOST_HEIGHT;
}

static void expect(bool holds, const char *what, int width, int height)
{
    if (!holds)
        fail_msg("at %dx%d, not true: %s", width, height, what);
}

TEST(the_parts_of_a_page_tile_the_screen)
{
    for (int width = 0, height = 0; next_size(&width, &height);) {
        for (int variant = 0; variant < 10; variant++) {
            struct area screen = {.width = width, .height = height};
            struct page page;
            bool fits = layout_page(&page, screen, variant / 2, variant % 2);
            int y = 0;

            expect(fits == (width >= 40 && height >= 10), "40x10 is the least", width, height);
            if (!fits)
                continue;
            const struct area parts[] = {page.header, page.notes,    page.verdict,
                                         page.body,   page.timeline, page.keys};
            for (size_t i = 0; i < LENGTH(parts); y += parts[i++].height)
                expect(parts[i].y == y && parts[i].width == width, "parts abut", width, height);
            expect(y == height && page.body.height >= 6, "the body has room", width, height);
        }
    }
}

TEST(any_number_of_cpus_stays_inside_its_panel)
{
    static const int counts[] = {1, 2, 7, 16, 24, 64, 255, 384, 4096};

    for (int width = 0, height = 0; next_size(&width, &height);) {
        for (size_t i = 0; width >= 36 && i < LENGTH(counts); i++) {
            struct cores_layout layout = layout_cores(counts[i], width, height);
            bool is_map = layout.shape == CORES_HEAT_MAP;
            int spare = layout.shape == CORES_COLUMNS ? COLUMN_GAP : 0;

            expect(layout.height <= height, "the lines fit", width, height);
            expect(layout.across * layout.pitch <= width + spare, "a line fits", width, height);
            expect(is_map || layout.across * layout.down >= counts[i], "all show", width, height);
        }
    }
}

TEST(spans_keep_their_order_their_bounds_and_their_ranks)
{
    uint64_t seed = 1;

    for (int round = 0; round < 20000; round++) {
        struct span spans[12];
        int width = 1 + round % MOST_WIDTH, gap = round % 3, end = -gap, worst_shown = 0;

        for (size_t i = 0; i < LENGTH(spans); i++) {
            spans[i] = (struct span){.rank = (int)random_below(&seed, 5),
                                     .least = 1 + (int)random_below(&seed, 20)};
            spans[i].ideal = spans[i].least + (int)random_below(&seed, 10);
            spans[i].most = spans[i].ideal + (int)random_below(&seed, 30);
        }
        layout_spans(spans, LENGTH(spans), width, gap);
        for (const struct span *span = spans; span < spans + LENGTH(spans); span++) {
            if (!span->width)
                continue;
            assert_int_equal(span->x, end + gap);
            assert_in_range(span->width, span->least, span->most);
            end = span->x + span->width;
            worst_shown = MAX(worst_shown, span->rank);
        }
        assert_true(end <= width);
        for (size_t i = 0; i < LENGTH(spans); i++)
            assert_true(spans[i].width || spans[i].rank >= worst_shown);
    }
}

/* Whatever ran over a box's edge would have broken it. Captions may interrupt its top. */
static bool box_is_whole(const struct grid *grid, int left, int top)
{
    int right = left, bottom = top + 1;

    while (right < grid->width && grid_cell(grid, right, top)->glyph != L'╮')
        right++;
    while (right < grid->width && bottom < grid->height &&
           grid_cell(grid, left, bottom)->glyph == L'│' &&
           grid_cell(grid, right, bottom)->glyph == L'│')
        bottom++;
    if (right == grid->width || bottom == grid->height)
        return false;
    for (int x = left; x <= right; x++)
        if (grid_cell(grid, x, bottom)->glyph != (x == left ? L'╰' : x == right ? L'╯' : L'─'))
            return false;
    return true;
}

/* Behind a dialog, the view's own boxes are faded and partly covered. */
static bool boxes_are_whole(const struct stage *stage)
{
    const struct grid *grid = &stage->grid;

    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const struct cell *cell = grid_cell(grid, x, y);

            if (cell->glyph == L'╭' && x + 3 < grid->width && cell[3].ink == ROLE_TITLE &&
                !box_is_whole(grid, x, y))
                return false;
        }
    }
    return true;
}

/* Every row, heading, heat cell and key has a hotspot, so these show where each was put. */
static bool hotspots_lie_apart(const struct stage *stage)
{
    static bool taken[MOST_HEIGHT][MOST_WIDTH];

    memset(taken, 0, sizeof taken);
    array_each (spot, &stage->dashboard.hotspots) {
        struct area area = spot->area;

        if (area.x < 0 || area.x + area.width > stage->grid.width || area.y < 0 ||
            area.y + area.height > stage->grid.height)
            return false;
        for (int x = area.x; area.height == 1 && x < area.x + area.width; x++) {
            if (taken[area.y][x])
                return false;
            taken[area.y][x] = true;
        }
    }
    return true;
}

static void check_drawing(struct stage *stage, int width, int height)
{
    stage_resize(stage, width, height);
    expect(boxes_are_whole(stage), "boxes are whole", width, height);
    expect(hotspots_lie_apart(stage), "hotspots lie apart", width, height);
    if (width < SCREEN_LEAST_WIDTH || height < SCREEN_LEAST_HEIGHT)
        return;
    expect(stage->dashboard.dialog || strstr(stage_line(stage, 0), " hwtop "),
           "the header is on top", width, height);
    expect(strstr(stage_line(stage, height - 1), stage->dashboard.dialog ? "Esc" : "q quit"),
           "the way out shows", width, height);
}

/* The scenes take turns at every size up to 5000 cells, and at a fifth of the larger ones. */
TEST(views_and_dialogs_draw_whole)
{
    static const char *const machines[] = {"alderlake", "zen4-epyc"};
    static const char *const scenes[] = {"",    "\t",   "\t", "\t",    "\t\n",
                                         "bZh", "\033", "p",  "\033e", "\033?"};
    const int turns = LENGTH(machines) * LENGTH(scenes);
    int turn = 0;

    for (size_t i = 0; i < LENGTH(machines); i++) {
        struct stage *stage = stage_open(machines[i], "", "-d 0.1");

        stage_run(stage, 3);
        for (size_t scene = 0; scene < LENGTH(scenes); scene++, turn++) {
            stage_resize(stage, 120, 40);
            stage_type(stage, scenes[scene]);
            for (int width = 0, height = 0; next_size(&width, &height);)
                if ((width + height) % (width * height > 5000 ? 5 * turns : turns) == turn)
                    check_drawing(stage, width, height);
        }
        stage_close(stage);
    }
}

TEST(all_384_cpus_show_at_120x40)
{
    struct stage *stage = stage_open("zen4-epyc", "", "");
    size_t cells = 0;

    stage_run(stage, 1);
    array_each (spot, &stage->dashboard.hotspots)
        cells += spot->list == &stage->dashboard.cores && !spot->name && spot->area.width > 0 &&
                 spot->area.width < 8 && spot->area.height == 1;
    assert_int_equal(cells, 384);
    assert_contains(stage_text(stage), "IPC  ▁▁ 0.6 ▂▂ 1.2 ▄▄ 2 ▅▅ 3 ▇▇ ");
    assert_contains(stage_text(stage), "postgres");
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_of_a_page_tile_the_screen),
        cmocka_unit_test(any_number_of_cpus_stays_inside_its_panel),
        cmocka_unit_test(spans_keep_their_order_their_bounds_and_their_ranks),
        cmocka_unit_test(views_and_dialogs_draw_whole),
        cmocka_unit_test(all_384_cpus_show_at_120x40),
    };

    setenv("XDG_CONFIG_HOME", "/nonexistent", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
