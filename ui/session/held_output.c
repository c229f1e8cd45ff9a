#include "session/held_output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define PIPE_BYTES 65536 /* what a pipe holds, so one read empties it */

int held_output_open(struct held_output *held, int command_fds[3], struct error *error)
{
    int ends[2];

    if ((held->ends[0] = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0 ||
        pipe2(ends, O_CLOEXEC) != 0)
        return failure(error, EIO, "cannot hold the command's output: %s; add -b", strerror(errno));
    held->ring = xcalloc(HELD_OUTPUT_MAX, 1); /* its pages cost nothing until they are used */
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
    static char passing[PIPE_BYTES];
    size_t end = held->bytes % HELD_OUTPUT_MAX;
    ssize_t size = held->ring ? read(held->pipe, held->ring + end, HELD_OUTPUT_MAX - end)
                              : read(held->pipe, passing, sizeof passing);

    if (size <= 0)
        return;
    held->bytes += (size_t)size;
    if (!held->ring) {
        fwrite(passing, 1, (size_t)size, stdout);
        fflush(stdout);
    }
}

void held_output_release(struct held_output *held)
{
    size_t end = held->bytes % HELD_OUTPUT_MAX;

    if (!held->ring)
        return;
    if (held->bytes >= HELD_OUTPUT_MAX)
        fwrite(held->ring + end, 1, HELD_OUTPUT_MAX - end, stdout);
    fwrite(held->ring, 1, end, stdout);
    fflush(stdout);
    if (held->bytes > HELD_OUTPUT_MAX)
        fprintf(stderr,
                "\nhwtop: the command's output was cut to its last %zu MiB, dropping %zu bytes; to "
                "keep it all, redirect it or add -b\n",
                HELD_OUTPUT_MAX >> 20, held->bytes - HELD_OUTPUT_MAX);
    free(held->ring);
    held->ring = NULL;
}

void held_output_close(struct held_output *held)
{
    const int fds[] = {held->pipe, held->ends[0], held->ends[1]};

    for (size_t i = 0; i < LENGTH(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    free(held->ring);
    *held = HELD_OUTPUT_NONE;
}
