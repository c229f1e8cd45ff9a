/* Each view as text, against tests/screen/snapshots. With UPDATE=1 it writes them instead. */
#include "support/stage.h"
#include "support/testing.h"

#define FRAMES 12

static const struct {
    int width, height;
} sizes[] = {{80, 24}, {120, 40}, {200, 60}};

static void write_views(struct stage *stage, FILE *file)
{
    static const char *const views[][2] = {
        {"overview", "\t"},   {"cores", "\t"},         {"tasks", "\t"},
        {"history", "\tj\n"}, {"details", "\033\033"},
    }; /* each with the keys that lead to the next */

    for (size_t i = 0; i < LENGTH(views); i++) {
        fprintf(file, "==== %s\n%s", views[i][0], stage_text(stage));
        stage_type(stage, views[i][1]);
    }
}

static void compare(const char *path, const char *actual)
{
    FILE *file = fopen(path, "re");
    char expected[4096];
    int line = 1;

    assert_non_null(file);
    for (; fgets(expected, sizeof expected, file); actual += strlen(expected), line++)
        if (strncmp(actual, expected, strlen(expected)) != 0)
            fail_msg("%s:%d, which UPDATE=1 would rewrite:\n-%s+%.*s", path, line, expected,
                     (int)strcspn(actual, "\n"), actual);
    assert_string_equal(actual, "");
    fclose(file);
}

static void check_size(struct stage *stage, const char *machine)
{
    char *path = xasprintf("tests/screen/snapshots/%s-%dx%d.txt", machine, stage->grid.width,
                           stage->grid.height);
    char *text = NULL;
    size_t size;
    FILE *file = getenv("UPDATE") ? fopen(path, "we") : open_memstream(&text, &size);

    assert_non_null(file);
    write_views(stage, file);
    assert_int_equal(fclose(file), 0);
    if (text)
        compare(path, text);
    free(text);
    free(path);
}

static void check_machine(const char *machine)
{
    struct stage *stage = stage_open(machine, "vary", "");

    stage_resize(stage, 200, 60);
    stage_run(stage, FRAMES);
    stage_type(stage, "j\n"); /* threads are counted only once they have been asked for */
    stage_run(stage, 2);
    stage_type(stage, "\033\033");
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        stage_resize(stage, sizes[i].width, sizes[i].height);
        check_size(stage, machine);
    }
    stage_close(stage);
}

TEST(tigerlake)
{
    check_machine("tigerlake");
}

TEST(alderlake)
{
    check_machine("alderlake");
}

TEST(zen4_epyc)
{
    check_machine("zen4-epyc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tigerlake),
        cmocka_unit_test(alderlake),
        cmocka_unit_test(zen4_epyc),
    };

    setenv("XDG_CONFIG_HOME", "/nonexistent", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
