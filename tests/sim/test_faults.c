/* Whole runs in which one kernel call fails, or counts run backwards. */
#include <stdio.h>
#include <unistd.h>

#include "sim/kernel/sim.h"
#include "support/testing.h"
#include "support/truth.h"
#include "support/watch.h"

#define FRAMES 3
#define INTERVAL (200 * NS_PER_MS)
#define REWIND "@0.38" /* late in the second frame */
#define FEW_CPUS "offline=2 offline=3 offline=5 offline=6 offline=7"
#define HANG_SECONDS 60

struct scenario {
    const char *machine, *settings;
    struct watch watch;
};

static size_t faults, refusals;
static struct audit overall = {.excuses_gaps = true};

/* A task's end changes its neighbours' figures too, so only their bounds are known. */
static void audit_bounds(struct frame *frame, enum row_kind kind)
{
    static const struct {
        const char *metric;
        double least, most;
    } bounds[] = {
        {"ipc", 0.1, 5}, {"busy_pct", 0, 400}, {"wait_pct", 0, 100}, {"faults_per_s", 0, 1e4}};

    array_each (row, frame_rows(frame, kind)) {
        for (size_t i = 0; i < LENGTH(bounds); i++) {
            struct value value = value_named(frame, *row, bounds[i].metric);

            if (value.missing ||
                (value.number >= bounds[i].least && value.number <= bounds[i].most))
                continue;
            printf("%s of %s is %g\n", bounds[i].metric, (*row)->id, value.number);
            overall.wrong++;
        }
    }
}

/* Returns whether the run reached its end; if not, it must have said why. */
static bool run(const struct scenario *scenario, const char *fault)
{
    struct watch watch = scenario->watch;
    size_t wrong = overall.wrong;

    watch.interval = INTERVAL;
    alarm(HANG_SECONDS);
    sim_reset(scenario->machine);
    sim_set("%s %s", scenario->settings, fault);
    int status = watch_open(&watch);
    for (int frame = 0; frame < FRAMES && status == 0; frame++) {
        status = watch_next(&watch);
        if (status == 0 && sim_deaths())
            audit_bounds(watch.frame, watch.by);
        else if (status == 0)
            truth_audit(&overall, watch.frame, watch.by);
    }
    watch_close(&watch);
    alarm(0);
    if (sim_open_descriptors() || sim_open_maps())
        fail_msg("%s leaks %zu descriptors and %zu maps", fault, sim_open_descriptors(),
                 sim_open_maps());
    if (status != 0 && !*watch.error.message)
        fail_msg("%s ends the run without a word", fault);
    if (overall.wrong != wrong)
        printf("    after %s\n", fault);
    return status == 0;
}

static void fail_each_call(const struct scenario *scenario)
{
    ARRAY(const int *) calls = {0};
    size_t wrong = overall.wrong;
    char fault[64];

    assert_true(run(scenario, ""));
    for (size_t call = 1; call <= sim_calls(); call++)
        *array_push(&calls) = sim_call_errors(call);
    for (size_t call = 1; call <= calls.count; call++) {
        for (const int *error = calls.at[call - 1]; *error; error++) {
            snprintf(fault, sizeof fault, "errno=%d fail=%zu", *error, call);
            refusals += !run(scenario, fault);
            faults++;
        }
    }
    array_free(&calls);
    assert_int_equal(overall.wrong, wrong);
}

static void rewind_each_kind(const struct scenario *scenario)
{
    static const char *const rewinds[] = {"rewind_counts" REWIND, "rewind_times" REWIND,
                                          "rewind_proc" REWIND,
                                          "rewind_counts" REWIND " rewind_times" REWIND};
    size_t wrong = overall.wrong;

    for (size_t i = 0; i < LENGTH(rewinds); i++) {
        assert_true(run(scenario, rewinds[i]));
        faults++;
    }
    assert_int_equal(overall.wrong, wrong);
}

static void survive(const struct scenario *scenario)
{
    rewind_each_kind(scenario);
    fail_each_call(scenario);
}

TEST(counting_cpus)
{
    survive(&(struct scenario){"skylake", FEW_CPUS, {.preset = "overview"}});
}

TEST(counting_packages)
{
    survive(&(struct scenario){
        "skylake", "", {.metrics = "package_watts,dram_gbps,temperature", .by = ROW_SOCKET}});
}

TEST(sampling_every_task)
{
    survive(&(struct scenario){
        "skylake", FEW_CPUS, {.metrics = "ipc,faults_per_s", .by = ROW_PROCESS}});
}

TEST(following_a_process)
{
    survive(&(struct scenario){
        "alderlake", "", {.metrics = "ipc,wait_pct", .pid = SIM_PID_FRONTEND, .by = ROW_THREAD}});
}

TEST(following_a_cgroup)
{
    survive(&(struct scenario){
        "skylake",
        FEW_CPUS,
        {.metrics = "ipc,throttled_pct", .cgroup = SIM_CONTAINER, .by = ROW_CGROUP}});
}

TEST(counting_ones_own_tasks)
{
    survive(&(struct scenario){"zen3-wsl2", "", {.metrics = "ipc,busy_pct", .by = ROW_PROCESS}});
}

static int report(void **state)
{
    (void)state;
    printf("%zu faults injected; %zu ended the run with a message; %zu figures checked\n", faults,
           refusals, overall.checked);
    return 0;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counting_cpus),       cmocka_unit_test(counting_packages),
        cmocka_unit_test(sampling_every_task), cmocka_unit_test(following_a_process),
        cmocka_unit_test(following_a_cgroup),  cmocka_unit_test(counting_ones_own_tasks),
    };

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, report);
}
