/* Recordings and captures on the screen: the timeline, seeking, speed and a baseline. */
#include "os/os.h"
#include "support/staging.h"

/* Frames end at 0.1 s, 1.1 s and so on. */
static void record(const char *sim_settings, const char *options, int frames)
{
    struct stage *stage = stage_open("skylake", sim_settings, options);

    stage_run(stage, frames);
    assert_shows(stage, " REC ");
    stage_close(stage);
}

static struct stage *replay(const char *options)
{
    struct stage *stage = stage_open("vm-zero", "uid=1000", options);

    stage_run(stage, 1);
    return stage;
}

TEST(a_replay_shows_the_rows_that_were_live)
{
    struct stage *stage = stage_open("skylake", "vary", "--record run.gz");

    stage_run(stage, 3);
    char *cpus = xstrdup(stage_line(stage, place_of(stage, " all ").y));
    char *task = xstrdup(stage_line(stage, place_of(stage, "solver").y));

    stage_close(stage);
    stage = replay("--replay run.gz");
    assert_shows(stage, " REPLAY ");
    stage_run(stage, 9);
    assert_shows(stage, " ENDED ");
    assert_contains(stage_text(stage), cpus);
    assert_contains(stage_text(stage), task);
    stage_type(stage, "j\n");
    assert_shows(stage, "postgres \\(4121\\)");
    stage_type(stage, "e");
    assert_shows(stage, "only the events that were recorded");
    stage_close(stage);
    free(task);
    free(cpus);
}

TEST(keys_and_clicks_seek)
{
    record("exit=7788@20", "--record run.gz", 41);
    struct stage *stage = replay("--replay run.gz");

    assert_shows(stage, "^ +0.1 s ●─+ 40.1 s  1×");
    stage_type(stage, "Z}}");
    assert_shows(stage, "^ +8.1 s ━+●─+ 40.1 s");
    stage_press(stage, PRESS_RIGHT);
    assert_shows(stage, "^ +9.1 s ");
    stage_press(stage, PRESS_LEFT);
    stage_press(stage, PRESS_LEFT);
    assert_shows(stage, "^ +7.1 s ");
    assert_shows(stage, "7788 +dev +100%");

    struct input end = place_of(stage, " 40.1 s");
    end.x--;
    stage_input(stage, end);
    assert_shows(stage, "^ +40.1 s ━+● 40.1 s");
    assert_hides(stage, "7788 +dev +100%");
    stage_type(stage, "{Z");
    stage_run(stage, 1);
    assert_shows(stage, "^ +37.1 s ");
    stage_run(stage, 9);
    assert_shows(stage, " ENDED ");
    stage_type(stage, "{");
    assert_shows(stage, "^ +36.1 s ");
    stage_close(stage);
}

static double seconds_to_play(struct stage *stage, int frames)
{
    uint64_t began = os_now();

    stage_run(stage, frames);
    return (double)(os_now() - began) / 1e9;
}

TEST(plus_and_minus_change_the_speed)
{
    record("", "--record run.gz", 14);
    struct stage *stage = replay("--replay run.gz");

    assert_near(seconds_to_play(stage, 4), 4, 0.1);
    stage_type(stage, "++");
    assert_shows(stage, " 4×");
    assert_near(seconds_to_play(stage, 4), 1, 0.1);
    stage_type(stage, "---");
    assert_near(seconds_to_play(stage, 4), 8, 0.1);
    stage_close(stage);
}

TEST(another_preset_is_worked_out_at_the_same_moment)
{
    record("", "--record run.gz", 5);
    struct stage *stage = replay("--replay run.gz");

    stage_run(stage, 2);
    stage_type(stage, "Zpb\n");
    assert_shows(stage, " branch( |$)");
    assert_shows(stage, "MPKI");
    assert_shows(stage, "^ +2.1 s ");
    stage_close(stage);
}

TEST(a_file_is_the_baseline_of_a_live_run)
{
    record("", "--record before.gz", 12);
    struct stage *stage = stage_open("skylake", "exit=9310", "--baseline before.gz");

    stage_resize(stage, 160, 40);
    stage_run(stage, 2);
    assert_shows(stage, " BASELINE ");
    assert_shows(stage, " all .* ▼[0-9]");
    stage_close(stage);
}

TEST(a_capture_fills_every_view)
{
    write_file("perf.csv", "1.0,CPU0,2000000000,,cycles,1000000000,100.00,,\n"
                           "1.0,CPU0,3000000000,,instructions,1000000000,100.00,,\n"
                           "2.0,CPU0,2000000000,,cycles,1000000000,100.00,,\n"
                           "2.0,CPU0,5000000000,,instructions,1000000000,100.00,,\n");
    struct stage *stage = replay("--replay perf.csv");

    assert_shows(stage, " 0 +1.50 ");
    assert_hides(stage, "Processes|BUSY");
    stage_run(stage, 1);
    stage_type(stage, "j\n");
    assert_shows(stage, "instructions +5,000,000,000");
    stage_type(stage, "\t\t");
    assert_shows(stage, "History");
    assert_shows(stage, "IPC +2.50");
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_replay_shows_the_rows_that_were_live),
        SCRATCH_TEST(keys_and_clicks_seek),
        SCRATCH_TEST(plus_and_minus_change_the_speed),
        SCRATCH_TEST(another_preset_is_worked_out_at_the_same_moment),
        SCRATCH_TEST(a_file_is_the_baseline_of_a_live_run),
        SCRATCH_TEST(a_capture_fills_every_view),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
