#include "source/replay_file.h"

#include <errno.h>
#include <string.h>

#include "hwtop/text.h"
#include "os/os.h"
#include "perfstat/reader.h"
#include "recording/format.h"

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
        if (text_starts_with(line, kinds[i].start))
            cause = kinds[i].cause;
    if (!cause)
        return 0;
    error_set(error, "%s", cause);
    return input_blame(input, input->position.line, error);
}

int replay_file_open(const struct catalog *catalog, const struct replay_request *request,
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
    *reader = line_begins_recording(line) ? recording_reader_new() : perfstat_reader_new();
    (*reader)->input = input;
    (*reader)->catalog = catalog;
    (*reader)->request = request;
    input_unread(input);
    return reader_start(*reader, error);
}
