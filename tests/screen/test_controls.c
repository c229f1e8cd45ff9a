/* Keys and the mouse, on the simulated workload of tests/sim/kernel/workload.c. */
#include "sim/kernel/sim.h"
#include "support/staging.h"

static struct stage *running(const char *machine, const char *options)
{
    struct stage *stage = stage_open(machine, "", options);

    stage_run(stage, 4);
    return stage;
}

static int line_of(struct stage *stage, const char *text)
{
    return place_of(stage, text).y;
}

static const char *first_task(struct stage *stage)
{
    return stage_line(stage, line_of(stage, " PID ") + 1);
}

TEST(the_header_and_the_verdict_say_what_goes_on)
{
    struct stage *stage = running("skylake", "");

    assert_shows(stage, "SIMULATED .* 8 CPUs · 6 of 7 counters free .* overview · [0-9] groups, "
                        "[0-9]+% each · 1.0 s · self 0\\.[0-9]%");
    assert_shows(stage, "postgres.* m find the cause");
    assert_shows(stage, "9310 .* branches +cc1 -O2 parser.c");
    stage_type(stage, "m");
    stage_run(stage, 1);
    assert_shows(stage, " drill · ");
    assert_shows(stage, "Top-down of all CPUs");
    stage_close(stage);
}

/* The machine is bound by postgres's memory, and cc1 by its branches. */
TEST(the_main_path_stays_with_the_picked_task)
{
    struct stage *stage = running("tigerlake", "-d 0.1");

    stage_type(stage, "/cc1\n");
    assert_shows(stage, " m cause in cc1");
    stage_type(stage, "m");
    stage_run(stage, 6);
    assert_shows(stage, "Top-down of cc1");
    assert_shows(stage, "^ Bound by branches");
    assert_hides(stage, "m cause");
    stage_type(stage, "f");
    stage_run(stage, 3);
    assert_shows(stage, "Functions of .*cc1");
    stage_type(stage, "\033\033");
    assert_contains(selected_line(stage), "cc1");
    stage_close(stage);
}

TEST(keys_mean_the_highlighted_task_or_with_none_the_whole_target)
{
    static const char *const cases[][3] = {
        {"m", "Top-down of all CPUs", "Top-down of postgres"},
        {"d", "Top-down of all CPUs", "Top-down of postgres"},
        {"f", "Functions of the machine", "Functions of PID 4121"},
        {"\n", "─ all CPUs ─", "─ postgres \\(4121\\) ─"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct stage *stage = running("tigerlake", "-d 0.1");

        for (int is_picked = 0; is_picked <= 1; is_picked++) {
            assert_string_equal(selected_line(stage), "");
            stage_type(stage, is_picked ? "j" : "");
            assert_int_equal(strstr(selected_line(stage), "postgres") != NULL, is_picked);
            stage_type(stage, cases[i][0]);
            stage_run(stage, 2);
            assert_shows(stage, cases[i][1 + is_picked]);
            stage_type(stage, "\033");
        }
        stage_close(stage);
    }
}

TEST(m_drills_from_any_preset_but_never_into_a_missing_tree)
{
    static const char *const cases[][3] = {
        {"tigerlake", "-P flops", "Top-down of all CPUs"},
        {"tigerlake", "-P software -p 7788", "Top-down of PID 7788"},
        {"zen3-wsl2", "", "─ all CPUs ─"},
        {"vm-zero", "", "─ all CPUs ─"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct stage *stage = running(cases[i][0], cases[i][1]);

        stage_type(stage, "m");
        stage_run(stage, 1);
        assert_shows(stage, cases[i][2]);
        stage_close(stage);
    }
}

TEST(brackets_go_round_the_presets)
{
    struct stage *stage = running("tigerlake", "");

    stage_type(stage, "[");
    stage_run(stage, 1);
    assert_shows(stage, "software · 1.0 s");
    stage_type(stage, "]]");
    stage_run(stage, 1);
    assert_shows(stage, "topdown · ");
    stage_close(stage);
}

TEST(the_picker_tells_cost_lack_and_mistakes_before_a_switch)
{
    write_file("hwtop/presets/broken.ini", "[preset]\nsumary = x\n");
    struct stage *stage = running("zen3-wsl2", "");

    stage_type(stage, "ptt");
    assert_contains(selected_line(stage), "Would huge pages help?");
    assert_shows(stage, "Costs +[0-9] of [0-9] counters, no multiplexing");
    stage_type(stage, "p");
    stage_type(stage, "p");
    assert_contains(selected_line(stage), "power");
    assert_shows(stage, "Lacks +[A-Z].*: [a-z]");
    stage_press(stage, PRESS_END);
    assert_shows(stage, "broken.ini:2:1: ");
    stage_type(stage, "\n\033");
    stage_run(stage, 1);
    assert_shows(stage, " overview · ");
    stage_close(stage);
}

TEST(the_browser_adds_an_event_and_saves_a_preset)
{
    struct stage *stage = running("tigerlake", "-P branch");

    stage_type(stage, "eminor faults");
    assert_shows(stage, "minor-faults .* available");
    assert_shows(stage, "Modifiers: :u :k");
    assert_hides(stage, "✓");
    stage_type(stage, "\n\tmine\n");
    assert_shows(stage, "Saved as the preset 'mine'");
    stage_close(stage);

    stage = running("tigerlake", "-P mine");
    stage_resize(stage, 200, 40);
    assert_shows(stage, "CPU .*MISS.* minor-faults");
    stage_type(stage, "e\tmine\n");
    assert_hides(stage, "Saved as");
    stage_close(stage);
}

TEST(tasks_sort_by_keys_and_by_a_click)
{
    struct stage *stage = running("tigerlake", "");

    assert_shows(stage, "CPU%▼");
    assert_contains(first_task(stage), "postgres");
    stage_type(stage, "\t\t>>");
    assert_shows(stage, "IPC▼");
    assert_contains(first_task(stage), "solver");
    stage_type(stage, "I");
    assert_shows(stage, "IPC▲");
    assert_contains(first_task(stage), "postgres");
    stage_type(stage, "I");
    stage_input(stage, place_of(stage, "PID"));
    assert_true(line_of(stage, "redis") < line_of(stage, "java"));
    stage_input(stage, place_of(stage, "PID"));
    assert_true(line_of(stage, "redis") > line_of(stage, "java"));
    stage_close(stage);
}

TEST(search_filter_user_and_kernel_threads)
{
    struct stage *stage = running("tigerlake", "");

    stage_type(stage, "/REDIS\n");
    assert_contains(selected_line(stage), "redis-server");
    stage_type(stage, "/nowhere");
    assert_shows(stage, "no match");
    stage_type(stage, "\033\\wing.msh\n");
    assert_shows(stage, "1 active ─ filter: wing.msh");
    assert_contains(first_task(stage), "solver");
    stage_type(stage, "\033udev\n");
    assert_shows(stage, "cc1");
    assert_hides(stage, "java");
    stage_type(stage, "\033\t\t");
    assert_shows(stage, "ksoftirqd");
    stage_type(stage, "K");
    assert_hides(stage, "ksoftirqd");
    stage_close(stage);
}

TEST(details_lead_from_a_cgroup_to_a_thread_and_back)
{
    struct stage *stage = running("sapphirerapids", "-P topdown");

    stage_type(stage, "c");
    stage_run(stage, 2);
    assert_shows(stage, "% .* docker 3f9a1c7be2d0");
    stage_type(stage, "j\n");
    stage_run(stage, 2);
    assert_shows(stage, "path /system.slice/postgresql.service");
    stage_input(stage, place_of(stage, " 4121 "));
    stage_type(stage, "\n");
    stage_run(stage, 2);
    assert_shows(stage, "postgres \\(4121\\)");
    assert_contains(selected_line(stage), "├ Memory ◀");
    assert_shows(stage, "memory_bound_pct ─ .*coverage [0-9]+%");
    assert_shows(stage, "100 \\* .*topdown-mem-bound");
    assert_shows(stage, "topdown-[^ ]+ +[0-9]+(,[0-9]{3})+ +[0-9]+%");
    stage_type(stage, "/pg-scan-1\n\n");
    assert_shows(stage, "pg-scan-1 \\(4122\\)");
    stage_type(stage, "\033\033\033");
    assert_shows(stage, "Cgroups");
    stage_close(stage);
}

TEST(threads_take_the_place_of_processes)
{
    struct stage *stage = running("tigerlake", "");

    stage_type(stage, "H");
    stage_run(stage, 1);
    assert_shows(stage, "4122 +postgres .* pg-scan-1");
    stage_type(stage, "H");
    assert_hides(stage, "pg-scan-1");
    stage_close(stage);
}

TEST(g_groups_and_core_types_are_labelled)
{
    static const char *const titles[] = {"Cores",   "L3 caches",  "Nodes",
                                         "Sockets", "Core types", "CPUs"};
    struct stage *stage = running("alderlake", "");

    assert_shows(stage, " 0 P .* 12 P ");
    assert_shows(stage, " 23 E ");
    for (size_t i = 0; i < LENGTH(titles); i++) {
        stage_type(stage, "g");
        assert_int_equal(cell_of(stage, arena_printf(&stage->arena, "%s ─", titles[i]))->ink,
                         ROLE_TITLE);
    }
    stage_close(stage);
}

TEST(the_mouse_selects_scrolls_and_presses_keys)
{
    struct stage *stage = running("tigerlake", "");
    struct input redis = place_of(stage, "redis-server");

    stage_input(stage, redis);
    assert_contains(selected_line(stage), "redis-server");
    stage_input(stage, (struct input){PRESS_WHEEL_UP, redis.x, redis.y});
    assert_int_equal(line_of(stage, selected_line(stage)), redis.y - 3);
    stage_input(stage, redis);
    stage_input(stage, redis);
    assert_shows(stage, "redis-server \\(1534\\)");
    stage_input(stage, place_of(stage, "Esc back"));
    stage_input(stage, place_of(stage, "p preset"));
    stage_input(stage, place_of(stage, "tlb  "));
    stage_input(stage, place_of(stage, "tlb  "));
    stage_run(stage, 1);
    assert_shows(stage, " tlb · ");
    stage_type(stage, "?");
    stage_input(stage, (struct input){PRESS_CLICK, 0, 20});
    assert_hides(stage, "Help");
    stage_close(stage);
}

/* Returns how many cells have this ink and hold a change's arrow. */
static int arrows(const struct stage *stage, enum role ink)
{
    int count = 0;

    for (int i = 0; i < stage->grid.width * stage->grid.height; i++)
        count += stage->grid.cells[i].ink == ink && wcschr(L"▲▼", stage->grid.cells[i].glyph) &&
                 stage->grid.cells[i].glyph;
    return count;
}

TEST(a_baseline_colours_only_what_exceeds_its_noise)
{
    struct stage *stage = stage_open("tigerlake", "", "-P branch");

    stage_run(stage, 12);
    stage_type(stage, "\tb");
    stage_run(stage, 1);
    assert_shows(stage, "BASELINE");
    assert_shows(stage, "all +[0-9]+% \\+0 ");
    assert_int_equal(arrows(stage, ROLE_GOOD) + arrows(stage, ROLE_POOR), 0);
    sim_set("exit=%d", SIM_PID_BRANCH);
    stage_run(stage, 2);
    assert_shows(stage, "all .*% ▼[0-9]");
    assert_true(arrows(stage, ROLE_GOOD) > 0);
    stage_type(stage, "b");
    assert_hides(stage, "BASELINE|▼");
    stage_close(stage);
}

TEST(a_frozen_view_steps_back_to_a_task_that_is_gone)
{
    struct stage *stage = running("tigerlake", "");

    stage_type(stage, "Z");
    const char *frozen = stage_line(stage, line_of(stage, "solver"));

    sim_set("exit=%d", SIM_PID_FLOPS);
    stage_run(stage, 3);
    assert_shows(stage, "PAUSED");
    assert_shows(stage, "3.0 s ago");
    assert_contains(stage_text(stage), frozen);
    stage_type(stage, "Z");
    assert_hides(stage, "7788 +dev +100%");
    stage_type(stage, "Z");
    for (int i = 0; i < 3; i++)
        stage_press(stage, PRESS_LEFT);
    assert_shows(stage, "7788 +dev +100%");
    for (int i = 0; i < 9; i++)
        stage_press(stage, PRESS_RIGHT);
    assert_shows(stage, "0.0 s ago");
    stage_close(stage);
}

TEST(the_history_is_bounded)
{
    struct stage *stage = stage_open("skylake", "", "-d 0.01");

    stage_resize(stage, 40, 10);
    stage_run(stage, HISTORY_MAX_FRAMES + 100);
    stage_type(stage, "{{{{{{{{{{{{");
    assert_shows(stage, "6.0 s ago");
    stage_close(stage);
}

TEST(plus_and_minus_change_the_interval)
{
    struct stage *stage = running("skylake", "");

    stage_type(stage, "+");
    stage_run(stage, 2);
    assert_shows(stage, " 2.0 s ");
    assert_near((double)dashboard_frame(&stage->dashboard)->interval, 2e9, 1e7);
    stage_type(stage, "----------");
    assert_shows(stage, " 0.01 s ");
    stage_close(stage);
}

TEST(any_run_of_keys_and_clicks_leaves_a_way_out)
{
    static const int specials[] = {PRESS_CLICK, PRESS_CLICK, PRESS_WHEEL_UP, PRESS_WHEEL_DOWN};
    static const char *const scenes[][2] = {
        {"alderlake", "-d 0.05"},         {"vm-zero", "-d 0.05"},
        {"zen3-wsl2", "-d 0.05"},         {"skylake", "-d 0.05 -e page-faults"},
        {"tigerlake", "-d 0.05 -p 4121"},
    };
    uint64_t seed = 7;

    for (size_t scene = 0; scene < LENGTH(scenes); scene++) {
        struct stage *stage = stage_open(scenes[scene][0], "", scenes[scene][1]);

        for (int i = 0; i < 700; i++) {
            size_t pick = random_below(&seed, REQUEST_QUIT + LENGTH(specials));
            struct input input = {pick < REQUEST_QUIT ? shortcuts[pick].keys[0]
                                                      : specials[pick - REQUEST_QUIT],
                                  (int)random_below(&seed, (size_t)stage->grid.width),
                                  (int)random_below(&seed, (size_t)stage->grid.height - 1)};

            if (input.key != '+' && (input.key != 'e' || i % 8 == 0))
                stage_input(stage, input);
            if (i % 9 == 0)
                stage_press(stage, PRESS_ESCAPE);
            if (i % 50 == 20) {
                stage_resize(stage, 30 + (int)random_below(&seed, 150),
                             8 + (int)random_below(&seed, 50));
                stage_run(stage, 1);
            }
        }
        stage_resize(stage, 80, 24);
        stage_type(stage, "\033\033\033");
        assert_shows(stage, "q quit");
        stage_close(stage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_header_and_the_verdict_say_what_goes_on),
        SCRATCH_TEST(the_main_path_stays_with_the_picked_task),
        SCRATCH_TEST(keys_mean_the_highlighted_task_or_with_none_the_whole_target),
        SCRATCH_TEST(m_drills_from_any_preset_but_never_into_a_missing_tree),
        SCRATCH_TEST(brackets_go_round_the_presets),
        SCRATCH_TEST(the_picker_tells_cost_lack_and_mistakes_before_a_switch),
        SCRATCH_TEST(the_browser_adds_an_event_and_saves_a_preset),
        SCRATCH_TEST(tasks_sort_by_keys_and_by_a_click),
        SCRATCH_TEST(search_filter_user_and_kernel_threads),
        SCRATCH_TEST(details_lead_from_a_cgroup_to_a_thread_and_back),
        SCRATCH_TEST(threads_take_the_place_of_processes),
        SCRATCH_TEST(g_groups_and_core_types_are_labelled),
        SCRATCH_TEST(the_mouse_selects_scrolls_and_presses_keys),
        SCRATCH_TEST(a_baseline_colours_only_what_exceeds_its_noise),
        SCRATCH_TEST(a_frozen_view_steps_back_to_a_task_that_is_gone),
        SCRATCH_TEST(the_history_is_bounded),
        SCRATCH_TEST(plus_and_minus_change_the_interval),
        SCRATCH_TEST(any_run_of_keys_and_clicks_leaves_a_way_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
