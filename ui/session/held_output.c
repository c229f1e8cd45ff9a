#include "session/held_output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define PIPE_BYTES 65536 /* what a pipe holds, so one read empties it */

int held_output_open(struct held_output *held, int command_fds[3], struct error *error)
{
    int ends[2];

    if (!(held->spool = tmpfile()) || fcntl(fileno(held->spool), F_SETFD, FD_CLOEXEC) != 0 ||
        (held->ends[0] = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0 ||
        pipe2(ends, O_CLOEXEC) != 0)
        return failure(error, EIO, "cannot keep the command's output in /tmp: %s; add -b",
                       strerror(errno));
    held->pipe = ends[0];
    held->ends[1] = ends[1];
    fcntl(held->pipe, F_SETFL, O_NONBLOCK);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (isatty(fd))
            command_fds[fd] = held->ends[fd != STDIN_FILENO];
    return 0;
}

void held_output_serve(struct held_output *held)
{
    static char bytes[PIPE_BYTES];
    ssize_t size = read(held->pipe, bytes, sizeof bytes);
    FILE *file = held->spool ? held->spool : stdout;

    if (size <= 0)
        return;
    held->bytes += (size_t)size;
    if (fwrite(bytes, (size_t)size, 1, file) != 1 || fflush(file) != 0)
        held->lost = errno;
}

int held_output_release(struct held_output *held, struct error *error)
{
    char bytes[BUFSIZ];

    if (!held->spool)
        return 0;
    rewind(held->spool);
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, held->spool)) > 0;)
        fwrite(bytes, 1, size, stdout);
    fflush(stdout);
    fclose(held->spool);
    held->spool = NULL;
    if (held->lost)
        return failure(error, EIO, "some of the command's output could not be kept in /tmp: %s",
                       strerror(held->lost));
    return 0;
}

void held_output_close(struct held_output *held)
{
    const int fds[] = {held->pipe, held->ends[0], held->ends[1]};

    for (size_t i = 0; i < LENGTH(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    if (held->spool)
        fclose(held->spool);
    *held = HELD_OUTPUT_NONE;
}
