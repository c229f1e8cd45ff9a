/* Names, the process tree and folded rows, on the workload of tests/sim/kernel/workload.c. */
#include "sim/kernel/sim.h"
#include "support/staging.h"

static struct stage *tasks_of(const char *sim_settings, const char *options)
{
    struct stage *stage = stage_open("skylake", sim_settings, options);

    stage_run(stage, 4);
    stage_type(stage, "\t\t");
    return stage;
}

TEST(n_gives_a_row_to_each_name)
{
    struct stage *stage = tasks_of("fork=1534 fork=1534", "");

    stage_type(stage, "N/redis\n");
    stage_run(stage, 2);
    assert_shows(stage, "PROCS .* NAME");
    assert_shows(stage, "│ +3 +redis +[0-9]+% +[0-9]+% .* redis-server");
    stage_type(stage, "\n");
    assert_shows(stage, "Processes ─ 3 active");
    stage_close(stage);
}

TEST(a_picked_task_that_exits_keeps_its_line)
{
    struct stage *stage = tasks_of("exit=4121@3.5", "");

    stage_resize(stage, 80, 12);
    stage_type(stage, "/postgres\n");
    stage_run(stage, 4);
    assert_contains(selected_line(stage), "4121");
    assert_shows(stage, "7788 .* solver");
    stage_close(stage);
}

TEST(exited_processes_of_one_name_fold)
{
    struct stage *stage = tasks_of("fork=1534 fork=1534 exit=20000@2.6 exit=20001@2.7", "");

    stage_run(stage, 1);
    assert_shows(stage, "×2 .* redis-server \\(exited\\)");
    assert_hides(stage, " 2000[01] ");
    assert_shows(stage, " 1534 ");
    stage_close(stage);
}

/* Below bash run solver, cc1, the odd name and hwtop: 100%, 94%, 8% and 0.4% of a CPU. */
TEST(a_folded_subtree_shows_its_sum)
{
    struct stage *stage = tasks_of("", "");

    stage_type(stage, "t");
    stage_run(stage, 2);
    assert_shows(stage, " 6002 .* │ └─bash");
    assert_shows(stage, " 7788 .* │   ├─solver");
    stage_type(stage, "/solver\n");
    stage_press(stage, PRESS_LEFT);
    assert_contains(selected_line(stage), "6002");
    stage_press(stage, PRESS_LEFT);
    assert_shows(stage, " 6002 +dev +202% .* └─\\+4 bash");
    assert_hides(stage, " 7788 ");
    stage_press(stage, PRESS_RIGHT);
    assert_shows(stage, " 7788 ");
    stage_press(stage, PRESS_F0 + 5);
    assert_hides(stage, "bash");
    stage_close(stage);
}

/* sshd and bash are idle, and only hold the tree together. */
TEST(a_filtered_tree_lists_only_what_matches)
{
    struct stage *stage = tasks_of("", "--tree");

    stage_type(stage, "udev\n");
    assert_shows(stage, " 3 active");
    assert_shows(stage, " 6002 .* bash");
    stage_type(stage, "\033\\ -\n");
    assert_shows(stage, " 7788 ");
    assert_shows(stage, " 9310 ");
    assert_hides(stage, " 6002 ");
    stage_close(stage);
}

TEST(options_set_the_tree_and_the_order)
{
    struct stage *stage = tasks_of("", "--tree --sort ipc");

    assert_shows(stage, "Process tree");
    assert_shows(stage, "IPC▼");
    stage_close(stage);
}

TEST(only_the_opened_task_has_its_status_read)
{
    struct stage *stage = tasks_of("", "");

    stage_type(stage, "/solver\n\n");
    stage_run(stage, 1);
    assert_shows(stage, "state running +last CPU 3 +resident 64.0 MiB");
    array_each (row, frame_rows(dashboard_frame(&stage->dashboard), ROW_PROCESS))
        assert_int_equal(*(*row)->state != '\0', (*row)->pid == SIM_PID_FLOPS);
    stage_close(stage);
}

TEST(an_unknown_user_is_flagged_and_not_taken)
{
    struct stage *stage = tasks_of("", "");

    stage_type(stage, "uorder\n");
    assert_shows(stage, "user: order +no such user");
    stage_type(stage, "s\n");
    assert_hides(stage, "no such user");
    assert_shows(stage, "java");
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(n_gives_a_row_to_each_name),
        SCRATCH_TEST(a_picked_task_that_exits_keeps_its_line),
        SCRATCH_TEST(exited_processes_of_one_name_fold),
        SCRATCH_TEST(a_folded_subtree_shows_its_sum),
        SCRATCH_TEST(a_filtered_tree_lists_only_what_matches),
        SCRATCH_TEST(options_set_the_tree_and_the_order),
        SCRATCH_TEST(only_the_opened_task_has_its_status_read),
        SCRATCH_TEST(an_unknown_user_is_flagged_and_not_taken),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
