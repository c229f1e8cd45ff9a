/* Each format, byte for byte, from made-up counts. */
#include "support/testing.h"

#include "hwtop/runs.h"
#include "hwtop/writer.h"
#include "support/planning.h"

#define TITLE "# db1, preset custom, 1.000 s ending at 2.001 s, 2026-01-05T10:00:02.001Z\n"

static struct rig rig;
static struct writer *writer;
static struct baseline *baseline;
static FILE *stream;
static char *output;
static size_t output_size, output_seen;

static int stop(__attribute__((unused)) void **state)
{
    writer_close(writer);
    baseline_free(baseline);
    baseline = NULL;
    fclose(stream);
    free(output);
    rig_close(&rig);
    return 0;
}

static void start(enum format format, const char *events, const char *metrics)
{
    rig_open(&rig, "skylake", "");
    rig.machine->host = "db1";
    rig.machine->model = "Model \"X\"";
    assert_int_equal(rig_plan(&rig, NULL, events, metrics), 0);
    stream = xopen_memstream(&output, &output_size);
    output_seen = 0;
    assert_int_equal(writer_open(&(struct writer_request){.format = format, .stream = stream},
                                 &writer, &rig.error),
                     0);
}

static struct frame *new_frame(enum row_kind whole)
{
    struct frame *frame = rig_frame(&rig, whole);

    frame->time = 2001 * NS_PER_MS;
    frame->timestamp = UINT64_C(1767607202001) * NS_PER_MS;
    return frame;
}

/* Releases the frame, and returns what was written for it. */
static const char *written(struct frame *frame, enum row_kind by)
{
    size_t seen = output_seen;

    assert_int_equal(writer_write(writer, frame, by, baseline, &rig.error), 0);
    frame_unref(frame);
    output_seen = output_size;
    return output + seen;
}

static struct row *add_cpu(struct frame *frame, int cpu, double instructions, double cycles)
{
    struct row *row = frame_numbered_row(frame, ROW_CPU, cpu, 0);

    rig_count(&rig, row, 0, "instructions", instructions);
    rig_count(&rig, row, 0, "cycles", cycles);
    return row;
}

/* One exact CPU, one that was counted for half the time, and one that slept. */
static struct frame *three_cpus(void)
{
    struct frame *frame = new_frame(ROW_CPU);

    add_cpu(frame, 2, 0, 0);
    add_cpu(frame, 0, 3e9, 2e9);
    struct row *half = add_cpu(frame, 1, 500, 2001);
    for (size_t i = 0; i < rig.plan->counters.count; i++)
        half->counts[i].running /= 2;
    frame_note(frame, "a *note*");
    return frame;
}

static void add_task(struct frame *frame, int tid, const char *name, double cycles)
{
    struct row *row = frame_numbered_row(frame, frame->whole, tid, 0);

    row->name = frame_text(frame, name);
    row->pid = frame->whole == ROW_THREAD ? 7 : tid;
    rig_count(&rig, row, 0, "cycles", cycles);
}

static struct frame *hostile_threads(void)
{
    struct frame *frame = new_frame(ROW_THREAD);

    rig_count(&rig, frame_row(frame, ROW_THREAD, UNATTRIBUTED, 0), 0, "cycles", 90);
    add_task(frame, 7, "=cmd|'/c x'!A1", 1);
    add_task(frame, 8, "a,\"b\"\\", 3);
    add_task(frame, 9, "\033[2J\n\xff<b>", 2);
    return frame;
}

TEST(a_table_marks_estimates_and_names_what_is_missing)
{
    start(FORMAT_TABLE, "cycles", "ipc");
    assert_string_equal(written(three_cpus(), ROW_CPU),
                        TITLE "# a *note*\n"
                              "  CPU    IPC       cycles  Coverage\n"
                              "total  ~1.50  ~2000002001       83%\n"
                              "    0   1.50   2000000000\n"
                              "    1  ~0.25        ~2001       50%\n"
                              "    2   idle            0\n");
    assert_null(strstr(written(three_cpus(), ROW_CPU), "note"));
}

TEST(a_lone_total_is_listed_downwards)
{
    start(FORMAT_TABLE, "cycles", "ipc");
    struct frame *frame = new_frame(ROW_CPU);
    add_cpu(frame, 0, 30, 20);
    assert_string_equal(written(frame, ROW_TOTAL), TITLE "Figure        Total\n"
                                                         "IPC            1.50\n"
                                                         "cycles           20\n"
                                                         "instructions     30\n");
}

TEST(a_lone_total_groups_digits_and_shows_times_and_small_numbers)
{
    start(FORMAT_TABLE, "task-clock,cpu-clock", "branch_mpki");
    struct frame *frame = new_frame(ROW_CPU);
    struct row *row = frame_numbered_row(frame, ROW_CPU, 0, 0);
    rig_count(&rig, row, 0, "instructions", 123456789012);
    rig_count(&rig, row, 0, "branch-misses", 210000);
    rig_count(&rig, row, 0, "task-clock", 18504000);
    rig_count(&rig, row, 0, "cpu-clock", 1234.5e9 + 1e8);
    assert_string_equal(written(frame, ROW_TOTAL), TITLE "Figure                   Total  Unit\n"
                                                         "Branch MPKI             0.0017\n"
                                                         "task-clock               18.50  ms\n"
                                                         "cpu-clock                1,235  s\n"
                                                         "branch-misses          210,000\n"
                                                         "instructions   123,456,789,012\n");
}

TEST(a_busy_row_with_nothing_to_divide_by_is_not_called_idle)
{
    start(FORMAT_TABLE, NULL, "cpi");
    struct frame *frame = new_frame(ROW_CPU);
    add_cpu(frame, 0, 0, 20);
    add_cpu(frame, 1, 0, 0);
    assert_contains(written(frame, ROW_CPU), "    0  none\n    1  idle\n");
}

TEST(the_change_of_a_time_is_in_the_unit_of_its_line)
{
    start(FORMAT_TABLE, "task-clock", NULL);
    baseline = baseline_new();
    struct frame *before = new_frame(ROW_CPU), *after = new_frame(ROW_CPU);
    rig_count(&rig, frame_numbered_row(before, ROW_CPU, 0, 0), 0, "task-clock", 2e8);
    rig_count(&rig, frame_numbered_row(after, ROW_CPU, 0, 0), 0, "task-clock", 2.5e8);
    baseline_add(baseline, before);
    frame_unref(before);
    assert_contains(written(after, ROW_TOTAL), "250.0  ms       200.0  +50.00  unsure\n");
}

static frame_list two_runs(double first_faults, double second_faults)
{
    frame_list runs = {0};

    for (int i = 0; i < 2; i++) {
        struct frame *run = new_frame(ROW_TOTAL);

        rig_count(&rig, frame_row(run, ROW_TOTAL, "total", 0), 0, "page-faults",
                  i ? second_faults : first_faults);
        runs_add(&runs, run);
        frame_unref(run);
    }
    return runs;
}

/* From 0.5 to 0, give or take 12.706 * 0.5 with one degree of freedom. */
static const char *fall_to_zero(enum format format)
{
    start(format, "page-faults", NULL);
    frame_list old_runs = two_runs(0, 1), new_runs = two_runs(0, 0);
    baseline = baseline_new();
    baseline_set_runs(baseline, &old_runs, true);
    return written(runs_mean(&new_runs), ROW_TOTAL);
}

TEST(an_interval_ends_at_minus_100_percent)
{
    assert_contains(fall_to_zero(FORMAT_TABLE), " 0.50  -100.0%  (-100% to +1170.6%)  steady\n");
    stop(NULL);
    assert_contains(fall_to_zero(FORMAT_JSON), "\"interval\":[-0.5,5.853");
}

TEST(x_goes_event_by_event_and_ends_each_line_with_the_metric_of_perf)
{
    start(FORMAT_PERF_CSV, "cpu-clock,cpu-cycles,instructions,instructions:u,cs", NULL);
    struct frame *frame = new_frame(ROW_CPU);
    for (int cpu = 0; cpu < 2; cpu++) {
        struct row *row = frame_numbered_row(frame, ROW_CPU, cpu, 0);

        rig_count(&rig, row, 0, "cpu-clock", 5e8);
        rig_count(&rig, row, 0, "cpu-cycles", cpu ? 0 : 2e9);
        rig_count(&rig, row, 0, "instructions", cpu ? 0 : 3e9);
        rig_count(&rig, row, 0, "instructions:u", cpu ? 0 : 1e9);
        rig_count(&rig, row, 0, "cs", cpu ? 7 : 600);
    }
    frame->is_summary = true;
    assert_string_equal(written(frame, ROW_CPU),
                        "CPU0,500.00,msec,cpu-clock,1000000000,100.00,0.500,CPUs utilized\n"
                        "CPU1,500.00,msec,cpu-clock,1000000000,100.00,0.500,CPUs utilized\n"
                        "CPU0,2000000000,,cpu-cycles,1000000000,100.00,4.000,GHz\n"
                        "CPU1,0,,cpu-cycles,1000000000,100.00,0.000,GHz\n"
                        "CPU0,3000000000,,instructions,1000000000,100.00,1.50,insn per cycle\n"
                        "CPU1,0,,instructions,1000000000,100.00,,\n"
                        "CPU0,1000000000,,instructions:u,1000000000,100.00,,\n"
                        "CPU1,0,,instructions:u,1000000000,100.00,,\n"
                        "CPU0,600,,cs,1000000000,100.00,1.200,K/sec\n"
                        "CPU1,7,,cs,1000000000,100.00,14.000,/sec\n");
}

TEST(wide_and_combining_characters_keep_a_table_aligned)
{
    start(FORMAT_TABLE, "cycles", NULL);
    struct frame *frame = new_frame(ROW_CGROUP);
    rig_count(&rig, frame_row(frame, ROW_CGROUP, "/数据库", 0), 0, "cycles", 2);
    rig_count(&rig, frame_row(frame, ROW_CGROUP, "/cafe\u0301", 0), 0, "cycles", 1);
    assert_contains(written(frame, ROW_CGROUP), "Cgroup   cycles\n"
                                                "total         3\n"
                                                "/数据库       2\n"
                                                "/cafe\u0301         1\n");
}

TEST(markdown_shows_names_as_text_and_the_busiest_first)
{
    start(FORMAT_MARKDOWN, "cycles", NULL);
    struct frame *frame = hostile_threads();
    frame_note(frame, "a *note*");
    assert_string_equal(written(frame, ROW_THREAD), "##" TITLE "\n"
                                                    "> a \\*note\\*\n\n"
                                                    "| TID | PID | cycles | Name |\n"
                                                    "|--:|--:|--:|---|\n"
                                                    "| total |  | 96 |  |\n"
                                                    "| 8 | 7 | 3 | a,\"b\"\\\\ |\n"
                                                    "| 9 | 7 | 2 | ?\\[2J??\\<b\\> |\n"
                                                    "| 7 | 7 | 1 | =cmd\\|'/c x'!A1 |\n"
                                                    "| unattributed |  | 90 |  |\n");
}

TEST(json_is_one_line_with_whole_counts)
{
    start(FORMAT_JSON, NULL, "ipc");
    assert_string_equal(
        written(three_cpus(), ROW_CPU),
        "{\"version\":1,\"host\":\"db1\",\"timestamp\":\"2026-01-05T10:00:02.001Z\","
        "\"time\":2.001,\"interval\":1.0,\"preset\":\"custom\",\"scope\":\"all\","
        "\"notes\":[\"a *note*\"],\"verdict\":{\"path\":[],\"text\":\"These counts have no "
        "thresholds to judge by; top-down tells what they cost.\",\"advice\":\"\"},"
        "\"total\":{\"kind\":\"total\",\"id\":\"total\","
        "\"events\":{\"instructions\":3000000500,\"cycles\":2000002001},"
        "\"metrics\":{\"ipc\":1.49999874925125},"
        "\"coverage\":{\"ipc\":0.833333,\"instructions\":0.833333,\"cycles\":0.833333},"
        "\"estimated\":[\"ipc\",\"instructions\",\"cycles\"]},"
        "\"rows\":[{\"kind\":\"cpu\",\"id\":\"0\",\"name\":\"CPU 0\","
        "\"events\":{\"instructions\":3000000000,\"cycles\":2000000000},\"metrics\":{\"ipc\":1.5}},"
        "{\"kind\":\"cpu\",\"id\":\"1\",\"name\":\"CPU 1\","
        "\"events\":{\"instructions\":500,\"cycles\":2001},"
        "\"metrics\":{\"ipc\":0.249875062468766},"
        "\"coverage\":{\"ipc\":0.5,\"instructions\":0.5,\"cycles\":0.5},"
        "\"estimated\":[\"ipc\",\"instructions\",\"cycles\"]},"
        "{\"kind\":\"cpu\",\"id\":\"2\",\"name\":\"CPU 2\","
        "\"events\":{\"instructions\":0,\"cycles\":0},\"metrics\":{\"ipc\":null},"
        "\"missing\":{\"ipc\":\"idle\"}}]}\n");
}

TEST(json_has_null_for_unknown_times_and_escapes_names)
{
    start(FORMAT_JSON, "cycles", NULL);
    struct frame *frame = hostile_threads();
    frame->timestamp = frame->interval = 0;
    const char *text = written(frame, ROW_THREAD);
    assert_contains(text, "\"timestamp\":null,\"time\":2.001,\"interval\":null,");
    assert_contains(text, "\"id\":\"8\",\"name\":\"a,\\\"b\\\"\\\\\",\"pid\":7,");
}

#define CSV_TIMES "2.001,1,2026-01-05T10:00:02.001Z,all,"

TEST(csv_keeps_its_columns_when_the_plan_changes)
{
    start(FORMAT_CSV, NULL, "ipc");
    assert_string_equal(
        written(three_cpus(), ROW_CPU),
        "time,interval,timestamp,scope,kind,id,name,pid,ipc,instructions,cycles,"
        "coverage,estimated,missing\n" CSV_TIMES
        "total,total,total,,1.49999875,3000000500,2000002001,0.8333,ipc instructions "
        "cycles,\n" CSV_TIMES "cpu,0,CPU 0,,1.5,3000000000,2000000000,1,,\n" CSV_TIMES
        "cpu,1,CPU 1,,0.249875062,500,2001,0.5,ipc instructions cycles,\n" CSV_TIMES
        "cpu,2,CPU 2,,,0,0,1,,ipc=idle\n");

    assert_int_equal(rig_plan(&rig, NULL, "branches,cycles", NULL), 0);
    struct frame *frame = new_frame(ROW_CPU);
    rig_count(&rig, frame_numbered_row(frame, ROW_CPU, 0, 0), 0, "cycles", 5);
    assert_string_equal(written(frame, ROW_TOTAL), CSV_TIMES
                        "total,total,total,,,,5,1,,ipc=unsupported instructions=unsupported\n");
}

TEST(csv_is_safe_to_open_in_a_spreadsheet)
{
    start(FORMAT_CSV, "cycles,cpu/event=0xc4,umask=1/", NULL);
    struct frame *frame = hostile_threads();
    add_task(frame, 10, " -2+3;@x", 0);
    const char *text = written(frame, ROW_THREAD);
    assert_contains(text, ",pid,cycles,\"cpu/event=0xc4,umask=1/\",coverage");
    assert_contains(text, "thread,7,'=cmd|'/c x'!A1,7,");
    assert_contains(text, "thread,8,\"a,\"\"b\"\"\\\",7,");
    assert_contains(text, "thread,10,\"' -2+3;@x\",7,");
}

TEST(prometheus_counters_add_up_across_frames_and_plans)
{
    start(FORMAT_PROMETHEUS, NULL, "ipc");
    written(three_cpus(), ROW_CPU);
    assert_int_equal(rig_plan(&rig, NULL, "cycles", "ipc"), 0);
    struct frame *frame = new_frame(ROW_CPU);
    add_cpu(frame, 0, 30, 20);
    add_cpu(frame, 2, 0, 0);
    assert_string_equal(written(frame, ROW_CPU),
                        "# HELP hwtop_info What is being counted.\n"
                        "# TYPE hwtop_info gauge\n"
                        "hwtop_info{preset=\"custom\",scope=\"all\",model=\"Model \\\"X\\\"\"} 1\n"
                        "# HELP hwtop_counted_seconds_total The time that the counters cover.\n"
                        "# TYPE hwtop_counted_seconds_total counter\n"
                        "hwtop_counted_seconds_total 2\n"
                        "# HELP hwtop_frame_timestamp_seconds When the latest interval ended.\n"
                        "# TYPE hwtop_frame_timestamp_seconds gauge\n"
                        "hwtop_frame_timestamp_seconds 1767607202.001\n"
                        "# HELP hwtop_events_total Events since hwtop began.\n"
                        "# TYPE hwtop_events_total counter\n"
                        "hwtop_events_total{event=\"instructions\"} 3000000530\n"
                        "hwtop_events_total{event=\"cycles\"} 2000002021\n"
                        "# HELP hwtop_metric A metric over the latest interval.\n"
                        "# TYPE hwtop_metric gauge\n"
                        "hwtop_metric{name=\"ipc\"} 1.5\n"
                        "# HELP hwtop_cpu_events_total Events since hwtop began.\n"
                        "# TYPE hwtop_cpu_events_total counter\n"
                        "hwtop_cpu_events_total{cpu=\"0\",event=\"instructions\"} 3000000030\n"
                        "hwtop_cpu_events_total{cpu=\"0\",event=\"cycles\"} 2000000020\n"
                        "hwtop_cpu_events_total{cpu=\"1\",event=\"instructions\"} 500\n"
                        "hwtop_cpu_events_total{cpu=\"1\",event=\"cycles\"} 2001\n"
                        "hwtop_cpu_events_total{cpu=\"2\",event=\"instructions\"} 0\n"
                        "hwtop_cpu_events_total{cpu=\"2\",event=\"cycles\"} 0\n"
                        "# HELP hwtop_cpu_metric A metric over the latest interval.\n"
                        "# TYPE hwtop_cpu_metric gauge\n"
                        "hwtop_cpu_metric{cpu=\"0\",name=\"ipc\"} 1.5\n"
                        "# HELP hwtop_cpu_missing A figure that has no value, and why.\n"
                        "# TYPE hwtop_cpu_missing gauge\n"
                        "hwtop_cpu_missing{cpu=\"2\",name=\"ipc\",reason=\"idle\"} 1\n");
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

TEST(prometheus_sums_tasks_by_name_and_bounds_their_number)
{
    start(FORMAT_PROMETHEUS, "cycles", NULL);
    struct frame *frame = new_frame(ROW_PROCESS);
    add_task(frame, 1, "cc\"1\\", 100);
    add_task(frame, 2, "cc\"1\\", 50);
    for (int pid = 1000; pid < 2000; pid++)
        add_task(frame, pid, arena_printf(&frame->arena, "job%d", pid), 1);
    const char *text = written(frame, ROW_PROCESS);
    assert_int_equal(occurrences(text, "hwtop_process_events_total{"), 201);
    assert_contains(text, "{process=\"cc\\\"1\\\\\",event=\"cycles\"} 150\n");
    assert_contains(text, "{process=\"other\",event=\"cycles\"} 801\n");

    frame = new_frame(ROW_PROCESS);
    frame->time += 3600 * NS_PER_SECOND;
    add_task(frame, 3, "cc\"1\\", 7);
    text = written(frame, ROW_PROCESS);
    assert_int_equal(occurrences(text, "hwtop_process_events_total{"), 1);
    assert_contains(text, "{process=\"cc\\\"1\\\\\",event=\"cycles\"} 157\n");
    assert_contains(text, "hwtop_events_total{event=\"cycles\"} 1157\n");
}

static void check_change(enum format format, const char *expected)
{
    start(format, NULL, "ipc");
    baseline = baseline_new();
    for (int i = 0; i < 3; i++) {
        struct frame *before = new_frame(ROW_CPU);

        add_cpu(before, 0, 2000, 1000);
        baseline_add(baseline, before);
        frame_unref(before);
    }
    struct frame *frame = new_frame(ROW_CPU);
    add_cpu(frame, 0, 1500, 1000);
    assert_contains(written(frame, ROW_CPU), expected);
    stop(NULL);
}

TEST(every_format_shows_the_change_from_a_baseline)
{
    check_change(FORMAT_TABLE, "    0  1.50  -0.50 worse\n");
    check_change(FORMAT_MARKDOWN, "| 0 | 1.50 | -0.50 worse |\n");
    check_change(FORMAT_CSV, ",pid,ipc,ipc_change,ipc_trend,instructions,");
    check_change(FORMAT_CSV, "CPU 0,,1.5,-0.5,worse,1500,-500,changed,1000,0,steady,1,,\n");
    check_change(FORMAT_JSON, "\"baseline\":{\"ipc\":{\"before\":2.0,\"delta\":-0.5,"
                              "\"noise\":0.002,\"trend\":\"worse\"}");
    check_change(FORMAT_PROMETHEUS, "hwtop_cpu_change{cpu=\"0\",name=\"ipc\"} -0.5\n");
    check_change(FORMAT_PROMETHEUS, "hwtop_change_beyond_noise{name=\"ipc\"} 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_table_marks_estimates_and_names_what_is_missing, stop),
        cmocka_unit_test_teardown(a_lone_total_is_listed_downwards, stop),
        cmocka_unit_test_teardown(a_lone_total_groups_digits_and_shows_times_and_small_numbers,
                                  stop),
        cmocka_unit_test_teardown(a_busy_row_with_nothing_to_divide_by_is_not_called_idle, stop),
        cmocka_unit_test_teardown(the_change_of_a_time_is_in_the_unit_of_its_line, stop),
        cmocka_unit_test_teardown(an_interval_ends_at_minus_100_percent, stop),
        cmocka_unit_test_teardown(x_goes_event_by_event_and_ends_each_line_with_the_metric_of_perf,
                                  stop),
        cmocka_unit_test_teardown(wide_and_combining_characters_keep_a_table_aligned, stop),
        cmocka_unit_test_teardown(markdown_shows_names_as_text_and_the_busiest_first, stop),
        cmocka_unit_test_teardown(json_is_one_line_with_whole_counts, stop),
        cmocka_unit_test_teardown(json_has_null_for_unknown_times_and_escapes_names, stop),
        cmocka_unit_test_teardown(csv_keeps_its_columns_when_the_plan_changes, stop),
        cmocka_unit_test_teardown(csv_is_safe_to_open_in_a_spreadsheet, stop),
        cmocka_unit_test_teardown(prometheus_counters_add_up_across_frames_and_plans, stop),
        cmocka_unit_test_teardown(prometheus_sums_tasks_by_name_and_bounds_their_number, stop),
        cmocka_unit_test(every_format_shows_the_change_from_a_baseline),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
