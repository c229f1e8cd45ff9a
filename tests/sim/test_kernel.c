/* The simulator keeps the kernel's rules, or passing on it would prove nothing. */
#include <errno.h>

#include "hwtop/frame.h"
#include "os/os.h"
#include "sim/kernel/sim.h"
#include "support/testing.h"

#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define RAW(code) (&(struct perf_event_attr){PERF_TYPE_RAW, .config = (code), .read_format = TIMES})

struct counts {
    uint64_t value, enabled, running;
};

static int open_on_cpu(uint64_t code, int cpu, int leader)
{
    return os_perf_open(RAW(code), -1, cpu, leader, 0);
}

/* Returns the leader, or the first refusal. */
static int open_group(uint64_t code, int members, int cpu)
{
    int leader = open_on_cpu(code, cpu, -1), fd = leader;

    for (int i = 1; i < members && fd >= 0; i++)
        fd = open_on_cpu(code, cpu, leader);
    return fd < 0 ? fd : leader;
}

static void pass_seconds(uint64_t seconds)
{
    assert_int_equal(os_wait(NULL, 0, os_now() + seconds * NS_PER_SECOND), 0);
}

static struct counts counts_of(int fd)
{
    uint64_t words[3];

    assert_int_equal(os_perf_read(fd, words, sizeof words), sizeof words);
    return (struct counts){words[0], words[1], words[2]};
}

static double coverage_of(int fd)
{
    return (double)counts_of(fd).running / (double)counts_of(fd).enabled;
}

TEST(a_code_counts_only_on_the_designs_that_have_it)
{
    sim_reset("tigerlake");
    int own = open_on_cpu(0xe08, 1, -1), foreign = open_on_cpu(0xe12, 1, -1);
    pass_seconds(1);
    assert_near((double)counts_of(own).value, 1e9 * sim_truth(SIM_CPU, 1).load_tlb.walks, 1);
    assert_int_equal(counts_of(foreign).value, 0);
}

TEST(a_group_must_fit_its_counters)
{
    sim_reset("tigerlake");
    assert_true(open_group(0xc4, 8, 0) >= 0);
    assert_int_equal(open_group(0xc4, 9, 0), -EINVAL);
    assert_true(open_group(0xc0, 9, 0) >= 0);
    assert_int_equal(open_group(0x8d1, 5, 0), -EINVAL);
    assert_int_equal(open_group(0x300, 2, 0), -EINVAL);
    sim_reset("zen1");
    assert_true(open_group(0xff03, 3, 0) >= 0);
    assert_int_equal(open_on_cpu(0xc0, 0, open_group(0xff03, 3, 0)), -EINVAL);
}

TEST(metric_events_need_slots_to_lead)
{
    sim_reset("tigerlake");
    assert_int_equal(open_on_cpu(0x8000, 0, -1), -EINVAL);
    assert_int_equal(open_on_cpu(0x8000, 0, open_on_cpu(0x3c, 0, -1)), -EINVAL);
    int slots = open_on_cpu(0x400, 4, -1), retiring = open_on_cpu(0x8000, 4, slots);
    pass_seconds(1);
    assert_near(255.0 * (double)counts_of(retiring).value / (double)counts_of(slots).value, 189,
                1e-6);
}

TEST(a_group_can_open_and_never_run)
{
    sim_reset("zen4-epyc");
    int six = open_group(0xc0, 6, 0), five = open_group(0xc0, 5, 1);
    pass_seconds(1);
    assert_near(coverage_of(six), 0, 0);
    assert_near(coverage_of(five), 1, 0);
}

TEST(groups_take_turns_and_those_of_cpus_starve_those_of_tasks)
{
    sim_reset("zen1");
    int first = open_group(0xc0, 6, 4), second = open_group(0xc0, 6, 4);
    int task = os_perf_open(RAW(0xc0), SIM_PID_FLOPS, -1, -1, 0);
    pass_seconds(1);
    assert_near(coverage_of(first), 0.5, 0);
    assert_near(coverage_of(second), 0.5, 0);
    assert_near(coverage_of(task), 0, 0);
}

TEST(a_task_stays_enabled_on_the_other_core_type)
{
    sim_reset("alderlake");
    int big = os_perf_open(RAW(0xc0), SIM_PID_BRANCH, -1, -1, 0);
    pass_seconds(1);
    assert_near(coverage_of(big), 0.5, 0);
    assert_int_equal(open_on_cpu(0xc0, 16, -1), -ENOENT);
}

TEST(inherit_covers_only_later_births)
{
    struct perf_event_attr clock = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .read_format = TIMES, .inherit = 1};

    sim_reset("tigerlake");
    sim_set("thread=%d", SIM_PID_FLOPS);
    int fd = os_perf_open(&clock, SIM_PID_FLOPS, -1, -1, 0);
    sim_set("thread=%d@1", SIM_PID_FLOPS);
    pass_seconds(2);
    assert_int_equal(counts_of(fd).value, 3 * NS_PER_SECOND);
}

TEST(each_paranoid_level_refuses_more)
{
    struct perf_event_attr user_mode = {PERF_TYPE_HARDWARE, .exclude_kernel = 1};

    for (int level = 0; level <= 3; level++) {
        sim_reset("skylake");
        sim_set("uid=1000 paranoid=%d", level);
        assert_int_equal(open_on_cpu(0xc0, 0, -1) >= 0, level <= 0);
        assert_int_equal(os_perf_open(RAW(0x20003c), 0, -1, -1, 0) >= 0, level <= 0);
        assert_int_equal(os_perf_open(RAW(0xc0), 0, -1, -1, 0) >= 0, level <= 1);
        assert_int_equal(os_perf_open(&user_mode, 0, -1, -1, 0) >= 0, level <= 2);
        assert_int_equal(os_perf_open(&user_mode, SIM_PID_MEMORY, -1, -1, 0), -EACCES);
        sim_set("perfmon");
        assert_int_equal(open_on_cpu(0xc0, 0, -1) >= 0, level <= 2);
    }
}

TEST(a_ring_wakes_its_reader_and_reports_what_it_lost)
{
    struct perf_event_attr switches = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
                                       .sample_period = 1, .sample_type = PERF_SAMPLE_TID};
    struct perf_event_mmap_page *page;

    sim_reset("tigerlake");
    struct pollfd ring = {os_perf_open(&switches, -1, 1, -1, 0), POLLIN, 0};
    assert_int_equal(os_perf_map(ring.fd, 1, &page), 0);
    assert_int_equal(os_wait(&ring, 1, os_now() + 10 * NS_PER_SECOND), 1);
    assert_in_range(page->data_head, page->data_size / 2, page->data_size / 2 + 64);

    const uint32_t *words = (const uint32_t *)page + page->data_offset / sizeof *words;
    assert_int_equal(words[0], PERF_RECORD_SAMPLE);
    assert_int_equal(words[3], SIM_PID_MEMORY);
    pass_seconds(10);
    uint64_t full = page->data_tail = page->data_head;
    pass_seconds(1);
    assert_int_equal(words[full / sizeof *words], PERF_RECORD_LOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_code_counts_only_on_the_designs_that_have_it),
        cmocka_unit_test(a_group_must_fit_its_counters),
        cmocka_unit_test(metric_events_need_slots_to_lead),
        cmocka_unit_test(a_group_can_open_and_never_run),
        cmocka_unit_test(groups_take_turns_and_those_of_cpus_starve_those_of_tasks),
        cmocka_unit_test(a_task_stays_enabled_on_the_other_core_type),
        cmocka_unit_test(inherit_covers_only_later_births),
        cmocka_unit_test(each_paranoid_level_refuses_more),
        cmocka_unit_test(a_ring_wakes_its_reader_and_reports_what_it_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
