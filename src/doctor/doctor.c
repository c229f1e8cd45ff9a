/* Lays out the report. Nothing here knows what is in it, but for the obstacles. */
#include "hwtop/doctor.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "doctor/report.h"

#define MAX_COLUMNS 12

/* A section as text. The first line holds the headings. */
struct sheet {
    size_t columns;
    ARRAY(const char *) cells;
    struct arena arena;
};

static void add_cell(struct sheet *sheet, const char *text)
{
    *array_push(&sheet->cells) = text;
}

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

static void sheet_of_facts(struct sheet *sheet, json_t *facts)
{
    const char *key;
    json_t *value;

    sheet->columns = 2;
    add_cell(sheet, "");
    add_cell(sheet, "");
    json_object_foreach (facts, key, value) {
        add_cell(sheet, key_as_text(&sheet->arena, key));
        add_cell(sheet, value_as_text(&sheet->arena, value));
    }
}

static void sheet_of_rows(struct sheet *sheet, json_t *rows)
{
    const char *key;
    json_t *value;

    json_object_foreach (json_array_get(rows, 0), key, value)
        add_cell(sheet, key_as_text(&sheet->arena, key));
    sheet->columns = sheet->cells.count;
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_foreach (json_array_get(rows, i), key, value)
            add_cell(sheet, value_as_text(&sheet->arena, value));
}

static void write_upper(FILE *out, const char *text)
{
    while (*text)
        fputc(toupper((unsigned char)*text++), out);
}

static void table_title(FILE *out, const char *title)
{
    fprintf(out, "%c%s\n", toupper((unsigned char)*title), title + 1);
}

static void table_sheet(FILE *out, const struct sheet *sheet)
{
    size_t widths[MAX_COLUMNS] = {0};

    for (size_t i = 0; i < sheet->cells.count; i++)
        if (strlen(sheet->cells.at[i]) > widths[i % sheet->columns])
            widths[i % sheet->columns] = strlen(sheet->cells.at[i]);
    for (size_t i = *sheet->cells.at[0] ? 0 : sheet->columns; i < sheet->cells.count; i++) {
        const char *cell = sheet->cells.at[i];

        fputs("  ", out);
        if (i < sheet->columns)
            write_upper(out, cell);
        else
            fputs(cell, out);
        if ((i + 1) % sheet->columns == 0)
            fputc('\n', out);
        else
            fprintf(out, "%*s", (int)(widths[i % sheet->columns] - strlen(cell)), "");
    }
}

static void markdown_title(FILE *out, const char *title)
{
    fprintf(out, "## %c%s\n\n", toupper((unsigned char)*title), title + 1);
}

static void markdown_text(FILE *out, const char *text)
{
    for (; *text; text++)
        fprintf(out, "%s%c", strchr("\\`*[]<>|&~$", *text) ? "\\" : "", *text);
}

static void markdown_sheet(FILE *out, const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->cells.count; i++) {
        fputs("| ", out);
        markdown_text(out, sheet->cells.at[i]);
        fputs((i + 1) % sheet->columns ? " " : " |\n", out);
        for (size_t rule = 0; i + 1 == sheet->columns && rule <= sheet->columns; rule++)
            fputs(rule < sheet->columns ? "|---" : "|\n", out);
    }
}

static const struct style {
    void (*title)(FILE *out, const char *title);
    void (*sheet)(FILE *out, const struct sheet *sheet);
    const char *bullet, *indent, *code_mark;
} styles[] = {
    [DOCTOR_TABLE] = {table_title, table_sheet, "  ", "    ", ""},
    [DOCTOR_MARKDOWN] = {markdown_title, markdown_sheet, "- ", "  ", "`"},
};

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

        fprintf(out, "%s%s.\n%sTo fix it, %s", style->bullet, member(obstacle, "cause"),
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
    struct sheet sheet = {0};

    style->title(out, key_as_text(&sheet.arena, key));
    if (json_is_array(section) && json_array_size(section) == 0) {
        fprintf(out, "%snone\n", style->bullet);
    } else if (strcmp(key, "obstacles") == 0) {
        write_obstacles(out, style, section);
    } else {
        (json_is_array(section) ? sheet_of_rows : sheet_of_facts)(&sheet, section);
        style->sheet(out, &sheet);
    }
    array_free(&sheet.cells);
    arena_free(&sheet.arena);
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

int doctor_write(FILE *out, enum doctor_format format, struct machine *machine,
                 const struct catalog *catalog, struct error *error)
{
    json_t *report = report_gather(machine, catalog);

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
