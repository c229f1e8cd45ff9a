/* What tables, the heat map and charts say about counts that a test makes up or knows. */
#include "screen/draw/number.h"
#include "support/staging.h"

static struct stage *running(const char *machine, const char *options)
{
    struct stage *stage = stage_open(machine, "", options);

    stage_run(stage, 2);
    return stage;
}

static struct row *cpu_row(struct stage *stage, int cpu)
{
    return frame_numbered_row(dashboard_frame(&stage->dashboard), ROW_CPU, cpu, 0);
}

static void set_count(struct stage *stage, int cpu, const char *event, double value)
{
    const struct plan *plan = dashboard_plan(&stage->dashboard);

    for (size_t i = 0; i < plan->counters.count; i++)
        if (strcmp(plan->counters.at[i].name, event) == 0)
            cpu_row(stage, cpu)->counts[i] = count_scaled(value, NS_PER_SECOND, NS_PER_SECOND);
}

TEST(a_column_of_estimates_is_marked_once)
{
    struct stage *stage = running("tigerlake", "-M ipc");

    stage_type(stage, "\t");
    assert_hides(stage, "≈");
    cpu_row(stage, 4)->estimated = true;
    stage_run(stage, 0);
    assert_shows(stage, " 4 .* ≈3\\.8[78] ");
    assert_hides(stage, "≈IPC");
    for (int cpu = 0; cpu < 16; cpu++)
        cpu_row(stage, cpu)->estimated = true;
    frame_row(dashboard_frame(&stage->dashboard), ROW_TOTAL, "total", 0)->estimated = true;
    stage_run(stage, 0);
    assert_shows(stage, "≈IPC");
    assert_hides(stage, "≈[0-9]");
    stage_close(stage);
}

TEST(a_busy_row_with_nothing_to_divide_by_is_not_idle)
{
    struct stage *stage = running("tigerlake", "-M ipc");

    set_count(stage, 4, "cycles", 0);
    stage_type(stage, "\t");
    assert_shows(stage, " 4 +100% [^ ]+ +none ");
    assert_shows(stage, " 7 +0% [^ ]+ +idle ");
    stage_close(stage);
}

TEST(the_name_is_the_last_to_give_way)
{
    struct stage *stage = running("tigerlake", "");

    stage_type(stage, "\t\t");
    for (int width = 40; width < 130; width++) {
        stage_resize(stage, width, 24);
        assert_shows(stage, " 412 .* systemd-journal");
    }
    stage_close(stage);
}

TEST(a_name_is_never_spliced_into_its_command_line)
{
    static const char *const cases[][3] = {
        {"sh", "/usr/bin/bash -c x", " sh /usr/bin/bash -c x "},
        {"python3", "/opt/python3/bin/python3 a.py", "  python3 a.py "},
        {"bash", "-bash", "  bash +│"},
        {"make", "makefile.pl", " make makefile.pl "},
        {"systemd-journal", "/lib/systemd/systemd-journald -x", "  systemd-journald -x "},
    };
    struct stage *stage = running("tigerlake", "");
    struct row *row = dashboard_frame(&stage->dashboard)->rows[ROW_PROCESS].at[0];

    stage_type(stage, "\t\t");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        row->name = cases[i][0];
        row->command = cases[i][1];
        stage_run(stage, 0);
        assert_shows(stage, cases[i][2]);
    }
    stage_close(stage);
}

/* Each of the 24 L3 caches has eight cores, whose second threads are numbered from 192 on. */
TEST(the_heat_map_follows_the_topology_and_flags_the_odd_one_out)
{
    struct stage *stage = stage_open("zen4-epyc", "", "-M ipc -d 0.03");

    stage_run(stage, 1);
    for (int cpu = 0; cpu < 384; cpu++) {
        set_count(stage, cpu, "busy-time", 3e7);
        set_count(stage, cpu, "cycles", 1e8);
        set_count(stage, cpu, "instructions", cpu == 137 ? 3e7 : 2.8e8 + cpu % 7 * 1e6);
    }
    stage_resize(stage, 80, 24);
    assert_shows(stage, "! CPU 137: 0.30, most are near 2.83");
    assert_shows(stage, "^ S1 +96│▇{16} 104│▇{16} 112│▇{16}$");
    assert_shows(stage, " 136│▇!▇{14}$");
    assert_int_equal(cell_of(stage, "▇▇▇")->ink, ROLE_HEAT); /* a high IPC is cool */

    stage_resize(stage, 120, 40);
    stage_type(stage, "\tjjllllllll");
    assert_contains(selected_line(stage), " 208 ");
    stage_type(stage, "\n");
    assert_shows(stage, "─ CPU 208 ─");
    stage_close(stage);
}

TEST(the_heat_map_opens_on_what_the_preset_is_about)
{
    struct stage *stage = stage_open("zen4-epyc", "", "-P branch -d 0.03");

    stage_run(stage, 1);
    assert_shows(stage, "BRANCH MISS  0 ▁");
    stage_type(stage, "\t<");
    assert_shows(stage, "IPC  0 ▁");
    assert_true(dashboard_select_preset(&stage->dashboard, "software"));
    stage_run(stage, 2);
    assert_shows(stage, "BUSY  0 ▁");
    stage_close(stage);
}

/* postgres keeps 3.7 CPUs busy. */
TEST(axes_are_round_and_in_a_unit_that_reads_well)
{
    const struct column percent = {.metric.unit = "%"}, rate = {.metric.unit = "/s"};
    struct stage *stage = running("tigerlake", "-M busy_pct");

    stage_type(stage, "jk\t\t\t");
    assert_shows(stage, " 4 CPUs┤");
    assert_shows(stage, " 2 CPUs┤");
    assert_string_equal(round_number_text(&percent, 0.25).text, "0.25%");
    assert_string_equal(round_number_text(&percent, 100).text, "100%");
    assert_string_equal(round_number_text(&rate, 1500).text, "1.5k");
    assert_string_equal(round_number_text(&rate, 30000).text, "30k");
    stage_close(stage);
}

TEST(the_key_bar_and_the_help_lead_along_the_main_path)
{
    struct stage *stage = running("tigerlake", "");

    stage_resize(stage, 80, 24);
    assert_shows(stage, "^ ↑↓ pick  m cause .* b compare .* \\? help  q quit");
    stage_type(stage, "?");
    assert_int_equal(place_of(stage, "pick a task").y, place_of(stage, "Why is it slow?").y + 1);
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_column_of_estimates_is_marked_once),
        SCRATCH_TEST(a_busy_row_with_nothing_to_divide_by_is_not_idle),
        SCRATCH_TEST(the_name_is_the_last_to_give_way),
        SCRATCH_TEST(a_name_is_never_spliced_into_its_command_line),
        SCRATCH_TEST(the_heat_map_follows_the_topology_and_flags_the_odd_one_out),
        SCRATCH_TEST(the_heat_map_opens_on_what_the_preset_is_about),
        SCRATCH_TEST(axes_are_round_and_in_a_unit_that_reads_well),
        SCRATCH_TEST(the_key_bar_and_the_help_lead_along_the_main_path),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
