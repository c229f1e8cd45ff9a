#include "support/testing.h"

#include <errno.h>

#include "hwtop/ini.h"

static char seen[1024];

static int note_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    size_t length = strlen(seen);

    (void)context;
    if (strcmp(entry->key, "bad") == 0)
        return ini_fail(entry, entry->value_column, error, "no good");
    snprintf(seen + length, sizeof seen - length, "%s/%s=%s;", entry->section, entry->key,
             entry->value);
    return 0;
}

/* What was read, or the error. */
static const char *read_text(const char *text)
{
    static struct error error;

    *seen = '\0';
    return ini_read_text("f", text, note_entry, NULL, &error) ? error.message : seen;
}

TEST(files_as_people_save_them_read_like_clean_ones)
{
    static const char *const texts[] = {
        "[s]\na = 1 2\nb = x:y\n",
        "[s]\r\na = 1 2\r\nb = x:y",
        "[s]\na = \"1 2\"\nb = \"x:y\"\n",
        "[s]\ra = 1 2\rb = x:y\r",
        "\xef\xbb\xbf[s]\na=1 2\nb=x:y\n",
        "My preset: the best\n\n  [ s ]\n\ta   =  1 2  \n\n    b = x:y ; why\n# c = 3\n",
        "[s]\r\na = 1 \\ \r\n\r\n   2\r\nb = \\\r\nx:y\r\n",
    };

    for (size_t i = 0; i < LENGTH(texts); i++)
        assert_string_equal(read_text(texts[i]), "s/a=1 2;s/b=x:y;");
}

TEST(mistakes_have_a_line_and_a_column)
{
    char *long_line = xasprintf("[s]\na = %0200d\n", 0), *long_name = xasprintf("[%060d]\n", 0);

    assert_string_equal(read_text("[s]\na = 1 \\\n 2\n  bad =  3\nb = 4\n"), "f:4:10: no good");
    assert_string_equal(seen, "s/a=1 2;");
    assert_contains(read_text("a = 1\n"), "f:1:1: this key needs a [section]");
    assert_contains(read_text("[s]\na = 1\n  more\n"), "f:3:3: expected 'key = value'");
    assert_contains(read_text("\n[s\n"), "f:2:1: the section's name lacks its ]");
    assert_contains(read_text(long_line), "f:2:198: the line is too long");
    assert_contains(read_text(long_name), "f:1:1: the section's name is too long");
    free(long_line);
    free(long_name);
}

TEST(endless_and_absent_files_are_refused)
{
    struct error error;

    assert_int_equal(ini_read_file("/dev/zero", note_entry, NULL, &error), -EINVAL);
    assert_contains(error.message, "larger than the limit of 256 KiB");
    assert_int_equal(ini_read_file("/", note_entry, NULL, &error), -EINVAL);
    assert_contains(error.message, "Is a directory");
    assert_int_equal(ini_read_file("/no/such.ini", note_entry, NULL, &error), -ENOENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_read_like_clean_ones),
        cmocka_unit_test(mistakes_have_a_line_and_a_column),
        cmocka_unit_test(endless_and_absent_files_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
