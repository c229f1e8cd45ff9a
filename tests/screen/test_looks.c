/* Themes, the settings file, and text on terminals of every kind. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>

#include "hwtop/text.h"
#include "screen/draw/meter.h"
#include "support/staging.h"

#define SETTINGS "hwtop/settings.ini"

static const char *const builtin[] = {"default", "colorblind", "light", "mono"};

static struct theme theme_of(const char *text)
{
    struct theme theme;
    struct error error;

    write_file("hwtop/themes/mine.ini", text);
    if (theme_load(&theme, "mine", &error) < 0)
        fail_msg("%s", error.message);
    return theme;
}

static void assert_file_holds(const char *path, const char *expected)
{
    char text[1024] = "";
    FILE *file = fopen(path, "re");

    assert_non_null(file);
    assert_int_equal(fread(text, 1, sizeof text - 1, file), strlen(expected));
    assert_string_equal(text, expected);
    fclose(file);
}

TEST(a_style_takes_names_numbers_and_rgb)
{
    struct theme theme = theme_of("[colors]\naccent = bold #ff8700 on 17/blue\nbar = 46\n");
    struct look rich = theme_look(&theme, ROLE_ACCENT, ROLE_TEXT, 256);

    assert_int_equal(rich.foreground, 208);
    assert_int_equal(rich.background, 17);
    assert_int_equal(rich.attributes, STYLE_BOLD);
    assert_int_equal(theme_look(&theme, ROLE_ACCENT, ROLE_TEXT, 16).background, 4);
    assert_int_equal(theme_look(&theme, ROLE_BAR, ROLE_TEXT, 8).foreground, 2);
    assert_int_equal(theme_look(&theme, ROLE_BAR, ROLE_TEXT, 0).foreground, SHADE_DEFAULT);
    assert_int_equal(theme_look(&theme, ROLE_GOOD, ROLE_TEXT, 256).foreground, 114);
}

TEST(the_background_of_text_does_not_cover_the_selection)
{
    struct theme theme = theme_of("[colors]\ntext = 235 on 231\nselection = on 153\n");

    assert_int_equal(theme_look(&theme, ROLE_TEXT, ROLE_TEXT, 256).background, 231);
    assert_int_equal(theme_look(&theme, ROLE_TEXT, ROLE_SELECTION, 256).background, 153);
    assert_int_equal(theme_look(&theme, ROLE_FAINT, ROLE_SELECTION, 256).background, 153);
}

TEST(a_theme_reads_the_same_however_it_was_saved)
{
    static const char *const variants[] = {
        "[theme]\r\ninherit = light\r\n[colors]\r\nbar = bold red on 17\r\n",
        "\xef\xbb\xbf[theme]\ninherit = light\n[colors]\nbar = bold red on 17",
        "[THEME]\nInherit = LIGHT\n[Colours]\nBAR = Bold RED ON 17\n",
        "\n\n  [theme]  \n  inherit=light  \n\n[colors]\n\tbar   =   bold  red  on  17  \n\n",
    };
    struct theme clean = theme_of("[theme]\ninherit = light\n[colors]\nbar = bold red on 17\n");

    assert_int_equal(clean.styles[ROLE_TEXT].background.rich, 231);
    for (size_t i = 0; i < LENGTH(variants); i++) {
        struct theme theme = theme_of(variants[i]);

        assert_memory_equal(theme.styles, clean.styles, sizeof clean.styles);
    }
}

TEST(a_mistake_in_a_theme_is_named_with_its_place)
{
    static const char *const cases[][2] = {
        {"[colors]\nacent = red\n", "bad.ini:2:1: unknown role 'acent'; did you mean 'accent'?"},
        {"[colors]\nbar = bold gren\n", "bad.ini:2:12: 'gren' is no colour or attribute; did"},
        {"[colors]\nbar = 256\n", "'256' is no colour"},
        {"[colors]\nbar = red blue\n", "one colour too many"},
        {"[colors]\nbar = red on\n", "'on' needs a colour"},
        {"[theme]\ninherit = dark\n", "bad.ini:2:11: there is no built-in theme 'dark'"},
        {"[settings]\nview = cores\n", "unknown section [settings]"},
    };
    struct theme theme;
    struct error error;

    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_file("bad.ini", cases[i][0]);
        assert_int_equal(theme_load(&theme, "bad.ini", &error), -EINVAL);
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(text_is_never_the_colour_of_its_paper)
{
    static const enum role papers[] = {ROLE_TEXT, ROLE_STRIP, ROLE_SELECTION};
    static const enum role inks[] = {ROLE_TEXT,  ROLE_FAINT, ROLE_ACCENT, ROLE_WARNING, ROLE_TITLE,
                                     ROLE_BADGE, ROLE_ALERT, ROLE_GOOD,   ROLE_POOR};
    static const int depths[] = {256, 16, 8};
    struct theme theme;

    for (size_t i = 0; i < LENGTH(builtin) * LENGTH(depths); i++) {
        const char *name = builtin[i / LENGTH(depths)];
        int colors = depths[i % LENGTH(depths)];

        assert_int_equal(theme_load(&theme, name, &(struct error){0}), 0);
        assert_int_equal(theme_tells_shares_apart(&theme, colors), strcmp(name, "mono") != 0);
        for (size_t j = 0; j < LENGTH(papers) * LENGTH(inks); j++) {
            enum role ink = inks[j % LENGTH(inks)], paper = papers[j / LENGTH(inks)];
            struct look look = theme_look(&theme, ink, paper, colors);

            if (look.foreground == look.background && look.foreground != SHADE_DEFAULT)
                fail_msg("%s, %d colours: %s on %s", name, colors, role_name(ink),
                         role_name(paper));
        }
    }
}

TEST(t_goes_round_the_themes_and_passes_over_a_broken_one)
{
    write_file("hwtop/themes/broken.ini", "[colors]\nbar = rde\n");
    write_file("hwtop/themes/mine.ini", "[colors]\nbar = red\n");
    struct stage *stage = stage_open("skylake", "", "");

    for (size_t i = 1; i < LENGTH(builtin); i++) {
        stage_type(stage, "T");
        assert_shows(stage, arena_printf(&stage->arena, "Theme %s\\. [A-Z]", builtin[i]));
    }
    stage_type(stage, "T");
    assert_shows(stage, "Passed over a theme: .*broken.ini:2:7");
    assert_string_equal(stage->dashboard.settings.theme.name, "mine");
    stage_close(stage);
}

TEST(w_saves_what_the_next_start_restores)
{
    struct stage *stage = stage_open("skylake", "", "-P branch");
    struct screen_settings settings;

    stage_run(stage, 1);
    stage_type(stage, "gH>>IK+T\t\tW");
    assert_shows(stage, "Settings saved");
    stage_close(stage);
    assert_file_holds(SETTINGS, "[settings]\npreset = branch\ninterval = 2\ntheme = colorblind\n"
                                "view = tasks\ngrouping = core\ntasks = thread\nsort = ipc\n"
                                "inverted = yes\nkernel_threads = no\ntree = no\n");
    assert_int_equal(screen_settings_load(&settings, NULL, false, &(struct error){0}), 0);
    assert_string_equal(settings.theme.name, "colorblind");

    stage = stage_open("skylake", "", "");
    stage_run(stage, 1);
    assert_shows(stage, "Threads .* no kernel threads");
    assert_shows(stage, "IPC▲");
    assert_hides(stage, "Cores");
    stage_close(stage);
}

TEST(settings_read_the_same_however_they_were_saved)
{
    struct screen_settings settings;

    write_file(SETTINGS, "\xef\xbb\xbf\r\n[Settings]\r\n  VIEW=History \r\n\r\nInterval = 0.25\r\n"
                         "sort = IPC\r\nTheme = Light\r\ninverted = TRUE");
    assert_int_equal(screen_settings_load(&settings, NULL, false, &(struct error){0}), 0);
    assert_string_equal(settings.problem.message, "");
    assert_string_equal(settings.view->name, "history");
    assert_int_equal(settings.interval, 250 * NS_PER_MS);
    assert_string_equal(settings.theme.name, "light");
    assert_true(settings.inverted);

    struct stage *stage = stage_open("skylake", "", "");
    stage_run(stage, 1);
    stage_type(stage, "\t");
    assert_shows(stage, "IPC▲");
    stage_close(stage);
}

TEST(a_broken_settings_file_is_reported_and_left_alone)
{
    static const char text[] = "[settings]\nview = cores\ninterval = soon\n";

    write_file(SETTINGS, text);
    struct stage *stage = stage_open("skylake", "", "");

    stage_run(stage, 5);
    assert_shows(stage, "Using the default settings: .*settings.ini:3:12: 'soon'");
    assert_shows(stage, "Processes");
    stage_type(stage, "W");
    assert_shows(stage, "Not saved: correct or remove .*settings.ini:3:12");
    assert_file_holds(SETTINGS, text);
    stage_close(stage);
}

TEST(a_save_that_fails_halfway_keeps_the_old_file)
{
    static const char text[] = "[settings]\nview = cores\n";
    struct screen_settings settings;
    struct rlimit limit;
    struct error error;
    glob_t files;

    write_file(SETTINGS, text);
    screen_settings_load(&settings, NULL, false, &error);
    settings.interval = NS_PER_SECOND;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){40, limit.rlim_max});
    int status = screen_settings_save(&settings, &error);

    setrlimit(RLIMIT_FSIZE, &limit);
    assert_true(status < 0);
    assert_contains(error.message, "File too large");
    assert_file_holds(SETTINGS, text);
    assert_int_equal(glob("hwtop/*settings*", GLOB_PERIOD, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 1);
    globfree(&files);
}

/* One task's name has wide, combining and control characters. */
TEST(odd_names_keep_the_columns_and_hold_no_control_character)
{
    struct stage *stage = stage_open("tigerlake", "", "");

    stage_run(stage, 2);
    assert_shows(stage, "8088 .* 数据e\xcc\x81\\?\\[1m");
    for (int width = 100; width < 140; width++) {
        stage_resize(stage, width, 40);
        for (int y = place_of(stage, "PID").y; y < 38; y++) {
            char *line = xstrdup(stage_line(stage, y));

            assert_int_equal(text_width(line), width);
            assert_string_equal(text_clean(line), stage_line(stage, y));
            free(line);
        }
    }
    stage_close(stage);
}

TEST(no_text_puts_a_control_character_in_a_cell)
{
    struct stage *stage = stage_open("skylake", "", "");
    struct area line = grid_reset(&stage->grid, 20, 1);

    put(&line, ROLE_TEXT, "a\033[2J\t\x7f\xc2\x9b\xff\xc0\x9b\xe2\x80z");
    assert_string_equal(stage_line(stage, 0), "a?[2J??????z");
    stage_close(stage);
}

TEST(ascii_is_ascii_and_keeps_the_shares_apart)
{
    static const char *const scenes[] = {"", "\n", "\t\t\t", "bZ", "p", "\033?", "\033e"};
    struct stage *stage = stage_open("skylake", "", "--ascii");

    stage_run(stage, 2);
    assert_shows(stage, "# Retiring x Bad spec = Frontend - Backend");
    assert_shows(stage, " all .* #+x+=+-+ ");
    for (size_t i = 0; i < LENGTH(scenes); i++) {
        stage_type(stage, scenes[i]);
        for (const char *byte = stage_text(stage); *byte; byte++)
            assert_true(*byte == '\n' || (*byte >= ' ' && *byte <= '~'));
    }
    stage_close(stage);
}

TEST(shares_have_glyphs_of_their_own_unless_colours_tell_them_apart)
{
    const struct segment segments[] = {{ROLE_RETIRING, L'▆', 0.34}, {ROLE_BACKEND, L'─', 0.66}};
    struct stage *stage = stage_open("skylake", "", "");

    meter_stack(grid_reset(&stage->grid, 4, 1), segments, LENGTH(segments), false);
    assert_string_equal(stage_line(stage, 0), "▆───");
    stage->grid.blends = true;
    meter_stack(grid_reset(&stage->grid, 4, 1), segments, LENGTH(segments), false);
    assert_string_equal(stage_line(stage, 0), "▆▆▆▆");
    assert_int_equal(stage->grid.cells[1].ink, ROLE_BACKEND);
    meter_stack(grid_reset(&stage->grid, 1, 4), segments, LENGTH(segments), true);
    assert_string_equal(stage_text(stage), "█\n█\n▃\n█\n");
    assert_int_equal(cell_of(stage, "▃")->ink, ROLE_RETIRING);
    assert_int_equal(cell_of(stage, "▃")->paper, ROLE_BACKEND);
    stage_close(stage);
}

/* Normal sight, then Machado, Oliveira and Fernandes's (2009) protanopia, deuteranopia and
 * tritanopia. */
static const double sights[][3][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}},
    {{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}},
    {{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}},
};

static void transform(const double matrix[3][3], double color[3])
{
    const double from[] = {color[0], color[1], color[2]};

    for (int i = 0; i < 3; i++)
        color[i] =
            fmax(0, matrix[i][0] * from[0] + matrix[i][1] * from[1] + matrix[i][2] * from[2]);
}

/* One of xterm's colours from 16 on, as seen, in CIELAB. */
static void see(const double sight[3][3], int shade, double lab[3])
{
    static const double to_xyz[3][3] = {
        {0.434, 0.376, 0.190}, {0.213, 0.715, 0.072}, {0.018, 0.109, 0.873}};
    const int steps[] = {(shade - 16) / 36, (shade - 16) / 6 % 6, (shade - 16) % 6};
    double color[3];

    for (int i = 0; i < 3; i++)
        color[i] = pow((shade >= 232 ? 8 + 10 * (shade - 232)
                        : steps[i]   ? 55 + 40 * steps[i]
                                     : 0) /
                           255.0,
                       2.2);
    transform(sight, color);
    transform(to_xyz, color);
    lab[0] = 116 * cbrt(color[1]) - 16;
    lab[1] = 500 * (cbrt(color[0]) - cbrt(color[1]));
    lab[2] = 200 * (cbrt(color[1]) - cbrt(color[2]));
}

TEST(top_down_colours_stay_apart_for_the_colour_blind)
{
    struct theme theme;

    for (size_t i = 0; i < (LENGTH(builtin) - 1) * LENGTH(sights); i++) {
        double seen[ROLE_COUNT][3];

        theme_load_builtin(&theme, builtin[i / LENGTH(sights)]);
        for (enum role a = ROLE_RETIRING; a <= ROLE_OTHER_SLOTS; a++) {
            see(sights[i % LENGTH(sights)], theme.styles[a].foreground.rich, seen[a]);
            for (enum role b = ROLE_RETIRING; b < a; b++)
                if (hypot(seen[a][0] - seen[b][0],
                          hypot(seen[a][1] - seen[b][1], seen[a][2] - seen[b][2])) < 25)
                    fail_msg("%s: %s is like %s", theme.name, role_name(a), role_name(b));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_style_takes_names_numbers_and_rgb),
        SCRATCH_TEST(the_background_of_text_does_not_cover_the_selection),
        SCRATCH_TEST(a_theme_reads_the_same_however_it_was_saved),
        SCRATCH_TEST(a_mistake_in_a_theme_is_named_with_its_place),
        SCRATCH_TEST(text_is_never_the_colour_of_its_paper),
        SCRATCH_TEST(t_goes_round_the_themes_and_passes_over_a_broken_one),
        SCRATCH_TEST(w_saves_what_the_next_start_restores),
        SCRATCH_TEST(settings_read_the_same_however_they_were_saved),
        SCRATCH_TEST(a_broken_settings_file_is_reported_and_left_alone),
        SCRATCH_TEST(a_save_that_fails_halfway_keeps_the_old_file),
        SCRATCH_TEST(odd_names_keep_the_columns_and_hold_no_control_character),
        SCRATCH_TEST(no_text_puts_a_control_character_in_a_cell),
        SCRATCH_TEST(ascii_is_ascii_and_keeps_the_shares_apart),
        SCRATCH_TEST(shares_have_glyphs_of_their_own_unless_colours_tell_them_apart),
        SCRATCH_TEST(top_down_colours_stay_apart_for_the_colour_blind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
