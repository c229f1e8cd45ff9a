#!/bin/bash
# Functions, lines and callers on this kernel, with its timer and page faults for events.
# shellcheck disable=SC2016 # jq's variables
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

SOURCE=$ROOT/tests/workload/functions.c
JQ_PRELUDE='def row($name): first(.[0].rows[] | select(.name == $name));
    def top: .[0].rows[0];
    def shares_are_true: (row("take_sixty").share["cpu-clock"] | near(60; 4)) and
        (row("take_thirty").share["cpu-clock"] | near(30; 4)) and
        (row("take_ten").share["cpu-clock"] | near(10; 4)) and
        row("make_faults").share["page-faults"] > 95;'
PROFILE=(--by function --summary --format json -o out)
LONG_ENOUGH=0.5 # seconds, for hwtop to open a program while it runs; it looks five times a second

# What many tests need is made once.
COMMON=$(mktemp -d)
trap 'rm -rf "$COMMON"' EXIT
cc -O1 -g -fno-omit-frame-pointer -fPIE -c "$SOURCE" -o "$COMMON/program.o"
cc "$COMMON/program.o" -o "$COMMON/program" -ldl
(cd "$COMMON" && hwtop "${PROFILE[@]}" -e cpu-clock:u -- true 2>/dev/null)

needs_sampling() {
    ! grep -q 'may not sample' "$COMMON/out" || skip "this user may not sample"
}

make_program() { # LINKER_OPTION...
    needs_sampling
    if (($#)); then cc "$COMMON/program.o" -o program -ldl "$@"; else cp "$COMMON/program" .; fi
}

rename_functions() { # OLD=NEW...
    objcopy "${@/#/--redefine-sym=}" program
}

sample() { # ARGUMENT...
    hwtop "${PROFILE[@]}" -e cpu-clock:u "$@"
}

expect_top() { # NAME_REGEX COMMAND...
    sample -- "${@:2}"
    expect_json out "top.name | test(\"$1\")"
}

# Sets PID once the program is past its exec.
start_program() { # COMMAND...
    "$@" &
    PID=$!
    await grep -qsxE 'program|functions' "/proc/$PID/comm"
    await grep -qs 'libc' "/proc/$PID/maps"
}

# Samples a process for as long as it takes to use that much CPU time.
sample_attached() { # CENTISECONDS OPTION...
    local script="used() { awk '{ print \$14 + \$15 }' /proc/$PID/stat; }; end=\$((\$(used) + $1))
        while [ \$(used) -lt \$end ]; do sleep 0.05; done"
    hwtop "${PROFILE[@]}" "${@:2}" -- sh -c "$script"
}

test_a_commands_time_and_faults_go_to_the_right_functions() {
    needs_sampling
    hwtop "${PROFILE[@]}" -e cpu-clock,page-faults -- functions 2
    expect_json out shares_are_true
    expect_json out 'top | .kind == "function" and (.object | endswith("/functions")) and
        .samples["cpu-clock"] > 500 and (.estimated | index("cpu-clock"))'
    # The counted total is the judge of the sampled parts.
    expect_json out '.[0].total.events as $total | [.[0].rows[].events["page-faults"]] | add |
        near($total["page-faults"]; $total["page-faults"] * 0.05)'
}

test_the_same_when_attached() {
    needs_sampling
    start_program functions 600
    sample_attached 150 -e cpu-clock,page-faults -p "$PID"
    expect_json out shares_are_true
}

test_the_same_as_an_ordinary_user() {
    cp "$BUILD/hwtop" "$BUILD/workload/functions" .
    as_user ./hwtop "${PROFILE[@]}" -e cpu-clock,page-faults -- ./functions 2
    ! grep -q 'may not sample' out || skip "an ordinary user may not sample"
    expect_json out shares_are_true
    as_user ./hwtop "${PROFILE[@]}" -e page-faults --callers -- ./functions 0.1
    expect_json out '.[0].sampling.chains > 0'
}

# Faults this fast make their period grow, which reopens every event.
test_no_time_is_lost_when_a_period_changes() {
    needs_sampling
    hwtop "${PROFILE[@]}" -e cpu-clock,page-faults -- sh -c \
        'dd if=/dev/zero of=/dev/null bs=50M count=1 status=none & functions 0.6; wait'
    expect_json out '[row("take_" + ("sixty", "thirty", "ten")).events["cpu-clock"]] | add |
        near(0.6e9; 0.06e9)'
}

test_the_machine_and_a_thread_are_sampled_too() {
    needs_sampling
    start_program functions 600
    sample_attached 5 -e cpu-clock:u -t "$PID"
    expect_json out 'top.name == "take_sixty"'
    sample_attached 5 -e cpu-clock:u -a
    expect_json out 'row("take_sixty").samples[] > 10'
}

test_children_that_have_exited_keep_their_names() {
    needs_sampling
    expect_top take_sixty sh -c 'functions 0.03; functions 0.03; true'
}

# Each child ends before its first sample.
test_the_time_of_brief_tasks_goes_to_no_other_code() {
    needs_sampling
    hwtop "${PROFILE[@]}" -e cpu-clock -- sh -c 'functions 0.2; brief 1000 1 >/dev/null'
    expect_json out '.[0].total.events["cpu-clock"] as $total |
        ([.[0].rows[].events["cpu-clock"]] | add | near($total; $total * 0.1)) and
        (row("take_sixty").share["cpu-clock"] | near(100 * 0.12e9 / $total; 5)) and
        row("unattributed").samples["cpu-clock"] == 0'
}

test_what_brief_tasks_leave_adds_up_over_short_intervals() {
    needs_sampling
    hwtop -b -d 0.02 --by function --format json -o out -e page-faults -- sh -c \
        'for i in $(seq 30); do sleep 0.03; done'
    expect_json out '(map(.total.events["page-faults"]) | add) as $total |
        [.[].rows[].events["page-faults"]] | add | near($total; $total * 0.05)'
}

test_time_in_the_kernel_is_not_blamed_on_brief_tasks() {
    needs_sampling
    sample -- sh -c 'brief 100 1 >/dev/null; job 50000 20'
    expect_json out '.[0] | all(.rows[]; .name != "unattributed") and (.notes | any(test("may have ended")))'
}

test_the_unattributed_row_has_its_rank_and_its_change() {
    needs_sampling
    hwtop --by function -r 2 --top 1 -e cpu-clock --format json -o out \
        --against 'brief 1000 1' -- functions 0.01 >/dev/null
    expect_json out 'top | .name == "unattributed" and .baseline["cpu-clock"].delta < 0'
}

test_too_few_descriptors_leave_the_busiest_threads() {
    needs_sampling
    start_threads -n 40 -w 1 -d 600
    (ulimit -n 160 && sample -p "$WORKLOAD" -n 1 -d 0.05)
    expect_json out '.[0].notes | any(test("only the busiest threads.* limit of 160 and about [0-9]+ needed"))'
}

test_a_library_that_is_loaded_later_is_named() {
    make_program
    echo 'void plugin_spin(void) { for (volatile int i = 0; i < 100000; i++); }' >plugin.c
    cc -shared -fPIC plugin.c -o plugin.so
    sample -- ./program 0.08 ./plugin.so
    expect_json out 'row("plugin_spin") | .id == "plugin_spin@plugin.so" and .share[] > 25'
}

test_a_stripped_program_is_divided_by_its_unwind_table() {
    local start
    make_program -no-pie
    start=$(nm program | sed -n 's/^0*\([0-9a-f]*\) t take_sixty$/\1/p')
    strip program
    expect_top "^program[+]0x$start\$" ./program 0.05
}

test_a_program_without_local_symbols_is_divided_too() {
    local start
    make_program -no-pie
    start=$(nm program | sed -n 's/^0*\([0-9a-f]*\) t take_sixty$/\1/p')
    strip --discard-all program
    expect_top "^program[+]0x$start\$" ./program 0.05
}

test_static_functions_of_one_name_keep_their_own_rows() {
    make_program
    objcopy --redefine-sym=take_sixty=twin "$COMMON/program.o" first.o
    objcopy --redefine-sym=take_thirty=twin first.o second.o
    cc second.o -o program -ldl
    sample -- ./program 0.08
    expect_json out '[.[0].rows[0:3][].name] | (.[0:2] | sort) == ["twin", "twin#2"] and .[2] == "take_ten"'
}

test_overloads_keep_their_own_callers() {
    make_program
    rename_functions take_sixty=_Z4findi take_thirty=_Z4findl
    sample --callers -- ./program 0.08
    expect_json out '.[0].rows[0:2] | all(.name == "find" and .callers.run_round > 90)'
}

test_threads_that_outlive_the_main_one_are_named() {
    needs_sampling
    cat >orphan.c <<'END'
#include <pthread.h>
static void *spin(void *unused) { for (;;); }
int main(void) { pthread_create(&(pthread_t){0}, 0, spin, 0); pthread_exit(0); }
END
    cc orphan.c -o program -pthread
    ./program &
    PID=$!
    await grep -qs zombie "/proc/$PID/status"
    sample_attached 5 -e cpu-clock:u -p "$PID"
    expect_json out 'top.name == "spin"'
}

test_a_debug_file_gives_names_only_if_it_matches() {
    make_program -Wl,--build-id=none
    mkdir .debug
    objcopy --only-keep-debug program .debug/program.debug
    objcopy --strip-all --add-gnu-debuglink=.debug/program.debug program
    sample --by line -- ./program 0.05
    expect_json out 'top | .name == "take_sixty" and .line > 0'
    echo >>.debug/program.debug
    expect_top '^program[+]0x' ./program 0.05
}

test_packed_symbols_are_read() {
    make_program
    objcopy --only-keep-debug program symbols
    xz symbols
    objcopy --strip-all --add-section .gnu_debugdata=symbols.xz program
    expect_top take_sixty ./program 0.05
}

test_a_deleted_program_is_named_and_not_after_its_successor() {
    make_program
    start_program ./program 600
    rm program
    cp "$(command -v sh)" program
    sample_attached 5 -e cpu-clock:u -p "$PID"
    expect_json out 'top.name == "take_sixty"'
}

test_a_program_that_is_overwritten_gets_its_new_names() {
    make_program
    rename_functions take_sixty=successor
    sample -- sh -c "cp '$COMMON/program' run; ./run $LONG_ENOUGH; cp program run; ./run 0.05"
    expect_json out 'row("take_sixty") and row("successor")'
}

test_containers_with_the_same_path_and_inode_keep_their_own_names() {
    mkdir root
    unshare --mount mount -t tmpfs none root 2>/dev/null || skip "no mounts for this user"
    make_program
    rename_functions take_sixty=neighbour
    sample -- sh -c 'for file; do
        unshare --mount sh -c "mount -t tmpfs none root; cp $file root; root/program $0" &
    done; wait' "$LONG_ENOUGH" "$COMMON/program" program
    expect_json out 'row("take_sixty") and row("neighbour")'
}

test_a_program_that_cannot_be_read_says_so() {
    make_program
    sample -- sh -c 'exec 3<program; rm program; kill -STOP $PPID; /proc/self/fd/3 0.03; kill -CONT $PPID'
    expect_json out '.[0].notes | any(test("program cannot be read, so its functions have no names"))'
}

test_a_damaged_program_gives_bare_addresses() {
    make_program
    # The kernel needs no section headers, so their offset may point anywhere.
    printf '\xff\xff\xff\x7f' | dd of=program bs=1 seek=40 conv=notrunc status=none
    expect_top '^program[+]0x' ./program 0.05
}

test_a_program_in_a_container_is_named() {
    unshare --mount --pid --fork true 2>/dev/null || skip "no namespaces for this user"
    make_program -static 2>/dev/null || skip "no static C library"
    mkdir root
    mv program root/
    expect_top take_sixty unshare --mount --pid --fork --root root /program "$LONG_ENOUGH"
    expect_json out 'top.object == "/program"'
}

test_the_vdso_is_named() {
    needs_sampling
    cat >clock.c <<'END'
#include <time.h>
int main(void)
{
    struct timespec now;
    for (int i = 0; i < 1000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}
END
    cc clock.c -o program
    sample -- ./program
    expect_json out '.[0].rows | any(.object == "[vdso]" and .name != "[vdso]")'
}

test_the_kernel_is_named_for_root() {
    ((EUID == 0)) || skip "needs root"
    hwtop "${PROFILE[@]}" -e cpu-clock:k -- dd if=/dev/zero of=/dev/null bs=1 count=200000 status=none
    expect_json out '.[0].rows | any(.object == "[kernel]" and (.name | test("sys_?(read|write|call)")))'
}

test_mangled_names_are_readable() {
    make_program
    rename_functions take_sixty=_ZN6engine5Table4findEi take_ten=_RNvCs1234_5crate4walk \
        take_thirty=_ZN4core3ptr4read17h0123456789abcdefE.llvm.42
    sample -- ./program 0.08
    expect_json out '[.[0].rows[0:3][].name] == ["engine::Table::find", "core::ptr::read", "crate::walk"]'
    expect_json out 'row("core::ptr::read").id | endswith("E")' # and so the same in the next build
}

test_a_demangler_that_never_ends_is_stopped() {
    make_program
    rename_functions take_sixty=_Z4findi
    printf '#!/bin/sh\nexec %s /dev/zero\n' "$(command -v cat)" >c++filt
    chmod +x c++filt
    PATH=$PWD:$PATH expect_top '^_Z4findi$' ./program 0.03
}

# With an argument, the program makes its map look an hour old.
make_compiler() {
    needs_sampling
    cat >jit.c <<'END'
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>
static void spin(void) { for (volatile int i = 0; i < 40000000; i++); }
int main(int argc, char **argv)
{
    char *code = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), path[40];
    memcpy(code, (void *)spin, 128);
    __builtin___clear_cache(code, code + 128);
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx 100 JS:~old a.js:1\n%p 0x80 JS:*new; a.js:1\n", (long)code, code);
    fclose(map);
    if (argc > 1)
        utime(path, &(struct utimbuf){0, time(0) - 3600});
    puts(path);
    ((void (*)(void))code)();
}
END
    cc -O1 -fno-stack-protector jit.c -o program
}

test_the_perf_map_of_an_earlier_process_is_ignored() {
    make_compiler
    sample -- ./program old >path
    rm "$(<path)"
    expect_json out 'top.name == "[jit]"'
}

test_compiled_code_takes_its_latest_name_from_the_perf_map() {
    make_compiler
    sample -- ./program >path
    rm "$(<path)"
    expect_json out 'top | .name == "JS:*new; a.js:1" and .object == "[jit]"'
}

expect_the_line_of_take_sixty() {
    local line
    line=$(grep -n 'the line of take_sixty' "$SOURCE" | cut -d: -f1)
    sample --by line -- ./program 0.05
    expect_json out "top | .kind == \"line\" and .name == \"take_sixty\" and .line == $line and
        .file == \"$SOURCE\""
}

test_lines_come_from_gcc() {
    make_program
    expect_the_line_of_take_sixty
}

test_lines_come_from_older_and_compressed_formats() {
    needs_sampling
    for options in '-gdwarf-4 -gz' -gz=zlib-gnu; do
        # shellcheck disable=SC2086 # several options
        (cd "$ROOT/tests" && cc -O1 -g $options workload/functions.c -o "$OLDPWD/program" -ldl)
        expect_the_line_of_take_sixty
    done
}

test_lines_come_from_clang() {
    command -v clang >/dev/null || skip "no clang"
    needs_sampling
    clang -O1 -g "$SOURCE" -o program -ldl
    expect_the_line_of_take_sixty
}

test_a_program_without_lines_says_how_to_get_them() {
    make_program
    strip --strip-debug program
    sample --by line -- ./program 0.05
    expect_json out 'top.line == null and (.[0].notes | any(test("program has no .* with -g")))'
}

test_a_recording_gives_every_format_without_the_program() {
    make_program
    sample --callers --record run.hwtop -- ./program 0.15
    rm program
    expect_json out 'row("take_ten").callers.pass_on > 95 and .[0].sampling.chains > 100'
    hwtop --replay run.hwtop --summary --format json >replayed
    expect_equal "$(jq -c '.sampling, .rows[0:3]' replayed)" "$(jq -c '.sampling, .rows[0:3]' out)"

    hwtop --replay run.hwtop --format folded >stacks
    expect_text stacks "main;run_round;pass_on;take_ten $(jq '.rows[2].samples[]' out)\$"
    hwtop --replay run.hwtop --summary -b >table
    expect_text table '^ +[56][0-9]\.[0-9] .* program +run_round 100% +take_sixty$'
    hwtop --replay run.hwtop --summary --format csv >rows
    expect_text rows ',object,file,line,cpu-clock:u_samples,cpu-clock:u_share$'
    expect_text rows ",function,take_sixty,.*/program,,,$(jq '.rows[0].samples[]' out),[56][0-9]"
    hwtop --replay run.hwtop --summary --format prometheus >series
    expect_text series '^hwtop_function_events_total\{function="take_sixty",event="cpu-clock:u"\} [1-9]'
}

test_a_recording_without_callers_says_so() {
    make_program
    sample --record run.hwtop -- ./program 0.03
    hwtop --replay run.hwtop --summary --by function --callers --format json >replayed
    expect_json replayed '.[0].notes | any(test("recorded without --callers"))'
}

test_pprof_agrees_with_the_table() {
    command -v go >/dev/null || skip "no go"
    make_program
    hwtop "${PROFILE[@]}" -e cpu-clock:u,page-faults --callers --record run.hwtop -- ./program 0.1
    hwtop --replay run.hwtop --format pprof -o profile
    for event in cpu-clock:u page-faults; do
        HOME=$PWD go tool pprof -symbolize=none -sample_index="$event" -top profile >top
        expect_text top '^File: program$'
        read -r _ share _ _ _ name < <(grep -A1 'flat%' top | tail -n 1)
        expect_json out "row(\"$name\").share[\"$event\"] | . > 50 and near(${share%\%}; 0.06)"
    done
}

test_a_baseline_compares_by_function_across_builds() {
    make_program
    sample --record before.hwtop -- ./program 0.1
    sed 's/SPIN(3)/SPIN(0)/; s/SPIN(1)/SPIN(4)/' "$SOURCE" >changed.c
    cc -O1 changed.c -o changed -ldl
    sample --baseline before.hwtop -- ./changed 0.1
    expect_json out 'row("take_ten").baseline[] | .delta > 1.5 * .before'
}

test_a_function_is_not_compared_with_its_namesake_in_another_program() {
    make_program
    cp program twin
    hwtop --by function -r 2 -e cpu-clock:u --format json -o out \
        --against "sh -c './program 0.1; true'" -- sh -c './program 0.1; ./twin 0.03; true'
    expect_json out '.[0].rows | map(select(.name == "take_sixty") | .baseline[].before > 0) == [true, false]'
}

# With take_sixty gone, the others take the same time in a shorter run, and so a larger share.
test_two_versions_are_compared_by_each_functions_time_per_run() {
    make_program
    sed '/^    take_sixty();/d' "$SOURCE" >changed.c
    cc -O1 changed.c -o changed -ldl
    hwtop --by function -r 6 -M busy_pct -o table --against './program 0.15' -- ./changed 0.06
    expect_text table ' busy-time +Change '
    expect_no_text table 'Busy %'
    expect_text table ' -100\.0% .* changed +program +take_sixty$'
    expect_text table ' steady +changed +take_thirty$'
    expect_text table 'faster.*; mostly in take_sixty$'
}

test_no_function_gets_the_credit_for_a_new_name_or_for_less_waiting() {
    make_program
    rename_functions take_thirty=renamed
    hwtop --by function -r 5 -e cpu-clock:u -o table --against "$COMMON/program 0.06" -- ./program 0.045
    expect_no_text table 'mostly in take_thirty'
    hwtop --by function -r 5 -e cpu-clock:u -o table \
        --against "sh -c './program 0.06; sleep 0.15'" -- sh -c './program 0.03; sleep 0'
    expect_text table 'faster'
    expect_no_text table 'mostly in'
}

test_profile_formats_need_functions() {
    expect_refusal 2 'format folded goes with --by function' hwtop --by cpu --format folded
    expect_refusal 2 'callers goes with --by function' hwtop --by thread --callers
    expect_refusal 2 'no place for --callers' hwtop --by line --callers --format folded -n 1
}

run_tests
