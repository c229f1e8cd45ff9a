/* Whatever the recorder accepts, a replay gives back. The frames are random, and often extreme. */
#include "support/testing.h"

#include <errno.h>
#include <float.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hwtop/recorder.h"
#include "hwtop/source.h"
#include "plan/import.h"
#include "recording/fields.h"

#define PICK(seed, choices) (choices)[random_below(seed, LENGTH(choices))]

static struct catalog *catalog;
static struct error error;

static char path[32];

static struct plan *plan_of(size_t counters)
{
    static const struct imported_counter given[] = {{.name = "page-faults", .event = "page-faults"},
                                                    {.name = "cycles", .event = "cycles"},
                                                    {.name = "a \"b\" \\", .event = "r12"}};
    struct machine *machine = machine_new();
    struct plan *plan;

    assert_int_equal(plan_import(machine, catalog, NULL, given, counters, &plan, &error), 0);
    machine_unref(machine);
    return plan;
}

static struct recorder *start_recording(void)
{
    struct recorder *recorder;

    assert_int_equal(recorder_open(path, true, &recorder, &error), 0);
    return recorder;
}

static struct source *start_replay(struct recorder *recorder)
{
    struct source *source;

    assert_int_equal(recorder_close(recorder, &error), 0);
    if (source_open_replay(catalog, &(struct replay_request){.path = path}, &source, &error) < 0)
        fail_msg("%s", error.message);
    return source;
}

static struct frame *next_frame(struct source *source)
{
    struct frame *frame = NULL;

    assert_int_equal(source_next(source, NULL, 0, &frame, &error), SOURCE_FRAME);
    return frame;
}

/* Records one frame, frees it, and gives it as a replay has it. */
static struct frame *round_trip(struct frame *frame)
{
    struct recorder *recorder = start_recording();

    assert_int_equal(recorder_write(recorder, frame, &error), 0);
    frame_unref(frame);
    struct source *source = start_replay(recorder);
    frame = next_frame(source);
    source_close(source);
    return frame;
}

/* Random frames */

static const char *random_text(struct frame *frame, uint64_t *seed)
{
    static const char *const pieces[] = {
        "a", "7",    "\"",           "\\",      "\n",   "é",
        "😀", "\xff", "\xed\xa0\x80", "\\u0000", "null", ",\"crc\":",
        "}", " ",    "\xef\xbb\xbf", "\xc0\x80"};
    char text[64] = "", *end = text;

    for (size_t left = random_below(seed, 5); left > 0; left--)
        end = stpcpy(end, PICK(seed, pieces));
    return frame_text(frame, text);
}

static double random_real(uint64_t *seed)
{
    const double reals[] = {0,
                            -1,
                            0.1,
                            1e15,
                            0x1p53,
                            0x1p64,
                            DBL_MAX,
                            DBL_MIN,
                            NAN,
                            INFINITY,
                            (double)random_below(seed, SIZE_MAX) / 1e9,
                            (double)random_below(seed, 1000000)};

    return PICK(seed, reals);
}

static void randomize(const struct field *fields, void *record, struct frame *frame, uint64_t *seed)
{
    static const int ints[] = {0, 1, -1, 4194304, INT_MIN, INT_MAX};
    static const uint64_t longs[] = {0, 1, INT64_MAX, UINT64_MAX, UINT64_C(1800000000123456789)};

    for (const struct field *field = fields; field->key; field++) {
        void *member = (char *)record + field->offset;

        switch (field->type) {
        case FIELD_TEXT: *(const char **)member = random_text(frame, seed); break;
        case FIELD_FLAG: *(bool *)member = random_below(seed, 2); break;
        case FIELD_INT: *(int *)member = PICK(seed, ints); break;
        case FIELD_UNSIGNED: *(uint64_t *)member = PICK(seed, longs); break;
        case FIELD_REAL: *(double *)member = random_real(seed); break;
        }
    }
}

static struct count random_count(uint64_t *seed)
{
    static const float times[] = {0, 0, 1, 1, 1, 1, 0.1F, 1e-9F, 3e9F, 1, 1, 1, -1, NAN, FLT_MAX};
    struct count count = {.value = random_real(seed)};

    count.enabled = PICK(seed, times);
    count.running = PICK(seed, times);
    count.blind = PICK(seed, times);
    if (random_below(seed, 4) == 0)
        count.missing = (enum missing)random_below(seed, MISSING_FORBIDDEN + 1);
    return count;
}

static void add_random_row(struct frame *frame, enum row_kind kind, uint64_t *seed)
{
    const char *prefix = random_text(frame, seed);
    struct row *row = frame_row(
        frame, kind, arena_printf(&frame->arena, "%s:%zu", prefix, frame->rows[kind].count), 0);

    randomize(row_fields, row, frame, seed);
    row->name = random_text(frame, seed);
    row->core_type = (int)random_below(seed, 2) - 1;
    row->cpus = random_below(seed, 2) ? INTSET_MAX : 0;
    for (size_t i = 0; i < frame->plan->counters.count; i++)
        row->counts[i] = random_count(seed);
}

/* The same for the same number. */
static struct frame *random_frame(struct plan *plan, uint64_t number)
{
    uint64_t seed = number * UINT64_C(0x9e3779b97f4a7c15);
    struct frame *frame = frame_new(plan, (enum row_kind)random_below(&seed, ROW_TOTAL + 1));

    randomize(frame_fields, frame, frame, &seed);
    frame->time = number / 2;
    for (size_t left = random_below(&seed, 20); left > 0; left--)
        frame_note(frame, "%s", random_text(frame, &seed));
    for (size_t left = random_below(&seed, 12); left > 0; left--)
        add_random_row(frame, (enum row_kind)random_below(&seed, ROW_KIND_COUNT), &seed);
    return frame;
}

/* Comparing */

static void assert_same_fields(const struct field *fields, const void *got, const void *want)
{
    for (const struct field *field = fields; field->key; field++) {
        const void *a = (const char *)got + field->offset, *b = (const char *)want + field->offset;

        switch (field->type) {
        case FIELD_TEXT:
            assert_string_equal(*(const char *const *)a, *(const char *const *)b);
            break;
        case FIELD_FLAG: assert_memory_equal(a, b, sizeof(bool)); break;
        case FIELD_INT: assert_memory_equal(a, b, sizeof(int)); break;
        case FIELD_UNSIGNED: assert_memory_equal(a, b, sizeof(uint64_t)); break;
        case FIELD_REAL:
            assert_true(*(const double *)a ==
                        (isfinite(*(const double *)b) ? *(const double *)b : field->usual));
        }
    }
}

/* A count that cannot be true comes back as such, and never as a number. */
static void assert_same_count(const struct count *got, const struct count *want)
{
    float sum = want->enabled + want->running + want->blind;
    bool has_times = sum < 1e20 && want->enabled >= 0 && want->running >= 0 && want->blind >= 0;

    if (want->missing || (has_times && isfinite(want->value)))
        assert_int_equal(got->missing, want->missing);
    else
        assert_int_equal(got->missing, MISSING_IMPLAUSIBLE);
    assert_true(got->missing || got->value == want->value);
    assert_true(!has_times || (got->enabled == want->enabled && got->running == want->running &&
                               got->blind == want->blind));
}

static void assert_same_frame(const struct frame *got, const struct frame *want)
{
    assert_int_equal(got->time, want->time);
    assert_int_equal(got->whole, want->whole);
    assert_same_fields(frame_fields, got, want);
    assert_int_equal(got->notes.count, want->notes.count);
    for (size_t i = 0; i < want->notes.count; i++)
        assert_string_equal(got->notes.at[i], want->notes.at[i]);
    for (enum row_kind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        assert_int_equal(got->rows[kind].count, want->rows[kind].count);
        for (size_t i = 0; i < want->rows[kind].count; i++) {
            const struct row *a = got->rows[kind].at[i], *b = want->rows[kind].at[i];

            assert_string_equal(a->id, b->id);
            assert_string_equal(a->name, b->name);
            assert_same_fields(row_fields, a, b);
            for (size_t counter = 0; counter < want->plan->counters.count; counter++)
                assert_same_count(&a->counts[counter], &b->counts[counter]);
        }
    }
}

TEST(random_frames_come_back)
{
    enum { FRAMES = 1000, FRAMES_OF_A_PLAN = 130 };
    struct plan *plans[] = {plan_of(3), plan_of(0), plan_of(1)};
    struct recorder *recorder = start_recording();

    for (uint64_t i = 1; i <= FRAMES; i++) {
        struct frame *frame = random_frame(plans[i / FRAMES_OF_A_PLAN % LENGTH(plans)], i);

        assert_int_equal(recorder_write(recorder, frame, &error), 0);
        frame_unref(frame);
    }
    struct source *source = start_replay(recorder);
    for (uint64_t i = 1; i <= FRAMES; i++) {
        struct frame *want = random_frame(plans[i / FRAMES_OF_A_PLAN % LENGTH(plans)], i);
        struct frame *got = next_frame(source);

        assert_same_frame(got, want);
        frame_unref(got);
        frame_unref(want);
    }
    source_close(source);
    for (size_t i = 0; i < LENGTH(plans); i++)
        plan_unref(plans[i]);
}

/* Thread N makes N page faults. */
static struct frame *frame_of_threads(int threads, const char *command)
{
    struct plan *plan = plan_of(1);
    struct frame *frame = frame_new(plan, ROW_THREAD);

    plan_unref(plan);
    for (int tid = 1; tid <= threads; tid++) {
        struct row *row = frame_numbered_row(frame, ROW_THREAD, tid, 0);

        row->command = command;
        row->counts[0] = count_scaled(tid, 1, 1);
    }
    return frame;
}

TEST(eighty_thousand_threads_come_back)
{
    struct frame *frame = round_trip(frame_of_threads(80000, ""));

    assert_int_equal(frame->rows[ROW_THREAD].count, 80000);
    assert_int_equal(frame->notes.count, 0);
    frame_unref(frame);
}

TEST(a_frame_too_long_for_a_line_keeps_its_total_and_its_busiest_rows)
{
    static char command[20000];

    memset(command, 'x', sizeof command - 1);
    struct frame *frame = frame_of_threads(1000, command);
    frame_row(frame, ROW_THREAD, UNATTRIBUTED, 0)->counts[0] = count_scaled(7000, 1, 1);
    frame = round_trip(frame);

    size_t kept = frame->rows[ROW_THREAD].count - 1;
    char note[64];
    assert_in_range(kept, 700, 838);
    assert_near(frame_total(frame)->counts[0].value, 500500 + 7000, 0);
    assert_non_null(frame_find(frame, ROW_THREAD, "1000", 0));
    assert_null(frame_find(frame, ROW_THREAD, "1", 0));
    snprintf(note, sizeof note, "the %zu least active rows were left out", 1000 - kept);
    assert_contains(frame->notes.at[0], note);
    frame_unref(frame);
}

TEST(what_a_replay_would_refuse_is_not_written)
{
    struct recorder *recorder = start_recording();
    struct frame *sound = frame_of_threads(1, ""), *other = frame_of_threads(1, ""), *frame;

    sound->time = 2;
    assert_int_equal(recorder_write(recorder, sound, &error), 0);
    other->time = 1;
    assert_int_equal(recorder_write(recorder, other, &error), -EINVAL);
    other->time = 3;
    other->plan->columns.at[0].metric.decimals = 99;
    assert_int_equal(recorder_write(recorder, other, &error), -EINVAL);
    assert_contains(error.message, "cannot be recorded: 'decimals'");

    struct source *source = start_replay(recorder);
    frame = next_frame(source);
    assert_same_frame(frame, sound);
    frame_unref(frame);
    assert_int_equal(source_next(source, NULL, 0, &frame, &error), SOURCE_ENDED);
    source_close(source);
    frame_unref(sound);
    frame_unref(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_frames_come_back),
        cmocka_unit_test(eighty_thousand_threads_come_back),
        cmocka_unit_test(a_frame_too_long_for_a_line_keeps_its_total_and_its_busiest_rows),
        cmocka_unit_test(what_a_replay_would_refuse_is_not_written),
    };

    catalog = catalog_open();

    snprintf(path, sizeof path, "/dev/fd/%d", memfd_create("recording", 0));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    catalog_close(catalog);
    return failures;
}
