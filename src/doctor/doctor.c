/* Lays out the report. Nothing here knows what is in it, but for the obstacles. */
#include "hwtop/doctor.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "doctor/report.h"
#include "hwtop/text_table.h"

static const struct style {
    void (*print_table)(const struct text_table *table, FILE *out);
    const char *before_title, *after_title, *indent, *code_mark;
} styles[] = {
    [DOCTOR_TABLE] = {text_table_print, "== ", " ==\n", "  ", ""},
    [DOCTOR_MARKDOWN] = {text_table_print_markdown, "## ", "\n\n", "- ", "`"},
};

/* "other_pmus" becomes "Other PMUs". */
static const char *key_as_text(struct arena *arena, const char *key)
{
    static const char *const acronyms[] = {"CPU", "PMU", "NMI", "SMT", "UID", "L3"};
    char *text = arena_strdup(arena, key);

    for (size_t i = 0; i < LENGTH(acronyms); i++) {
        char *at = strcasestr(text, acronyms[i]);

        for (size_t letter = 0; at && acronyms[i][letter]; letter++)
            at[letter] = acronyms[i][letter];
    }
    for (char *at = text; (at = strchr(at, '_'));)
        *at = ' ';
    *text = (char)toupper((unsigned char)*text);
    return text;
}

static const char *value_as_text(struct arena *arena, const json_t *value)
{
    const char *list = NULL;

    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (json_is_integer(value))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *item = json_string_value(json_array_get(value, i));

        list = list ? arena_printf(arena, "%s %s", list, item) : item;
    }
    return list ? list : "-";
}

static void add_facts(struct text_table *table, json_t *facts)
{
    const char *key;
    json_t *value;

    text_table_column(table, ALIGN_LEFT, "Fact");
    text_table_column(table, ALIGN_LEFT, "Value");
    json_object_foreach (facts, key, value) {
        text_table_cell(table, "%s", key_as_text(&table->arena, key));
        text_table_cell(table, "%s", value_as_text(&table->arena, value));
    }
}

static void add_rows(struct text_table *table, const json_t *rows)
{
    const char *key;
    json_t *value;

    json_object_foreach (json_array_get(rows, 0), key, value)
        text_table_column(table, json_is_integer(value) ? ALIGN_RIGHT : ALIGN_LEFT, "%s",
                          key_as_text(&table->arena, key));
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_foreach (json_array_get(rows, i), key, value)
            text_table_cell(table, "%s", value_as_text(&table->arena, value));
}

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* As paragraphs, so that each command can be copied whole. */
static void write_obstacles(FILE *out, const struct style *style, const json_t *obstacles)
{
    for (size_t i = 0; i < json_array_size(obstacles); i++) {
        const json_t *obstacle = json_array_get(obstacles, i);
        const char *command = member(obstacle, "command"), *advice = member(obstacle, "advice");

        fprintf(out, "%s%s.\n%sTo fix it, %s", i ? "\n" : "", member(obstacle, "cause"),
                style->indent, member(obstacle, "fix"));
        if (command)
            fprintf(out, ": %s%s%s\n", style->code_mark, command, style->code_mark);
        else
            fputs(".\n", out);
        if (advice)
            fprintf(out, "%s%s\n", style->indent, advice);
    }
}

static void write_section(FILE *out, const struct style *style, const char *key, json_t *section)
{
    struct text_table table = {0};

    fprintf(out, "%s%s%s", style->before_title, key_as_text(&table.arena, key), style->after_title);
    if (json_is_object(section))
        add_facts(&table, section);
    else if (json_array_size(section) == 0)
        fputs("None.\n", out);
    else if (strcmp(key, "obstacles") == 0)
        write_obstacles(out, style, section);
    else
        add_rows(&table, section);
    if (table.columns.count > 0)
        style->print_table(&table, out);
    text_table_free(&table);
}

static void write_sections(FILE *out, const struct style *style, json_t *report)
{
    const char *key, *gap = "";
    json_t *section;

    json_object_foreach (report, key, section) {
        if (json_is_integer(section))
            continue; /* the version */
        fputs(gap, out);
        write_section(out, style, key, section);
        gap = "\n";
    }
}

/* Takes the report. */
static int write_report(FILE *out, enum doctor_format format, json_t *report, struct error *error)
{
    if (format == DOCTOR_JSON) {
        json_dumpf(report, out, 0);
        fputc('\n', out);
    } else {
        write_sections(out, &styles[format], report);
    }
    json_decref(report);
    if (fflush(out) == 0 && !ferror(out))
        return 0;
    int cause = errno ? errno : EIO;
    return failure(error, cause, "cannot write the report: %s", strerror(cause));
}

int doctor_write(FILE *out, enum doctor_format format, struct machine *machine,
                 const struct catalog *catalog, struct error *error)
{
    return write_report(out, format, report_gather(machine, catalog), error);
}

int doctor_verify(FILE *out, enum doctor_format format, struct machine *machine,
                  struct catalog *catalog, struct error *error)
{
    json_t *report = report_identity(machine, catalog);
    int verified = report_verification(report, machine, catalog, error);
    int written = write_report(out, format, report, error);

    return written ? written : verified;
}
