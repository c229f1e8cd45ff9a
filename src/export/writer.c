/* Where reports go. What they look like is up to each format. */
#include "hwtop/writer.h"

#include <errno.h>
#include <libgen.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export/report.h"
#include "hwtop/config.h"

struct writer {
    struct writer_request request;
    const struct format_ops *ops;
    void *state;
    FILE *file; /* NULL when each frame replaces the file */
    struct frame *previous;
};

static const struct format_ops *const formats[FORMAT_COUNT] = {
    [FORMAT_TABLE] = &table_format,
    [FORMAT_CSV] = &csv_format,
    [FORMAT_JSON] = &json_format,
    [FORMAT_MARKDOWN] = &markdown_format,
    [FORMAT_PROMETHEUS] = &prometheus_format,
    [FORMAT_PERF_CSV] = &perf_csv_format,
    [FORMAT_FOLDED] = &folded_format,
    [FORMAT_PPROF] = &pprof_format,
};

const char *format_name(enum format format)
{
    return formats[format]->name;
}

static int cannot_write(const char *name, struct error *error)
{
    int code = errno == EPIPE ? EPIPE : EIO;

    return failure(error, code, "cannot write %s: %s", name, strerror(errno));
}

int output_flush(FILE *file, const char *name, struct error *error)
{
    return fflush(file) == 0 && !ferror(file) ? 0 : cannot_write(name, error);
}

/* A device or a pipe must stay what it is. */
static bool is_replaceable(const char *path)
{
    struct stat status;

    return stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static int check_folder_of(const char *path, struct error *error)
{
    char *copy = xstrdup(path);
    int status = access(dirname(copy), W_OK | X_OK) == 0 ? 0 : cannot_write(path, error);

    free(copy);
    return status;
}

int writer_open(const struct writer_request *request, struct writer **writer, struct error *error)
{
    const struct format_ops *ops = formats[request->format];
    FILE *file = request->path ? NULL : request->stream;

    if (ops->is_binary && file && isatty(fileno(file)))
        return failure(error, EINVAL, "--format %s is not for a terminal; add -o FILE", ops->name);
    if (request->path && ops->is_snapshot && is_replaceable(request->path)) {
        int status = check_folder_of(request->path, error);

        if (status < 0)
            return status;
    } else if (request->path && !(file = fopen(request->path, "ae"))) {
        return cannot_write(request->path, error);
    }
    *writer = xcalloc(1, sizeof **writer);
    **writer = (struct writer){.request = *request, .ops = ops, .file = file};
    return 0;
}

/* One write for a frame: its lines stay together, even on an unbuffered or a shared stream. */
static int write_text(const struct writer *writer, const char *text, size_t size,
                      struct error *error)
{
    const char *path = writer->request.path;

    if (!writer->file)
        return file_publish(path, text, error);
    if (path && !writer->previous && is_replaceable(path) &&
        ftruncate(fileno(writer->file), 0) != 0)
        return cannot_write(path, error);
    fwrite(text, 1, size, writer->file);
    return output_flush(writer->file, path ? path : "the output", error);
}

/* Messages are kept out of a report's stream, but an empty profile is better explained. */
static void tell_notes(const struct writer *writer, const struct report *report, bool is_empty)
{
    bool lacks_samples = is_empty && row_kind_is_code(report->by) && report->frame->is_summary;
    FILE *messages = lacks_samples ? stderr : writer->request.messages;

    if (!writer->ops->hides_notes || !messages)
        return;
    array_each (note, &report->new_notes)
        fprintf(messages, "hwtop: %s\n", *note);
    if (lacks_samples)
        fputs("hwtop: there are no samples, so the profile is empty\n", messages);
}

int writer_write(struct writer *writer, struct frame *frame, enum row_kind by,
                 const struct baseline *baseline, struct error *error)
{
    struct report report;
    char *text;
    size_t size;
    FILE *buffer = xopen_memstream(&text, &size);

    __fsetlocking(buffer, FSETLOCKING_BYCALLER); /* formats write a few bytes at a time */
    report_init(&report, frame, by, writer->previous, baseline);
    report.separator = writer->request.separator;
    report_add_rows(&report, &writer->request.order);
    writer->ops->write(&writer->state, &report, buffer);
    fclose(buffer);
    tell_notes(writer, &report, size == 0);
    report_free(&report);

    int status = write_text(writer, text, size, error);
    free(text);
    frame_ref(frame);
    frame_unref(writer->previous);
    writer->previous = frame;
    return status;
}

void writer_close(struct writer *writer)
{
    if (!writer)
        return;
    if (writer->state)
        writer->ops->release(writer->state);
    if (writer->file && writer->request.path)
        fclose(writer->file);
    frame_unref(writer->previous);
    free(writer);
}
