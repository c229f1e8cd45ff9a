#include "info/info.h"

#include <errno.h>
#include <string.h>

#include "hwtop/doctor.h"
#include "session/session.h"

void info_print(const struct info *info, json_t *json, struct text_table *table)
{
    enum format format = info->options->format;

    if (json && format == FORMAT_JSON) {
        json_dumpf(json, info->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
        putc('\n', info->out);
    } else if (table && format != FORMAT_JSON) {
        (format == FORMAT_MARKDOWN ? text_table_print_markdown : text_table_print)(table,
                                                                                   info->out);
    }
    json_decref(json);
    if (table)
        text_table_free(table);
}

static void print_doctor(const struct info *info)
{
    static const enum doctor_format formats[FORMAT_COUNT] = {
        [FORMAT_TABLE] = DOCTOR_TABLE,
        [FORMAT_JSON] = DOCTOR_JSON,
        [FORMAT_MARKDOWN] = DOCTOR_MARKDOWN,
    };
    enum doctor_format format = formats[info->options->format];

    if (info->options->verify)
        *info->status = doctor_verify(info->out, format, info->machine, info->catalog, info->error);
    else
        *info->status = doctor_write(info->out, format, info->machine, info->catalog, info->error);
}

static void print_help(const struct info *info)
{
    options_print_help(info->out);
}

static void print_version(const struct info *info)
{
    fputs("hwtop " HWTOP_VERSION "\n", info->out);
}

static const struct {
    void (*print)(const struct info *info);
    bool needs_machine;
} actions[] = {
    [ACTION_DOCTOR] = {print_doctor, true},       [ACTION_EXPLAIN] = {explain, false},
    [ACTION_LIST_PRESETS] = {list_presets, true}, [ACTION_LIST_METRICS] = {list_metrics, true},
    [ACTION_LIST_EVENTS] = {list_events, true},   [ACTION_LIST_THEMES] = {list_themes, false},
    [ACTION_HELP] = {print_help, false},          [ACTION_VERSION] = {print_version, false},
};

static int write_output(struct info *info, struct error *error)
{
    const char *path = info->options->output;
    bool to_file = path && !path_is_standard(path);
    int answer = 0;

    info->error = error;
    info->out = to_file ? fopen(path, "we") : stdout;
    if (!info->out)
        return failure(error, EIO, "cannot write %s: %s", path, strerror(errno));
    info->status = &answer;
    actions[info->options->action].print(info);
    info->status = NULL;

    int status = output_flush(info->out, to_file ? path : "the output", error);
    if (to_file)
        fclose(info->out);
    return status ? status : answer;
}

static int show_with_plan(struct info *info, struct error *error)
{
    struct session session;
    int status = session_preview(&session, info->options, &info->plan, error);

    info->catalog = session.catalog;
    info->machine = session.machine;
    if (status == 0)
        status = write_output(info, error);
    plan_unref(info->plan);
    session_close(&session);
    return status;
}

static int show_with_machine(struct info *info, struct error *error)
{
    int status = machine_discover(&info->machine, error);

    if (status < 0)
        return status;
    info->catalog = catalog_open();
    status = write_output(info, error);
    catalog_close(info->catalog);
    machine_unref(info->machine);
    return status;
}

int info_show(const struct options *options, struct error *error)
{
    struct info info = {.options = options};

    if (options->action == ACTION_EXPLAIN)
        return show_with_plan(&info, error);
    if (actions[options->action].needs_machine)
        return show_with_machine(&info, error);
    return write_output(&info, error);
}
