#include "hwtop/ini.h"

#include <ctype.h>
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

/* A part of the text, which does not end in a NUL. */
struct span {
    const char *start;
    size_t length;
};

static struct span trim_end(struct span span)
{
    while (span.length && isspace((unsigned char)span.start[span.length - 1]))
        span.length--;
    return span;
}

/* The next line without the white space around it. */
static struct span take_line(struct reader *reader)
{
    const char *start = reader->rest + strspn(reader->rest, " \t");
    size_t length = strcspn(start, "\r\n");

    reader->rest = start + length;
    reader->rest += *reader->rest == '\r';
    reader->rest += *reader->rest == '\n';
    reader->line++;
    return trim_end((struct span){start, length});
}

/* Drops a final backslash, and the space before it. */
static bool continues(struct span *line)
{
    if (!line->length || line->start[line->length - 1] != '\\')
        return false;
    *line = trim_end((struct span){line->start, line->length - 1});
    return true;
}

static void take_continuation(struct reader *reader)
{
    size_t length = 0;

    for (bool more = true; more && *reader->rest;) {
        struct span line = take_line(reader);

        more = continues(&line) || !line.length;
        if (!line.length)
            continue;
        reader->continuation = xreallocarray(reader->continuation, length + line.length + 2, 1);
        reader->continuation[length++] = ' ';
        memcpy(reader->continuation + length, line.start, line.length);
        length += line.length;
        reader->continuation[length] = '\0';
    }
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
    struct span kept = {line, strlen(line)};
    if (continues(&kept))
        take_continuation(reader);
    line[kept.length] = '\0';
    return line;
}

static char *feed_inih(char *buffer, int size, void *stream)
{
    struct reader *reader = stream;
    const char *margin = reader->rest;

    free(reader->continuation);
    reader->continuation = NULL;
    if (reader->status || !*reader->rest)
        return NULL;
    struct span line = take_line(reader);
    bool is_title =
        !reader->in_section && *line.start != '[' && !memchr(line.start, '=', line.length);

    reader->entry.line = reader->line;
    reader->entry.key_column = (int)(line.start - margin) + 1;
    *buffer = '\0';
    if (!line.length || is_title || strchr(";#", *line.start))
        return buffer;
    if (line.length > INI_MAX_LINE || line.length >= (size_t)size)
        return refuse(reader, reader->entry.key_column + INI_MAX_LINE,
                      "the line is too long; break it with \\");
    memcpy(buffer, line.start, line.length);
    buffer[line.length] = '\0';
    return check_line(reader, buffer);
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
    const char *continuation = reader->continuation ? reader->continuation : "";
    char *name = xstrdup(section);
    char *whole = xreallocarray(NULL, strlen(value) + strlen(continuation) + 1, 1);

    stpcpy(stpcpy(whole, value), continuation);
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

    if (text_starts_with(text, BYTE_ORDER_MARK))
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
