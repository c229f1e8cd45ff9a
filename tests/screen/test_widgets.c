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

TEST(a_busy_cell_with_nothing_to_divide_by_is_not_idle)
{
    struct stage *stage = stage_open("zen4-epyc", "", "-M ipc -d 0.03");

    stage_run(stage, 1);
    set_count(stage, 96, "busy-time", 3e7);
    set_count(stage, 96, "cycles", 0);
    stage_run(stage, 0);
    assert_shows(stage, " 96│\\? ");
    assert_shows(stage, " \\? none ");
    stage_close(stage);
}

/* This user may count neither the CPUs nor postgres. */
TEST(what_is_denied_is_said_once_and_takes_no_room)
{
    struct stage *stage = running("zen3-wsl2", "");

    stage_resize(stage, 80, 24);
    assert_shows(stage, " 4121 .* denied +postgres");
    assert_hides(stage, "denied.*denied|IPC *denied");
    assert_shows(stage, "^ BUSY  ▁▁ 20% ");
    stage_close(stage);
}

TEST(a_change_too_small_to_show_has_no_arrow)
{
    const struct column share = {.metric = {.name = "share", .unit = "%"}};
    struct stage *stage = stage_open("skylake", "", "");
    struct area line = grid_reset(&stage->grid, 20, 1);

    number_put_change(&line, &share, (struct change){.trend = TREND_WORSE, .delta = -0.2});
    number_put_change(&line, &share, (struct change){.trend = TREND_WORSE, .delta = -2});
    assert_string_equal(stage_line(stage, 0), " +0 ▼2");
    stage_close(stage);
}

/* Intel flags DRAM latency from 10% on. */
TEST(a_top_down_node_is_not_coloured_good_above_its_threshold)
{
    struct stage *stage = running("tigerlake", "-M tma_mem_latency");
    const struct column *node = plan_column(dashboard_plan(&stage->dashboard), "tma_mem_latency");

    assert_int_equal(number_ink(node, 0.09), ROLE_GOOD);
    assert_int_equal(number_ink(node, 0.11), ROLE_FAIR);
    assert_int_equal(number_ink(node, 0.24), ROLE_POOR);
    stage_close(stage);
}

TEST(a_temperature_is_red_only_near_the_limit)
{
    struct stage *stage = running("tigerlake", "-P power");
    const struct column *celsius = plan_column(dashboard_plan(&stage->dashboard), "temperature");

    assert_int_equal(number_ink(celsius, 0.60), ROLE_GOOD);
    assert_int_equal(number_ink(celsius, 0.85), ROLE_FAIR);
    assert_int_equal(number_ink(celsius, 0.95), ROLE_POOR);
    stage_close(stage);
}

/* cc1 moves between the core types, and its top-down is that of the P-cores. */
TEST(details_list_only_the_counts_that_a_value_came_from)
{
    struct stage *stage = running("alderlake", "");

    stage_type(stage, "/cc1\n\n");
    assert_shows(stage, "top-down of core type P");
    assert_shows(stage, "│ slots P +[0-9,]+ ");
    assert_hides(stage, " E +[0-9,]+ +[0-9]+% │");
    stage_close(stage);
}

/* The solver never leaves its P-core, and only the E-cores have this node. */
TEST(a_metric_of_the_other_core_type_is_not_merely_unread)
{
    struct stage *stage = running("alderlake", "-M tma_resource_bound");

    assert_shows(stage, " 7788 .* n/a .* solver");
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
TEST(an_idle_cpu_is_no_fault_on_the_map_of_a_rate)
{
    struct stage *stage = stage_open("zen4-epyc", "", "-P flops");

    stage_run(stage, 3);
    assert_shows(stage, "[0-9]│.*· +· +· ");
    stage_close(stage);
}

TEST(the_cpus_stack_is_never_headed_by_one_share)
{
    struct stage *stage = stage_open("skylake", "", "-P topdown");

    stage_run(stage, 3);
    stage_resize(stage, 80, 24);
    assert_shows(stage, "CPU +BUSY .*TOP-DOWN");
    stage_close(stage);
}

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
    assert_shows(stage, "! CPU 137: 0.30, median 2.83");
    assert_shows(stage, "^ 137 +100% .* 0\\.30 ");
    assert_shows(stage, "^ S1 +96│▅{16} 104│▅{16} 112│▅{16}$");
    assert_shows(stage, " 136│▅!▅{14}$");
    assert_int_equal(cell_of(stage, "▅▅▅")->ink, ROLE_HEAT + 1); /* a high IPC is cool */

    stage_resize(stage, 120, 40);
    assert_shows(stage, " 16│(▅▅ ){8}208 (▅▅ ){8} +24│");
    stage_type(stage, "\tjjllllllll");
    assert_contains(selected_line(stage), " 200 ");
    stage_type(stage, "\n");
    assert_shows(stage, "─ CPU 200 ─");
    stage_close(stage);
}

TEST(the_heat_map_opens_on_what_the_preset_is_about)
{
    struct stage *stage = stage_open("zen4-epyc", "", "-P branch -d 0.03");

    stage_run(stage, 1);
    assert_shows(stage, "BRANCH MISS  ▁▁ 0.75% ");
    stage_type(stage, "\t<");
    assert_shows(stage, "IPC  ▁▁ 0.6 ");
    assert_true(dashboard_select_preset(&stage->dashboard, "software"));
    stage_run(stage, 2);
    assert_shows(stage, "BUSY  ▁▁ 20% ");
    stage_close(stage);
}

/* postgres keeps 3.7 CPUs busy. */
TEST(axes_are_round_and_in_a_unit_that_reads_well)
{
    const struct column percent = {.metric.unit = "%"}, rate = {.metric.unit = "/s"};
    struct stage *stage = running("tigerlake", "-M busy_pct");

    stage_type(stage, "j\t\t\t");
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
        SCRATCH_TEST(a_busy_cell_with_nothing_to_divide_by_is_not_idle),
        SCRATCH_TEST(what_is_denied_is_said_once_and_takes_no_room),
        SCRATCH_TEST(a_change_too_small_to_show_has_no_arrow),
        SCRATCH_TEST(a_top_down_node_is_not_coloured_good_above_its_threshold),
        SCRATCH_TEST(a_temperature_is_red_only_near_the_limit),
        SCRATCH_TEST(details_list_only_the_counts_that_a_value_came_from),
        SCRATCH_TEST(a_metric_of_the_other_core_type_is_not_merely_unread),
        SCRATCH_TEST(the_name_is_the_last_to_give_way),
        SCRATCH_TEST(a_name_is_never_spliced_into_its_command_line),
        SCRATCH_TEST(an_idle_cpu_is_no_fault_on_the_map_of_a_rate),
        SCRATCH_TEST(the_cpus_stack_is_never_headed_by_one_share),
        SCRATCH_TEST(the_heat_map_follows_the_topology_and_flags_the_odd_one_out),
        SCRATCH_TEST(the_heat_map_opens_on_what_the_preset_is_about),
        SCRATCH_TEST(axes_are_round_and_in_a_unit_that_reads_well),
        SCRATCH_TEST(the_key_bar_and_the_help_lead_along_the_main_path),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
