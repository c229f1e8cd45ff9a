#include "input/reader.h"

/* Seek points this far apart keep seeks short, and the index far smaller than the file. */
#define SEEK_POINT_SPACING 65536

int reader_start(struct reader *reader, struct error *error)
{
    reader->timeline.seekable = reader->input->seekable;
    if (!reader->input->seekable)
        return 0;
    int status = reader->ops->build_index(reader, error);
    return status < 0 ? status : reader_seek(reader, 0, error);
}

void reader_close(struct reader *reader)
{
    if (!reader)
        return;
    input_close(reader->input);
    array_free(&reader->seek_points);
    reader->ops->close(reader);
}

int reader_seek(struct reader *reader, uint64_t time, struct error *error)
{
    size_t at = 0;

    while (at + 1 < reader->seek_points.count && reader->seek_points.at[at + 1].time < time)
        at++;
    reader->wanted = time;
    reader->ops->resume(reader, at);
    return input_seek(reader->input, reader->seek_points.at[at].position, error);
}

static void report_progress(struct reader *reader)
{
    double done = input_progress(reader->input);

    if (reader->request->progress && done < 1 && (int)(100 * done) > reader->percent) {
        reader->percent = (int)(100 * done);
        reader->request->progress(reader->request->context, done);
    }
}

bool reader_add_to_index(struct reader *reader, uint64_t time, const struct position *position)
{
    size_t count = reader->seek_points.count;

    if (reader->timeline.frames++ == 0)
        reader->timeline.first = time;
    reader->timeline.last = time;
    if (!reader->input->seekable)
        return false;
    report_progress(reader);
    if (!position ||
        (count > 0 &&
         position->offset - reader->seek_points.at[count - 1].position.offset < SEEK_POINT_SPACING))
        return false;
    *array_push(&reader->seek_points) = (struct seek_point){*position, time};
    return true;
}
