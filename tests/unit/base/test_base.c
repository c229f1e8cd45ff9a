/* Text, sets, maps and arenas. */
#include "support/testing.h"

#include <errno.h>

#include "hwtop/intset.h"
#include "hwtop/map.h"
#include "hwtop/text.h"

static void assert_cleans_to(const char *text, const char *expected)
{
    char *copy = xstrdup(text);

    assert_string_equal(text_clean(copy), expected);
    free(copy);
}

TEST(cleaning_keeps_text_and_masks_controls)
{
    assert_cleans_to("日本語 é", "日本語 é");
    assert_cleans_to("a\033[2Jb\n", "a?[2Jb?");
    assert_cleans_to("C1 \xc2\x9b"
                     "x",
                     "C1 ?x");
    assert_cleans_to("next\xe2\x80\xa8line", "next?line");
    assert_cleans_to("cut \xe6\x97", "cut ??");
    assert_cleans_to("\xff\xed\xa0\x80", "????");
}

TEST(quantities_keep_three_digits)
{
    static const struct {
        double number;
        const char *text;
    } cases[] = {{0, "0"},         {0.25, "0.25"},   {42, "42"},
                 {999.4, "999"},   {999.6, "1.00k"}, {9996, "10.0k"},
                 {12345, "12.3k"}, {4e9, "4.00G"},   {-2500, "-2.50k"}};
    char text[32];

    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_string_equal(text_from_quantity(text, sizeof text, cases[i].number), cases[i].text);
}

TEST(numbers_must_be_whole_texts)
{
    long whole;
    double real;

    assert_true(text_to_long("-7", -7, 7, &whole) && whole == -7);
    assert_false(text_to_long("8", -7, 7, &whole));
    assert_false(text_to_long("1x", 0, 9, &whole));
    assert_false(text_to_long("", 0, 9, &whole));
    assert_true(text_to_double("0.5", &real) && real == 0.5);
    assert_false(text_to_double("nan", &real));
    assert_false(text_to_double("0,5", &real));
}

static const char *hint_for(const char *typed)
{
    static const char *const names[] = {"cycles", "cache", "branch", "branches", "overview"};
    static struct nearest nearest;

    nearest = (struct nearest){.typed = typed};
    for (size_t i = 0; i < LENGTH(names); i++)
        nearest_offer(&nearest, names[i]);
    return nearest.hint;
}

TEST(the_nearest_name_is_offered_only_when_close)
{
    assert_string_equal(hint_for("cylces"), "; did you mean 'cycles'?");
    assert_string_equal(hint_for("BRANCHE"), "; did you mean 'branch'?");
    assert_string_equal(hint_for("over"), "; did you mean 'overview'?");
    assert_string_equal(hint_for("zebra"), "");
}

TEST(sets_read_and_write_the_kernels_notation)
{
    static const char *const wrong[] = {"3-1", "1-", "-1", "1x", "0-99999999", "99999999999"};
    struct error error;
    intset set = {0};

    assert_int_equal(intset_parse(&set, "8, 0-2,1,5-6\n", &error), 0);
    char *text = intset_format(&set);
    assert_string_equal(text, "0-2,5-6,8");
    assert_true(intset_has(&set, 5) && !intset_has(&set, 4));
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        assert_int_equal(intset_parse(&set, wrong[i], &error), -EINVAL);
        assert_contains(error.message, wrong[i]);
    }
    free(text);
    array_free(&set);
}

TEST(a_map_agrees_with_an_array_through_random_changes)
{
    static char values[200];
    bool present[LENGTH(values)] = {0};
    struct map map = {0};
    uint64_t seed = 1;

    for (int step = 0; step < 5000; step++) {
        size_t key = random_below(&seed, LENGTH(values)), count = 0, walked = 0;

        present[key] = random_below(&seed, 2);
        if (present[key])
            map_put(&map, key << 20, &values[key]);
        else
            map_remove(&map, key << 20);
        for (key = 0; key < LENGTH(values); count += present[key++])
            assert_ptr_equal(map_get(&map, key << 20), present[key] ? &values[key] : NULL);
        for (size_t cursor = 0; map_next(&map, &cursor);)
            walked++;
        assert_int_equal(walked, count);
    }
    map_free(&map);
}

TEST(arena_blocks_are_zeroed_aligned_and_apart)
{
    struct arena arena = {0};

    for (size_t size = 1; size < 100000; size *= 3) {
        assert_string_equal(arena_strdup(&arena, "ab"), "ab"); /* Text is packed unaligned. */
        char *block = arena_alloc(&arena, size, 1);

        assert_int_equal((uintptr_t)block % _Alignof(max_align_t), 0);
        assert_true(block[0] == 0 && block[size - 1] == 0);
        memset(block, 1, size);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cleaning_keeps_text_and_masks_controls),
        cmocka_unit_test(quantities_keep_three_digits),
        cmocka_unit_test(numbers_must_be_whole_texts),
        cmocka_unit_test(the_nearest_name_is_offered_only_when_close),
        cmocka_unit_test(sets_read_and_write_the_kernels_notation),
        cmocka_unit_test(a_map_agrees_with_an_array_through_random_changes),
        cmocka_unit_test(arena_blocks_are_zeroed_aligned_and_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
