#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "hwtop/text.h"

#define CHUNK 65536
#define GZIP_FIRST_BYTE 0x1f
#define GZIP_ONLY (MAX_WBITS + 16)

/* gzread would do, but it blocks on a pipe and hides where members start. */
struct buffered_input {
    struct input input;
    enum { UNKNOWN, PLAIN, BETWEEN_MEMBERS, IN_MEMBER } state;
    z_stream stream; /* its next_in and avail_in track raw for plain text too */
    unsigned char raw[CHUNK];
    off_t file_offset, size; /* of the file */
    char *text;
    size_t start, scanned, end, room; /* in text: lines not yet given, and how far holds no '\n' */
    struct position next;
    const char *line;
    bool unread;
};

static struct buffered_input *buffered(struct input *input)
{
    return (struct buffered_input *)input;
}

int input_open(const char *path, struct input **input, struct error *error)
{
    bool from_stdin = strcmp(path, "-") == 0;
    int fd = from_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                        : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) != 0) {
        int cause = errno;

        return failure(error, cause, "cannot open %s: %s", path, strerror(cause));
    }
    struct buffered_input *in = xcalloc(1, sizeof *in);
    if (inflateInit2(&in->stream, GZIP_ONLY) != Z_OK)
        abort();
    in->input = (struct input){
        .name = from_stdin ? "stdin" : path, .fd = fd, .seekable = S_ISREG(status.st_mode)};
    in->file_offset = in->input.seekable ? lseek(fd, 0, SEEK_CUR) : 0;
    in->size = status.st_size;
    in->next.line = 1;
    in->room = 2 * CHUNK;
    in->text = xcalloc(in->room, 1);
    *input = &in->input;
    return 0;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    close(input->fd);
    inflateEnd(&buffered(input)->stream);
    free(buffered(input)->text);
    free(input);
}

int input_blame(const struct input *input, long line, struct error *error)
{
    return failure(error, EBADMSG, "%s:%ld: %s", input->name, line, error->message);
}

static int damage(struct buffered_input *in, const char *cause, struct error *error)
{
    error_set(error, "%s", cause);
    return input_blame(&in->input, in->next.line, error);
}

/* 1 when there are raw bytes, 0 at the end of the file. */
static int read_raw(struct buffered_input *in, struct error *error)
{
    struct pollfd waiting = {.fd = in->input.fd, .events = POLLIN};

    if (in->stream.avail_in > 0)
        return 1;
    if (!in->input.seekable && poll(&waiting, 1, 0) <= 0)
        return -EAGAIN;
    ssize_t length = read(in->input.fd, in->raw, sizeof in->raw);
    if (length < 0) {
        int cause = errno;

        return failure(error, cause, "cannot read %s: %s", in->input.name, strerror(cause));
    }
    in->file_offset += length;
    in->stream.next_in = in->raw;
    in->stream.avail_in = (uInt)length;
    return length > 0;
}

static void make_room(struct buffered_input *in)
{
    if (in->start > 0)
        memmove(in->text, in->text + in->start, in->end - in->start);
    in->end -= in->start;
    in->scanned -= in->start;
    in->start = 0;
    if (in->room - in->end <= CHUNK) {
        in->room *= 2;
        in->text = xreallocarray(in->text, in->room, 1);
    }
}

static void start_member(struct buffered_input *in)
{
    inflateReset(&in->stream);
    in->state = IN_MEMBER;
    if (in->start == in->end) {
        in->next.offset = in->file_offset - in->stream.avail_in;
        in->next.first_line = in->next.line;
    }
}

/* Adds what the raw bytes hold, even none: zlib may still owe output for earlier ones. */
static int inflate_more(struct buffered_input *in, struct error *error)
{
    in->stream.next_out = (Bytef *)in->text + in->end;
    in->stream.avail_out = CHUNK;
    int status = inflate(&in->stream, Z_SYNC_FLUSH);
    size_t added = CHUNK - in->stream.avail_out;

    in->end += added;
    if (status == Z_STREAM_END)
        in->state = BETWEEN_MEMBERS;
    else if (added == 0 && status != Z_OK && status != Z_BUF_ERROR)
        return damage(in, "the compressed data is damaged", error);
    return added > 0 || status != Z_BUF_ERROR;
}

/* 1 after some progress, 0 at the end. */
static int fill(struct buffered_input *in, struct error *error)
{
    make_room(in);
    int status = in->state == IN_MEMBER ? inflate_more(in, error) : 0;
    if (status != 0)
        return status;
    status = read_raw(in, error);
    if (status == 0 && in->state == IN_MEMBER)
        return damage(in, "the file is cut short", error);
    if (status <= 0)
        return status;

    if (in->state == UNKNOWN)
        in->state = in->raw[0] == GZIP_FIRST_BYTE ? BETWEEN_MEMBERS : PLAIN;
    if (in->state == BETWEEN_MEMBERS)
        start_member(in);
    if (in->state == PLAIN) {
        memcpy(in->text + in->end, in->raw, in->stream.avail_in);
        in->end += in->stream.avail_in;
        in->stream.avail_in = 0;
    }
    return 1;
}

/* Gives the text up to stop, which is a newline or the end of the file. */
static void take_line(struct buffered_input *in, size_t stop)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *line = in->text + in->start, *end = in->text + stop;

    if (in->state == PLAIN) {
        in->next.offset = in->file_offset - (off_t)(in->end - in->start);
        in->next.first_line = in->next.line;
    }
    in->input.position = in->next;
    in->input.unended = stop == in->end;
    in->next.line++;
    in->start = in->scanned = stop < in->end ? stop + 1 : stop;
    while (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    if (text_starts_with(line, byte_order_mark))
        line += strlen(byte_order_mark);
    in->line = line;
    in->input.length = (size_t)(end - line);
}

static int find_line(struct buffered_input *in, struct error *error)
{
    for (;;) {
        const char *newline = memchr(in->text + in->scanned, '\n', in->end - in->scanned);

        in->scanned = newline ? (size_t)(newline - in->text) : in->end;
        if (in->scanned - in->start > INPUT_MAX_LINE)
            return damage(in, "the line is longer than 16 MiB", error);
        int status = newline ? 0 : fill(in, error);
        if (status < 0 || (status == 0 && in->start == in->end))
            return status;
        if (status == 0) {
            take_line(in, in->scanned);
            return 1;
        }
    }
}

int input_read(struct input *input, const char **line, struct error *error)
{
    struct buffered_input *in = buffered(input);
    int status = in->unread ? 1 : find_line(in, error);

    if (status <= 0)
        input->position = in->next;
    in->unread = false;
    *line = in->line;
    return status;
}

void input_unread(struct input *input)
{
    buffered(input)->unread = true;
}

struct position input_next_position(const struct input *input)
{
    const struct buffered_input *in = (const struct buffered_input *)input;

    return in->unread ? input->position : in->next;
}

int input_seek(struct input *input, struct position position, struct error *error)
{
    struct buffered_input *in = buffered(input);
    int status = 1;

    in->file_offset = lseek(input->fd, position.offset, SEEK_SET);
    in->state = in->state == PLAIN ? PLAIN : BETWEEN_MEMBERS;
    in->stream.avail_in = 0;
    in->start = in->scanned = in->end = 0;
    in->unread = false;
    in->next = (struct position){position.offset, position.first_line, position.first_line};
    while (status > 0 && in->next.line < position.line)
        status = find_line(in, error);
    return status < 0 ? status : 0;
}

double input_progress(const struct input *input)
{
    const struct buffered_input *in = (const struct buffered_input *)input;

    return in->file_offset < in->size ? (double)in->file_offset / (double)in->size : 1;
}
