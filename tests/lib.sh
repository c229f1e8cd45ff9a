# shellcheck shell=bash
# Shared by the test scripts. Each defines functions named test_*, then calls run_tests.
# A test runs in a subshell with errexit, in an empty folder of its own.

set -u
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PATH=$BUILD:$BUILD/workload:$PATH
export LC_ALL=C.UTF-8

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*" >&2
    exit 77
}

expect_equal() { # ACTUAL EXPECTED
    [[ $1 = "$2" ]] || fail "got '$1', expected '$2'"
}

expect_text() { # FILE EXTENDED_REGEX
    grep -Eq -- "$2" "$1" || fail "no /$2/ in: $(head -c 4000 "$1")"
}

expect_no_text() { # FILE EXTENDED_REGEX
    [[ -e $1 ]] || fail "no file $1"
    ! grep -E -- "$2" "$1" >&2 || fail "found /$2/ in $1"
}

# The filter sees an array of the file's frames. It may use near(EXPECTED; TOLERANCE) on a number.
expect_json() { # FILE JQ_FILTER
    # shellcheck disable=SC2016 # jq's variables
    local near='def near($x; $by): type == "number" and (. - $x | fabs) <= $by;'
    jq -es "$near ${JQ_PRELUDE:-} $2" "$1" >/dev/null || fail "not true: $2"$'\n'"of: $(head -c 4000 "$1")"
}

# Runs a command that must fail with this status and say why in one line.
expect_refusal() { # STATUS EXTENDED_REGEX COMMAND...
    local status=0
    "${@:3}" >/dev/null 2>refusal || status=$?
    expect_text refusal "$2"
    expect_equal "$(wc -l <refusal) line, status $status" "1 line, status $1"
}

# Waits for a condition, never for a fixed time.
await() { # COMMAND...
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out waiting for: $*"
        sleep 0.02
    done
}

# Starts tests/workload/threads and sets WORKLOAD to its PID. Its output goes to workload.out.
start_threads() { # OPTION...
    threads "$@" >workload.out &
    WORKLOAD=$!
    await grep -qs "ready $WORKLOAD" workload.out
}

# Runs a command as an ordinary user; for anyone but root, that is themselves.
as_user() {
    if ((EUID == 0)); then setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; else "$@"; fi
}

# Runs a command when the test ends, however it ends.
at_exit() {
    CLEANUP="$(printf '%q ' "$@") &>/dev/null || :; $CLEANUP"
}

# A function that runs as a job, such as as_user, has its command as a child.
end_jobs() {
    local job
    for job in $(jobs -p); do pkill -9 -P "$job" || :; kill -9 "$job" || :; done
}

run_one() (
    cd "$2" || exit
    export XDG_CONFIG_HOME=$2/config
    CLEANUP='end_jobs &>/dev/null || :'
    trap 'eval "$CLEANUP"' EXIT
    set -eEo pipefail
    trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
    "$1"
)

# ONLY=PATTERN narrows the tests. TRIES gives each more than one try, for a shared host whose stalls
# can spoil a measurement. A failed try is still shown.
run_tests() {
    local name scratch try status passed=0 failed=0 skipped=0
    for name in $(compgen -A function test_ | grep -E -- "${ONLY:-.}"); do
        for ((try = 1; ; try++)); do
            scratch=$(mktemp -d)
            chmod 777 "$scratch"
            run_one "$name" "$scratch" >"$scratch.log" 2>&1 </dev/null
            status=$?
            rm -rf "$scratch"
            ((status != 0 && status != 77 && try < ${TRIES:-1})) || break
            echo "again $name" && cut -c -400 "$scratch.log" | tail -n 12 | sed 's/^/    | /'
            rm "$scratch.log"
        done
        case $status in
        0) echo "ok    $name" && ((++passed)) ;;
        77) echo "skip  $name: $(tail -n 1 "$scratch.log")" && ((++skipped)) ;;
        *) echo "FAIL  $name" && sed 's/^/      /' "$scratch.log" && ((++failed)) ;;
        esac
        rm "$scratch.log"
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
