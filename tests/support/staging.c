#include "support/staging.h"

#include <ftw.h>
#include <regex.h>
#include <sys/stat.h>
#include <unistd.h>

void expect_on_stage(struct stage *stage, const char *pattern, bool shown, int line)
{
    const char *text = stage_text(stage);
    regex_t regex;

    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;

    regfree(&regex);
    if (found != shown) {
        fputs(text, stderr);
        fail_msg("line %d: /%s/ %s", line, pattern, shown ? "does not show" : "shows");
    }
}

struct input place_of(struct stage *stage, const char *text)
{
    struct input place = stage_find(stage, text);

    if (!place.key) {
        fputs(stage_text(stage), stderr);
        fail_msg("'%s' does not show", text);
    }
    return place;
}

const struct cell *cell_of(struct stage *stage, const char *text)
{
    struct input place = place_of(stage, text);

    return grid_cell(&stage->grid, place.x, place.y);
}

const char *selected_line(struct stage *stage)
{
    for (int i = 0; i < stage->grid.width * stage->grid.height; i++)
        if (stage->grid.cells[i].paper == ROLE_SELECTION)
            return stage_line(stage, i / stage->grid.width);
    return "";
}

int enter_scratch(void **state)
{
    char *folder = mkdtemp(*state = xstrdup("/tmp/hwtop-test-XXXXXX"));

    return !folder || chdir(folder) || setenv("XDG_CONFIG_HOME", folder, true) ||
           mkdir("hwtop", 0700) || mkdir("hwtop/themes", 0700) || mkdir("hwtop/presets", 0700);
}

static int remove_one(const char *path, __attribute__((unused)) const struct stat *about,
                      __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
    return remove(path);
}

int leave_scratch(void **state)
{
    int status = chdir("/") || nftw(*state, remove_one, 8, FTW_DEPTH | FTW_PHYS);

    free(*state);
    return status;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");

    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}
