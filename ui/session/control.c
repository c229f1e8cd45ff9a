#include "session/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hwtop/text.h"

#define COMMAND_SIZE 64
#define ACK "ack\n" /* perf sends its NUL too, and programs read five bytes */

/* Opening */

/* Read and write, so that the open does not wait for the other side, and no EOF ever comes. */
static int open_fifo(const char *path, int *fd, struct error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
        return failure(error, EINVAL, "--control: %s is not a FIFO; make one with mkfifo", path);
    if ((*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0)
        return failure(error, EINVAL, "--control: cannot open %s: %s%s", path, strerror(errno),
                       errno == ENOENT ? "; make it with mkfifo" : "");
    return 0;
}

static int copy_descriptor(const char *number, int wrong_mode, int *fd, struct error *error)
{
    long given;
    int flags = text_to_long(number, 0, INT_MAX, &given) ? fcntl((int)given, F_GETFL) : -1;

    if (flags < 0 || (flags & O_ACCMODE) == wrong_mode ||
        (*fd = fcntl((int)given, F_DUPFD_CLOEXEC, 0)) < 0)
        return failure(error, EINVAL, "--control: '%s' is not a descriptor that is open for %s",
                       number, wrong_mode == O_WRONLY ? "reading" : "writing");
    return 0;
}

static int open_channel(struct control *control, char *spec, struct error *error)
{
    const char *kind = strsep(&spec, ":"), *commands = strsep(&spec, ","), *acks = spec;
    bool is_fifo = strcmp(kind, "fifo") == 0;

    if (!commands || (!is_fifo && strcmp(kind, "fd") != 0))
        return failure(error, EINVAL, "--control takes fifo:CTL[,ACK] or fd:CTL[,ACK]");
    if (is_fifo && acks && strcmp(commands, acks) == 0)
        return failure(error, EINVAL, "--control needs a FIFO of its own for ACK");
    int status = is_fifo ? open_fifo(commands, &control->commands, error)
                         : copy_descriptor(commands, O_WRONLY, &control->commands, error);
    if (status < 0 || !acks)
        return status;
    return is_fifo ? open_fifo(acks, &control->acks, error)
                   : copy_descriptor(acks, O_RDONLY, &control->acks, error);
}

int control_open(struct control *control, const struct options *options, struct error *error)
{
    char *spec = options->control ? xstrdup(options->control) : NULL;
    int status = spec ? open_channel(control, spec, error) : 0;

    control->options = options;
    free(spec);
    return status;
}

void control_close(struct control *control)
{
    if (control->commands >= 0)
        close(control->commands);
    if (control->acks >= 0)
        close(control->acks);
    frame_unref(control->kept);
    *control = CONTROL_CLOSED;
}

void control_start(struct control *control, struct source *source)
{
    long delay = control->options->start_after;

    control->enabled = delay == 0;
    control->was_disabled = false;
    control->start_at = delay > 0 ? (uint64_t)delay * NS_PER_MS : 0;
    control->handed_on_at = 0;
    control->request = CONTROL_NONE;
    if (control->start_at)
        source_hurry(source, control->start_at);
}

/* Commands */

/* A program that never reads its acks must not stop hwtop once the pipe is full. */
static void acknowledge(const struct control *control)
{
    struct pollfd acks = {.fd = control->acks, .events = POLLOUT};

    if (poll(&acks, 1, 0) == 1 && write(control->acks, ACK, sizeof ACK) < 0 && errno != EPIPE)
        perror("hwtop: --control: cannot acknowledge");
}

static void obey(struct control *control, struct source *source, char *command)
{
    bool enables = strcmp(command, "enable") == 0;

    if (enables || strcmp(command, "disable") == 0) {
        control->start_at = 0;
        if (enables != control->enabled) {
            control->request = enables ? CONTROL_ENABLE : CONTROL_DISABLE;
            source_hurry(source, 0);
            return;
        }
    } else if (strcmp(command, "ping") != 0) {
        fprintf(stderr,
                "hwtop: --control: ignored '%s'; the commands are enable, disable and ping\n",
                text_clean(command));
    }
    acknowledge(control);
}

int control_descriptor(const struct control *control)
{
    return control->request ? -1 : control->commands;
}

/* As in perf, a command ends at a newline, at a NUL, or where the input does for now. */
void control_serve(struct control *control, struct source *source)
{
    struct pollfd input = {.fd = control->commands, .events = POLLIN};
    char line[COMMAND_SIZE] = "", byte;
    ssize_t size = -1;

    for (size_t length = 0; poll(&input, 1, 0) == 1 && (size = read(input.fd, &byte, 1)) == 1 &&
                            byte != '\n' && byte != '\0' && length + 1 < sizeof line;)
        line[length++] = byte;
    if (size == 0) {
        close(control->commands);
        control->commands = -1;
    }
    char *command = text_trim(line);
    if (*command)
        obey(control, source, command);
}

/* Frames */

struct frame *control_flush(struct control *control)
{
    struct frame *frame = control->kept;

    control->kept = NULL;
    return frame;
}

/* The kernel gives a command's user and system time only for its whole life. */
static void drop_whole_life_figures(const struct frame *frame, enum row_kind kind)
{
    for (size_t i = 0; i < frame->plan->counters.count; i++) {
        enum figure figure = frame->plan->counters.at[i].figure;

        if (figure == FIGURE_COMMAND_USER_TIME || figure == FIGURE_COMMAND_SYSTEM_TIME ||
            figure == FIGURE_PEAK_MEMORY)
            array_each (row, &frame->rows[kind])
                (*row)->counts[i] = (struct count){.missing = MISSING_UNSUPPORTED};
    }
}

static void switch_at_frame(struct control *control, struct source *source, uint64_t time)
{
    if (control->request) {
        control->enabled = control->request == CONTROL_ENABLE;
        control->request = CONTROL_NONE;
        acknowledge(control);
    } else if (control->start_at > time) {
        source_hurry(source, control->start_at - time);
    } else if (control->start_at) {
        control->enabled = true;
        control->start_at = 0;
        control->handed_on_at = time;
    }
}

struct frame *control_filter(struct control *control, struct source *source, struct frame *frame)
{
    const struct options *options = control->options;
    uint64_t time = frame->time;
    bool ends_command = frame->ends_command, was_cut = control->request != CONTROL_NONE;

    control->was_disabled |= !control->enabled;
    if (control->was_disabled) {
        drop_whole_life_figures(frame, ROW_HOST);
        drop_whole_life_figures(frame, ROW_TOTAL);
    }
    if (control->enabled && !was_cut && !control->kept) {
        control->handed_on_at = time;
        return frame;
    }
    bool is_due = ends_command || !was_cut || time - control->handed_on_at >= options->interval;
    if (control->enabled)
        frame_accumulate(&control->kept, frame);
    frame_unref(frame);
    switch_at_frame(control, source, time);

    /* While disabled, the last stretch is held back: it may be the one that ends the command. */
    if (!control->kept || !is_due ||
        (!control->enabled && options->target.command && !ends_command))
        return NULL;
    control->kept->ends_command = ends_command;
    control->handed_on_at = time;
    return control_flush(control);
}
