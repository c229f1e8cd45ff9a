/* The events that --list-events and the browser offer. */
#include "hwtop/event_list.h"
#include "hwtop/plan.h"
#include "machine/pmu.h"
#include "support/discover.h"

static struct catalog *catalog;
static struct machine *machine;
static struct event_list list;

static void load(struct machine *discovered)
{
    event_list_free(&list);
    machine_unref(machine);
    machine = discovered;
    event_list_load(&list, machine, catalog);
}

static const struct listed_event *find(const char *name)
{
    array_each (event, &list.events)
        if (strcmp(event->name, name) == 0)
            return event;
    return NULL;
}

static const struct listed_event *listed(const char *name)
{
    const struct listed_event *event = find(name);

    if (!event)
        fail_msg("%s is not listed", name);
    return event;
}

static enum missing probe(const char *name)
{
    return listed_event_probe(listed(name), machine, catalog);
}

/* Plans it as -e would, and compares the outcome with the list's own probe. */
static void assert_taken(const struct listed_event *event)
{
    const struct selection selection = {.events = &event->name, .event_count = 1};
    const struct plan_use use = {.whole_cpus = true};
    const struct preset *preset;
    struct plan *plan = NULL;
    struct error error;

    if (catalog_select(catalog, machine, &selection, &preset, &error) != 0 ||
        plan_build(machine, catalog, preset, use, &plan, &error) != 0)
        fail_msg("%s: %s", event->name, error.message);
    else if (plan->columns.at[0].cause != CAUSE_NOT_FOR_TARGET &&
             plan->columns.at[0].missing != listed_event_probe(event, machine, catalog))
        fail_msg("%s: planned as '%s'", event->name, plan->columns.at[0].why);
    plan_unref(plan);
}

TEST(every_listed_name_is_taken_by_the_planner)
{
    for (size_t i = 0; sim_machine_name(i); i++) {
        load(boot_and_discover(sim_machine_name(i), ""));
        array_each (event, &list.events)
            assert_taken(event);
    }
}

TEST(every_origin_is_listed)
{
    boot("sapphirerapids", "");
    sim_folder("/sys/kernel/tracing/events");
    sim_file("sched/sched_switch/id", "316");
    sim_file("ftrace/bprint/format", "no id");
    sim_folder(PMU_FOLDER);
    sim_file("uncore_imc_0/events/open", "event=?");
    load(discover());

    assert_string_equal(listed("LLC-load-misses")->origin, "generic");
    assert_string_equal(listed("wait-time")->origin, "proc");
    assert_string_equal(listed("UOPS_RETIRED.SLOTS")->origin, "spr");
    assert_contains(listed("cpu/slots/")->modifiers, "cmask=N");
    assert_contains(listed("uncore_imc/cas_count_read/")->description, "in MiB");
    assert_int_equal(probe("sched:sched_switch"), MISSING_NONE);
    assert_null(find("uncore_imc/cas_count_read.scale/"));
    assert_null(find("uncore_imc/open/"));
    assert_null(find("ftrace:bprint"));
#ifdef __x86_64__
    assert_true(listed("INST_RETIRED:NOP")->is_unit_mask);
    assert_contains(listed("INST_RETIRED")->modifiers, ":c=N");
    assert_null(find("BR_INST_RETIRED")); /* it needs a unit mask */
    assert_false(listed("BR_INST_RETIRED:COND")->is_unit_mask);
    assert_contains(listed("BR_INST_RETIRED:COND")->description, "onditional");
#endif
}

TEST(probing_tells_absent_from_forbidden)
{
    load(boot_and_discover("zen3-wsl2", ""));
    assert_int_equal(probe("cycles"), MISSING_NONE);
    assert_int_equal(probe("LLC-loads"), MISSING_UNSUPPORTED);
    assert_int_equal(probe("msr/tsc/"), MISSING_FORBIDDEN);
    load(boot_and_discover("vm-zero", ""));
    assert_int_equal(probe("cycles"), MISSING_IMPLAUSIBLE);
    load(boot_and_discover("alderlake", ""));
    assert_int_equal(probe("cpu_atom/topdown-retiring/"), MISSING_NONE);
}

TEST(each_word_of_a_pattern_must_match)
{
    const struct listed_event event = {.name = "L2_RQSTS:MISS", .description = "Demand requests"};

    assert_true(listed_event_matches(&event, ""));
    assert_true(listed_event_matches(&event, " demand  l2_rq "));
    assert_true(listed_event_matches(&event, "l?_*miss"));
    assert_true(listed_event_matches(&event, "l2_rqsts.miss"));
    assert_false(listed_event_matches(&event, "demand hit"));
    assert_false(listed_event_matches(&event, "miss*l2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_listed_name_is_taken_by_the_planner),
        cmocka_unit_test(every_origin_is_listed),
        cmocka_unit_test(probing_tells_absent_from_forbidden),
        cmocka_unit_test(each_word_of_a_pattern_must_match),
    };

    catalog = catalog_open();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
