/* The ring parser, on rings that the test writes as the kernel would. */
#include "perf/ring.h"

#include "perf/task_record.h"
#include "support/testing.h"

#define DATA_SIZE 512

struct fake {
    struct perf_event_mmap_page page;
    char data[DATA_SIZE];
    struct ring ring;
};

struct visit {
    uint32_t type;
    uint64_t time, last_word;
    bool is_of_task;
    struct task_record task;
};

static ARRAY(struct visit) seen;

static void fake_init(struct fake *fake, uint64_t start)
{
    *fake = (struct fake){.page = {.data_offset = offsetof(struct fake, data),
                                   .data_size = DATA_SIZE,
                                   .data_head = start,
                                   .data_tail = start}};
    fake->ring = (struct ring){.page = &fake->page,
                               .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID};
}

static void put_bytes(struct fake *fake, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        memcpy(&fake->data[fake->page.data_head++ % DATA_SIZE], (const char *)bytes + i, 1);
}

#define PUT(fake, type, misc, ...)                                                                 \
    do {                                                                                           \
        const uint64_t words[] = {__VA_ARGS__};                                                    \
        struct perf_event_header header = {type, misc, sizeof header + sizeof words};              \
        put_bytes(fake, &header, sizeof header);                                                   \
        put_bytes(fake, words, sizeof words);                                                      \
    } while (0)

static uint64_t pair(int32_t first, int32_t second)
{
    uint64_t word;

    memcpy(&word, (int32_t[]){first, second}, sizeof word);
    return word;
}

static void put_sample(struct fake *fake, uint64_t time)
{
    PUT(fake, PERF_RECORD_SAMPLE, 0, pair(10, 11), time, 77, 4, 900, 800, 5, 1001, 1002, 12345);
}

static void remember(void *owner, const struct perf_event_header *record, uint64_t time)
{
    struct visit *visit = array_push(&seen);

    (void)owner;
    *visit = (struct visit){.type = record->type, .time = time};
    memcpy(&visit->last_word, (const char *)record + record->size - 8, 8);
    visit->is_of_task = task_record_decode(&visit->task, record, time);
}

static void drain(struct fake *fakes, size_t count)
{
    ring_list rings = {0};

    array_free(&seen);
    for (size_t i = 0; i < count; i++)
        *array_push(&rings) = &fakes[i].ring;
    rings_drain(&rings, remember);
    array_free(&rings);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(fakes[i].page.data_tail, fakes[i].page.data_head);
}

TEST(a_sample_reads_alike_wherever_the_ring_wraps)
{
    for (uint64_t start = 0; start < 2 * DATA_SIZE; start += sizeof(uint64_t)) {
        struct fake fake;

        fake_init(&fake, start);
        put_sample(&fake, 42);
        drain(&fake, 1);
        assert_int_equal(seen.count, 1);
        assert_true(seen.at->time == 42 && seen.at->last_word == 12345 && !seen.at->is_of_task);
    }
}

TEST(news_of_tasks_is_decoded)
{
    struct fake fake;
    uint64_t name;

    memcpy(&name, "cc1\0\0\0\0", sizeof name);
    fake_init(&fake, 0);
    PUT(&fake, PERF_RECORD_FORK, 0, pair(20, 10), pair(21, 11), 1, pair(10, 11), 1, 77);
    PUT(&fake, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, pair(20, 21), name, pair(20, 21), 2,
        77);
    PUT(&fake, PERF_RECORD_THROTTLE, 0, 3, 77, 77, pair(20, 21), 3, 77);
    PUT(&fake, PERF_RECORD_EXIT, 0, pair(20, 10), pair(21, 11), 4, pair(20, 21), 4, 77);
    PUT(&fake, PERF_RECORD_LOST, 0, 77, 1000, pair(0, 0), 5, 77);
    drain(&fake, 1);
    assert_int_equal(seen.count, 5);
    for (size_t i = 0; i < seen.count; i++)
        assert_true(seen.at[i].time == i + 1 && seen.at[i].is_of_task == (i != 2 && i != 4));
    const struct task_record *fork = &seen.at[0].task, *comm = &seen.at[1].task;
    assert_true(fork->pid == 20 && fork->tid == 21 && fork->parent_pid == 10 &&
                fork->parent_tid == 11);
    assert_true(comm->pid == 20 && comm->tid == 21 && comm->is_exec);
    assert_string_equal(comm->comm, "cc1");
    assert_true(seen.at[3].task.type == PERF_RECORD_EXIT && seen.at[3].task.tid == 21);
}

TEST(rings_are_merged_by_time)
{
    struct fake fakes[13];
    uint64_t seed = 7, total = 0;

    for (size_t i = 0; i < LENGTH(fakes); i++) {
        uint64_t time = 0;

        fake_init(&fakes[i], 0);
        for (size_t left = random_below(&seed, 6); left > 0; left--, total++)
            put_sample(&fakes[i], time += random_below(&seed, 100));
    }
    drain(fakes, LENGTH(fakes));
    assert_int_equal(seen.count, total);
    for (size_t i = 1; i < seen.count; i++)
        assert_true(seen.at[i - 1].time <= seen.at[i].time);
}

TEST(a_record_of_impossible_size_loses_the_rest)
{
    static const uint16_t sizes[] = {0, 12, 504};

    for (size_t i = 0; i < LENGTH(sizes); i++) {
        struct perf_event_header header = {PERF_RECORD_SAMPLE, 0, sizes[i]};
        struct fake fake;

        fake_init(&fake, 0);
        put_bytes(&fake, &header, sizeof header);
        put_sample(&fake, 1);
        drain(&fake, 1);
        assert_true(seen.count == 1 && seen.at->type == PERF_RECORD_LOST);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_reads_alike_wherever_the_ring_wraps),
        cmocka_unit_test(news_of_tasks_is_decoded),
        cmocka_unit_test(rings_are_merged_by_time),
        cmocka_unit_test(a_record_of_impossible_size_loses_the_rest),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    array_free(&seen);
    return failed;
}
