#!/bin/bash
# Keeps two dashboards, of the machine and of one process, under task churn, random keys, preset
# switches and resizes. Fails if one dies, or if its descriptors or memory grow.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

SOAK_SECONDS=${SOAK_SECONDS:-600}
# Every key but those that quit, save a file or lengthen the interval.
KEYS=(Tab Tab Enter Escape Escape Up Down Down Left Right PageDown Home End p '[' ']' '[' ']' e
    Space '?' / "\\" t '<' '>' I H K u g Z Z b m T N d f f a c)

terminal() {
    tmux -S socket -f /dev/null "$@"
}

# Prints the most descriptors and the most KiB resident that a dashboard had in a quarter of the run.
peaks() { # NAME QUARTER
    awk -v quarter="$2" '$1 == quarter { if ($2 > fds) fds = $2; if ($3 > kib) kib = $3 }
        END { print fds, kib }' "$1.samples"
}

prod() { # NAME QUARTER
    local pid descriptors key
    pid=$(terminal display -p -t "$1" '#{pane_pid}')
    [[ -e /proc/$pid/fd/0 ]] || fail "$1 died: $(terminal capture-pane -p -t "$1")"
    descriptors=(/proc/"$pid"/fd/*)
    echo "$2 ${#descriptors[@]} $(awk '/^VmRSS/ { print $2 }' /proc/"$pid"/status)" >>"$1.samples"
    for key in 1 2 3; do
        key=${KEYS[RANDOM % ${#KEYS[@]}]}
        terminal send-keys -t "$1" "$key"
    done
    ((RANDOM % 8)) || terminal resize-window -t "$1" -x $((1 + RANDOM % 220)) -y $((1 + RANDOM % 70))
}

soak() {
    local name rounds=0 start=$SECONDS early_fds early_kib late_fds late_kib
    RANDOM=1
    threads -P -c 100 -l 20 -F 10 -d $((SOAK_SECONDS + 60)) >/dev/null &
    start_threads -n 50 -w 10 -c 100 -l 50 -F 10 -d $((SOAK_SECONDS + 60))
    at_exit terminal kill-server
    terminal new-session -d -s machine -x 120 -y 40 hwtop -I 100 \; set -g remain-on-exit on
    terminal new-session -d -s process -x 120 -y 40 hwtop -I 100 -p "$WORKLOAD"
    for (( ; SECONDS - start < SOAK_SECONDS; rounds++)); do
        for name in machine process; do prod $name $((4 * (SECONDS - start) / SOAK_SECONDS)); done
        sleep 0.2
    done
    # The first quarter is for the history to fill.
    for name in machine process; do
        read -r early_fds early_kib < <(peaks $name 1)
        read -r late_fds late_kib < <(peaks $name 3)
        echo "$name: $((3 * rounds)) keys; at most $early_fds descriptors and $early_kib KiB in the" \
            "second quarter, $late_fds and $late_kib in the last"
        ((late_fds <= early_fds * 5 / 4 + 8 && late_kib <= early_kib * 5 / 4)) || fail "$name grew"
    done
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
run_one soak "$scratch"
