/* From names to encodings. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "event/figure.h"
#include "event/lookup.h"
#include "hwtop/frame.h"
#include "hwtop/text.h"
#include "machine/pmu.h"
#include "probe/probe.h"
#include "support/discover.h"

static struct machine *machine;
static int core_type;
static const char *table;

static void adopt(struct machine *discovered, const char *pfm_table)
{
    machine_unref(machine);
    machine = discovered;
    core_type = 0;
    table = pfm_table;
}

static void use(const char *name, const char *pfm_table)
{
    adopt(boot_and_discover(name, ""), pfm_table);
}

static struct event parse(const char *text)
{
    struct event event;
    struct error error;

    if (event_parse(text, machine, core_type, table, &event, &error) != 0)
        fail_msg("%s: %s", text, error.message);
    return event;
}

static void assert_encodes(const char *text, uint32_t type, uint64_t config)
{
    struct encoding got = parse(text).encoding;

    if (got.type != type || got.config != config)
        fail_msg("%s is %u:%llx", text, got.type, (unsigned long long)got.config);
}

static void assert_refused(const char *text, int code, const char *words)
{
    struct event event;
    struct error error = {""};
    int status = event_parse(text, machine, core_type, table, &event, &error);

    if (status != -code)
        fail_msg("%s gives %d: %s", text, status, error.message);
    assert_contains(error.message, words);
}

/* expected has a letter for each mode that is excluded. */
static void assert_excludes(const char *text, const char *expected)
{
    struct encoding got = parse(text).encoding;
    char letters[8];

    snprintf(letters, sizeof letters, "%s%s%s%s%s", got.exclude_user ? "u" : "",
             got.exclude_kernel ? "k" : "", got.exclude_hv ? "h" : "", got.exclude_host ? "H" : "",
             got.exclude_guest ? "G" : "");
    assert_string_equal(letters, expected);
}

TEST(generic_names_have_perfs_aliases)
{
    use("tigerlake", "");
    assert_encodes("cycles", PERF_TYPE_HARDWARE, 0);
    assert_encodes(" Branch-Instructions ", PERF_TYPE_HARDWARE, 4);
    assert_encodes("branch-misses", PERF_TYPE_HARDWARE, 5);
    assert_encodes("idle-cycles-backend", PERF_TYPE_HARDWARE, 8);
    assert_encodes("perf::PERF_COUNT_HW_REF_CPU_CYCLES", PERF_TYPE_HARDWARE, 9);
    assert_encodes("L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000);
    assert_encodes("l1i-miss", PERF_TYPE_HW_CACHE, 0x10001);
    assert_encodes("LLC-stores", PERF_TYPE_HW_CACHE, 0x102);
    assert_encodes("Data-TLB-prefetch-misses", PERF_TYPE_HW_CACHE, 0x10203);
    assert_encodes("PERF_COUNT_HW_CACHE_LL:WRITE:MISS", PERF_TYPE_HW_CACHE, 0x10102);
    assert_encodes("cs", PERF_TYPE_SOFTWARE, 3);
    assert_true(parse("cycles").code == NO_CODE);
    assert_string_equal(event_generic_name("FAULTS"), "page-faults");
    assert_string_equal(event_generic_name("l1d-read"), "L1-dcache-loads");
    assert_null(event_generic_name("iTLB-stores"));
    assert_null(event_generic_name("node"));
    assert_null(event_generic_name(""));
}

TEST(software_events_carry_their_figures)
{
    use("tigerlake", "");
    assert_int_equal(parse("context-switches").figure, FIGURE_SWITCHES);
    assert_int_equal(parse("major-faults").figure, FIGURE_MAJOR_FAULTS);
    assert_int_equal(parse("task-clock").figure, FIGURE_BUSY_TIME);
    assert_true(parse("migrations").kernel_only && !parse("faults").kernel_only);
    assert_int_equal(parse("Wait-Time").figure, FIGURE_WAIT_TIME);
    assert_null(parse("wait-time").pmu);
    assert_null(figure_name(FIGURE_FAULTS));
    assert_false(figure_row_kinds(FIGURE_STEAL_TIME) & 1U << ROW_THREAD);
}

TEST(raw_codes_lose_their_enable_bits_on_x86_alone)
{
    uint64_t code;

    use("skylake", "");
    assert_encodes("r145314a3", PERF_TYPE_RAW, 0x140014a3);
    assert_encodes("R530132:u", PERF_TYPE_RAW, 0x132);
    assert_encodes("cpu/r0x5301c2/", PERF_TYPE_RAW, 0x1c2);
    assert_int_equal(parse("r20003c").code, 0x20003c);
    assert_true(event_raw_code("r530132", false, &code) && code == 0x530132);
    assert_true(event_raw_code("r530132", true, &code) && code == 0x132);
    assert_refused("r10000000000000000", ENOENT, "unknown");
    assert_refused("r100000011c4", EOPNOTSUPP, "cannot encode");
    sim_folder(PMU_FOLDER);
    sim_file("cpu/format/umask", "config:8-15,40-47");
    assert_encodes("r100000011c4", PERF_TYPE_RAW, 0x100000011c4);
}

TEST(modifiers_exclude_what_they_do_not_name)
{
    use("tigerlake", "icl");
    assert_excludes("cycles", "");
    assert_excludes("cycles:u", "kh");
    assert_excludes("cycles:kh", "u");
    assert_excludes("cycles:u:k:pp", "h");
    assert_excludes("r1c2:G", "H");
    assert_excludes("cpu/event=0xc0/kH", "uhG");
    assert_excludes("cpu/event=0xc0/:u", "kh");
    assert_excludes("INST_RETIRED:ANY_P", "");
    assert_excludes("INST_RETIRED:ANY_P:u", "kh");
    assert_excludes("INST_RETIRED:ANY_P:k=1:c=1", "u");
    assert_excludes("INST_RETIRED:ANY_P:mg", "H");
    assert_excludes("INST_RETIRED:ANY_P:mh", "G");
    assert_refused("cycles:x", EINVAL, "modifier 'x'");
    assert_refused("cpu/event=1/x", EINVAL, "modifier 'x'");
    assert_refused("msr/tsc/u", EINVAL, "no modifiers");
    assert_refused("busy-time:u", EINVAL, "no modifiers");
}

TEST(terms_fill_the_bits_that_sysfs_names)
{
    use("skylake", "");
    assert_encodes("cpu/event=0xa3,umask=0x14,cmask=20/", PERF_TYPE_RAW, 0x140014a3);
    assert_encodes("CPU/ Event=14, inv, edge=0, name=x, period=9 /", PERF_TYPE_RAW, 0x80000e);
    assert_encodes("cpu/cmask=2,instructions/", PERF_TYPE_RAW, 0x20000c0);
    assert_encodes("cpu/umask=1,cache-misses/", PERF_TYPE_RAW, 0x12e);
    assert_int_equal(parse("cpu/config=0x1b7,config1=77/").encoding.config1, 77);
    assert_near(parse("topdown-total-slots").scale, 2, 0);
    use("zen4-epyc", "");
    assert_encodes("cpu/event=0x1a0,umask=0x1e/", PERF_TYPE_RAW, 0x100001ea0);
    assert_refused("cpu/event=0x3c,any=1/", EOPNOTSUPP, "no field 'any'");
}

TEST(malformed_terms_are_explained)
{
    char long_name[600] = "";

    use("skylake", "");
    assert_refused("cpu/event=0x1a0/", EINVAL, "does not fit in config:0-7");
    assert_refused("cpu/event=c2/", EINVAL, "must be a number");
    assert_refused("cpu/event=-1/", EINVAL, "must be a number");
    assert_refused("cpu/event=?/", EINVAL, "needs a value");
    assert_refused("cpu/umsk=1/", EINVAL, "did you mean 'umask'");
    assert_refused("cpu/instrutions/", EINVAL, "did you mean 'instructions'");
    assert_refused("cpu/faults/", EINVAL, "no event 'faults'");
    assert_refused("cpu/../", EINVAL, "no event '..'");
    assert_refused("powr/energy-pkg/", EINVAL, "did you mean 'power'");
    assert_refused("cpu/event=1", EINVAL, "closing '/'");
    assert_refused("cpu//", EINVAL, "terms");
    assert_refused("", ENOENT, "unknown");
    assert_refused(memset(long_name, 'a', sizeof long_name - 1), EINVAL, "longer than");
}

TEST(a_format_may_be_scattered)
{
    struct encoding encoding = {.config1 = 1};

    assert_int_equal(sysfs_apply_format(&encoding, "config1:1,6-10,44", 0x43), 0);
    assert_int_equal(encoding.config1, 0x100000000043);
    assert_int_equal(sysfs_apply_format(&encoding, "config2:0-63", UINT64_MAX), 0);
    assert_int_equal(sysfs_apply_format(&encoding, "config:0-64", 1), -EINVAL);
    assert_int_equal(sysfs_apply_format(&encoding, "config3:0", 1), -EINVAL);
}

TEST(package_events_name_a_family_or_one_member)
{
    use("sapphirerapids", "");
    struct event family = parse("uncore_imc/cas_count_read/"), one = parse("imc_0/cas_count_read/");

    assert_true(family.pmu == one.pmu && !family.one_member && one.one_member);
    assert_int_equal(family.encoding.config, 0xcf05);
    assert_near(family.scale, 64.0 / 0x100000, 0);
    assert_string_equal(parse("uncore_imc_3/event=5/").pmu->name, "uncore_imc_3");
    assert_near(parse("energy-pkg").scale, 0x1p-32, 0);
    assert_int_equal(probe_event(machine, &family), 0);
    assert_refused("uncore_imc/cas_count_read_sch0/", EOPNOTSUPP, "no event");
    sim_folder(PMU_FOLDER);
    sim_file("power/events/energy-pkg.scale", "2,3e-10");
    assert_refused("energy-pkg", EOPNOTSUPP, "scale");
}

TEST(hybrids_get_an_encoding_for_each_core_type)
{
    use("alderlake", "");
    uint32_t atom = machine->core_types[1].pmu->type;
    struct event retiring = parse("topdown-retiring");

    assert_int_equal(retiring.code, 0x8000);
    assert_int_equal(probe_event(machine, &retiring), 0);
    assert_encodes("instructions", PERF_TYPE_HARDWARE, 0x400000001);
    assert_refused("cpu_atom/event=0x71/", EOPNOTSUPP, "only on cpu_atom");
    core_type = 1;
    assert_encodes("cpu_atom/LLC-loads/", PERF_TYPE_HW_CACHE, (uint64_t)atom << 32 | 2);
    assert_encodes("rc4", atom, 0xc4);
    assert_encodes("cpu/event=0x71/", atom, 0x71);
    assert_encodes("topdown-retiring", atom, 0xc2);
    assert_encodes("faults", PERF_TYPE_SOFTWARE, 2);
    assert_refused("slots", EOPNOTSUPP, "only cpu_core");
}

TEST(arm_counts_only_the_common_events_that_it_lists)
{
    use("neoverse-n2", "");
    uint32_t type = machine->core_types[0].pmu->type;

    assert_encodes("cycles", PERF_TYPE_HARDWARE, 0);
    assert_encodes("INST_RETIRED", type, 8);
    assert_encodes("r78", type, 0x78);
    assert_refused("r6", EOPNOTSUPP, "does not implement");
    assert_refused("cpu/event=0x403f/", EOPNOTSUPP, "does not implement");
    machine->core_type_count = 2;
    assert_encodes("cycles", type, 0x11);
    assert_encodes("ref-cycles", PERF_TYPE_HARDWARE, (uint64_t)type << 32 | 9);
}

TEST(sound_names_are_unsupported_without_a_pmu)
{
    static const char *const names[] = {"cycles:u",         "LLC-loads",         "r01c2",
                                        "cpu/event=1/",     "cpu_core/cycles/",  "slots",
                                        "topdown-retiring", "power/energy-pkg/", "energy-ram",
                                        "msr/aperf/",       "sched:sched_switch"};

    adopt(boot_and_discover("vm-zero", "pmu=0"), "");
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_refused(names[i], EOPNOTSUPP, "");
    assert_refused("topdown-retirng", ENOENT, "unknown event 'topdown-retirng'");
    assert_refused("cpu/event=z/", EINVAL, "must be a number");
}

TEST(tracepoints_are_found_in_tracefs)
{
    use("zen1", "");
    sim_folder("/sys/kernel/tracing/events");
    sim_file("sched/sched_switch/id", "316");
    assert_encodes("sched:sched_switch", PERF_TYPE_TRACEPOINT, 316);
    assert_refused("sched:sched_switch:u", EINVAL, "only in kernel mode");
    assert_refused("sched:sched_swatch", ENOENT, "unknown");
}

static void need_x86_tables(void)
{
#ifndef __x86_64__
    skip();
#endif
}

TEST(libpfm_names_come_from_the_cpus_own_table)
{
    char **before = environ;

    need_x86_tables();
    use("sapphirerapids", "spr");
    assert_encodes("br_misp_retired.all_branches", PERF_TYPE_RAW, 0xc5);
    assert_encodes("spr::UOPS_ISSUED:ANY:c=1:i", PERF_TYPE_RAW, 0x18001ae);
    assert_encodes("cpu/inst_retired.any_p,cmask=1/", PERF_TYPE_RAW, 0x10000c0);
    assert_int_not_equal(parse("OCR:DEMAND_DATA_RD_ANY_RESPONSE").encoding.config1, 0);
    assert_refused("INST_RETIRED:NONE", EINVAL, "--list-events INST_RETIRED");
    assert_refused("skl::INST_RETIRED:ANY_P", EOPNOTSUPP, "other hardware");
    assert_refused("RETIRED_INSTRUCTIONS", ENOENT, "unknown");
    assert_ptr_equal(environ, before);
    assert_null(getenv("LIBPFM_ENCODE_INACTIVE"));
}

TEST(libpfms_wrong_codes_are_corrected)
{
    need_x86_tables();
    use("sapphirerapids", "spr");
    assert_encodes("TOPDOWN:SLOTS", PERF_TYPE_RAW, 0x400);
    assert_encodes("TOPDOWN:BAD_SPEC_SLOTS", PERF_TYPE_RAW, 0x4a4);
    assert_encodes("TOPDOWN:BACKEND_BOUND_SLOTS:u", PERF_TYPE_RAW, 0x2a4);
    assert_encodes("CPU_CLK_UNHALTED:THREAD", PERF_TYPE_RAW, 0x3c);
    assert_encodes("INST_RETIRED:ANY", PERF_TYPE_RAW, 0xc0);
    table = "hsw";
    assert_encodes("L2_RQSTS:RFO_HIT", PERF_TYPE_RAW, 0xc224);
    assert_encodes("L2_RQSTS:L2_PF_MISS", PERF_TYPE_RAW, 0x3024);
}

static void assert_hint(const char *typed, const char *meant)
{
    struct nearest nearest = {.typed = typed};

    event_offer_names(machine, table, &nearest);
    assert_contains(nearest.hint, meant);
}

TEST(every_kind_of_name_is_offered_for_a_mistyped_one)
{
    use("tigerlake", "icl");
    assert_hint("cyles", "'cycles'");
    assert_hint("steal-tme", "'steal-time'");
    assert_hint("topdown-retirng", "'topdown-retiring'");
    need_x86_tables();
    assert_hint("UOPS_ISUED:ANY", "'UOPS_ISSUED:ANY'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generic_names_have_perfs_aliases),
        cmocka_unit_test(software_events_carry_their_figures),
        cmocka_unit_test(raw_codes_lose_their_enable_bits_on_x86_alone),
        cmocka_unit_test(modifiers_exclude_what_they_do_not_name),
        cmocka_unit_test(terms_fill_the_bits_that_sysfs_names),
        cmocka_unit_test(malformed_terms_are_explained),
        cmocka_unit_test(a_format_may_be_scattered),
        cmocka_unit_test(package_events_name_a_family_or_one_member),
        cmocka_unit_test(hybrids_get_an_encoding_for_each_core_type),
        cmocka_unit_test(arm_counts_only_the_common_events_that_it_lists),
        cmocka_unit_test(sound_names_are_unsupported_without_a_pmu),
        cmocka_unit_test(tracepoints_are_found_in_tracefs),
        cmocka_unit_test(libpfm_names_come_from_the_cpus_own_table),
        cmocka_unit_test(libpfms_wrong_codes_are_corrected),
        cmocka_unit_test(every_kind_of_name_is_offered_for_a_mistyped_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
