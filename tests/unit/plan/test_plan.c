/* From a selection to groups and columns. */
#include "support/testing.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "plan/import.h"
#include "support/planning.h"

static struct rig rig;

static void plan_on(const char *machine, const char *settings, const char *preset,
                    const char *events, const char *metrics)
{
    rig_close(&rig);
    rig_open(&rig, machine, settings);
    if (rig_plan(&rig, preset, events, metrics))
        fail_msg("%s", rig.error.message);
}

static const struct column *column(const char *name)
{
    const struct column *found = plan_column(rig.plan, name);

    assert_non_null(found);
    return found;
}

static const struct counter *counter_of(const char *name, int core_type)
{
    return &rig.plan->counters.at[column(name)->bindings[core_type].operands[0].counter];
}

static const char *cost(void)
{
    static char line[128];

    plan_describe_cost(rig.plan, line, sizeof line);
    return line;
}

static bool is_split(const char *name)
{
    return column(name)->bindings[0].operands[0].cycles >= 0;
}

TEST(slots_leads_the_top_down_events)
{
    plan_on("tigerlake", "watchdog=0", "overview", NULL, NULL);
    assert_int_equal(plan_group_count(rig.plan, 0), 1);
    assert_true(rig.plan->groups.at[0].led_by_slots);
    assert_int_equal(rig.plan->counters.at[0].encoding.config, 0x400);
    assert_string_equal(cost(), "9 of 12 counters, no multiplexing");
}

TEST(zen_4_keeps_top_down_whole_on_five_counters)
{
    static const char *const shares[] = {"retiring_pct", "bad_spec_pct", "frontend_pct",
                                         "backend_pct", "smt_pct"};

    plan_on("zen4-epyc", "", "overview", NULL, NULL);
    assert_string_equal(cost(), "3 groups, 33% each");
    array_each (group, &rig.plan->groups)
        assert_true(group->counters_taken <= 5);
    for (size_t i = 0; i < LENGTH(shares); i++)
        assert_true(!column(shares[i])->missing && !is_split(shares[i]));
    assert_string_equal(column("cache_miss_pct")->metric.label, "L2 miss");
}

static size_t group_of(const char *name, size_t operand)
{
    size_t counter = (size_t)column(name)->bindings[0].operands[operand].counter, group = 0;

    while (counter >= rig.plan->groups.at[group].first + rig.plan->groups.at[group].count)
        group++;
    return group;
}

TEST(level_1_shares_one_group_where_one_can_hold_it)
{
    static const char *const machines[] = {"zen4-epyc", "neoverse-n2"};

    for (size_t i = 0; i < LENGTH(machines); i++) {
        plan_on(machines[i], "watchdog=0", "overview", NULL, NULL);
        array_each (share, &rig.plan->columns)
            for (size_t at = 0; column_is_stacked(share) && at < share->bindings->operand_count;
                 at++)
                assert_int_equal(group_of(share->metric.name, at), 0);
    }
}

/* Cycles and ten other events, on four counters, with the fixed one taken by the watchdog. */
TEST(skylake_needs_three_groups)
{
    plan_on("skylake", "watchdog=1", "overview", NULL, NULL);
    assert_string_equal(cost(), "3 groups, 33% each");
}

/* Two groups take turns: one sees 100 instructions in 300 cycles, the other 500 in 100. */
TEST(ipc_is_exact_when_every_group_has_its_events)
{
    plan_on("tigerlake", "watchdog=0", NULL, "r1,r2,r3,r4,r5,r6,r7,r8,r9", "ipc,x=r1 / cycles");
    struct frame *frame = rig_frame(&rig, ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);

    assert_int_equal(plan_group_count(rig.plan, 0), 2);
    for (size_t i = 0; i < rig.plan->counters.count; i++) {
        const char *name = rig.plan->counters.at[i].name;
        bool is_first = i < rig.plan->groups.at[0].count;
        double cycles = is_first ? 300 : 100, instructions = is_first ? 100 : 500;

        row->counts[i] = count_scaled(*name == 'c'   ? cycles
                                      : *name == 'i' ? instructions
                                                     : 30,
                                      NS_PER_SECOND, NS_PER_SECOND / 4 * (is_first ? 1 : 3));
    }
    struct value ipc = value_named(frame, row, "ipc"), x = value_named(frame, row, "x");
    assert_near(ipc.number, 1.5, 1e-6);
    assert_false(ipc.estimated);
    assert_near(value_named(frame, row, "cycles").number, 400, 0);
    assert_near(x.number, 0.1, 1e-6);
    assert_near(x.coverage, 0.25, 1e-6);
    frame_unref(frame);
}

TEST(a_top_down_event_is_led_by_slots_of_its_own_modes)
{
    plan_on("sapphirerapids", "", NULL, "topdown-retiring:k,topdown-retiring", NULL);
    assert_int_equal(plan_group_count(rig.plan, 0), 2);
    array_each (group, &rig.plan->groups) {
        const struct counter *leader = &rig.plan->counters.at[group->first];

        assert_int_equal(leader->encoding.config, 0x400);
        assert_int_equal(leader->encoding.exclude_user, leader[1].encoding.exclude_user);
    }
    assert_true(counter_of("topdown-retiring:k", 0)->encoding.exclude_user);
}

TEST(two_names_for_one_event_share_its_counter)
{
    plan_on("sapphirerapids", "", "overview", "cpu/topdown-retiring/", NULL);
    assert_ptr_equal(counter_of("cpu/topdown-retiring/", 0), counter_of("topdown-retiring", 0));
    plan_on("sapphirerapids", "", NULL, NULL, "a=cpu_clk_unhalted.thread,ipc");
    assert_int_equal(rig.plan->counters.count, 2);
    assert_ptr_equal(counter_of("cpu_clk_unhalted.thread", 0), counter_of("cycles", 0));
    plan_on("sapphirerapids", "", NULL, "a=cycles,b=cycles", NULL);
    assert_int_equal(rig.plan->counters.count, 2);
}

TEST(a_group_has_two_offcore_values_and_one_frontend_value)
{
    plan_on("tigerlake", "", NULL, "cpu/config=0x1b7,config1=1/,cpu/config=0x1b7,config1=2/", NULL);
    assert_int_equal(plan_group_count(rig.plan, 0), 1);
    plan_on("tigerlake", "", NULL,
            "cpu/config=0x1b7,config1=1/,cpu/config=0x1b7,config1=2/,cpu/config=0x1b7,config1=4/",
            NULL);
    assert_int_equal(plan_group_count(rig.plan, 0), 2);
    plan_on("tigerlake", "", NULL, "cpu/config=0x1c6,config1=17/,cpu/config=0x1c6,config1=18/",
            NULL);
    assert_int_equal(plan_group_count(rig.plan, 0), 2);
}

TEST(stall_shares_stand_in_only_where_there_is_no_top_down)
{
    plan_on("zen1", "", "overview", NULL, NULL);
    assert_int_equal(column("frontend_pct")->missing, MISSING_UNSUPPORTED);
    assert_false(column_is_stacked(column("frontend_stall_pct")));
    assert_null(plan_column(rig.plan, "smt_pct"));
    plan_on("neoverse-n2", "", "overview", NULL, NULL);
    assert_null(plan_column(rig.plan, "frontend_stall_pct"));
}

TEST(a_formula_too_big_for_a_group_is_split)
{
    plan_on("zen1", "", NULL, NULL, "sum=rc1 + rc2 + rc3 + rc4 + rc5 + rc6 + rc8,ipc");
    assert_true(is_split("sum"));
    assert_false(is_split("ipc"));
}

TEST(a_bare_selection_counts_only_what_it_names)
{
    plan_on("tigerlake", "", NULL, "a=instructions,b=instructions:u,faults,faults", NULL);
    assert_int_equal(rig.plan->counters.count, 3);
    assert_int_equal(rig.plan->columns.count, 3);
    assert_int_equal(counter_of("a", 0)->encoding.type, PERF_TYPE_HARDWARE);
    assert_true(counter_of("b", 0)->encoding.exclude_kernel);
    assert_int_equal(counter_of("faults", 0)->core_type, ANY_CORE_TYPE);
}

TEST(the_cpu_files_names_take_modifiers)
{
    plan_on("tigerlake", "", NULL, "x=cycle_activity.stalls_total:k", NULL);
    assert_int_equal(counter_of("x", 0)->encoding.config, 0x40004a3);
    assert_true(counter_of("x", 0)->encoding.exclude_user);
    plan_on("alderlake", "", NULL, "x=UOPS_RETIRED.SLOTS:up", NULL);
    assert_int_equal(counter_of("x", 0)->encoding.config, 0x2c2);
    assert_true(counter_of("x", 0)->encoding.exclude_kernel);
}

TEST(a_label_can_build_on_its_namesake)
{
    plan_on("tigerlake", "", NULL, "cycles=cycles:u", "ipc=2 * ipc");
    assert_string_equal(column("ipc")->bindings[0].text, "2 * (instructions / cycles)");
    assert_true(counter_of("cycles", 0)->encoding.exclude_kernel);
}

TEST(in_user_mode_switches_come_from_proc)
{
    plan_on("zen3-wsl2", "", NULL, "cycles,cycles:k,cs,faults", NULL);
    assert_true(rig.plan->user_only && counter_of("cycles", 0)->encoding.exclude_kernel);
    assert_int_equal(column("cycles:k")->missing, MISSING_FORBIDDEN);
    const struct group *last = &rig.plan->groups.at[rig.plan->groups.count - 1];
    assert_null(last->pmu);
    assert_int_equal(last->count, 1);
    assert_int_equal(rig.plan->counters.at[last->first].figure, FIGURE_SWITCHES);
}

TEST(what_is_missing_says_why)
{
    plan_on("tigerlake", "pmu=0", NULL, NULL, "ipc");
    assert_int_equal(column("ipc")->missing, MISSING_UNSUPPORTED);
    assert_contains(column("ipc")->why, "no hardware counters");
    assert_string_equal(cost(), "no hardware counters");
    plan_on("tigerlake", "uid=1000 paranoid=3", NULL, NULL, "ipc");
    assert_int_equal(column("ipc")->missing, MISSING_FORBIDDEN);
    plan_on("vm-zero", "", NULL, NULL, "ipc");
    assert_int_equal(column("ipc")->missing, MISSING_IMPLAUSIBLE);
    plan_on("tigerlake", "", NULL, "ex_ret_ops", NULL);
    assert_int_equal(column("ex_ret_ops")->missing, MISSING_UNSUPPORTED);
}

TEST(each_core_type_has_its_own_groups_and_thresholds)
{
    plan_on("alderlake", "", "overview", "cpu_atom/cycles/", NULL);
    assert_int_equal(counter_of("ipc", 0)->core_type, 0);
    assert_int_equal(counter_of("ipc", 1)->core_type, 1);
    assert_near(column("frontend_pct")->bindings[0].threshold, 15, 0);
    assert_near(column("frontend_pct")->bindings[1].threshold, 20, 0);
    assert_int_equal(column("cpu_atom/cycles/")->bindings[0].missing, MISSING_UNSUPPORTED);
    assert_false(column("cpu_atom/cycles/")->missing);
}

TEST(wrong_names_are_refused_with_the_nearest)
{
    static const struct {
        const char *preset, *events, *metrics, *message;
    } cases[] = {
        {"cach", NULL, NULL, "unknown preset 'cach'; did you mean 'cache'?"},
        {NULL, "cylces", NULL, "unknown event 'cylces'; did you mean 'cycles'?"},
        {NULL, "x=cylces", NULL, "unknown event 'cylces'"},
        {NULL, "ipc", NULL, "'ipc' is a metric, not an event"},
        {NULL, "a=cs,a=faults", NULL, "two events are labelled 'a'"},
        {NULL, "a=", NULL, "no event follows 'a='"},
        {NULL, ",", NULL, "at least one name"},
        {NULL, NULL, "branch_mis_pct", "did you mean 'branch_miss_pct'?"},
        {NULL, NULL, "x=instructions-cycles", "a minus needs spaces"},
        {NULL, NULL, "x=cycles +", "at the end of the formula for x"},
        {NULL, NULL, "a=b,b=a", "is defined in terms of itself"},
    };

    plan_on("tigerlake", "", NULL, NULL, NULL);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_int_equal(rig_plan(&rig, cases[i].preset, cases[i].events, cases[i].metrics),
                         -EINVAL);
        assert_contains(rig.error.message, cases[i].message);
    }
}

TEST(a_formula_that_doubles_at_each_step_is_refused)
{
    char *list = xstrdup("f0=cycles");

    for (int i = 1; i < 60; i++) {
        char *longer = xasprintf("f%d=f%d + f%d,%s", i, i - 1, i - 1, list);

        free(list);
        list = longer;
    }
    plan_on("tigerlake", "", NULL, NULL, NULL);
    assert_int_equal(rig_plan(&rig, NULL, NULL, list), -EINVAL);
    assert_contains(rig.error.message, "too large once expanded");
    free(list);
}

TEST(an_event_that_a_hypervisor_hides_is_unsupported)
{
    plan_on("neoverse-n2", "filter=63", "overview", "STALL_SLOT:k", NULL);
    assert_int_equal(column("retiring_pct")->missing, MISSING_UNSUPPORTED);
    assert_int_equal(column("STALL_SLOT:k")->missing, MISSING_UNSUPPORTED);
    assert_contains(column("bad_spec_pct")->why, "STALL_SLOT reads 0 in a busy loop");
    assert_false(column("ipc")->missing);
    plan_on("skylake", "uid=1000 filter=706", "overview", NULL, NULL); /* UOPS_RETIRED.SLOTS */
    assert_int_equal(column("bad_spec_pct")->missing, MISSING_UNSUPPORTED);
    plan_on("skylake", "filter=197", "overview", NULL, NULL); /* mispredictions may truly be 0 */
    assert_false(column("branch_miss_pct")->missing);
}

TEST(no_other_vendors_event_is_blamed)
{
    plan_on("zen1", "", "overview", NULL, NULL);
    assert_string_equal(column("retiring_pct")->why, "this CPU has no events for it");
}

TEST(apples_cores_get_no_architected_code)
{
    rig_close(&rig);
    rig_open(&rig, "neoverse-n2", "");
    rig.machine->core_types[0].identity = (struct cpu_identity){"arm", 0x61, 0x23, 0};
    assert_int_equal(rig_plan(&rig, "overview", NULL, NULL), 0);
    assert_false(column("ipc")->missing);
    array_each (counter, &rig.plan->counters)
        if (counter->core_type == 0)
            assert_int_equal(counter->encoding.type, PERF_TYPE_HARDWARE);
}

TEST(counts_of_different_modes_make_no_ratio)
{
    const struct imported_counter counters[] = {{"cycles:kR", "cycles", 0, 0},
                                                {"instructions", "instructions", 0, 0}};
    struct plan *plan;

    plan_on("tigerlake", "", NULL, NULL, NULL);
    assert_int_equal(plan_import(rig.machine, rig.catalog, NULL, counters, 2, &plan, &rig.error),
                     0);
    assert_int_equal(plan_column(plan, "ipc")->cause, CAUSE_MIXED_MODES);
    plan_unref(plan);
}

TEST(every_spelling_of_perfs_finds_its_code)
{
    static const struct {
        const char *machine, *event;
        int core_type;
        uint64_t config;
    } cases[] = {
        {"alderlake", "l1d_pend_miss.pending", 0, 0x148},
        {"alderlake", "L1D_PEND_MISS.Pending:u", 0, 0x148},
        {"alderlake", "cpu_core/br_misp_retired.all_branches/", 0, 0xc5},
        {"alderlake", "cpu_atom/TOPDOWN_FE_BOUND.ALL/k", 1, 0x71},
        {"alderlake", "cpu/l1d_pend_miss.pending,cmask=2,inv/", 0, 0x2800148},
        {"tigerlake", "cpu/cycle_activity.stalls_total,cmask=1/pp", 0, 0x10004a3},
        {"tigerlake", "cpu/cycles,cmask=1/", 0, 0x100003c},
        {"zen4-epyc", "cpu/ex_ret_ops/", 0, 0xc1},
        {"zen4-epyc", "ls_any_fills_from_sys.local_l2", 0, 0x144},
        {"neoverse-n2", "ld_spec", 0, 0x70},
        {"sapphirerapids", "uncore_imc_*/cas_count_write/", 0, 0xf005},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        plan_on(cases[i].machine, "", NULL, cases[i].event, NULL);
        assert_false(column(cases[i].event)->bindings[cases[i].core_type].missing);
        assert_int_equal(counter_of(cases[i].event, cases[i].core_type)->encoding.config,
                         cases[i].config);
    }
    assert_string_equal(rig.plan->groups.at[0].pmu_name, "uncore_imc");
}

TEST(a_name_term_is_a_label)
{
    plan_on("skylake", "", NULL, "cpu/event=0xc5,name=wrong/,cpu/branches,name='all'/u",
            "x=wrong/instructions");
    assert_int_equal(counter_of("wrong", 0)->encoding.config, 0xc5);
    assert_true(counter_of("all", 0)->encoding.exclude_kernel);
    assert_false(column("x")->missing);
}

TEST(events_in_braces_share_a_group)
{
    plan_on("zen1", "watchdog=0", NULL, "r1,r2,r4,r5,{r6,cpu/event=7,umask=1/k,b=r8,faults}:uS",
            NULL);
    assert_int_equal(plan_group_count(rig.plan, 0), 2);
    assert_int_equal(group_of("r6:u", 0), 1);
    assert_int_equal(group_of("cpu/event=7,umask=1/k:u", 0), 1);
    assert_int_equal(group_of("b", 0), 1);
    assert_true(counter_of("b", 0)->encoding.exclude_kernel);
    assert_int_equal(rig_plan(&rig, NULL, "{cycles,instructions", NULL), -EINVAL);
    assert_contains(rig.error.message, "closing '}'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_leads_the_top_down_events),
        cmocka_unit_test(zen_4_keeps_top_down_whole_on_five_counters),
        cmocka_unit_test(level_1_shares_one_group_where_one_can_hold_it),
        cmocka_unit_test(skylake_needs_three_groups),
        cmocka_unit_test(ipc_is_exact_when_every_group_has_its_events),
        cmocka_unit_test(a_top_down_event_is_led_by_slots_of_its_own_modes),
        cmocka_unit_test(two_names_for_one_event_share_its_counter),
        cmocka_unit_test(a_group_has_two_offcore_values_and_one_frontend_value),
        cmocka_unit_test(stall_shares_stand_in_only_where_there_is_no_top_down),
        cmocka_unit_test(a_formula_too_big_for_a_group_is_split),
        cmocka_unit_test(a_bare_selection_counts_only_what_it_names),
        cmocka_unit_test(the_cpu_files_names_take_modifiers),
        cmocka_unit_test(a_label_can_build_on_its_namesake),
        cmocka_unit_test(in_user_mode_switches_come_from_proc),
        cmocka_unit_test(what_is_missing_says_why),
        cmocka_unit_test(each_core_type_has_its_own_groups_and_thresholds),
        cmocka_unit_test(wrong_names_are_refused_with_the_nearest),
        cmocka_unit_test(a_formula_that_doubles_at_each_step_is_refused),
        cmocka_unit_test(an_event_that_a_hypervisor_hides_is_unsupported),
        cmocka_unit_test(no_other_vendors_event_is_blamed),
        cmocka_unit_test(apples_cores_get_no_architected_code),
        cmocka_unit_test(counts_of_different_modes_make_no_ratio),
        cmocka_unit_test(every_spelling_of_perfs_finds_its_code),
        cmocka_unit_test(a_name_term_is_a_label),
        cmocka_unit_test(events_in_braces_share_a_group),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
