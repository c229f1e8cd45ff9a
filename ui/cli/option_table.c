#include "cli/option_table.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <pwd.h>
#include <string.h>

#include "hwtop/text.h"

#define HELP_COLUMN 29

static int take_ids(intset *ids, const char *list, int least, struct error *error)
{
    int status = intset_parse(ids, list, error);

    if (status == 0 && (!ids->count || ids->at[0] < least))
        return failure(error, EINVAL, "'%s' is not a list of numbers from %d up", list, least);
    return status;
}

/* An item with anything but digits and hyphens is a name. */
static int take_pids(struct options *options, const char *list, struct error *error)
{
    char *copy = xstrdup(list), *rest = copy;
    int status = 0;

    for (char *item; status == 0 && (item = strsep(&rest, ","));) {
        if (item[strspn(item, "0123456789- ")])
            *array_push(&options->target.names) = xstrdup(item);
        else
            status = take_ids(&options->target.pids, *item ? item : list, 1, error);
    }
    free(copy);
    return status;
}

static int take_tids(struct options *options, const char *list, struct error *error)
{
    return take_ids(&options->target.tids, list, 1, error);
}

static int take_cpus(struct options *options, const char *list, struct error *error)
{
    return take_ids(&options->target.cpus, list, 0, error);
}

static int take_user(struct options *options, const char *name, struct error *error)
{
    const struct passwd *user = getpwnam(name);
    struct nearest nearest = {.typed = name};
    long uid;

    if (user || text_to_long(name, 0, ANY_USER - 1L, &uid)) {
        options->target.user = user ? user->pw_uid : (uid_t)uid;
        return 0;
    }
    while ((user = getpwent()))
        nearest_offer(&nearest, user->pw_name);
    endpwent();
    return failure(error, EINVAL, "there is no user '%s'%s", name, nearest.hint);
}

static int take_interval(struct options *options, const char *text, uint64_t unit,
                         const char *unit_name, struct error *error)
{
    double least = (double)INTERVAL_MIN / (double)unit, most = (double)INTERVAL_MAX / (double)unit;
    double units;

    if (!text_to_double(text, &units) || units < least || units > most)
        return failure(error, EINVAL, "'%s' is not a number of %s from %g to %.0f", text, unit_name,
                       least, most);
    options->interval = (uint64_t)llround(units * (double)unit);
    options->interval_given = true;
    return 0;
}

static int take_seconds(struct options *options, const char *text, struct error *error)
{
    if (*text == 'd' || (*text == '-' && !isdigit((unsigned char)text[1])))
        return failure(
            error, EINVAL,
            "here it takes the interval in seconds; for perf stat's -d, use -P cache or -P tlb");
    return take_interval(options, text, NS_PER_SECOND, "seconds", error);
}

static int take_milliseconds(struct options *options, const char *text, struct error *error)
{
    return take_interval(options, text, NS_PER_MS, "milliseconds", error);
}

/* The index of the word among the names, or -EINVAL. */
static int choose(const char *word, const char *const *names, size_t count, struct error *error)
{
    struct nearest nearest = {.typed = word};

    error_set(error, "'%s' is not one of", word);
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(word, names[i]) == 0)
            return (int)i;
        nearest_offer(&nearest, names[i]);
        error_set(error, "%s%s %s", error->message, i ? "," : "", names[i]);
    }
    return failure(error, EINVAL, "%s%s", error->message, nearest.hint);
}

static int take_by(struct options *options, const char *word, struct error *error)
{
    static const enum row_kind kinds[] = {ROW_CPU,    ROW_CORE, ROW_L3,       ROW_NODE,
                                          ROW_SOCKET, ROW_PMU,  ROW_PROCESS,  ROW_THREAD,
                                          ROW_CGROUP, ROW_NAME, ROW_FUNCTION, ROW_LINE};
    const char *names[LENGTH(kinds)];

    for (size_t i = 0; i < LENGTH(kinds); i++)
        names[i] = row_kind_name(kinds[i]);
    int choice = choose(word, names, LENGTH(names), error);
    if (choice < 0)
        return choice;
    options->by = kinds[choice];
    options->by_given = true;
    return 0;
}

static int take_format(struct options *options, const char *word, struct error *error)
{
    const char *names[FORMAT_COUNT];

    for (enum format format = 0; format < FORMAT_COUNT; format++)
        names[format] = format_name(format);
    int choice = choose(word, names, LENGTH(names), error);
    options->format = (enum format)choice;
    options->format_given = true;
    return choice < 0 ? choice : 0;
}

static int take_separator(struct options *options, const char *text, UNUSED struct error *error)
{
    options->separator = strcmp(text, "\\t") == 0 ? "\t" : text; /* as perf does */
    options->format = FORMAT_PERF_CSV;
    options->format_given = true;
    return 0;
}

static int take_limit(struct options *options, const char *text, struct error *error)
{
    return limit_parse(array_push(&options->limits), text, error);
}

#define FIELD(member) .field = offsetof(struct options, member)
#define LIST(member) FIELD(member), .is_list = true
#define NUMBER(member, from, to) FIELD(member), .least = (from), .most = (to)
#define LIVE_RUN (TOPIC_LIVE | TOPIC_RUN)
#define REPEATING .topics = LIVE_RUN, .excludes = TOPIC_INTERVALS
#define BY(word)                                                                                   \
    .topics = TOPIC_BY | TOPIC_RUN, .excludes = TOPIC_BY, .take = take_by, .implied = (word)
#define LISTING(what) .action = (what), .topics = TOPIC_ACTION, .excludes = TOPIC_ACTION | TOPIC_RUN

const struct option_spec option_specs[] = {
    {'p', "pid", "LIST|NAME", "these processes, with threads and new children",
     .heading = "What to watch (the whole machine by default)", .topics = TOPIC_TASKS | LIVE_RUN,
     .excludes = TOPIC_CGROUP, .take = take_pids},
    {0, "children", NULL, "with -p, also their existing descendants", .topics = LIVE_RUN,
     FIELD(target.children)},
    {'t', "tid", "LIST", "these threads", .topics = TOPIC_TASKS | LIVE_RUN,
     .excludes = TOPIC_CGROUP, .take = take_tids},
    {'C', "cpu", "LIST", "only on these CPUs, such as 0-3,8", .topics = LIVE_RUN,
     .take = take_cpus},
    {'G', "cgroup", "PATH", "a container, a service or any other cgroup",
     .topics = TOPIC_CGROUP | LIVE_RUN, FIELD(target.cgroup)},
    {'a', "all-cpus", NULL, "the whole machine, while the command runs", .topics = LIVE_RUN,
     .excludes = TOPIC_TASKS | TOPIC_CGROUP, FIELD(target.all_cpus)},
    {'u', "user", "NAME", "show only this user's tasks", .topics = LIVE_RUN, .take = take_user},

    {'P', "preset", "NAME|FILE", "default: overview, or software with no PMU",
     .heading = "What to count (-e or -M without -P count only what they name)",
     .topics = TOPIC_RUN, FIELD(preset)},
    {'e', "event", "LIST", "events: cycles:u, r01c2, PMU/TERMS/, LABEL=EVENT", .topics = TOPIC_RUN,
     LIST(events)},
    {'M', "metric", "LIST", "metrics: ipc, PAPI_L2_TCM, LABEL=FORMULA", .topics = TOPIC_RUN,
     LIST(metrics)},
    {'d', "delay", "SECONDS", "the interval; default 1, at least 0.01",
     .topics = TOPIC_DELAY | TOPIC_INTERVALS | LIVE_RUN, .excludes = TOPIC_DELAY,
     .take = take_seconds},
    {'I', NULL, "MILLISECONDS", "the same in milliseconds",
     .topics = TOPIC_DELAY | TOPIC_INTERVALS | LIVE_RUN, .excludes = TOPIC_DELAY,
     .take = take_milliseconds},
    {'n', "iterations", "N", "stop after N intervals", .topics = TOPIC_INTERVALS | TOPIC_RUN,
     NUMBER(iterations, 1, LONG_MAX)},
    {0, "by", "KIND", "cpu|core|l3|node|socket|pmu|process|thread|\ncgroup|name|function|line",
     .topics = TOPIC_BY | TOPIC_RUN, .take = take_by},
    {0, "callers", NULL, "also sample who calls each function", .topics = TOPIC_RUN,
     FIELD(callers)},
    {0, "tree", NULL, "processes below their parents", .topics = TOPIC_RUN, FIELD(order.tree)},
    {0, "sort", "FIGURE", "order rows by a metric or event, largest first", .topics = TOPIC_RUN,
     FIELD(order.sort)},
    {0, "top", "N", "only the first N rows; implies -b", .topics = TOPIC_RUN,
     NUMBER(order.top, 1, LONG_MAX)},

    {'b', "batch", NULL, "print reports in place of the dashboard", .heading = "Output",
     FIELD(batch)},
    {0, "format", "FORMAT", "table|csv|json|markdown|prometheus|\nfolded|pprof|perf; implies -b",
     .topics = TOPIC_FORMAT, .take = take_format},
    {'o', "output", "FILE", "write reports to a file; implies -b", FIELD(output)},
    {0, "summary", NULL, "one report for the whole run, at its end", .topics = TOPIC_RUN,
     FIELD(summary)},
    {0, "theme", "NAME|FILE", "the dashboard's colours", FIELD(theme)},
    {0, "ascii", NULL, "draw with ASCII characters only", FIELD(ascii)},

    {'r', "repeat", "N", "run the command N times; give mean and spread",
     .heading = "Repeating and comparing", REPEATING, NUMBER(runs, 1, RUNS_MAX)},
    {0, "warmup", "N", "first run it N times without keeping the counts", REPEATING,
     NUMBER(warmups, 0, RUNS_MAX)},
    {0, "prepare", "LINE", "a shell command to run before each run", REPEATING, FIELD(prepare)},
    {0, "against", "LINE", "the old command, to run in turns with the new one", REPEATING,
     FIELD(against)},
    {0, "fail-if", "LIMIT", "exit 3 if it holds: 'ipc<1', 'instructions>+2%'", .topics = TOPIC_RUN,
     .take = take_limit},

    {'D', "start-after", "MS", "start counting late; -1 waits for --control",
     .heading = "As in perf stat", .topics = LIVE_RUN, NUMBER(start_after, -1, INT_MAX)},
    {0, "control", "CHANNEL", "read enable and disable from\nfifo:CTL[,ACK] or fd:CTL[,ACK]",
     .topics = LIVE_RUN, FIELD(control)},
    {'x', "field-separator", "SEP", "print counts in perf's CSV layout", .topics = TOPIC_FORMAT,
     .excludes = TOPIC_FORMAT, .take = take_separator},
    {'A', "no-aggr", NULL, "--by cpu", BY("cpu")},
    {0, "per-core", NULL, "--by core", BY("core")},
    {0, "per-socket", NULL, "--by socket", BY("socket")},
    {0, "per-node", NULL, "--by node", BY("node")},
    {0, "per-thread", NULL, "--by thread", BY("thread")},
    {0, "topdown", NULL, "-P topdown", .topics = TOPIC_RUN, FIELD(topdown)},
    {0, "td-level", "N", "every node of the top-down tree down to level N", .topics = TOPIC_RUN,
     NUMBER(topdown_level, 1, TOPDOWN_LEVELS)},

    {0, "record", "FILE", "save every interval, to replay anywhere",
     .heading = "Recordings (- is stdout or stdin)", .topics = TOPIC_RUN, FIELD(record)},
    {0, "force", NULL, "let --record overwrite a file", FIELD(force)},
    {0, "replay", "FILE", "play a recording, or the output of perf stat", .topics = TOPIC_RUN,
     .excludes = TOPIC_LIVE, FIELD(replay)},
    {0, "cpu-model", "NAME", "the CPU that perf stat ran on, such as zen4", FIELD(cpu_model)},
    {0, "baseline", "FILE", "show the change from a recording or capture", .topics = TOPIC_RUN,
     FIELD(baseline)},

    {0, "doctor", NULL, "what can be counted here, and how to get the rest", .heading = "Questions",
     LISTING(ACTION_DOCTOR)},
    {0, "verify", NULL, "with --doctor, test the metrics on known loops", FIELD(verify)},
    {0, "explain", NULL, "the counters and formulas that a run would use", .action = ACTION_EXPLAIN,
     .topics = TOPIC_ACTION, .excludes = TOPIC_ACTION},
    {0, "list-presets", NULL, "the presets, and what each costs here",
     LISTING(ACTION_LIST_PRESETS)},
    {0, "list-metrics", NULL, "the metrics that -M takes", LISTING(ACTION_LIST_METRICS)},
    {0, "list-events", "[PATTERN]", "the events that -e takes", LISTING(ACTION_LIST_EVENTS)},
    {0, "list-themes", NULL, "the themes that --theme takes", LISTING(ACTION_LIST_THEMES)},
    {'h', "help", NULL, "this help", .action = ACTION_HELP},
    {'V', "version", NULL, "the version", .action = ACTION_VERSION},
};

const size_t option_spec_count = LENGTH(option_specs);

static void print_option(const struct option_spec *spec, FILE *file)
{
    int width = spec->letter ? fprintf(file, "  -%c%s", spec->letter, spec->name ? ", " : "")
                             : fprintf(file, "      ");

    if (spec->name)
        width += fprintf(file, "--%s", spec->name);
    if (spec->argument)
        width += fprintf(file, " %s", spec->argument);
    for (const char *line = spec->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");

        fprintf(file, "%*s %.*s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", length,
                line);
        line += length + (line[length] == '\n');
    }
}

void options_print_help(FILE *file)
{
    fputs("Usage: hwtop [OPTION]... [-- COMMAND [ARG]...]\n"
          "Show what CPUs, processes and containers are busy with, from hardware counters.\n",
          file);
    for (size_t i = 0; i < LENGTH(option_specs); i++) {
        if (option_specs[i].heading)
            fprintf(file, "\n%s:\n", option_specs[i].heading);
        print_option(&option_specs[i], file);
    }
    fputs("\nPress ? in the dashboard for its keys. The manual is hwtop(1).\n", file);
}
