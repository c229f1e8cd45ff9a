/* Recordings of made-up frames, replayed through the engine's API. */
#include "support/testing.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hwtop/recorder.h"
#include "hwtop/source.h"
#include "hwtop/value.h"
#include "os/os.h"
#include "plan/import.h"

#define THREADS 8

static struct catalog *catalog;
static struct plan *plan;
static struct error error;

/* A file in memory, with a path. */
struct file {
    int fd;
    char path[32];
};

static struct file file_of(int fd)
{
    struct file file = {.fd = fd};

    snprintf(file.path, sizeof file.path, "/dev/fd/%d", fd);
    return file;
}

static struct count random_count(uint64_t *seed)
{
    uint64_t enabled = random_below(seed, NS_PER_SECOND), raw = random_below(seed, SIZE_MAX);
    uint64_t running[] = {0, enabled, random_below(seed, enabled + 1)};

    return count_scaled((double)(raw >> random_below(seed, 64)), enabled,
                        running[random_below(seed, LENGTH(running))]);
}

/* The same for the same second. */
static struct frame *frame_at(uint64_t second)
{
    struct frame *frame = frame_new(plan, ROW_THREAD);
    uint64_t seed = second * 7919;

    frame->time = second * NS_PER_SECOND;
    frame->interval = NS_PER_SECOND;
    frame->timestamp = UINT64_C(1800000000123456789) + frame->time;
    frame->own_cpu = 1.0 / (double)(second + 2);
    frame->target = "a \"quoted\" \\ target";
    for (int tid = 1; tid <= THREADS; tid++) {
        struct row *row = frame_numbered_row(frame, ROW_THREAD, tid, (uint64_t)tid % 3);

        row->name = "wörker";
        row->command = row->user = row->cgroup = tid % 2 ? "odd" : "";
        row->pid = 1;
        row->kernel_thread = tid & 1;
        row->exited = tid & 2;
        row->estimated = tid & 4;
        for (size_t i = 0; i < plan->counters.count; i++)
            row->counts[i] = random_count(&seed);
    }
    return frame;
}

static void assert_same_row(const struct row *got, const struct row *want)
{
    assert_string_equal(got->id, want->id);
    assert_string_equal(got->name, want->name);
    assert_string_equal(got->command, want->command);
    assert_string_equal(got->user, want->user);
    assert_string_equal(got->cgroup, want->cgroup);
    assert_true(got->pid == want->pid && got->birth == want->birth && got->cpus == want->cpus);
    assert_true(got->kernel_thread == want->kernel_thread && got->exited == want->exited &&
                got->estimated == want->estimated);
    assert_memory_equal(got->counts, want->counts, plan->counters.count * sizeof *got->counts);
}

static void assert_frame_at(const struct frame *got, uint64_t second)
{
    struct frame *want = frame_at(second);

    assert_int_equal(got->time, want->time);
    assert_int_equal(got->timestamp, want->timestamp);
    assert_true(got->own_cpu == want->own_cpu);
    assert_string_equal(got->target, want->target);
    assert_int_equal(got->rows[ROW_THREAD].count, THREADS);
    assert_int_equal(got->rows[ROW_TOTAL].count, 0);
    for (size_t i = 0; i < THREADS; i++)
        assert_same_row(got->rows[ROW_THREAD].at[i], want->rows[ROW_THREAD].at[i]);
    frame_unref(want);
}

static void record_one(struct recorder *recorder, uint64_t second)
{
    struct frame *frame = frame_at(second);

    frame_total(frame); /* derived, so not to be recorded */
    assert_int_equal(recorder_write(recorder, frame, &error), 0);
    frame_unref(frame);
}

static struct file record(uint64_t seconds)
{
    struct file file = file_of(memfd_create("recording", 0));
    struct recorder *recorder;

    assert_int_equal(recorder_open(file.path, true, &recorder, &error), 0);
    for (uint64_t second = 1; second <= seconds; second++)
        record_one(recorder, second);
    assert_int_equal(recorder_close(recorder, &error), 0);
    return file;
}

static struct source *open_replay(const struct file *file)
{
    struct source *source = NULL;

    source_open_replay(catalog, &(struct replay_request){.path = file->path}, &source, &error);
    return source;
}

/* NULL at the end. */
static struct frame *next(struct source *source)
{
    struct frame *frame = NULL;
    int event = source_next(source, NULL, 0, &frame, &error);

    assert_int_equal(event, frame ? SOURCE_FRAME : SOURCE_ENDED);
    return frame;
}

static void assert_next(struct source *source, uint64_t second)
{
    struct frame *frame = next(source);

    assert_non_null(frame);
    assert_frame_at(frame, second);
    frame_unref(frame);
}

TEST(every_bit_comes_back_under_one_plan)
{
    struct file file = record(250);
    struct source *source = open_replay(&file);
    const struct plan *first = source_plan(source);

    for (uint64_t second = 1; second <= 250; second++)
        assert_next(source, second);
    assert_null(next(source));
    assert_ptr_equal(source_plan(source), first);
    source_close(source);
    close(file.fd);
}

static void note_progress(void *latest, double done)
{
    assert_true(done > *(double *)latest && done < 1);
    *(double *)latest = done;
}

static void assert_seeks(const struct file *file, uint64_t seconds)
{
    double progress = 0;
    struct replay_request request = {file->path, .progress = note_progress, .context = &progress};
    struct source *source;
    struct timeline timeline;
    uint64_t seed = 1;

    assert_int_equal(source_open_replay(catalog, &request, &source, &error), 0);
    assert_true(progress > 0.5);
    assert_true(source_timeline(source, &timeline) && timeline.seekable);
    assert_int_equal(timeline.frames, seconds);
    assert_int_equal(timeline.last - timeline.first, (seconds - 1) * NS_PER_SECOND);
    assert_int_equal(source_seek(source, timeline.last + 1, &error), 0);
    assert_null(next(source));
    for (int i = 0; i < 20; i++) {
        uint64_t second = i == 0 ? seconds : i == 1 ? 1 : 1 + random_below(&seed, seconds);

        assert_int_equal(source_seek(source, second * NS_PER_SECOND - (uint64_t)i % 2, &error), 0);
        struct frame *frame = next(source);
        assert_int_equal(frame->time, second * NS_PER_SECOND);
        assert_int_equal(frame->interval, NS_PER_SECOND);
        frame_unref(frame);
    }
    source_close(source);
    close(file->fd);
}

TEST(a_recording_seeks)
{
    struct file file = record(1000);

    assert_seeks(&file, 1000);
}

TEST(a_capture_of_several_runs_seeks)
{
    struct file file = file_of(memfd_create("capture", 0));

    for (int i = 0; i < 4000; i++)
        dprintf(file.fd, "%6d.000000000,%d,,cycles,1000000000,100.00,,\n", 1 + i % 1500, i + 1);
    assert_seeks(&file, 4000);
}

/* Whatever plays is exact. Returns how many frames did, and checks that a loss is told. */
static uint64_t play_damaged(const struct file *file, uint64_t seconds)
{
    struct source *source = open_replay(file);
    uint64_t played = 0;
    bool told = !source;

    for (struct frame *frame; source && (frame = next(source)); frame_unref(frame)) {
        assert_frame_at(frame, ++played);
        told = frame->notes.count == 1 && strstr(frame->notes.at[0], "the replay ends here");
    }
    assert_true(told || played == seconds);
    source_close(source);
    return played;
}

TEST(a_cut_recording_plays_up_to_the_cut)
{
    struct file file = record(6);
    uint64_t most = 6;

    for (off_t size = lseek(file.fd, 0, SEEK_END) - 1; size > 0; size -= 61) {
        assert_int_equal(ftruncate(file.fd, size), 0);
        uint64_t played = play_damaged(&file, 6);
        assert_in_range(most - played, 0, 1);
        most = played;
    }
    close(file.fd);
}

TEST(a_flipped_bit_never_gives_a_wrong_number)
{
    struct file file = record(6);
    size_t size = (size_t)lseek(file.fd, 0, SEEK_END);
    unsigned char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd, 0);
    uint64_t seed = 1;
    int partly_played = 0;

    for (int i = 0; i < 300; i++) {
        unsigned char *byte = &bytes[random_below(&seed, size)], sound = *byte;

        *byte ^= (unsigned char)(1 << random_below(&seed, 8));
        partly_played += play_damaged(&file, 6) % 6 > 0;
        *byte = sound;
    }
    assert_true(partly_played > 30);
    munmap(bytes, size);
    close(file.fd);
}

TEST(speed_paces_the_frames)
{
    struct file file = record(3);
    struct source *source = open_replay(&file);

    source_set_speed(source, 50);
    assert_next(source, 1);
    uint64_t start = os_now();
    assert_next(source, 2);
    assert_next(source, 3);
    assert_true(os_now() - start >= 39 * NS_PER_MS);
    source_close(source);
    close(file.fd);
}

TEST(a_quiet_stream_does_not_block_the_keys)
{
    int stream[2], keys[2];
    struct recorder *recorder;
    struct frame *frame;

    assert_int_equal(pipe(stream) | pipe(keys), 0);
    struct file in = file_of(stream[0]), out = file_of(stream[1]);
    assert_int_equal(recorder_open(out.path, false, &recorder, &error), 0);
    close(stream[1]);
    record_one(recorder, 1);
    struct source *source = open_replay(&in);
    assert_next(source, 1);

    struct pollfd key = {.fd = keys[0], .events = POLLIN};
    assert_int_equal(write(keys[1], "q", 1), 1);
    assert_int_equal(source_next(source, &key, 1, &frame, &error), SOURCE_WOKEN);
    assert_int_equal(key.revents, POLLIN);
    assert_int_equal(source_seek(source, 0, &error), -ESPIPE);

    record_one(recorder, 2);
    assert_int_equal(recorder_close(recorder, &error), 0);
    assert_next(source, 2);
    assert_null(next(source));
    source_close(source);
}

TEST(a_switch_works_new_columns_out_from_the_counts)
{
    struct file file = record(2);
    struct source *source = open_replay(&file);
    const char *const metrics[] = {"twice=2 * page-faults"};
    const struct preset *preset;

    assert_next(source, 1);
    assert_int_equal(catalog_select(catalog, source_plan(source)->machine,
                                    &(struct selection){.metrics = metrics, .metric_count = 1},
                                    &preset, &error),
                     0);
    assert_int_equal(source_switch(source, preset, &error), 0);
    struct frame *frame = next(source);
    struct row *row = frame->rows[ROW_THREAD].at[0];
    assert_frame_at(frame, 2);
    row->counts[2] = count_scaled(21, 1, 1);
    assert_near(value_named(frame, row, "twice").number, 42, 0);
    frame_unref(frame);
    source_close(source);
    close(file.fd);
}

static int make_plan(__attribute__((unused)) void **state)
{
    static const struct imported_counter given[] = {
        {"cycles", "cycles", 0, 0},
        {"instructions", "instructions", 0, 0},
        {"page-faults", "page-faults", ANY_CORE_TYPE, 1}};
    struct machine *machine = machine_new();

    catalog = catalog_open();
    int status = plan_import(machine, catalog, NULL, given, LENGTH(given), &plan, &error);
    machine_unref(machine);
    return status;
}

static int drop_plan(__attribute__((unused)) void **state)
{
    plan_unref(plan);
    catalog_close(catalog);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bit_comes_back_under_one_plan),
        cmocka_unit_test(a_recording_seeks),
        cmocka_unit_test(a_capture_of_several_runs_seeks),
        cmocka_unit_test(a_cut_recording_plays_up_to_the_cut),
        cmocka_unit_test(a_flipped_bit_never_gives_a_wrong_number),
        cmocka_unit_test(speed_paces_the_frames),
        cmocka_unit_test(a_quiet_stream_does_not_block_the_keys),
        cmocka_unit_test(a_switch_works_new_columns_out_from_the_counts),
    };

    return cmocka_run_group_tests(tests, make_plan, drop_plan);
}
