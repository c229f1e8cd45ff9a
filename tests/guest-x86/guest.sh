# shellcheck shell=sh
# What in_guest puts in front of each script. It runs in the guest, under busybox's sh -e.
cd /out || exit

await() { # COMMAND...
    until "$@"; do sleep 0.02; done
}

# Starts mix and sets MIX to its PID, once its start-up is over.
start_mix() { # MIX_ARGUMENT...
    mix -s 600 "$@" &
    MIX=$!
    sleep 0.1
}

stop_mix() {
    killall mix crunch chase_pointers guess_branches miss_icache divide stream 2>/dev/null || :
    wait "$MIX" 2>/dev/null || :
}

# Runs a command as an ordinary user, who may count what perf_event_paranoid allows.
as_user() {
    setpriv --reuid=1000 --regid=1000 --clear-groups "$@"
}
