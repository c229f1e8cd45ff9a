#include "hwtop/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "recording/format.h"

/* A seek inflates one member at most, and each member repeats the header. */
#define MEMBER_MAX_FRAMES 100
#define MEMBER_MAX_BYTES (4 << 20)

struct recorder {
    char *path;
    int fd;
    gzFile gzip;       /* from the first frame on: until then a forced file keeps its content */
    bool created;      /* by this recorder */
    bool replacing;    /* a regular file that was there before */
    struct plan *plan; /* as the member's header states it */
    size_t cpu_count;  /* likewise: a machine grows when a CPU comes online */
    size_t member_frames, member_bytes;
};

static int open_file(struct recorder *recorder, bool force, struct error *error)
{
    const char *path = recorder->path;
    struct stat status;

    recorder->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    recorder->created = recorder->fd >= 0;
    if (recorder->fd < 0 && errno == EEXIST) {
        recorder->replacing = stat(path, &status) != 0 || S_ISREG(status.st_mode);
        if (!force && (recorder->replacing || S_ISBLK(status.st_mode)))
            return failure(error, EEXIST, "%s exists; add --force to overwrite it", path);
        recorder->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    }
    if (recorder->fd < 0) {
        int cause = errno;

        return failure(error, cause, "cannot record to %s: %s", path, strerror(cause));
    }
    return 0;
}

static int open_stdout(struct recorder *recorder, struct error *error)
{
    recorder->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return recorder->fd < 0 ? failure(error, EBADF, "cannot record to stdout: it is closed") : 0;
}

int recorder_open(const char *path, bool force, struct recorder **recorder, struct error *error)
{
    struct recorder *opened = xcalloc(1, sizeof *opened);
    bool to_stdout = strcmp(path, "-") == 0;

    opened->path = xstrdup(to_stdout ? "stdout" : path);
    int status = to_stdout ? open_stdout(opened, error) : open_file(opened, force, error);
    if (status == 0 && isatty(opened->fd))
        status =
            failure(error, EINVAL, "%s is a terminal; record to a file or a pipe", opened->path);
    if (status < 0)
        recorder_close(opened, error);
    else
        *recorder = opened;
    return status;
}

static int write_failure(const struct recorder *recorder, struct error *error)
{
    int cause = errno ? errno : EIO;

    return failure(error, cause, "cannot write to %s: %s; the frames before this one are kept",
                   recorder->path, strerror(cause));
}

static bool start_stream(struct recorder *recorder)
{
    if (recorder->replacing && ftruncate(recorder->fd, 0) != 0)
        return false;
    recorder->gzip = gzdopen(recorder->fd, "w2"); /* digits hardly repay a higher level */
    return recorder->gzip != NULL;
}

/* Writes a header line for the frame's plan, or the frame's own line. */
static int write_line(struct recorder *recorder, const struct frame *frame, bool header,
                      struct error *error)
{
    char *line = NULL;
    size_t length = 0;
    int status = 0;
    FILE *out = xopen_memstream(&line, &length);

    if (header)
        encode_header(out, frame->plan);
    else
        encode_frame(out, frame);
    fflush(out);
    fprintf(out, RECORDING_CHECKSUM "%lu}\n", crc32_z(0, (const Bytef *)line, length));
    fclose(out);
    recorder->member_bytes += length;
    if (length > INPUT_MAX_LINE)
        status = failure(error, E2BIG, "a frame is too large to record (over %d MiB); count less",
                         INPUT_MAX_LINE >> 20);
    else if (gzfwrite(line, length, 1, recorder->gzip) != 1)
        status = write_failure(recorder, error);
    free(line);
    return status;
}

static bool fits_member(const struct recorder *recorder, const struct plan *plan)
{
    return plan == recorder->plan && plan->machine->cpus.count == recorder->cpu_count &&
           recorder->member_frames < MEMBER_MAX_FRAMES && recorder->member_bytes < MEMBER_MAX_BYTES;
}

static int start_member(struct recorder *recorder, const struct frame *frame, struct error *error)
{
    if (recorder->gzip ? gzflush(recorder->gzip, Z_FINISH) != Z_OK : !start_stream(recorder))
        return write_failure(recorder, error);
    plan_unref(recorder->plan);
    recorder->plan = plan_ref(frame->plan);
    recorder->cpu_count = frame->plan->machine->cpus.count;
    recorder->member_frames = recorder->member_bytes = 0;
    return write_line(recorder, frame, true, error);
}

int recorder_write(struct recorder *recorder, const struct frame *frame, struct error *error)
{
    int status = fits_member(recorder, frame->plan) ? 0 : start_member(recorder, frame, error);

    if (status == 0)
        status = write_line(recorder, frame, false, error);
    if (status == 0 && gzflush(recorder->gzip, Z_SYNC_FLUSH) != Z_OK)
        status = write_failure(recorder, error);
    recorder->member_frames++;
    return status;
}

int recorder_close(struct recorder *recorder, struct error *error)
{
    int status = 0;

    if (!recorder)
        return 0;
    if (recorder->gzip && gzclose(recorder->gzip) != Z_OK)
        status = write_failure(recorder, error);
    if (!recorder->gzip && recorder->fd >= 0)
        close(recorder->fd);
    if (!recorder->gzip && recorder->created)
        unlink(recorder->path); /* it is empty, and would stand in the way of the next try */
    plan_unref(recorder->plan);
    free(recorder->path);
    free(recorder);
    return status;
}
