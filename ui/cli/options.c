/* Reads the command line by the table of options, then checks that it makes sense as a whole. */
#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/option_table.h"
#include "cli/perf_flags.h"
#include "hwtop/text.h"

#define FIRST_LONG_CODE (UCHAR_MAX + 1) /* getopt's code for option_specs[0] by its name */
#define NOT_AN_OPTION 1

/* What a parser of perf stat's output expects to find. */
#define PERF_DEFAULT_EVENTS                                                                        \
    "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-"  \
    "misses"

struct given {
    const struct option_spec *spec;
    const char *spelling; /* "-p" or "--pid", as the user chose */
};

struct parser {
    struct options *options;
    ARRAY(struct given) given;
    char *letters;
    struct option *names;
    struct arena arena;
};

/* To split a task by CPU takes a set of counters for each CPU, so that has to be asked for. */
unsigned options_screen_rows(const struct options *options)
{
    unsigned kinds = 1U << options->by | 1U << ROW_PMU | 1U << ROW_PROCESS |
                     (options->callers ? 1U << ROW_STACK : 0);

    return target_is_tasks(&options->target) ? kinds : kinds | 1U << ROW_CPU;
}

bool path_is_standard(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* An argument in brackets is optional, and arrives as a word of its own. */
static bool needs_argument(const struct option_spec *spec)
{
    return spec->argument && *spec->argument != '[';
}

static void prepare_getopt(struct parser *parser)
{
    char *letter = parser->letters = arena_alloc(&parser->arena, option_spec_count + 2, 2);
    struct option *name = parser->names =
        arena_alloc(&parser->arena, option_spec_count + 1, sizeof *name);

    letter = stpcpy(letter, "-:"); /* keep the order, and leave the messages to us */
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];

        if (spec->letter)
            letter += sprintf(letter, "%c%s", spec->letter, needs_argument(spec) ? ":" : "");
        if (spec->name)
            *name++ =
                (struct option){spec->name, needs_argument(spec), NULL, FIRST_LONG_CODE + (int)i};
    }
    optind = 0;
}

static struct given identify(struct parser *parser, int code)
{
    const struct option_spec *spec = option_specs;

    if (code >= FIRST_LONG_CODE) {
        spec += code - FIRST_LONG_CODE;
        return (struct given){spec, arena_printf(&parser->arena, "--%s", spec->name)};
    }
    while (spec->letter != code)
        spec++;
    return (struct given){spec, arena_printf(&parser->arena, "-%c", code)};
}

static int check_conflicts(struct parser *parser, struct given given, struct error *error)
{
    array_each (earlier, &parser->given)
        if (earlier->spec != given.spec && (earlier->spec->topics & given.spec->excludes ||
                                            earlier->spec->excludes & given.spec->topics))
            return failure(error, EINVAL, "%s cannot be used with %s", given.spelling,
                           earlier->spelling);
    *array_push(&parser->given) = given;
    return 0;
}

static int store_number(long *field, const struct option_spec *spec, const char *text,
                        struct error *error)
{
    if (text_to_long(text, spec->least, spec->most, field))
        return 0;
    if (spec->most == LONG_MAX)
        return failure(error, EINVAL, "'%s' is not a whole number from %ld up", text, spec->least);
    return failure(error, EINVAL, "'%s' is not a whole number from %ld to %ld", text, spec->least,
                   spec->most);
}

static int store(struct options *options, const struct option_spec *spec, const char *argument,
                 struct error *error)
{
    void *field = (char *)options + spec->field;
    const char **text = field;

    if (spec->take)
        return spec->take(options, spec->implied ? spec->implied : argument, error);
    if (spec->least != spec->most)
        return store_number(field, spec, argument, error);
    if (spec->action)
        options->action = spec->action;
    else if (spec->is_list)
        *array_push((text_list *)field) = argument;
    else if (!spec->argument)
        *(bool *)field = true;
    else if (*text && strcmp(*text, argument) != 0)
        return failure(error, EINVAL, "give either '%s' or '%s'", *text, argument);
    else
        *text = argument;
    return 0;
}

static int take_option(struct parser *parser, int code, const char *argument, struct error *error)
{
    struct given given = identify(parser, code);
    int status = check_conflicts(parser, given, error);

    if (status < 0)
        return status;
    if (needs_argument(given.spec) && !*argument)
        return failure(error, EINVAL, "%s needs %s", given.spelling, given.spec->argument);
    if (store(parser->options, given.spec, argument, error) < 0)
        return failure(error, EINVAL, "%s: %s", given.spelling, error->message);
    return 0;
}

static int take_word(struct options *options, const char *word, struct error *error)
{
    long pid;

    if (options->action == ACTION_LIST_EVENTS && !options->pattern) {
        options->pattern = word;
        return 0;
    }
    return failure(error, EINVAL, "unexpected '%s'; %s", word,
                   options->pattern ? "put a pattern of several words in quotes"
                   : text_to_long(word, 1, INT_MAX, &pid) ? "to watch a process, put -p before it"
                                                          : "to run a command, put -- before it");
}

/* getopt leaves optopt 0 for an unknown name. */
static int refuse_option(struct parser *parser, const char *word, struct error *error)
{
    if (optopt >= FIRST_LONG_CODE)
        return failure(error, EINVAL, "%s takes no argument", identify(parser, optopt).spelling);

    struct nearest nearest = {.typed =
                                  optopt ? arena_printf(&parser->arena, "-%c", optopt)
                                         : arena_strndup(&parser->arena, word, strcspn(word, "="))};
    const char *advice = perf_flag_advice(nearest.typed);
    if (advice)
        return failure(error, EINVAL, "%s is an option of perf stat; %s", nearest.typed, advice);
    for (const struct option *name = parser->names; !optopt && name->name; name++)
        nearest_offer(&nearest, arena_printf(&parser->arena, "--%s", name->name));
    return failure(error, EINVAL, "unknown option '%s'%s", nearest.typed,
                   *nearest.hint ? nearest.hint : "; see hwtop --help");
}

static bool skips_checks(const struct options *options)
{
    return options->action == ACTION_HELP || options->action == ACTION_VERSION;
}

static int read_arguments(struct parser *parser, int argc, char **argv, struct error *error)
{
    static const struct option_spec command = {.topics = TOPIC_LIVE | TOPIC_RUN};
    int status = 0, code;

    prepare_getopt(parser);
    while ((code = getopt_long(argc, argv, parser->letters, parser->names, NULL)) != -1) {
        switch (code) {
        case NOT_AN_OPTION: status = take_word(parser->options, optarg, error); break;
        case '?': status = refuse_option(parser, argv[optind - 1], error); break;
        case ':': status = take_option(parser, optopt, "", error); break;
        default: status = take_option(parser, code, optarg, error);
        }
        if (status < 0 || skips_checks(parser->options))
            return status;
    }
    if (optind >= argc)
        return 0;
    parser->options->target.command = argv + optind;
    return check_conflicts(parser, (struct given){&command, "a command"}, error);
}

/* Whether writing to one would spoil the other. */
static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;

    if (!a || !b || path_is_standard(a) || path_is_standard(b))
        return false;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static int check_files(const struct options *options, struct error *error)
{
    const struct {
        const char *option, *path;
        bool is_written;
    } files[] = {
        {"--output", options->output, true},
        {"--record", options->record, true},
        {"--replay", options->replay, false},
        {"--baseline", options->baseline, false},
        {"--preset", options->preset && strchr(options->preset, '/') ? options->preset : NULL,
         false},
    };

    for (size_t i = 0; i < LENGTH(files); i++) {
        for (size_t j = i + 1; j < LENGTH(files); j++) {
            bool share_stream = files[i].is_written == files[j].is_written &&
                                path_is_standard(files[i].path) && path_is_standard(files[j].path);

            if (share_stream || (files[i].is_written && is_same_file(files[i].path, files[j].path)))
                return failure(error, EINVAL, "%s and %s cannot both be '%s'", files[i].option,
                               files[j].option, files[i].path);
        }
    }
    return 0;
}

static bool wants_profile_file(const struct options *options)
{
    return options->format == FORMAT_FOLDED || options->format == FORMAT_PPROF;
}

static bool repeats(const struct options *options)
{
    return options->runs || options->warmups || options->prepare || options->against;
}

static int check_comparison(const struct options *options, struct error *error)
{
    if (repeats(options) && !options->target.command)
        return failure(error, EINVAL,
                       "-r, --warmup, --prepare and --against need a command; put it after --");
    if (options->against && options->baseline)
        return failure(error, EINVAL, "--against cannot be used with --baseline");
    array_each (limit, &options->limits)
        if (limit->is_on_change && !options->against && !options->baseline)
            return failure(error, EINVAL,
                           "--fail-if '%s' limits a change, so it needs --against or --baseline",
                           limit->text);
    if (options->limits.count && options->iterations && target_is_command(&options->target))
        return failure(error, EINVAL,
                       "--fail-if judges the command's whole run, which -n would cut");
    if (options->start_after < 0 && !options->control)
        return failure(error, EINVAL, "-D -1 would never count; add --control, to enable it");
    return 0;
}

/* These formats have no place for a change, and two of them none for a choice of rows. */
static int check_format(const struct options *options, struct error *error)
{
    const char *format = format_name(options->format);
    bool shows_no_change = wants_profile_file(options) || options->format == FORMAT_PERF_CSV;

    if (shows_no_change && (options->against || options->baseline) && !options->limits.count)
        return failure(error, EINVAL, "%s%s cannot show a comparison, so %s needs another format",
                       wants_profile_file(options) ? "--format " : "-x",
                       wants_profile_file(options) ? format : "",
                       options->against ? "--against" : "--baseline");
    if (wants_profile_file(options) && options->order.top)
        return failure(error, EINVAL, "--format %s holds the whole profile, so it has no --top",
                       format);
    return 0;
}

static int check_whole(const struct options *options, struct error *error)
{
    const struct target *target = &options->target;
    bool is_for_frames = options->format == FORMAT_CSV || options->format == FORMAT_PERF_CSV ||
                         options->format == FORMAT_PROMETHEUS || wants_profile_file(options);

    if (target->children && !target->pids.count && !target->names.count)
        return failure(error, EINVAL, "--children means nothing without -p");
    if (options->topdown && options->preset)
        return failure(error, EINVAL, "--topdown cannot be used with -P");
    if (options->verify && options->action != ACTION_DOCTOR)
        return failure(error, EINVAL, "--verify means nothing without --doctor");
    if (options->force && !options->record)
        return failure(error, EINVAL, "--force means nothing without --record");
    if (options->cpu_model && !options->replay && !options->baseline)
        return failure(error, EINVAL, "--cpu-model means nothing without --replay or --baseline");
    if (options->by == ROW_CGROUP && target_is_tasks(target))
        return failure(error, EINVAL, "--by cgroup is for the whole machine or -G, not for tasks");
    if ((options->callers || wants_profile_file(options)) &&
        (options->order.tree || (options->by_given && !row_kind_is_code(options->by))))
        return failure(error, EINVAL, "%s%s goes with --by function or --by line",
                       options->callers ? "--callers" : "--format ",
                       options->callers ? "" : format_name(options->format));
    if (options->order.tree && options->by_given && options->by != ROW_PROCESS)
        return failure(error, EINVAL, "--tree is a tree of processes, so it cannot go with --by %s",
                       row_kind_name(options->by));
    if (options->order.tree && options->format == FORMAT_PROMETHEUS)
        return failure(error, EINVAL,
                       "--format prometheus sums tasks by name, so it has no --tree");
    if (options->action != ACTION_WATCH && is_for_frames)
        return failure(error, EINVAL, "--format %s is for counts; here use table, json or markdown",
                       format_name(options->format));
    int status = check_comparison(options, error);
    if (status == 0)
        status = check_format(options, error);
    return status < 0 ? status : check_files(options, error);
}

static void select_topdown(struct options *options)
{
    static const char *const levels[TOPDOWN_LEVELS] = {
        ("busy_pct,ipc,tma_retiring,tma_bad_speculation,tma_frontend_bound,tma_backend_bound,"
         "TopdownL1"),
        "TopdownL2",
        "TopdownL3",
        "TopdownL4",
        "TopdownL5",
        "TopdownL6"};

    if (options->topdown && !options->topdown_level)
        options->preset = "topdown";
    for (long level = 0; level < options->topdown_level; level++)
        *array_push(&options->metrics) = levels[level];
}

static void fill_defaults(struct options *options, bool on_terminal)
{
    const struct target *target = &options->target;

    if (!options->by_given && (options->callers || wants_profile_file(options))) {
        options->by = ROW_FUNCTION;
        options->by_given = true;
    }
    options->summary |= wants_profile_file(options);
    if (options->order.tree)
        options->by = ROW_PROCESS;
    else if (!options->by_given)
        options->by = target_is_command(target) ? ROW_PROCESS
                      : target_is_tasks(target) ? ROW_THREAD
                                                : ROW_CPU;
    select_topdown(options);
    if (options->format == FORMAT_PERF_CSV && !options->replay && !options_choose_figures(options))
        *array_push(&options->events) = PERF_DEFAULT_EVENTS;
    if (!options->runs && repeats(options))
        options->runs = options->against ? RUNS_DEFAULT : 1;
    if (!options->by_given && !options->order.tree &&
        (options->runs || options->format == FORMAT_PERF_CSV))
        options->by = ROW_TOTAL;
    options->only_summary =
        options->summary || ((target->command || options->format == FORMAT_PERF_CSV) &&
                             !options->interval_given && !options->iterations);
    options->batch |= options->runs || options->limits.count || !on_terminal ||
                      options->format_given || options->output || options->order.top ||
                      path_is_standard(options->record) || options->action != ACTION_WATCH;
}

static bool report_shows_callers(const struct options *options)
{
    bool has_field = options->format == FORMAT_TABLE || options->format == FORMAT_MARKDOWN ||
                     options->format == FORMAT_JSON;

    return (has_field || wants_profile_file(options)) && options->by == ROW_FUNCTION;
}

/* Needs the defaults, as they settle which rows there are. */
static int check_rows(const struct options *options, struct error *error)
{
    bool has_user = options->target.user != ANY_USER;

    if (options->action != ACTION_WATCH || !options->batch)
        return 0;
    if (has_user && options->runs)
        return failure(error, EINVAL,
                       "-u cannot go with -r or --against, as a brief task's user is known in "
                       "only some runs");
    if (options->by == ROW_TOTAL && (options->order.top || options->order.sort || has_user))
        return failure(error, EINVAL, "%s needs rows, and %s gives only the total; add --by",
                       options->order.top ? "--top"
                       : has_user         ? "-u"
                                          : "--sort",
                       options->runs ? "-r" : "-x");
    if (options->callers && !options->record && !report_shows_callers(options))
        return failure(error, EINVAL,
                       "this report has no place for --callers; use --by function, in a table, "
                       "JSON, folded or pprof");
    if (has_user && row_kind_is_code(options->by))
        return failure(error, EINVAL, "-u narrows rows of tasks, so it cannot go with --by %s",
                       row_kind_name(options->by));
    return 0;
}

int options_parse(struct options *options, int argc, char **argv, bool on_terminal,
                  struct error *error)
{
    struct parser parser = {.options = options};

    *options = (struct options){
        .target = {.command_fds = {0, 1, 2}, .user = ANY_USER},
        .interval = INTERVAL_DEFAULT,
    };
    int status = read_arguments(&parser, argc, argv, error);
    if (status == 0 && !skips_checks(options))
        status = check_whole(options, error);
    fill_defaults(options, on_terminal);
    if (status == 0)
        status = check_rows(options, error);
    array_free(&parser.given);
    arena_free(&parser.arena);
    return status;
}

void options_free(struct options *options)
{
    array_each (name, &options->target.names)
        free(*name);
    array_free(&options->target.names);
    array_free(&options->target.pids);
    array_free(&options->target.tids);
    array_free(&options->target.cpus);
    array_free(&options->events);
    array_free(&options->metrics);
    array_free(&options->limits);
}

bool options_choose_figures(const struct options *options)
{
    return options->preset || options->events.count || options->metrics.count;
}

struct selection options_selection(const struct options *options)
{
    return (struct selection){options->preset, options->events.at, options->events.count,
                              options->metrics.at, options->metrics.count};
}
