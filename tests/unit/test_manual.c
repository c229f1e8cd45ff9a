/* The manual has an item for each key and colour role in the program's own tables. */
#include "screen/draw/theme.h"
#include "screen/views/views.h"
#include "support/testing.h"

/* Whether one of the page's items, ".It Ic WORD , WORD", has this word. */
static bool has_item(const char *page, const char *word)
{
    FILE *file = fopen(page, "re");
    char line[256];
    bool found = false;

    assert_non_null(file);
    while (!found && fgets(line, sizeof line, file)) {
        char *rest = line + strlen(".It Ic ");

        if (strncmp(line, ".It Ic ", strlen(".It Ic ")) != 0)
            continue;
        for (const char *each; (each = strtok_r(rest, " \n", &rest));) {
            if (*each == '\\')
                each = each[1] == 'e' ? "\\" : each + 1 + (each[1] == '&');
            found |= strcmp(each, word) == 0;
        }
    }
    fclose(file);
    return found;
}

static void expect_described(const struct shortcut *shortcut)
{
    for (size_t k = 0; k < LENGTH(shortcut->keys) && shortcut->keys[k]; k++)
        if (!has_item("man/hwtop.1", key_cap(shortcut->keys[k]).text))
            fail_msg("hwtop.1 lacks the key %s", key_cap(shortcut->keys[k]).text);
}

TEST(every_key_is_described)
{
    for (size_t i = 0; i < REQUEST_COUNT; i++)
        expect_described(&shortcuts[i]);
    for (size_t i = 0; i < LENGTH(views); i++) {
        expect_described(&views[i]->opener);
        for (const struct view_key *key = views[i]->keys; key && key->press; key++)
            expect_described(&key->shortcut);
    }
    assert_false(has_item("man/hwtop.1", "F9"));
}

TEST(every_role_is_described)
{
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (!has_item("man/hwtop-themes.5", role_name(role)))
            fail_msg("hwtop-themes.5 lacks the role %s", role_name(role));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_is_described),
        cmocka_unit_test(every_role_is_described),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
