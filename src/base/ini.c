#include "hwtop/ini.h"

#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hwtop/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_SECTION 48 /* inih cuts longer names without a word */

struct reader {
    const char *rest;
    int line;
    struct ini_entry entry; /* the place of the line that inih has */
    bool in_section;
    char *continuation;                 /* the lines that its backslash joins to it, or NULL */
    ini_visitor *visit, *visit_heading; /* the second may be NULL */
    void *context;
    struct error *error;
    int status;
};

int ini_fail(const struct ini_entry *entry, int column, struct error *error, const char *format,
             ...)
{
    char cause[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return failure(error, EINVAL, "%s:%d:%d: %s", entry->path, entry->line, column, cause);
}

static char *refuse(struct reader *reader, int column, const char *cause)
{
    reader->status = ini_fail(&reader->entry, column, reader->error, "%s", cause);
    return NULL;
}

/* The next line without the white space around it; the caller frees it. */
static char *take_line(struct reader *reader, int *indent)
{
    size_t blank = strspn(reader->rest, " \t");
    const char *start = reader->rest + blank;
    size_t length = strcspn(start, "\r\n");
    char *line = memcpy(xcalloc(length + 1, 1), start, length);

    reader->rest = start + length;
    reader->rest += *reader->rest == '\r';
    reader->rest += *reader->rest == '\n';
    reader->line++;
    *indent = (int)blank;
    text_trim(line);
    return line;
}

/* Drops a final backslash, and the space before it. */
static bool continues(char *line)
{
    size_t length = strlen(line);

    if (!length || line[length - 1] != '\\')
        return false;
    line[length - 1] = '\0';
    text_trim(line);
    return true;
}

static void take_continuation(struct reader *reader)
{
    size_t size;
    FILE *joined = xopen_memstream(&reader->continuation, &size);

    for (bool more = true; more && *reader->rest;) {
        int indent;
        char *line = take_line(reader, &indent);

        more = continues(line) || !*line;
        fprintf(joined, "%s%s", *line ? " " : "", line);
        free(line);
    }
    fclose(joined);
}

/* inih tells of a section only along with its keys. */
static char *announce_heading(struct reader *reader, char *line)
{
    char *name = xasprintf("%.*s", (int)strcspn(line + 1, "]"), line + 1);

    reader->entry.section = text_trim(name);
    reader->entry.key = reader->entry.value = "";
    reader->status = reader->visit_heading(reader->context, &reader->entry, reader->error);
    free(name);
    return reader->status ? NULL : line;
}

/* Checks what inih would get wrong or leave unexplained. Returns NULL after a refusal. */
static char *check_line(struct reader *reader, char *line)
{
    int column = reader->entry.key_column;
    size_t key_length = strcspn(line, "=:");

    if (strlen(line) > INI_MAX_LINE)
        return refuse(reader, column + INI_MAX_LINE, "the line is too long; break it with \\");
    if (*line == '[') {
        reader->in_section = true;
        if (!strchr(line, ']'))
            return refuse(reader, column, "the section's name lacks its ]");
        if (strcspn(line, "]") > MAX_SECTION)
            return refuse(reader, column, "the section's name is too long");
        return reader->visit_heading ? announce_heading(reader, line) : line;
    }
    if (!reader->in_section)
        return refuse(reader, column, "this key needs a [section] above it");
    if (!line[key_length])
        return refuse(reader, column, "expected 'key = value'; to continue a line, end it with \\");
    reader->entry.value_column =
        column + (int)(key_length + 1 + strspn(line + key_length + 1, " \t"));
    if (continues(line))
        take_continuation(reader);
    return line;
}

static char *feed_inih(char *buffer, int size, void *stream)
{
    struct reader *reader = stream;
    int indent;

    free(reader->continuation);
    reader->continuation = NULL;
    if (reader->status || !*reader->rest)
        return NULL;
    char *line = take_line(reader, &indent);
    bool is_title = !reader->in_section && *line != '[' && !strchr(line, '=');

    reader->entry.line = reader->line;
    reader->entry.key_column = indent + 1;
    if (is_title || strchr(";#", *line))
        *line = '\0';
    else if (!check_line(reader, line))
        buffer = NULL;
    if (buffer)
        snprintf(buffer, (size_t)size, "%s\n", line);
    free(line);
    return buffer;
}

static char *unquote(char *value, int *column)
{
    char *closing = *value == '"' ? strchr(value + 1, '"') : NULL;

    if (!closing || closing[1])
        return value;
    *closing = '\0';
    ++*column;
    return value + 1;
}

static int take_from_inih(void *user, const char *section, const char *key, const char *value)
{
    struct reader *reader = user;
    char *name = xstrdup(section);
    char *whole = xasprintf("%s%s", value, reader->continuation ? reader->continuation : "");

    reader->entry.section = text_trim(name);
    reader->entry.key = key;
    reader->entry.value = unquote(text_trim(whole), &reader->entry.value_column);
    reader->status = reader->visit(reader->context, &reader->entry, reader->error);
    free(whole);
    free(name);
    return true;
}

static int read_text(const char *path, const char *text, ini_visitor *visit,
                     ini_visitor *visit_heading, void *context, struct error *error)
{
    struct reader reader = {.rest = text,
                            .entry.path = path,
                            .visit = visit,
                            .visit_heading = visit_heading,
                            .context = context,
                            .error = error};

    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        reader.rest += strlen(BYTE_ORDER_MARK);
    int bad_line = ini_parse_stream(feed_inih, &reader, take_from_inih, &reader);
    free(reader.continuation);
    if (bad_line && !reader.status)
        return failure(error, EINVAL, "%s:%d:1: expected 'key = value'", path, bad_line);
    return reader.status;
}

int ini_read_text(const char *path, const char *text, ini_visitor *visit, void *context,
                  struct error *error)
{
    return read_text(path, text, visit, NULL, context, error);
}

int ini_read_file(const char *path, ini_visitor *visit, void *context, struct error *error)
{
    return ini_read_file_with_headings(path, visit, NULL, context, error);
}

int ini_read_file_with_headings(const char *path, ini_visitor *visit, ini_visitor *visit_heading,
                                void *context, struct error *error)
{
    FILE *file = fopen(path, "re");
    int status = -errno;

    if (!file)
        return failure(error, -status, "%s: %s", path, strerror(-status));
    char *text = xcalloc(INI_MAX_BYTES + 2, 1);
    size_t length = fread(text, 1, INI_MAX_BYTES + 1, file);

    if (ferror(file))
        status = failure(error, EINVAL, "%s: %s", path, strerror(errno));
    else if (length > INI_MAX_BYTES)
        status = failure(error, EINVAL, "%s: larger than the limit of %d KiB", path,
                         INI_MAX_BYTES / 1024);
    else if (strlen(text) < length)
        status = failure(error, EINVAL, "%s: not UTF-8 text; save it as UTF-8", path);
    else
        status = read_text(path, text, visit, visit_heading, context, error);
    free(text);
    fclose(file);
    return status;
}
