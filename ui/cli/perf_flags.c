#include "cli/perf_flags.h"

#include <string.h>

#include "hwtop/memory.h"

#define NONE "hwtop has no such option"

static const struct {
    const char *flags; /* each between spaces */
    const char *advice;
} advice[] = {
    {" -j --json --json-output ", "use --format json"},
    {" --interval-print ", "use -I"},
    {" --interval-count ", "use -n"},
    {" --interval-clear ", "leave out -b, for the dashboard"},
    {" --metrics --metric-only ", "use -M"},
    {" --detailed ", "use -P cache or -P tlb"},
    {" --null ", "use -M elapsed_seconds"},
    {" --pre ", "use --prepare"},
    {" --post ", NONE ", but --prepare runs a command before each run"},
    {" -S --sync ", "use --prepare sync"},
    {" --timeout ", "use -I MILLISECONDS -n 1, or timeout(1) to end a command"},
    {" --table ", NONE ", but -r gives the range, and --record keeps each run"},
    {" --append ", "use -o - and the shell's >>"},
    {" --log-fd ", "use -o /dev/fd/N"},
    {" --quiet ", "use -o /dev/null"},
    {" -v --verbose ", "use --explain"},
    {" --all-user ", "add :u to each event of -e"},
    {" --all-kernel ", "add :k to each event of -e"},
    {" --for-each-cgroup ", "use --by cgroup"},
    {" --per-cache ", "use --by l3"},
    {" --per-die --per-cluster ", NONE "; --by l3 and --by socket come closest"},
    {" --percore-show-thread ", "use --by cpu"},
    {" --cputype --no-merge ", "use --by pmu"},
    {" --hybrid-merge ", NONE ", as the total already sums the core types"},
    {" -i --no-inherit ", NONE ", but --by process gives each process a row of its own"},
    {" -g --group --metric-no-group --metric-no-merge ",
     NONE ", as it groups events by itself; see --explain"},
    {" --scale --no-scale ", NONE ": it scales and marks the estimate, and -r avoids multiplexing"},
    {" --pfm-events ", "use -e"},
    {" -B --big-num --no-big-num -T --transaction --smi-cost --iostat --filter --no-csv-summary"
     " --metric-no-threshold --bpf-prog --bpf-counters --bpf-attr-map --skip-unsupported-events"
     " --record-tpebs --tpebs-mode --no-affinity ",
     NONE},
};

const char *perf_flag_advice(const char *flag)
{
    char *word = xasprintf(" %s ", flag);
    const char *found = NULL;

    for (size_t i = 0; !found && i < LENGTH(advice); i++)
        found = strstr(advice[i].flags, word) ? advice[i].advice : NULL;
    free(word);
    return found;
}
