#include "answers.h"

#include <errno.h>
#include <string.h>

#include "hwtop/doctor.h"
#include "session.h"

void answer_print(const struct question *question, json_t *json, struct sheet *sheet)
{
    enum format format = question->options->format;

    if (json && format == FORMAT_JSON) {
        json_dumpf(json, question->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
        putc('\n', question->out);
    } else if (sheet && format != FORMAT_JSON) {
        (format == FORMAT_MARKDOWN ? sheet_print_markdown : sheet_print)(sheet, question->out);
    }
    json_decref(json);
    if (sheet)
        sheet_free(sheet);
}

static void examine(const struct question *question)
{
    static const enum doctor_format formats[FORMAT_COUNT] = {
        [FORMAT_TABLE] = DOCTOR_TABLE,
        [FORMAT_JSON] = DOCTOR_JSON,
        [FORMAT_MARKDOWN] = DOCTOR_MARKDOWN,
    };

    /* It fails only with the stream, which is checked afterwards. */
    doctor_write(question->out, formats[question->options->format], question->machine,
                 question->catalog, &(struct error){0});
}

static void print_help(const struct question *question)
{
    options_print_help(question->out);
}

static void print_version(const struct question *question)
{
    fputs("hwtop " HWTOP_VERSION "\n", question->out);
}

static const struct {
    void (*print)(const struct question *question);
    bool needs_machine;
} answers[] = {
    [ACTION_DOCTOR] = {examine, true},
    [ACTION_EXPLAIN] = {explain, false},
    [ACTION_LIST_PRESETS] = {list_presets, true},
    [ACTION_LIST_METRICS] = {list_metrics, true},
    [ACTION_LIST_EVENTS] = {list_events, true},
    [ACTION_LIST_THEMES] = {list_themes, false},
    [ACTION_HELP] = {print_help, false},
    [ACTION_VERSION] = {print_version, false},
};

static int print_answer(struct question *question, struct error *error)
{
    const char *path = question->options->output;
    bool to_file = path && !path_is_standard(path);

    question->out = to_file ? fopen(path, "we") : stdout;
    if (!question->out)
        return failure(error, EIO, "cannot write %s: %s", path, strerror(errno));
    answers[question->options->action].print(question);

    int status = output_flush(question->out, to_file ? path : "the output", error);
    if (to_file)
        fclose(question->out);
    return status;
}

static int answer_about_plan(struct question *question, struct error *error)
{
    struct session session;
    int status = session_preview(&session, question->options, &question->plan, error);

    question->catalog = session.catalog;
    question->machine = session.machine;
    if (status == 0)
        status = print_answer(question, error);
    plan_unref(question->plan);
    session_close(&session);
    return status;
}

static int answer_about_machine(struct question *question, struct error *error)
{
    int status = machine_discover(&question->machine, error);

    if (status < 0)
        return status;
    question->catalog = catalog_open();
    status = print_answer(question, error);
    catalog_close(question->catalog);
    machine_unref(question->machine);
    return status;
}

int answer(const struct options *options, struct error *error)
{
    struct question question = {.options = options};

    if (options->action == ACTION_EXPLAIN)
        return answer_about_plan(&question, error);
    if (answers[options->action].needs_machine)
        return answer_about_machine(&question, error);
    return print_answer(&question, error);
}
