/* Writes a recording as a series of gzip members, and flushes it after each frame. */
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
#define MAX_TRIMS 8

struct recorder {
    char *path;
    int fd;
    gzFile gzip;       /* from the first frame on: until then a forced file keeps its content */
    bool created;      /* by this recorder */
    bool replacing;    /* a regular file that was there before */
    struct plan *plan; /* as the member's header states it */
    size_t cpu_count;  /* likewise: a machine grows when a CPU comes online */
    size_t member_frames, member_bytes;
    uint64_t time; /* of the last frame */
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

struct line {
    char *text;
    size_t length;
};

/* The header line for the frame's plan, or the frame's own line. The caller frees its text. */
static struct line encode_line(const struct frame *frame, bool header)
{
    struct line line = {0};
    FILE *out = xopen_memstream(&line.text, &line.length);

    if (header)
        encode_header(out, frame->plan);
    else
        encode_frame(out, frame);
    fflush(out);
    fprintf(out, RECORDING_CHECKSUM "%lu}", crc32_z(0, (const Bytef *)line.text, line.length));
    fclose(out);
    return line;
}

/* Rows differ in length, so the first guess at how many will fit may be too high. */
static struct line encode_frame_to_fit(const struct frame *frame)
{
    struct line line = encode_line(frame, false);
    double share = 1;

    for (int tries = 0; line.length > INPUT_MAX_LINE && tries < MAX_TRIMS; tries++) {
        struct frame copy = *frame;
        struct arena arena = {0};

        share *= 0.9 * INPUT_MAX_LINE / (double)line.length;
        trim_frame(&copy, share, &arena);
        free(line.text);
        line = encode_line(&copy, false);
        arena_free(&arena);
    }
    return line;
}

static int write_line(struct recorder *recorder, struct line line, struct error *error)
{
    if (line.length > INPUT_MAX_LINE)
        return failure(error, E2BIG, "a frame is too large to record (over %d MiB); count less",
                       INPUT_MAX_LINE >> 20);
    recorder->member_bytes += line.length;
    if (gzfwrite(line.text, line.length, 1, recorder->gzip) != 1 ||
        gzputc(recorder->gzip, '\n') < 0)
        return write_failure(recorder, error);
    return 0;
}

static bool fits_member(const struct recorder *recorder, const struct plan *plan)
{
    return plan == recorder->plan && plan->machine->cpus.count == recorder->cpu_count &&
           recorder->member_frames < MEMBER_MAX_FRAMES && recorder->member_bytes < MEMBER_MAX_BYTES;
}

/* A new header is read back first, so that no file is left that a replay would refuse. */
static int start_member(struct recorder *recorder, const struct frame *frame, struct error *error)
{
    struct line header = encode_line(frame, true);
    int status = 0;

    if (frame->plan != recorder->plan && recording_check_header(header.text, error) < 0)
        status = failure(error, EINVAL, "these columns cannot be recorded: %s", error->message);
    else if (recorder->gzip ? gzflush(recorder->gzip, Z_FINISH) != Z_OK : !start_stream(recorder))
        status = write_failure(recorder, error);
    if (status == 0) {
        plan_unref(recorder->plan);
        recorder->plan = plan_ref(frame->plan);
        recorder->cpu_count = frame->plan->machine->cpus.count;
        recorder->member_frames = recorder->member_bytes = 0;
        status = write_line(recorder, header, error);
    }
    free(header.text);
    return status;
}

int recorder_write(struct recorder *recorder, const struct frame *frame, struct error *error)
{
    if (frame->time < recorder->time || frame->time > RECORDING_MAX_TIME)
        return failure(error, EINVAL, "cannot record a frame that is out of order");
    recorder->time = frame->time;

    struct line line = encode_frame_to_fit(frame);
    int status = fits_member(recorder, frame->plan) ? 0 : start_member(recorder, frame, error);
    if (status == 0)
        status = write_line(recorder, line, error);
    free(line.text);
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
