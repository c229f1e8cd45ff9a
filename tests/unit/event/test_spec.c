/* perf's event syntax, taken apart. */
#include "support/testing.h"

#include "event/spec.h"
#include "plan/event_identity.h"

TEST(every_form_gives_its_pmu_event_and_modes)
{
    static const struct {
        const char *text, *pmu, *event;
        unsigned modes;
        size_t terms;
    } cases[] = {
        {"cycles", "", "cycles", 0, 1},
        {"cycles:kR", "", "cycles", MODE_KERNEL, 1},
        {"cycles:u:H", "", "cycles", MODE_USER | MODE_HOST, 1},
        {"UOPS_RETIRED.SLOTS:up", "", "UOPS_RETIRED.SLOTS", MODE_USER, 1},
        {"UOPS_ISSUED:ANY:c=1:u", "", "UOPS_ISSUED:ANY:c=1", MODE_USER, 1},
        {"sched:sched_switch", "", "sched:sched_switch", 0, 1},
        {"cpu_core/cycles:u/", "cpu_core", "cycles", MODE_USER, 1},
        {"cpu/event=0xc5,edge,period=9/:Gk", "cpu", "event=0xc5,edge,period=9",
         MODE_KERNEL | MODE_GUEST, 2},
        {"ex_ret_ops,cmask=6", "", "ex_ret_ops,cmask=6", 0, 2},
    };
    struct event_spec spec;
    struct error error;

    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_int_equal(event_spec_parse(cases[i].text, &spec, &error), 0);
        assert_string_equal(spec.pmu, cases[i].pmu);
        assert_string_equal(spec.event, cases[i].event);
        assert_int_equal(spec.modes, cases[i].modes);
        assert_int_equal(spec.term_count, cases[i].terms);
    }
}

TEST(names_with_one_encoding_are_one_event)
{
    static const struct {
        const char *name;
        uint64_t code, config1;
    } cases[] = {
        {"cycles", 0x3c, 0},
        {"r5300c0", 0xc0, 0},
        {"CYCLE_ACTIVITY.STALLS_TOTAL,cmask=1", 0x10004a3, 0},
        {"exe_activity.2_ports_util,umask=0xc", 0xca6, 0},
        {"cpu/branches,cmask=1,edge/", 0x10400c4, 0},
        {"cpu/event=0xc2,umask=0x4,frontend=0x8/", 0x4c2, 8},
        {"branches,nonsense=1", UINT64_MAX, 0},
    };
    struct catalog *catalog = catalog_open();
    struct scope scope = scope_of(catalog, catalog_cpu_named(catalog, "spr"), NULL);

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct event_identity identity = event_identity_of(&scope, cases[i].name);

        assert_int_equal(identity.code, cases[i].code);
        assert_int_equal(identity.config1, cases[i].config1);
    }
    catalog_close(catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_its_pmu_event_and_modes),
        cmocka_unit_test(names_with_one_encoding_are_one_event),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
