/* From counts to values, over rows and over time. */
#include "support/testing.h"

#include "hwtop/history.h"
#include "support/planning.h"

static struct rig rig;
static struct frame *frame;

static void start(const char *machine, const char *events, const char *metrics, enum row_kind whole)
{
    frame_unref(frame);
    rig_close(&rig);
    rig_open(&rig, machine, "");
    if (rig_plan(&rig, NULL, events, metrics))
        fail_msg("%s", rig.error.message);
    frame = rig_frame(&rig, whole);
}

static struct row *add_ipc(enum row_kind kind, int id, int type, double instructions, double cycles)
{
    struct row *row = frame_numbered_row(frame, kind, id, 0);

    rig_count(&rig, row, type, "instructions", instructions);
    rig_count(&rig, row, type, "cycles", cycles);
    return row;
}

static double number(const struct row *row, const char *name)
{
    struct value value = value_named(frame, row, name);

    assert_int_equal(value.missing, MISSING_NONE);
    return value.number;
}

static enum missing missing(const struct row *row, const char *name)
{
    return value_named(frame, row, name).missing;
}

static struct value system_share(uint64_t interval_ms, double busy_ms, double system_ms)
{
    start("skylake", NULL, "busy_pct,system_pct", ROW_PROCESS);
    frame->interval = interval_ms * NS_PER_MS;
    struct row *row = frame_numbered_row(frame, ROW_PROCESS, 1, 0);
    rig_count(&rig, row, ANY_CORE_TYPE, "busy-time", busy_ms * NS_PER_MS);
    rig_count(&rig, row, ANY_CORE_TYPE, "system-time", system_ms * NS_PER_MS);
    return value_named(frame, row, "system_pct");
}

TEST(system_time_is_no_finer_than_its_ticks)
{
    assert_near(system_share(1000, 500, 300).number, 30, 1e-9);
    assert_false(system_share(1000, 500, 300).estimated);
    assert_near(system_share(1000, 4, 10).number, 0.4, 1e-9);
    assert_near(system_share(100, 50, 30).number, 30, 1e-9);
    assert_true(system_share(100, 50, 30).estimated);
    assert_int_equal(system_share(10, 7, 0).missing, MISSING_UNSCHEDULED);
}

TEST(ratios_come_from_summed_counts)
{
    start("skylake", NULL, "ipc", ROW_CPU);
    add_ipc(ROW_CPU, 0, 0, 300, 100);
    add_ipc(ROW_CPU, 4, 0, 100, 900);
    assert_int_equal(missing(add_ipc(ROW_CPU, 1, 0, 0, 0), "ipc"), MISSING_IDLE);
    assert_near(number(frame_total(frame), "ipc"), 0.4, 1e-12);
    const struct row *core = frame_find(frame, ROW_CORE, "S0-C0", 0);
    assert_int_equal(core->cpus, 2);
    assert_near(number(core, "cycles"), 1000, 0);
    assert_string_equal(frame_rows(frame, ROW_SOCKET)->at[0]->name, "Socket 0");
}

TEST(zero_unscheduled_and_scaled_are_told_apart)
{
    start("skylake", "cycles", NULL, ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);
    assert_int_equal(missing(row, "cycles"), MISSING_UNSUPPORTED);
    row->counts[0] = count_scaled(0, 0, 0);
    assert_near(number(row, "cycles"), 0, 0);
    row->counts[0] = count_scaled(0, 1000, 0);
    assert_int_equal(missing(row, "cycles"), MISSING_UNSCHEDULED);
    row->counts[0] = count_scaled(10, 1000, 250);
    struct value value = value_named(frame, row, "cycles");
    assert_true(value.estimated);
    assert_near(value.number, 40, 1e-9);
    assert_near(value.coverage, 0.25, 1e-6);
}

TEST(a_summary_fills_in_blind_time_and_says_so)
{
    struct frame *sum = NULL;

    start("skylake", "cycles", NULL, ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);
    row->counts[0] = count_scaled(100, NS_PER_SECOND, NS_PER_SECOND);
    frame_accumulate(&sum, frame);
    assert_false(value_named(sum, frame_total(sum), "cycles").estimated);
    row->counts[0] = count_scaled(0, NS_PER_SECOND, 0);
    frame_accumulate(&sum, frame);
    struct value value = value_named(sum, frame_total(sum), "cycles");
    assert_true(value.estimated);
    assert_near(value.number, 200, 1e-6);
    assert_near(value.coverage, 0.5, 1e-6);
    assert_int_equal(sum->interval, 2 * NS_PER_SECOND);
    frame_unref(sum);
}

TEST(a_summary_follows_events_into_another_plan)
{
    struct frame *sum = NULL;

    start("skylake", NULL, "ipc", ROW_PROCESS);
    add_ipc(ROW_PROCESS, 7, 0, 100, 100);
    frame_accumulate(&sum, frame);
    start("skylake", "branches,cycles,instructions", NULL, ROW_PROCESS);
    add_ipc(ROW_PROCESS, 7, 0, 500, 100);
    frame_numbered_row(frame, ROW_PROCESS, 7, 1); /* the PID, used again */
    frame_accumulate(&sum, frame);
    assert_near(value_named(sum, frame_find(sum, ROW_PROCESS, "7", 0), "ipc").number, 3, 1e-12);
    assert_int_equal(frame_rows(sum, ROW_PROCESS)->count, 2);
    frame_unref(sum);
}

TEST(a_hybrid_task_adds_up_but_has_top_down_only_by_core_type)
{
    start("alderlake", "cpu_atom/branches/", "ipc,per_fault=cycles / faults,frontend_pct",
          ROW_PROCESS);
    struct row *row = frame_numbered_row(frame, ROW_PROCESS, 7, 0);
    for (size_t i = 0; i < rig.plan->counters.count; i++)
        row->counts[i] = count_scaled(10, NS_PER_SECOND, NS_PER_SECOND);
    add_ipc(ROW_PROCESS, 7, 0, 300, 100);
    add_ipc(ROW_PROCESS, 7, 1, 100, 100);
    assert_near(number(row, "ipc"), 2, 1e-12);
    assert_near(number(row, "per_fault"), 20, 1e-12);
    assert_near(number(row, "cpu_atom/branches/"), 10, 0);
    assert_int_equal(missing(row, "frontend_pct"), MISSING_UNSUPPORTED);
    const struct row *atom = frame_find(frame, ROW_PMU, "cpu_atom", 0);
    assert_near(number(atom, "frontend_pct"), 2, 1e-9);
    assert_int_equal(missing(atom, "faults"), MISSING_UNSUPPORTED);
}

TEST(shares_are_clamped_near_their_range_and_refused_beyond)
{
    start("skylake", NULL, "retiring_pct=rc1 - 50,backend_pct=rc2", ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);
    rig_count(&rig, row, 0, "rc1", 46);
    rig_count(&rig, row, 0, "rc2", 104);
    assert_near(number(row, "retiring_pct"), 0, 0);
    assert_near(number(row, "backend_pct"), 100, 0);
    rig_count(&rig, row, 0, "rc1", 44);
    assert_int_equal(missing(row, "backend_pct"), MISSING_IMPLAUSIBLE);
    rig_count(&rig, row, 0, "rc1", 100);
    assert_int_equal(missing(row, "retiring_pct"), MISSING_IMPLAUSIBLE);
}

TEST(the_pieces_of_a_split_formula_are_brought_to_the_same_cycles)
{
    start("zen1", NULL, "x=(rc1 + rc2 + rc3 + rc4 + rc5 + rc6) / rc8", ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);
    array_each (group, &rig.plan->groups)
        for (size_t i = group->first; i < group->first + group->count; i++)
            row->counts[i] = count_scaled(group->first ? 700 : 100, 2, 2);
    assert_near(number(row, "x"), 6, 1e-9);
    assert_true(value_named(frame, row, "x").estimated);
}

TEST(a_rate_needs_a_known_interval)
{
    start("skylake", NULL, "faults_per_s", ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);
    rig_count(&rig, row, 0, "page-faults", 30);
    frame->interval = NS_PER_SECOND / 2;
    assert_near(number(row, "faults_per_s"), 60, 0);
    frame->interval = 0;
    assert_int_equal(missing(row, "faults_per_s"), MISSING_UNSUPPORTED);
}

static size_t frames_kept(int pushes, size_t bytes_each)
{
    static struct history history;

    for (int i = 1; i <= pushes; i++) {
        struct frame *next = rig_frame(&rig, ROW_CPU);

        next->time = (uint64_t)i;
        assert_non_null(arena_alloc(&next->arena, bytes_each, 1));
        history_push(&history, next);
        frame_unref(next);
    }
    size_t count = history.count;
    assert_int_equal(history_at(&history, 0)->time, pushes);
    assert_int_equal(history_at(&history, count - 1)->time, (size_t)pushes - count + 1);
    assert_null(history_at(&history, count));
    history_clear(&history);
    return count;
}

TEST(history_is_bounded_in_frames_and_in_bytes)
{
    start("skylake", "cycles", NULL, ROW_CPU);
    assert_int_equal(frames_kept(1000, 1), HISTORY_MAX_FRAMES);
    assert_int_equal(frames_kept(20, HISTORY_MAX_BYTES / 8), 7);
    assert_int_equal(frames_kept(2, HISTORY_MAX_BYTES), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(system_time_is_no_finer_than_its_ticks),
        cmocka_unit_test(ratios_come_from_summed_counts),
        cmocka_unit_test(zero_unscheduled_and_scaled_are_told_apart),
        cmocka_unit_test(a_summary_fills_in_blind_time_and_says_so),
        cmocka_unit_test(a_summary_follows_events_into_another_plan),
        cmocka_unit_test(a_hybrid_task_adds_up_but_has_top_down_only_by_core_type),
        cmocka_unit_test(shares_are_clamped_near_their_range_and_refused_beyond),
        cmocka_unit_test(the_pieces_of_a_split_formula_are_brought_to_the_same_cycles),
        cmocka_unit_test(a_rate_needs_a_known_interval),
        cmocka_unit_test(history_is_bounded_in_frames_and_in_bytes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
