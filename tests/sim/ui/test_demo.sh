#!/bin/bash
# The whole program on the machine of `make demo`. The figures are those of kernel/workload.c.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

export HWTOP_SIM=tigerlake HWTOP_SIM_SET=fast

expect_figures() { # ROW_ID IPC BRANCH_MISS CACHE_MISS RETIRING BAD_SPEC FRONTEND BACKEND
    expect_json out ".[0].rows[] | select(.id == \"$1\") | .metrics
        | (.ipc | near($2; $2 / 200)) and (.branch_miss_pct | near($3; 0.05))
        and (.cache_miss_pct | near($4; 0.5)) and (.retiring_pct | near($5; 0.5))
        and (.bad_spec_pct | near($6; 0.5)) and (.frontend_pct | near($7; 0.5))
        and (.backend_pct | near($8; 0.5))"
}

test_cpus_show_the_true_values() {
    hwtop-sim -n 1 --format json >out
    expect_figures 4 3.876 0.2 5 74 1 4 21
    expect_json out '.[0].rows[7] | .metrics.busy_pct == 0 and .missing.ipc == "idle"'
}

test_processes_show_the_true_values() {
    hwtop-sim -n 1 --by process --format json >out
    expect_figures 7788 3.876 0.2 5 74 1 4 21
    expect_figures 9310 1.410 9.4 12 29 41 14 16
    expect_json out '.[0].rows[] | select(.id == "4121").metrics
        | (.busy_pct | near(370; 11)) and (.backend_pct | near(80; 0.5))'
}

test_a_varying_load_is_the_same_on_every_run() {
    HWTOP_SIM_SET='fast vary' hwtop-sim -n 30 --format json >first
    HWTOP_SIM_SET='fast vary' hwtop-sim -n 30 --format json >second
    cmp first second
    expect_json first '.[0].timestamp | startswith("2026-01-05T10:00:01")'
    expect_json first '[.[].rows[2].metrics.backend_pct] | max - min > 4'
}

test_a_wrong_machine_or_setting_is_refused() {
    HWTOP_SIM=pentium expect_refusal 70 "no machine 'pentium'.*tigerlake" hwtop-sim -n 1
    HWTOP_SIM_SET=fats expect_refusal 70 "'fats' is not a setting" hwtop-sim -n 1
}

run_tests
