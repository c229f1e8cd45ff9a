/* The drill, from the keys to the counters, and every step that it could take on any CPU. */
#include "support/testing.h"

#include <stdio.h>
#include <unistd.h>

#include "catalog/topdown.h"
#include "hwtop/drill.h"
#include "sim/kernel/sim.h"
#include "support/planning.h"
#include "support/stage.h"

#define TO_MEMORY_LATENCY "backend_bound memory_bound dram_bound mem_latency"

static const char *path_text(struct stage *stage, const struct verdict *verdict)
{
    const char *text = "";

    for (int i = 0; i < verdict->path_length; i++)
        text = arena_printf(&stage->arena, "%s%s%s", text, i ? " " : "", verdict->path[i]);
    return text;
}

static const char *path_now(struct stage *stage)
{
    return path_text(stage, &stage->dashboard.verdict);
}

static bool counts(struct stage *stage, const char *node, int core_type)
{
    const struct column *column = plan_column(source_plan(stage->session.source), node);

    return column && !column->bindings[core_type].missing;
}

static void assert_shows(struct stage *stage, const char *text)
{
    if (!strstr(stage_text(stage), text))
        fail_msg("no \"%s\" in:\n%s", text, stage_text(stage));
}

TEST(it_reaches_the_cause_within_ten_intervals)
{
    static const char *const cases[][3] = {
        {"skylake", "4121", TO_MEMORY_LATENCY},
        {"tigerlake", "2260", "frontend_bound fetch_latency icache_misses"},
        {"sapphirerapids", "9310", "bad_speculation branch_mispredicts"},
        {"tigerlake", "7788", "retiring light_operations"}, /* 74%, beside a backend of 21% */
        {"zen4-epyc", "4121", "backend_bound backend_bound_by_memory fills_from_near_dram"},
        {"neoverse-n2", "4121", "backend_bound memory_stalls"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        char *options = xasprintf("-P drill -d 0.1 -p %s", cases[i][1]);
        struct stage *stage = stage_open(cases[i][0], "", options);

        stage_run(stage, 10);
        if (strncmp(path_now(stage), cases[i][2], strlen(cases[i][2])) != 0)
            fail_msg("%s: %s", cases[i][0], path_now(stage));
        assert_true(*stage->dashboard.verdict.advice);
        stage_close(stage);
        free(options);
    }
}

TEST(it_backs_up_when_the_workload_changes)
{
    struct stage *stage = stage_open("tigerlake", "", "-P drill -d 0.1 -p 4121,9310");

    stage_run(stage, 10);
    assert_string_equal(path_now(stage), TO_MEMORY_LATENCY);
    assert_false(counts(stage, "tma_l1_bound", 0));
    sim_set("exit=%d", SIM_PID_MEMORY);
    stage_run(stage, 8);
    assert_string_equal(path_now(stage), "bad_speculation branch_mispredicts");
    assert_false(counts(stage, "tma_dram_bound", 0));
    stage_close(stage);
}

TEST(each_core_type_has_its_own_branch)
{
    struct stage *stage = stage_open("alderlake", "", "-P drill -d 0.1 -p 4121");

    stage_run(stage, 10);
    assert_string_equal(drill_open_node(stage->session.drill, 0), "tma_dram_bound");
    assert_string_equal(drill_open_node(stage->session.drill, 1), "tma_resource_bound");
    /* Intel does publish a level below that one, though DRAM is not in it. */
    struct frame *frame = dashboard_frame(&stage->dashboard);
    const struct verdict small = verdict_of_row(frame, frame_rows(frame, ROW_PMU)->at[1]);
    assert_contains(small.advice, "evidence from outside the vendor's tree");
    drill_pin(stage->session.drill, 1, "tma_fetch_latency");
    assert_int_equal(session_pin(&stage->session, 0, "tma_bad_speculation", &(struct error){0}), 0);
    assert_true(counts(stage, "tma_icache_misses", 1));
    assert_false(counts(stage, "tma_icache_misses", 0));
    stage_close(stage);
}

TEST(the_tree_shows_each_nodes_change_from_the_baseline)
{
    struct stage *stage = stage_open("tigerlake", "exit=4121@2.6", "-d 0.1");

    stage_run(stage, 3);
    stage_type(stage, "m");
    stage_run(stage, 20);
    stage_type(stage, "b");
    stage_run(stage, 10);
    assert_contains(stage_line(stage, stage_find(stage, "Backend  ").y), "% ▼");
    assert_null(strstr(stage_line(stage, stage_find(stage, " s ago").y), "% +"));
    stage_close(stage);
}

TEST(a_hybrid_lists_only_the_nodes_that_a_row_has)
{
    struct stage *stage = stage_open("alderlake", "", "-P drill -d 0.3");

    stage_run(stage, 8);
    stage_type(stage, "/postgres\n\n");
    assert_shows(stage, "top-down of core type P");
    assert_shows(stage, "Memory");
    assert_false(stage_find(stage, "Resources").key);
    stage_close(stage);
}

TEST(the_view_follows_its_row_and_can_be_pinned)
{
    struct stage *stage = stage_open("tigerlake", "", "-d 0.1");

    stage_run(stage, 3);
    stage_type(stage, "m");
    stage_run(stage, 10);
    assert_shows(stage, "Top-down of all CPUs");
    assert_shows(stage, "▶ │ │ ├ DRAM latency");
    assert_shows(stage, " s ago");
    assert_shows(stage, "Prefetch, look up");

    stage_type(stage, "\033/java\nd");
    stage_run(stage, 10);
    assert_shows(stage, "Top-down of java");
    assert_shows(stage, "▶ │ ├ L1I misses");

    stage_press(stage, PRESS_END);
    stage_type(stage, "\n");
    stage_run(stage, 5);
    assert_shows(stage, "pinned");
    assert_string_equal(drill_open_node(stage->session.drill, 0), "tma_bad_speculation");
    stage_type(stage, "a");
    stage_run(stage, 8);
    assert_true(counts(stage, "tma_icache_misses", 0));
    stage_close(stage);
}

TEST(the_view_marks_estimates_once_and_gives_evidence_without_a_tree)
{
    struct stage *stage = stage_open("neoverse-n2", "", "-P drill -d 0.1 -p 4121");

    stage_run(stage, 4);
    stage_type(stage, "d");
    assert_shows(stage, "≈ estimates");
    assert_shows(stage, " 80.0% of slots");
    stage_close(stage);
    stage = stage_open("zen1", "", "-P drill -d 0.1 -p 4121");
    stage_run(stage, 2);
    stage_type(stage, "d");
    assert_shows(stage, "no top-down tree");
    assert_shows(stage, "Cycles in which fetch was held up");
    stage_close(stage);
}

TEST(the_view_shows_a_node_whose_ancestors_were_not_captured)
{
    static const char capture[] = "1000,,cycles,1000000000,100.00,,\n"
                                  "600,,ARITH.DIV_ACTIVE,1000000000,100.00,,\n";
    char path[] = "/tmp/hwtop-capture-XXXXXX";
    int fd = mkstemp(path);

    assert_int_equal(write(fd, capture, strlen(capture)), strlen(capture));
    close(fd);
    char *options = xasprintf("--replay %s --cpu-model spr", path);
    struct stage *stage = stage_open("tigerlake", "", options);

    unlink(path);
    stage_run(stage, 1);
    stage_type(stage, "d");
    assert_shows(stage, "Top-down of");
    assert_shows(stage, "60.0% of cycles");
    stage_close(stage);
    free(options);
}

/* DRAM latency has no events of its own to sample, and DRAM has. */
TEST(f_samples_the_events_that_locate_a_node)
{
    struct stage *stage = stage_open("tigerlake", "", "-P drill -d 0.1 -p 4121");

    stage_run(stage, 9);
    stage_type(stage, "df");
    stage_run(stage, 3);
    assert_string_equal(stage->dashboard.view->ops->name, "functions");
    assert_string_equal(stage->session.selection.events[0], "mem_load_retired.l3_miss");
    stage_type(stage, "\033");
    stage_run(stage, 1);
    assert_shows(stage, "▶ │ │ ├ DRAM latency");
    stage_close(stage);
}

TEST(a_preset_without_top_down_denies_no_bottleneck)
{
    struct stage *stage = stage_open("tigerlake", "", "-P flops -p 4121");

    stage_run(stage, 2);
    assert_shows(stage, "no thresholds to judge by");
    stage_close(stage);
}

/* The divider is counted in the second of three seconds, whose cycles differ from the others'. */
TEST(a_summary_weighs_each_node_by_its_own_time)
{
    static const struct {
        const char *metrics;
        double cycles;
    } seconds[] = {{"ipc", 1000}, {"ipc,tma_divider", 4000}, {"ipc", 1000}};
    struct frame *sum = NULL;
    struct rig rig;

    rig_open(&rig, "skylake", "");
    for (size_t i = 0; i < LENGTH(seconds); i++) {
        assert_int_equal(rig_plan(&rig, NULL, NULL, seconds[i].metrics), 0);
        struct frame *frame = rig_frame(&rig, ROW_CPU);
        struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);

        rig_count(&rig, row, 0, "cycles", seconds[i].cycles);
        rig_count(&rig, row, 0, "instructions", 1000);
        if (i == 1)
            rig_count(&rig, row, 0, "arith.divider_active", 1000);
        drill_accumulate(&sum, frame);
        frame_unref(frame);
    }
    struct value divider = value_named(sum, frame_total(sum), "tma_divider");
    struct value ipc = value_named(sum, frame_total(sum), "ipc");

    assert_near(divider.number, 25, 1e-9);
    assert_near(divider.coverage, 1.0 / 3, 1e-6);
    assert_near(ipc.number, 0.5, 1e-9);
    assert_false(ipc.estimated);
    frame_unref(sum);
    rig_close(&rig);
}

/* Counter limits, by the vendors' table rather than by the rules that were made from it */

struct counter_limit {
    char name[128];
    uint32_t counters;
};

typedef ARRAY(struct counter_limit) limit_list;

static limit_list read_limits(const char *cpu)
{
    FILE *file = fopen("src/catalog/vendor/events.tsv", "re");
    char line[1024], counters[32], *key = xasprintf(" %s ", cpu);
    limit_list limits = {0};

    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        struct counter_limit limit = {0};
        intset allowed = {0};

        assert_int_equal(sscanf(line, "%127s %*s %31[^;\t]", limit.name, counters), 2);
        char *cpus = strrchr(line, '\t');
        cpus[0] = cpus[strlen(cpus) - 1] = ' ';
        if (strstr(cpus, key) && intset_parse(&allowed, counters, &(struct error){0}) == 0) {
            array_each (counter, &allowed)
                limit.counters |= 1U << *counter;
            for (char *c = limit.name; *c; c++)
                *c = (char)(*c == ',' ? '.' : *c == '=' ? '_' : *c);
            *array_push(&limits) = limit;
        }
        array_free(&allowed);
    }
    fclose(file);
    free(key);
    return limits;
}

static bool assignable(const uint32_t *masks, size_t count, uint32_t free_counters)
{
    for (uint32_t rest = count ? *masks & free_counters : 0; rest; rest &= rest - 1)
        if (assignable(masks + 1, count - 1, free_counters & ~(rest & -rest)))
            return true;
    return !count;
}

static bool obeys_limits(const struct plan *plan, const struct group *group,
                         const limit_list *limits)
{
    const struct capacity capacity = plan->machine->core_types[group->core_type].nominal;
    uint32_t masks[GROUP_MAX_COUNTERS];
    uint64_t frontend = 0;
    size_t count = 0, offcore = 0;

    for (size_t i = group->first; i < group->first + group->count; i++) {
        const struct counter *counter = &plan->counters.at[i];
        uint64_t extra = counter->encoding.config1;

        if (extra && strncmp(counter->name, "o", 1) == 0) /* ocr and offcore_response */
            offcore++;
        else if (extra && frontend && extra != frontend)
            return false;
        else if (extra)
            frontend = extra;
        array_each (limit, limits)
            if (strcasecmp(limit->name, counter->name) == 0)
                masks[count++] = limit->counters;
    }
    return offcore <= 2 && assignable(masks, count, (1U << capacity.general) - 1);
}

/* The simulated PMUs lack Lion Cove's wider unit mask, and some events of the newest Arm cores. */
static void report_uncountable(const char *cpu, const char *node)
{
    if (!strstr("lnl_p arl_p ptl_p n3 v3 c1_pro c1_premium c1_ultra", cpu))
        fail_msg("%s: %s cannot be counted", cpu, node);
    print_message("%s: %s is left out\n", cpu, node);
}

static size_t check_steps(struct rig *rig, int type, const char *cpu)
{
    limit_list limits = read_limits(cpu);
    struct arena arena = {0};
    size_t steps = 0;

    rig->machine->core_types[type].cpu_file = cpu;
    struct topdown_tree tree = catalog_topdown(rig->catalog, rig->machine, type);
    array_each (node, &tree.nodes) {
        if (node->is_leaf)
            continue;
        const char *step = "";

        array_each (other, &tree.nodes)
            if (other->level == 1 || other == node || strcmp(other->parent, node->name) == 0)
                step = arena_printf(&arena, "%s%s,", step, other->name);
        assert_int_equal(rig_plan(rig, NULL, NULL, step), 0);
        array_each (child, &tree.nodes) {
            const struct column *column = plan_column(rig->plan, child->name);

            if (strcmp(child->parent, node->name) == 0 &&
                (!column || column->bindings[type].missing))
                report_uncountable(cpu, child->name);
        }
        array_each (group, &rig->plan->groups)
            if (group->core_type == type && !obeys_limits(rig->plan, group, &limits))
                fail_msg("%s: a group for %s breaks a limit", cpu, step);
        steps++;
    }
    topdown_free(&tree);
    arena_free(&arena);
    array_free(&limits);
    return steps;
}

/* Each CPU file is put on the simulated machine whose PMU is most like its own. */
TEST(every_step_of_every_tree_obeys_the_counter_limits)
{
    static const struct {
        const char *machine;
        int core_type;
        const char *cpus[12];
    } hosts[] = {
        {"skylake", 0, {"hsw", "hsx", "bdw", "bdx", "skl", "skx", "clx", "ehl"}},
        {"tigerlake", 0, {"icl", "icx", "tgl", "rkl"}},
        {"sapphirerapids", 0, {"spr", "emr", "gnr", "adl_p", "mtl_p", "lnl_p", "arl_p", "ptl_p"}},
        {"alderlake",
         1,
         {"adl_e", "mtl_e", "arl_lpe", "srf", "grr", "lnl_e", "arl_e", "ptl_e", "cwf"}},
        {"zen4-epyc", 0, {"zen4", "zen5", "zen6"}},
        {"neoverse-n2",
         0,
         {"v1", "n2_r0p0", "n2", "v2", "n3", "v3", "c1_pro", "c1_premium", "c1_ultra"}},
    };

    for (size_t i = 0; i < LENGTH(hosts); i++) {
        struct rig rig;

        rig_open(&rig, hosts[i].machine, "");
        for (const char *const *cpu = hosts[i].cpus; *cpu; cpu++)
            assert_true(check_steps(&rig, hosts[i].core_type, *cpu) > 0);
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_reaches_the_cause_within_ten_intervals),
        cmocka_unit_test(it_backs_up_when_the_workload_changes),
        cmocka_unit_test(each_core_type_has_its_own_branch),
        cmocka_unit_test(the_tree_shows_each_nodes_change_from_the_baseline),
        cmocka_unit_test(a_hybrid_lists_only_the_nodes_that_a_row_has),
        cmocka_unit_test(the_view_follows_its_row_and_can_be_pinned),
        cmocka_unit_test(the_view_marks_estimates_once_and_gives_evidence_without_a_tree),
        cmocka_unit_test(the_view_shows_a_node_whose_ancestors_were_not_captured),
        cmocka_unit_test(f_samples_the_events_that_locate_a_node),
        cmocka_unit_test(a_preset_without_top_down_denies_no_bottleneck),
        cmocka_unit_test(a_summary_weighs_each_node_by_its_own_time),
        cmocka_unit_test(every_step_of_every_tree_obeys_the_counter_limits),
    };

    setenv("XDG_CONFIG_HOME", "/nonexistent", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
