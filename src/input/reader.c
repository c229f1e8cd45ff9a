#include "input/reader.h"

#include <errno.h>
#include <string.h>

#include "os/os.h"

/* Bookmarks this far apart keep seeks short, and the index far smaller than the file. */
#define BOOKMARK_SPACING 65536

/* The first line that is not blank. */
static int first_line(struct input *input, const char **line, struct error *error)
{
    for (;;) {
        int status = input_read(input, line, error);

        if (status == -EAGAIN)
            os_wait(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, OS_FOREVER);
        else if (status == 0)
            return failure(error, EBADMSG, "%s is empty", input->name);
        else if (status < 0 || input->length > strspn(*line, " \t"))
            return status;
    }
}

/* Names the files that are most often given by mistake. */
static int refuse_other_kinds(const struct input *input, const char *line, struct error *error)
{
    static const struct {
        const char *start, *cause;
    } kinds[] = {
        {"PERFILE", "this is perf.data; replay the output of 'perf stat' or 'perf stat report'"},
        {"\xff\xfe", "the text is UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8'"},
        {"\xfe\xff", "the text is UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8'"},
        {"{\"version\":", "this is hwtop's JSON output; only --record makes a recording"},
        {"{\"type\":\"frame\"", "the recording's header line is missing"},
    };
    const char *cause = strlen(line) < input->length
                            ? "this binary file is neither a recording nor perf stat output"
                        : input->unended && strchr(line, '\r')
                            ? "its lines end in CR alone; convert it with \"tr '\\r' '\\n'\""
                            : NULL;

    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (strncmp(line, kinds[i].start, strlen(kinds[i].start)) == 0)
            cause = kinds[i].cause;
    if (!cause)
        return 0;
    error_set(error, "%s", cause);
    return input_blame(input, input->mark.line, error);
}

int reader_open(const struct catalog *catalog, const struct replay_request *request,
                struct reader **reader, struct error *error)
{
    struct input *input = NULL;
    const char *line = "";
    int status = input_open(request->path, &input, error);

    if (status == 0)
        status = first_line(input, &line, error);
    if (status > 0)
        status = refuse_other_kinds(input, line, error);
    if (status < 0) {
        input_close(input);
        return status;
    }
    struct reader *opened = *reader = recording_starts_with(line) ? recording_new() : capture_new();
    opened->input = input;
    opened->catalog = catalog;
    opened->request = request;
    opened->timeline.seekable = input->seekable;
    input_unread(input);
    if (!input->seekable)
        return 0;
    status = opened->ops->survey(opened, error);
    return status < 0 ? status : reader_seek(opened, 0, error);
}

void reader_close(struct reader *reader)
{
    if (!reader)
        return;
    input_close(reader->input);
    array_free(&reader->bookmarks);
    reader->ops->close(reader);
}

int reader_seek(struct reader *reader, uint64_t time, struct error *error)
{
    size_t at = 0;

    while (at + 1 < reader->bookmarks.count && reader->bookmarks.at[at + 1].time < time)
        at++;
    reader->wanted = time;
    reader->ops->resume(reader, at);
    return input_seek(reader->input, reader->bookmarks.at[at].mark, error);
}

static void report_progress(struct reader *reader)
{
    double done = input_progress(reader->input);

    if (reader->request->progress && done < 1 && (int)(100 * done) > reader->percent) {
        reader->percent = (int)(100 * done);
        reader->request->progress(reader->request->context, done);
    }
}

bool reader_index(struct reader *reader, uint64_t time, const struct mark *mark)
{
    size_t count = reader->bookmarks.count;

    if (reader->timeline.frames++ == 0)
        reader->timeline.first = time;
    reader->timeline.last = time;
    if (!reader->input->seekable)
        return false;
    report_progress(reader);
    if (!mark || (count > 0 &&
                  mark->offset - reader->bookmarks.at[count - 1].mark.offset < BOOKMARK_SPACING))
        return false;
    *array_push(&reader->bookmarks) = (struct bookmark){*mark, time};
    return true;
}
