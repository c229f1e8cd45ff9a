/* Discovery, probing and diagnosis. */
#include <errno.h>

#include "machine/identity.h"
#include "machine/pmu.h"
#include "machine/sensors.h"
#include "machine/topology.h"
#include "probe/probe.h"
#include "support/discover.h"

#define THREE (FIXED_INSTRUCTIONS | FIXED_CYCLES | FIXED_REF_CYCLES)
#define FOUR (THREE | FIXED_SLOTS)

static void assert_capacity(struct capacity capacity, int general, unsigned fixed)
{
    assert_int_equal(capacity.general, general);
    assert_int_equal(capacity.fixed, fixed);
}

static void assert_cpu(const struct machine *machine, struct cpu expected)
{
    assert_non_null(machine_cpu(machine, expected.id));
    assert_memory_equal(machine_cpu(machine, expected.id), &expected, sizeof expected);
}

TEST(each_machine_is_identified)
{
    static const struct {
        const char *name, *model;
        struct cpu_identity identity;
        size_t cpus;
        bool smt, virtual;
    } cases[] = {
        {"skylake", "Intel Core i7-6700K", {"intel", 6, 0x5e, 3}, 8, true, false},
        {"sapphirerapids", "Intel Xeon Gold 6426Y", {"intel", 6, 0x8f, 8}, 64, true, false},
        {"zen1", "AMD Ryzen 7 1800X", {"amd", 0x17, 1, 1}, 16, true, false},
        {"zen3-wsl2", "AMD Ryzen 7 5800H", {"amd", 0x19, 0x50, 0}, 16, true, true},
        {"zen4-epyc", "AMD EPYC 9654", {"amd", 0x19, 0x11, 1}, 384, true, false},
        {"neoverse-n2", "Neoverse-N2", {"arm", 0x41, 0xd49, 0}, 16, false, false},
        {"vm-zero", "Intel Xeon E3-1275 v5", {"intel", 6, 0x5e, 3}, 8, false, true},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct machine *machine = boot_and_discover(cases[i].name, "");
        const struct cpu_identity *identity = &machine->core_types[0].identity;

        assert_string_equal(machine->model, cases[i].model);
        assert_string_equal(identity->vendor, cases[i].identity.vendor);
        assert_int_equal(identity->family, cases[i].identity.family);
        assert_int_equal(identity->model, cases[i].identity.model);
        assert_int_equal(identity->stepping, cases[i].identity.stepping);
        assert_int_equal(machine->cpus.count, cases[i].cpus);
        assert_int_equal(machine->smt, cases[i].smt);
        assert_int_equal(machine->virtual, cases[i].virtual);
        machine_unref(machine);
    }
}

TEST(a_midr_gives_the_revision_and_a_name)
{
    struct machine *machine = machine_new();

    assert_string_equal(identity_read_midr(machine, 0, 0x413fd0c1), "Neoverse-N1");
    assert_int_equal(machine->core_types[0].identity.stepping, 0x31);
    assert_string_equal(identity_read_midr(machine, 0, 0x510f8040), "Arm 51-804");
    machine_unref(machine);
}

TEST(capacity_is_what_really_runs)
{
    static const struct {
        const char *name, *settings;
        struct capacity nominal, usable;
    } cases[] = {
        {"skylake", "", {4, THREE}, {4, THREE & ~FIXED_CYCLES}},
        {"skylake", "watchdog=0", {4, THREE}, {4, THREE}},
        {"tigerlake", "", {8, FOUR}, {8, FOUR}},
        {"tigerlake", "steal=3", {8, FOUR}, {5, FOUR}},
        {"tigerlake", "steal=3 uid=1000", {8, FOUR}, {5, FOUR}},
        {"zen3-wsl2", "", {6, 0}, {6, 0}},
        {"zen4-epyc", "", {6, 0}, {5, 0}},
        {"zen1", "steal=6", {6, 0}, {0, 0}},
        {"neoverse-n2", "", {6, FIXED_CYCLES}, {6, FIXED_CYCLES}},
        {"neoverse-n2", "steal=1", {6, FIXED_CYCLES}, {5, FIXED_CYCLES}},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct machine *machine = boot_and_discover(cases[i].name, cases[i].settings);
        const struct core_type *type = &machine->core_types[0];

        assert_int_equal(type->hardware, MISSING_NONE);
        assert_capacity(type->nominal, cases[i].nominal.general, cases[i].nominal.fixed);
        assert_capacity(type->usable, cases[i].usable.general, cases[i].usable.fixed);
        machine_unref(machine);
    }
}

TEST(capacity_follows_another_user)
{
    struct machine *machine = boot_and_discover("zen1", "");
    struct encoding counters[6] = {0}; /* cycles */

    assert_true(probe_group(machine, 0, 3, true, counters, 6).runs);
    sim_set("steal=2");
    assert_false(probe_group(machine, 0, 3, true, counters, 5).runs);
    assert_true(probe_group(machine, 0, -1, false, counters, 4).runs);
    assert_capacity(probe_capacity(machine, 0, 3, true), 4, 0);
    sim_set("steal=0");
    assert_capacity(probe_capacity(machine, 0, -1, false), 6, 0);
    machine_unref(machine);
}

TEST(each_core_type_of_a_hybrid_is_probed)
{
    static const char *const users[] = {"", "uid=1000"};

    for (size_t i = 0; i < LENGTH(users); i++) {
        struct machine *machine = boot_and_discover("alderlake", users[i]);

        assert_int_equal(machine->core_type_count, 2);
        assert_string_equal(machine->core_types[0].label, "P");
        assert_string_equal(machine->core_types[1].label, "E");
        assert_capacity(machine->core_types[0].usable, 8, FOUR);
        assert_capacity(machine->core_types[1].usable, 6, THREE);
        assert_int_equal(machine_cpu(machine, 15)->core_type, 0);
        assert_int_equal(machine_cpu(machine, 16)->core_type, 1);
        machine_unref(machine);
    }
}

TEST(topology_takes_few_reads)
{
    struct machine *machine = boot_and_discover("zen4-epyc", "");

    assert_in_range(sim_calls(), 1, 4 * 384);
    assert_cpu(machine, (struct cpu){.id = 201, .core = 9, .l3 = 1, .node = 0, .socket = 0});
    assert_cpu(machine, (struct cpu){.id = 383, .core = 95, .l3 = 23, .node = 1, .socket = 1});
    machine_unref(machine);
}

TEST(a_cpu_that_comes_online_joins_its_core_and_type)
{
    struct machine *machine = boot_and_discover("alderlake", "offline=3 offline=20");
    intset online = {0};

    assert_int_equal(machine->cpus.count, 22);
    assert_null(machine_cpu(machine, 3));
    sim_set("online=3 online=20 offline=5");
    assert_int_equal(topology_refresh(machine, &online), 0);
    assert_true(intset_has(&online, 3) && !intset_has(&online, 5));
    assert_int_equal(machine->cpus.count, 24);
    assert_cpu(machine, (struct cpu){.id = 3, .core = 1});
    assert_cpu(machine, (struct cpu){.id = 20, .core = 12, .core_type = 1});
    array_free(&online);
    machine_unref(machine);
}

TEST(cores_that_sysfs_numbers_alike_stay_apart)
{
    boot("neoverse-n2", "");
    sim_folder(CPU_FOLDER);
    sim_file("cpu15/topology/core_id", "0");
    struct machine *machine = discover();

    assert_int_equal(machine_cpu(machine, 15)->core, 15);
    machine_unref(machine);
}

TEST(package_pmus_form_families)
{
    struct machine *machine = boot_and_discover("sapphirerapids", "");
    const struct pmu *imc = pmu_named(machine, "uncore_imc");

    assert_string_equal(imc->name, "uncore_imc_0");
    assert_string_equal(imc[7].family, "uncore_imc");
    assert_int_equal(imc->kind, PMU_PACKAGE);
    assert_int_equal(imc->cpus.count, 2);
    assert_true(pmu_leads_family(machine, imc) && !pmu_leads_family(machine, imc + 1));
    assert_int_equal(pmu_named(machine, "msr")->kind, PMU_PER_CPU);
    assert_int_equal(pmu_named(machine, "software")->kind, PMU_SOFTWARE);
    machine_unref(machine);
}

TEST(a_failed_call_never_loses_part_of_a_family)
{
    struct machine *machine = boot_and_discover("tigerlake", "");
    size_t calls = sim_calls(), pmus = machine->pmus.count;
    struct error error;

    machine_unref(machine);
    for (size_t call = 1; call <= calls; call++) {
        sim_reset("tigerlake");
        sim_set("errno=%d fail=%zu", ENOMEM, call);
        if (machine_discover(&machine, &error) == 0)
            assert_int_equal(machine->pmus.count, pmus);
        else
            assert_contains(error.message, "/sys/");
        assert_int_equal(sim_open_descriptors(), 0);
        machine_unref(machine);
    }
}

static void assert_diagnosis(const struct machine *machine, bool whole_cpus, const char *cause,
                             const char *fix)
{
    const struct diagnosis diagnosis = machine_diagnose(machine, whole_cpus);
    const char *line = diagnosis.lines[0];

    assert_int_equal(diagnosis.count > 0, cause != NULL);
    if (!cause)
        return;
    assert_contains(line, cause);
    assert_contains(line, fix);
    assert_in_range(strlen(line), 1, 119);
}

TEST(the_diagnosis_names_the_true_cause)
{
    static const struct {
        const char *name, *settings;
        bool whole_cpus;
        enum missing hardware;
        const char *cause, *fix;
    } cases[] = {
        {"zen1", "", true, MISSING_NONE, NULL, NULL},
        {"zen1", "uid=1000 perfmon", true, MISSING_NONE, NULL, NULL},
        {"zen1", "uid=1000 paranoid=0", true, MISSING_NONE, NULL, NULL},
        {"zen1", "uid=1000 paranoid=1", false, MISSING_NONE, NULL, NULL},
        {"zen1", "uid=1000 paranoid=1", true, MISSING_NONE, "CPU-wide counters:", "paranoid=0"},
        {"zen1", "uid=1000", true, MISSING_NONE, "counters, user mode only", "paranoid=0"},
        {"zen1", "uid=1000", false, MISSING_NONE, "Counting user mode only", "paranoid=1"},
        {"zen1", "uid=1000 paranoid=3 perfmon", true, MISSING_FORBIDDEN, "SYS_ADMIN", "paranoid=0"},
        {"zen1", "uid=1000 paranoid=4", false, MISSING_FORBIDDEN, "paranoid is 4", "paranoid=1"},
        {"zen1", "seccomp", true, MISSING_FORBIDDEN, "seccomp", "--cap-add PERFMON"},
        {"zen1", "seccomp paranoid=3", true, MISSING_FORBIDDEN, "seccomp", "--cap-add SYS_ADMIN"},
        {"zen1", "steal=6", true, MISSING_NONE, "hold every", "find /proc"},
        {"zen1", "pmu=0", true, MISSING_UNSUPPORTED, "this machine exposes no PMU", "dmesg"},
        {"zen1", "pmu=0 uid=1000 paranoid=3", true, MISSING_UNSUPPORTED, "no PMU", "dmesg"},
        {"zen3-wsl2", "pmu=0", true, MISSING_UNSUPPORTED, "WSL", "wsl --update"},
        {"vm-zero", "pmu=0 seccomp", true, MISSING_UNSUPPORTED, "virtual machine", "-cpu host"},
        {"vm-zero", "", true, MISSING_IMPLAUSIBLE, "always read 0", "-cpu host"},
        {"vm-zero", "uid=1000", false, MISSING_IMPLAUSIBLE, "always read 0", "-cpu host"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct machine *machine = boot_and_discover(cases[i].name, cases[i].settings);

        assert_int_equal(machine->core_types[0].hardware, cases[i].hardware);
        assert_diagnosis(machine, cases[i].whole_cpus, cases[i].cause, cases[i].fix);
        machine_unref(machine);
    }
}

TEST(paranoia_is_not_blamed_for_other_refusals)
{
    struct machine *machine = machine_new();

    assert_diagnosis(machine, true, NULL, NULL);
    machine->access = (struct access){.refusal = EACCES, .paranoid = 2};
    assert_diagnosis(machine, true, "security module", "journalctl");
    machine->access = (struct access){.refusal = ENOSYS, .paranoid = 2};
    assert_diagnosis(machine, true, "seccomp", "--cap-add");
    machine->access = (struct access){.refusal = ENOSYS, .paranoid = PARANOID_UNKNOWN};
    assert_diagnosis(machine, true, "no perf_event_open", "CONFIG_PERF_EVENTS");
    machine->access = (struct access){.refusal = EMFILE, .paranoid = 2};
    assert_diagnosis(machine, true, "Too many open files", "--doctor");
    machine_unref(machine);
}

TEST(tdie_is_the_temperature_where_tctl_is_raised)
{
    struct machine *machine = boot_and_discover("zen1", "");

    sim_folder("/sys/class/hwmon/hwmon%d", machine->sensors.at[0].hwmon);
    sim_file("temp1_input", "71000");
    sim_file("temp2_label", "Tdie");
    sim_file("temp2_input", "51000");
    assert_int_equal(sensor_read(machine->sensors.at), 71000);
    machine_unref(machine);
    machine = discover();
    assert_int_equal(sensor_read(machine->sensors.at), 51000);
    machine_unref(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_machine_is_identified),
        cmocka_unit_test(a_midr_gives_the_revision_and_a_name),
        cmocka_unit_test(capacity_is_what_really_runs),
        cmocka_unit_test(capacity_follows_another_user),
        cmocka_unit_test(each_core_type_of_a_hybrid_is_probed),
        cmocka_unit_test(topology_takes_few_reads),
        cmocka_unit_test(a_cpu_that_comes_online_joins_its_core_and_type),
        cmocka_unit_test(cores_that_sysfs_numbers_alike_stay_apart),
        cmocka_unit_test(package_pmus_form_families),
        cmocka_unit_test(a_failed_call_never_loses_part_of_a_family),
        cmocka_unit_test(the_diagnosis_names_the_true_cause),
        cmocka_unit_test(paranoia_is_not_blamed_for_other_refusals),
        cmocka_unit_test(tdie_is_the_temperature_where_tctl_is_raised),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
